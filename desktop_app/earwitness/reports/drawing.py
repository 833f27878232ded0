"""Turning a drawing into SVG or PNG, with no display."""

import io
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Text stays text in the SVG, so the viewer's fonts draw every script and no label is read as mathematics.
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "earwitness",
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
}
_PNG_SCALE, _MOST_PIXELS = 3, 30_000
_drawing = threading.Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Drawing:
    """`draw` works in pixels from the top left."""

    width: int
    height: int
    draw: Callable[[Axes], None]

    def svg(self, font: str = "DejaVu Sans, Verdana, sans-serif") -> str:
        unstamped = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        text = self._saved(format="svg", transparent=True, metadata=unstamped).decode()
        return text[text.index("<svg") :].replace("font-family: 'DejaVu Sans'", f"font-family: {font}")

    def png(self) -> bytes:
        return self._pixels

    @cached_property
    def _pixels(self) -> bytes:
        return self._saved(format="png", dpi=72 * min(_PNG_SCALE, _MOST_PIXELS / self.height), facecolor="white")

    def _saved(self, **how: Any) -> bytes:
        with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = Figure(figsize=(self.width / 72, self.height / 72), dpi=72)
            stream = io.BytesIO()
            axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
            axes.set_axis_off()
            self.draw(axes)
            figure.savefig(stream, **how)
        return stream.getvalue()


def write(axes: Axes, x: float, y: float, words: str, colour: str, size: float = 14, align: str = "left") -> None:
    axes.text(x, y + size * 0.36, words, color=colour, fontsize=size, ha=align, va="baseline")


def printable(text: str, limit: int) -> str:
    """Cut in the middle, since names of judges often differ only at the end."""
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    return text if len(text) <= limit else f"{text[: limit - 7]}…{text[-6:]}"
