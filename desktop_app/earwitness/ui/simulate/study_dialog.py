"""A short form for a study whose design is already settled."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QFormLayout

from earwitness.domain.study import DEFAULT_ITEMS, Study
from earwitness.domain.words import quoted
from earwitness.ui import messages
from earwitness.ui.context import Context
from earwitness.ui.dialogs import Dialog
from earwitness.ui.widgets import column, field, label, number, say
from earwitness.workflows import studies
from earwitness.workflows.progress import Progress
from earwitness.workflows.project import Project

# Given what was chosen, the study's name, its raters and how many items.
Create = Callable[[Project, str, str, Sequence[str], int | None, Progress], tuple[Study, Sequence[str]]]


class ReadyStudyDialog(Dialog):
    """The study is named after `chosen`, unless it is given a name."""

    def __init__(
        self, context: Context, title: str, about: str, chosen: QComboBox, naming: Callable[[str], str], create: Create
    ) -> None:
        super().__init__(context.window, title, "Create study")
        self._context, self.chosen, self._create, self._is_made = context, chosen, create, False
        self.name, self.raters = (
            field("Name"),
            field(
                "Raters",
                "Names, with commas between",
                ", ".join(dict.fromkeys([context.person, *studies.people(context.project)[:3]])),
            ),
        )
        self.items = number("Items", 0, 10**6, 0, lowest_means=f"Up to {DEFAULT_ITEMS}", step=10)
        form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        for control in (chosen, self.name, self.raters, self.items):
            form.addRow(control.accessibleName(), control)
        chosen.currentTextChanged.connect(lambda text: self.name.setPlaceholderText(naming(text)))
        self.name.setPlaceholderText(naming(chosen.currentText()))
        self.arrange(column(label(about, "muted", wrap=True), form, spacing=12))
        self.setMinimumWidth(560)
        self.finished.connect(lambda: context.tasks.abandon("ready study"))

    def accept(self) -> None:
        """Only once the study is there."""
        if self._is_made:
            super().accept()

    def act(self) -> None:
        name, raters = self.name.text().strip() or self.name.placeholderText(), self.raters.text().split(",")
        asked = (self.chosen.currentData(), name, [each for each in raters if each.strip()], self.items.value() or None)
        self.confirm.setEnabled(False)
        self._context.background(
            "Creating the study",
            lambda project, progress: self._create(project, *asked, progress),
            self._made,
            self._failed,
            "ready study",
        )

    def _failed(self, error: BaseException) -> None:
        say(self.problem, messages.explain(error))
        self.confirm.setEnabled(True)

    def _made(self, made: tuple[Study, Sequence[str]]) -> None:
        self._is_made = True
        self.accept()
        self._context.choose_study(made[0].name)
        self._context.go("Studies")
        self._context.announce()
        if made[1]:
            messages.inform(self._context.window, f"Created {quoted(made[0].name)}.", made[1])
