"""Answers and examples of mistakes, as the text that a student would have in a cell."""

import ast
import inspect
import re
import textwrap
from types import ModuleType
from typing import Any

from qpole.checks.cases import Piece


def source_of(piece: Piece, called: str, docstring: bool = True) -> str:
    """The text of a function or class, without its decorators and with `called` as its name."""
    text = textwrap.dedent(inspect.getsource(piece))
    node: Any = ast.parse(text).body[0]
    lines = text.splitlines()
    if not docstring and ast.get_docstring(node):
        del lines[node.body[0].lineno - 1 : node.body[0].end_lineno]
    return _renamed("\n".join(lines[node.lineno - 1 :]), node.name, called)


def assignment_of(module: ModuleType, name: str, called: str) -> str:
    """The statement that gives `name` its value in `module`, with `called` in its place."""
    text = inspect.getsource(module)
    for node in ast.parse(text).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return _renamed(ast.get_source_segment(text, node) or "", name, called)
    raise LookupError(f"{module.__name__} does not define {name}")


def with_methods_of(subclass: type, source: str) -> str:
    """The text of a class, with the methods that `subclass` has in place of its own."""
    lines, node = source.splitlines(), ast.parse(source).body[0]
    for method in reversed(getattr(node, "body", [])):
        if isinstance(method, ast.FunctionDef) and method.name in vars(subclass):
            text = source_of(vars(subclass)[method.name], method.name)
            lines[method.lineno - 1 : method.end_lineno] = [textwrap.indent(text, "    ")]
    return "\n".join(lines)


def _renamed(source: str, name: str, called: str) -> str:
    return re.sub(rf"\b{name}\b", called, source, count=1)
