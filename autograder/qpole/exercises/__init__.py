"""The built-in course's exercises, one module a lesson."""

from pathlib import Path

from qpole.checks.curriculum import Curriculum, Lesson, exercises_in
from qpole.exercises import (
    agent,
    capstone,
    cartpole,
    debugging,
    discretize,
    environment,
    evaluation,
    exploration,
    mistakes,  # noqa: F401
    q_update,
    variants,
)

_PACKAGE = Path(__file__).parents[1]
# A built package carries the notebooks inside it; a checkout keeps them beside it.
HOME = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parents[1]
_MODULES = {
    "01_cartpole": cartpole,
    "02_discretize": discretize,
    "03_q_update": q_update,
    "04_exploration": exploration,
    "05_agent": agent,
    "06_environment": environment,
    "07_evaluation": evaluation,
    "08_variants": variants,
    "09_debugging": debugging,
    "10_capstone": capstone,
}


def _compile_the_sweep() -> None:
    from qpole.experiments.sweeps import sweep
    from qpole.recipe import Recipe

    sweep(Recipe(max_episodes=1), [0])


CURRICULUM = Curriculum(
    [Lesson(name, exercises_in(module), HOME) for name, module in _MODULES.items()],
    warm_ups=dict.fromkeys(("sweep", "explorer", "numba"), _compile_the_sweep),
)
