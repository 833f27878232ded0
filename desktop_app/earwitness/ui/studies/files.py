"""Moving the current study's ratings and report in and out of files."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from earwitness.domain.errors import InputError
from earwitness.domain.study import Study
from earwitness.domain.words import plural
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.workflows import ratings_export, ratings_import, studies
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project

_TABLES = "Tables (*.csv *.tsv)"


def import_ratings(context: Context) -> None:
    study = _study(context)

    def done(result: ratings_import.RatingsImported) -> None:
        context.announce()
        messages.inform(context.window, result.sentence, result.warnings)

    if path := messages.file_to_open(context.window, f"Import ratings into {study.name}", _TABLES, context.folder):
        context.background(
            "Importing ratings",
            lambda project, progress: ratings_import.import_table(project, study, path, (), progress),
            done,
        )


def export_ratings(context: Context) -> None:
    study = _study(context)
    if path := messages.file_to_save(
        context.window, "Export ratings", _TABLES, _suggested(context, study, "ratings.csv")
    ):
        context.background(
            "Exporting ratings",
            lambda project, progress: ratings_export.export(project, study, path, progress),
            lambda rows: _offer_to_open(context, f"Wrote {plural(rows, 'row')} to {path}.", path),
        )


def export_report(context: Context) -> None:
    study, viewer = _study(context), context.person
    kinds = "Reports (*.html *.json)"
    path = messages.file_to_save(context.window, "Export report", kinds, _suggested(context, study, "report.html"))
    if path is None:
        return

    def write(project: Project, progress: Progress) -> None:
        from earwitness.workflows.reporting import write_report

        write_report(project, study, path, viewer, progress)

    context.background(
        "Writing the report", write, lambda _: _offer_to_open(context, f"Wrote the report to {path}.", path)
    )


def _study(context: Context) -> Study:
    study = context.current_of(studies.all_studies(context.project))
    if study is None:
        raise InputError("There is no study yet. Create one on the Studies page.")
    return study


def _suggested(context: Context, study: Study, ending: str) -> Path:
    name = re.sub(r"[^\w -]+", "-", study.name)[:80]
    return context.folder / f"{name} {ending}"


def _offer_to_open(context: Context, text: str, path: Path) -> None:
    box = messages.inform(context.window, text)
    box.addButton("Open it", QMessageBox.ButtonRole.ActionRole).clicked.connect(
        lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))
    )
