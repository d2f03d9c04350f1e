"""Making a piece that passed its check give back the same types as the reference's piece.

A check accepts 13.0 for 13, and a list of lists for a table. NumPy and Gymnasium do not, and nor
need another piece, which was checked only on what the reference gives.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


def _floats(values: Any) -> np.ndarray:
    return np.asarray(values, dtype=float)


_RESULTS: dict[str, Callable[[Any], Any]] = {
    "bins": _floats,
    "digitize": lambda digits: [int(digit) for digit in digits],
    "state_index": int,
    "make_q_table": _floats,
    "td_target": float,
    "epsilon_at": float,
    "decide_action": int,
    "shape_reward": float,
    "update_streak": int,
}
_WHOLE_NUMBER_METHODS = {"Brain": ("digitize_state", "decide_action"), "Agent": ("get_action",)}


def conforming(name: str, piece: Any) -> Any:
    """`piece`, ready to stand in for the reference's `name`. A class is left as it was."""
    if name in _RESULTS:
        return _converting(piece, _RESULTS[name])
    if name in _WHOLE_NUMBER_METHODS:
        methods = {m: _converting(getattr(piece, m), int) for m in _WHOLE_NUMBER_METHODS[name]}
        return type(piece.__name__, (piece,), methods | {"__module__": piece.__module__})
    return piece


def _converting(function: Callable[..., Any], convert: Callable[[Any], Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def converted(*arguments: Any, **named: Any) -> Any:
        return convert(function(*arguments, **named))

    return converted
