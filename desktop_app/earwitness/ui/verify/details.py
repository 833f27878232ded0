"""Correcting the details of one transcript, or one detail of many."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Details, Origin, TranscriptSummary
from earwitness.domain.verify.correction import DETAIL_FIELDS
from earwitness.domain.words import plural, quoted, shortened
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import choice, column, field, form_layout, holding, label, row, scrolling, typed_choice
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.messages import confirm, inform
from earwitness.workflows.verify import details

_KEPT = "Details are not text: changing one keeps any decision, and is listed in the history."
_LONGEST_EDITED = 30_000  # A line edit holds no more.


def _editable_metadata(known: Details) -> dict[str, str]:
    """Returns, as text, the metadata that fits in a field and does not share a name with a detail."""
    editable = {}
    for name, value in known.metadata.items():
        if isinstance(value, str | int | float) and len(str(value)) < _LONGEST_EDITED and name not in DETAIL_FIELDS:
            editable[name] = str(value)
    return editable


class DetailsDialog(Dialog):
    """Edits one transcript's origin, details and metadata. `chosen` is given the origin and whatever changed."""

    def __init__(self, parent: QWidget, summary: TranscriptSummary, chosen: Callable[[dict[str, Any]], object]) -> None:
        super().__init__(parent, f"Details of {quoted(summary.id)}", "Save")
        known = summary.details
        form = form_layout()
        self._chosen = chosen
        self.origin = choice("Origin", ((o.capitalize(), o.value) for o in Origin))
        self.origin.setCurrentText(known.origin.capitalize())
        plain = _editable_metadata(known)
        texts = {name: getattr(known, name) for name in TEXT_FIELDS} | plain
        self.fields = {name: field(name, text=text) for name, text in texts.items()}
        self._shown = {name: editor.text() for name, editor in self.fields.items()}
        self.fields["date"].setPlaceholderText("2026-03-31")
        self.new_name = field("New field", "Another field")
        self.new_value = field("Its value", "Its value")
        form.addRow("Origin", self.origin)
        for name, editor in self.fields.items():
            editor.setCursorPosition(0)
            form.addRow(label(shortened(name.capitalize() if name in TEXT_FIELDS else name, 24)), editor)
        content = scrolling(holding(form)) if len(plain) > 5 else holding(form)
        self.arrange(column((content, 1), row(self.new_name, (self.new_value, 1)), label(_KEPT, "small", wrap=True)))
        self.setMinimumWidth(520)

    def act(self) -> None:
        values = {name: editor.text() for name, editor in self.fields.items() if editor.text() != self._shown[name]}
        added = {self.new_name.text(): self.new_value.text()} if self.new_value.text().strip() else {}
        self._chosen({"origin": self.origin.currentData(), **values, **added})


class BulkDetailsDialog(Dialog):
    """Sets one field on many transcripts, after saying how many that changes."""

    def __init__(self, context: Context, keys: Sequence[str], are_selected: bool = False) -> None:
        if not keys:
            raise InputError("The list is empty.")
        super().__init__(context.window, f"Set a detail on {plural(len(keys), 'transcript')}", "Set…")
        self._context = context
        self._keys = keys
        form = form_layout()
        self.name = typed_choice("Field")
        self.value = typed_choice("Value", "Blank clears it")
        self.name.addItems(list(DETAIL_FIELDS))
        self.name.editTextChanged.connect(self._offer)
        form.addRow("Field", self.name)
        form.addRow("Value", self.value)
        scope = "the selected rows" if are_selected else "the whole list as it is filtered"
        self.arrange(column(form, label(f"It applies to {scope}. {_KEPT}", "small", wrap=True)))
        self.setMinimumWidth(460)
        self._offer()

    def _offer(self) -> None:
        self.value.clear()
        if self.name.currentText() == "origin":
            self.value.addItems([origin.value for origin in Origin])

    def act(self) -> None:
        context = self._context
        keys = self._keys
        values = {self.name.currentText().strip(): self.value.currentText()}
        details.affected(context.project, (), values)

        def done(count: int) -> None:
            context.announce()
            inform(
                context.window,
                f"Changed {plural(count, 'transcript')}.",
                ["Undo a bulk change, in the Verify menu, takes it back."],
            )

        def ask(count: int) -> None:
            change = partial(
                context.background,
                "Setting details",
                lambda project, _: details.change_many(project, keys, values, context.person),
                done,
            )
            confirm(
                context.window,
                f"This changes {quoted(*values)} on {plural(count, 'transcript')}.",
                "Change them",
                change,
            )

        context.background("Counting", lambda project, _: len(details.affected(project, keys, values)), ask)
