"""Running a judge for the report card."""

from earwitness.domain.judges.connection import Connection
from earwitness.domain.progress import Progress
from earwitness.domain.words import listed, quoted
from earwitness.simulation.playground.card import scoring
from earwitness.simulation.playground.card.scoring import CardOrder
from earwitness.ui.context import Context
from earwitness.ui.judges import runs
from earwitness.ui.simulation.judge_dialog import JudgeDialog
from earwitness.ui.simulation.sending_dialog import Noticing
from earwitness.workflows.judges.model_work import Sending
from earwitness.workflows.project import Project


class ScoringDialog(JudgeDialog):
    def __init__(self, context: Context, datasets: tuple[str, ...], judge: str) -> None:
        super().__init__(context, "Score the interviews", listed(map(quoted, datasets), limit=4), judge)
        self._datasets = datasets
        self.lay_out(self.form, 640, 470)

    def _chosen(self) -> tuple[CardOrder, Connection]:
        settings, name, connection = self.chosen()
        return CardOrder(self._datasets, settings, name), connection

    def noticing(self) -> Noticing:
        """Returns the work of counting what scoring would send."""
        order, connection = self._chosen()

        def notice(project: Project, progress: Progress) -> Sending:
            found = scoring.notice(project, order, connection, progress)
            return Sending(f"{found.sentence} {found.standing}", found.warnings)

        return notice

    def act(self) -> None:
        """Runs the judge in the background."""
        order, connection = self._chosen()
        limits = self.models.access.limits
        context = self.context
        context.background(
            "Starting the judge",
            lambda project, progress: scoring.run(project, order, connection, limits, progress),
            lambda outcome: runs.tell(context, outcome, "The card leaves those out, and says where."),
        )
