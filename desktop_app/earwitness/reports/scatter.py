"""Small scatter plots, three abreast."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from earwitness.domain.colours import LIGHT
from earwitness.reports.charts import WIDTH
from earwitness.reports.drawing import Drawing, printable, write

ABREAST = 3
_SIDE, _LEFT, _TOP, _HEIGHT, _INSET = 196, 62, 46, 296, 8  # pixels


class Plot(NamedTuple):
    title: str
    said: str
    points: Sequence[tuple[float, float]]
    across: str
    up: str
    has_one_scale: bool = True  # Then both axes are alike, and the line of equality is drawn.


def scatters(plots: Sequence[Plot]) -> Drawing:
    def draw(axes: Axes) -> None:
        for at, plot in enumerate(plots):
            _draw(axes, plot, at % ABREAST * WIDTH / ABREAST + _LEFT, at // ABREAST * _HEIGHT + _TOP)

    return Drawing(WIDTH, -(-len(plots) // ABREAST) * _HEIGHT, draw)


def _ticks(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    spare = 0.5 * (high - low < 1e-9)
    return [
        float(tick)
        for tick in MaxNLocator(3, steps=[1, 2, 2.5, 5]).tick_values(max(low - spare, min(low, 0)), high + spare)
    ]


def _draw(axes: Axes, plot: Plot, left: float, top: float) -> None:
    xs, ys = zip(*plot.points, strict=True)
    across, up = (_ticks(xs + ys if plot.has_one_scale else own) for own in (xs, ys))

    def along(value: float, ticks: Sequence[float]) -> float:
        return _INSET + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (_SIDE - 2 * _INSET)

    bottom = top + _SIDE
    write(axes, left, top - 32, printable(plot.title, 28), LIGHT.ink, 13)
    write(axes, left, top - 14, plot.said, LIGHT.muted, 11)
    axes.add_patch(Rectangle((left, top), _SIDE, _SIDE, fill=False, edgecolor=LIGHT.line))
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
