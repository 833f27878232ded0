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
        """Says whether this person finds the transcript in a view of the queue."""
        if view is View.ALL:
            return True
        if self.dealt_to not in (None, person) and view in (View.REVIEW, View.AUDIT):
            return False
        if self.standing.needs_lead:
            return view is View.LEAD
        if self.audit_of is not None:
            return view is View.AUDIT and self.audit_of != person
        if self.standing is Standing.UNVERIFIED:
            return view == View.REVIEW
        return view == self.standing.value

    @property
    def without_hints(self) -> "Waiting":
        """The entry with no findings and no risk, as an auditor gets it."""
        return Waiting(self.key, self.id, self.dataset, self.standing, self.audit_of, self.is_sent_back, self.dealt_to)

    @property
    def concerns(self) -> str:
        """What raises the risk, in a few words."""
        parts = [plural(len(self.findings), "finding")] if self.findings else []
        if self.screen_failures:
            parts.append("screen: no")
        if self.is_sent_back:
            parts.append("sent back")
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
        """Says whether an entry passes the filter, apart from the view, the dataset and the search."""
        return (
            self.stratum in (None, entry.stratum)
            and (self.kind is None or self.kind in entry.findings)
            and not (self.only_clean and (entry.findings or entry.screen_failures or entry.is_sent_back))
        )

    def __str__(self) -> str:
        parts = [self.view.label.lower()]
        if self.dataset:
            parts.append(f"in {quoted(self.dataset)}")
        if self.stratum:
            parts.append(f"{self.stratum} risk")
        if self.kind:
            parts.append(self.kind.label.lower())
        if self.only_clean:
            parts.append("no findings")
        if self.search:
            parts.append("a search")  # Its words may be a participant's, and this is stored.
        return ", ".join(parts)
