"""General charts. `alt` describes the figure to someone who cannot see it."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from qpole.pictures.canvas import BLUE, COLOURS, DASHES, GREY, canvas, show


def lines(
    series: Mapping[str, Any],
    x_label: str,
    y_label: str,
    alt: str,
    x: Sequence[float] | None = None,
    levels: Sequence[float] = (),
    **axis: Any,
) -> None:
    """One line per series, against `x` or 0, 1, 2, ... `levels` are thin horizontal guides."""
    figure, axes = canvas()
    for level in levels:
        axes.axhline(level, color=GREY, linewidth=0.7, linestyle=":")
    for (name, values), colour, dash in zip(series.items(), cycle(COLOURS), cycle(DASHES)):
        positions = range(len(values)) if x is None else x
        marker = "o" if len(values) <= 16 else ""
        axes.plot(
            positions, values, color=colour, linestyle=dash, marker=marker, markersize=4, label=name
        )
    axes.set(xlabel=x_label, ylabel=y_label, **axis)
    if axes.get_xscale() == "linear" and all(isinstance(one, int) for one in x or ()):
        axes.locator_params("x", integer=True)
    figure.legend(loc="outside right upper", frameon=False)
    show(figure, alt)


def draw_histograms(axes: Any, groups: Mapping[str, Any], edges: Any) -> None:
    for (name, values), colour, dash in zip(groups.items(), cycle(COLOURS), cycle(DASHES)):
        counts, _ = np.histogram(values, edges)
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.25)
        axes.stairs(counts, edges, color=colour, linestyle=dash, linewidth=1.5, label=name)
    axes.legend(frameon=False)


def histograms(groups: Mapping[str, Any], x_label: str, y_label: str, alt: str) -> None:
    """Each group's distribution, over the same bars."""
    figure, axes = canvas()
    everything = np.concatenate([np.asarray(values, dtype=float) for values in groups.values()])
    width = max(1, round(np.ptp(everything) / 35))  # whole numbers fall evenly into whole bars
    draw_histograms(
        axes, groups, np.arange(everything.min() - 0.5, everything.max() + width, width)
    )
    axes.set(xlabel=x_label, ylabel=y_label)
    show(figure, alt)


def intervals(panels: Mapping[str, Mapping[str, Sequence[float]]], alt: str) -> None:
    """A panel per axis label, of rows (estimate, low, high). The first row is the baseline."""
    height = 1 + 0.3 * max(map(len, panels.values()))
    figure, grid = canvas(1, len(panels), (8.5, height), sharey=True, squeeze=False)
    for axes, (label, rows) in zip(grid[0], panels.items()):
        middle, low, high = np.array(list(rows.values()), dtype=float).T
        axes.axvspan(low[0], high[0], color=GREY, alpha=0.2)
        axes.errorbar(
            middle,
            list(rows),
            xerr=[middle - low, high - middle],
            fmt="o",
            color=BLUE,
            markersize=4,
            capsize=3,
        )
        axes.set(xlabel=label, xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
        axes.grid(axis="y", alpha=0.25)
    show(figure, alt)
