"""A course in tabular Q-learning on CartPole."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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
    return getattr(import_module(_HOMES[name]), name)
