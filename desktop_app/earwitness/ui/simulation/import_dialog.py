"""Importing another program's results, whose files do not say what made them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from earwitness.domain.progress import Progress
from earwitness.ui.context import Context
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import column, field, form_layout, label
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.workflows.project import Project


class ImportResult(Protocol):
    @property
    def sentence(self) -> str: ...

    @property
    def warnings(self) -> Sequence[str]: ...


Importing = Callable[[Project, Progress], ImportResult]


class ResultsImportDialog(Dialog):
    """Asks for the names that the files lack, starting from the `usual` ones, and then for the files."""

    def __init__(self, context: Context, title: str, verb: str, about: str, usual: Mapping[str, str]) -> None:
        super().__init__(context.window, title, verb)
        self.context = context
        self.names = [field(name, text=text) for name, text in usual.items()]
        form = form_layout()
        for control in self.names:
            form.addRow(control.accessibleName(), control)
        self.arrange(column(label(about, "muted", wrap=True), form, spacing=12))
        self.setMinimumWidth(540)

    def importing(self, names: Sequence[str]) -> Importing | None:
        """Asks for the files, and returns the work of importing them, or None if none is chosen."""
        raise NotImplementedError

    def act(self) -> None:
        """Imports in the background, and then says what came in."""
        context = self.context

        def tell(found: ImportResult) -> None:
            context.announce()
            messages.inform(context.window, found.sentence, found.warnings)

        if work := self.importing([control.text() for control in self.names]):
            context.background("Importing", work, tell)
