"""An open project: the sidebar and its pages."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from earwitness.ui.context import Context
from earwitness.ui.deferred import Deferred
from earwitness.ui.page import Page
from earwitness.ui.team.hub.notices import HubNotices
from earwitness.ui.team.sending_back import PacketBar
from earwitness.ui.widgets.basic import column, label, row
from earwitness.ui.widgets.messages import reporting_errors
from earwitness.ui.window.sidebar import Sidebar
from earwitness.ui.window.tour import Tour

PAGE_CLASSES = {
    "Transcripts": Deferred("transcripts.page:TranscriptsPage"),
    "Studies": Deferred("studies.page:StudiesPage"),
    "Rate": Deferred("rating.page:RatePage"),
    "Verify": Deferred("verify.page:VerifyPage"),
    "Team": Deferred("team.page:TeamPage"),
    "Adjudicate": Deferred("team.adjudicate_page:AdjudicatePage"),
    "Passages": Deferred("passages.page:PassagesPage"),
    "Agreement": Deferred("agreement.page:AgreementPage"),
    "Judges": Deferred("judges.page:JudgesPage"),
    "Datasets": Deferred("datasets.page:DatasetsPage"),
    "Simulate": Deferred("simulation.page:SimulatePage"),
}
_LINK_BAR = Deferred("team.hub.link_bar:LinkBar")


class Workspace(QWidget):
    """The sidebar, the bars above the page, and whichever page is in view."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.sidebar = Sidebar(context)
        self.current = ""
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        notice = label(context.project.notice, "notice", wrap=True) if context.project.notice else None
        self.packet_bar: QWidget | None = None
        if context.project.packet:
            self.packet_bar = _LINK_BAR(context) if context.is_linked else PacketBar(context)
        self.hub_notices = None if context.project.packet else HubNotices(context)
        self.tour = Tour(context) if context.project.is_sample else None
        above = [bar for bar in (self.packet_bar, notice, self.hub_notices, self.tour) if bar is not None]
        self.setLayout(row(self.sidebar, (column(*above, (self._stack, 1), spacing=0), 1), spacing=0))
        self.sidebar.setVisible(self.packet_bar is None)
        context.changed.connect(self._refresh)
        context.page_wanted.connect(self.show_page)
        context.erased.connect(self._forget)
        self.sidebar.refresh()

    @property
    def page(self) -> Page:
        return self._pages[self.current]

    def show_page(self, name: str) -> None:
        """Leaves the page in view, and shows this one up to date."""
        if self.current:
            self.page.leave()
        if name not in self._pages:  # Built on first use, to keep starting quick.
            self._pages[name] = PAGE_CLASSES[name](self.context)
            self._pages[name].setContentsMargins(22, 14, 22, 12)
            self._stack.addWidget(self._pages[name])
        self.current = name
        self._stack.setCurrentWidget(self.page)
        self.sidebar.mark(name)
        with reporting_errors(self):
            self.page.refresh()
        self.page.take_focus()

    def _forget(self) -> None:
        """Drops pages after an erasure. These keep text in view for as long as they think that it cannot change."""
        for name in {
            "Transcripts",
            "Rate",
            "Team",
            "Adjudicate",
            "Passages",
            "Agreement",
            "Judges",
            "Simulate",
        } & self._pages.keys():
            page = self._pages.pop(name)
            self._stack.removeWidget(page)
            page.deleteLater()
            if name == self.current:
                self.current = ""
                self.show_page(name)

    def _refresh(self) -> None:
        with reporting_errors(self):
            self.sidebar.refresh()
            self.page.refresh()
