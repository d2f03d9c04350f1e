"""Pictures of CartPole, its bins and its table."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from qpole.pictures.canvas import BLUE, GREY, ORANGE, RED, SKY, canvas, show
from qpole.recipe import Recipe

VARIABLES = (
    "cart position (m)",
    "cart velocity (m/s)",
    "pole angle (rad)",
    "pole angular velocity (rad/s)",
)


def cartpole_diagram() -> None:
    figure, axes = canvas(size=(7, 2.7))
    cart, angle = 0.7, 0.3
    axes.axhline(0, color="black", linewidth=1)
    axes.fill_between([cart - 0.3, cart + 0.3], 0, 0.25, color=GREY)
    axes.plot([cart, cart], [0.25, 1.35], color=GREY, linestyle=":")
    tip = (cart + np.sin(angle), 0.25 + np.cos(angle))
    axes.plot([cart, tip[0]], [0.25, tip[1]], color=ORANGE, linewidth=6)
    arc = np.linspace(0, angle, 20)
    axes.plot(cart + 0.8 * np.sin(arc), 0.25 + 0.8 * np.cos(arc), color="black", linewidth=1)
    axes.text(tip[0] + 0.1, 0.95, "pole angle:\npositive to the right")
    for side, label in ((-1, "action 0:\npush left"), (1, "action 1:\npush right")):
        arrow = {"arrowstyle": "->", "color": BLUE, "linewidth": 2}
        axes.annotate("", (cart + side * 0.95, 0.13), (cart + side * 0.35, 0.13), arrowprops=arrow)
        axes.text(cart + side * 0.8, 0.25, label, ha="center", color=BLUE)
    axes.vlines([-2.4, 2.4], 0, 0.4, color=RED, linewidth=2)
    axes.text(-2.4, 0.45, "end of\nthe track", ha="center", color=RED)
    axes.set(xlim=(-2.8, 2.8), ylim=(0, 1.4), yticks=[], xticks=[-2.4, -1.2, 0, 1.2, 2.4], aspect=1)
    axes.set_xlabel(VARIABLES[0])
    axes.spines["left"].set_visible(False)
    show(
        figure,
        "A cart on a track from -2.4 to 2.4 metres, with a pole leaning right at a positive angle. "
        "Action 0 pushes left and action 1 pushes right.",
    )


def bins_over_data(observations: Any, edges: Sequence[Any]) -> None:
    figure, grid = canvas(2, 2, (7.5, 4.4))
    for axes, values, own, label in zip(grid.flat, np.transpose(observations), edges, VARIABLES):
        reach = 1.25 * max(np.abs(values).max(), *np.abs(own), 0)
        axes.hist(values, np.linspace(-reach, reach, 81), color=SKY)
        for edge in own:
            axes.axvline(edge, color=RED, linewidth=1.2)
        axes.set(xlabel=label, ylabel="observations")
    show(figure, "Histograms of the four variables, with a vertical line at each bin edge.")


def row_visits(rows: Sequence[int], total: int) -> None:
    figure, axes = canvas()
    visited, counts = zip(*Counter(rows).items())
    axes.vlines(visited, 0.7, counts, color=BLUE, linewidth=1)
    axes.set(xlim=(0, total), yscale="log", ylim=(0.7, None))
    axes.set(xlabel="row of the table", ylabel="visits (log scale)")
    show(figure, f"Visits to each row of the table. Only {len(visited)} of {total} have any.")


def policy_maps(brain: Any, recipe: Recipe, observations: Sequence[np.ndarray]) -> None:
    """What `brain` prefers and expects, over the `observations` that it met, by angle and spin."""
    angles, spins = (np.linspace(*recipe.ranges[i], recipe.num_bins[i] + 1) for i in (2, 3))
    values = np.array([brain.q_table[int(brain.digitize_state(o))] for o in observations])
    spin, angle = (
        np.clip(np.array(observations)[:, i], edges[0], edges[-1])
        for i, edges in ((3, spins), (2, angles))
    )
    visits = np.ma.masked_equal(np.histogram2d(spin, angle, (spins, angles))[0], 0)

    def averaged(weights: np.ndarray) -> np.ndarray:
        return np.histogram2d(spin, angle, (spins, angles), weights=weights)[0] / visits

    figure, grid = canvas(1, 2, (8.5, 3.6), sharey=True)
    panels = (
        (
            "Policy: share of visits in which\nthe best action is to push right",
            averaged(100 * values.argmax(axis=1)),
            "{:.0f}%",
        ),
        (
            "Value: the best action's Q,\naveraged over the visits",
            averaged(values.max(axis=1)),
            "{:.2f}",
        ),
    )
    for axes, (title, cells, form) in zip(grid, panels):
        axes.pcolormesh(angles, spins, cells, cmap="cividis", edgecolors="white")
        for (row, column), cell in np.ma.ndenumerate(cells):
            ink = "black" if cell > (cells.min() + cells.max()) / 2 else "white"
            centre = angles[column : column + 2].mean(), spins[row : row + 2].mean()
            axes.text(*centre, form.format(cell), ha="center", va="center", color=ink, size=9)
        axes.set_title(title, size=10)
        axes.set_xlabel(VARIABLES[2])
    grid[0].set_ylabel(VARIABLES[3])
    show(
        figure,
        "Two grids over pole angle and angular velocity: how often the agent prefers to push "
        "right, and the value that it expects. Squares that it never visited are blank.",
    )
