"""Two plain charts for reports: estimates with their intervals, and answers as stacked shares."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from earwitness.domain.colours import LIGHT
from earwitness.domain.estimate import Estimate
from earwitness.reports.drawing import Drawing, printable, write

WIDTH = 820
_TOP, _ROW, _BOTTOM, _LETTER = 26, 32, 28, 8.2  # pixels


class Line(NamedTuple):
    label: str
    estimate: Estimate
    said: str
    is_judge: bool = False
    inner: tuple[float, float] | None = None  # a narrower interval, drawn thicker


def intervals(
    lines: Sequence[Line],
    mark: tuple[float, str] | None = None,
    margin: float | None = None,
    is_share: bool = False,
    span: tuple[float, float] | None = None,
) -> Drawing:
    """`mark` is a named line to compare with, `margin` a band on either side of zero, and `span` the least axis."""
    labels = [printable(line.label, 40) for line in lines]
    height = _TOP + _ROW * len(lines) + _BOTTOM
    left = 30 + _LETTER * max(map(len, labels))
    right = WIDTH - 36 - 7 * max(len(line.said) for line in lines)
    ends = [end for line in lines for end in (line.estimate.value, line.estimate.low, line.estimate.high) if end]
    ends += span or ([0, 1] if is_share else [-1.2 * (margin or 0.1), 1.2 * (margin or 0.1)])
    if margin:  # One very wide interval must not squeeze the rest. It ends in an arrow.
        reach = 3 * max(margin, *(abs(line.estimate.value or 0) for line in lines))
        ends = [min(max(end, -reach), reach) for end in ends]
    ticks = [float(tick) for tick in MaxNLocator(5, steps=[1, 2, 2.5, 5]).tick_values(min(ends), max(ends))]

    def x(value: float) -> float:
        return left + (min(max(value, ticks[0]), ticks[-1]) - ticks[0]) / (ticks[-1] - ticks[0]) * (right - left)

    def draw(axes: Axes) -> None:
        if margin:
            size = (x(margin) - x(-margin), height - _TOP - _BOTTOM)
            axes.add_patch(Rectangle((x(-margin), _TOP), *size, color=LIGHT.people_tint, linewidth=0))
        for tick in ticks:
            axes.plot([x(tick)] * 2, [_TOP, height - _BOTTOM], color=LIGHT.line, linewidth=1)
            said = f"{tick:z.0%}" if is_share else f"{round(tick, 6):zg}".replace("-", "−")
            write(axes, x(tick), height - 12, said, LIGHT.muted, 12, "center")
        if mark:
            axes.plot([x(mark[0])] * 2, [_TOP - 4, height - _BOTTOM], color=LIGHT.muted, linewidth=0.8, dashes=(3, 4))
            write(axes, x(mark[0]), 10, mark[1], LIGHT.muted, 12, "center")
        for row, (line, label) in enumerate(zip(lines, labels, strict=True)):
            y = _TOP + _ROW * (row + 0.5)
            found = line.estimate
            colour = LIGHT.caution if line.is_judge else LIGHT.people
            write(axes, 6, y, label, LIGHT.ink, 13)
            write(axes, right + 22, y, line.said, LIGHT.ink, 12)
            for (low, high), width in (((found.low, found.high), 1.5), (line.inner or (None, None), 4)):
                if low is not None and high is not None:
                    axes.plot([x(low), x(high)], [y, y], color=colour, linewidth=width, solid_capstyle="butt")
            if found.low is not None and found.low < ticks[0]:
                axes.plot([left], [y], "<", color=colour, markersize=10)
            if found.high is not None and found.high > ticks[-1]:
                axes.plot([right], [y], ">", color=colour, markersize=10)
            if found.value is not None:
                axes.plot([x(found.value)], [y], "s" if line.is_judge else "o", color=colour, markersize=9)

    return Drawing(WIDTH, height, draw)


def shares(counts: Mapping[str, Mapping[str, int]]) -> Drawing:
    """A bar for each group. Every group has the same answers, in the order of the scale."""
    names = [printable(name, 26) for name in counts]
    answers = [printable(answer, 16) for answer in next(iter(counts.values()))]
    left, per_line = 30 + _LETTER * max(map(len, names)), 4
    top = 12 + 20 * -(-len(answers) // per_line)
    depths = [0.12 + 0.8 * at / max(len(answers) - 1, 1) for at in range(len(answers))]

    def draw(axes: Axes) -> None:
        room = WIDTH - left - 6
        for at, (answer, depth) in enumerate(zip(answers, depths, strict=True)):
            start, y = left + room / per_line * (at % per_line), 12.0 + 20 * (at // per_line)
            axes.add_patch(Rectangle((start, y - 6), 12, 12, facecolor=colormaps["Blues"](depth), linewidth=0))
            write(axes, start + 18, y, answer, LIGHT.ink, 12)
        for row, (name, given) in enumerate(zip(names, counts.values(), strict=True)):
            start, y = left, top + _ROW * (row + 0.5)
            write(axes, 6, y, name, LIGHT.ink, 13)
            for count, depth in zip(given.values(), depths, strict=True):
                share = count / max(sum(given.values()), 1)
                fill = colormaps["Blues"](depth)
                axes.add_patch(Rectangle((start, y - 12), share * room, 24, facecolor=fill, edgecolor="white"))
                if share * room > 34:
                    ink = "white" if depth > 0.6 else LIGHT.ink
                    write(axes, start + share * room / 2, y, f"{share:.0%}", ink, 12, "center")
                start += share * room

    return Drawing(WIDTH, top + _ROW * len(names) + 4, draw)
