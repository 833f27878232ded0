"""Bringing a project and its hubs into step: merge what has come, then send whatever differs.

Nothing is queued. Each time, what the hub should hold is worked out from the project, so any step can be cut short.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from tempfile import gettempdir

from earwitness.domain.errors import HubError, HubRefusedError, InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.team.hub_links import token_hash
from earwitness.domain.team.hub_messages import Access, Changes, CrowdTerms, Role, State, Terms
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.team.publication import Link, Publication, later_than
from earwitness.domain.words import plural
from earwitness.hub_client import LeadClient
from earwitness.store.database import Database
from earwitness.store.datasets import erasures
from earwitness.store.studies import studies
from earwitness.store.team import crowds, packets, publications
from earwitness.workflows.project import Project
from earwitness.workflows.team import roster
from earwitness.workflows.team.hub import identities, lead_tokens, lots, receiving, supplying_reviewers
from earwitness.workflows.team.hub.lead_tokens import NoTokenError
from earwitness.workflows.team.hub.supplying_raters import RaterSupply
from earwitness.workflows.team.packets import conflicts
from earwitness.workflows.team.packets.merged import Merged

Memory = dict[str, tuple[State, int]]  # by publication, how the hub and the project stood when last found in step


@dataclass
class Synced:
    merged: list[Merged] = field(default_factory=list)  # one for each person whose work came
    cautions: list[str] = field(default_factory=list)
    failures: dict[str, HubError | InputError] = field(default_factory=dict)  # by publication
    conflicts: int = 0  # open in the project afterwards

    @property
    def added(self) -> int:
        return sum(each.total for each in self.merged)

    @property
    def warnings(self) -> list[str]:
        return [warning for each in self.merged for warning in each.warnings] + self.cautions

    @property
    def sentence(self) -> str:
        totals = Merged("", "")
        for each in self.merged:
            totals.take_in(each)
        people = sum(bool(each.added) for each in self.merged)
        sentence = f"{totals.news}, from {plural(people, 'person', 'people')}." if people else "Nothing new."
        if self.conflicts:
            sentence += f" {plural(self.conflicts, 'conflict waits', 'conflicts wait')} for the lead."
        return sentence


def sync(project: Project, progress: Progress = QUIETLY, at_work: str = "", memory: Memory | None = None) -> Synced:
    """Syncs everything that the project has on a hub. One that fails holds up no other.

    `at_work` names someone who is rating in the project itself. With `memory`, what has not changed is not looked at.
    """
    project.require_whole()
    result = Synced()
    for publication in publications.on_hubs(project.db):
        try:
            with speaking_to(publication, progress) as client:
                sync_one(project, publication.id, client, result, progress, at_work, memory)
        except (HubError, InputError) as error:
            result.failures[publication.id] = error
    if memory is None or result.merged:
        result.conflicts = len(conflicts.open_conflicts(project))
    return result


@contextmanager
def speaking_to(publication: Publication, progress: Progress, token: str = "") -> Iterator[LeadClient]:
    """Yields a client, once no other window or command on this computer is at work on the publication."""
    from filelock import FileLock, Timeout

    token = token or lead_tokens.find(publication.address)
    lock = FileLock(Path(gettempdir(), f"earwitness-{content_hash(publication.id)[:20]}.lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            progress.report("Waiting for another sync")
    try:
        with LeadClient(publication.address, token, publication.id) as client:
            yield client
    except HubRefusedError as error:
        if error.status == HTTPStatus.UNAUTHORIZED:
            raise NoTokenError(f"The hub at {publication.address} does not accept this computer's token.") from error
        raise
    finally:
        lock.release()


def terms_of(db: Database, publication: Publication) -> Terms:
    """Returns what should hold for a publication on its hub."""
    study = studies.by_id(db, publication.study or "")
    crowd = crowds.of_study(db, publication.study or "")
    return Terms(
        publication.kind,
        publication.version,
        publication.is_closed,
        publication.expires,
        erasures.latest(db),
        publications.removals(db),
        CrowdTerms(study.name, crowd.consent, crowd.code, crowd.minutes) if study and crowd else None,
    )


def sync_one(
    project: Project,
    publication_id: str,
    client: LeadClient,
    result: Synced,
    progress: Progress,
    at_work: str = "",
    memory: Memory | None = None,
) -> None:
    """Syncs one publication, and adds what came to `result`."""
    db = project.db
    publication = publications.by_id(db, publication_id)
    if publication is None or not publication.address:
        return
    if publication.has_lost_its_study:
        client.delete()
        forget(db, publication)
        return
    changes_seen = project.outside_changes()
    state = client.state()
    if memory is not None and memory.get(publication.id) == (state, changes_seen):
        return
    progress.check()
    publication = adopt_later_choices(db, publication, state)
    terms = terms_of(db, publication)
    if terms != state.terms:  # First, so that the hub can tell which letters predate a removal.
        client.change(Changes(terms))
        state = client.state()
    give_links(project, publication)
    on_hub = {share.id for share in state.shares}
    members = crowds.members(db, publication.study or "")
    barred = [member.worker for share, member in members.items() if share not in on_hub]
    access = _access_that_differs(db, publication, state)
    if access or barred:  # Revoking does not wait for a long merge.
        client.change(Changes(terms, access=access, barred=barred))
    changes = Changes(terms)
    result.merged += receiving.receive(project, publication, client, state, progress)

    changes.removed = sorted(receiving.deleted_shares(db, state))
    cautions = []
    if publication.kind is PacketKind.RATING:
        supply = RaterSupply(project, publication, client, state, changes)
        supply.run(at_work, progress)
        cautions = supply.warnings
    else:
        supplying_reviewers.supply(project, publication, client, state, changes, progress)
    changes.cleared = {share.id: share.stale for share in state.shares if share.stale}
    if changes != Changes(terms):
        client.change(changes)
    if publication.removals_reached != terms.removals:
        with db.writing():
            current = publications.by_id(db, publication.id) or publication
            publications.save(db, current._replace(removals_reached=terms.removals))
    result.cautions += cautions
    if memory is not None and not cautions and not at_work:
        memory[publication.id] = (state, changes_seen)


def adopt_later_choices(db: Database, publication: Publication, state: State) -> Publication:
    """Takes over any closing or revoking that a later copy of the project made, so that a backup does not undo it."""
    known = publications.links(db, publication.id)
    later = [share for share in state.shares if share.id in known and share.generation > known[share.id].generation]
    if not later and state.terms.version <= publication.version:
        return publication
    with db.writing():
        publication = publications.by_id(db, publication.id) or publication
        if state.terms.version > publication.version:
            terms = state.terms
            publication = publication._replace(version=terms.version, is_closed=terms.is_closed, expires=terms.expires)
            publications.save(db, publication)
            crowd = crowds.of_study(db, publication.study or "")
            if crowd and terms.crowd and publication.study:
                later_crowd = crowd._replace(consent=terms.crowd.consent, code=terms.crowd.code)
                crowds.save(db, publication.study, later_crowd._replace(minutes=terms.crowd.minutes))
        for share in later:
            if link := publications.link(db, share.id):
                publications.save_link(db, link._replace(generation=share.generation, is_revoked=share.is_revoked))
    return publication


def give_links(project: Project, publication: Publication) -> None:
    """Gives a link to each of a study's people who has none, and to its crowd, with lots for any new items."""
    db = project.db
    study = studies.by_id(db, publication.study or "")
    if study is None:
        return
    wanted = [rater.id for rater in roster.named_people(project, study)]
    if crowds.of_study(db, study.id):
        lots.cover_new_items(project, study)
        wanted.append(identities.CROWD)
    add_links(db, publication, wanted)


def add_links(db: Database, publication: Publication, raters: list[str]) -> None:
    """Gives a link to each of these raters who has none."""
    have = {link.rater or identities.CROWD for link in publications.links(db, publication.id).values()}
    if lacking := [rater for rater in raters if rater not in have]:
        with db.writing():
            for rater in lacking:
                share = identities.share(db, publication.id, rater)
                if rater == identities.CROWD:
                    publications.save_link(db, Link(share, publication.id, Role.DOOR, None))
                else:
                    publications.save_link(db, Link(share, publication.id, Role.PERSON, rater))


def _access_that_differs(db: Database, publication: Publication, state: State) -> list[Access]:
    generations = {share.id: share.generation for share in state.shares}
    found = []
    for link in publications.links(db, publication.id).values():
        if link.role is not Role.WORKER and link.generation > generations.get(link.share, -1):
            hashed = "" if link.is_revoked else token_hash(identities.token(db, link))
            found.append(Access(link.share, link.role, identities.holder(db, link), link.generation, hashed))
    return found


def forget(db: Database, publication: Publication) -> None:
    """Records that a publication is on no hub. Should it be published again, none of its old links will work."""
    with db.writing():
        for packet in packets.out_with(db, publication.kind, publication.address):
            packets.recall(db, packet)
        for link in publications.links(db, publication.id).values():
            publications.save_link(
                db, link._replace(generation=later_than(link.generation), letters=0, digest="", refused=0, cause="")
            )
        publications.save(db, (publications.by_id(db, publication.id) or publication)._replace(address=""))
