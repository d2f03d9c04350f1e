"""CartPole and the reference's learning rules, made ready for compiled code.

The rules are the reference's own functions. CartPole's physics is restated, because Gymnasium
cannot be compiled.
"""

import hashlib
import inspect
import math
import sys
from collections.abc import Callable
from typing import Any

from numba.extending import register_jitable

from qpole.experiments import streams
from qpole.reference import (
    decide_action,
    epsilon_at,
    shape_reward,
    td_target,
    update_q_table,
    update_streak,
)
from qpole.reference.options import initial_table, paid_reward, scheduled_epsilon

State = tuple[float, float, float, float]

# Counting references to each row that is passed around would cost more than the learning itself.
UNCHECKED: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
inner_loop: Callable[..., Any] = register_jitable(forceinline=True, **UNCHECKED)

RULES: tuple[Any, ...] = (
    *(decide_action, epsilon_at, initial_table, paid_reward, scheduled_epsilon),
    *(shape_reward, td_target, update_q_table, update_streak),
)
for rule in RULES:
    inner_loop(rule)

GRAVITY, POLE_MASS, TOTAL_MASS, HALF_POLE, FORCE, TICK = 9.8, 0.1, 1.1, 0.5, 10.0, 0.02
MAX_POSITION, MAX_ANGLE = 2.4, 12 * 2 * math.pi / 360


@inner_loop
def advance(state: State, action: int) -> tuple[State, bool]:
    """One tick of CartPole, rounded exactly as Gymnasium rounds it. Also: has the pole fallen?"""
    return advance_given(state, action, math.cos(state[2]), math.sin(state[2]))


@inner_loop
def advance_given(state: State, action: int, cos: float, sin: float) -> tuple[State, bool]:
    """The same, given the cosine and the sine of the angle."""
    position, velocity, angle, spin = state
    moment = POLE_MASS * HALF_POLE
    push = ((FORCE if action == 1 else -FORCE) + moment * (spin * spin) * sin) / TOTAL_MASS
    inertia = HALF_POLE * (4.0 / 3.0 - POLE_MASS * (cos * cos) / TOTAL_MASS)
    spin_rate = (GRAVITY * sin - cos * push) / inertia
    acceleration = push - moment * spin_rate * cos / TOTAL_MASS
    position, angle = position + TICK * velocity, angle + TICK * spin
    fallen = (abs(position) > MAX_POSITION) | (abs(angle) > MAX_ANGLE)
    return (position, velocity + TICK * acceleration, angle, spin + TICK * spin_rate), fallen


@inner_loop
def reset(rng: Any) -> State:
    return (
        rng.uniform(-0.05, 0.05),
        rng.uniform(-0.05, 0.05),
        rng.uniform(-0.05, 0.05),
        rng.uniform(-0.05, 0.05),
    )


def sources_digest() -> str:
    """Numba's cache watches only a function's own file and closure. Put this in the closure."""
    parts = (*RULES, streams, sys.modules[__name__])
    return hashlib.sha256("".join(map(inspect.getsource, parts)).encode()).hexdigest()
