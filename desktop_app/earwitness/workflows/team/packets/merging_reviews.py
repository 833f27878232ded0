"""A verification packet's work: revisions, decisions, details and dismissals, on the transcripts dealt in it."""

from collections.abc import Mapping
from typing import Any

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating import Rater
from earwitness.domain.team.packet import PacketKind, at_odds, damaged, decoded, texts
from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Role, Transcript, Turn
from earwitness.domain.verify.correction import PacketChange
from earwitness.domain.verify.decision import Decision, Outcome, Stage
from earwitness.store.datasets import erasures
from earwitness.store.rating import raters
from earwitness.store.tables.transcripts import REVISIONS, ReturnedRevision
from earwitness.store.tables.verify import (
    DECISIONS,
    DETAIL_CHANGES,
    DISMISSALS,
    ReturnedDecision,
    ReturnedDetailChange,
    ReturnedDismissal,
)
from earwitness.store.team import disputes, packet_returns, packets
from earwitness.store.team.packet_returns import PacketReturn
from earwitness.store.transcripts import transcripts
from earwitness.store.transcripts.revision_text import Text, decoded_turns
from earwitness.store.transcripts.transcripts import Authorship
from earwitness.store.verify import audits, corrections, decisions
from earwitness.workflows.datasets.tombstones import Gate, WithdrawnNames
from earwitness.workflows.project import Project
from earwitness.workflows.team.packets import merging_details, merging_listening
from earwitness.workflows.team.packets.admitting import OLDER_COPY
from earwitness.workflows.team.packets.merged import Merged
from earwitness.workflows.verify.deciding import summary_of

_NOT_DEALT = "on transcripts that were erased, or never dealt in it"
_ERASED_FROM = "corrections to a transcript that has since lost words for good"
_OTHER_SAMPLE = "answers on stretches of a recording that are not in this project's sample"
_OUTCOMES = set(Outcome) - {Outcome.REOPEN}


def merge_review(project: Project, returned: PacketReturn, result: Merged) -> None:
    """Adds whatever is new in one reviewer's or auditor's work, and counts it in `result`."""
    packet = returned.packet
    rater = raters.by_id(project.db, packet.rater)
    if rater is None or not packets.is_known(project.db, packet):
        raise InputError(f"this project did not deal it. {OLDER_COPY}")
    has_corrections = any(row.parents != "[]" for row in returned.rows(ReturnedRevision))
    if packet.kind is PacketKind.AUDIT and (has_corrections or returned.rows(ReturnedDetailChange)):
        raise damaged("an audit cannot correct anything")
    result.rater = rater.name
    merger = _Merger(project, returned, rater, result)
    merger.add_revisions()
    merger.add_decisions()
    merger.add_details()
    if packet.kind is PacketKind.REVIEW:
        merger.add_dismissals()
        merger.add_listening()


def _turns(encoded: str) -> tuple[Turn, ...]:
    """Reads the turns of a returned revision, which are not trusted."""
    found = decoded(encoded)
    if not (isinstance(found, list) and found and all(map(_is_turn, found))):
        raise damaged("the turns of a revision cannot be read")
    return decoded_turns(encoded)


def _is_turn(turn: Any) -> bool:
    kinds = (str, str, str, int | float | None, int | float | None, dict | None)
    if not (isinstance(turn, list) and len(turn) in (3, 6) and all(map(isinstance, turn, kinds))):
        return False
    named = Turn(*turn)
    for time in (named.start, named.end):
        if isinstance(time, bool) or abs(time or 0) >= 1e12:
            return False
    return named.role in tuple(Role)


class _Merger:
    def __init__(self, project: Project, returned: PacketReturn, rater: Rater, result: Merged) -> None:
        self._project = project
        self._db = project.db
        self._returned = returned
        self._packet = returned.packet
        self._rater = rater
        self._result = result
        self._dealt = packets.dealt(project.db, self._packet.id)
        self._own = {revision: key for key, revision in self._dealt.items()}  # the revisions that it may build on
        self._erased_from: set[str] = set()
        for tombstone in erasures.tombstones(project.db, self._packet.erasures):
            self._erased_from |= self._dealt.keys() & tombstone.records
        self._names = WithdrawnNames(project.db, self._packet.erasures)
        self._scrubbers = self._learn_what_was_erased()

    def _learn_what_was_erased(self) -> Mapping[str, Scrubber]:
        """Finds the erased words in the revision that was dealt, at the places that the tombstone knows."""
        found = {}
        for row in self._returned.rows(ReturnedRevision):
            key = row.transcript_id
            if key in self._erased_from and row.id == self._dealt[key]:
                gate = Gate(self._db, "")
                summary = summary_of(self._project, key)
                scrubbed = gate.scrubbed(Transcript(summary.id, _turns(row.turns), summary.details))
                if scrubbed.turns != transcripts.turns(self._db, row.id):
                    self._result.left_out[_ERASED_FROM] += 1
                    del self._own[row.id], self._dealt[key]
                found[key] = Scrubber(gate.erased, choices=gate.choices)
        return found

    def _scrubber(self, key: str) -> Scrubber:
        return self._scrubbers.get(key) or Scrubber(())

    def add_revisions(self) -> None:
        db = self._db
        edited = set()
        for row in self._returned.rows(ReturnedRevision):
            key = row.transcript_id
            parents = texts(row.parents)
            if not parents:
                continue
            if key not in self._dealt:
                self._result.left_out[_NOT_DEALT] += 1
                continue
            owner = packet_returns.owner_of(db, REVISIONS, row.id)
            if len(parents) != 1 or self._own.get(parents[0]) != key or owner not in (None, (key,)):
                raise damaged("a revision follows from nothing that was dealt")
            if owner is None:
                self._add_revision(row, parents[0])
                edited.add(key)
            elif key not in self._erased_from and transcripts.turns(db, row.id) != _turns(row.turns):
                raise at_odds(row.id)
            self._own[row.id] = key
        for key in edited:
            heads = disputes.heads(db, key)
            transcripts.make_current(db, key, heads[0])
            disputes.mark(db, disputes.REVISION, key, "", len(heads) > 1)

    def _add_revision(self, row: ReturnedRevision, parent: str) -> None:
        key = row.transcript_id
        phrases = tuple(texts(row.redacted))
        by = Authorship(None, self._rater.name, row.summary[:1000], () if key in self._erased_from else phrases)
        text = Text.of(self._scrubber(key).turns(_turns(row.turns)))
        transcripts.add_revision(self._db, row.id, key, [parent], text, by)
        decisions.note_seen(
            self._db, row.id, packets.decisions_seen(self._db, self._packet.id, key), is_from_packet=True
        )
        self._result.added["revisions"] += 1

    def add_decisions(self) -> None:
        db = self._db
        stage = Stage.AUDIT if self._packet.kind is PacketKind.AUDIT else Stage.FIRST
        revision_of: dict[str, str] = {}  # of each decision so far
        for row in self._returned.rows(ReturnedDecision):
            if row.revision_id not in self._own:
                self._result.left_out[_NOT_DEALT] += 1
                continue
            replaced = tuple(texts(row.supersedes))
            owner = packet_returns.owner_of(db, DECISIONS, row.id, "reviewer_id")
            replaces_own = all(revision_of.get(earlier) == row.revision_id for earlier in replaced)
            is_own = replaces_own and owner in (None, (row.revision_id, self._rater.id))
            if row.stage != stage or row.outcome not in _OUTCOMES or not is_own:
                raise damaged("it holds a decision that its reviewer could not have made")
            revision_of[row.id] = row.revision_id
            if owner is None:
                self._add_decision(row, stage, replaced)
            else:
                self._require_alike(row)
        for key in {self._own[revision] for revision in revision_of.values()}:
            packets.mark_returned(db, self._packet.id, key)

    def _require_alike(self, row: ReturnedDecision) -> None:
        """Raises unless the project's copy of a decision is the same, apart from what merging or an erasure changed."""
        kept = packet_returns.as_stored(self._db, DECISIONS, [row.id])[row.id]
        if (kept.outcome, row.outcome) == (Outcome.REOPEN, Outcome.UNDO):
            kept = kept._replace(outcome=row.outcome)
        if erasures.latest(self._db) > self._packet.erasures:
            kept = kept._replace(note=row.note)
        if kept != row:
            raise at_odds(row.id)

    def _add_decision(self, row: ReturnedDecision, stage: Stage, replaced: tuple[str, ...]) -> None:
        key = self._own[row.revision_id]
        outcome = Outcome(row.outcome)
        if outcome is Outcome.UNDO and self._has_been_checked(row.revision_id):
            outcome = Outcome.REOPEN  # It no longer stands, but what an audit found of it does.
        decision = Decision(
            row.id,
            key,
            row.revision_id,
            self._rater.name,
            stage,
            outcome,
            reasons=tuple(texts(row.reasons)),
            note=self._names.taken_from(self._scrubber(key).text(row.note)),
            supersedes=replaced,
        )
        decisions.add(self._db, decision, self._rater.id)
        self._result.added["decisions"] += 1
        if row.note and key not in self._erased_from and erasures.latest(self._db) > self._packet.erasures:
            self._result.unchecked += 1

    def _has_been_checked(self, revision: str) -> bool:
        """Says whether an audit has drawn a decision on this revision, or a lead has already looked."""
        if self._packet.kind is not PacketKind.REVIEW:
            return False
        # An auditor's decision is not asked after, since it may be in a packet that has yet to be merged.
        for decision in decisions.of_revision(self._db, revision):
            is_a_leads = decision.stage is Stage.LEAD and decision.reviewer != self._rater.name
            if is_a_leads or audits.is_picked(self._db, decision.id):
                return True
        return False

    def add_details(self) -> None:
        db = self._db
        previous: dict[tuple[str, str], str] = {}  # the latest change to each detail, so far
        own: dict[tuple[str, str], Any] = {}  # the project's value of each detail that has a new change
        for row in self._returned.rows(ReturnedDetailChange):
            key = row.transcript_id
            which = (key, row.field)
            kept = packet_returns.as_stored(db, DETAIL_CHANGES, [row.id]).get(row.id)
            if key not in self._dealt:
                self._result.left_out[_NOT_DEALT] += 1
            elif key in self._erased_from:
                self._result.left_out[_ERASED_FROM] += kept is None
            elif kept is None:
                before = decoded(row.before)
                after = decoded(row.after)
                if row.field in ("origin", *TEXT_FIELDS) and not isinstance(after, str | None):
                    raise damaged("a detail is of the wrong kind")
                if which not in own:
                    own[which] = merging_details.own_value(self._project, *which)
                change = PacketChange(row.id, previous.get(which, ""), before, after, own[which])
                corrections.note_packet_change(db, key, self._rater.id, row.field, change)
                self._result.added["details"] += 1
            elif kept != row:
                raise at_odds(row.id)
            previous[which] = row.id
        for which in own:
            merging_details.restate(self._project, *which)

    def add_dismissals(self) -> None:
        rows = []
        for row in self._returned.rows(ReturnedDismissal):
            if row.transcript_id in self._dealt and row.transcript_id not in self._erased_from:
                rows.append(row._replace(mark=row.mark[:16]))
        packet_returns.add_rows(self._db, DISMISSALS, rows, reviewer_id=self._rater.id)

    def add_listening(self) -> None:
        if outside := merging_listening.add(self._db, self._returned, self._dealt.keys(), self._rater.id):
            self._result.left_out[_OTHER_SAMPLE] += outside
