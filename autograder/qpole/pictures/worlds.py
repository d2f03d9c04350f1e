"""Pictures of tasks other than CartPole."""

from collections.abc import Mapping, Sequence

import numpy as np

from qpole.pictures.canvas import COLOURS, DASHES, GREY, canvas, show

ROWS, COLUMNS = 4, 12


def cliff_routes(routes: Mapping[str, Sequence[int]]) -> None:
    """Routes across CliffWalking, each a list of states."""
    figure, axes = canvas(size=(7.5, 2.9))
    axes.fill_between([0.5, COLUMNS - 1.5], ROWS - 1.5, ROWS - 0.5, color=GREY)
    axes.text(COLUMNS / 2 - 0.5, ROWS - 1, "the cliff", color="white", ha="center", va="center")
    for column, word in ((0, "start"), (COLUMNS - 1, "goal")):
        axes.text(column, ROWS - 0.68, word, ha="center", va="center")
    for i, (name, states) in enumerate(routes.items()):
        row, column = np.array(np.divmod(states, COLUMNS)) + 0.1 * (i - 1)
        axes.plot(column, row, color=COLOURS[i], linestyle=DASHES[i], linewidth=2, label=name)
    axes.set(
        xlim=(-0.5, COLUMNS - 0.5), ylim=(ROWS - 0.5, -0.5), aspect=1, xlabel="column", ylabel="row"
    )
    axes.set(xticks=range(COLUMNS), yticks=range(ROWS))
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    steps = (f"{name} takes {len(states) - 1} steps" for name, states in routes.items())
    show(
        figure,
        f"Routes from the start to the goal, past a cliff along the bottom: {', '.join(steps)}.",
    )
