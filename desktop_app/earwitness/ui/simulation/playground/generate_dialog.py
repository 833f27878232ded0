"""Having a model write a setting's participants."""

from functools import partial

from earwitness.domain.progress import Progress
from earwitness.domain.simulation.setting import MEMORIES, MOST_MEMORIES, MOST_PARTICIPANTS, PARTICIPANTS, Setting
from earwitness.domain.words import quoted
from earwitness.simulation.playground import generating, settings
from earwitness.ui.context import Context
from earwitness.ui.simulation.model_rows import ModelRows
from earwitness.ui.simulation.sending_dialog import Noticing, SendingDialog
from earwitness.ui.widgets.basic import number
from earwitness.workflows.project import Project


class GenerateDialog(SendingDialog):
    def __init__(self, context: Context, setting: Setting, asked: dict[str, int]) -> None:
        """`asked` keeps the numbers, since only the same ones take up a try that stopped."""
        super().__init__(context, f"Generate participants for {quoted(setting.name)}", "Generate")
        self._setting = setting
        has = len(setting.participants)
        self.count = number("Participants in all", max(has, 1), MOST_PARTICIPANTS, max(has, PARTICIPANTS))
        self.memories = number("Memories each", 1, MOST_MEMORIES, MEMORIES, step=10)
        self.seed = number("Seed", 0, 10**9, 0)
        for control in (self.count, self.memories, self.seed):
            self.form.addRow(control.accessibleName(), control)
            control.setValue(asked.get(control.accessibleName(), control.value()))
            control.valueChanged.connect(partial(asked.__setitem__, control.accessibleName()))
            control.valueChanged.connect(self.edited)
        self.models = ModelRows(self, context, self.form, {"Written by": ""})
        self.models.edited.connect(self.edited)
        self.lay_out(self.form, 620, 500)

    def _order(self) -> generating.GenerationOrder:
        return generating.GenerationOrder(
            self._setting, self.count.value(), self.models.model("Written by"), self.memories.value(), self.seed.value()
        )

    def noticing(self) -> Noticing:
        """Returns the work of saying what generating would send."""
        order = self._order()
        access = self.models.access
        return lambda *_: generating.notice(order, access)

    def act(self) -> None:
        """Writes the participants in the background, and saves the setting."""
        order = self._order()
        access = self.models.access
        context = self.context

        def work(project: Project, progress: Progress) -> Setting:
            written = generating.generate(project, order, access, progress)
            return settings.save_generated(project, order.setting, written)

        context.background("Writing participants", work, lambda _: context.announce())
