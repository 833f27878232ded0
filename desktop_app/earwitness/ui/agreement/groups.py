"""A study's results by origin, generator or any other field, and how well raters guessed."""

from functools import partial
from typing import NamedTuple

from earwitness.domain.document import Figure, Paragraph, Part, ReportOptions, Section
from earwitness.domain.progress import Progress
from earwitness.domain.studies.study import Study
from earwitness.ui.context import Context
from earwitness.ui.studies.files import USUAL_FIELDS, export_report
from earwitness.ui.widgets.basic import button, choice, refill
from earwitness.ui.widgets.document_view import DocumentDialog
from earwitness.ui.widgets.messages import explain
from earwitness.workflows.project import Project

_NOTHING = "No groups are compared here. Choose a field below. It needs rated items from two or more of its groups."


class _Comparison(NamedTuple):
    parts: list[Part | Section]
    fields: tuple[str, ...]  # those that the study can be broken down by


def _compare(study: Study, field: str, viewer: str, project: Project, progress: Progress) -> _Comparison:
    from earwitness.workflows.agreement import reporting

    options = ReportOptions((field,) if field else ())
    report = reporting.StudyReport(project, study, options, viewer, progress)
    analysis = report.analysis
    parts = [*reporting.comparison_parts(analysis, report.cautions), *report.evidence_parts()]
    for each in parts:
        for part in each.parts if isinstance(each, Section) else [each]:
            if isinstance(part, Figure):
                progress.check()
                part.drawing.png()  # Drawn here, off the interface thread, and kept.
    if not parts:
        parts = [Paragraph(_NOTHING), *(Paragraph(text, caution=True) for text in report.cautions)]
    return _Comparison(parts, analysis.fields)


class GroupsDialog(DocumentDialog):
    """Compares the current study's groups, by a field that can be chosen."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._study = context.require_study()
        super().__init__(context.window, f"Groups in {self._study.name}", (), 13)
        self.field = choice("Break down by", [USUAL_FIELDS])
        self.field.setMinimumContentsLength(26)
        self.field.activated.connect(self._compute)
        self.add_action(button("Export report…", lambda: export_report(context, self.field.currentData())))
        self.add_action(self.field)
        self.fit(920, 720)
        self.finished.connect(lambda: context.tasks.abandon("groups"))
        self._compute()

    def _compute(self) -> None:
        self.view.show_parts([Paragraph("Comparing the groups…")])
        self._context.background(
            "Comparing the groups",
            partial(_compare, self._study, self.field.currentData(), self._context.person),
            self._show,
            lambda error: self.view.show_parts([Paragraph(explain(error), caution=True)]),
            "groups",
        )

    def _show(self, found: _Comparison) -> None:
        self.view.show_parts(found.parts)
        refill(self.field, [USUAL_FIELDS, *((f"By {name}", name) for name in found.fields)])
