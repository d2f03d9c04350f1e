"""Pictures of function approximation: tilings, networks, and what they have learned."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, pairwise
from typing import Any

import numpy as np

from qpole.pictures.canvas import BLUE, GREEN, GREY, PINK, RED, canvas, show
from qpole.pictures.cartpole import VARIABLES


def tilings(offsets: Any, point: tuple[float, float]) -> None:
    """Each tiling of a square that is 4 tiles wide, and then all the tiles that hold `point`."""
    figure, row = canvas(1, len(offsets) + 1, (9, 2.3), sharex=True, sharey=True)
    colours = cycle((BLUE, RED, GREEN, PINK))
    for number, (axes, offset, colour) in enumerate(zip(row, np.asarray(offsets), colours)):
        x_edges, y_edges = (np.arange(6) - shift for shift in offset)
        axes.vlines(x_edges, y_edges[0], y_edges[-1], color=colour, linewidth=0.8)
        axes.hlines(y_edges, x_edges[0], x_edges[-1], color=colour, linewidth=0.8)
        left, bottom = np.floor(point + offset) - offset
        for panel in (axes, row[-1]):
            panel.fill_between([left, left + 1], bottom, bottom + 1, color=colour, alpha=0.45)
        axes.set_title(f"tiling {number}", size=10)
    row[-1].set_title("the active tiles", size=10)
    for axes in row:
        axes.plot([0, 4, 4, 0, 0], [0, 0, 4, 4, 0], color="black", linewidth=1.2)
        axes.plot(*point, "o", color="black", markersize=3)
        axes.set_aspect(1)
        axes.set_axis_off()
    show(
        figure,
        f"{len(offsets)} grids over one square, each moved a little. In each grid, the tile that "
        "holds one point is shaded. The last panel shows those tiles overlapping around the point.",
    )


def heat_maps(
    functions: Mapping[str, Callable[[np.ndarray], float]],
    ranges: Sequence[tuple[float, float]],
    labels: tuple[str, str, str],
    alt: str,
) -> None:
    """A panel per function of two variables, on one scale. `labels` name x, y and the colour."""
    x_edges, y_edges = (np.linspace(low, high, 49) for low, high in ranges)
    xs, ys = ((edges[:-1] + edges[1:]) / 2 for edges in (x_edges, y_edges))
    maps = np.array(
        [[[float(f(np.array([x, y]))) for x in xs] for y in ys] for f in functions.values()]
    )
    size = (2 + 3 * len(functions), 3.2)
    figure, grid = canvas(1, len(functions), size, sharey=True, squeeze=False)
    for axes, title, cells in zip(grid[0], functions, maps):
        mesh = axes.pcolormesh(
            x_edges, y_edges, cells, cmap="cividis", vmin=maps.min(), vmax=maps.max()
        )
        axes.set_title(title, size=10)
        axes.set_xlabel(labels[0])
    grid[0, 0].set_ylabel(labels[1])
    figure.colorbar(mesh, ax=grid[0], label=labels[2])
    show(figure, alt)


def network_diagram() -> None:
    """CartPole's four variables, a hidden layer, and a value for each action."""
    figure, axes = canvas(size=(8, 3))
    layers = [np.linspace(reach, -reach, n) for n, reach in ((4, 0.6), (8, 1), (2, 0.3))]
    for x, (before, after) in enumerate(pairwise(layers)):
        for start in before:
            for end in after:
                axes.plot([x, x + 1], [start, end], color=GREY, linewidth=0.5)
        axes.text(x + 0.5, -1.2, f"w{x + 1}, b{x + 1}", ha="center", family="monospace")
    for x, (heights, title) in enumerate(zip(layers, ("inputs", "hidden layer", "values"))):
        axes.plot([x] * len(heights), heights, "o", color=BLUE, markersize=13)
        axes.text(x, 1.2, title, ha="center", weight="bold")
    for height, name in zip(layers[0], VARIABLES):
        axes.text(-0.1, height, name.partition(" (")[0], ha="right", va="center")
    for height, name in zip(layers[2], ("Q(s, push left)", "Q(s, push right)")):
        axes.text(2.1, height, name, va="center")
    axes.set(xlim=(-1, 2.8), ylim=(-1.3, 1.4))
    axes.set_axis_off()
    show(
        figure,
        "Four inputs, each joined to every unit of a hidden layer. Each hidden unit is joined to "
        "two outputs: the values of pushing left and of pushing right.",
    )
