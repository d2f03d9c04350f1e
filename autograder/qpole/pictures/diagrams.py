"""Pictures of ideas: the agent's loop, a backup, and values on a grid."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qpole.pictures.canvas import BLUE, CENTRED, GREY, RED, Point, canvas, show

ARROWS = "←→↑↓"  # in the order of the actions' numbers
_FAINT = "#999999"


def agent_loop() -> None:
    figure, axes = canvas(size=(7, 2.3))
    box = {"boxstyle": "round,pad=0.8", "facecolor": "white", "linewidth": 1.5}
    axes.text(-2, 0, "Agent\n(your code)", size=12, bbox=box, **CENTRED)
    axes.text(2, 0, "Environment\n(cart and pole)", size=12, bbox=box, **CENTRED)
    for side, colour, label in (
        (1, BLUE, "1. an action: push left or push right"),
        (-1, RED, "2. a reward, and the next observation"),
    ):
        arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "mutation_scale": 18}
        arrow["connectionstyle"] = "arc3,rad=-0.18"
        axes.annotate("", (1.8 * side, 0.47 * side), (-1.8 * side, 0.47 * side), arrowprops=arrow)
        axes.text(0, 1.05 * side, label, color=colour, size=11, **CENTRED)
    axes.text(0, 0, "one step", color=GREY, **CENTRED)
    axes.set(xlim=(-3.3, 3.3), ylim=(-1.2, 1.2))
    axes.set_axis_off()
    show(
        figure,
        "A loop. The agent sends an action to the environment, and the environment sends back a "
        "reward and the next observation.",
    )


def backup_diagrams() -> None:
    """Lesson 03's stiff door: Bellman's average over both outcomes, beside one sample of it."""
    figure, (average, sample) = canvas(1, 2, (8.5, 3.3))
    _draw_backup(average, "black", "probability 0.25", "probability 0.75")
    _draw_backup(sample, _FAINT, "did not happen", "happened")
    average.set_title("Bellman's equation: every outcome,\nweighted by its probability", size=10)
    sample.set_title("Q-learning: only the outcome\nthat happened this time", size=10)
    show(
        figure,
        "Two trees. In each, going right in state 4 leads either to the exit, with probability "
        "0.25 and reward 1, or back to state 4, with probability 0.75 and reward 0, where the "
        "better of two actions counts. Bellman's equation uses both branches; Q-learning uses one.",
    )


def _draw_backup(axes: Any, opens: str, if_open: str, if_shut: str) -> None:
    """`opens` is the colour of the branch on which the door opens. Each branch has a label."""

    def branch(start: Point, end: Point, colour: str, marker: str, fill: str, size: int) -> None:
        axes.plot(*zip(start, end), color=colour, linewidth=1.3, zorder=1)
        axes.plot(*end, marker, color=colour, markerfacecolor=fill, markersize=size)

    root, exit_, stay = (0, 2), (-1, 1), (1, 1)
    branch(root, exit_, opens, "s", opens, 15)
    branch(root, stay, "black", "o", "white", 18)
    axes.plot(*root, "o", color="black", markersize=8)
    axes.text(0, 2.22, "state 4, right", **CENTRED)
    axes.text(-0.72, 1.62, f"{if_open}\nreward 1", color=opens, ha="right", va="center")
    axes.text(0.72, 1.62, f"{if_shut}\nreward 0", va="center")
    axes.text(-1, 0.68, "the exit", color=opens, **CENTRED)
    axes.text(1.25, 1, "state 4", va="center")
    for x, action in ((0.4, "left"), (1.6, "right")):
        branch(stay, (x, 0), "black", "o", "black", 8)
        axes.text(x, -0.22, action, **CENTRED)
    across = np.linspace(-1, 1, 20)
    axes.plot(1 + 0.27 * across, 0.47 + 0.08 * across**2, color=BLUE)
    axes.text(1, 0.3, "max", color=BLUE, **CENTRED)
    axes.set(xlim=(-2.2, 2.2), ylim=(-0.4, 2.4))
    axes.set_axis_off()


def values_and_arrows(
    tables: Mapping[str, Any], columns: int, ends: Mapping[int, str], alt: str
) -> None:
    """A grid per Q table, with each state's largest value and an arrow for each best action.

    States are numbered along the rows. `ends` names those in which an episode terminates.
    """
    rows = len(next(iter(tables.values()))) // columns
    size = (0.95 * columns + 0.4, len(tables) * (0.7 * rows + 0.35))
    figure, panels = canvas(len(tables), 1, size, squeeze=False)
    for axes, (title, table) in zip(panels.flat, tables.items()):
        table = np.asarray(table, dtype=float)
        values = table.max(axis=1)
        values[list(ends)] = np.nan
        grid = values.reshape(rows, columns)
        # The palest part of the scale only, so that black text is clear on every square.
        axes.pcolormesh(grid, cmap="Blues", vmin=0, vmax=2, edgecolors=GREY, linewidth=0.5)
        for state, row in enumerate(table):
            y, x = divmod(state, columns)
            axes.text(x + 0.5, y + 0.55, ends.get(state) or _best_of(row), **CENTRED)
            axes.text(x + 0.05, y + 0.07, state, size=7, va="top")
        axes.set(xlim=(-0.02, columns + 0.02), ylim=(rows + 0.02, -0.02))
        axes.set_title(title, size=10, loc="left")
        axes.set_axis_off()
    show(figure, alt)


def _best_of(row: np.ndarray) -> str:
    best = np.isclose(row, row.max(), atol=1e-4)
    arrows = " ".join(arrow for arrow, is_best in zip(ARROWS, best) if is_best)
    return f"{row.max():.2f}\n{arrows}"
