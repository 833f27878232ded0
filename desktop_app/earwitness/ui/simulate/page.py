"""Simulating interviews, and scoring the interviewers."""

from PySide6.QtWidgets import QStackedWidget, QTabBar

from earwitness.ui.card.tab import CardTab
from earwitness.ui.card.validity import ValidityTab
from earwitness.ui.context import Context, Page
from earwitness.ui.messages import reporting_errors
from earwitness.ui.simulate.runs import RunsTab
from earwitness.ui.simulate.settings import SettingsTab
from earwitness.ui.widgets import STRETCH, button, column, label, row


class SimulatePage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.runs, self.settings = RunsTab(context, self._show_card), SettingsTab(context)
        self.card, self.validity = CardTab(context), ValidityTab(context)
        self.tabs, self._stack = QTabBar(), QStackedWidget()
        self._tabs: dict[str, RunsTab | SettingsTab | CardTab | ValidityTab] = {
            "Runs": self.runs,
            "Settings": self.settings,
            "Report card": self.card,
            "Predictive validity": self.validity,
        }
        self.tabs.setAccessibleName("Parts of the Simulate page")
        self.tabs.setDrawBase(False)
        for name, tab in self._tabs.items():
            self.tabs.addTab(name)
            self._stack.addWidget(tab)
        self.tabs.currentChanged.connect(self.refresh)
        top = row(label("Simulate", "title"), 14, self.tabs, STRETCH, button("New run…", self._new_run, "primary"))
        self.setLayout(column(top, (self._stack, 1), spacing=12))
        self.setFocusProxy(self.tabs)

    def refresh(self) -> None:
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        with reporting_errors(self):
            self._tabs[self.tabs.tabText(self.tabs.currentIndex())].refresh()

    def _new_run(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.runs.new_run(self.settings.names.currentText())

    def _show_card(self, dataset: str) -> None:
        self.card.datasets.choose_like(dataset)
        self.tabs.setCurrentIndex(self._stack.indexOf(self.card))
