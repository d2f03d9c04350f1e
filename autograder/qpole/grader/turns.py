"""How much of the machine a notebook has, and so which stops can be put down to its own code."""

from enum import Enum

from qpole.machine import usable_cores

PATIENCE = 6  # on a later turn, a cell gets this many times as long


class TryAgain(Exception):
    """A stop may have cost points, and a busy machine may have caused it."""


class Turn(Enum):
    SHARED = "shared"
    OWN_CORE = "with a core of its own"
    ALONE = "alone"

    @property
    def at_once(self) -> int:
        """How many notebooks are marked together."""
        if self is Turn.SHARED:
            return usable_cores() + 1  # one more, for while a worker starts or ends
        return usable_cores() if self is Turn.OWN_CORE else 1

    @property
    def patience(self) -> int:
        return 1 if self is Turn.SHARED else PATIENCE

    def settles(self, slip: str) -> bool:
        """Whether a stop is final. A crash can come from the memory that other notebooks took."""
        return self is Turn.ALONE or self is Turn.OWN_CORE and slip == "endless"
