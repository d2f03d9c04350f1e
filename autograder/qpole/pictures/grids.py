"""Grid worlds, with each cell's value and its arrows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qpole.experiments.mazes import MOVES
from qpole.pictures.canvas import GREEN, GREY, canvas, show

LAKE = ("S...", ".H.H", "...H", "H..G")
_ENDS = {"H": "hole", "G": "goal"}
_PLACES = {"S": "start", "P": "parcel", "D": "door"}


def value_grids(
    panels: Mapping[str, tuple[Any, Any]],
    alt: str,
    layout: Sequence[str] = LAKE,
    numbers: bool = True,
) -> None:
    """A map per title, from (values, policy). An arrow marks each action of positive probability.

    In `layout`, # is a wall, and letters mark the start, goal, holes, parcel and door. States count
    along the rows. With `numbers`, each cell shows its state and its value.
    """
    shape = len(layout), len(layout[0])
    width, in_words = min(3.6 if shape[1] <= 4 else 4.6, 10 / len(panels)), shape[1] <= 4
    size = (width * len(panels), 0.3 + width * shape[0] / shape[1])
    figure, grid = canvas(1, len(panels), size, squeeze=False)
    highest = max(np.max(values) for values, _ in panels.values()) or 1
    for axes, (title, (values, policy)) in zip(grid[0], panels.items()):
        # The palest half of the colours, so that black text stays readable.
        axes.imshow(np.reshape(values, shape), cmap="Blues", vmin=0, vmax=1.8 * highest)
        for state, (row, column) in enumerate(np.ndindex(shape)):
            mark = layout[row][column]
            if mark in "#HG":
                _draw_closed_cell(axes, row, column, mark, in_words)
                continue
            _draw_arrows(axes, row, column, policy[state])
            if numbers:
                axes.text(column, row + 0.44, f"{values[state]:.3f}", ha="center", size=8)
                axes.text(column - 0.45, row - 0.45, str(state), va="top", size=7)
            if mark in _PLACES:
                text = _PLACES[mark] if in_words else mark
                corner = column + 0.45, row - 0.45
                axes.text(*corner, text, ha="right", va="top", size=8, weight="bold")
        axes.set(xticks=np.arange(shape[1] + 1) - 0.5, yticks=np.arange(shape[0] + 1) - 0.5)
        axes.tick_params(length=0, labelbottom=False, labelleft=False)
        axes.grid(color="grey", linewidth=0.5)
        axes.spines[:].set(visible=True, color="grey")
        axes.set_title(title, size=10)
    show(figure, alt)


def _draw_closed_cell(axes: Any, row: int, column: int, mark: str, in_words: bool) -> None:
    colour = GREEN if mark == "G" else GREY
    axes.fill_between([column - 0.5, column + 0.5], row - 0.5, row + 0.5, color=colour, linewidth=0)
    if mark in _ENDS:
        text = _ENDS[mark] if in_words else mark
        axes.text(column, row, text, color="white", ha="center", va="center", size=9)


def _draw_arrows(axes: Any, row: int, column: int, chances: Sequence[float]) -> None:
    taken = [move for move, chance in zip(MOVES, chances) if chance > 0]
    tail = 0.22 if len(taken) == 1 else 0  # a single arrow is centred
    for down, right in taken:
        start = column - tail * right, row - tail * down
        step = (0.25 + tail) * right, (0.25 + tail) * down
        head = {"head_width": 0.1 + tail / 3, "head_length": 0.08 + tail / 3}
        axes.arrow(*start, *step, **head, length_includes_head=True, color="black", lw=0.7)
