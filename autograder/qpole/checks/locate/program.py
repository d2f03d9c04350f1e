"""The student's definitions as syntax trees, and a private copy of them that can be edited."""

import ast
import linecache
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from qpole.checks.dependencies import Dependencies, global_names
from qpole.checks.exercise import Piece
from qpole.checks.limits import is_students
from qpole.checks.locate.reach import reaches_out
from qpole.checks.locate.trees import Tree, changed, filled

Draft = tuple[ast.FunctionDef, ...]  # one version of a program's functions


class NoSource(Exception):
    """The piece is not a function or a class whose text can be found."""


@dataclass
class Program:
    filename: str
    lines: list[str]  # of the cell, as Python saw it
    draft: Draft  # the functions as they were written
    functions: list[FunctionType]  # their private copies, in the same order
    piece: Piece  # made of the copies
    names: dict[str, Any]  # the copies' global variables
    whole: bool  # whether it calls no other code of the student's, earlier exercises aside
    decorated: bool  # if so, the copies may not behave as the student's piece does

    @property
    def is_class(self) -> bool:
        return isinstance(self.piece, type)

    @property
    def methods(self) -> set[str]:
        return {function.__name__ for function in self.functions if "." in function.__qualname__}

    def line_in_cell(self, line: int) -> int:
        """The editor counts a cell's leading blank lines and its cell magic. Python does not."""
        first = self.draft[0]
        text = "".join(self.lines[first.lineno - 1 : first.end_lineno]).strip()
        for cell in _cells_run():
            if text in cell:
                return line + cell[: cell.index(text)].count("\n") + 1 - first.lineno
        return line


def program_of(piece: Piece, answer: Piece, exercises: Collection[str]) -> Program:
    """Copy `piece`, with its helpers from the same cell that are not exercises themselves."""
    used = Dependencies(piece)
    written = [f for f in used.functions if is_students(f.__code__.co_filename)]
    # A decorated function is the one whose name now means `piece`.
    inner = next((f for f in written if f.__globals__.get(f.__code__.co_qualname) is piece), piece)
    own = _own_functions(inner)
    if not own or own[0] not in written or reaches_out(used):
        raise NoSource
    filename, names = own[0].__code__.co_filename, dict(own[0].__globals__)
    # A part of the answer must never call a function of the notebook that is not guarded.
    guarded = {name for _, name in used.names}
    for function in _own_functions(answer):
        borrowed = global_names(function.__code__) & function.__globals__.keys() - guarded
        names.update({name: function.__globals__[name] for name in borrowed})
    lines, cell = _cell_of(own)
    definition = _definition(cell, own[0])
    if definition is None or "<locals>" in own[0].__code__.co_qualname:
        raise NoSource
    helpers = [
        _definition(cell, function) if function.__code__.co_filename == filename else None
        for function in written
        if function not in own and function.__qualname__.partition(".")[0] not in exercises
    ]
    definitions = {node: _as_plain(node) for node in cell.body if node in (definition, *helpers)}
    exec(compile(ast.Module(list(definitions.values()), []), filename, "exec"), names)
    copies = dict(pair for node in definitions.values() for pair in _functions(node, names))
    copy = names[definitions[definition].name]
    decorated = any(getattr(node, "decorator_list", None) for node in definitions)
    functions, whole = list(copies.values()), None not in helpers
    return Program(filename, lines, tuple(copies), functions, copy, names, whole, decorated)


def _cells_run() -> list[str]:
    """The cells that IPython has run, as they were typed, the latest first."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(getattr(shell, "history_manager", None), "input_hist_raw", [])[::-1]


def _cell_of(functions: list[FunctionType]) -> tuple[list[str], ast.Module]:
    """The text that `functions` were compiled from, and its tree."""
    filename = functions[0].__code__.co_filename
    texts = ["".join(linecache.getlines(filename))]
    for cell in _cells_run():  # a magic such as %%time keeps no text of what it runs
        if cell.lstrip().startswith("%%"):
            body = cell.lstrip().partition("\n")[2]
            texts.append(sys.modules["IPython"].get_ipython().transform_cell(body))
    for text in texts:
        with suppress(SyntaxError, ValueError):
            code = compile(text, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            if {_outline(function.__code__) for function in functions} <= _outlines_in(code):
                return text.splitlines(True), ast.parse(text)
    raise NoSource


def _outline(code: CodeType) -> tuple[object, ...]:
    return code.co_qualname, code.co_firstlineno, code.co_names, code.co_varnames


def _outlines_in(code: CodeType) -> set[tuple[object, ...]]:
    inner = [_outlines_in(one) for one in code.co_consts if isinstance(one, CodeType)]
    return {_outline(code)}.union(*inner)


def _own_functions(piece: Piece) -> list[FunctionType]:
    if isinstance(piece, type):
        return list(_methods(piece).values())
    return [piece] if isinstance(piece, FunctionType) else []


def _methods(cls: type) -> dict[str, FunctionType]:
    """Those that are written in the class, and not the ones that `dataclass` adds."""
    members = {name: getattr(member, "__func__", member) for name, member in vars(cls).items()}
    return {
        name: member
        for name, member in members.items()
        if isinstance(member, FunctionType)
        and member.__code__.co_qualname == f"{cls.__qualname__}.{name}"
    }


def _definition(cell: ast.Module, function: FunctionType) -> Tree:
    """The `def`, `class` or named lambda at the top level of the cell that holds `function`."""
    name, line = function.__code__.co_qualname.partition(".")[0], function.__code__.co_firstlineno
    for node in cell.body:
        match node:
            case ast.FunctionDef() | ast.ClassDef() if node.name == name:
                start = min(one.lineno for one in [node, *node.decorator_list])
            case ast.Assign(targets=[ast.Name()], value=ast.Lambda()) if name == "<lambda>":
                start = node.lineno
            case _:
                continue
        if start <= line <= (node.end_lineno or 0):
            return node
    return None


def _as_plain(definition: Tree) -> Tree:
    """A lambda as a `def`, and without any decorator but `dataclass`: a cache would hide edits."""
    if isinstance(definition, ast.Assign):
        function: Tree = definition.value
        result = ast.copy_location(ast.Return(function.body), function.body)
        empty = filled(f"def {ast.unparse(definition.targets[0])}(): pass")
        return ast.copy_location(changed(empty, args=function.args, body=[result]), definition)
    kept = [one for one in definition.decorator_list if "dataclass" in ast.unparse(one)]
    return changed(definition, decorator_list=kept)


def _functions(definition: Tree, names: dict[str, Any]) -> list[tuple[Tree, FunctionType]]:
    if isinstance(definition, ast.FunctionDef):
        return [(definition, names[definition.name])]
    methods = _methods(names[definition.name])
    written = {node.name: node for node in definition.body if isinstance(node, ast.FunctionDef)}
    return [(node, methods[name]) for name, node in written.items() if name in methods]
