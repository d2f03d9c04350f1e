"""Making a piece that passed its check fit in where the reference's piece does.

A check passes arguments by position, and accepts 13.0 for 13 and a list of lists for a table. But
another piece was checked only beside the reference, so it may pass arguments by the reference's
names, and rely on its types. NumPy and Gymnasium also refuse 13.0 as an index or an action.
"""

import functools
import inspect
from collections.abc import Callable
from contextlib import suppress
from types import MethodType
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Piece


def _floats(values: Any) -> np.ndarray:
    return np.asarray(values, dtype=float)


# How to convert a result, by the name of the function or method that gives it.
_RESULTS: dict[str, Callable[[Any], Any]] = {
    "bins": _floats,
    "digitize": lambda digits: [int(digit) for digit in digits],
    "state_index": int,
    "make_q_table": _floats,
    "td_target": float,
    "epsilon_at": float,
    "decide_action": int,
    "digitize_state": int,
    "get_action": int,
    "shape_reward": float,
    "update_streak": int,
}


def conforming(name: str, piece: Piece) -> Any:
    """`piece`, ready to take the place of the reference's `name`. The original is left alone."""
    model = getattr(reference, name)
    if inspect.isfunction(model):
        return _like(model, piece)
    if name in ("Brain", "Agent"):
        return _subclass_like(model, piece)
    return piece


def _like(model: Callable[..., Any], function: Callable[..., Any]) -> Callable[..., Any]:
    signature, convert = inspect.signature(model), _RESULTS.get(model.__name__)

    @functools.wraps(function)
    def conformed(*arguments: Any, **named: Any) -> Any:
        if named:
            with suppress(TypeError):  # the caller may be using the piece's own names instead
                arguments, named = signature.bind(*arguments, **named).args, {}
        result = function(*arguments, **named)
        return convert(result) if convert else result

    return conformed


def _subclass_like(model: Any, cls: Any) -> type:
    own_init = _like(model.__init__, cls.__init__)
    methods = {name: one for name, one in vars(model).items() if not name.startswith("_")}

    def init(self: Any, *arguments: Any, **named: Any) -> None:
        own_init(self, *arguments, **named)
        # On the object, and not the class: a student's `__init__` may be what sets a method.
        for name, method in methods.items():
            vars(self)[name] = _like(MethodType(method, self), getattr(self, name))

    return type(cls.__name__, (cls,), {"__init__": init, "__module__": cls.__module__})
