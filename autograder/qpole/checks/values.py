"""Values as plain data: what JSON can carry, and what a student can read."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, takewhile
from numbers import Integral, Number
from typing import Any

import numpy as np

MAX_ITEMS = 500
MAX_DEPTH = 4
MAX_TEXT = 2000
MAX_SHOWN = 16  # items of a list, in a message
# Wide enough for single precision and for any order of adding up.
RELATIVE_TOLERANCE = 2e-6
ABSOLUTE_TOLERANCE = 1e-5


def plain(value: Any, depth: int = 0) -> Any:
    """Numbers and sequences of any type as Python's own; anything else as a description."""
    if value is None or type(value) in (bool, float) or type(value) is int and abs(value) < 2**200:
        return value
    if type(value) is list and depth < MAX_DEPTH and len(value) <= MAX_ITEMS:
        return [plain(item, depth + 1) for item in value]
    if hasattr(value, "__array__") and not isinstance(value, type):
        value = np.asarray(value)
        if value.size > MAX_ITEMS:
            return f"<array of shape {value.shape}>"
        if value.dtype.kind in "biuf" and value.itemsize <= 8 and depth + value.ndim <= MAX_DEPTH:
            return value.tolist()
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral) and abs(int(value)) < 2**200:
        return int(value)
    if isinstance(value, Number) and not isinstance(value, Integral | complex):
        return float(value)  # type: ignore[arg-type]
    if isinstance(value, str) and len(value) <= MAX_TEXT:
        return repr(str(value))
    if isinstance(value, Mapping) and depth < MAX_DEPTH and len(value) <= MAX_ITEMS:
        return {shown(plain(key, depth + 1)): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, Sequence) and depth < MAX_DEPTH and len(value) <= MAX_ITEMS:
        return [plain(item, depth + 1) for item in value]
    return f"<{type(value).__name__}>"


def undescribed_in(value: Any) -> str | None:
    """The first thing in a plain value that `plain` could only name, such as "<set>"."""
    if isinstance(value, str):
        return value if value.startswith("<") else None
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next(filter(None, map(undescribed_in, items)), None)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def close(actual: Any, expected: Any, slack: float = ABSOLUTE_TOLERANCE) -> bool:
    """Whether two plain values are the same, give or take rounding."""
    if actual == expected:
        return True
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(actual) == len(expected)
            and all(close(a, e, slack) for a, e in zip(actual, expected))
        )
    if isinstance(expected, dict):
        same_keys = isinstance(actual, dict) and actual.keys() == expected.keys()
        return same_keys and all(close(actual[key], expected[key], slack) for key in expected)
    if isinstance(expected, float) and is_number(actual):
        both_nan = math.isnan(actual) and math.isnan(expected)
        return both_nan or math.isclose(actual, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=slack)
    return False


def shown(value: Any) -> str:
    """A plain value as a student would type it."""
    if isinstance(value, list):
        return "[" + _listed(map(shown, value)) + "]"
    if isinstance(value, dict):
        return "{" + _listed(f"{key}: {shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float):
        return repr(float(f"{value:.7g}"))
    return str(value)


def _listed(texts: Iterable[str]) -> str:
    items = list(islice(texts, MAX_SHOWN + 1))
    return ", ".join(items if len(items) <= MAX_SHOWN else [*items[:MAX_SHOWN], "..."])


def shown_pair(expected: Any, actual: Any) -> tuple[str, str]:
    """Two values that differ. Long lists are shown from near their first difference."""
    if isinstance(expected, list) and isinstance(actual, list):
        same = len(list(takewhile(bool, map(close, actual, expected))))
        if same >= MAX_SHOWN:
            start = same - 2
            note = f"from position {start} on:"
            return f"{note} {shown(expected[start:])}", f"{note} {shown(actual[start:])}"
    return shown(expected), shown(actual)


def shown_call(name: str, arguments: dict[str, Any]) -> str:
    def typed(value: Any) -> str:
        if isinstance(value, tuple):
            return f"({', '.join(map(typed, value))}{',' * (len(value) == 1)})"
        return shown(plain(value))

    listed = ", ".join(f"{key}={typed(value)}" for key, value in arguments.items())
    return f"{name}({listed})"
