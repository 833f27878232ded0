"""Alpha and its interval for each criterion: the one chart code for the window and the reports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.colours import LIGHT, Colours
from earwitness.domain.estimate import RELIABLE, TENTATIVE, Estimate
from earwitness.domain.judges.can_stand_in import Verdict
from earwitness.reports.charts import TIGHT_ROW, WIDTH
from earwitness.reports.drawing import Drawing, printable, write
from earwitness.reports.wording import AFTER_DISCUSSION, reading

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In pixels.
_TOP = 24
_ROW = 36
_BOTTOM = 26
_RIGHT = 270
_LINE = 18  # the height of each judge, where several are shown
_NAMES = 130  # the width of their names

_MOST_LINES = 12
_READING = 70  # the further width that a range of readings needs
_SHAPES = "sD^vP"  # one for each judge that the chart has room for; the tables have them all
MOST_JUDGES = len(_SHAPES)


@dataclass(frozen=True)
class Chart:
    """The chart as SVG, with the measures that the window needs in order to find its rows."""

    svg: str
    width: int
    height: int
    row_height: int
    top: int = _TOP


def _drawing(
    analysis: Analysis, judges: Sequence[str], colours: Colours, width: int, row: int
) -> tuple[Drawing, Chart]:
    if len(judges) > 1:
        row = _LINE * (len(judges) + 1) + 12
    size = Chart("", width, _TOP + row * len(analysis.criteria) + _BOTTOM, row)
    return Drawing(width, size.height, lambda axes: _Forest(axes, analysis, judges, colours, size).draw()), size


def forest_drawing(analysis: Analysis) -> Drawing:
    """Returns the chart for a report. Several judges are left to their table if they would make it long."""
    judges = analysis.judges[-MOST_JUDGES:]
    has_people = any(result.alpha.value is not None for result in analysis.criteria)
    if len(judges) > 1 and has_people and (len(judges) + 1) * len(analysis.criteria) > _MOST_LINES:
        judges = []
    needs_room = any(result.after_discussion for result in analysis.criteria)
    return _drawing(analysis, judges, LIGHT, WIDTH, _ROW if needs_room else TIGHT_ROW + 5 * len(judges))[0]


def forest_chart(analysis: Analysis, colours: Colours, width: int, font: str, only_judge: str = "") -> Chart:
    """Returns the chart for the window, with every judge that fits or with only one."""
    judges = [only_judge] if only_judge else analysis.judges[-MOST_JUDGES:]
    drawing, size = _drawing(analysis, judges, colours, width, _ROW)
    return replace(size, svg=drawing.svg(font))


def _lowest(analysis: Analysis, judges: Sequence[str]) -> float:
    """Returns the lowest value that is drawn, or 0 if none is below it."""
    lowest = 0.0
    for result in analysis.criteria:
        for alpha in (result.alpha, *(judge.alpha for judge in result.judges if judge.name in judges)):
            low = alpha.value if alpha.low is None else alpha.low
            if low is not None:
                lowest = min(lowest, low)
    return lowest


class _Forest:
    """Draws the criteria's names on the left, their intervals in the middle, and columns of text on the right."""

    def __init__(self, axes: "Axes", analysis: Analysis, judges: Sequence[str], colours: Colours, size: Chart) -> None:
        self._axes = axes
        self._criteria = analysis.criteria
        self._judges = judges
        self._colours = colours
        self._size = size
        self._labels = [printable(result.label, 28) for result in analysis.criteria]
        longest = max(map(len, self._labels), default=0)
        if any(result.after_discussion for result in analysis.criteria):
            longest = max(longest, len(AFTER_DISCUSSION) - 4)  # It is in smaller type.
        self._left = 34 + 7.6 * longest
        self._right = size.width - _RIGHT
        if len(judges) > 1:
            self._right -= _NAMES - 70
        elif not judges:
            self._right -= _READING
        lowest = _lowest(analysis, judges)
        self._step = 0.2 if lowest > -0.4 else 0.5
        self._start = math.floor(lowest / self._step) * self._step

    def draw(self) -> None:
        self._grid()
        self._headings()
        for row, (result, label) in enumerate(zip(self._criteria, self._labels, strict=True)):
            y = _TOP + self._size.row_height * (row + 0.5)
            if result.after_discussion:
                write(self._axes, 6, y - 7, label, self._colours.ink)
                write(self._axes, 6, y + 9, AFTER_DISCUSSION, self._colours.caution, 11)
            else:
                write(self._axes, 6, y, label, self._colours.ink)
            if not self._judges:
                self._people_alone(result, y)
            elif len(self._judges) == 1:
                self._with_one_judge(result, y)
            else:
                self._with_several_judges(result, y)

    def _x(self, value: float) -> float:
        return self._left + (value - self._start) / (1 - self._start) * (self._right - self._left)

    def _grid(self) -> None:
        muted = self._colours.muted
        bottom = self._size.height - _BOTTOM
        for tick in range(round(self._start / self._step), round(1 / self._step) + 1):
            value = tick * self._step
            x = self._x(value)
            self._axes.plot([x, x], [_TOP, bottom], color=self._colours.line, linewidth=1)
            write(self._axes, x, self._size.height - 12, f"{value:.1f}".replace("-", "−"), muted, 12, "center")
        has_room = (self._right - self._left) / (1 - self._start) > 260
        nudge = 14 if has_room else 0
        thresholds = ((TENTATIVE, "tentative", "right", nudge), (RELIABLE, "reliable", "left", -nudge))
        for value, name, align, shift in thresholds:
            x = self._x(value)
            self._axes.plot([x, x], [_TOP - 4, bottom], color=muted, linewidth=0.8, dashes=(3, 4))
            write(self._axes, x + shift, 10, name, muted, 11, align)

    def _headings(self) -> None:
        if not self._judges:
            headings = {24: "α", 78: "95% interval", 196: "Reading"}
        elif len(self._judges) == 1:
            headings = {20: "● Raters", 84: "■ Judge", 148: "Judge's verdict"}
        else:
            headings = {20: "Who", 24 + _NAMES: "α", 78 + _NAMES: "Judge's verdict"}
        keys = {"● Raters": self._colours.people, "■ Judge": self._colours.caution}
        for offset, heading in headings.items():
            self._cell(offset, 10, heading, keys.get(heading, self._colours.muted), 12)

    def _people_alone(self, result: CriterionResult, y: float) -> None:
        alpha = result.alpha
        self._mark(alpha, y, "o", self._colours.people)
        self._cell(24, y, _figure(alpha), self._colours.ink)
        interval = alpha.interval
        if not interval and alpha.value is not None:
            interval = "none"
        self._cell(78, y, interval, self._colours.muted, 13)
        self._cell(196, y, reading(alpha), self._tone(reading(alpha)), 13)

    def _with_one_judge(self, result: CriterionResult, y: float) -> None:
        judges = [judge for judge in result.judges if judge.name in self._judges]
        apart = self._size.row_height / 6
        self._mark(result.alpha, y - apart if judges else y, "o", self._colours.people)
        self._cell(24, y, _figure(result.alpha), self._colours.ink)
        for judge in judges:
            self._mark(judge.alpha, y + apart, "s", self._colours.caution)
            self._cell(88, y, _figure(judge.alpha), self._colours.ink)
            self._cell(148, y, judge.verdict_label, self._tone(judge.verdict_label), 13)

    def _with_several_judges(self, result: CriterionResult, middle: float) -> None:
        top = middle - _LINE * len(self._judges) / 2
        self._cell(20, top, "Raters", self._colours.people, 13)
        self._mark(result.alpha, top, "o", self._colours.people)
        self._cell(24 + _NAMES, top, _figure(result.alpha), self._colours.ink, 13)
        by_name = {judge.name: judge for judge in result.judges}
        for line, (name, shape) in enumerate(zip(self._judges, _SHAPES, strict=False), 1):
            if judge := by_name.get(name):
                y = top + _LINE * line
                self._cell(20, y, printable(name, 18), self._colours.caution, 13)
                self._mark(judge.alpha, y, shape, self._colours.caution)
                self._cell(24 + _NAMES, y, _figure(judge.alpha), self._colours.ink, 13)
                self._cell(78 + _NAMES, y, judge.verdict_label, self._tone(judge.verdict_label), 13)

    def _mark(self, alpha: Estimate, y: float, shape: str, colour: str) -> None:
        if alpha.value is None:
            return
        if alpha.low is not None and alpha.high is not None:
            self._axes.plot([self._x(alpha.low), self._x(alpha.high)], [y, y], color=colour, linewidth=2)
        size = 8 if len(self._judges) < 2 else 6
        self._axes.plot([self._x(alpha.value)], [y], shape, color=colour, markersize=size)

    def _cell(self, offset: int, y: float, words: str, colour: str, size: float = 14) -> None:
        """Writes in the columns to the right of the intervals."""
        write(self._axes, self._right + offset, y, words, colour, size)

    def _tone(self, words: str) -> str:
        """Returns the colour of a reading or a verdict."""
        tones = {
            "Reliable": self._colours.good,
            "Tentative to reliable": self._colours.caution,
            "Tentative": self._colours.caution,
            "Low": self._colours.bad,
            Verdict.CAN_STAND_IN.label: self._colours.good,
            Verdict.WORSE.label: self._colours.bad,
        }
        return tones.get(words, self._colours.muted)


def _figure(alpha: Estimate) -> str:
    return "–" if alpha.value is None else alpha.figure
