"""A course in reinforcement learning, from Q-learning on CartPole onwards."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qpole.display import in_notebook, is_watched
from qpole.recipe import Recipe

if TYPE_CHECKING:
    from qpole.checks.handouts import add_exercises
    from qpole.checks.verdict import CheckFailed
    from qpole.experiments.sweeps import sweep
    from qpole.student.questions import by_hand, predict, reveal
    from qpole.student.tutor import check, explain, hint, score

__all__ = [
    "CheckFailed",
    "Recipe",
    "add_exercises",
    "by_hand",
    "predict",
    "reveal",
    "check",
    "explain",
    "hint",
    "score",
    "sweep",
]

# Loaded on first use, so that nobody waits for a part they do not need.
_HOMES = {
    "CheckFailed": "qpole.checks.verdict",
    "add_exercises": "qpole.checks.handouts",
    "by_hand": "qpole.student.questions",
    "predict": "qpole.student.questions",
    "reveal": "qpole.student.questions",
    "check": "qpole.student.tutor",
    "explain": "qpole.student.tutor",
    "hint": "qpole.student.tutor",
    "score": "qpole.student.tutor",
    "sweep": "qpole.experiments.sweeps",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qpole' has no attribute {name!r}")
    load_ipython_extension()
    if name == "sweep" and is_watched():  # a lesson's set-up cell, in a Jupyter that is not ours
        import_module("qpole.student.warm_up").start_warming_up()
    return getattr(import_module(_HOMES[name]), name)


def load_ipython_extension(shell: Any = None) -> None:
    """In a notebook, add a next step to errors. `qpole lab` has each kernel call this at once."""
    if in_notebook():
        guide = import_module("qpole.student.guide")
        guide.attach(shell or import_module("IPython").get_ipython())


load_ipython_extension()
