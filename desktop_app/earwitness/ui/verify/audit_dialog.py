"""Drawing an audit, with a preview of its size."""

from PySide6.QtWidgets import QGridLayout

from earwitness.domain.verify.review_rules import Stratum
from earwitness.domain.words import plural
from earwitness.ui.context import Context
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import column, label, number
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.preview import Preview, Work
from earwitness.workflows.verify import audit, rules


class AuditDialog(Dialog):
    """Asks what share of the decisions to audit at each level of risk, and draws them."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.window, "Draw an audit", "Draw")
        self._context = context
        last = audit.last_percents(context.project)
        grid = QGridLayout()
        self.rates = {s: number(f"Rate for {s} risk", 1, 100, last[s], "%", step=5) for s in Stratum}
        self._counts = {s: label(look="muted") for s in Stratum}
        self.sentence = label(look="lead", wrap=True)
        preview = Preview(self, context, "Counting decisions", self._trial, self._show, self.sentence.setText)
        for y, stratum in enumerate(Stratum):
            grid.addWidget(label(f"{stratum.capitalize()} risk"), y, 0)
            grid.addWidget(self.rates[stratum], y, 1)
            grid.addWidget(self._counts[stratum], y, 2)
            self.rates[stratum].valueChanged.connect(preview.now)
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
        self.fit(580, 420)
        preview.now()

    def _percents(self) -> dict[Stratum, int]:
        return {stratum: box.value() for stratum, box in self.rates.items()}

    def _trial(self) -> Work[audit.Drawing]:
        percents = self._percents()
        return lambda project, progress: audit.draw(project, percents, None, True, progress)

    def _show(self, drawing: audit.Drawing) -> None:
        for stratum, count in self._counts.items():
            text = f"{drawing.picks[stratum]:,} of {plural(drawing.sizes[stratum], 'decision')}"
            if drawing.earlier[stratum]:
                text += f", beside {drawing.earlier[stratum]:,} drawn before"
            count.setText(text)
        self.sentence.setText(f"This will draw {plural(sum(drawing.picks.values()), 'decision')}.")
        self.confirm.setEnabled(any(drawing.picks.values()))

    def act(self) -> None:
        context = self._context
        percents = self._percents()

        def done(drawing: audit.Drawing) -> None:
            context.announce()
            how = "They count as undecided until audited. The auditor takes over here, or gets a packet from Team."
            box = messages.inform(context.window, drawing.sentence, [how])
            box.addButton("Switch person…", box.ButtonRole.ActionRole).clicked.connect(context.ask_who)

        context.background(
            "Drawing the audit", lambda project, progress: audit.draw(project, percents, None, False, progress), done
        )
