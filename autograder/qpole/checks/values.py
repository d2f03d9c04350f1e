"""Values as plain data: what JSON can carry, and what a student can read."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Number
from typing import Any

import numpy as np

MAX_ITEMS = 500
MAX_DEPTH = 4
MAX_TEXT = 2000
# Wide enough for single precision and for any order of adding up.
RELATIVE_TOLERANCE = 2e-6
ABSOLUTE_TOLERANCE = 1e-5


def plain(value: Any, depth: int = 0) -> Any:
    """Numbers and sequences of any type as Python's own; anything else as a description."""
    if value is None or type(value) in (bool, float) or type(value) is int and abs(value) < 2**200:
        return value
    if hasattr(value, "__array__") and not isinstance(value, type):
        value = np.asarray(value)
        if value.size > MAX_ITEMS:
            return f"<array of shape {value.shape}>"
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
    return bool(actual == expected)


def shown(value: Any) -> str:
    """A plain value as a student would type it."""
    if isinstance(value, list):
        items = [shown(item) for item in value[:16]] + ["..."] * (len(value) > 16)
        return f"[{', '.join(items)}]"
    if isinstance(value, dict):
        return f"{{{shown([f'{key}: {shown(item)}' for key, item in value.items()])[1:-1]}}}"
    if isinstance(value, float):
        return repr(float(f"{value:.7g}"))
    return str(value)


def shown_call(name: str, arguments: dict[str, Any]) -> str:
    def typed(value: Any) -> str:
        if isinstance(value, tuple):
            return f"({', '.join(map(typed, value))}{',' * (len(value) == 1)})"
        return shown(plain(value))

    listed = ", ".join(f"{key}={typed(value)}" for key, value in arguments.items())
    return f"{name}({listed})"
