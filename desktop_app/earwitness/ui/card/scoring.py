"""Running a judge for the report card."""

from earwitness.domain.connection import Connection
from earwitness.domain.judge import JudgeSettings
from earwitness.domain.simulation import Model
from earwitness.domain.values import cell_text
from earwitness.domain.words import listed, quoted
from earwitness.ui.context import Context
from earwitness.ui.judges import runs
from earwitness.ui.simulate.models import Models
from earwitness.ui.simulate.sending import Noticing, SendingDialog
from earwitness.ui.widgets import choice, label
from earwitness.workflows import judges
from earwitness.workflows.card import scoring
from earwitness.workflows.card.scoring import CardOrder
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project

_ROLE = "Model"


class ScoringDialog(SendingDialog):
    def __init__(self, context: Context, datasets: tuple[str, ...], judge: str) -> None:
        super().__init__(context, "Score the interviews", "Score")
        self._datasets = datasets
        self._known = {each.rater.name: each.settings for each in judges.all_judges(context.project) if each.settings}
        self.judge = choice("Judge", [("A new judge", ""), *((name, name) for name in self._known)])
        self.form.addRow("Datasets", label(listed(map(quoted, datasets), limit=4), wrap=True))
        self.form.addRow("Judge", self.judge)
        self.models = Models(self, context, self.form, {_ROLE: ""})
        self.models.temperature.setText(cell_text(0))
        self.judge.setCurrentIndex(max(self.judge.findData(judge), 0))
        self.judge.currentIndexChanged.connect(self._judge_chosen)
        self.models.edited.connect(self.edited)
        self.lay_out(self.form, 640, 470)
        self._judge_chosen()

    def _judge_chosen(self) -> None:
        """A judge that exists has its own model, prompt and settings."""
        for at in (2, 3):
            self.form.setRowVisible(at, not self.judge.currentData())
        self.edited()

    def _chosen(self) -> tuple[CardOrder, Connection]:
        if (settings := self._known.get(name := self.judge.currentData())) is None:
            model = self.models.model(_ROLE)
            settings = JudgeSettings(model.base_url, model.name, judges.default_prompt(), *model[2:])
        (connection,) = self.models.access.to([Model(settings.base_url, settings.model)])
        return CardOrder(self._datasets, settings, name), connection

    def noticing(self) -> Noticing:
        order, connection = self._chosen()

        def notice(project: Project, progress: Progress) -> tuple[str, tuple[str, ...]]:
            found = scoring.notice(project, order, connection, progress)
            return f"{found.sentence} {found.standing}", found.warnings

        return notice

    def act(self) -> None:
        (order, connection), limits, context = self._chosen(), self.models.access.limits, self.context
        context.background(
            "Starting the judge",
            lambda project, progress: scoring.run(project, order, connection, limits, progress),
            lambda outcome: runs.tell(context, outcome, "The card leaves those out, and says where."),
        )
