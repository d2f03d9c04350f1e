"""NumPy's random generators inside compiled code, at the cost of one call for each number.

Numba's own support counts references at every draw, and takes seconds to compile.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import overload_method


class Stream(NamedTuple):
    """A bit generator's C interface. Compiled code draws from it as from a Generator."""

    next_double: Any
    next_uint32: Any
    address: int


def stream_of(generator: np.random.BitGenerator) -> Stream:
    """The caller must keep `generator` for as long as the stream is used."""
    interface = generator.ctypes
    return Stream(interface.next_double, interface.next_uint32, interface.state_address)


def _method(name: str) -> Callable[..., Any]:
    options: dict[str, Any] = {"jit_options": {"_nrt": False, "forceinline": True}}
    return overload_method(numba.types.NamedTuple, name, **options)


@_method("random")
def _random(stream: Any) -> Any:
    def random(stream: Any) -> Any:
        return stream.next_double(stream.address)

    return random


@_method("uniform")
def _uniform(stream: Any, low: Any, high: Any) -> Any:
    def uniform(stream: Any, low: Any, high: Any) -> Any:
        return low + (high - low) * stream.next_double(stream.address)

    return uniform


@_method("integers")
def _integers(stream: Any, low: Any, high: Any) -> Any:
    def integers(stream: Any, low: Any, high: Any) -> Any:
        # Lemire's method, as in NumPy: the high half of a product, drawn again if it is biased.
        span = high - low
        while True:
            product = np.int64(stream.next_uint32(stream.address)) * span
            if product & 0xFFFFFFFF >= span or product & 0xFFFFFFFF >= 2**32 % span:
                return low + (product >> 32)

    return integers
