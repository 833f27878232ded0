"""The settings of one criterion."""

import re
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.studies.rubric import Target
from earwitness.domain.studies.scales import SCALES, Scale, scale_named
from earwitness.ui.studies.code_table import CodeTable
from earwitness.ui.widgets.basic import choice, column, field, form_layout, holding, label, row, tick

_TARGETS = {
    "The whole item": Target.ITEM,
    "Each interviewer turn": Target.INTERVIEWER_TURN,
    "Each participant turn": Target.PARTICIPANT_TURN,
}
_WHOSE_WORDS = ("Everyone's words", "The interviewer's words", "The participant's words")
_COLUMNS = {"value": 80, "label": 110, "key": 42, "anchor": 0}


def _slug(text: str) -> str:
    return re.sub(r"\W+", "_", text.casefold()).strip("_")


class CriterionForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: dict[str, Any] = {}
        self.texts = {
            name: field(name.capitalize()) for name in ("label", "question", "help", "name", "min", "max", "step")
        }
        self.texts["name"].setPlaceholderText("For tables and JSON; made from the label if blank")
        scales = sorted(SCALES.values(), key=lambda scale: scale.editor_position)
        self.scale = choice("Scale", ((scale.label, scale.name) for scale in scales))
        self.target = choice("Asked of", ((text, target.value) for text, target in _TARGETS.items()))
        self.ticks = {
            ("optional", True): tick("Optional"),
            ("repeat_for", "research-questions"): tick("For each research question"),
            ("options_from", "guide"): tick("The options are the interview guide's subtopics"),
            ("options_from", "insights"): tick("The options are a setting's insights"),
        }
        self.options = QTableWidget(0, len(_COLUMNS))
        self.options.setAccessibleName("Options")
        self.options.setHorizontalHeaderLabels([name.capitalize() for name in _COLUMNS])
        self.options.verticalHeader().hide()
        self.options.horizontalHeader().setStretchLastSection(True)
        self.options.setTabKeyNavigation(False)
        self.options.setWordWrap(False)
        for x, width in enumerate(list(_COLUMNS.values())[:-1]):
            self.options.setColumnWidth(x, width)
        range_controls: list[QWidget] = []
        for name in ("min", "max", "step"):
            range_controls += [label(name.capitalize(), "muted"), self.texts[name]]
        self._range = holding(row(*range_controls))
        self._hint = label("Type in the last row to add an option. Clear a row to remove it.", "small", wrap=True)
        self.codes = CodeTable()
        self.codes.edited.connect(self._changed)
        form = form_layout()
        for name in ("label", "question", "help", "name"):
            form.addRow(name.capitalize(), self.texts[name])
        form.addRow("Scale", self.scale)
        form.addRow("Asked of", self.target)
        optional, repeated, *self._sources = self.ticks.values()
        self.setLayout(
            column(
                form,
                row(optional, (repeated, 1)),
                *self._sources,
                self._range,
                (self.options, 1000),
                (self.codes, 1000),
                self._hint,
                None,
            )
        )
        signals = [self.options.itemChanged, self.scale.currentIndexChanged, self.target.currentIndexChanged]
        for signal in (
            *signals,
            *(each.textEdited for each in self.texts.values()),
            *(each.toggled for each in self.ticks.values()),
        ):
            signal.connect(self._changed)

    def show_settings(self, settings: dict[str, Any]) -> None:
        """Fills the form from a criterion's settings in a rubric file, without signalling an edit."""
        self._shown = settings
        blocked = self.blockSignals(True)
        for name, editor in self.texts.items():
            editor.setText(cell_text(settings.get(name)))
            editor.setCursorPosition(0)
        self.scale.setCurrentIndex(self.scale.findData(settings["scale"]))
        self.target.setCurrentIndex(self.target.findData(settings.get("target", Target.ITEM.value)))
        for (name, _), box in self.ticks.items():
            box.setChecked(name in settings)
        self.options.blockSignals(True)
        self.options.setRowCount(0)
        options = settings.get("options", [])
        self.options.setRowCount(len(options))
        for y, option in enumerate(options):
            for x, name in enumerate(_COLUMNS):
                self.options.setItem(y, x, QTableWidgetItem(cell_text(option.get(name))))
        self.options.blockSignals(False)
        self.codes.show_settings(options if scale_named(settings["scale"]).marks_passages else [])
        self._changed()
        self.blockSignals(blocked)

    def _rows(self) -> list[dict[str, str]]:
        """Returns the filled cells of each row of options, by column."""
        rows = []
        for y in range(self.options.rowCount()):
            filled = {}
            for x, name in enumerate(_COLUMNS):
                cell = self.options.item(y, x)
                if cell and cell.text().strip():
                    filled[name] = cell.text().strip()
            rows.append(filled)
        return rows

    def _changed(self) -> None:
        scale = self._chosen_scale
        ticked = [box for box in self._sources if box.isChecked()]
        for box in self._sources:
            box.setVisible(scale.takes_guide_options and (box in ticked or not ticked))
        self._range.setVisible(scale.takes_range)
        follows_guide = scale.takes_guide_options and bool(ticked)
        for widget in (self.options, self._hint):
            widget.setVisible(self._has_options and not follows_guide)
        self.codes.setVisible(scale.marks_passages)
        for at, text in enumerate(_WHOSE_WORDS if scale.marks_passages else _TARGETS):
            self.target.setItemText(at, text)
        rows = self._rows()
        if not rows or rows[-1]:
            self.options.setRowCount(len(rows) + 1)
        self.edited.emit()

    @property
    def _chosen_scale(self) -> type[Scale]:
        return scale_named(self.scale.currentData())

    @property
    def _has_options(self) -> bool:
        scale = self._chosen_scale
        if scale.takes_range and self.texts["min"].text().strip():
            return False
        if scale.default_options:
            # The rubric may have its own words for them. Options left from another scale would not fit.
            return self._shown.get("scale") == scale.name
        return scale.takes_options and not scale.marks_passages

    def settings(self) -> dict[str, Any]:
        """Returns the criterion in the form, as the settings of a rubric file."""
        scale = self._chosen_scale
        texts = {name: editor.text().strip() for name, editor in self.texts.items()}
        found: dict[str, Any] = {name: texts[name] for name in ("label", "question", "help")}
        found["name"] = texts["name"] or _slug(texts["label"])
        found["scale"] = scale.name
        found["target"] = self.target.currentData()
        found |= dict(setting for setting, box in self.ticks.items() if box.isChecked())
        if "only_with" in self._shown:
            found["only_with"] = self._shown["only_with"]
        if "right_answer" in self._shown and scale.chooses_a_side:
            found["right_answer"] = self._shown["right_answer"]
        if not scale.takes_guide_options:
            found.pop("options_from", None)
        if scale.takes_range:
            found |= {name: _typed(texts[name]) for name in ("min", "max", "step") if texts[name]}
        if self._has_options and "options_from" not in found:
            found["options"] = self._option_settings()
        if scale.marks_passages:
            found["options"] = self.codes.settings()
        if "distance" in self._shown:
            found["distance"] = self._shown["distance"]
        return found

    def _option_settings(self) -> list[dict[str, Any]]:
        """Returns the options. One with no value is given its number on an ordered scale, and otherwise its label."""
        level = self._chosen_scale.level_for()
        is_ordered = level is not None and level.is_ordered
        shown_values = [option["value"] for option in self._shown.get("options", [])]
        options = []
        for number, cells in enumerate(filter(None, self._rows()), 1):
            default = str(number) if is_ordered else _slug(cells.get("label", ""))
            text = cells.get("value", default)
            # A value that the rubric has as text stays text, even if it looks like a number.
            value = text if text in shown_values else _typed(text)
            options.append(cells | {"value": value})
        return options


def _typed(text: str) -> int | float | str:
    number = as_number(text)
    return text if number is None else number
