"""Alpha and its interval for each criterion: the one chart code for the window and the reports."""

import io
import math
import threading
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from earwitness.domain.colours import Colours
from earwitness.domain.estimate import RELIABLE, TENTATIVE, Estimate
from earwitness.domain.judge_results import Verdict
from earwitness.domain.results import Analysis
from earwitness.domain.words import shortened
from earwitness.reports.wording import reading

_TOP, _ROW, _BOTTOM, _RIGHT = 24, 36, 26, 270  # pixels
# Text stays text in the SVG, so the viewer's fonts draw every script and no label is read as mathematics.
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "earwitness",
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
}
_drawing = threading.Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Chart:
    svg: str
    width: int
    height: int
    top: int = _TOP
    row_height: int = _ROW


def forest_chart(analysis: Analysis, colours: Colours, width: int, font: str = "inherit") -> Chart:
    height = _TOP + _ROW * len(analysis.criteria) + _BOTTOM
    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(width / 72, height / 72), dpi=72)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        _draw(axes, analysis, colours, width, height)
        stream = io.StringIO()
        FigureCanvasSVG(figure)
        figure.savefig(
            stream, format="svg", transparent=True, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    svg = stream.getvalue()
    svg = svg[svg.index("<svg") :].replace("font-family: 'DejaVu Sans'", f"font-family: {font}")
    return Chart(svg, width, height)


def _draw(axes: Axes, analysis: Analysis, colours: Colours, width: int, height: int) -> None:
    labels = ["".join(filter(str.isprintable, shortened(result.label, 28))) for result in analysis.criteria]
    left, right = 34 + 7.6 * max(map(len, labels), default=0), width - _RIGHT
    # One judge fits beside the people. The tables have them all.
    judge = next((each.name for result in analysis.criteria for each in result.judges), None)
    judged = [next((each for each in result.judges if each.name == judge), None) for result in analysis.criteria]
    shown = [each.alpha for each in (*analysis.criteria, *judged) if each]
    lows = [alpha.value if alpha.low is None else alpha.low for alpha in shown]
    lowest = min([0, *(low for low in lows if low is not None)])
    step = 0.2 if lowest > -0.4 else 0.5
    start = math.floor(lowest / step) * step

    def x(value: float) -> float:
        return left + (value - start) / (1 - start) * (right - left)

    def text(at: float, y: float, words: str, colour: str, size: float = 14, align: str = "left") -> None:
        axes.text(at, y + size * 0.36, words, color=colour, fontsize=size, ha=align, va="baseline")

    for tick in range(round(start / step), round(1 / step) + 1):
        axes.plot([x(tick * step)] * 2, [_TOP, height - _BOTTOM], color=colours.line, linewidth=1)
        text(x(tick * step), height - 12, f"{tick * step:.1f}".replace("-", "−"), colours.muted, 12, "center")
    for threshold, name, align, nudge in ((TENTATIVE, "tentative", "right", 14), (RELIABLE, "reliable", "left", -14)):
        axes.plot([x(threshold)] * 2, [_TOP - 4, height - _BOTTOM], color=colours.muted, linewidth=0.8, dashes=(3, 4))
        text(x(threshold) + nudge * ((right - left) / (1 - start) > 260), 10, name, colours.muted, 11, align)
    if judge is None:
        headings = {24: "α", 78: "95% interval", 190: "Reading"}
    else:
        headings = {20: "● Raters", 84: "■ Judge", 148: "".join(filter(str.isprintable, shortened(judge, 18)))}
    for offset, heading in headings.items():
        text(
            right + offset, 10, heading, {"●": colours.people, "■": colours.caution}.get(heading[:1], colours.muted), 12
        )

    def mark(alpha: Estimate, y: float, shape: str, colour: str) -> str:
        if alpha.value is None:
            return "–"
        if alpha.low is not None and alpha.high is not None:
            axes.plot([x(alpha.low), x(alpha.high)], [y, y], color=colour, linewidth=2)
        axes.plot([x(alpha.value)], [y], shape, color=colour, markersize=8)
        return alpha.figure

    tones = {"Reliable": colours.good, "Tentative": colours.caution, "Low": colours.bad}
    tones |= {Verdict.CAN_STAND_IN.label: colours.good, Verdict.WORSE.label: colours.bad}
    for row, (result, label, against) in enumerate(zip(analysis.criteria, labels, judged, strict=True)):
        y, alpha = _TOP + _ROW * (row + 0.5), result.alpha
        text(6, y, label, colours.ink)
        text(right + 24, y, mark(alpha, y - 6 * bool(against), "o", colours.people), colours.ink)
        if judge is None:
            text(right + 78, y, alpha.interval or "none" * (alpha.value is not None), colours.muted, 13)
            text(right + 190, y, reading(alpha), tones.get(reading(alpha), colours.muted))
        elif against:
            text(right + 88, y, mark(against.alpha, y + 6, "s", colours.caution), colours.ink)
            text(right + 148, y, against.verdict.label, tones.get(against.verdict.label, colours.muted), 13)
