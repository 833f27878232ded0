"""The step between a ratings file and its use: what each column is, and each criterion's scale."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from earwitness.domain.document import Paragraph
from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.errors import InputError
from earwitness.domain.rating.mapping import Choices, ColumnUse, RowsAre, TablesAre, Unmatched, Use
from earwitness.domain.studies.study import EPSILONS
from earwitness.domain.transcripts.read_options import ENCODINGS
from earwitness.domain.words import shortened
from earwitness.ui.rating.links_view import LinksView
from earwitness.ui.rating.scales_view import ScalesView, parts_of
from earwitness.ui.rating.sheet_view import SheetView
from earwitness.ui.tasks import Tasks
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import (
    STRETCH,
    button,
    card,
    choice,
    clear,
    column,
    field,
    holding,
    label,
    row,
    say,
)
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.document_view import DocumentView

if TYPE_CHECKING:
    from earwitness.workflows.rating.rating_files import Mapped, RatingFiles

_TABLES = {TablesAre.RATERS: "a rater", TablesAre.CRITERIA: "a criterion", TablesAre.PARTS: "part of one table"}
_ROWS = {RowsAre.ITEMS: "an item", RowsAre.RATERS: "a rater", RowsAre.COUNTS: "counts of raters"}


class Checked(NamedTuple):
    """What a purpose has to say of the mapped ratings."""

    notes: Sequence[str] = ()
    unmatched: Sequence[Unmatched] = ()


@dataclass(frozen=True)
class Purpose:
    """What the mapped ratings are for: how they are checked, and what is then done with them."""

    title: str
    verb: str
    check: Callable[[Mapped], Checked]  # off the interface thread: warns, or raises
    act: Callable[[Mapped], None]
    criteria: Collection[str] = ()
    extra: QWidget | None = None
    analyses: bool = False
    choices: Choices | None = None  # to start from
    with_doubts: Callable[[Mapped], Mapped] = lambda mapped: mapped  # adds any that only this purpose has
    as_pairs: bool = False  # whether votes are read with their sides


class _Outcome(NamedTuple):
    mapped: Mapped
    checked: Checked
    doubts: Sequence[Doubt]  # that have yet to be asked about
    rivals: Sequence[str]  # what each reading of the first of those would give


def _attempt(files: RatingFiles, choices: Choices, purpose: Purpose, left_open: Collection[str]) -> _Outcome:
    mapped = purpose.with_doubts(files.attempt(choices, purpose.criteria, forgiving=True, as_pairs=purpose.as_pairs))
    doubts = [doubt for doubt in mapped.doubts if doubt.reason not in left_open]
    rivals = []
    for rival in doubts[0].rivals if doubts else ():
        other = files.attempt(rival.applied(choices), purpose.criteria, forgiving=True, as_pairs=purpose.as_pairs)
        rivals.append(shortened(str(other.error), 140) if other.error else other.sentence)
    if len(rivals) > 1 and len(set(rivals)) == 1:
        rivals = [""] * len(rivals)  # It would not help anyone to choose.
    try:
        return _Outcome(mapped, Checked() if mapped.error else purpose.check(mapped), doubts, rivals)
    except InputError as error:
        return _Outcome(replace(mapped, error=error), Checked(), doubts, rivals)


class MappingDialog(Dialog):
    """Shows how files are read, asks about each doubt, and lets any of it be changed."""

    def __init__(self, parent: QWidget, tasks: Tasks, files: RatingFiles, purpose: Purpose) -> None:
        super().__init__(parent, purpose.title, purpose.verb)
        self._tasks = tasks
        self._files = files
        self._purpose = purpose
        self._choices = purpose.choices or Choices()
        self._left_open: frozenset[str] = frozenset()  # the reasons of doubts that the user has passed over
        self._mapped = files.unmapped()
        self.sheet = SheetView()
        self.sheet.changed.connect(self._set_uses)
        self.scales = ScalesView(has_rubric=bool(purpose.criteria))
        self.scales.changed.connect(lambda changes: self._change(**changes))
        self.links = LinksView()
        self.links.changed.connect(lambda changes: self._change(**changes))
        self.outcome = label(look="heading", wrap=True)
        self.rows_read = label(look="small", wrap=True)
        self.notes = DocumentView("What was found")
        self.notes.setFixedHeight(76)
        self.question = label(look="caution", wrap=True)
        self._rivals = row()
        self._asking = holding(column(self.question, self._rivals, spacing=6))
        self._asking.hide()
        self.tabs = QTabWidget()
        self.tabs.addTab(holding(column(self._about_the_files(), (self.sheet, 1), margins=(8, 8, 8, 8))), "Columns")
        self.tabs.addTab(
            holding(column((self.scales, 1), self._about_judges(), margins=(8, 8, 8, 8))), "Scales and judges"
        )
        self.tabs.addTab(holding(column(self.links, margins=(8, 8, 8, 8))), "Unmatched")
        self.tabs.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.arrange(
            column(
                self._asking,
                (self.tabs, 1),
                *([purpose.extra] if purpose.extra else []),
                card(self.outcome, self.rows_read, self.notes, spacing=4, padding=10),
                spacing=8,
            ),
            aside=self.shown if len(files.names) > 1 else label(files.label, "muted", wrap=True),
        )
        self.fit(1150, 780)
        self._settle = QTimer(self, singleShot=True, interval=300)
        self._settle.timeout.connect(self._read)
        self.finished.connect(self._stop)
        self.confirm.setEnabled(False)
        self._read()

    def _about_the_files(self) -> QWidget:
        self.shown = choice("Sheet or file shown", ((f"Showing {name}", None) for name in self._files.names))
        self.shown.setMinimumContentsLength(36)
        self.shown.activated.connect(self._show_sheet)
        self.tables = choice(
            "Each sheet or file is", ((f"Each sheet is {text}", kind.value) for kind, text in _TABLES.items())
        )
        self.tables.activated.connect(
            lambda _: self._change(tables_are=TablesAre(self.tables.currentData()), columns={})
        )
        self.rows = choice("Each row is", ((f"Each row is {text}", kind.value) for kind, text in _ROWS.items()))
        self.rows.activated.connect(lambda _: self._change(rows=RowsAre(self.rows.currentData()), columns={}))
        encodings = [("Detect encoding", ""), *((name, code) for code, name in ENCODINGS.items())]
        self.encoding = choice("Encoding", encodings)
        self.encoding.activated.connect(lambda _: self._change(encoding=self.encoding.currentData(), columns={}))
        rows = [("Detect header", None), ("No header", 0), *((f"Header in row {n}", n) for n in range(1, 31))]
        self.header = choice("Header", rows)
        self.header.activated.connect(lambda _: self._change(header=self.header.currentData(), columns={}))
        for control, length in ((self.rows, 20), (self.tables, 22), (self.header, 12), (self.encoding, 13)):
            control.setMinimumContentsLength(length)
        self.tables.setHidden(len(self._files.names) < 2)
        return holding(row(self.rows, self.tables, STRETCH, self.header, self.encoding))

    def _about_judges(self) -> QWidget:
        self.judges = field("Judges", "Raters who are models, with commas between", ", ".join(self._choices.judges))
        self.people = choice("The people are", ((f"People are {who}", epsilon) for who, epsilon in EPSILONS.items()))
        self.people.setToolTip("Sets how far a judge may fall behind them in the alternative annotator test.")
        self.people.setMinimumWidth(230)
        self.people.activated.connect(lambda _: self._change(epsilon=self.people.currentData()))
        self.people.setHidden(True)
        self.judges.textEdited.connect(lambda text: self.people.setVisible(bool(text) and self._purpose.analyses))
        self.judges.textEdited.connect(lambda text: self._change(judges=parts_of(text)))
        return holding(row(label("Judges"), (self.judges, 1), self.people))

    def act(self) -> None:
        self._purpose.act(self._mapped)

    def recheck(self) -> None:
        """Reads and checks the files again, after a change in the purpose's own controls."""
        self._change()

    def _change(self, **changes: Any) -> None:
        self._choices = replace(self._choices, **changes)
        self.confirm.setEnabled(False)
        self._tasks.abandon("mapping")
        self._settle.start()

    def _set_uses(self, uses: dict[str, ColumnUse]) -> None:
        chosen = {**self._choices.columns, **uses}
        if any(each.use in (Use.LEFT, Use.RIGHT) for each in chosen.values()):  # The guesses were not about votes.
            self._change(columns=chosen, rows=None)
        else:  # What is on the screen stays as it is, apart from this change.
            self._change(columns={**self._mapped.columns, **chosen}, rows=self._mapped.rows_are)

    def _choose(self, rival: Rival) -> None:
        self._choices = rival.applied(self._choices)
        self._change()

    def _leave_open(self, doubt: Doubt) -> None:
        self._left_open |= {doubt.reason}
        self._change()

    def _read(self) -> None:
        work = partial(_attempt, self._files, self._choices, self._purpose, self._left_open)
        self._tasks.start(
            "Reading the ratings", lambda _: work(), self._show, partial(messages.show_error, self), "mapping"
        )

    def _show(self, outcome: _Outcome) -> None:
        mapped = outcome.mapped
        self._mapped = mapped
        self._show_sheet()
        self.scales.show_values(mapped.values, self._choices)
        self.tables.setCurrentIndex(self.tables.findData(mapped.tables_are.value))
        self.rows.setCurrentIndex(self.rows.findData(mapped.rows_are.value))
        self.encoding.setCurrentIndex(max(self.encoding.findData(self._choices.encoding), 0))
        self.header.setCurrentIndex(max(self.header.findData(self._choices.header), 0))
        unmatched = outcome.checked.unmatched
        self.links.show_unmatched(unmatched, self._choices)
        self.tabs.setTabText(2, f"Unmatched ({len(unmatched):,})" if unmatched else "Unmatched")
        self._ask(outcome.doubts, outcome.rivals)
        self.notes.setHidden(bool(outcome.doubts) and not mapped.error)  # The sheet needs the room.
        lines = str(mapped.error).split("\n") if mapped.error else outcome.checked.notes
        self.notes.show_parts([Paragraph(line, caution=bool(mapped.error)) for line in lines])
        self.outcome.setText("This cannot be used yet" if mapped.error else mapped.sentence)
        say(self.rows_read, "" if mapped.error else str(mapped.rows_read))
        self.confirm.setEnabled(not mapped.error and not outcome.doubts)

    def _show_sheet(self) -> None:
        self.sheet.show_sheet(*self._files.first_rows(self.shown.currentIndex()))
        self.sheet.show_uses(self._mapped.columns, self._mapped.rows_are)

    def _ask(self, doubts: Sequence[Doubt], outcomes: Sequence[str]) -> None:
        """Shows the first doubt, with its readings side by side."""
        clear(self._rivals)
        self._asking.setVisible(bool(doubts))
        if not doubts:
            return
        count = f" (1 of {len(doubts)} questions)" if len(doubts) > 1 else ""
        self.question.setText(f"{doubts[0]}{count}")
        for rival, outcome in zip(doubts[0].rivals, outcomes, strict=True):
            choose = button(rival.reading, partial(self._choose, rival))
            self._rivals.addWidget(card(row(choose, (label(outcome, "small", wrap=True), 1)), padding=8), 1)
        leave = button("Leave it open", partial(self._leave_open, doubts[0]))
        leave.setToolTip("Goes on with the reading as it is. The report will say that it was in doubt.")
        self._rivals.addWidget(leave, 0, Qt.AlignmentFlag.AlignRight)

    def _stop(self) -> None:
        self._settle.stop()
        self._tasks.abandon("mapping")
