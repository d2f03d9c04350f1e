"""Pictures of training runs."""

import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import gymnasium as gym

from qpole.experiments.supervision import supervised
from qpole.pictures.canvas import BLUE, GREY, SKY, canvas, show
from qpole.recipe import Recipe
from qpole.reference import moving_average

WINDOW = 10
REDRAW_SECONDS = 0.25


class Watched(gym.Wrapper):
    """Reports the lengths so far after each episode, so that no loop needs display code in it."""

    def __init__(self, env: gym.Env, report: Callable[[list[int]], None]) -> None:
        super().__init__(env)
        self.report, self.steps = report, 0
        self.lengths: list[int] = []

    def step(self, action: Any) -> Any:
        outcome = self.env.step(action)
        self.steps += 1
        if outcome[2] or outcome[3]:
            self.lengths.append(self.steps)
            self.steps = 0
            self.report(self.lengths)
        return outcome


def draw_curve(axes: Any, lengths: Sequence[int], limit: int) -> None:
    axes.plot(lengths, ".", color=SKY, markersize=4, label="one episode")
    smooth = moving_average(lengths, WINDOW)
    axes.plot(
        range(WINDOW - 1, len(lengths)), smooth, color=BLUE, label=f"mean of the last {WINDOW}"
    )
    axes.set(xlabel="episode", ylim=(0, limit * 1.05), xlim=(0, max(len(lengths), 50)))


def curve_figure(lengths: Sequence[int], recipe: Recipe) -> Any:
    figure, axes = canvas()
    draw_curve(axes, lengths, recipe.max_steps)
    axes.axhline(recipe.success_steps, color=GREY, linestyle=":", label="success")
    axes.set_ylabel("episode length (steps)")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


@contextmanager
def live_curve(environment: Any, recipe: Recipe) -> Iterator[None]:
    """Draw the learning curve of `environment` while it trains inside this block.

    A loop that overruns an episode, or the recipe's `max_episodes`, is stopped with a message.
    """
    name, drawn_at = uuid.uuid4().hex, 0.0

    def draw(lengths: list[int], update: bool = True) -> None:
        nonlocal drawn_at
        alt = (
            f"Learning curve: the length of each of {len(lengths)} episodes, and its running mean."
        )
        show(curve_figure(lengths, recipe), alt, display_id=name, update=update)
        drawn_at = time.monotonic()

    def report(lengths: list[int]) -> None:
        if time.monotonic() - drawn_at > REDRAW_SECONDS:
            draw(lengths)

    watched = environment.env = Watched(environment.env, report)
    draw([], update=False)
    try:
        with supervised(environment, recipe.max_episodes):
            yield
    finally:
        environment.env = watched.env
        draw(watched.lengths)


def patient_charts(patients: Mapping[str, Any]) -> None:
    """Each patient's learning curve, side by side."""
    figure, row = canvas(
        1, len(patients), (min(9, 3.2 * len(patients)), 2.6), sharey=True, squeeze=False
    )
    for axes, (name, patient) in zip(row[0], patients.items()):
        draw_curve(axes, patient.lengths, Recipe.max_steps)
        axes.set_title(name, size=10)
    row[0, 0].set_ylabel("episode length (steps)")
    endings = (
        f"{name} ends near {sum(p.lengths[-WINDOW:]) / WINDOW:.0f} steps"
        for name, p in patients.items()
    )
    show(figure, f"Learning curves: {', '.join(endings)}.")
