"""Pictures that compare recipes: a row for each, and a panel for each measure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qpole.pictures.canvas import BLUE, GREY, SKY, canvas, show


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


def differences(panels: Mapping[str, Mapping[str, Sequence[float]]], alt: str) -> None:
    """A panel per axis label, of rows (estimate, low, high). A hollow dot's interval includes 0."""
    count = max(map(len, panels.values()))
    figure, grid = canvas(1, len(panels), (8.8, 1.3 + 0.3 * count), sharey=True, squeeze=False)
    for axes, (label, rows) in zip(grid[0], panels.items()):
        estimate, low, high = np.array(list(rows.values()), dtype=float).T
        fills = np.where((low > 0) | (high < 0), BLUE, "white")
        axes.axvline(0, color=GREY, linewidth=1)
        axes.hlines(list(rows), low, high, color=BLUE)
        axes.scatter(estimate, list(rows), 24, fills, edgecolors=BLUE, zorder=3)
        axes.set(xlabel=label, ylim=(count - 0.5, -0.5))
        axes.grid(axis="y", alpha=0.25)
    figure.suptitle("Lines: 95% intervals. Hollow dots: the interval includes 0.", size=9, c=GREY)
    show(figure, alt)


def seed_dots(panels: Mapping[str, Mapping[str, Any]], alt: str) -> None:
    """A panel per axis label, of rows that have a dot for each seed and a bar at their mean."""
    height = 1.2 + 0.45 * max(map(len, panels.values()))
    figure, grid = canvas(1, len(panels), (8.5, height), sharey=True, squeeze=False)
    for axes, (label, rows) in zip(grid[0], panels.items()):
        means = ", ".join(f"{name} {np.mean(values):.0f}" for name, values in rows.items())
        alt += f" {label.capitalize()}, on average: {means}."
        for row, values in enumerate(rows.values()):
            heights = row + np.linspace(-0.25, 0.25, len(values))  # so that equal dots all show
            axes.plot(values, heights, "o", color=SKY, markersize=4)
            axes.vlines(np.mean(values), row - 0.35, row + 0.35, color="black", zorder=3)
            beside = axes.get_yaxis_transform()
            axes.text(1.01, row, f"{np.mean(values):.0f}", va="center", transform=beside)
        axes.set_yticks(range(len(rows)), list(rows))
        axes.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
    caption = "Dot: one seed. Bar and number: the mean."
    grid[0, 0].set_title(caption, size=9, color=GREY, loc="left")
    show(figure, f"{alt} {caption}")
