"""Fetching letters from a hub, through the usual merge. Nothing that the hub says is trusted."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from earwitness.domain.errors import HubError, InputError
from earwitness.domain.progress import Progress
from earwitness.domain.team.crowd import LOT, Arrived
from earwitness.domain.team.hub_messages import Cursor, Delivered, Role, ShareState, State
from earwitness.domain.team.packet import Grant, Packet, PacketKind, damaged, decoded
from earwitness.domain.team.publication import Link, Publication
from earwitness.hub_client import LeadClient
from earwitness.store import deletions
from earwitness.store.database import Database
from earwitness.store.datasets import erasures
from earwitness.store.project_file import get_value, now
from earwitness.store.rating import raters
from earwitness.store.team import crowds, publications
from earwitness.store.team.packet_returns import PacketReturn
from earwitness.workflows.project import Project
from earwitness.workflows.team.hub import identities, letters
from earwitness.workflows.team.hub.letters import Tables
from earwitness.workflows.team.packets import arrivals
from earwitness.workflows.team.packets.admitting import OLDER_COPY
from earwitness.workflows.team.packets.merged import Merged
from earwitness.workflows.team.packets.merging import merge_one
from earwitness.workflows.team.packets.merging_ratings import RatingsMerger


def person_of(db: Database, share: ShareState) -> str:
    """Returns the id of the rater whom a share is for, who may not be in the project."""
    if share.role is Role.WORKER:
        return arrivals.rater_id(db, share.holder, share.id)
    return share.holder


def deleted_shares(db: Database, state: State) -> set[str]:
    """Returns the shares of raters who have been deleted."""
    people = {person_of(db, share): share.id for share in state.shares}
    return {people[deletion.id] for deletion in deletions.among(db, people)}


def receive(
    project: Project, publication: Publication, client: LeadClient, state: State, progress: Progress
) -> list[Merged]:
    """Merges every letter that the state tells of. Each share's are stored together with how far they go."""
    db = project.db
    known = publications.links(db, publication.id)
    gone = deleted_shares(db, state)
    shares = {share.id: share for share in state.shares if share.role is not Role.DOOR and share.id not in gone}
    waiting = {}
    for share in shares.values():
        cursor = known[share.id].cursor if share.id in known else Cursor()
        if share.last.number and share.last != cursor:
            waiting[share.id] = cursor
        elif share.last != cursor:  # The hub has lost them, so the next edition must hold their work.
            with db.writing():
                if link := publications.link(db, share.id):
                    publications.save_link(db, link._replace(letters=0, digest="", records=0))
    merger = RatingsMerger(project)
    results: dict[str, Merged] = {}
    total = len(waiting)
    while waiting:
        mail = client.mail(waiting)
        before = dict(waiting)
        for share_id, own in groupby(mail.letters, attrgetter("share")):
            progress.report("Merging work from the hub", 1 - len(waiting) / total)
            if share_id in waiting:
                delivered = list(own)
                result = results.setdefault(share_id, Merged("", ""))
                with db.writing():
                    _Mailbox(project, publication, shares[share_id], merger, result).empty(delivered, mail.labels)
                db.give_way()
                waiting[share_id] = delivered[-1].at
                if delivered[-1].at.number >= shares[share_id].last.number:
                    del waiting[share_id]
        if waiting == before:
            raise HubError("The hub did not hand over the work that it says that it has. Try again.")
    _note_codes(db, publication, state)
    return list(results.values())


def _note_codes(db: Database, publication: Publication, state: State) -> None:
    members = crowds.members(db, publication.study or "")
    finished = [share.id for share in state.shares if share.is_finished and share.id in members]
    if new := [share for share in finished if not members[share].has_code]:
        with db.writing():
            for share in new:
                crowds.note_code(db, share)


class _Mailbox:
    """One share's letters. What the merge refuses is counted, and holds up nothing else."""

    def __init__(
        self, project: Project, publication: Publication, share: ShareState, merger: RatingsMerger, result: Merged
    ) -> None:
        self._project = project
        self._db = project.db
        self._publication = publication
        self._share = share
        self._merger = merger
        self._result = result
        self._causes: list[str] = []

    def empty(self, delivered: Sequence[Delivered], labels: Mapping[str, str]) -> None:
        """Merges the letters, and records that. It is called within a transaction."""
        db = self._db
        share = self._share
        before = self._count_records()
        for edition, own in groupby(delivered, attrgetter("edition")):
            self._merge_edition(labels.get(edition, "null"), list(own))
        rater = raters.standing_for(db, person_of(db, share))
        name = rater.name if rater else "someone whom the project does not know"
        self._result.file = f"The work of {name}"
        self._result.rater = name
        self._result.refusals += self._causes
        if rater is None:
            return  # Nothing was merged, and it is tried again.
        new = Link(share.id, self._publication.id, share.role, rater.id, share.generation, share.is_revoked)
        link = publications.link(db, share.id) or new
        if link.publication != self._publication.id:
            return
        if delivered[0].at.number <= link.letters:  # The hub has lost some, as above.
            link = link._replace(records=0)
        link = link._replace(
            letters=delivered[-1].at.number,
            digest=delivered[-1].at.digest,
            records=link.records + self._count_records() - before,
            merged=now(),
        )
        if self._causes:
            # What it quotes may be anything, and no erasure would reach it here.
            link = link._replace(
                refused=link.refused + len(self._causes), cause=re.sub("“.*?”", "“…”", self._causes[-1])
            )
        publications.save_link(db, link)

    def _count_records(self) -> int:
        rater = raters.standing_for(self._db, person_of(self._db, self._share))
        return publications.count_records(self._db, self._publication.study or "", rater.id) if rater else 0

    def _merge_edition(self, label: str, delivered: Sequence[Delivered]) -> None:
        """Tries all of the letters as one, then each alone, and then each of its items or transcripts."""
        try:
            packet, grant = self._genuine(label)
        except InputError as error:
            self._causes.append(error.cause)
            return
        try:
            self._merge(packet, grant, letters.joined(letters.opened(each.letter) for each in delivered))
            return
        except InputError:
            pass
        self._attempt(packet, grant, {})  # A new member of a crowd is listed, even if all their work is refused.
        for each in delivered:
            try:
                work = PacketReturn(packet, letters.joined([letters.opened(each.letter)]))
            except InputError as error:
                self._causes.append(error.cause)
                continue
            for tables in letters.by_subject(self._db, work).values():
                self._attempt(packet, grant, tables)

    def _attempt(self, packet: Packet, grant: Grant, tables: Tables) -> None:
        try:
            self._merge(packet, grant, letters.joined([tables]))
        except InputError as error:
            self._causes.append(error.cause)

    def _merge(self, packet: Packet, grant: Grant, tables: Tables) -> None:
        returned = PacketReturn(packet, tables, grant=grant, arrived=Arrived(self._share.id, self._share.worker))
        merged = merge_one(self._project, returned, "", self._merger)
        self._result.take_in(merged)
        if merged.left_out.total() and packet.erasures >= erasures.latest(self._db):
            self._causes.append(f"it is on something that this project does not have. {OLDER_COPY}")

    def _genuine(self, label: str) -> tuple[Packet, Grant]:
        """Reads an edition's label, and raises unless this project signed it, for this share."""
        db = self._db
        share = self._share
        given = decoded(label)
        if not (isinstance(given, list) and len(given) == 2 and isinstance(given[0], str)):
            raise damaged("it does not say whose packet it is")
        packet = Packet.from_json(given[0])
        grant = Grant.of(given[1])
        if grant is None or grant != grant.signed(packet, get_value(db, "secret")):
            raise damaged("it does not answer a packet that this project made")
        if packet.rater.startswith(LOT):
            is_theirs = share.role is Role.WORKER and share.holder == packet.rater
        else:
            person = person_of(db, share)
            is_named = share.role is Role.WORKER or share.id == identities.share(db, self._publication.id, person)
            is_theirs = is_named and _standing_id(db, packet.rater) == _standing_id(db, person)
        study = self._publication.study if packet.kind is PacketKind.RATING else ""
        if not is_theirs or (packet.kind, packet.study) != (self._publication.kind, study):
            raise damaged("it was made for someone else")
        return packet, grant


def _standing_id(db: Database, rater: str) -> str:
    found = raters.standing_for(db, rater)
    return found.id if found else rater
