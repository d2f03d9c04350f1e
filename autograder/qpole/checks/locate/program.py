"""The student's definitions as syntax trees, and a private copy of them that can be edited."""

import ast
import linecache
import sys
from collections.abc import Collection
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from qpole.checks.dependencies import Dependencies, global_names
from qpole.checks.exercise import Piece
from qpole.checks.limits import is_students
from qpole.checks.locate.reach import reaches_out
from qpole.checks.locate.trees import Tree

Draft = tuple[ast.FunctionDef, ...]  # one version of a program's functions


class NoSource(Exception):
    """The piece is not plain functions or a plain class whose text can be found."""


@dataclass
class Program:
    filename: str
    lines: list[str]  # of the cell, as Python saw it
    draft: Draft  # the functions as they were written
    functions: list[FunctionType]  # their private copies, in the same order
    piece: Piece  # made of the copies
    names: dict[str, Any]  # the copies' global variables
    whole: bool  # whether it calls no other code of the student's, earlier exercises aside

    @property
    def is_class(self) -> bool:
        return isinstance(self.piece, type)

    @property
    def methods(self) -> set[str]:
        return {function.__name__ for function in self.functions if "." in function.__qualname__}

    def line_in_cell(self, line: int) -> int:
        """IPython drops the blank lines at the top of a cell, but the editor counts them."""
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        history = getattr(getattr(shell, "history_manager", None), "input_hist_raw", [])
        text = "".join(self.lines)
        for cell in reversed(history):
            if cell.strip() == text.strip():
                return line + _blank_lines_above(cell) - _blank_lines_above(text)
        return line


def _blank_lines_above(text: str) -> int:
    return text[: len(text) - len(text.lstrip())].count("\n")


def program_of(piece: Piece, answer: Piece, exercises: Collection[str]) -> Program:
    """Copy `piece`, with its helpers from the same cell that are not exercises themselves."""
    own = _own_functions(piece)
    if not own:
        raise NoSource
    filename, names = own[0].__code__.co_filename, dict(own[0].__globals__)
    lines = linecache.getlines(filename)
    used = Dependencies(piece)
    if not is_students(filename) or reaches_out(used):
        raise NoSource
    # A part of the answer must never call a function of the notebook that is not guarded.
    guarded = {name for _, name in used.names}
    for function in _own_functions(answer):
        borrowed = global_names(function.__code__) & function.__globals__.keys() - guarded
        names.update({name: function.__globals__[name] for name in borrowed})
    helpers = [
        function
        for function in used.functions
        if is_students(function.__code__.co_filename)
        and function not in own
        and function.__qualname__.partition(".")[0] not in exercises
    ]
    try:
        cell = ast.parse("".join(lines))
    except (SyntaxError, ValueError):
        raise NoSource from None
    definition = _definition(cell, own[0])
    if definition is None or definition.name != piece.__name__:
        raise NoSource
    nearby = [_definition(cell, f) for f in helpers if f.__code__.co_filename == filename]
    definitions = [node for node in cell.body if node is definition or node in nearby]
    exec(compile(ast.Module(definitions, []), filename, "exec"), names)
    copies = dict(pair for node in definitions for pair in _functions(node, names))
    known = {_outline(function.__code__) for function in copies.values()}
    if not all(_outline(function.__code__) in known for function in own):
        raise NoSource  # the text has changed since it was run
    whole = all(_outline(function.__code__) in known for function in helpers)
    copy = names[definition.name]
    return Program(filename, lines, tuple(copies), list(copies.values()), copy, names, whole)


def _own_functions(piece: Piece) -> list[FunctionType]:
    if isinstance(piece, type):
        return list(_methods(piece).values())
    return [piece] if isinstance(piece, FunctionType) else []


def _methods(cls: type) -> dict[str, FunctionType]:
    members = {name: getattr(member, "__func__", member) for name, member in vars(cls).items()}
    return {
        name: member
        for name, member in members.items()
        if isinstance(member, FunctionType) and member.__qualname__.endswith(f".{name}")
    }


def _definition(cell: ast.Module, function: FunctionType) -> Tree:
    """The undecorated `def` or `class` at the top level of the cell that holds `function`."""
    name, line = function.__qualname__.partition(".")[0], function.__code__.co_firstlineno
    for node in cell.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.decorator_list:  # noqa: SIM102
            if node.name == name and node.lineno <= line <= (node.end_lineno or 0):
                return node
    return None


def _functions(definition: Tree, names: dict[str, Any]) -> list[tuple[Tree, FunctionType]]:
    if isinstance(definition, ast.FunctionDef):
        return [(definition, names[definition.name])]
    methods = _methods(names[definition.name])
    written = {node.name: node for node in definition.body if isinstance(node, ast.FunctionDef)}
    return [(node, methods[name]) for name, node in written.items() if name in methods]


def _outline(code: CodeType) -> tuple[object, ...]:
    return code.co_qualname, code.co_firstlineno, code.co_names, code.co_varnames
