"""How each rater is doing, and what can be done about it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from earwitness.domain.estimate import Estimate, decimal
from earwitness.domain.progress import Progress
from earwitness.domain.studies.study import Study
from earwitness.domain.team.rater_quality import RaterQuality
from earwitness.ui.context import Context
from earwitness.ui.housekeeping.list_actions import Entry, ListActions
from earwitness.ui.team.checks import ChecksDialog
from earwitness.ui.team.roster import ExcludeDialog, ReassignDialog, add_rater
from earwitness.ui.widgets import choosers
from earwitness.ui.widgets.basic import STRETCH, button, choice, column, fill, grid, label, refill, row, say, tick
from earwitness.ui.widgets.messages import offer_to_open, reporting_errors
from earwitness.workflows.project import Project
from earwitness.workflows.team import housekeeping, roster
from earwitness.workflows.team.hub import lots

_HEADINGS = ("Rater", "Done", "Median time", "Gold", "Repeats", "α with the rest", "Leniency", "Look at")
_FEW = 12  # raters, who need no filter
_LEGEND = (
    "Gold and repeats count matching answers, on all criteria. Leniency is how much higher they rate than "
    "the others, on the same items."
)


def _members(study: Study, project: Project, progress: Progress) -> list[RaterQuality]:
    from earwitness.workflows.team import quality  # The statistics load off the interface thread.

    return quality.of(project, study, progress)


def _signed(estimate: Estimate | None) -> str:
    if estimate is None or estimate.value is None:
        return "–"
    sign = "+" if round(estimate.value, 2) > 0 else ""
    return sign + decimal(estimate.value)


def _cells(member: RaterQuality, criterion: str) -> tuple[str, ...]:
    """Returns a rater's row, in the order of `_HEADINGS`."""
    concerns = ["Excluded"] if member.excluded else []
    if member.failed_gold:
        concerns.append("Failed gold")
    for sign in member.signs:
        kind, _, _ = sign.partition(":")
        if kind not in concerns:
            concerns.append(kind)
    return (
        member.name,
        f"{member.tally.done:,} of {member.tally.total:,}",
        "–" if member.median_seconds is None else f"{member.median_seconds:.0f} s",
        str(member.gold),
        str(member.repeats),
        member.agreement[criterion].figure if criterion in member.agreement else "–",
        _signed(member.leniency.get(criterion)),
        ", ".join(concerns),
    )


class RatersTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._loaded: Study | None = None
        self._everyone: list[RaterQuality] = []
        self.members: list[RaterQuality] = []  # those that are listed
        self.table = grid("Raters", _HEADINGS)
        self._actions = ListActions(context, self.table, housekeeping)
        self.criterion = choice("Criterion")
        self.about = label(look="muted", wrap=True)
        self.signs = label(look="caution", wrap=True)
        self._exclude = button("Exclude…", lambda: self._with_rater(self._toggle_exclusion))
        self.criterion.setMinimumWidth(200)
        self.criterion.currentIndexChanged.connect(self._fill)
        self.table.currentCellChanged.connect(self._describe)
        self._pay = button("Payment list…", self._save_payments)
        self.crowd = label(wrap=True)
        self.only_concerns = tick("Only those to look at")
        self.only_concerns.toggled.connect(self._fill)
        tools = row(
            button("Add rater…", lambda: add_rater(context, self._study)),
            button(
                "Reassign…", lambda: self._with_rater(lambda m: ReassignDialog(context, self._study, m.name).open())
            ),
            self._exclude,
            STRETCH,
            self._pay,
            button("Practice and gold…", lambda: ChecksDialog(context, self._study).open()),
        )
        top = row((label(_LEGEND, "small", wrap=True), 1), self.only_concerns, self.criterion)
        self.setLayout(
            column(self.crowd, top, (self.table, 1), self.about, self.signs, tools, margins=(14, 12, 14, 12))
        )
        self.signs.hide()

    @property
    def _study(self) -> Study:
        assert self._loaded is not None
        return self._loaded

    def load(self, study: Study) -> None:
        """Compares a study's raters in the background, and lists them."""
        if self._loaded != study:
            self._show([])
        self._loaded = study
        self._pay.setVisible(lots.crowd_of(self._context.project, study) is not None)
        refill(self.criterion, ((c.label, c.name) for c in study.rubric.criteria if c.level))
        self._context.background(
            "Comparing raters", lambda project, progress: _members(study, project, progress), self._show, key="team"
        )

    def _show(self, members: list[RaterQuality]) -> None:
        self._everyone = members
        failed = sum(member.failed_gold for member in members)
        say(self.crowd, f"{failed:,} of the crowd failed the gold items." if failed else "")
        self.only_concerns.setVisible(len(members) > _FEW or self.only_concerns.isChecked())
        self._fill()

    def _fill(self) -> None:
        self.members = self._everyone
        if self.only_concerns.isChecked():
            self.members = [each for each in self._everyone if each.failed_gold or each.signs or each.excluded]
        criterion = self.criterion.currentData()
        archived = housekeeping.archived_names(self._context.project)
        self._actions.entries = [Entry(each.name, each.name in archived, may_join=True) for each in self.members]
        fill(self.table, [_cells(member, criterion) for member in self.members])
        self._describe()

    @property
    def _chosen(self) -> RaterQuality | None:
        return self.members[self.table.currentRow()] if 0 <= self.table.currentRow() < len(self.members) else None

    def _describe(self) -> None:
        member = self._chosen
        about = ""
        signs = []
        if member:
            name = self.criterion.currentData()
            figures = {"α with the rest": member.agreement.get(name), "leniency": member.leniency.get(name)}
            told = "; ".join(f"{what} {figure}" for what, figure in figures.items() if figure)
            if told:
                about = f"{member.name}, on {self.criterion.currentText()}: {told}."
            if member.excluded:
                signs.append(f"Excluded: {member.excluded}")
            if member.failed_gold:
                signs.append(f"Failed gold: {member.gold} answers match, which is under the crowd's pass mark.")
            signs += member.signs
        self.about.setText(about)
        say(self.signs, "\n".join(signs))
        self._exclude.setText("Take back in" if member and member.excluded else "Exclude…")

    def _with_rater(self, action: Callable[[RaterQuality], object]) -> None:
        if self._chosen:
            with reporting_errors(self):
                action(self._chosen)

    def _toggle_exclusion(self, member: RaterQuality) -> None:
        if member.excluded:
            roster.exclude(self._context.project, self._study, member.name, None, self._context.person)
            self._context.announce()
        else:
            ExcludeDialog(self._context, self._study, member.name).open()

    def _save_payments(self) -> None:
        context = self._context
        study = self._study
        suggestion = context.folder / "Payments.csv"
        path = choosers.file_to_save(self, "Save the list for payment", "Spreadsheet (*.csv)", suggestion)
        if path is None:
            return

        def work(project: Project, progress: Progress) -> str:
            from earwitness.workflows.team.hub import payments

            found, warnings = payments.export(project, study, path, progress)
            return "\n\n".join([payments.summary(found), *warnings[:4]])

        context.background(
            "Listing the crowd", work, lambda said: offer_to_open(self, f"Wrote {path.name}: {said}", path)
        )
