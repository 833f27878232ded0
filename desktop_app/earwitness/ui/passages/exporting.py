"""Writing the quotations that are in view to a file."""

from earwitness.domain.progress import Progress
from earwitness.ui.context import Context
from earwitness.ui.widgets import choosers, messages
from earwitness.workflows.passages.retrieval import Selection
from earwitness.workflows.project import Project

_KINDS = "Word document (*.docx);;Excel workbook, with the tables (*.xlsx);;A row for each rater's passage (*.csv)"
_WHOLE_STUDY = ";;The whole study, for NVivo and others (*.qdpx)"


def export(context: Context, selection: Selection, code: str) -> None:
    """Asks where to save a code's quotations, and writes them."""
    name = f"{selection.retrieved.study.name} {selection.codes(code)[0].label if code else 'quotations'}"
    suggestion = context.folder / f"{choosers.file_name(name)}.docx"
    kinds = _KINDS + _WHOLE_STUDY if selection.retrieved.criterion.marks_passages else _KINDS
    path = choosers.file_to_save(context.window, "Export quotations", kinds, suggestion)
    if not path:
        return

    def write(project: Project, progress: Progress) -> str:
        from earwitness.workflows.passages import quotation_export  # It loads the writer of workbooks.

        written = quotation_export.export(project, selection, path, code, progress)
        return "\n\n".join([written.sentence, *written.warnings])

    context.background("Exporting quotations", write, lambda text: messages.offer_to_open(context.window, text, path))
