"""The verification report, on screen and to a file."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from earwitness.domain.document import Document, Figure
from earwitness.domain.progress import Progress
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import button, tick
from earwitness.ui.widgets.document_view import DocumentDialog
from earwitness.ui.widgets.report_dialog import ReportDialog, say_written
from earwitness.workflows.project import Project

if TYPE_CHECKING:
    from earwitness.domain.verify.audit import Verification


def show_report(context: Context, dataset: str) -> None:
    """Computes the report on a dataset, or on all if none is named, and shows it with a button to export it."""

    def work(project: Project, progress: Progress) -> tuple["Verification", Document]:
        from earwitness.workflows.verify import results

        found = results.of(project, dataset, progress)
        document = results.document(project, found)
        for _, figure in document.each(Figure):
            figure.drawing.png()  # Drawn here, off the interface thread, and kept.
        return found, document

    def export(dialog: DocumentDialog, found: "Verification") -> None:
        from earwitness.workflows.verify import results

        def write(path: Path) -> None:
            shown = results.anonymous(found) if anonymous.isChecked() else found
            context.background(
                "Writing the report",
                lambda project, _: results.write(project, shown, path),
                partial(say_written, context.window),
            )

        anonymous = tick("Anonymous reviewers")
        ReportDialog(dialog, context.folder / "Verification", [anonymous], write).open()

    def show(done: tuple["Verification", Document]) -> None:
        found, document = done
        dialog = DocumentDialog(context.window, f"Verification: {dataset or 'all datasets'}", (), 13)
        dialog.add_action(button("Export…", partial(export, dialog, found)))
        dialog.fit(820, 720)
        dialog.view.show_parts(document.sections)
        dialog.open()

    context.background("Computing the report", work, show)
