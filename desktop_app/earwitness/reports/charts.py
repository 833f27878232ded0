"""Plain charts for reports: estimates with their intervals, alone or in panels, and answers as stacked shares."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from earwitness.domain.colours import LIGHT
from earwitness.domain.estimate import Estimate
from earwitness.reports.drawing import Drawing, blue, printable, rectangle, round_ticks, write

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In pixels.
WIDTH = 820
TIGHT_ROW = 21  # for a chart that shares its page with much else
_TOP = 26
_ROW = 32
_BOTTOM = 28
_LETTER = 8.2

_KEYS_ABREAST = 4


class Line(NamedTuple):
    """One row of a chart of intervals."""

    label: str
    estimate: Estimate
    said: str  # written to its right
    is_judge: bool = False
    inner: tuple[float, float] | None = None  # a narrower interval, drawn thicker


class _Axis(NamedTuple):
    ticks: Sequence[float]
    left: float
    right: float

    def x(self, value: float) -> float:
        """Returns a value's place in pixels, kept within the axis."""
        lowest = self.ticks[0]
        highest = self.ticks[-1]
        share = (min(max(value, lowest), highest) - lowest) / (highest - lowest)
        return self.left + share * (self.right - self.left)


def intervals(
    lines: Sequence[Line],
    mark: tuple[float, str] | None = None,
    margin: float | None = None,
    is_share: bool = False,
    span: tuple[float, float] | None = None,
    row_height: int = _ROW,
) -> Drawing:
    """Charts estimates with their intervals, one to a row.

    `mark` is a named line to compare with, `margin` a band on either side of zero, and `span` the least axis.
    """
    labels = [printable(line.label, 40) for line in lines]
    height = _TOP + row_height * len(lines) + _BOTTOM
    left = 30 + _LETTER * max(map(len, labels))
    right = WIDTH - 36 - 7 * max(len(line.said) for line in lines)
    low, high = _extent(lines, span or _usual_span(margin, is_share), margin)

    def draw(axes: "Axes") -> None:
        axis = _Axis(round_ticks(low, high, 5), left, right)
        if margin:
            width = axis.x(margin) - axis.x(-margin)
            rectangle(axes, axis.x(-margin), _TOP, width, height - _TOP - _BOTTOM, color=LIGHT.people_tint, linewidth=0)
        for tick in axis.ticks:
            axes.plot([axis.x(tick)] * 2, [_TOP, height - _BOTTOM], color=LIGHT.line, linewidth=1)
            said = f"{tick:z.0%}" if is_share else f"{round(tick, 6):zg}".replace("-", "−")
            write(axes, axis.x(tick), height - 12, said, LIGHT.muted, 12, "center")
        if mark:
            value, name = mark
            x = axis.x(value)
            axes.plot([x, x], [_TOP - 4, height - _BOTTOM], color=LIGHT.muted, linewidth=0.8, dashes=(3, 4))
            write(axes, x, 10, name, LIGHT.muted, 12, "center")
        for row, (line, label) in enumerate(zip(lines, labels, strict=True)):
            y = _TOP + row_height * (row + 0.5)
            write(axes, 6, y, label, LIGHT.ink, 13)
            write(axes, right + 22, y, line.said, LIGHT.ink, 12)
            _draw_interval(axes, axis, line, y)

    return Drawing(WIDTH, height, draw)


def panels(rows: Sequence[str], lines: Mapping[str, Sequence[Line]], margin: float | None) -> Drawing:
    """Charts differences in a panel for each key of `lines`, all on one scale. A line's label names its row."""
    labels = [printable(row, 30) for row in rows]
    top = _TOP + 14
    bottom = top + TIGHT_ROW * len(rows)
    left = 16 + _LETTER * max(map(len, labels))
    width = (WIDTH - left) / len(lines)
    low, high = _extent([line for own in lines.values() for line in own], _usual_span(margin, False), margin)

    def draw(axes: "Axes") -> None:
        ticks = round_ticks(low, high, 4)
        for row, label in enumerate(labels):
            write(axes, 6, top + TIGHT_ROW * (row + 0.5), label, LIGHT.ink, 13)
        for at, (title, own) in enumerate(lines.items()):
            axis = _Axis(ticks, left + width * at + 14, left + width * (at + 1) - 14)
            first, minus, second = title.partition("− ")
            for y, words in ((10, first), (25, minus + second)):
                write(axes, (axis.left + axis.right) / 2, y, printable(words, int(width / 7)), LIGHT.ink, 12, "center")
            if margin:
                band = axis.x(margin) - axis.x(-margin)
                rectangle(axes, axis.x(-margin), top, band, bottom - top, color=LIGHT.people_tint, linewidth=0)
            for tick in sorted({ticks[0], 0.0, ticks[-1]}):
                axes.plot([axis.x(tick)] * 2, [top, bottom], color=LIGHT.line if tick else LIGHT.muted, linewidth=0.8)
                write(
                    axes, axis.x(tick), bottom + 12, f"{round(tick, 6):zg}".replace("-", "−"), LIGHT.muted, 10, "center"
                )
            for line in own:
                _draw_interval(axes, axis, line, top + TIGHT_ROW * (rows.index(line.label) + 0.5))

    return Drawing(WIDTH, bottom + _BOTTOM, draw)


def _usual_span(margin: float | None, is_share: bool) -> tuple[float, float]:
    if is_share:
        return 0, 1
    reach = 1.2 * (margin or 0.1)
    return -reach, reach


def _extent(lines: Sequence[Line], span: tuple[float, float], margin: float | None) -> tuple[float, float]:
    """Returns the lowest and the highest value that the axis has to show."""
    ends = []
    for line in lines:
        ends += [end for end in (line.estimate.value, line.estimate.low, line.estimate.high) if end]
    ends += span
    if margin:  # One very wide interval must not squeeze the rest. It ends in an arrow.
        reach = 3 * max(margin, *(abs(line.estimate.value or 0) for line in lines))
        ends = [min(max(end, -reach), reach) for end in ends]
    return min(ends), max(ends)


def _draw_interval(axes: "Axes", axis: _Axis, line: Line, y: float) -> None:
    found = line.estimate
    colour = LIGHT.caution if line.is_judge else LIGHT.people

    def bar(low: float, high: float, width: float) -> None:
        axes.plot([axis.x(low), axis.x(high)], [y, y], color=colour, linewidth=width, solid_capstyle="butt")

    if found.low is not None and found.high is not None:
        bar(found.low, found.high, width=1.5)
    if line.inner:
        bar(*line.inner, width=4)
    if found.low is not None and found.low < axis.ticks[0]:
        axes.plot([axis.left], [y], "<", color=colour, markersize=10)
    if found.high is not None and found.high > axis.ticks[-1]:
        axes.plot([axis.right], [y], ">", color=colour, markersize=10)
    if found.value is not None:
        axes.plot([axis.x(found.value)], [y], "s" if line.is_judge else "o", color=colour, markersize=9)


def shares(counts: Mapping[str, Mapping[str, int]]) -> Drawing:
    """Charts a bar of answers for each group. Every group has the same answers, in the order of the scale."""
    names = [printable(name, 26) for name in counts]
    answers = [printable(answer, 16) for answer in next(iter(counts.values()))]
    left = 30 + _LETTER * max(map(len, names))
    top = 12 + 20 * ceil(len(answers) / _KEYS_ABREAST)
    depths = [0.12 + 0.8 * at / max(len(answers) - 1, 1) for at in range(len(answers))]

    def draw(axes: "Axes") -> None:
        room = WIDTH - left - 6
        for at, (answer, depth) in enumerate(zip(answers, depths, strict=True)):
            start = left + room / _KEYS_ABREAST * (at % _KEYS_ABREAST)
            y = 12.0 + 20 * (at // _KEYS_ABREAST)
            rectangle(axes, start, y - 6, 12, 12, facecolor=blue(depth), linewidth=0)
            write(axes, start + 18, y, answer, LIGHT.ink, 12)
        for row, (name, given) in enumerate(zip(names, counts.values(), strict=True)):
            start = left
            y = top + _ROW * (row + 0.5)
            write(axes, 6, y, name, LIGHT.ink, 13)
            for count, depth in zip(given.values(), depths, strict=True):
                share = count / max(sum(given.values()), 1)
                rectangle(axes, start, y - 12, share * room, 24, facecolor=blue(depth), edgecolor="white")
                if share * room > 34:
                    ink = "white" if depth > 0.6 else LIGHT.ink
                    write(axes, start + share * room / 2, y, f"{share:.0%}", ink, 12, "center")
                start += share * room

    return Drawing(WIDTH, top + _ROW * len(names) + 4, draw)
