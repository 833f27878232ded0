"""A judge's settings and a run's limits, as a form."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from earwitness.domain.errors import InputError
from earwitness.domain.judges.calls import DEFAULT_TIMEOUT, MOST_CONCURRENT, Limits
from earwitness.domain.judges.connection import Connection, host_of
from earwitness.domain.judges.judge import MOST_REPEATS, JudgeSettings, Scope, Style
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.studies.study import Study, StudyKind, Unit
from earwitness.ui.context import Context
from earwitness.ui.judges.connections import ConnectionDialog
from earwitness.ui.widgets.basic import button, choice, field, form_layout, label, number, refill, row
from earwitness.ui.widgets.messages import reporting_errors
from earwitness.workflows.judges import connections, judges
from earwitness.workflows.judges.judge_orders import JudgeOrder

STYLES = [("Standard, with reasons", Style.STANDARD.value), ("Compact, for small models", Style.COMPACT.value)]


def _scopes(study: Study) -> list[tuple[str, str]]:
    found = [("The study's items", Scope.TUNING)]
    if study.plan.test_percent:
        found = [("The tuning items", Scope.TUNING), ("The test split", Scope.TEST), ("Both", Scope.STUDY)]
    has_a_dataset = study.plan.kind is not StudyKind.FROM_TABLE and not study.plan.kind.has_prepared_items
    if has_a_dataset and study.plan.unit is not Unit.PAIR:
        found.append(("The whole dataset", Scope.DATASET))
    return [(text, scope.value) for text, scope in found]


class JudgeForm(QWidget):
    """The fields that define a judge and its run. The dialog places the prompt's field itself."""

    edited = Signal()

    def __init__(self, context: Context, study: Study, resumed: str = "") -> None:
        super().__init__()
        self._context = context
        self._study = study
        self._connections: list[Connection] = []
        offered = judges.listed_judges(context.project, also=resumed)
        self._judges = {judge.rater.name: judge.settings for judge in offered if judge.settings}
        self.judge = choice("Judge", [("A new judge", ""), *((name, name) for name in self._judges)])
        self.name = field("Name")
        self.model = field("Model", "As the server names it")
        self.connection = choice("Connection")
        self.style_choice = choice("Style", STYLES)
        self.scope = choice("Items", _scopes(study))
        self.temperature = field("Temperature", "The server's")
        self.max_tokens = number("Longest reply", 0, 10**7, 0, " tokens", "No limit", step=500)
        self.repeats = number("Runs on each item", 1, MOST_REPEATS, 1, " times", "Once")
        self.concurrency = number("Calls at once", 1, MOST_CONCURRENT, context.settings.concurrency)
        self.timeout = number("Wait for a reply", 1, 86400, DEFAULT_TIMEOUT, " s", step=30)
        self.budget = number("Budget", 0, 2 * 10**9, 0, " tokens", "No limit", step=50_000)
        self.prompt = QPlainTextEdit()  # The dialog places it.
        self.prompt.setAccessibleName("Prompt")
        self.prompt.setTabChangesFocus(True)

        form = form_layout()
        self.setLayout(form)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Judge", self.judge)
        form.addRow("Connection", row((self.connection, 1), button("Set up…", self._set_up)))
        form.addRow("Model", self.model)
        form.addRow("Call the judge", self.name)
        form.addRow("Style", self.style_choice)
        form.addRow("Temperature", self.temperature)
        form.addRow("Longest reply", self.max_tokens)
        form.addRow(label("Any change above, or to the prompt, makes a new judge.", "small"))
        form.addRow("Items", row((self.scope, 2), (self.repeats, 1)))
        form.addRow("Calls at once", row((self.concurrency, 1), label("Timeout", "muted"), (self.timeout, 1)))
        form.addRow("Budget", self.budget)

        self.judge.activated.connect(lambda _: self.start_from(self.judge.currentData()))
        self.style_choice.activated.connect(self._style_chosen)
        self.connection.activated.connect(self._connection_chosen)
        for text in (self.name, self.model, self.temperature, self.prompt):
            text.textChanged.connect(self.edited)
        self.scope.currentIndexChanged.connect(self.edited)
        for spin in (self.max_tokens, self.repeats):
            spin.valueChanged.connect(self.edited)

    def start_from(self, judge: str) -> None:
        """Fills the form from the judge of this name, or with the defaults if there is none."""
        known = self._judges.get(judge)
        settings = known or JudgeSettings("", "", judges.default_prompt())
        self.judge.setCurrentIndex(self.judge.findData(judge) if known else 0)
        self._offer_connections(base_url=settings.base_url)
        self.name.setText(judge if known else "")
        usual_model = self._connections[0].model if self._connections else ""
        self.model.setText(settings.model or usual_model)
        self.temperature.setText(cell_text(settings.temperature))
        self.max_tokens.setValue(settings.max_tokens or 0)
        self.style_choice.setCurrentIndex(self.style_choice.findData(settings.style.value))
        self._examples = settings.examples
        self._show_prompt(settings.prompt)

    def _show_prompt(self, prompt: str) -> None:
        self.prompt.setPlainText(prompt)
        self._given_prompt = prompt
        self._shown_prompt = self.prompt.toPlainText()  # Qt changes some characters.
        self.edited.emit()

    @property
    def usual_prompt(self) -> str:
        """The prompt that the chosen style has unless it is edited."""
        return judges.default_prompt(Style(self.style_choice.currentData()))

    def _style_chosen(self) -> None:
        if self.prompt.toPlainText() in map(judges.default_prompt, Style):
            self._show_prompt(self.usual_prompt)
        self.edited.emit()

    @property
    def has_own_prompt(self) -> bool:
        """Whether the prompt has been edited into something other than the default."""
        return self.prompt.toPlainText() not in (self._shown_prompt, self.usual_prompt)

    def chosen(self) -> tuple[JudgeOrder, Connection]:
        """Returns the run that the form describes and its connection, or raises to say what is missing."""
        if not self._connections:
            raise InputError("There is no connection yet. Choose Set up… to say where the model is served.")
        connection = self._connections[self.connection.currentIndex()]
        typed = self.temperature.text().strip()
        if typed and as_number(typed) is None:
            raise InputError("The temperature must be a number, or blank for the server's own.")
        if not self.model.text().strip():
            raise InputError("Fill in Model. Set up… and then Test lists those that the server has.")
        prompt = self.prompt.toPlainText()
        if prompt == self._shown_prompt:
            prompt = self._given_prompt
        limit = self.max_tokens.value() or None
        settings = JudgeSettings(connection.base_url, self.model.text(), prompt, as_number(typed), limit)
        settings = replace(settings, style=Style(self.style_choice.currentData()), examples=self._examples)
        scope = Scope(self.scope.currentData())
        return JudgeOrder(self._study, settings, self.name.text(), scope, self.repeats.value()), connection

    def limits(self) -> Limits:
        """Returns the limits on calls at once, on tokens and on waiting."""
        return Limits(self.concurrency.value(), self.budget.value() or None, self.timeout.value())

    def _offer_connections(self, name: str = "", base_url: str = "") -> None:
        self._connections = connections.saved()
        if base_url and all(each.base_url != base_url for each in self._connections):
            self._connections.append(connections.at(base_url))  # The judge was run elsewhere.
        refill(self.connection, ((each.name or host_of(each.base_url), None) for each in self._connections))
        if name:
            fitting = [index for index, each in enumerate(self._connections) if each.name == name]
        else:
            fitting = [index for index, each in enumerate(self._connections) if each.base_url == base_url]
        self.connection.setCurrentIndex(fitting[0] if fitting else 0)

    def _connection_chosen(self) -> None:
        if self._connections:
            self.model.setText(self._connections[self.connection.currentIndex()].model or self.model.text())
        self.edited.emit()

    def _set_up(self) -> None:
        def saved(name: str) -> None:
            self._offer_connections(name)
            self._connection_chosen()

        with reporting_errors(self):
            ConnectionDialog(self, self._context.tasks, self.connection.currentText(), saved).open()
