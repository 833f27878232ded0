"""A tab with a report, which is worked out and drawn in the background, and exported from there."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from earwitness.domain.document import Figure, Section
from earwitness.domain.progress import Progress
from earwitness.simulation.reporter import Reporter
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import EmptyState, button, card, column, holding, label
from earwitness.ui.widgets.document_view import DocumentView
from earwitness.ui.widgets.report_dialog import ReportDialog, say_written
from earwitness.workflows.project import Project

Found = TypeVar("Found")


class ReportTab(QStackedWidget, Generic[Found]):
    """It shows what to do first, until there is something to report on."""

    def __init__(self, context: Context, title: str, reporter: Reporter[Found]) -> None:
        super().__init__()
        self.context = context
        self._title = title
        self._reporter = reporter
        self.found: Found | None = None
        self.empty = EmptyState()
        self.sentence = label(look="lead", wrap=True)
        self.export = button("Export…", self._ask_to_export)
        context.restyled.connect(lambda: self.refresh() if self.isVisible() else None)

    def lay_out(self, tools: QLayout, report: QWidget, *below: QLayout) -> None:
        """Puts the tools above the headline and the report, and anything else below them."""
        self.addWidget(self.empty)
        self.addWidget(holding(column(tools, self.sentence, (report, 1), *below, spacing=10)))

    def refresh(self) -> None:
        """Brings the choices up to date, and works out the report."""
        raise NotImplementedError

    def set_empty(self, is_empty: bool) -> None:
        """Shows what to do first, or else the report."""
        self.setCurrentIndex(0 if is_empty else 1)

    def work_out(self, doing: str, work: Callable[[Project, Progress], Found]) -> None:
        """Works out the report in the background, and then shows it."""
        self.context.background(doing, work, self.show_found, key=self._title)

    def show_found(self, found: Found) -> None:
        """Shows a report's headline, and keeps the report for export."""
        self.found = found
        self.sentence.setText(self._reporter.headline(found))
        self.export.setEnabled(not self._reporter.refusal(found))

    def _ask_to_export(self) -> None:
        found = self.found
        if found is None:
            return
        context = self.context

        def chosen(path: Path) -> None:
            context.background(
                "Writing the report",
                lambda *_: self._reporter.write(found, path),
                lambda files: say_written(context.window, files),
            )

        ReportDialog(self, context.folder / self._title, (), chosen).open()


class DocumentTab(ReportTab[Found]):
    """A tab whose report is read as it will be exported."""

    def __init__(self, context: Context, title: str, reporter: Reporter[Found]) -> None:
        super().__init__(context, title, reporter)
        self.view = DocumentView(title)

    def lay_out_under(self, tools: QLayout) -> None:
        """Puts the document under the tools."""
        self.lay_out(tools, card(self.view))

    def work_out(self, doing: str, work: Callable[[Project, Progress], Found]) -> None:
        """Works out the report and draws its figures in the background, and then shows it."""

        def drawn(project: Project, progress: Progress) -> tuple[Found, Sequence[Section]]:
            found = work(project, progress)
            sections = self._reporter.sections(found)
            for section in sections:
                for part in section.parts:
                    if isinstance(part, Figure):
                        part.drawing.png()  # A drawing keeps its pixels, so the window does not wait for them.
            return found, sections

        def show(result: tuple[Found, Sequence[Section]]) -> None:
            found, sections = result
            self.show_found(found)
            self.view.show_parts(sections)

        self.context.background(doing, drawn, show, key=self._title)
