"""Pictures that compare recipes with a baseline."""

from collections.abc import Mapping, Sequence

import numpy as np

from qpole.pictures.canvas import BLUE, GREY, canvas, show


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
