"""Draws plots as the panels of one picture, with Motes in colour and its references in black or grey."""

import io
import math
import textwrap
from itertools import cycle
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from PIL import Image

from .results import Plot

# These are from Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
GREYS = ["black", "#808080", "#b8b8b8"]
# A curve with more points than this gets thinner lines or smaller dots.
CROWDED = 120


def draw_panel(axes: Axes, plot: Plot) -> None:
    colours, greys = cycle(COLOURS), cycle(GREYS)
    for curve in plot.curves:
        colour, is_crowded = next(greys if curve.is_reference else colours), len(curve.x) > CROWDED
        (line,) = axes.plot(curve.x, curve.y, color=colour, label=curve.label)
        if curve.as_points:
            line.set(linestyle="none", marker="o", markersize=1.5 if is_crowded else 4)
            line.set(zorder=3 if curve.is_reference or is_crowded else 4)
            line.set(fillstyle="none" if curve.is_reference and not is_crowded else "full")
        elif curve.is_reference:
            line.set(linewidth=0.8, zorder=2.5)
        else:
            line.set(linewidth=1.2 if is_crowded else 1.8)
    axes.set(title=textwrap.fill(plot.title, 40), xlabel=plot.x_label, ylabel=plot.y_label)
    axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
    axes.xaxis.set_minor_formatter(NullFormatter())
    if plot.to_scale:
        axes.set_aspect("equal", adjustable="datalim")
    # Under the panel, a legend hides no data.
    columns = 2 if max(len(curve.label) for curve in plot.curves) <= 21 else 1
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=columns, frameon=False)


def draw(plots: list[Plot], path: Path) -> None:
    columns = 2 if len(plots) in (1, 2, 4) else 3
    rows = math.ceil(len(plots) / columns)
    with matplotlib.rc_context(
        {"font.size": 8, "axes.titlesize": 9, "axes.formatter.useoffset": False}
    ):
        figure = Figure(figsize=(3.5 * columns, 3 * rows), dpi=110, layout="constrained")
        for place, plot in enumerate(plots, 1):
            draw_panel(figure.add_subplot(rows, columns, place), plot)
        figure.savefig(png := io.BytesIO(), format="png")
    path.parent.mkdir(parents=True, exist_ok=True)
    # A palette makes the file a third of the size.
    picture = Image.open(png).convert("RGB")
    picture.quantize(128, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
