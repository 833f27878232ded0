"""Writing the current study's ratings and report to files."""

from pathlib import Path

from earwitness.domain.study import Study
from earwitness.domain.words import plural
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.workflows import ratings_export
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project

_TABLES = "Tables (*.csv *.tsv)"


def export_ratings(context: Context) -> None:
    study = context.require_study()
    if path := messages.file_to_save(
        context.window, "Export ratings", _TABLES, _suggested(context, study, "ratings.csv")
    ):
        context.background(
            "Exporting ratings",
            lambda project, progress: ratings_export.export(project, study, path, progress),
            lambda rows: messages.offer_to_open(context.window, f"Wrote {plural(rows, 'row')} to {path}.", path),
        )


def export_report(context: Context) -> None:
    study, viewer = context.require_study(), context.person
    kinds = "Reports (*.html *.json)"
    path = messages.file_to_save(context.window, "Export report", kinds, _suggested(context, study, "report.html"))
    if path is None:
        return

    def write(project: Project, progress: Progress) -> None:
        from earwitness.workflows.reporting import write_report

        write_report(project, study, path, viewer, progress)

    context.background(
        "Writing the report",
        write,
        lambda _: messages.offer_to_open(context.window, f"Wrote the report to {path}.", path),
    )


def _suggested(context: Context, study: Study, ending: str) -> Path:
    return context.folder / f"{messages.file_name(study.name)} {ending}"
