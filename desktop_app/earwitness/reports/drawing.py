"""Turning a drawing into SVG or PNG, with no display.

matplotlib is slow to load, so it is imported only when something is drawn. Text and JSON do not wait for it.
"""

import io
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Text stays text in the SVG, so the viewer's fonts draw every script and no label is read as mathematics.
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "earwitness",
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
}
_PNG_SCALE = 3
_MOST_PIXELS = 30_000
_drawing = threading.Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Drawing:
    """A chart of a fixed size. `draw` works in pixels from the top left."""

    width: int
    height: int
    draw: Callable[["Axes"], None]

    def svg(self, font: str = "DejaVu Sans, Verdana, sans-serif") -> str:
        """Returns it as an SVG element whose text is set in `font`."""
        unstamped = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        text = self._saved(format="svg", transparent=True, metadata=unstamped).decode()
        return text[text.index("<svg") :].replace("font-family: 'DejaVu Sans'", f"font-family: {font}")

    def png(self) -> bytes:
        """Returns it as a PNG, which is drawn once and kept."""
        return self._pixels

    @cached_property
    def _pixels(self) -> bytes:
        return self._saved(format="png", dpi=72 * min(_PNG_SCALE, _MOST_PIXELS / self.height), facecolor="white")

    def _saved(self, **how: Any) -> bytes:
        import matplotlib
        from matplotlib.figure import Figure

        with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = Figure(figsize=(self.width / 72, self.height / 72), dpi=72)
            stream = io.BytesIO()
            axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
            axes.set_axis_off()
            self.draw(axes)
            figure.savefig(stream, **how)
        return stream.getvalue()


def write(axes: "Axes", x: float, y: float, words: str, colour: str, size: float = 14, align: str = "left") -> None:
    """Writes words whose middle is at the height `y`."""
    axes.text(x, y + size * 0.36, words, color=colour, fontsize=size, ha=align, va="baseline")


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
    """Fits text on one line. It is cut in the middle, since names of judges often differ only at the end."""
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    return text if len(text) <= limit else f"{text[: limit - 7]}…{text[-6:]}"
