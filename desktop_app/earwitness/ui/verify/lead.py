"""The lead's tools: the screen, recordings, drawing an audit, and the report."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout

from earwitness.domain.document import Document, Figure
from earwitness.domain.review_rules import Stratum
from earwitness.domain.study import Study
from earwitness.domain.words import plural
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.ui.document_view import DocumentDialog
from earwitness.ui.judges.run_dialog import RunDialog
from earwitness.ui.report_dialog import ReportDialog, say_written
from earwitness.ui.widgets import button, column, label, number, tick
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project
from earwitness.workflows.verify import audit, recordings, rules, screen

if TYPE_CHECKING:
    from earwitness.domain.audit import Verification

_KEY = "audit preview"


def run_screen(context: Context, dataset: str) -> None:
    def ask(prepared: tuple[Study, int]) -> None:
        context.announce()
        with messages.reporting_errors(context.window):
            RunDialog(context, prepared[0], None).open()

    context.background(
        "Preparing the screen",
        lambda project, progress: screen.prepare(project, [dataset] if dataset else [], progress),
        ask,
    )


def link_recordings(context: Context) -> None:
    def tell(count: int) -> None:
        context.announce()
        how = "A recording is matched by the transcript's id, or by the name of the file that it came from."
        messages.inform(context.window, f"Linked {plural(count, 'recording')}.", [how])

    if folder := messages.folder_to_open(context.window, "The folder of recordings", context.folder):
        context.background(
            "Linking recordings", lambda project, progress: recordings.link_folder(project, folder, progress), tell
        )


def show_report(context: Context, dataset: str) -> None:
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
        dialog = DocumentDialog(context.window, f"Verification: {dataset or 'all datasets'}", (), 13)
        dialog.add_action(button("Export…", partial(export, dialog, done[0])))
        dialog.resize(820, dialog.height())
        dialog.view.show_parts(done[1].sections)
        dialog.open()

    context.background("Computing the report", work, show)


class AuditDialog(messages.Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window, "Draw an audit", "Draw")
        self._context, last, grid = context, audit.last_percents(context.project), QGridLayout()
        self.rates = {s: number(f"Rate for {s} risk", 1, 100, last[s], "%", step=5) for s in Stratum}
        self._counts, self.sentence = {s: label(look="muted") for s in Stratum}, label(look="lead", wrap=True)
        self._settle = QTimer(self, singleShot=True, interval=150)
        self._settle.timeout.connect(self._preview)
        for y, stratum in enumerate(Stratum):
            for x, widget in enumerate(
                (label(f"{stratum.capitalize()} risk"), self.rates[stratum], self._counts[stratum])
            ):
                grid.addWidget(widget, y, x)
            self.rates[stratum].valueChanged.connect(lambda _: self._settle.start())
        grid.setColumnStretch(2, 1)
        about = (
            "Decisions are drawn at random from all datasets, bulk ones included. Anyone but the first reviewer "
            "then finds them under To audit."
        )
        self.arrange(
            column(
                label(about, wrap=True),
                grid,
                label(rules.load(context.project).rule, "small", wrap=True),
                self.sentence,
                spacing=12,
            )
        )
        self.resize(580, 420)
        self.finished.connect(self._stop)
        self.confirm.setEnabled(False)
        self._preview()

    def _percents(self) -> dict[Stratum, int]:
        return {stratum: box.value() for stratum, box in self.rates.items()}

    def _preview(self) -> None:
        percents = self._percents()
        self._context.background(
            "Counting decisions",
            lambda project, progress: audit.draw(project, percents, None, True, progress),
            self._show,
            lambda error: self.sentence.setText(messages.explain(error)),
            _KEY,
        )

    def _show(self, drawing: audit.Drawing) -> None:
        for stratum, count in self._counts.items():
            earlier = f", beside {drawing.earlier[stratum]:,} drawn before" * bool(drawing.earlier[stratum])
            count.setText(f"{drawing.picks[stratum]:,} of {plural(drawing.sizes[stratum], 'decision')}{earlier}")
        self.sentence.setText(f"This will draw {plural(sum(drawing.picks.values()), 'decision')}.")
        self.confirm.setEnabled(any(drawing.picks.values()))

    def _stop(self) -> None:
        self._settle.stop()
        self._context.tasks.abandon(_KEY)

    def act(self) -> None:
        context, percents = self._context, self._percents()

        def done(drawing: audit.Drawing) -> None:
            context.announce()
            messages.inform(context.window, drawing.sentence)

        context.background(
            "Drawing the audit", lambda project, progress: audit.draw(project, percents, None, False, progress), done
        )
