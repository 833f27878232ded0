"""The settings of one criterion."""

import re
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.studies.rubric import Scale, Target
from earwitness.ui.widgets.basic import choice, column, field, form_layout, holding, label, row, tick

_SCALES = {
    "Ordered, such as 1 to 4": Scale.ORDINAL,
    "One of several labels": Scale.NOMINAL,
    "Yes or no": Scale.BINARY,
    "Any of several labels": Scale.MULTI_SELECT,
    "A number": Scale.INTERVAL,
    "Free text": Scale.TEXT,
}
_TARGETS = {
    "The whole item": Target.ITEM,
    "Each interviewer turn": Target.INTERVIEWER_TURN,
    "Each participant turn": Target.PARTICIPANT_TURN,
}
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
        self.scale = choice("Scale", ((text, scale.value) for text, scale in _SCALES.items()))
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
        self._range = holding(
            row(*(w for name in ("min", "max", "step") for w in (label(name.capitalize(), "muted"), self.texts[name])))
        )
        self._hint = label("Type in the last row to add an option. Clear a row to remove it.", "small", wrap=True)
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
        self._shown, blocked = settings, self.blockSignals(True)
        for name, editor in self.texts.items():
            editor.setText(cell_text(settings.get(name)))
            editor.setCursorPosition(0)
        self.scale.setCurrentIndex(self.scale.findData(settings["scale"]))
        self.target.setCurrentIndex(self.target.findData(settings.get("target", Target.ITEM.value)))
        for (name, _), box in self.ticks.items():
            box.setChecked(name in settings)
        self.options.blockSignals(True)
        self.options.setRowCount(0)
        self.options.setRowCount(len(options := settings.get("options", [])))
        for y, option in enumerate(options):
            for x, name in enumerate(_COLUMNS):
                self.options.setItem(y, x, QTableWidgetItem(cell_text(option.get(name))))
        self.options.blockSignals(False)
        self._changed()
        self.blockSignals(blocked)

    def _rows(self) -> list[dict[str, str]]:
        return [
            {
                name: cell.text().strip()
                for x, name in enumerate(_COLUMNS)
                if (cell := self.options.item(y, x)) and cell.text().strip()
            }
            for y in range(self.options.rowCount())
        ]

    def _changed(self) -> None:
        scale, rows = self.scale.currentData(), self._rows()
        may_follow_guide = scale in (Scale.NOMINAL, Scale.MULTI_SELECT)
        ticked = [box for box in self._sources if box.isChecked()]
        for box in self._sources:
            box.setVisible(may_follow_guide and (box in ticked or not ticked))
        self._range.setVisible(scale == Scale.INTERVAL)
        for widget in (self.options, self._hint):
            widget.setVisible(self._has_options and not (may_follow_guide and ticked))
        if not rows or rows[-1]:
            self.options.setRowCount(len(rows) + 1)
        self.edited.emit()

    @property
    def _has_options(self) -> bool:
        scale = self.scale.currentData()
        was_binary = self._shown.get("scale") == Scale.BINARY  # Its two options may have words of their own.
        is_ranged = scale == Scale.INTERVAL and bool(self.texts["min"].text().strip())
        return scale != Scale.TEXT and (scale != Scale.BINARY or was_binary) and not is_ranged

    def settings(self) -> dict[str, Any]:
        scale = self.scale.currentData()
        texts = {name: editor.text().strip() for name, editor in self.texts.items()}
        found: dict[str, Any] = {name: texts[name] for name in ("label", "question", "help")}
        found |= {"name": texts["name"] or _slug(texts["label"]), "scale": scale, "target": self.target.currentData()}
        found |= dict(setting for setting, box in self.ticks.items() if box.isChecked())
        found |= {name: value for name, value in self._shown.items() if name == "only_with"}
        if scale not in (Scale.NOMINAL, Scale.MULTI_SELECT):
            found.pop("options_from", None)
        if scale == Scale.INTERVAL:
            found |= {name: _typed(texts[name]) for name in ("min", "max", "step") if texts[name]}
        if self._has_options and "options_from" not in found:
            was_text = {o["value"] for o in self._shown.get("options", []) if isinstance(o["value"], str)}
            rows = [row for row in self._rows() if row]
            plain = (
                str(n) if scale in (Scale.ORDINAL, Scale.INTERVAL) else _slug(r.get("label", ""))
                for n, r in enumerate(rows, 1)
            )
            values = (r.get("value", default) for r, default in zip(rows, plain, strict=True))
            found["options"] = [
                r | {"value": v if v in was_text else _typed(v)} for r, v in zip(rows, values, strict=True)
            ]
        return found | ({"distance": self._shown["distance"]} if "distance" in self._shown else {})


def _typed(text: str) -> int | float | str:
    number = as_number(text)
    return text if number is None else number
