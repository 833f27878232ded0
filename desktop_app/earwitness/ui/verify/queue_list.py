"""The queue of transcripts, as cards, and how far through it the reviewers are."""

from earwitness.domain.verify.decision import Standing
from earwitness.domain.verify.review_queue import Waiting
from earwitness.ui.widgets.cards import CardList, CardText
from earwitness.workflows.verify.queue import Queue


def progress_line(found: Queue) -> str:
    """Says how many transcripts are decided, accepted and in audit. It is empty if there are none at all."""
    total = found.standings.total() + found.in_audit
    if not total:
        return ""
    accepted = found.standings[Standing.ACCEPTED]
    decided = accepted + found.standings[Standing.REJECTED]
    line = f"{decided:,} of {total:,} decided"
    if decided:
        line += f" · {accepted:,} accepted ({accepted / decided:.0%})"
    if found.in_audit:
        line += f" · {found.in_audit:,} in audit"
    return line


def _state(entry: Waiting, is_checked: bool) -> str:
    if entry.dealt_to and (entry.audit_of or entry.standing is Standing.UNVERIFIED):
        return f"Out with {entry.dealt_to}"
    if entry.standing is Standing.UNVERIFIED:
        return entry.concerns or ("No findings" if is_checked else "Checks are not finished")
    parts = [entry.standing.shown(entry.audit_of is not None), entry.concerns.lower()]
    return " · ".join(part for part in parts if part)


class QueueList(CardList):
    """A card for each transcript in the queue, with its standing and its concerns."""

    def __init__(self, is_audit: bool) -> None:
        super().__init__("Queue", self._face)
        self.entries: list[Waiting] = []
        self._is_audit = is_audit
        self.is_checked = True  # whether the automatic checks have been through every transcript

    def _face(self, row: int) -> CardText:
        entry = self.entries[row]
        if self._is_audit:
            return CardText(entry.id, "To audit" if entry.standing is Standing.UNVERIFIED else entry.standing.label)
        more = entry.dataset
        if entry.audit_of is None:
            more += f"\n{entry.stratum.capitalize()} risk: {entry.risk} points"
        return CardText(entry.id, _state(entry, self.is_checked), bool(entry.concerns), more)

    def row_of(self, key: str) -> int | None:
        """Returns the row of the transcript with this key, or None if it is not listed."""
        for row, entry in enumerate(self.entries):
            if entry.key == key:
                return row
        return None

    def show_entries(self, entries: list[Waiting], key: str) -> None:
        """Lists these transcripts, and marks the one with this key as open."""
        self.entries = entries
        self.show_rows(len(entries))
        self.mark(key)

    def mark(self, key: str) -> None:
        """Marks the transcript with this key as open, or none if it is not listed."""
        self.mark_row(self.row_of(key))
