"""Keeping the editions of a study on its hub the same as its queues in the project."""

from collections.abc import Mapping
from http import HTTPStatus

from earwitness.domain.errors import HubRefusedError, InputError
from earwitness.domain.progress import Progress
from earwitness.domain.rating.rating import Rater, RaterKind
from earwitness.domain.studies.study import RevealPolicy, State
from earwitness.domain.team import hub_messages
from earwitness.domain.team.crowd import Lot
from earwitness.domain.team.hub_messages import Changes, Edition, Role, ShareState
from earwitness.domain.team.packet import Packet
from earwitness.domain.team.publication import Link, Publication
from earwitness.hub_client import LeadClient
from earwitness.store.judges import judges
from earwitness.store.rating import raters
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import crowds, exclusions, packets, publications
from earwitness.workflows.project import Project
from earwitness.workflows.team.hub import editions, identities
from earwitness.workflows.team.hub.editions import Place


class RaterSupply:
    """Adds the editions that differ, and puts whatever else has to be done into `changes`."""

    def __init__(
        self,
        project: Project,
        publication: Publication,
        client: LeadClient,
        state: hub_messages.State,
        changes: Changes,
    ) -> None:
        self._project = project
        self._db = project.db
        self._publication = publication
        self._study_id = publication.study or ""
        self._client = client
        self._changes = changes
        self._shares = {share.id: share for share in state.shares}
        self._standing = {edition.owner: edition for edition in state.editions if not edition.is_withdrawn}
        self._common = self._what_all_are_made_from()
        self.warnings: list[str] = []

    def run(self, at_work: str, progress: Progress) -> None:
        """`at_work` names someone who is rating in the project itself, whose edition need not follow each answer."""
        db = self._db
        links = [link for link in publications.links(db, self._publication.id).values() if link.role is not Role.DOOR]
        lots = self._lots_wanted()
        members = crowds.members(db, self._study_id)
        excluded = exclusions.standing(db, self._study_id)
        for done, link in enumerate(links):
            progress.report("Sending packets to the hub", done / (len(links) + len(lots)))
            share = self._shares.get(link.share)
            if link.role is Role.PERSON:
                self._supply_person(link, at_work)
            elif share and link.share in members:
                self._supply_worker(link, share, lots.get(share.holder), link.rater in excluded)
        for done, lot in enumerate(lots.values(), len(links)):
            progress.report("Sending packets to the hub", done / (len(links) + len(lots)))
            self._supply_lot(lot)
        for owner, edition in self._standing.items():
            is_dropped = edition.is_lot and owner not in lots and crowds.of_study(db, self._study_id)
            if is_dropped or edition.removals != self._changes.terms.removals:
                self._changes.withdrawn.append(edition.id)

    def _lots_wanted(self) -> dict[str, Lot]:
        """Returns the lots, without those that were finished on a hub that has since lost or deleted its records."""
        db = self._db
        excluded = exclusions.standing(db, self._study_id)
        finished = set()
        for share, member in crowds.members(db, self._study_id).items():
            if share not in self._shares and member.rater not in excluded and self._is_complete(member.rater):
                finished.add(member.lot)
        return {lot.id: lot for lot in crowds.lots(db, self._study_id) if lot.items and lot.id not in finished}

    def _is_complete(self, rater: str) -> bool:
        tally = Queue(self._db, self._study_id, rater).tally()
        return tally.done == tally.total

    def _supply_person(self, link: Link, at_work: str) -> None:
        standing = self._standing.get(link.share)
        rater = raters.by_id(self._db, link.rater or "")
        if link.is_revoked or self._publication.is_closed or rater is None:
            self._withdraw(link.share)
        elif rater.name != at_work or standing is None or self._may_hold_removed_words(link.share):
            self._supply_queue(link, rater, is_for_app=True)

    def _supply_worker(self, link: Link, share: ShareState, lot: Lot | None, is_excluded: bool) -> None:
        """A worker needs an edition of their own only once their lot's, with their letters, no longer serves."""
        rater = raters.by_id(self._db, link.rater or "")
        if rater is None:
            return
        is_void = is_excluded or (share.is_finished and not self._is_complete(rater.id))
        if is_void != share.is_void:
            self._changes.void[share.id] = is_void
        items = tuple(Queue(self._db, self._study_id, rater.id).states())
        if share.stale or share.id in self._standing or lot is None or items != lot.items:
            self._supply_queue(link, rater, is_for_app=False)

    def _may_hold_removed_words(self, share: str) -> bool:
        is_stale = share in self._standing and self._standing[share].removals != self._changes.terms.removals
        return is_stale or (share in self._shares and self._shares[share].stale > 0)

    def _supply_queue(self, link: Link, rater: Rater, is_for_app: bool) -> None:
        db = self._db
        with db.reading():
            states = Queue(db, self._study_id, rater.id).states()
            # The hub's letters give a person the rest of their work, so only that from elsewhere calls for an edition.
            from_elsewhere = publications.count_records(db, self._study_id, rater.id) - link.records
            made = self._made(link.share, 0, rater, states, from_elsewhere, is_for_app)
        if made:
            packet, edition = made
            if not packets.exists(db, packet.id):
                with db.writing():
                    packets.add(db, packet, self._publication.address)
            self._add(edition)

    def _supply_lot(self, lot: Lot) -> None:
        with self._db.reading():
            states = {item: State.PENDING for item in lot.items if studies.study_of(self._db, item)}
            made = self._made(lot.id, lot.number, Rater(lot.id, lot.id, RaterKind.PERSON), states, 0, is_for_app=False)
        if made:
            self._add(made[1])

    def _made(
        self, owner: str, position: int, rater: Rater, states: Mapping[str, State], records: int, is_for_app: bool
    ) -> tuple[Packet, Edition] | None:
        """Makes an owner's edition, unless the hub has the right one or there can be none."""
        fingerprint = identities.of(self._db, "edition", self._common, rater.name, list(states), records)
        standing = self._standing.get(owner)
        if standing and standing.fingerprint == fingerprint and not self._may_hold_removed_words(owner):
            return None
        study = studies.by_id(self._db, self._study_id)
        if study is None or not states:
            self._withdraw(owner)
            return None
        try:
            place = Place(owner, position, fingerprint)
            return editions.for_rating(self._project, study, rater, states, place, is_for_app)
        except InputError as error:
            self._warn(f"Some packets on the hub are out of date. {error}")
            if self._may_hold_removed_words(owner):
                self._withdraw(owner)
            return None

    def _what_all_are_made_from(self) -> list[object]:
        """It is read first, so an edition that has a later change is made once more, and never once too few."""
        db = self._db
        study = studies.by_id(db, self._study_id)
        if study is None:
            return []
        shows_judge = study.plan.reveal is not RevealPolicy.NEVER
        answers = publications.count_shown_steps(db, study.id, shows_judge)
        shown = judges.shown(db, study.id) if shows_judge else None
        settings = [study.name, study.rubric_version, study.plan.reveal.value, self._project.notice]
        return [*settings, answers, shown, publications.removals(db)]

    def _add(self, edition: Edition) -> None:
        try:
            self._client.add(edition)
            self._standing.pop(edition.owner, None)  # The hub has withdrawn it.
        except HubRefusedError as error:
            if error.status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                raise
            self._warn(str(error))
            self._withdraw(edition.owner)

    def _withdraw(self, owner: str) -> None:
        if edition := self._standing.pop(owner, None):
            self._changes.withdrawn.append(edition.id)

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
