"""The functions that a piece can call and the global names that they use, and changing those."""

import dataclasses
import dis
import functools
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import CellType, CodeType, FunctionType
from typing import Any

from qpole.checks.cases import Piece
from qpole.checks.limits import is_students


class Dependencies:
    """The student's functions and classes that a piece can reach, and the global names in them."""

    def __init__(self, piece: Piece) -> None:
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
        for name in global_names(function.__code__):
            self.names.append((function.__globals__, name))
            self._visit(function.__globals__.get(name))
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                self._visit(cell.cell_contents)


@functools.lru_cache(256)
def global_names(code: CodeType) -> frozenset[str]:
    uses = ("LOAD_GLOBAL", "STORE_GLOBAL")
    return frozenset(step.argval for step in instructions(code) if step.opname in uses)


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Those of `code`, and of the functions inside it."""
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from instructions(inner)


def relinked(piece: Piece, replacements: Mapping[str, Any]) -> Any:
    """A copy of a function or class in which the names in `replacements` mean those instead.

    Whatever it uses from its own package is copied in the same way. The original is left alone.
    """
    package = piece.__module__.rpartition(".")[0] or piece.__module__
    copies: dict[int, Any] = {}

    def copied(value: Any) -> Any:
        is_code = isinstance(value, FunctionType | type) and not dataclasses.is_dataclass(value)
        if not is_code or not value.__module__.startswith(package):
            return value
        if id(value) not in copies:
            (copy_class if isinstance(value, type) else copy_function)(value)
        return copies[id(value)]

    def copy_class(cls: type) -> None:
        twin = copies[id(cls)] = type(cls.__name__, (cls,), {"__module__": cls.__module__})
        for name, method in inspect.getmembers_static(cls, inspect.isfunction):
            setattr(twin, name, copied(method))

    def copy_function(function: FunctionType) -> None:
        names, cells = dict(function.__globals__), function.__closure__ or ()
        closure = tuple(CellType(cell.cell_contents) for cell in cells)
        twin = FunctionType(function.__code__, names, None, function.__defaults__, closure)
        twin.__kwdefaults__, copies[id(function)] = function.__kwdefaults__, twin
        for name in global_names(function.__code__) & names.keys():
            names[name] = replacements[name] if name in replacements else copied(names[name])
        for cell in closure:
            if isinstance(cell.cell_contents, FunctionType):
                cell.cell_contents = copied(cell.cell_contents)

    return copied(piece)
