"""Variables of the notebook that a piece reads in place of its arguments or `self`."""

import dis
from types import CodeType, FunctionType, ModuleType
from typing import Any

from qpole.checks.cases import Piece
from qpole.checks.dependencies import global_names, instructions
from qpole.checks.limits import is_students

_TARGET = ("UNPACK", "STORE")  # the instructions that give a loop its variables


def notebook_variables(piece: Piece) -> list[tuple[CodeType, str]]:
    """Each such read, in words, with the function that makes it.

    A constant of the student's own is no fault. So a variable counts only if the class has
    something of that name, or the function leaves one of its own names unused.
    """
    members = vars(piece).values() if isinstance(piece, type) else [piece]
    own = [
        m for m in members if isinstance(m, FunctionType) and is_students(m.__code__.co_filename)
    ]
    found = []
    for function in own:
        names, code = function.__globals__, function.__code__
        data = {n for n in global_names(code) & names.keys() if _is_data(names[n])}
        if not data:
            continue
        steps = list(instructions(code))
        data -= {step.argval for step in steps if step.opname == "STORE_GLOBAL"}
        if not _unused_names(code, steps):
            data &= _names_of_class(own)
        found += [(code, f"{name}, in {code.co_qualname}") for name in sorted(data)]
    return found


def _is_data(value: Any) -> bool:
    return not callable(value) and not isinstance(value, ModuleType)


def _unused_names(code: CodeType, steps: list[dis.Instruction]) -> set[str]:
    """The parameters and loop variables that a function never reads."""
    given, read = set(code.co_varnames[: code.co_argcount]), set[str]()
    in_target = False
    for step in steps:
        names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        in_target = step.opname == "FOR_ITER" or in_target and step.opname.startswith(_TARGET)
        if in_target and step.opname.startswith("STORE"):
            given.update(names[: step.opname.count("STORE")])
        if step.opname == "LOAD_FAST_AND_CLEAR":  # a comprehension puts its variable aside
            continue
        if "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
            read.update(names[1:] if step.opname.startswith("STORE") else names)
    return {name for name in given - read if name != "self" and not name.startswith("_")}


def _names_of_class(methods: list[FunctionType]) -> set[str]:
    """The variables of `__init__`, and the attributes that it sets."""
    setups = [method.__code__ for method in methods if method.__name__ == "__init__"]
    stored = [s.argval for code in setups for s in instructions(code) if s.opname == "STORE_ATTR"]
    return {*stored, *(name for code in setups for name in code.co_varnames)}
