"""Turning a drawing into SVG or PNG, with no display.

matplotlib is slow to load, so it is imported only when something is drawn. Text and JSON do not wait for it.
"""

import io
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from earwitness.domain.characters import (
    LEFT_TO_RIGHT_MARK,
    breadth,
    has_right_to_left,
    legible,
    one_line,
    runs_right_to_left,
)
from earwitness.domain.colours import LIGHT

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from earwitness.reports.fonts import Drawable

# Text stays text in the SVG, so the viewer's fonts draw every script and no label is read as mathematics.
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "earwitness",
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
}
_PNG_SCALE = 3
_MOST_PIXELS = 30_000
_LOST = "□ stands for a character that no font on this computer has. The SVG chart keeps it."
_NOTE_HEIGHT = 22
_drawing = threading.RLock()  # matplotlib's settings are global


@contextmanager
def drawing_settings() -> Iterator[None]:
    """Gives one thread at a time the use of matplotlib, with our settings in place of the user's."""
    import matplotlib.style

    with _drawing, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@dataclass(frozen=True)
class Drawing:
    """A chart of a fixed size. `draw` works in pixels from the top left."""

    width: int
    height: int
    draw: Callable[["Axes"], None]

    def svg(self, font: str = "DejaVu Sans, Verdana, sans-serif") -> str:
        """Returns it as an SVG element whose text is set in `font`."""
        stream = io.StringIO()
        with drawing_settings():
            figure, axes = self._blank()
            self._draw_plainly(axes)
            for label in axes.texts:
                label.set_text(_in_order(legible(label.get_text())))
            unstamped = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            figure.savefig(stream, format="svg", transparent=True, metadata=unstamped)
        text = stream.getvalue()
        return text[text.index("<svg") :].replace("font-family: 'DejaVu Sans'", f"font-family: {font}")

    def png(self) -> bytes:
        """Returns it as a PNG, which is drawn once and kept. A line under it says if a character had no font."""
        return self._pixels

    @cached_property
    def has_lost_text(self) -> bool:
        """Whether it has a character that no font on this computer can draw."""
        with drawing_settings():
            return any(label.has_lost for label in self.draw_on(self._blank()[1]))

    def draw_on(self, axes: "Axes", scale: float = 1) -> list["Drawable"]:
        """Draws it in this computer's fonts, on axes that are `scale` times its size, and returns its labels."""
        from earwitness.reports import fonts

        self._draw_plainly(axes)
        labels = []
        for text in axes.texts:
            label = fonts.drawable(text.get_text(), is_bold=text.get_fontweight() == "bold")
            text.set(
                text=_in_order(label.text), fontfamily=label.face.families, fontsize=float(text.get_fontsize()) * scale
            )
            labels.append(label)
        for line in axes.lines:
            line.set_linewidth(line.get_linewidth() * scale)
            line.set(markersize=line.get_markersize() * scale, markeredgewidth=line.get_markeredgewidth() * scale)
        for patch in axes.patches:
            patch.set_linewidth(patch.get_linewidth() * scale)
        return labels

    def _draw_plainly(self, axes: "Axes") -> None:
        axes.set(xlim=(0, self.width), ylim=(self.height, 0))
        axes.set_axis_off()
        self.draw(axes)

    def _blank(self) -> tuple["Figure", "Axes"]:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(self.width / 72, self.height / 72), dpi=72)
        return figure, figure.add_axes((0, 0, 1, 1))

    @cached_property
    def _pixels(self) -> bytes:
        stream = io.BytesIO()
        with drawing_settings():
            figure, axes = self._blank()
            area = None
            if any(label.has_lost for label in self.draw_on(axes)):
                write(axes, 6, self.height + _NOTE_HEIGHT / 2, _LOST, LIGHT.caution, 11)
                area = figure.bbox_inches.frozen()
                area.y0 = -_NOTE_HEIGHT / 72
            dpi = 72 * min(_PNG_SCALE, _MOST_PIXELS / self.height)
            figure.savefig(stream, format="png", dpi=dpi, facecolor="white", bbox_inches=area)
        return stream.getvalue()


def write(axes: "Axes", x: float, y: float, words: str, colour: str, size: float = 14, align: str = "left") -> None:
    """Writes words whose middle is at the height `y`."""
    axes.text(x, y + size * 0.36, words, color=colour, fontsize=size, ha=align, va="baseline")


def _in_order(label: str) -> str:
    """Keeps a label that is read from the left in that order, even if it starts with a right-to-left name."""
    if has_right_to_left(label) and not runs_right_to_left(label):
        return LEFT_TO_RIGHT_MARK + label
    return label


def rectangle(axes: "Axes", x: float, y: float, width: float, height: float, **style: Any) -> None:
    """Draws a rectangle from its top left corner."""
    from matplotlib.patches import Rectangle

    axes.add_patch(Rectangle((x, y), width, height, **style))


def round_ticks(low: float, high: float, steps: int) -> list[float]:
    """Returns round values that span the range in about this many steps."""
    from matplotlib.ticker import MaxNLocator

    return [float(tick) for tick in MaxNLocator(steps, steps=[1, 2, 2.5, 5]).tick_values(low, high)]


def blue(depth: float) -> tuple[float, float, float, float]:
    """Returns a blue from the palest, at 0, to the darkest, at 1."""
    from matplotlib import colormaps

    return colormaps["Blues"](depth)


def printable(text: str, limit: int) -> str:
    """Fits text on one line, in the width of `limit` Latin letters.

    It is cut in the middle, since names of judges often differ only at the end.
    """
    text = one_line(text)
    if breadth(text) <= limit:
        return text
    start = text[:limit]
    end = text[-6:] if breadth(text[-6:]) <= 6 else text[-3:]
    while start and breadth(start) > limit - 7:
        start = start[:-1]
    return f"{start}…{end}"
