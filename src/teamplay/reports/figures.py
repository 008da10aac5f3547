"""What all figures share: their look, and their way into the page as SVG that is the same bytes every time."""

import functools
import io
import itertools
import math
import textwrap
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Concatenate, ParamSpec

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from teamplay.reports.page import Picture
from teamplay.reports.tables import as_text, printable
from teamplay.stats.bootstrap import Estimate

WIDTH = 9.3
"""Of the page's column, in inches."""
GREY, SHADE = "#596273", "#f1f3f7"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#333333")
"""Mostly Okabe and Ito's, which colour-blind readers can tell apart."""
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8c95a6",
    "axes.axisbelow": True,
    "grid.color": "#e8ebf0",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "teamplay",
    "text.parse_math": False,
}

Arguments = ParamSpec("Arguments")


def picture(draw: Callable[Concatenate[Figure, Arguments], str]) -> Callable[Arguments, Picture]:
    """Turns a function that fills a figure and returns its caption into one that gives a picture."""

    @functools.wraps(draw)
    def drawn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Picture:
        with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
            # The browser draws the text, with fonts of its own.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure, file = Figure(layout="constrained"), io.BytesIO()
            caption = draw(figure, *args, **kwargs)
            figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
        return Picture(caption, "image/svg+xml", file.getvalue())

    return drawn


def colours(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(names), itertools.cycle(PALETTE)))


def label(text: str, width: int = 34) -> str:
    """A user's name for something, on at most two lines."""
    plain = printable(text)
    return plain if len(plain) <= width else textwrap.fill(plain, width, max_lines=2, placeholder="...")


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """One row for each name, from the top down."""
    axes.set_yticks(range(len(names)), [label(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def plot_estimate(axes: Axes, row: float, estimate: Estimate, colour: str) -> None:
    if not math.isnan(estimate.low):
        axes.plot([estimate.low, estimate.high], [row, row], color=colour, linewidth=2)
    axes.plot(estimate.value, row, "o", color=colour)


@picture
def intervals(figure: Figure, caption: str, axis: str, rows: Sequence[tuple[str, Estimate, str]]) -> str:
    """A line for each name, estimate and colour, against zero."""
    figure.set_size_inches(WIDTH, 0.7 + 0.26 * len(rows))
    axes = figure.subplots()
    axes.axvline(0, color=GREY, linewidth=0.8)
    for row, (_, estimate, colour) in enumerate(rows):
        plot_estimate(axes, row, estimate, colour)
    name_rows(axes, [name for name, _, _ in rows])
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(range(len(rows)), [as_text(estimate) for _, estimate, _ in rows])
    figures.tick_params(length=0)
    figures.spines[:].set_visible(False)
    axes.set_xlabel(axis)
    return caption
