"""The list of transcripts that a reviewer works through."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.verify.decision import Standing
from earwitness.domain.verify.finding import Kind
from earwitness.domain.verify.review_rules import Stratum
from earwitness.domain.words import plural, quoted


class View(StrEnum):
    REVIEW = "review"
    AUDIT = "audit"
    LEAD = "lead"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ALL = "all"

    @property
    def label(self) -> str:
        return {"review": "To review", "audit": "To audit", "lead": "For the lead"}.get(self, self.capitalize())


class Waiting(NamedTuple):
    key: str
    id: str
    dataset: str
    standing: Standing
    audit_of: str | None  # while an audit waits, whose decision it checks
    is_sent_back: bool
    dealt_to: str | None = None  # who has it in a packet
    findings: tuple[str, ...] = ()  # the kind of each
    screen_failures: int = 0
    risk: int = 0
    stratum: Stratum = Stratum.LOW

    def is_in(self, view: View, person: str) -> bool:
        if view is View.ALL:
            return True
        if self.dealt_to not in (None, person) and view in (View.REVIEW, View.AUDIT):
            return False
        if self.standing.needs_lead:
            return view is View.LEAD
        if self.audit_of is not None:
            return view is View.AUDIT and self.audit_of != person
        return view == (View.REVIEW if self.standing is Standing.UNVERIFIED else self.standing.value)

    @property
    def concerns(self) -> str:
        parts = [plural(len(self.findings), "finding")] if self.findings else []
        parts += ["screen: no"] * bool(self.screen_failures) + ["sent back"] * self.is_sent_back
        return " · ".join(parts).capitalize()


@dataclass(frozen=True)
class QueueFilter:
    view: View = View.REVIEW
    dataset: str = ""
    stratum: Stratum | None = None
    kind: Kind | None = None
    only_clean: bool = False
    search: str = ""

    def admits(self, entry: Waiting) -> bool:
        """Apart from the view, the dataset and the search."""
        return (
            self.stratum in (None, entry.stratum)
            and (self.kind is None or self.kind in entry.findings)
            and not (self.only_clean and (entry.findings or entry.screen_failures or entry.is_sent_back))
        )

    def __str__(self) -> str:
        parts = [self.view.label.lower(), self.dataset and f"in {quoted(self.dataset)}"]
        parts += [f"{self.stratum} risk" if self.stratum else "", self.kind.label.lower() if self.kind else ""]
        # The words of a search may be a participant's, and this is stored.
        return ", ".join(filter(None, [*parts, "no findings" * self.only_clean, "a search" * bool(self.search)]))
