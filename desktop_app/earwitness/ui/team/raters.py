"""How each rater is doing, and what can be done about it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from earwitness.domain.estimate import Estimate, decimal
from earwitness.domain.progress import Progress
from earwitness.domain.studies.study import Study
from earwitness.domain.team.rater_quality import Member
from earwitness.ui.context import Context
from earwitness.ui.team.checks import ChecksDialog
from earwitness.ui.team.roster import ExcludeDialog, ReassignDialog, add_rater
from earwitness.ui.widgets.basic import STRETCH, button, choice, column, fill, grid, label, refill, row, say
from earwitness.ui.widgets.messages import reporting_errors
from earwitness.workflows.project import Project
from earwitness.workflows.team import roster

_HEADINGS = ("Rater", "Done", "Median time", "Gold", "Repeats", "α with the rest", "Leniency", "Look at")
_LEGEND = (
    "Gold and repeats count matching answers, on all criteria. Leniency is how much higher they rate than "
    "the others, on "
    "the same items."
)


def _members(study: Study, project: Project, progress: Progress) -> list[Member]:
    from earwitness.workflows.team import quality  # The statistics load off the interface thread.

    return quality.of(project, study, progress)


def _signed(estimate: Estimate | None) -> str:
    return (
        "–"
        if estimate is None or estimate.value is None
        else "+" * (round(estimate.value, 2) > 0) + decimal(estimate.value)
    )


class RatersTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._study, self.members = context, list[Study](), list[Member]()
        self.table, self.criterion = grid("Raters", _HEADINGS), choice("Criterion")
        self.about, self.signs = label(look="muted", wrap=True), label(look="caution", wrap=True)
        self._exclude = button("Exclude…", lambda: self._with_rater(self._toggle_exclusion))
        self.criterion.setMinimumWidth(200)
        self.criterion.currentIndexChanged.connect(self._fill)
        self.table.currentCellChanged.connect(self._describe)
        tools = row(
            button("Add rater…", lambda: add_rater(context, self._study[0])),
            button(
                "Reassign…", lambda: self._with_rater(lambda m: ReassignDialog(context, self._study[0], m.name).open())
            ),
            self._exclude,
            STRETCH,
            button("Practice and gold…", lambda: ChecksDialog(context, self._study[0]).open()),
        )
        top = row((label(_LEGEND, "small", wrap=True), 1), self.criterion)
        self.setLayout(column(top, (self.table, 1), self.about, self.signs, tools, margins=(14, 12, 14, 12)))
        self.signs.hide()

    def load(self, study: Study) -> None:
        if self._study != [study]:
            self._show([])
        self._study = [study]
        refill(self.criterion, ((c.label, c.name) for c in study.rubric.criteria if c.level))
        self._context.background(
            "Comparing raters", lambda project, progress: _members(study, project, progress), self._show, key="team"
        )

    def _show(self, members: list[Member]) -> None:
        self.members = members
        self._fill()

    def _fill(self) -> None:
        name = self.criterion.currentData()
        rows = [
            (
                *(
                    m.name,
                    f"{m.tally.done:,} of {m.tally.total:,}",
                    "–" if m.median_seconds is None else f"{m.median_seconds:.0f} s",
                ),
                *(
                    str(m.gold),
                    str(m.repeats),
                    m.agreement[name].figure if name in m.agreement else "–",
                    _signed(m.leniency.get(name)),
                ),
                ", ".join(
                    dict.fromkeys([*["Excluded"] * bool(m.excluded), *(sign.partition(":")[0] for sign in m.signs)])
                ),
            )
            for m in self.members
        ]
        fill(self.table, rows)
        self._describe()

    @property
    def _chosen(self) -> Member | None:
        return self.members[self.table.currentRow()] if 0 <= self.table.currentRow() < len(self.members) else None

    def _describe(self) -> None:
        member, name = self._chosen, self.criterion.currentData()
        figures = (
            {"α with the rest": member.agreement.get(name), "leniency": member.leniency.get(name)} if member else {}
        )
        told = "; ".join(f"{what} {figure}" for what, figure in figures.items() if figure)
        self.about.setText(f"{member.name}, on {self.criterion.currentText()}: {told}." if member and told else "")
        say(
            self.signs,
            "\n".join([*[f"Excluded: {member.excluded}"] * bool(member.excluded), *member.signs]) if member else "",
        )
        self._exclude.setText("Take back in" if member and member.excluded else "Exclude…")

    def _with_rater(self, action: Callable[[Member], object]) -> None:
        if self._chosen:
            with reporting_errors(self):
                action(self._chosen)

    def _toggle_exclusion(self, member: Member) -> None:
        if member.excluded:
            roster.exclude(self._context.project, self._study[0], member.name, None, self._context.person)
            self._context.announce()
        else:
            ExcludeDialog(self._context, self._study[0], member.name).open()
