"""Adding items to a study."""

from earwitness.domain.studies.study import Study
from earwitness.ui.context import Context
from earwitness.ui.studies.planner import Planner
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import button, column, label, number, row
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.workflows.studies import extending

_WHY = (
    "More items are drawn at random from turns that the study has not used, in the same groups and with the same "
    "masks. They go to the end of the raters' queues. If rating has begun, the report says that the study was extended."
)


class ExtendDialog(Dialog):
    def __init__(self, context: Context, study: Study) -> None:
        super().__init__(context.window, "Extend the study", "Draw them")
        self._context, self._study = context, study
        self.count = number("How many more", 1, 1_000_000, 12, " more items")
        plan = button("How many do I need?", lambda: Planner(self, context, study, study.plan.margin).open())
        self.arrange(column(label(_WHY, "muted", wrap=True), row((self.count, 1), plan)))
        self.setMinimumWidth(480)

    def act(self) -> None:
        context, study, count = self._context, self._study, self.count.value()

        def done(extension: extending.Extension) -> None:
            context.announce()
            messages.inform(context.window, extension.sentence, extension.warnings)

        context.background(
            "Drawing more items", lambda project, progress: extending.extend(project, study, count, progress), done
        )
