"""95% confidence intervals: for a share, and for the difference between two estimates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Z = 1.96  # 95% of a normal distribution lies within this many standard deviations of its mean


class Interval(NamedTuple):
    """An estimate, with the two ends of its interval."""

    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return format(self, ".0f")

    def __format__(self, style: str) -> str:
        estimate, low, high = (format(number, style or ".0f") for number in self)
        return f"{estimate} ({low} to {high})"

    def includes(self, value: float) -> bool:
        return bool(self.low <= value <= self.high)


def percent_interval(outcomes: ArrayLike) -> Interval:
    """The percentage of `outcomes` that are true, with Wilson's interval.

    It is close to p ± 1.96 sqrt(p (1 - p) / n), but does not shrink to nothing at 0% and 100%.
    """
    n, count = np.size(outcomes), int(np.count_nonzero(outcomes))
    middle = (count + Z**2 / 2) / (n + Z**2)
    margin = Z * math.sqrt(count * (n - count) / n + Z**2 / 4) / (n + Z**2)
    percent = 100 * count / n
    # Rounding must not put an end on the wrong side of an estimate of 0 or 100.
    low, high = min(percent, 100 * (middle - margin)), max(percent, 100 * (middle + margin))
    return Interval(percent, max(0.0, low), min(100.0, high))


def difference(first: Sequence[float], second: Sequence[float]) -> Interval:
    """`first` minus `second`. Each is (estimate, low, high), and they come from separate runs.

    Independent margins add in squares. Each side is done alone, as intervals can be uneven.
    """
    a, b = Interval(*first), Interval(*second)
    gap = a.estimate - b.estimate
    below = math.hypot(a.estimate - a.low, b.high - b.estimate)
    above = math.hypot(a.high - a.estimate, b.estimate - b.low)
    return Interval(gap, gap - below, gap + above)
