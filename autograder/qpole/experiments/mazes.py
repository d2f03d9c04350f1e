"""The mazes of lesson 13, and a loop that runs an agent in one."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from qpole.errors import UserError

Place = tuple[int, int]  # row and column
MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))  # left, down, right and up, as in FrozenLake
LONGEST_RUN = 30_000  # steps; several times what an agent that never plans needs in the lesson

# S is the start, G the goal and # a wall. These are the tasks of Sutton and Barto's Examples 8.1
# and 8.3.
MAZE = (".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", ".........")
DETOUR = ("........G", ".........", ".........", ".########", ".........", "...S.....")
SHORTCUT = (*DETOUR[:3], ".#######.", *DETOUR[4:])


def moved(layout: Sequence[str], place: Place, action: int) -> Place:
    """Where `action` leads. A wall or the edge of the grid leaves the agent where it is."""
    row, column = place[0] + MOVES[action][0], place[1] + MOVES[action][1]
    is_inside = 0 <= row < len(layout) and 0 <= column < len(layout[0])
    return (row, column) if is_inside and layout[row][column] != "#" else place


def place_of(layout: Sequence[str], mark: str) -> Place:
    return divmod("".join(layout).index(mark), len(layout[0]))


def _run(agent: Any, layouts: Iterator[Sequence[str]]) -> Iterator[bool]:
    """Let `agent` take one step in each of `layouts`, and say whether it reached the goal."""
    place = None
    for layout in layouts:
        width, (row, column) = len(layout[0]), place or place_of(layout, "S")
        state = row * width + column
        action = int(agent.act(state))
        row, column = moved(layout, (row, column), action)
        at_goal = layout[row][column] == "G"
        agent.learn(state, action, float(at_goal), row * width + column, at_goal)
        place = None if at_goal else (row, column)
        yield at_goal


def episode_lengths(agent: Any, layout: Sequence[str], episodes: int) -> np.ndarray:
    """Train `agent` for `episodes` episodes, and return the number of steps in each."""
    steps = enumerate(_run(agent, iter([layout] * LONGEST_RUN)), 1)
    ends = list(islice((step for step, at_goal in steps if at_goal), episodes))
    if len(ends) < episodes:
        raise UserError(
            f"The agent finished only {len(ends)} of {episodes} episodes in {LONGEST_RUN:,} "
            "steps, so it was stopped. Do the checks above all pass?"
        )
    return np.diff(ends, prepend=0)


def goals_reached(agent: Any, *stages: tuple[Sequence[str], int]) -> np.ndarray:
    """Train `agent` in each (layout, steps) in turn. Return its total reward after every step."""
    layouts = (layout for layout, steps in stages for _ in range(steps))
    return np.cumsum(list(_run(agent, layouts)))
