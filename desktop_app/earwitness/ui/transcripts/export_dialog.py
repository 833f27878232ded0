"""Writing a dataset to a file."""

from earwitness.domain.errors import InputError
from earwitness.domain.words import plural
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.ui.widgets import choice, column, label
from earwitness.workflows import browsing, exporting


class ExportDialog(messages.Dialog):
    def __init__(self, context: Context) -> None:
        names = [dataset.name for dataset in browsing.all_datasets(context.project)]
        if not names:
            raise InputError("There are no transcripts to export.")
        super().__init__(context.window, "Export transcripts", "Export…")
        self._context = context
        self.dataset = choice("Dataset", ((name, name) for name in names))
        self.kind = choice("Format", [("JSON Lines", "jsonl"), ("CSV, a row for each turn", "csv")])
        self.arrange(column(label("Dataset"), self.dataset, label("Format"), self.kind))
        self.setMinimumWidth(420)

    def act(self) -> None:
        context, dataset, kind = self._context, self.dataset.currentData(), self.kind.currentData()
        suggestion = context.folder / f"{messages.file_name(dataset)}.{kind}"
        if path := messages.file_to_save(
            self, "Export transcripts", f"{self.kind.currentText()} (*.{kind})", suggestion
        ):
            context.background(
                "Exporting",
                lambda project, progress: exporting.export(project, dataset, kind, path, progress),
                lambda count: messages.offer_to_open(
                    context.window, f"Wrote {plural(count, 'transcript')} to {path}.", path
                ),
            )
