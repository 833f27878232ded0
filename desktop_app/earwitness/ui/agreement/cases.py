"""The list of disagreements, and the excerpt behind each."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from earwitness.domain.agreement.disagreement import Case
from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.basic import STRETCH, Index, button, card, label, row
from earwitness.ui.widgets.dialogs import Frame
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.reader import Mark, Reader
from earwitness.ui.widgets.theme import colours, font


class CaseList(QListWidget):
    """A row for each disagreement, with a line of its excerpt and the answers given."""

    def __init__(self) -> None:
        super().__init__()
        self.cases: Sequence[Case] = ()
        self.setProperty("look", "bare")
        self.setAccessibleName("Largest disagreements")
        self.setItemDelegate(_CaseRow(self))
        self.setMouseTracking(True)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_cases(self, cases: Sequence[Case]) -> None:
        """Replaces the rows. Their own text is for screen readers, since the rows are painted."""
        self.clear()
        self.cases = cases
        for case in cases:
            answers = list(case.disagreement.tallies)
            if case.disagreement.judge:
                answers.append(f"judge: {case.disagreement.judge.label}")
            QListWidgetItem(f"{case.line} {', '.join(answers)}", self)


class _CaseRow(QStyledItemDelegate):
    def __init__(self, owner: CaseList) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 66)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        case = self._owner.cases[index.row()]
        tokens = colours()
        area = option.rect.adjusted(0, 0, -2, -7)
        lit = option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus)
        painter.save()
        painting.box(painter, area, "", tokens.people if lit else tokens.line)
        painting.line(
            painter,
            QRect(area.left() + 11, area.top() + 6, area.width() - 22, 20),
            case.line,
            font(13),
            tokens.ink,
        )
        left = area.left() + 10
        right = area.right() - 10
        if judge := case.disagreement.judge:
            width = min(painting.pill_width(f"Judge: {judge.label}"), area.width() // 2)
            painting.pill(painter, QRect(right - width, area.top() + 30, width, 21), f"Judge: {judge.label}", True)
            right -= width + 6
        for tally in case.disagreement.tallies:
            width = min(painting.pill_width(tally), right - left)
            if width > 40:
                painting.pill(painter, QRect(left, area.top() + 30, width, 21), tally)
            left += width + 6
        painter.restore()


class CaseDialog(Frame):
    """Shows one disagreement at a time: the excerpt, beside everyone's answers."""

    def __init__(self, parent: QWidget, question: str, cases: Sequence[Case], index: int, size: int) -> None:
        super().__init__(parent, "Disagreement")
        self._cases = cases
        self._index = index
        self.reader = Reader("Excerpt", size)
        self.answers = DocumentView("Answers", 14)
        self._count = label(look="muted")
        self._previous = button("Previous", lambda: self._show(-1))
        self._next = button("Next", lambda: self._show(1))
        side = card(self.answers)
        side.setFixedWidth(280)
        self.stack(
            label(question, "title", wrap=True),
            (row((card(self.reader, padding=4), 1), side, spacing=14), 1),
            row(self._previous, self._next, 6, self._count, STRETCH, button("Close (Esc)", self.reject)),
        )
        self.fit(980, 620)
        self._show(0)
        QTimer.singleShot(0, self, self._scroll)

    def _show(self, step: int) -> None:
        self._index += step
        case = self._cases[self._index]
        turn = case.turn
        facet = case.disagreement.facet
        marks = {turn: Mark(caption="The turn rated", chosen=True)} if turn else {}
        self.reader.show_passages(passages_of(case.view), marks)
        about: list[Part] = [Paragraph(facet)] if facet else []
        about.append(Table("", ("Rater", "Answer"), case.disagreement.answers))
        if judge := case.disagreement.judge:
            about += [Paragraph(f"{judge.name}: {judge.label}", True), Paragraph(judge.reason or "It gave no reason.")]
        self.answers.show_parts(about)
        self._count.setText(f"{self._index + 1} of {len(self._cases)}")
        self._previous.setEnabled(self._index > 0)
        self._next.setEnabled(self._index < len(self._cases) - 1)
        self._scroll()

    def _scroll(self) -> None:
        for turn in self.reader.marks:
            self.reader.scroll_to(turn)
