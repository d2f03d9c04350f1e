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
NEARLY_FALLEN = 0.5 / 3  # radians: an edge of the default recipe's bins
_UPDATES = {"0": 0, "1 or 2": 1, "3 to 9": 3, "10 or more": 10}  # each group, with its fewest
Run = tuple[Any, Sequence[np.ndarray], Sequence[np.ndarray]]  # a brain, what it met, and trained on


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


def policy_maps(
    brain: Any,
    recipe: Recipe,
    observations: Sequence[np.ndarray],
    trained_on: Sequence[np.ndarray] = (),
) -> None:
    """What `brain` prefers and expects, over the `observations` that it met, by angle and spin.

    With the observations that it was `trained_on`, a third map counts those.
    """
    angles, spins = (np.linspace(*recipe.ranges[i], recipe.num_bins[i] + 1) for i in (2, 3))

    def totals(these: Sequence[np.ndarray], weights: np.ndarray | None = None) -> np.ndarray:
        angle, spin = np.array(these)[:, 2:].T
        inside = np.clip(spin, spins[0], spins[-1]), np.clip(angle, angles[0], angles[-1])
        return np.histogram2d(*inside, (spins, angles), weights=weights)[0]

    values = np.asarray(brain.q_table)[_rows(brain, observations)]
    visits = np.ma.masked_equal(totals(observations), 0)
    pushes_right = totals(observations, 100 * values.argmax(axis=1)) / visits
    best = totals(observations, values.max(axis=1)) / visits
    panels = [
        ("Policy: how often the greedy\naction is to push right", pushes_right, "{:.0f}%"),
        ("Value: the largest Q in the row,\naveraged over the visits", best, "{:.2f}"),
    ]
    said = "how often the agent prefers to push right, and the value that it expects"
    if len(trained_on):
        steps = np.ma.masked_array(totals(trained_on), visits.mask)
        panels.append(("Experience: training steps\ntaken in the square", steps, "{:.0f}"))
        said += ", beside its training steps, which are few at the edges"

    figure, grid = canvas(1, len(panels), (9, 3.6), sharey=True)
    reached = np.flatnonzero(visits.count(axis=0))  # a fall ends an episode before the outer bins
    for axes, (title, cells, form) in zip(grid, panels):
        axes.pcolormesh(angles, spins, cells, cmap="cividis", edgecolors="white")
        for (row, column), cell in np.ma.ndenumerate(cells):
            ink = "black" if cell > (cells.min() + cells.max()) / 2 else "white"
            centre = angles[column : column + 2].mean(), spins[row : row + 2].mean()
            axes.text(*centre, form.format(cell), ha="center", va="center", color=ink, size=9)
        axes.set_title(title, size=10)
        axes.set(xlabel=VARIABLES[2], xticks=angles.round(2), yticks=spins.round(2))
        axes.set_xlim(angles[reached[0]] - 0.01, angles[reached[-1] + 1] + 0.01)
    grid[0].set_ylabel(VARIABLES[3])
    show(
        figure,
        f"Grids over pole angle and angular velocity: {said}. "
        "Squares that it never visited are blank.",
    )


def rows_met(runs: Sequence[Run]) -> np.ndarray:
    """Three arrays, over every row that each brain met: its value, its updates, and its lean."""
    found = []
    for brain, seen, trained_on in runs:
        updates = Counter(_rows(brain, trained_on))
        for row, observation in dict(zip(_rows(brain, seen), seen)).items():
            found.append((max(brain.q_table[row]), updates[row], abs(observation[2])))
    return np.transpose(found)


def values_by_experience(runs: Sequence[Run]) -> None:
    """The value of each row that was met, by how often training had updated it."""
    values, updates, lean = rows_met(runs)
    groups = np.digitize(updates, list(_UPDATES.values())) - 1
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(values))  # so that dots do not hide
    figure, grid = canvas(1, 2, (8.5, 3.4), sharey=True)
    panels = {
        "Pole nearly fallen: over 0.17 rad": lean > NEARLY_FALLEN,
        "Pole within 0.17 rad of upright": lean <= NEARLY_FALLEN,
    }
    said = []
    for axes, (title, chosen) in zip(grid, panels.items()):
        axes.plot((groups + jitter)[chosen], values[chosen], ".", color=SKY, markersize=4)
        means = {g: values[chosen & (groups == g)].mean() for g in np.unique(groups[chosen])}
        for group, mean in means.items():
            axes.hlines(mean, group - 0.25, group + 0.25, color="black")
            axes.text(group + 0.28, mean, f"{mean:.2f}", va="center", size=9)
        axes.set_title(title, size=10)
        axes.set_xticks(range(len(_UPDATES)), list(_UPDATES))
        axes.set(xlabel="updates to the row in training", xlim=(-0.4, len(_UPDATES) - 0.3))
        said.append(f"{title}: {', '.join(f'{mean:.2f}' for mean in means.values())}.")
    grid[0].set_ylabel("V(s): a dot per row, and their mean")
    show(figure, f"Mean values of rows, from the fewest updates to the most. {' '.join(said)}")


def _rows(brain: Any, observations: Sequence[np.ndarray]) -> list[int]:
    return [int(brain.digitize_state(observation)) for observation in observations]
