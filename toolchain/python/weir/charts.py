"""Draws a plot as SVG."""

import io
import math

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from weir.measure import Plot

# Told apart with any kind of colour vision.
_COLOURS = ["#2a6f97", "#e08e2b", "#7fb7a4", "#8e6bb0", "#c9d1d9", "#b5493f", "#5c6670"]
_INK = "#39434d"
_HEIGHT_INCHES = 2.9


def draw(plot: Plot, width_inches: float) -> bytes:
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rc("font", size=9)
        matplotlib.rc("text", color=_INK, parse_math=False)
        matplotlib.rc("svg", hashsalt="weir")  # or its ids are random
        matplotlib.rc("axes", prop_cycle=cycler(color=_COLOURS), labelcolor=_INK, edgecolor="#aab3bc")
        figure = Figure(figsize=(width_inches, _HEIGHT_INCHES), layout="constrained")
        axes = figure.add_subplot()
        {"bars": _bars, "stacked": _stacked, "lines": _lines}[plot.panel.kind](axes, plot)
        _dress(axes, plot)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return svg.getvalue()


def shown(plot: Plot, value: float) -> str:
    if not math.isfinite(value):
        return ""
    if plot.panel.format == "percent":
        return f"{value:.2%}" if 0 < value < 0.01 else f"{value:.1%}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}" if 0 < abs(value) < 0.1 else f"{value:.2f}"


def _name_bars(axes: Axes, plot: Plot) -> None:
    axes.set_xticks(range(len(plot.x)), [str(x) for x in plot.x])


def _bars(axes: Axes, plot: Plot) -> None:
    width = 0.68 / max(len(plot.series), 1)
    for index, (label, values) in enumerate(plot.series.items()):
        offset = (index - (len(plot.series) - 1) / 2) * width
        bars = axes.bar([at + offset for at in range(len(values))], values, width, label=label)
        axes.bar_label(bars, [shown(plot, value) for value in values], padding=2, fontsize=8)
    _name_bars(axes, plot)


def _stacked(axes: Axes, plot: Plot) -> None:
    tops = [0.0] * len(plot.x)
    for label, values in plot.series.items():
        axes.bar(range(len(values)), values, 0.62, bottom=tops, label=label)
        tops = [top + value for top, value in zip(tops, values, strict=True)]
    axes.use_sticky_edges = False
    _name_bars(axes, plot)


def _lines(axes: Axes, plot: Plot) -> None:
    for index, (label, values) in enumerate(plot.series.items()):
        axes.plot(plot.x, values, marker="osD^v"[index % 5], markersize=4, linewidth=1.6, label=label)
    if plot.panel.x_scale == "log":
        axes.set_xscale("log")
        axes.set_xticks(plot.x, [str(x) for x in plot.x])
        axes.minorticks_off()


def _dress(axes: Axes, plot: Plot) -> None:
    axes.set_title(plot.panel.title, loc="left", fontsize=9.5, fontweight="bold")
    axes.set_xlabel(plot.panel.x_label)
    axes.margins(y=0.1)
    if not any(value < 0 for values in plot.series.values() for value in values):
        axes.set_ylim(0, max(axes.get_ylim()[1], axes.dataLim.y1 * 1.1))
    if plot.panel.format == "percent":
        axes.yaxis.set_major_formatter(lambda value, _: f"{value * 100:g}%")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(length=0, colors=_INK, labelsize=8.5)
    axes.grid(axis="y", color="#e6eaee")
    axes.set_axisbelow(True)
    if len(plot.series) < 2:
        return
    if plot.panel.kind == "stacked":
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
    else:
        axes.figure.legend(frameon=False, loc="outside lower center", ncols=min(len(plot.series), 3))
