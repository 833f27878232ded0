"""The list of transcripts. It loads a page of summaries at a time, and never any text."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt

from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.words import shortened
from earwitness.ui.widgets.basic import Index
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing

HEADINGS = ("Transcript", "Dataset", "Origin", "Turns", "Words")
_NUMBERS_FROM = 3
_PAGE = 100
_ROOT = QModelIndex()


class TranscriptTable(QAbstractTableModel):
    """The table's model, with a row for each handle that a search found."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self.handles: Sequence[int] = ()
        self.details: Sequence[str] = ()  # each has a column after the fixed ones
        self._loaded: dict[int, TranscriptSummary] = {}

    def toggle_detail(self, name: str) -> None:
        """Adds a column for a detail or a key of the metadata, or takes it away."""
        if name in self.details:
            section = len(HEADINGS) + self.details.index(name)
            self.beginRemoveColumns(_ROOT, section, section)
            self.details = [each for each in self.details if each != name]
            self.endRemoveColumns()
        else:
            self.beginInsertColumns(_ROOT, self.columnCount(), self.columnCount())
            self.details = [*self.details, name]
            self.endInsertColumns()

    def show(self, handles: Sequence[int]) -> None:
        """Lists these transcripts, and forgets the summaries that were loaded."""
        self.beginResetModel()
        self.handles = handles
        self._loaded = {}
        self.endResetModel()

    def summary(self, row: int) -> TranscriptSummary | None:
        """Returns a row's summary, loading its page if need be. It is None if the transcript has gone."""
        handle = self.handles[row]
        if handle not in self._loaded:
            start = row - row % _PAGE
            self._loaded |= browsing.summaries(self._project, self.handles[start : start + _PAGE])
        return self._loaded.get(handle)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.handles)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(HEADINGS) + len(self.details)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(section)
        return (*HEADINGS, *self.details)[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(index.column())
        if role != Qt.ItemDataRole.DisplayRole or not index.isValid():
            return None
        found = self.summary(index.row())
        if found is None:
            return None
        if index.column() >= len(HEADINGS):
            return shortened(found.details.group(self.details[index.column() - len(HEADINGS)]), 200)
        cells = (found.id, found.dataset, found.details.origin.value, f"{found.turns:,}", f"{found.words:,}")
        return cells[index.column()]


def _alignment(column: int) -> int:
    side = Qt.AlignmentFlag.AlignRight if _NUMBERS_FROM <= column < len(HEADINGS) else Qt.AlignmentFlag.AlignLeft
    return int(side | Qt.AlignmentFlag.AlignVCenter)
