"""Reviewers' decisions on a revision, which are only ever appended, and where they leave it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    ESCALATE = "escalate"
    REOPEN = "reopen"  # sends it back to be reviewed
    UNDO = "undo"  # what it supersedes is as if it had never been

    @property
    def done(self) -> str:
        return {"escalate": "escalated", "reopen": "sent back to review", "undo": "undone"}.get(self, f"{self}ed")


class Stage(StrEnum):
    FIRST = "first"
    AUDIT = "audit"
    LEAD = "lead"


class Standing(StrEnum):
    UNVERIFIED = "unverified"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ESCALATED = "escalated"
    CONFLICT = "conflict"

    @property
    def label(self) -> str:
        return "In conflict" if self is Standing.CONFLICT else self.value.capitalize()

    def shown(self, is_being_audited: bool) -> str:
        """An auditor must not come across the first decision on any page."""
        return "In audit" if is_being_audited else self.label

    @property
    def needs_lead(self) -> bool:
        return self in (Standing.ESCALATED, Standing.CONFLICT)


class Decision(NamedTuple):
    id: str
    transcript: str
    revision: str
    reviewer: str  # a name
    stage: Stage
    outcome: Outcome
    reasons: tuple[str, ...] = ()
    note: str = ""
    batch: str | None = None  # of a bulk decision
    saw_screen: bool = False
    supersedes: tuple[str, ...] = ()

    def __str__(self) -> str:
        role = {Stage.FIRST: "", Stage.AUDIT: ", auditing", Stage.LEAD: ", as lead"}[self.stage]
        why = "; ".join(filter(None, [", ".join(self.reasons), self.note]))
        bulk = ", in bulk" * bool(self.batch)
        return f"{self.outcome.done.capitalize()} by {self.reviewer}{role}{bulk}" + f" ({why})" * bool(why)


def valid(decisions: Sequence[Decision]) -> list[Decision]:
    undone = {each for decision in decisions if decision.outcome is Outcome.UNDO for each in decision.supersedes}
    return [d for d in decisions if d.outcome is not Outcome.UNDO and d.id not in undone]


def current(decisions: Sequence[Decision]) -> list[Decision]:
    kept = valid(decisions)
    replaced = {each for decision in kept for each in decision.supersedes}
    return [decision for decision in kept if decision.id not in replaced]


def standing_of(decisions: Sequence[Decision]) -> Standing:
    """Of one revision. A lead's decision settles it without superseding the reviewers', which stay on record."""
    held = [decision for decision in current(decisions) if decision.outcome is not Outcome.REOPEN]
    outcomes = {d.outcome for d in held if d.stage is Stage.LEAD} or {d.outcome for d in held}
    if Outcome.ESCALATE in outcomes:
        return Standing.ESCALATED
    if len(outcomes) > 1:
        return Standing.CONFLICT
    return Standing(outcomes.pop().done) if outcomes else Standing.UNVERIFIED


class Batch(NamedTuple):
    id: str
    reviewer: str
    label: str
    size: int
    created: str
