"""What a lead does with work on a hub: putting it there, closing it, revoking links, and taking it down."""

import time
from collections.abc import Callable, Sequence
from http import HTTPStatus

from earwitness.domain.errors import HubError, HubRefusedError, InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.study import Study
from earwitness.domain.team.crowd import Crowd
from earwitness.domain.team.hub_links import clean_address
from earwitness.domain.team.hub_messages import Role, State
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.team.publication import DEFAULT_BATCH, Publication, later_than
from earwitness.domain.words import plural, quoted
from earwitness.hub_client import LeadClient
from earwitness.store.database import Database
from earwitness.store.studies import studies
from earwitness.store.team import crowds, publications
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.team import checks, roster
from earwitness.workflows.team.hub import identities, lead_tokens, lots, syncing
from earwitness.workflows.team.hub.syncing import Synced
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import scan

_DAY = 24 * 60 * 60


class UnmergedError(HubError):
    """A hub has the only copy of some work, as far as the project knows."""


def publish(
    project: Project,
    study: Study,
    address: str,
    crowd: Crowd | None = None,
    days: int | None = None,
    progress: Progress = QUIETLY,
) -> tuple[Publication, Synced]:
    """Puts a study on a hub, or brings it up to date there. Its links expire after `days`, or with 0 never."""
    project.require_whole()
    db = project.db
    study = studies.by_id(db, study.id) or study
    settled = lots.settled(project, study, crowd) if crowd else crowds.of_study(db, study.id)
    if settled is None and not roster.named_people(project, study):
        raise InputError(f"{quoted(study.name)} has no people to give links to. Add a rater, or ask for a crowd.")

    def prepare(publication: Publication, state: State | None) -> Publication:
        checks.distribute(project, study)
        standing = crowds.of_study(db, study.id)
        wanted = settled if crowd else standing
        if wanted:
            has_begun = state is not None and any(share.role is Role.WORKER for share in state.shares)
            lots.set_up(project, study, wanted, has_begun)
        if wanted != standing:
            return publication._replace(version=later_than(publication.version))
        return publication

    return _publish(project, _wanted(db, PacketKind.RATING, study.id, address), days, prepare, progress)


def deal(
    project: Project,
    names: Sequence[str],
    address: str,
    batch: int = DEFAULT_BATCH,
    is_audit: bool = False,
    dataset: str = "",
    days: int | None = None,
    progress: Progress = QUIETLY,
) -> tuple[Publication, Synced]:
    """Lets these people, and any who already could, take batches of transcripts from a hub."""
    project.require_whole()
    db = project.db
    reviewers = [name.strip() for name in names if name.strip()]
    if not reviewers:
        raise InputError("Name at least one reviewer.")
    dataset_id = browsing.named_datasets(project, [dataset])[0].id if dataset else None
    wanted = _wanted(db, PacketKind.AUDIT if is_audit else PacketKind.REVIEW, None, address)
    scan.scan(project, progress)  # Batches are dealt by risk.

    def prepare(publication: Publication, _: State | None) -> Publication:
        syncing.add_links(db, publication, list(dict.fromkeys(enrol(project, name).id for name in reviewers)))
        return publication._replace(dataset=dataset_id, batch=batch)

    return _publish(project, wanted, days, prepare, progress)


def _wanted(db: Database, kind: PacketKind, study: str | None, typed_address: str) -> Publication:
    """Returns the publication of this work as it would be at the address."""
    address = clean_address(typed_address)
    publication_id = identities.publication(db, kind, study)
    known = publications.by_id(db, publication_id)
    if known and known.address == address:
        return known
    if known and known.address:
        raise InputError(f"This work is on the hub at {known.address}. Take it down from there first.")
    version = later_than(known.version) if known else 0
    return Publication(publication_id, kind, study, address, version, removals_reached=publications.removals(db))


def _publish(
    project: Project,
    publication: Publication,
    days: int | None,
    prepare: Callable[[Publication, State | None], Publication],
    progress: Progress,
) -> tuple[Publication, Synced]:
    db = project.db
    token = lead_tokens.find(publication.address, is_named_by_user=True)
    result = Synced()
    with syncing.speaking_to(publication, progress, token) as client:
        state = _state_if_any(client)  # Nothing is stored for a hub that is not there, or does not accept the token.
        lead_tokens.trust(publication.address)
        with db.writing():
            publications.save(db, publication)
            if state:
                publication = syncing.adopt_later_choices(db, publication, state)
            if days is not None:
                publication = _expiring(publication, days)
            publication = prepare(publication, state)
            publications.save(db, publication)
        client.create(syncing.terms_of(db, publication))
        syncing.sync_one(project, publication.id, client, result, progress)
    if publication.is_closed:
        result.cautions.append("This work is closed, so its links do not work until you open it again.")
    return publication, result


def _state_if_any(client: LeadClient) -> State | None:
    try:
        return client.state()
    except HubRefusedError as error:
        if error.status != HTTPStatus.GONE:
            raise
        return None


def log_in(address: str, token: str) -> bool:
    """Uses a token from now on if the hub accepts it, and says whether the system's keyring has kept it."""
    with LeadClient(address, token, "none") as client:
        _state_if_any(client)
    return lead_tokens.remember(address, token)


def _expiring(publication: Publication, days: int) -> Publication:
    expires = int(time.time()) + days * _DAY if days else 0
    if expires == publication.expires:
        return publication
    return publication._replace(expires=expires, version=later_than(publication.version))


def set_closed(project: Project, publication: Publication, is_closed: bool) -> None:
    """Closes work, or opens it again. Like revoking, this takes effect with the next sync."""
    db = project.db
    with db.writing():
        current = publications.by_id(db, publication.id) or publication
        publications.save(db, current._replace(is_closed=is_closed, version=later_than(current.version)))


def replace_link(project: Project, share: str, is_revoked: bool) -> None:
    """Ends a link. Unless it `is_revoked`, its holder gets a new one, with which they go on where they were."""
    db = project.db
    with db.writing():
        link = publications.link(db, share)
        if link is None or link.role is Role.WORKER:
            raise InputError("Someone from a crowd has no link of their own. Exclude them instead.")
        publications.save_link(db, link._replace(generation=later_than(link.generation), is_revoked=is_revoked))


def take_down(project: Project, publication: Publication, progress: Progress = QUIETLY, anyway: bool = False) -> Synced:
    """Ends every link, merges the last of the work, and then deletes all of it from the hub.

    If the merge has refused any of it, that raises `UnmergedError` before deleting, unless it is to be done `anyway`.
    """
    db = project.db
    result = Synced()

    def merge(client: LeadClient) -> None:
        syncing.sync_one(project, publication.id, client, result, progress)
        refused = [link for link in publications.links(db, publication.id).values() if link.refused]
        if refused and not anyway:
            raise UnmergedError(
                f"The hub has work from {plural(len(refused), 'person', 'people')} that was not merged, because "
                f"{refused[0].cause} Taking it down deletes that."
            )

    with syncing.speaking_to(publication, progress) as client:
        if _state_if_any(client):
            merge(client)
            with db.writing():  # Expiry stops a crowd too, so nothing can arrive between the merge and the deletion.
                current = publications.by_id(db, publication.id) or publication
                publications.save(db, current._replace(expires=1, version=later_than(current.version)))
            if current.address:  # That of a deleted study has gone already.
                merge(client)
            client.delete()
        syncing.forget(db, publication)
    return result


def forget(project: Project, publication: Publication) -> None:
    """Stops syncing with a hub that is gone for good. Whatever it still holds stays there."""
    syncing.forget(project.db, publication)
