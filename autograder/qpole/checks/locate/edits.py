"""What an edit is, and what a student is told to look at when one works."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from qpole.checks.locate.trees import Tree


class Kind(Enum):
    """The kind of thing that an edit changes. No sentence says what to change it to."""

    OPERATOR = "Check each operator."
    BRACKETS = "Check the order in which the operations are done."
    COMPARISON = "Check the comparison."
    CONDITION = "Check the condition: when should this happen?"
    NUMBER = "Check the numbers. Could something be too large or too small by one?"
    FIXED = "Check each fixed value. Is it right for every input?"
    NAME = "Check each name. Does it hold what is needed here?"
    SELF = "Check which names belong to the object, and which do not."
    FUNCTION = "Check what each function here does, and what it gives back."
    ARGUMENTS = "Check the arguments: which ones the call needs, and in what order."
    INDEX = "Check which items are picked, and which are left out."
    UNPACKING = "Check the names that receive the values: how many, and in what order."
    STORING = "Check where the result goes, and what happens to the value that was there."
    LIFETIME = "Check each variable: where is it made, and how often?"
    TERM = "Compare this with the exercise, part by part."
    INDENT = "Check the indentation: which block should this line belong to?"
    ORDER = "Check the order of the steps around this line."
    EXTRA = "Check whether this should happen here."
    MISSING = "Check the steps around this line. Is one missing?"
    PARAMETERS = "Compare the parameters with the ones that the exercise gives."


class Edit(NamedTuple):
    cost: float  # about 1 for undoing the most common slips, and up to 5 for unlikely ones
    kind: Kind
    old: Tree
    new: Callable[[], Tree]  # most edits are never tried, so it is made only when needed
    line: int = 0  # by default, that of `old`
    slip: str | None = None  # a key of `slips.SLIPS` that is true of the code if this edit works
    is_transplant: bool = False
