"""Draws a plot as SVG."""

import io
import math
import warnings
from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from weir.plots import Plot

# Told apart with any kind of colour vision.
_COLOURS = ["#2a6f97", "#e08e2b", "#7fb7a4", "#8e6bb0", "#c9d1d9", "#b5493f", "#5c6670"]
_INK = "#39434d"
_HEIGHT_INCHES = 2.9
_LEGEND_ROW_INCHES = 0.19
_LETTER_INCHES = 0.075
_MOST_LABELLED_BARS = 12


def draw(plot: Plot, width_inches: float) -> bytes:
    with matplotlib.rc_context(), warnings.catch_warnings():
        # Of letters that our font lacks, which the browser draws, and of labels too long to lay out well.
        warnings.simplefilter("ignore", UserWarning)
        matplotlib.rcdefaults()
        matplotlib.rc("font", size=9)
        matplotlib.rc("text", color=_INK, parse_math=False)
        matplotlib.rc("svg", fonttype="none", hashsalt="weir")  # or its ids are random
        matplotlib.rc("axes", prop_cycle=cycler(color=_COLOURS), labelcolor=_INK, edgecolor="#aab3bc")
        legend_columns = min(_how_many_fit(list(plot.series), width_inches, 0.6), 4)
        legend_rows = 1 if plot.panel.kind == "stacked" else math.ceil(len(plot.series) / legend_columns)
        height = _HEIGHT_INCHES + (legend_rows - 1) * _LEGEND_ROW_INCHES
        figure = Figure(figsize=(width_inches, height), layout="constrained")
        axes = figure.add_subplot()
        {"bars": _bars, "stacked": _stacked, "lines": _lines}[plot.panel.kind](axes, plot)
        _dress(axes, plot, legend_columns)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return svg.getvalue()


def shown(plot: Plot, value: float) -> str:
    if not math.isfinite(value):
        return ""
    if plot.panel.format == "percent":
        return f"{value:.2%}" if 0 < value < 0.01 else f"{value:.1%}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}" if 0 < abs(value) < 0.1 else f"{value:.2f}"


def _how_many_fit(names: Sequence[str], inches: float, gap: float) -> int:
    return max(1, int(inches / (max(map(len, names), default=0) * _LETTER_INCHES + gap)))


def _name_ticks(axes: Axes, places: Sequence[float | str], names: Sequence[str]) -> None:
    """Slanted if they are long, and thinned out if they are many."""
    inches = axes.figure.bbox.width / axes.figure.dpi - 0.5
    step = math.ceil(len(names) / _how_many_fit([""], inches, 0.25)) or 1
    axes.set_xticks(places[::step], names[::step])
    if len(names[::step]) > _how_many_fit(names, inches, 0):
        for label in axes.get_xticklabels():
            label.set(rotation=30, horizontalalignment="right", rotation_mode="anchor")


def _name_bars(axes: Axes, plot: Plot) -> None:
    _name_ticks(axes, range(len(plot.x)), [str(x) for x in plot.x])


def _bars(axes: Axes, plot: Plot) -> None:
    width = 0.68 / max(len(plot.series), 1)
    for index, (label, values) in enumerate(plot.series.items()):
        offset = (index - (len(plot.series) - 1) / 2) * width
        bars = axes.bar([at + offset for at in range(len(values))], values, width, label=label)
        if len(values) * len(plot.series) <= _MOST_LABELLED_BARS:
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
        axes.minorticks_off()
    if plot.x_names or plot.panel.x_scale == "log":
        _name_ticks(axes, plot.x, plot.x_names or [str(x) for x in plot.x])


def _dress(axes: Axes, plot: Plot, legend_columns: int) -> None:
    axes.set_title(plot.panel.title, loc="left", fontsize=9.5, fontweight="bold")
    axes.set_xlabel(plot.panel.x_label)
    axes.margins(y=0.1)
    if not any(value < 0 for values in plot.series.values() for value in values):
        axes.set_ylim(0, max(axes.get_ylim()[1], axes.dataLim.y1 * 1.1, plot.y_reach * 1.1))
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
        axes.figure.legend(frameon=False, loc="outside lower center", ncols=legend_columns)
