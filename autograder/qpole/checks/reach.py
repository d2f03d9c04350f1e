"""The student's functions that a piece can call, and the global names that they use."""

import dis
import functools
import inspect
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

from qpole.checks.limits import is_students


class Reach:
    def __init__(self, piece: Any) -> None:
        self.functions: list[FunctionType] = []  # with the library functions that they name
        self.classes: list[type] = []
        self.names: list[tuple[dict[str, Any], str]] = []  # a namespace, and a name read from it
        self._visited: dict[int, Any] = {}
        self._visit(piece)

    def _visit(self, value: Any) -> None:
        if id(value) in self._visited or not callable(value):
            return
        self._visited[id(value)] = value
        if isinstance(value, FunctionType):
            self._visit_function(value)
        elif isinstance(value, type):
            self._visit_class(value)
        elif isinstance(value, functools.partial):
            self._visit(value.func)
        elif inspect.ismethod(value):
            self._visit(value.__func__)
        else:
            self._visit(type(value))
        self._visit(getattr(value, "__wrapped__", None))

    def _visit_class(self, cls: type) -> None:
        for base in cls.__mro__[:-1]:
            members = [getattr(member, "__func__", member) for member in vars(base).values()]
            own = [m for m in members if isinstance(m, FunctionType)]
            if any(is_students(method.__code__.co_filename) for method in own):
                self.classes.append(base)
                for method in own:
                    self._visit(method)

    def _visit_function(self, function: FunctionType) -> None:
        self.functions.append(function)
        if not is_students(function.__code__.co_filename):
            return
        for name in _global_names(function.__code__):
            self.names.append((function.__globals__, name))
            self._visit(function.__globals__.get(name))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                self._visit(cell.cell_contents)


@functools.lru_cache(256)
def _global_names(code: CodeType) -> frozenset[str]:
    def names(code: CodeType) -> Iterator[str]:
        for instruction in dis.get_instructions(code):
            if instruction.opname in ("LOAD_GLOBAL", "STORE_GLOBAL"):
                yield instruction.argval
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                yield from names(inner)

    return frozenset(names(code))
