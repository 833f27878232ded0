"""The queue of transcripts, as cards."""

from earwitness.domain.verify.decision import Standing
from earwitness.domain.verify.review_queue import Waiting
from earwitness.ui.widgets.cards import CardList, Face


def _state(entry: Waiting, is_checked: bool) -> str:
    if entry.dealt_to and (entry.audit_of or entry.standing is Standing.UNVERIFIED):
        return f"Out with {entry.dealt_to}"
    if entry.standing is Standing.UNVERIFIED:
        return entry.concerns or ("No findings" if is_checked else "Checks are not finished")
    return " · ".join(filter(None, [entry.standing.shown(entry.audit_of is not None), entry.concerns.lower()]))


class QueueList(CardList):
    def __init__(self, is_audit: bool) -> None:
        super().__init__("Queue", self._face)
        self.entries, self._is_audit = list[Waiting](), is_audit
        self.is_checked = True  # whether the automatic checks have been through every transcript

    def _face(self, row: int) -> Face:
        entry = self.entries[row]
        if self._is_audit:
            return Face(entry.id, "To audit" if entry.standing is Standing.UNVERIFIED else entry.standing.label)
        risk = f"\n{entry.stratum.capitalize()} risk: {entry.risk} points" * (entry.audit_of is None)
        return Face(entry.id, _state(entry, self.is_checked), bool(entry.concerns), entry.dataset + risk)

    def row_of(self, key: str) -> int | None:
        return next((row for row, entry in enumerate(self.entries) if entry.key == key), None)

    def show_entries(self, entries: list[Waiting], key: str) -> None:
        self.entries = entries
        self.show_rows(len(entries))
        self.mark(key)

    def mark(self, key: str) -> None:
        self.mark_row(self.row_of(key))
