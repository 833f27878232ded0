"""Each criterion's level, scale and codes for no answer, under a row that sets them for all."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from earwitness.domain.rating.mapping import EVERY_CRITERION, Choices
from earwitness.domain.studies.levels import Level
from earwitness.domain.words import natural_order, shortened
from earwitness.ui.widgets import painting
from earwitness.ui.widgets.basic import STRETCH, choice, clear, column, field, holding, label, scrolling
from earwitness.ui.widgets.controls import Readout

_HEADINGS = {
    "Criterion": 0,
    "Values found": 3,
    "Level": 0,
    "Scale, in order": 2,
    "Codes for no answer": 2,
    "A blank is": 1,
}
_MOST_ROWS = 200
_ALL = "all criteria"


def parts_of(text: str) -> tuple[str, ...]:
    """Returns what was typed with commas between."""
    return tuple(part.strip() for part in text.split(",") if part.strip())


class ScalesView(QWidget):
    """A row of controls for each criterion. `has_rubric` says that the levels are settled."""

    changed = Signal(dict)  # by field of `Choices`

    def __init__(self, has_rubric: bool) -> None:
        super().__init__()
        self._has_rubric = has_rubric
        self._names: dict[str, str] = {}  # as shown, by the key that the choices use
        self.controls: dict[str, Any] = {}  # by accessible name
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(5)
        self.setLayout(column(scrolling(holding(column(self._grid, STRETCH, margins=(0, 0, 8, 0))))))

    def show_values(self, values: Mapping[str, Counter[str]], choices: Choices) -> None:
        """Shows a row for each criterion, and what has been chosen for it."""
        names = {name: name for name in list(values)[:_MOST_ROWS]}
        if len(names) > 1:
            names = {EVERY_CRITERION: _ALL} | names
        if names and names != self._names:
            self._names = names
            self._build(values)
        for key, name in self._names.items():
            level = self.controls[f"Level of {name}"]
            level.setCurrentIndex(level.findData(str(choices.levels.get(key, ""))))
            texts = {
                "Scale": choices.scales.get(key, ""),
                "Missing codes": ", ".join(choices.missing.get(key, ())),
                "Blanks": choices.blanks.get(key, ""),
            }
            for what, text in texts.items():
                if not self.controls[f"{what} of {name}"].hasFocus():
                    self.controls[f"{what} of {name}"].setText(text)

    def _build(self, values: Mapping[str, Counter[str]]) -> None:
        clear(self._grid)
        for x, (heading, stretch) in enumerate(_HEADINGS.items()):
            self._grid.addWidget(label(heading, "small"), 0, x)
            self._grid.setColumnStretch(x, stretch)
        levels = [("As the values suggest", ""), *((each.value.capitalize(), each.value) for each in Level)]
        for y, (key, name) in enumerate(self._names.items(), 1):
            level = choice(f"Level of {name}", levels)
            level.setMinimumWidth(190)
            level.setEnabled(not self._has_rubric)
            level.activated.connect(self._emit)
            edits = (
                field(f"Scale of {name}", "1..5 or low,high"),
                field(f"Missing codes of {name}", "Such as 0, NA"),
                field(f"Blanks of {name}", "Not rated"),
            )
            for edit in edits:
                edit.textEdited.connect(self._emit)
            found = Readout(14, painting.LEFT)
            found.show_text(shortened(" · ".join(sorted(values.get(key, ()), key=natural_order)[:12]), 80))
            title = label("All criteria", "heading") if key == EVERY_CRITERION else label(shortened(name, 22))
            for x, widget in enumerate((title, found, level, *edits)):
                self._grid.addWidget(widget, y, x)
            self.controls |= {control.accessibleName(): control for control in (level, *edits)}

    def _emit(self) -> None:
        def typed(what: str) -> dict[str, str]:
            texts = {key: self.controls[f"{what} of {name}"].text().strip() for key, name in self._names.items()}
            return {key: text for key, text in texts.items() if text}

        levels = {key: self.controls[f"Level of {name}"].currentData() for key, name in self._names.items()}
        self.changed.emit(
            {
                "levels": {key: Level(level) for key, level in levels.items() if level},
                "scales": typed("Scale"),
                "missing": {key: parts_of(text) for key, text in typed("Missing codes").items()},
                "blanks": typed("Blanks"),
            }
        )
