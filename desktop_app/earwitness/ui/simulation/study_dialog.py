"""A short form for a study whose design is already settled."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox

from earwitness.domain.progress import Progress
from earwitness.domain.studies.study import DEFAULT_ITEMS
from earwitness.domain.words import quoted
from earwitness.simulation.prepared_studies import Created, StudyOrder
from earwitness.ui.context import Context
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import column, field, form_layout, label, number, say
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies

Create = Callable[[Project, str, StudyOrder, Progress], Created]  # The string is what was chosen.
_TASK = "ready study"


class ReadyStudyDialog(Dialog):
    """Unless the study is given a name, it has `usual_name`, in which `{}` stands for what is `chosen`."""

    def __init__(
        self, context: Context, title: str, about: str, chosen: QComboBox, usual_name: str, create: Create
    ) -> None:
        super().__init__(context.window, title, "Create study")
        self._context = context
        self.chosen = chosen
        self._create = create
        self._is_made = False
        people = dict.fromkeys([context.person, *studies.people(context.project)[:3]])
        self.name = field("Name")
        self.raters = field("Raters", "Names, with commas between", ", ".join(people))
        self.items = number("Items", 0, 10**6, 0, lowest_means=f"Up to {DEFAULT_ITEMS}", step=10)
        self.seed = number("Seed", 0, 10**9, 0)
        self.form = form_layout()
        for control in (chosen, self.name, self.raters, self.items, self.seed):
            self.form.addRow(control.accessibleName(), control)
        chosen.currentTextChanged.connect(lambda text: self.name.setPlaceholderText(usual_name.replace("{}", text)))
        self.name.setPlaceholderText(usual_name.replace("{}", chosen.currentText()))
        self.arrange(column(label(about, "muted", wrap=True), self.form, spacing=12))
        self.setMinimumWidth(560)
        self.finished.connect(lambda: context.tasks.abandon(_TASK))

    def accept(self) -> None:
        """Closes the dialog, but only once the study is there."""
        if self._is_made:
            super().accept()

    def act(self) -> None:
        """Creates the study in the background."""
        name = self.name.text().strip() or self.name.placeholderText()
        raters = tuple(each for each in self.raters.text().split(",") if each.strip())
        order = StudyOrder(name, raters, self.items.value() or None, self.seed.value())
        chosen = self.chosen.currentData()
        self.confirm.setEnabled(False)
        self._context.background(
            "Creating the study",
            lambda project, progress: self._create(project, chosen, order, progress),
            self._made,
            self._failed,
            _TASK,
        )

    def _failed(self, error: BaseException) -> None:
        say(self.problem, messages.explain(error))
        self.confirm.setEnabled(True)

    def _made(self, made: Created) -> None:
        self._is_made = True
        self.accept()
        self._context.choose_study(made.study.name)
        self._context.go("Studies")
        self._context.announce()
        if made.warnings:
            messages.inform(self._context.window, f"Created {quoted(made.study.name)}.", made.warnings)
