"""Alpha and its interval for each criterion: the one chart code for the window and the reports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.axes import Axes

from earwitness.domain.agreement.results import Analysis
from earwitness.domain.colours import LIGHT, Colours
from earwitness.domain.estimate import RELIABLE, TENTATIVE, Estimate
from earwitness.domain.judges.can_stand_in import Verdict
from earwitness.reports.charts import WIDTH
from earwitness.reports.drawing import Drawing, printable, write
from earwitness.reports.wording import reading

_TOP, _ROW, _BOTTOM, _RIGHT = 24, 36, 26, 270  # pixels
_LINE, _NAMES = 18, 130  # where several judges are shown: the height of each, and the width of their names
_SHAPES = "sD^vP"  # one for each judge that the chart has room for; the tables have them all


@dataclass(frozen=True)
class Chart:
    svg: str
    width: int
    height: int
    row_height: int
    top: int = _TOP


def _drawing(analysis: Analysis, colours: Colours, width: int, only_judge: str) -> tuple[Drawing, Chart]:
    judges = [only_judge] if only_judge else analysis.judges[-len(_SHAPES) :]
    row_height = _ROW if len(judges) < 2 else _LINE * (len(judges) + 1) + 12
    size = Chart("", width, _TOP + row_height * len(analysis.criteria) + _BOTTOM, row_height)
    return Drawing(width, size.height, lambda axes: _draw(axes, analysis, judges, colours, size)), size


def forest_drawing(analysis: Analysis) -> Drawing:
    return _drawing(analysis, LIGHT, WIDTH, "")[0]


def forest_chart(analysis: Analysis, colours: Colours, width: int, font: str, only_judge: str = "") -> Chart:
    drawing, size = _drawing(analysis, colours, width, only_judge)
    return replace(size, svg=drawing.svg(font))


def _draw(axes: Axes, analysis: Analysis, judges: Sequence[str], colours: Colours, size: Chart) -> None:
    labels, height = [printable(result.label, 28) for result in analysis.criteria], size.height
    left = 34 + 7.6 * max(map(len, labels), default=0)
    right = size.width - _RIGHT - (_NAMES - 70) * (len(judges) > 1)
    judged = [{each.name: each for each in result.judges if each.name in judges} for result in analysis.criteria]
    shown = [result.alpha for result in analysis.criteria] + [each.alpha for row in judged for each in row.values()]
    lows = [alpha.value if alpha.low is None else alpha.low for alpha in shown]
    lowest = min([0, *(low for low in lows if low is not None)])
    step = 0.2 if lowest > -0.4 else 0.5
    start = math.floor(lowest / step) * step

    def x(value: float) -> float:
        return left + (value - start) / (1 - start) * (right - left)

    text = partial(write, axes)
    for tick in range(round(start / step), round(1 / step) + 1):
        axes.plot([x(tick * step)] * 2, [_TOP, height - _BOTTOM], color=colours.line, linewidth=1)
        text(x(tick * step), height - 12, f"{tick * step:.1f}".replace("-", "−"), colours.muted, 12, "center")
    for threshold, name, align, nudge in ((TENTATIVE, "tentative", "right", 14), (RELIABLE, "reliable", "left", -14)):
        axes.plot([x(threshold)] * 2, [_TOP - 4, height - _BOTTOM], color=colours.muted, linewidth=0.8, dashes=(3, 4))
        text(x(threshold) + nudge * ((right - left) / (1 - start) > 260), 10, name, colours.muted, 11, align)
    if not judges:
        headings = {24: "α", 78: "95% interval", 190: "Reading"}
    elif len(judges) == 1:
        headings = {20: "● Raters", 84: "■ Judge", 148: "Judge's verdict"}
    else:
        headings = {20: "Who", 24 + _NAMES: "α", 78 + _NAMES: "Judge's verdict"}
    for offset, heading in headings.items():
        colour = {"●": colours.people, "■": colours.caution}.get(heading[:1], colours.muted)
        text(right + offset, 10, heading, colour, 12)

    def mark(alpha: Estimate, y: float, shape: str, colour: str) -> str:
        if alpha.value is None:
            return "–"
        if alpha.low is not None and alpha.high is not None:
            axes.plot([x(alpha.low), x(alpha.high)], [y, y], color=colour, linewidth=2)
        axes.plot([x(alpha.value)], [y], shape, color=colour, markersize=8 if len(judges) < 2 else 6)
        return alpha.figure

    tones = {"Reliable": colours.good, "Tentative": colours.caution, "Low": colours.bad}
    tones |= {Verdict.CAN_STAND_IN.label: colours.good, Verdict.WORSE.label: colours.bad}
    for row, (result, label, against) in enumerate(zip(analysis.criteria, labels, judged, strict=True)):
        y, alpha = _TOP + size.row_height * (row + 0.5), result.alpha
        text(6, y, label, colours.ink)
        if len(judges) > 1:
            y -= _LINE * len(judges) / 2
            text(right + 20, y, "Raters", colours.people, 13)
            text(right + 24 + _NAMES, y, mark(alpha, y, "o", colours.people), colours.ink, 13)
            for line, (name, shape) in enumerate(zip(judges, _SHAPES, strict=False), 1):
                if judge := against.get(name):
                    at, verdict = y + _LINE * line, judge.verdict_label
                    text(right + 20, at, printable(name, 18), colours.caution, 13)
                    text(right + 24 + _NAMES, at, mark(judge.alpha, at, shape, colours.caution), colours.ink, 13)
                    text(right + 78 + _NAMES, at, verdict, tones.get(verdict, colours.muted), 13)
            continue
        text(right + 24, y, mark(alpha, y - 6 * bool(against), "o", colours.people), colours.ink)
        if not judges:
            text(right + 78, y, alpha.interval or "none" * (alpha.value is not None), colours.muted, 13)
            text(right + 190, y, reading(alpha), tones.get(reading(alpha), colours.muted))
        for judge in against.values():
            text(right + 88, y, mark(judge.alpha, y + 6, "s", colours.caution), colours.ink)
            text(right + 148, y, judge.verdict_label, tones.get(judge.verdict_label, colours.muted), 13)
