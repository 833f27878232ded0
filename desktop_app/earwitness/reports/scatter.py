"""Small scatter plots, three abreast."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from earwitness.domain.colours import LIGHT
from earwitness.reports.charts import WIDTH
from earwitness.reports.drawing import Drawing, printable, rectangle, round_ticks, write

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ABREAST = 3

# In pixels.
_SIDE = 196
_LEFT = 62
_TOP = 46
_HEIGHT = 296
_INSET = 8


class Plot(NamedTuple):
    title: str
    said: str
    points: Sequence[tuple[float, float]]
    across: str
    up: str
    has_one_scale: bool = True  # Then both axes are alike, and the line of equality is drawn.


def scatters(plots: Sequence[Plot]) -> Drawing:
    """Draws the plots as one figure."""

    def draw(axes: "Axes") -> None:
        for at, plot in enumerate(plots):
            _draw(axes, plot, at % ABREAST * WIDTH / ABREAST + _LEFT, at // ABREAST * _HEIGHT + _TOP)

    return Drawing(WIDTH, ceil(len(plots) / ABREAST) * _HEIGHT, draw)


def _ticks(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    spare = 0.5 if high - low < 1e-9 else 0.0
    return round_ticks(max(low - spare, min(low, 0)), high + spare, 3)


def _draw(axes: "Axes", plot: Plot, left: float, top: float) -> None:
    xs, ys = zip(*plot.points, strict=True)
    across = _ticks(xs + ys if plot.has_one_scale else xs)
    up = across if plot.has_one_scale else _ticks(ys)

    def along(value: float, ticks: Sequence[float]) -> float:
        return _INSET + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (_SIDE - 2 * _INSET)

    bottom = top + _SIDE
    write(axes, left, top - 32, printable(plot.title, 28), LIGHT.ink, 13)
    write(axes, left, top - 14, plot.said, LIGHT.muted, 11)
    rectangle(axes, left, top, _SIDE, _SIDE, fill=False, edgecolor=LIGHT.line)
    for tick in across:
        write(axes, left + along(tick, across), bottom + 11, f"{round(tick, 6):z,g}", LIGHT.muted, 10, "center")
    for tick in up:
        write(axes, left - 4, bottom - along(tick, up), f"{round(tick, 6):z,g}", LIGHT.muted, 10, "right")
    write(axes, left + _SIDE / 2, bottom + 28, plot.across, LIGHT.muted, 11, "center")
    axes.text(
        left - 50, top + _SIDE / 2, plot.up, color=LIGHT.muted, fontsize=11, rotation=90, ha="center", va="center"
    )
    if plot.has_one_scale:
        axes.plot([left, left + _SIDE], [bottom, top], color=LIGHT.muted, linewidth=0.8, dashes=(3, 4))
    places = [left + along(x, across) for x in xs], [bottom - along(y, up) for y in ys]
    axes.plot(*places, "o", color=LIGHT.people, markersize=7, alpha=0.7, markeredgewidth=0)
