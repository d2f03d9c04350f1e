"""Pictures of tasks other than CartPole."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qpole.pictures.canvas import CENTRED, GREY, canvas, draw_arrow, draw_node, line_styles, show

ROWS, COLUMNS = 4, 12
START, GOAL = 36, 47
ARROWS = "↑→↓←"  # in the order of the cliff's actions


def _draw_cliff(axes: Any) -> None:
    axes.fill_between([0.5, COLUMNS - 1.5], ROWS - 1.5, ROWS - 0.5, color=GREY)
    axes.text(COLUMNS / 2 - 0.5, ROWS - 1, "the cliff", color="white", **CENTRED)
    axes.set(xlim=(-0.5, COLUMNS - 0.5), ylim=(ROWS - 0.5, -0.5), aspect=1)


def cliff_routes(routes: Mapping[str, Sequence[int]]) -> None:
    """Routes across CliffWalking, each a list of states."""
    figure, axes = canvas(size=(7.5, 2.9))
    _draw_cliff(axes)
    for column, word in ((0, "start"), (COLUMNS - 1, "goal")):
        axes.text(column, ROWS - 0.68, word, **CENTRED)
    said = []
    for i, ((name, states), style) in enumerate(zip(routes.items(), line_styles())):
        row, column = np.array(np.divmod(states, COLUMNS)) + 0.1 * (i - 1)
        axes.plot(column, row, linewidth=2, label=name, **style)
        ending = f"takes {len(states) - 1} steps" if states[-1] == GOAL else "never arrives"
        said.append(f"{name} {ending}")
    axes.set(xticks=range(COLUMNS), yticks=range(ROWS), xlabel="column", ylabel="row")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    show(
        figure,
        f"Routes from the start to the goal, past a cliff along the bottom: {', '.join(said)}.",
    )


def cliff_values(tables: Mapping[str, np.ndarray]) -> None:
    """A map per table, with each square's highest value and an arrow for its greedy action."""
    figure, panels = canvas(len(tables), 1, (7.5, 2.6 * len(tables)), squeeze=False)
    walked = range(START + 1)  # nobody acts on the cliff or at the goal
    lowest = min(table[walked].max(axis=1).min() for table in tables.values())
    for axes, (name, table) in zip(panels.flat, tables.items()):
        values = np.full(ROWS * COLUMNS, np.nan)
        values[walked] = table[walked].max(axis=1)
        # The paler half of the colours, so that black text stays readable.
        axes.imshow(-values.reshape(ROWS, COLUMNS), cmap="Oranges", vmin=0, vmax=-1.7 * lowest)
        _draw_cliff(axes)
        for state in walked:
            row, column = divmod(state, COLUMNS)
            text = f"{ARROWS[table[state].argmax()]}\n{values[state]:.0f}"
            axes.text(column, row, text, **CENTRED)
        axes.text(COLUMNS - 1, ROWS - 1, "goal", **CENTRED)
        axes.set_title(name, size=10, loc="left")
        axes.set_axis_off()
    starts = (f"{table[START].max():.0f} ({name})" for name, table in tables.items())
    show(figure, f"Values and greedy actions on the cliff. The start: {', '.join(starts)}.")


def gamble_diagram() -> None:
    """The task of lesson 08 on which maximisation bias shows."""
    figure, axes = canvas(size=(7.5, 1.9))
    for place in (0, 3.4):
        draw_node(axes, (place, 0), "end", "square")
    for place, text in ((1.4, "B"), (2.4, "A")):
        draw_node(axes, (place, 0), text, size=14)
    for end, label in ((1.4, "left: 0"), (3.4, "right: 0")):
        draw_arrow(axes, (2.4, 0), (end, 0), gap=24)
        axes.text((2.4 + end) / 2, 0.15, label, ha="center")
    for height in (-0.2, -0.1, 0, 0.1, 0.2):
        draw_arrow(axes, (1.4, height), (0, height), gap=24, colour=GREY)
    axes.text(0.7, 0.35, "10 actions", ha="center")
    axes.text(0.7, -0.4, "each pays a random reward\nwith a mean of −0.1", ha="center", va="top")
    axes.text(2.4, 0.5, "start", color=GREY, ha="center")
    axes.set(xlim=(-0.3, 3.7), ylim=(-0.95, 0.75))
    axes.set_axis_off()
    show(
        figure,
        "From the start A, right ends the episode with reward 0, and left leads to B with reward "
        "0. In B, each of ten actions ends it with a random reward whose mean is -0.1.",
    )
