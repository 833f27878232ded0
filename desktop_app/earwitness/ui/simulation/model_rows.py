"""Choosing a model for each role, and a run's limits."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from earwitness.domain.errors import InputError
from earwitness.domain.judges.calls import DEFAULT_TIMEOUT, MOST_CONCURRENT, Limits
from earwitness.domain.rating.values import as_number
from earwitness.domain.simulation.simulation import Model
from earwitness.ui.context import Context
from earwitness.ui.judges.connections import ConnectionDialog
from earwitness.ui.widgets.basic import STRETCH, button, choice, field, holding, label, number, refill, row
from earwitness.ui.widgets.messages import reporting_errors
from earwitness.workflows.judges import connections
from earwitness.workflows.judges.model_work import Access


class ModelRows(QObject):
    """Adds its rows to a form. `roles` has what a blank name means for each, where it may be left blank."""

    edited = Signal()

    def __init__(self, dialog: QWidget, context: Context, form: QFormLayout, roles: Mapping[str, str]) -> None:
        super().__init__(dialog)
        self._dialog = dialog
        self._context = context
        self._optional = {role for role in roles if roles[role]}
        self.connections = {role: choice(f"{role}: connection") for role in roles}
        self.names = {role: field(f"{role}: model", blank or "Model") for role, blank in roles.items()}
        self.rows = {role: holding(row((self.connections[role], 1), (self.names[role], 1))) for role in roles}
        self.temperature = field("Temperature", "The server's")
        self.max_tokens = number("Longest reply", 0, 10**7, 0, " tokens", "No limit", step=100)
        self.concurrency = number("Calls at once", 1, MOST_CONCURRENT, context.settings.concurrency)
        self.timeout = number("Wait for a reply", 1, 86400, DEFAULT_TIMEOUT, " s", step=30)
        self.budget = number("Budget", 0, 2 * 10**9, 0, " tokens", "No limit", step=50_000)
        for role, line in self.rows.items():
            form.addRow(role, line)
            self.names[role].textChanged.connect(self.edited)
            self.connections[role].activated.connect(lambda _, role=role: self._suggest(role))
        form.addRow("Temperature", row((self.temperature, 1), label("Longest reply", "muted"), (self.max_tokens, 1)))
        form.addRow("Calls at once", row((self.concurrency, 1), label("Timeout", "muted"), (self.timeout, 1)))
        form.addRow("Budget", row((self.budget, 1), STRETCH, button("Connections…", self._set_up)))
        self.temperature.textChanged.connect(self.edited)
        self.max_tokens.valueChanged.connect(self.edited)
        self._offer()

    @property
    def access(self) -> Access:
        """The limits, and the connection of each role that has a model."""
        chosen = []
        for role, box in self.connections.items():
            if self._saved and self.names[role].text().strip() and self.rows[role].isEnabled():
                chosen.append(self._saved[box.currentIndex()])
        limits = Limits(self.concurrency.value(), self.budget.value() or None, self.timeout.value())
        return Access(limits, tuple(chosen))

    def model(self, role: str) -> Model:
        """Returns the model for a role, or raises `InputError` if the form cannot give one."""
        url = self._url(role)
        typed = self.temperature.text().strip()
        if typed and as_number(typed) is None:
            raise InputError("The temperature must be a number, or blank for the server's own.")
        return Model(url, self.names[role].text(), as_number(typed), self.max_tokens.value() or None)

    def embedder(self, role: str) -> Model | None:
        """Returns the embedding model for a role, or None if it is left blank."""
        name = self.names[role].text()
        return Model(self._url(role), name) if name.strip() else None

    def _url(self, role: str) -> str:
        if not self._saved:
            raise InputError("There is no connection yet. Choose Connections… to say where the model is served.")
        return self._saved[self.connections[role].currentIndex()].base_url

    def _offer(self, name: str = "") -> None:
        self._saved = connections.saved()
        for role, box in self.connections.items():
            refill(box, ((each.name, None) for each in self._saved))
            if not self.names[role].text():
                box.setCurrentIndex(max(box.findText(name), 0))
                self._suggest(role)
        self.edited.emit()

    def _suggest(self, role: str) -> None:
        if self._saved and role not in self._optional:
            connection = self._saved[self.connections[role].currentIndex()]
            self.names[role].setText(connection.model or self.names[role].text())
        self.edited.emit()

    def _set_up(self) -> None:
        with reporting_errors(self._dialog):
            ConnectionDialog(self._dialog, self._context.tasks, "", self._offer).open()
