"""What the errors that beginners meet in Python and NumPy mean, in plain words.

Each sentence says only what the error itself proves, so it is true of any code that raises it.
"""

import re

from qpole.checks.observing import Raised
from qpole.checks.slips import SLIPS

# An id, a pattern for "Type: message", and the sentence. The first that matches is used.
_EXPLANATIONS = [
    (
        "undefined-name",
        r"^NameError",
        "This uses a name that does not exist here. Check its spelling, and whether it is a "
        "parameter, was given a value earlier, or has to be imported.",
    ),
    (
        "no-value-yet",
        r"^UnboundLocalError",
        "A variable is read before it has a value. On every path through the function, it needs "
        "one before the line that reads it.",
    ),
    (
        "none-used",
        r"'NoneType'|of NoneType|not NoneType",
        "Something here is None. That is what a function gives back when it reaches no `return`, "
        "or when it changes its object in place, as `.sort()` and `.append()` do.",
    ),
    (
        "caret-for-power",
        r"for \^=?:|'bitwise_xor'",
        "In Python, `^` is not a power. It works on the bits of whole numbers. The power operator "
        "is `**`.",
    ),
    (
        "call-missing",
        r"'(builtin_function_or_method|function|method)' object is not subscriptable",
        "A function is followed by square brackets. A call needs round ones.",
    ),
    (
        "call-missing",
        r"'(builtin_function_or_method|function|method|numpy\._ArrayFunctionDispatcher)'",
        "A function or method is used as if it were its result. It runs only when round brackets "
        "follow its name.",
    ),
    (
        "not-callable",
        r"object is not callable",
        "Round brackets follow something that is not a function. Items are picked with square "
        "brackets, a product needs `*`, and a variable hides any function of the same name.",
    ),
    (
        "shape-not-a-tuple",
        r"Cannot interpret '.*' as a data type",
        "NumPy took a number for a data type. This function wants the whole shape as one "
        "argument: a tuple, in brackets of its own.",
    ),
    (
        "array-as-condition",
        r"truth value of an (empty )?array",
        "A whole array is used where one number or one True or False is needed. Comparing an array "
        "gives an answer for every item. Is an index missing, or are two arguments exchanged?",
    ),
    (
        "array-for-number",
        r"only (length-1|size-1|0-dimensional|integer scalar) arrays|element with a sequence\.$",
        "An array of several numbers is used where a single number is needed.",
    ),
    (
        "rows-of-different-lengths",
        r"inhomogeneous|object too deep",
        "NumPy was given a sequence of sequences where it cannot use one. It may need one flat "
        "sequence at a time, and it cannot make an array from rows of different lengths.",
    ),
    (
        "number-for-sequence",
        r"'(numpy\.)?(int|float|bool)\d*_?' (object is not (iterable|subscriptable)|has no len)"
        r"|invalid index to scalar|of too small depth|non-iterable|unsized object|over a 0-d",
        "A single value is used where a sequence is needed: it has no items and no length. Is it "
        "the position of something in place of the thing itself, or are two arguments exchanged?",
    ),
    (
        "index-not-whole",
        r"only integers, slices|indices must be integers|as indices must be of integer",
        "What stands in the square brackets is not a position. A position is a whole number. `/`, "
        "`np.floor` and `np.ceil` give floats, and `max` gives a value, not its position.",
    ),
    (
        "count-not-whole",
        r"cannot be interpreted as an integer|expected a sequence of integers",
        "A function that needs a whole number, such as a count or a size, was given something "
        "else. The error below says what it got.",
    ),
    (
        "too-many-indices",
        r"too many indices",
        "This gives an array more indices than it has dimensions. A row takes one index, and a "
        "table takes up to two.",
    ),
    (
        "index-out-of-range",
        r"^IndexError: .*(out of range|out of bounds)",
        "This asks for a position that does not exist. Positions count from 0, so the last of n "
        "items is at n - 1.",
    ),
    (
        "no-such-axis",
        r"^AxisError",
        "This names an axis that the array does not have. A table has axis 0, down its rows, and "
        "axis 1, across its columns. A flat array has only axis 0.",
    ),
    (
        "unpacking",
        r"values to unpack",
        "The number of names that receive values differs from the number of values. Count both.",
    ),
    (
        "shapes-differ",
        r"could not be broadcast|could not broadcast|not aligned|mismatch in its core dimension",
        "Two arrays are combined, but their shapes do not fit. The error below says how.",
    ),
    (
        "list-arithmetic",
        r"can't multiply sequence|can only concatenate|unsupported operand.*'(list|tuple|range)'",
        "This does arithmetic on a whole list or tuple. Only a NumPy array works item by item: on "
        "a list, `+` joins and `*` repeats.",
    ),
    (
        "sequence-compared",
        r"not supported between instances of .*'(list|tuple)'",
        "A whole list or tuple is compared with something of another kind. Is an index missing?",
    ),
    (
        "wrong-arguments",
        r"missing \d+ required|takes .*argument|unexpected keyword|multiple values for|expected "
        r"(at (most|least) )?\d+ arguments?|missing required argument|invalid keyword",
        "A call does not fit the function's parameters. Compare the two: how many arguments there "
        "are, their order, and which of them must be passed by name.",
    ),
    (
        "no-such-attribute",
        r"^AttributeError: '(list|tuple)' object",
        "A list or tuple does not have this method or attribute. NumPy arrays and lists each have "
        "their own, so check which kind this is.",
    ),
    (
        "no-such-attribute",
        r"^AttributeError",
        "The name after a dot does not exist on the thing before the dot. Check the spelling, and "
        "that the thing before the dot is what you think it is.",
    ),
    (
        "division-by-zero",
        r"^ZeroDivisionError",
        "This divides by zero. Work out the divisor for the input below.",
    ),
    (
        "empty-range",
        r"low >= high|high <= 0|empty sequence|zero-size array|iterable argument is empty",
        "This picks from nothing: the range or the sequence is empty. An upper bound is usually "
        "left out of its range.",
    ),
    (
        "integer-array",
        r"Cannot cast ufunc .* from dtype\('float\d+'\) to dtype\('int",
        SLIPS["integer-array"],
    ),
    (
        "unhashable",
        r"unhashable type",
        "A list or an array is used as a key of a dictionary, as an item of a set, or as an "
        "argument of a cached function. It must be a thing that cannot change, like a tuple.",
    ),
    (
        "cannot-be-changed",
        r"does not support item assignment",
        "This assigns to an item of something that cannot be changed, such as a tuple or a number.",
    ),
]
_REFUSED_BY_HELPER = (
    "The error arose inside a function of the course, which your line below calls. Check what that "
    "line passes to it: which values, and in what order."
)
_NOT_SET = (
    "The check looked for the attribute or method that the error names, and did not find it. "
    "Compare your names with the ones in the exercise."
)


def explanation_of(error: Raised) -> tuple[str, str] | None:
    """The id and the sentence for an error that is common enough to have one."""
    if error.get("inside"):
        return "refused-by-helper", _REFUSED_BY_HELPER
    if not error["lines"]:  # no line of the student's raised it, so none is described
        return ("attribute-missing", _NOT_SET) if error["type"] == "AttributeError" else None
    text = f"{error['type']}: {error['message']}"
    for name, pattern, sentence in _EXPLANATIONS:
        if re.search(pattern, text):
            return name, sentence
    return None
