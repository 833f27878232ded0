"""A verification packet's work: revisions, decisions, details and dismissals, on the transcripts dealt in it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.rating.rating import Rater
from earwitness.domain.team.packet import PacketKind, Parcel, damaged, decoded, texts
from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Role, Transcript, Turn
from earwitness.domain.verify.correction import detail, with_detail
from earwitness.domain.verify.decision import Decision, Outcome, Stage, current
from earwitness.store.datasets import erasures
from earwitness.store.rating import raters
from earwitness.store.team import disputes, packet_returns, packets
from earwitness.store.transcripts import transcripts
from earwitness.store.transcripts.revision_text import Text, decoded_turns
from earwitness.store.transcripts.transcripts import Authorship
from earwitness.store.verify import audits, corrections, decisions, findings
from earwitness.workflows.datasets.tombstones import Gate
from earwitness.workflows.project import Project
from earwitness.workflows.team.packets.merged import Merged
from earwitness.workflows.verify.deciding import summary_of

_NOT_DEALT = "on transcripts that were erased, or never dealt in it"
_ERASED_FROM = "corrections to a transcript that has since lost words for good"
_LATE = "Corrected in a packet, though the earlier text had been decided on."
_OUTCOMES = set(Outcome) - {Outcome.REOPEN}


def merge_review(project: Project, parcel: Parcel, result: Merged) -> None:
    db, packet = project.db, parcel.packet
    if not packets.is_known(db, packet) or (rater := raters.by_id(db, packet.rater)) is None:
        raise InputError("this project did not deal it. Is this an older copy of the project?")
    if packet.kind is PacketKind.AUDIT and (
        parcel.tables["detail_changes"] or any(row[2] != "[]" for row in parcel.tables["revisions"])
    ):
        raise damaged("an audit cannot correct anything")
    result.rater = rater.name
    merger = _Merger(project, parcel, rater, result)
    merger.add_revisions()
    merger.add_decisions()
    merger.add_details()
    for key, mark in parcel.tables["dismissals"]:
        if key in merger.dealt and key not in merger.erased_from and packet.kind is PacketKind.REVIEW:
            findings.dismiss(db, key, mark[:16], rater.id)


def _turns(encoded: str) -> tuple[Turn, ...]:
    found = decoded(encoded)
    kinds = (str, str, str, int | float | None, int | float | None, dict | None)

    def is_turn(turn: Any) -> bool:
        is_whole = isinstance(turn, list) and len(turn) in (3, 6) and all(map(isinstance, turn, kinds))
        return is_whole and turn[1] in tuple(Role) and all(abs(time or 0) < 1e12 for time in turn[3:5])

    if not (isinstance(found, list) and found and all(map(is_turn, found))):
        raise damaged("the turns of a revision cannot be read")
    return decoded_turns(encoded)


class _Merger:
    def __init__(self, project: Project, parcel: Parcel, rater: Rater, result: Merged) -> None:
        self._project = project
        self._db = project.db
        self._parcel = parcel
        self._rater = rater
        self._result = result
        self.dealt = packets.dealt(project.db, parcel.packet.id)
        self._own = {revision: key for key, revision in self.dealt.items()}  # the revisions that it may build on
        since = erasures.tombstones(project.db, parcel.packet.erasures)
        self.erased_from = {record for tombstone in since for record in tombstone.records} & self.dealt.keys()
        self._scrubbers = self._learn_what_was_erased()

    def _learn_what_was_erased(self) -> Mapping[str, Scrubber]:
        """From the revision that was dealt, which still has the words in the places that the tombstone knows."""
        found = {}
        for revision, key, *_, turns in self._parcel.tables["revisions"]:
            if key in self.erased_from and revision == self.dealt[key]:
                gate, summary = Gate(self._db, ""), summary_of(self._project, key)
                scrubbed = gate.scrubbed(Transcript(summary.id, _turns(turns), summary.details))
                if scrubbed.turns != transcripts.turns(self._db, revision):
                    self._result.left_out[_ERASED_FROM] += 1
                    del self._own[revision], self.dealt[key]
                found[key] = Scrubber(gate.erased)
        return found

    def _scrubber(self, key: str) -> Scrubber:
        return self._scrubbers.get(key) or Scrubber(())

    def add_revisions(self) -> None:
        db, edited = self._db, set()
        for revision, key, encoded_parents, summary, redacted, turns in self._parcel.tables["revisions"]:
            if not (parents := texts(encoded_parents)):
                continue
            if key not in self.dealt:
                self._result.left_out[_NOT_DEALT] += 1
                continue
            owner = packet_returns.owner_of(db, "revisions", revision)
            if len(parents) != 1 or self._own.get(parents[0]) != key or owner not in (None, (key,)):
                raise damaged("a revision follows from nothing that was dealt")
            if owner is None:
                scrubber = self._scrubber(key)
                phrases = tuple(phrase for phrase in texts(redacted) if key not in self.erased_from)
                by = Authorship(None, self._rater.name, summary[:1000], phrases)
                transcripts.add_revision(db, revision, key, parents, Text.of(scrubber.turns(_turns(turns))), by)
                self._escalate_if_decided(key, parents[0], revision)
                self._result.added["revisions"] += 1
                edited.add(key)
            self._own[revision] = key
        for key in edited:
            heads = disputes.heads(db, key)
            transcripts.make_current(db, key, heads[0])
            disputes.mark(db, disputes.REVISION, key, "", len(heads) > 1)

    def add_decisions(self) -> None:
        db, seen, name = self._db, dict[str, str](), self._rater.name
        stage = Stage.AUDIT if self._parcel.packet.kind is PacketKind.AUDIT else Stage.FIRST
        for id_, revision, stated, outcome, reasons, note, encoded in self._parcel.tables["decisions"]:
            if (key := self._own.get(revision)) is None:
                self._result.left_out[_NOT_DEALT] += 1
                continue
            replaced, owner = tuple(texts(encoded)), packet_returns.owner_of(db, "decisions", id_)
            replaces_own = all(seen.get(each) == revision for each in replaced)
            is_own = replaces_own and owner in (None, (revision, self._rater.id))
            if stated != stage or outcome not in _OUTCOMES or not is_own:
                raise damaged("it holds a decision that its reviewer could not have made")
            seen[id_] = revision
            if owner is None:
                if outcome == Outcome.UNDO and self._has_been_checked(revision, replaced):
                    outcome = Outcome.REOPEN  # It no longer stands, but what an audit found of it does.
                told = (tuple(texts(reasons)), self._scrubber(key).text(note), None, False, replaced)
                decisions.add(db, Decision(id_, key, revision, name, stage, Outcome(outcome), *told), self._rater.id)
                self._result.added["decisions"] += 1
        for key in {self._own[revision] for revision in seen.values()}:
            packets.mark_returned(db, self._parcel.packet.id, key)

    def _has_been_checked(self, revision: str, undone: tuple[str, ...]) -> bool:
        later = any(
            d.stage is not Stage.FIRST and d.reviewer != self._rater.name
            for d in decisions.of_revision(self._db, revision)
        )
        return self._parcel.packet.kind is PacketKind.REVIEW and (
            later or any(audits.is_picked(self._db, each) for each in undone)
        )

    def _escalate_if_decided(self, key: str, parent: str, revision: str) -> None:
        """A late correction must not quietly put aside what somebody else has decided meanwhile."""
        held, name = current(decisions.of_revision(self._db, parent)), self._rater.name
        others = [
            d for d in held if d.outcome is not Outcome.REOPEN and (d.reviewer != name or d.note.startswith(_LATE))
        ]
        if others:
            note = others[-1].note if others[-1].note.startswith(_LATE) else f"{_LATE} {others[-1]}."
            escalation = Decision(
                f"e{content_hash(revision)[:19]}", key, revision, name, Stage.FIRST, Outcome.ESCALATE, note=note
            )
            decisions.add(self._db, escalation, self._rater.id)

    def add_details(self) -> None:
        """A change applies if the detail is still what the reviewer saw. Otherwise the lead chooses."""
        db, chains = self._db, defaultdict[tuple[str, str], list[tuple[str, Any, Any]]](list)
        for id_, key, field, *encoded in self._parcel.tables["detail_changes"]:
            if key not in self.dealt:
                self._result.left_out[_NOT_DEALT] += 1
            elif packet_returns.owner_of(db, "detail_changes", id_) is not None:
                continue
            elif key in self.erased_from:
                self._result.left_out[_ERASED_FROM] += 1
            else:
                before, after = map(decoded, encoded)
                corrections.note_detail(db, key, self._rater.id, None, field, before, _fitting(field, after), id_)
                chains[key, field].append((id_, before, after))
                self._result.added["details"] += 1
        for (key, field), chain in chains.items():
            summary, (last, _, after) = summary_of(self._project, key), chain[-1]
            changed = with_detail(summary.details, field, after)
            for subject, record in disputes.of_kind(db, disputes.DETAIL):  # What the reviewer has since changed again.
                if subject == key and corrections.detail_change(db, record)[1:5:2] == (field, chain[0][1]):
                    disputes.mark(db, disputes.DETAIL, key, record, False)
            if detail(summary.details, field) in (after, *(before for _, before, _ in chain)):
                transcripts.set_details(db, key, changed, summary.source)
            else:
                disputes.mark(db, disputes.DETAIL, key, last, True)


def _fitting(field: str, value: Any) -> Any:
    if field in ("origin", *TEXT_FIELDS) and not isinstance(value, str | None):
        raise damaged("a detail is of the wrong kind")
    return value
