"""Interviewers side by side."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTableWidget, QTableWidgetItem

from earwitness.domain.card import Card
from earwitness.domain.judge_results import Verdict
from earwitness.domain.measures import MEASURES, RUBRICS
from earwitness.domain.study import Study
from earwitness.domain.words import plural, shortened
from earwitness.ui import messages
from earwitness.ui.card.behind import BehindDialog
from earwitness.ui.card.datasets import DatasetPicker
from earwitness.ui.card.scoring import ScoringDialog
from earwitness.ui.context import Context
from earwitness.ui.simulate import reading
from earwitness.ui.simulate.study_dialog import ReadyStudyDialog
from earwitness.ui.theme import colours
from earwitness.ui.widgets import (
    STRETCH,
    EmptyState,
    button,
    card,
    choice,
    column,
    grid,
    holding,
    label,
    refill,
    row,
    say,
    tooltip,
)
from earwitness.workflows import rubrics
from earwitness.workflows.card import cards, validation
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project


class CardTab(QStackedWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self.card = context, Card("", "", "", (), {}, ())
        self.datasets, self.judge, self.table = DatasetPicker(context), choice("Judge"), grid("Report card", ())
        self.sentence, self.cautions = label(look="lead", wrap=True), label(look="caution", wrap=True)
        self._more = button("", self._show_cautions, "link")
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectItems)
        self.table.verticalHeader().setDefaultSectionSize(29)
        self.table.verticalHeader().setHighlightSections(False)
        self.table.verticalHeader().show()  # It stays in view when many columns scroll.
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setStretchLastSection(False)
        self.table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        for chosen in (self.table.cellClicked, self.table.cellActivated):
            chosen.connect(self._look_behind)
        self._validate, self._export = (
            button("Validate…", self._ask_to_validate),
            button("Export…", self._ask_to_export),
        )
        top = row(
            self.datasets,
            self.judge,
            STRETCH,
            button("Score with a judge…", self._ask_to_score),
            self._validate,
            self._export,
        )
        empty = EmptyState()
        empty.tell(
            "No interviews to score",
            "A report card covers any dataset, human or generated. Import one, or start a run.",
        )
        self.addWidget(empty)
        self.addWidget(
            holding(
                column(
                    top,
                    self.sentence,
                    (card(self.table, padding=6), 1),
                    row((self.cautions, 1), self._more),
                    spacing=10,
                )
            )
        )
        self.datasets.picked.connect(self.refresh)
        self.judge.activated.connect(self.refresh)
        context.restyled.connect(lambda: self._show(self.card))

    def refresh(self) -> None:
        known = {self.judge.itemText(at) for at in range(self.judge.count())}
        used = [judge.rater.name for judge in cards.judges_used(self._context.project)]
        refill(self.judge, ((name, name) for name in used))
        if set(used) - known:
            self.judge.setCurrentIndex(0)
        self.judge.setVisible(bool(used))
        self.datasets.refresh()
        self.setCurrentIndex(int(bool(self.datasets.chosen)))
        asked = (self.datasets.chosen, self.judge.currentText())
        self._context.background(
            "Reading the report card",
            lambda project, progress: cards.of(project, *asked, progress),
            self._show,
            key="card",
        )

    def _show(self, found: Card) -> None:
        self.card, tokens = found, colours()
        self.sentence.setText(
            cards.headline(found)
            + " Choose a number to read the turns behind it; you are then no longer blind to that interview."
            * bool(found.columns)
        )
        say(self.cautions, found.cautions[0] if found.cautions else "")
        self._more.setText(f"All {len(found.cautions)} cautions")
        self._more.setAccessibleName("All cautions")
        self._more.setVisible(len(found.cautions) > 1)
        self._validate.setEnabled(bool(found.judge))
        self._export.setEnabled(bool(found.columns))
        headings = [f"{shortened(c.label, 30)}\n{plural(len(c.interviews), 'interview')}" for c in found.columns]
        self.table.setColumnCount(len(headings) + 1)
        self.table.setRowCount(len(MEASURES))
        self.table.setHorizontalHeaderLabels(["Judge against people", *headings])
        self.table.setVerticalHeaderLabels([f"{measure.label} ({measure.unit})" for measure in MEASURES])
        inks = {Verdict.CAN_STAND_IN.label: tokens.good, Verdict.WORSE.label: tokens.bad}
        for y, measure in enumerate(MEASURES):
            standing = found.standing(measure)
            cells = [QTableWidgetItem(text) for text in (standing, *(cards.cell(measure, c) for c in found.columns))]
            tried = (
                f"{v.study}: α with people on {v.criterion} is {v.alpha}"
                for v in found.validations.get(measure.name, ())
            )
            cells[0].setToolTip(tooltip("\n".join(tried) or standing))
            cells[0].setForeground(QColor(inks.get(standing, tokens.caution if measure.criteria else tokens.muted)))
            for x, cell in enumerate(cells):
                self.table.setItem(y, x, cell)

    def _look_behind(self, y: int, x: int) -> None:
        is_open = any(dialog.isVisible() for dialog in self.findChildren(BehindDialog))  # Both signals may come.
        if (
            x >= 1
            and not is_open
            and any(MEASURES[y].name in each.values for each in self.card.columns[x - 1].interviews)
        ):
            if why := cards.held_back(self._context.project, MEASURES[y], self._context.person):
                messages.inform(self, why)
            else:
                BehindDialog(self, self._context, MEASURES[y], self.card.columns[x - 1]).open()

    def _show_cautions(self) -> None:
        messages.inform(self, "\n\n".join(self.card.cautions))

    def _ask_to_score(self) -> None:
        with messages.reporting_errors(self):
            ScoringDialog(self._context, self.datasets.chosen, self.judge.currentText()).open()

    def _ask_to_validate(self) -> None:
        datasets, judge = self.datasets.chosen, self.card.judge
        scored = {name for c in self.card.columns for each in c.interviews for name in each.record.rubrics}

        def create(
            project: Project, rubric: str, name: str, raters: Sequence[str], items: int | None, progress: Progress
        ) -> tuple[Study, Sequence[str]]:
            return validation.create(
                project, rubric, datasets, name, raters, items, cards.judge_named(project, judge), progress
            )

        about = (
            "People rate a random sample of the very chunks or answers that the judge scored, without seeing its "
            "answers. A verdict takes three raters who share at least 30 items. Nothing is sent to a model."
        )
        offered = choice("Rubric", ((rubrics.load(name).title, name) for name in RUBRICS if name in scored))
        ReadyStudyDialog(
            self._context, "Validate the judge", about, offered, lambda title: f"{title}, by people", create
        ).open()

    def _ask_to_export(self) -> None:
        reading.export(self, self._context, "Report card", partial(cards.write, self.card))
