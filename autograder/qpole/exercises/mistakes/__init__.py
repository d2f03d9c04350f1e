"""The known mistakes of each lesson, as students write them. Importing this registers them."""

from qpole.exercises.mistakes import (
    agent,
    cartpole,
    debugging,
    discretize,
    environment,
    evaluation,
    exploration,
    q_update,
    variants,
)

__all__ = [
    "agent",
    "cartpole",
    "debugging",
    "discretize",
    "environment",
    "evaluation",
    "exploration",
    "q_update",
    "variants",
]
