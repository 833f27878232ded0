"""The step between a ratings file and its use: what each column is, and each criterion's scale."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from earwitness.domain.document import Paragraph
from earwitness.domain.errors import InputError
from earwitness.domain.rating.mapping import Choices, ColumnUse, TablesAre, Use
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.study import EPSILONS
from earwitness.domain.transcripts.read_options import ENCODINGS
from earwitness.domain.words import natural_order, shortened
from earwitness.ui.tasks import Tasks
from earwitness.ui.widgets import messages, painting
from earwitness.ui.widgets.basic import STRETCH, card, choice, clear, column, field, holding, label, row, scrolling
from earwitness.ui.widgets.controls import Readout
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.document_view import DocumentView

if TYPE_CHECKING:
    from earwitness.workflows.rating.rating_files import Mapped, RatingFiles

_USES = {
    Use.KEY: "Names the item",
    Use.INTERVIEW: "Names the interview",
    Use.TURN: "Turn number",
    Use.RATER: "Names the rater",
    Use.CRITERION: "Names the criterion",
    Use.ANSWERS: "Answers",
    Use.NOTE: "Note",
    Use.IGNORE: "Nothing to map",
}
_TABLES = {TablesAre.RATERS: "a rater", TablesAre.CRITERIA: "a criterion", TablesAre.PARTS: "part of one table"}
_MOST_ROWS = 200


@dataclass(frozen=True)
class Purpose:
    """What the mapped ratings are for: how they are checked, and what is then done with them."""

    title: str
    verb: str
    check: Callable[[Mapped], Sequence[str]]  # off the interface thread: warns, or raises
    act: Callable[[Mapped], None]
    criteria: Collection[str] = ()
    extra: QWidget | None = None
    analyses: bool = False


class MappingDialog(Dialog):
    def __init__(self, parent: QWidget, tasks: Tasks, files: RatingFiles, purpose: Purpose) -> None:
        super().__init__(parent, purpose.title, purpose.verb)
        self._tasks = tasks
        self._files = files
        self._purpose = purpose
        self._choices = Choices()
        self._mapped = files.unmapped()
        self.controls: dict[str, Any] = {}  # by accessible name
        self._columns_shown: list[str] = []
        self._criteria_shown: list[str] = []
        self._columns = QGridLayout()
        self._criteria = QGridLayout()
        self.outcome = label(look="heading", wrap=True)
        self.notes = DocumentView("What was found")
        self.tables = choice("Each sheet or file is", ((text, kind.value) for kind, text in _TABLES.items()))
        self.judges = field("Judges", "Raters who are models, with commas between")
        self.encoding = choice(
            "Encoding", [("Detect encoding", ""), *((name, code) for code, name in ENCODINGS.items())]
        )
        self.encoding.activated.connect(lambda _: self._change(encoding=self.encoding.currentData(), columns={}))
        self.people = choice("The people are", ((f"People are {who}", epsilon) for who, epsilon in EPSILONS.items()))
        self.people.setToolTip("Sets how far a judge may fall behind them in the alternative annotator test.")
        self.people.setMinimumWidth(230)
        self.people.activated.connect(lambda _: self._change(epsilon=self.people.currentData()))
        self.people.setHidden(True)
        self.judges.textEdited.connect(lambda text: self.people.setVisible(bool(text) and purpose.analyses))
        several = holding(row(label("Each sheet or file is"), self.tables, 10))
        several.setVisible(len(files.names) > 1)
        self.notes.setFixedHeight(84)

        def panel(grid: QGridLayout) -> QWidget:
            area = scrolling(holding(column(grid, STRETCH, margins=(0, 0, 8, 0))))
            area.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            return card(area, padding=13)

        self.arrange(
            column(
                (panel(self._columns), 5),
                (panel(self._criteria), 3),
                row(several, label("Judges"), (self.judges, 1), self.people, self.encoding),
                *([purpose.extra] if purpose.extra else []),
                card(self.outcome, self.notes, spacing=4, padding=13),
                spacing=8,
            ),
            aside=label(files.label, "muted", wrap=True),
        )
        self.fit(1050, 750)
        self._settle = QTimer(self, singleShot=True, interval=300)
        self._settle.timeout.connect(self._read)
        self.tables.activated.connect(
            lambda _: self._change(tables_are=TablesAre(self.tables.currentData()), columns={})
        )
        self.judges.textEdited.connect(lambda text: self._change(judges=_parts(text)))
        self.finished.connect(self._stop)
        self.confirm.setEnabled(False)
        self._read()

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

    def _read(self) -> None:
        files = self._files
        choices = self._choices
        purpose = self._purpose

        def read(_: object) -> tuple[Mapped, Sequence[str]]:
            mapped = files.attempt(choices, purpose.criteria, forgiving=True)
            if mapped.error:
                return mapped, []
            try:
                return mapped, purpose.check(mapped)
            except InputError as error:
                return replace(mapped, error=error), []

        self._tasks.start("Reading the ratings", read, self._show, partial(messages.show_error, self), "mapping")

    def _show(self, outcome: tuple[Mapped, Sequence[str]]) -> None:
        self._mapped, warnings = outcome
        mapped = self._mapped
        self._show_columns()
        self._show_criteria()
        self.tables.setCurrentIndex(self.tables.findData(mapped.tables_are.value))
        lines = str(mapped.error).split("\n") if mapped.error else warnings
        self.notes.show_parts([Paragraph(line, caution=bool(mapped.error)) for line in lines])
        self.outcome.setText("This cannot be used yet" if mapped.error else mapped.sentence)
        self.confirm.setEnabled(not mapped.error)

    def _show_columns(self) -> None:
        columns = dict(list(self._mapped.columns.items())[:_MOST_ROWS])
        if columns and list(columns) != self._columns_shown:
            self._columns_shown = list(columns)
            clear(self._columns)
            self._headings(self._columns, ("Column", "Holds", "Use", "Rater", "Criterion"), (0, 3, 0, 2, 2))
            for y, name in enumerate(columns, 1):
                use = choice(f"Use of {name}", ((text, each.value) for each, text in _USES.items()))
                use.setMinimumWidth(190)
                use.activated.connect(partial(self._set_use, name))
                names = [field(f"{what} of {name}", "As the table says") for what in ("Rater", "Criterion")]
                for each in names:
                    each.textEdited.connect(partial(self._set_names, name))
                self._place(self._columns, y, name, " · ".join(self._files.examples(name)), use, *names)
        for name, current in columns.items():
            self.controls[f"Use of {name}"].setCurrentIndex(list(_USES).index(current.use))
            for what, text in (("Rater", current.rater), ("Criterion", current.criterion)):
                edit = self.controls[f"{what} of {name}"]
                edit.setVisible(current.use is Use.ANSWERS)
                if not edit.hasFocus():
                    edit.setText(text)

    def _show_criteria(self) -> None:
        values = dict(list(self._mapped.values.items())[:_MOST_ROWS])
        if not values or list(values) == self._criteria_shown:
            return
        self._criteria_shown = list(values)
        choices = self._choices
        clear(self._criteria)
        self._headings(
            self._criteria,
            ("Criterion", "Values found", "Level", "Scale, in order", "Codes for no answer"),
            (0, 3, 0, 2, 2),
        )
        for y, (name, counts) in enumerate(values.items(), 1):
            level = choice(
                f"Level of {name}",
                [("As the values suggest", ""), *((each.value.capitalize(), each.value) for each in Level)],
            )
            level.setMinimumWidth(190)
            level.setCurrentIndex(level.findData(str(choices.levels.get(name, ""))))
            level.setEnabled(not self._purpose.criteria)  # A rubric has settled it.
            scale = field(f"Scale of {name}", "1..5 or low,high", choices.scales.get(name, ""))
            missing = field(f"Missing codes of {name}", "Such as 0, NA", ", ".join(choices.missing.get(name, ())))
            for signal in (level.activated, scale.textEdited, missing.textEdited):
                signal.connect(self._set_scales)
            self._place(
                self._criteria, y, name, " · ".join(sorted(counts, key=natural_order)[:12]), level, scale, missing
            )

    def _set_use(self, name: str, _: int) -> None:
        use = ColumnUse(Use(self.controls[f"Use of {name}"].currentData()))
        # What is on the screen stays as it is, apart from the one change.
        self._change(columns={**self._mapped.columns, **self._choices.columns, name: use})

    def _set_names(self, name: str, _: str) -> None:
        names = (self.controls[f"{what} of {name}"].text().strip() for what in ("Rater", "Criterion"))
        self._change(columns={**self._mapped.columns, **self._choices.columns, name: ColumnUse(Use.ANSWERS, *names)})

    def _set_scales(self) -> None:
        def typed(what: str) -> dict[str, str]:
            texts = {name: self.controls[f"{what} of {name}"].text().strip() for name in self._criteria_shown}
            return {name: text for name, text in texts.items() if text}

        levels = {name: self.controls[f"Level of {name}"].currentData() for name in self._criteria_shown}
        self._change(
            levels={name: Level(level) for name, level in levels.items() if level},
            scales=typed("Scale"),
            missing={name: _parts(text) for name, text in typed("Missing codes").items()},
        )

    def _headings(self, grid: QGridLayout, names: Sequence[str], stretches: Sequence[int]) -> None:
        grid.setVerticalSpacing(5)
        grid.setColumnMinimumWidth(0, 150)
        for x, (name, stretch) in enumerate(zip(names, stretches, strict=True)):
            grid.addWidget(label(name, "small"), 0, x)
            grid.setColumnStretch(x, stretch)

    def _place(self, grid: QGridLayout, y: int, name: str, holds: str, *controls: QComboBox | QLineEdit) -> None:
        examples = Readout(14, painting.LEFT)
        examples.show_text(shortened(holds, 80))
        for x, widget in enumerate((label(shortened(name, 22)), examples, *controls)):
            grid.addWidget(widget, y, x)
        self.controls |= {control.accessibleName(): control for control in controls}

    def _stop(self) -> None:
        self._settle.stop()
        self._tasks.abandon("mapping")


def _parts(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(",") if part.strip())
