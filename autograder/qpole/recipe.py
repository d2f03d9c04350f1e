"""Every setting of a training run, in one place."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

SCHEDULES = ("harmonic", "constant", "exponential", "linear")
MAX_ROWS = 10_000_000
MAX_COUNT = 1_000_000


@dataclass(frozen=True)
class Recipe:
    """How an agent sees, learns and explores, and when its training stops.

    A recipe never changes. `dataclasses.replace(recipe, eta=0.1)` makes an altered copy.
    """

    # What the agent sees. CartPole's variables are cart position, cart velocity, pole angle
    # and pole angular velocity, in that order.
    num_bins: tuple[int, ...] = (6, 6, 6, 6)
    ranges: tuple[tuple[float, float], ...] = ((-2.4, 2.4), (-3.0, 3.0), (-0.5, 0.5), (-2.0, 2.0))

    # How it learns.
    eta: float = 0.5  # learning rate
    gamma: float = 0.99  # discount
    epsilon_start: float = 0.5  # chance of exploring in episode 0

    # The task and the stop rule.
    max_steps: int = 200  # the time limit of an episode
    max_episodes: int = 1000  # training gives up after this many
    success_steps: int = 195  # an episode at least this long is a success
    streak_goal: int = 10  # training stops after this many successes in a row

    # Options for experiments, which `qpole.reference.options` applies around a brain.
    initial_values: tuple[float, float] = (0.0, 1.0)  # the table starts uniform between these
    epsilon_schedule: str = "harmonic"  # one of SCHEDULES
    epsilon_halflife: float = 20.0  # episodes until an exponential or linear schedule has halved
    success_reward: float = 1.0  # paid on the last step of a success
    failure_reward: float = -1.0  # paid on the last step of any other episode
    mirror: bool = False  # also learn each step's left-right reflection
    value_after_fall: bool = False  # count the next state's value even after a fall

    @classmethod
    def book(cls, **changes: Any) -> "Recipe":
        """The recipe exactly as Ogawa's book trains it, with any `changes`."""
        return replace(cls(success_steps=196, value_after_fall=True), **changes)

    def require_variables(self, count: int) -> None:
        """Refuse a recipe that describes some other task's variables."""
        _require(
            len(self.num_bins) == count,
            f"the task has {count} variables, but num_bins describes {len(self.num_bins)}",
        )

    def __post_init__(self) -> None:
        # Plain tuples and numbers keep a recipe hashable, whatever it was made from.
        for name, value in _tidied(self).items():
            object.__setattr__(self, name, value)
        _require(
            len(self.num_bins) == len(self.ranges),
            f"num_bins has {len(self.num_bins)} entries and ranges has {len(self.ranges)}, "
            "but both need one per variable",
        )
        rows = math.prod(self.num_bins)
        _require(rows <= MAX_ROWS, f"num_bins makes {rows:,} rows; the limit is {MAX_ROWS:,}")
        _require(
            all(0 < high - low < math.inf for low, high in self.ranges),
            f"ranges must be (low, high) pairs with low < high, not {self.ranges}",
        )
        _require(
            self.initial_values[0] <= self.initial_values[1],
            f"initial_values must be (low, high) with low <= high, not {self.initial_values}",
        )
        _require(0 < self.eta <= 1, f"eta must be above 0 and at most 1, not {self.eta}")
        for name in ("gamma", "epsilon_start"):
            value = getattr(self, name)
            _require(0 <= value <= 1, f"{name} must be between 0 and 1, not {value}")
        _require(self.epsilon_halflife > 0, "epsilon_halflife must be above 0")
        _require(
            self.epsilon_schedule in SCHEDULES,
            f"epsilon_schedule must be one of {SCHEDULES}, not {self.epsilon_schedule!r}",
        )
        _require(
            self.success_steps <= self.max_steps,
            f"success_steps ({self.success_steps}) is above max_steps ({self.max_steps}), "
            "so no episode could succeed",
        )


def _tidied(recipe: Recipe) -> dict[str, Any]:
    tidy: dict[str, Any] = {
        "num_bins": tuple(_count("num_bins", n) for n in _entries("num_bins", recipe.num_bins)),
        "ranges": tuple(_pair("ranges", pair) for pair in _entries("ranges", recipe.ranges)),
        "initial_values": _pair("initial_values", recipe.initial_values),
    }
    by_type = {int: _count, float: _number, bool: _flag}
    for name, kind in Recipe.__annotations__.items():
        if kind in by_type:
            tidy[name] = by_type[kind](name, getattr(recipe, name))
    return tidy


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise ValueError(f"Recipe: {complaint}")


def _count(name: str, value: Any) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    _require(
        whole and 1 <= value <= MAX_COUNT,
        f"{name} takes whole numbers from 1 to {MAX_COUNT:,}, not {value!r}",
    )
    return int(value)


def _number(name: str, value: Any) -> float:
    finite = isinstance(value, Real) and math.isfinite(value)
    _require(finite, f"{name} takes finite numbers, not {value!r}")
    return float(value)


def _flag(name: str, value: Any) -> bool:
    _require(value in (True, False), f"{name} must be True or False, not {value!r}")
    return bool(value)


def _entries(name: str, value: Any) -> tuple[Any, ...]:
    entries = tuple(value) if isinstance(value, Iterable) else ()
    _require(len(entries) > 0, f"{name} needs one entry per variable, not {value!r}")
    return entries


def _pair(name: str, value: Any) -> tuple[float, float]:
    ends = tuple(value) if isinstance(value, Iterable) else ()
    _require(len(ends) == 2, f"{name} takes (low, high) pairs, not {value!r}")
    return _number(name, ends[0]), _number(name, ends[1])
