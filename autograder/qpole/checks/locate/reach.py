"""Whether code can do more than compute. An edited copy of such code could harm a file."""

import sys
from types import ModuleType
from typing import Any

from qpole.checks.dependencies import Dependencies, instructions
from qpole.checks.limits import is_students

_COMPUTING = {"builtins", "numpy", "gymnasium", "qpole", "math", "statistics", "random", "bisect"}
_COMPUTING |= {"itertools", "functools", "operator", "collections", "heapq", "copy", "fractions"}
_COMPUTING |= {"decimal", "numbers", "typing", "dataclasses", "logging", "warnings", "sys", "main"}
# The ways out that those packages have.
_WORDS = {"open", "eval", "exec", "__import__", "get_ipython", "breakpoint", "memmap", "dump"}
_WORDS |= {"save", "savez", "savez_compressed", "savetxt", "tofile", "basicConfig", "FileHandler"}


def reaches_out(used: Dependencies) -> bool:
    codes = [f.__code__ for f in used.functions if is_students(f.__code__.co_filename)]
    steps = [step for code in codes for step in instructions(code)]
    if any(isinstance(step.argval, str) and step.argval in _WORDS for step in steps):
        return True
    modules = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
    homes = (_home_of(names.get(name)) for names, name in used.names)
    modules += [home for home in homes if home in sys.modules]
    return any(module.partition(".")[0].strip("_") not in _COMPUTING for module in modules)


def _home_of(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value, "__module__", None) or type(value).__module__)
