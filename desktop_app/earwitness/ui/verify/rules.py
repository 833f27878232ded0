"""The form for thresholds, the risk rule and the reasons for rejecting."""

from dataclasses import fields
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLayout, QLineEdit, QTabWidget

from earwitness.domain.errors import InputError
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.verify.finding import Thresholds
from earwitness.domain.verify.review_rules import POINT_LABELS, ReviewRules, reason_code
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import (
    STRETCH,
    column,
    field,
    form_layout,
    holding,
    label,
    lines,
    number,
    row,
    scrolling,
    tick,
)
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.workflows.verify import rules

_SETTINGS = [each for each in fields(Thresholds) if each.metadata]


def _entries(text: str) -> list[str]:
    """Returns the lines with their spaces tidied, leaving out blanks and repeats."""
    tidied = [" ".join(line.split()) for line in text.splitlines()]
    return list(dict.fromkeys(line for line in tidied if line))


class RulesDialog(Dialog):
    """Edits the project's rules for review, on four tabs."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.window, "Checks, risk and reasons", "Save")
        self._context = context
        self._known = rules.load(context.project)
        known = self._known
        grid = QGridLayout()
        form = form_layout()
        self.points = {name: number(text, 0, 100, known.points[name]) for name, text in POINT_LABELS.items()}
        self.medium = number("Medium from", 1, 999, known.medium_from)
        self.high = number("High from", 1, 999, known.high_from)
        for place, (name, box) in enumerate(self.points.items()):
            pair, y = divmod(place, 6)  # Six rows, with a label and a number in each pair of columns.
            grid.addWidget(label(POINT_LABELS[name]), y, 2 * pair)
            grid.addWidget(box, y, 2 * pair + 1)
        self.shows_screen = tick("Show reviewers the LLM screen's result", known.shows_screen)
        self.limits: dict[str, QLineEdit] = {}
        for setting in _SETTINGS:
            text = cell_text(getattr(known.thresholds, setting.name))
            self.limits[setting.name] = field(setting.metadata["label"], text=text)
        for setting in _SETTINGS:
            form.addRow(setting.metadata["label"], self.limits[setting.name])
        self.names = lines("Names", "\n".join(known.thresholds.names))
        self.reasons = lines("Reasons", "\n".join(known.reasons.values()))
        self.tabs = QTabWidget()
        hint = "Hide it to get a verdict on the screen: reviewers who have seen it are not blind."
        bands = row(label("Medium risk from"), self.medium, label("High risk from"), self.high, STRETCH)
        self._add_tab(
            "Risk",
            "A transcript's risk is the sum of these points, with each kind of finding counted once. It "
            "orders the queue, and divides the audit.",
            column(grid, bands, self.shows_screen, label(hint, "small", wrap=True), STRETCH),
        )
        self._add_tab(
            "Checks",
            "When the automatic checks raise a finding. Changing one scans the project again.",
            column(scrolling(holding(form))),
        )
        self._add_tab(
            "Names",
            "Names that count as personal data, one to a line. They are found as whole words, in any case.",
            column(self.names),
        )
        self._add_tab(
            "Reasons",
            "Reasons for rejecting, one to a line. The first nine get keys. Past decisions keep theirs.",
            column(self.reasons),
        )
        self.arrange(column(self.tabs))
        self.fit(680, 590)

    def _add_tab(self, name: str, about: str, content: QLayout) -> None:
        page = column(label(about, "small", wrap=True), (content, 1), spacing=10, margins=(14, 12, 14, 12))
        self.tabs.addTab(holding(page), name)

    def act(self) -> None:
        values: dict[str, Any] = {}
        for setting in _SETTINGS:
            value = as_number(self.limits[setting.name].text())
            low, high = setting.metadata["range"]
            if value is None or not low <= value <= high or (setting.type is int and not isinstance(value, int)):
                kind = "a whole number" if setting.type is int else "a number"
                raise InputError(f"“{setting.metadata['label']}” must be {kind} from {low:,} to {high:,}.")
            values[setting.name] = value if setting.type is int else float(value)
        codes = {text: code for code, text in (*ReviewRules().reasons.items(), *self._known.reasons.items())}
        chosen = ReviewRules(
            Thresholds(names=tuple(_entries(self.names.toPlainText())), **values),
            {name: box.value() for name, box in self.points.items()},
            self.medium.value(),
            self.high.value(),
            {codes.get(text) or reason_code(text): text for text in _entries(self.reasons.toPlainText())},
            self.shows_screen.isChecked(),
        )
        rules.save(self._context.project, chosen)
        self._context.announce()
