"""What an edit to one function has to work with: its nodes, its names and what they hold."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator
from functools import partial
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from qpole.checks.locate.edits import Edit, Kind
from qpole.checks.locate.restraints import Unfinished
from qpole.checks.locate.trees import Tree, filled, names_in, parents_in

FLAG, WHOLE, REAL, ITEMS, RANDOM, CODE, OTHER, UNKNOWN = range(8)  # the sorts of value
NUMBERS = (WHOLE, REAL)


class Term(NamedTuple):
    """A variable, or an attribute of one, that an edit may use."""

    text: str
    sort: int
    unused: bool  # the function never reads it, which is a sign that it is missing somewhere

    @property
    def node(self) -> Tree:
        return filled(self.text)

    @property
    def discount(self) -> float:
        return 0.6 if self.unused else 0.0


def sort_of(value: Any) -> int:
    if value is Unfinished:
        return UNKNOWN
    for sort, kinds in (
        (FLAG, (bool, np.bool_)),
        (WHOLE, (int, np.integer)),
        (REAL, (float, np.floating)),
        (ITEMS, (list, tuple, range, np.ndarray)),
        (RANDOM, np.random.Generator),
        (CODE, ModuleType),
    ):
        if isinstance(value, kinds):
            return sort
    return CODE if callable(value) else OTHER


def _arguments_taken(function: Any) -> int:
    return function.__code__.co_argcount if isinstance(function, FunctionType) else 0


class Scope:
    def __init__(
        self,
        function: ast.FunctionDef,
        values: dict[Tree, Any],
        nearby: list[Tree],
        is_method: bool,
    ) -> None:
        """`values` are from one run. Edits use only the attributes and keywords in `nearby`."""
        self.function, self.values, self.is_method = function, values, is_method
        self.words = {node.attr for node in nearby if isinstance(node, ast.Attribute)}
        self.keywords = {n.arg for n in nearby if isinstance(n, ast.keyword) and n.arg}
        self.parents = parents_in(function)
        self.parameters = [parameter.arg for parameter in function.args.args]
        inner = [node.arg for node in self.parents if isinstance(node, ast.arg)]
        self.locals = list(dict.fromkeys([*inner, *names_in(function, ast.Store)]))
        self.reads = Counter(names_in(function))
        named = [(n, value) for n, value in values.items() if isinstance(n, ast.Name)]
        named.sort(key=lambda pair: pair[0] in self.parents)  # this function's own come last
        self.held = {node.id: value for node, value in named if value is not Unfinished}
        self.terms = list(self._terms())
        self.ignores_an_argument = any(t.unused and t.text in self.parameters for t in self.terms)
        self.is_long = len(self.terms) > 14
        attributes = [n for n in nearby if isinstance(n, ast.Attribute)]
        own = {n.attr for n in attributes if getattr(n.value, "id", "") == "self"}
        self.unset_attributes = sorted(own - set(dir(self.held.get("self"))))
        self.methods = [  # that take one argument
            f"{name}.{word}"
            for name in self.parameters
            for word in sorted(self.words)
            if _arguments_taken(getattr(type(self.held.get(name)), word, None)) == 2
        ]

    def _terms(self) -> Iterator[Term]:
        for name in self.locals:
            if name != "_":
                value = self.held.get(name, Unfinished)
                yield Term(name, sort_of(value), not self.reads[name] and name != "self")
                if name in self.parameters:
                    yield from self._attributes(name, value, 2 if name == "self" else 1)

    def _attributes(self, text: str, owner: Any, depth: int) -> Iterator[Term]:
        if depth and sort_of(owner) == OTHER:
            for name, value in getattr(owner, "__dict__", {}).items():
                if name in self.words:
                    yield Term(f"{text}.{name}", sort_of(value), False)
                    yield from self._attributes(f"{text}.{name}", value, depth - 1)

    def reached(self, node: Tree) -> bool:
        return any(inner in self.values for inner in ast.walk(node))

    def expressions_in(self, block: list[Tree]) -> list[Tree]:
        return [node for one in block for node in ast.walk(one) if isinstance(node, ast.expr)]

    def in_return(self, node: Tree) -> bool:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return isinstance(node, ast.Return)

    def finished(self, node: Tree) -> bool:
        return self.values.get(node) is not Unfinished

    def sort(self, node: Tree) -> int:
        if isinstance(node, ast.Constant):
            return sort_of(node.value)
        if isinstance(node, ast.Name) and node not in self.values:
            return sort_of(self.held.get(node.id, Unfinished))
        return sort_of(self.values.get(node, Unfinished))

    def of_sort(self, *sorts: int) -> list[Term]:
        """The terms of these sorts, and those whose value was never seen."""
        return [term for term in self.terms if term.sort in (*sorts, UNKNOWN)]

    def is_stray(self, node: Tree) -> bool:
        """Whether `node` is a name from outside the function that holds data, or nothing."""
        if not isinstance(node, ast.Name) or node.id in self.locals:
            return False
        return self.sort(node) != CODE and not hasattr(builtins, node.id)


def edit(
    cost: float, kind: Kind, old: Tree, template: str, slip: str | None = None, **parts: Tree
) -> Edit:
    """Replace `old` by `template`, in which `_x` stands for `old` and other names for `parts`."""
    return Edit(cost, kind, old, partial(filled, template, _x=old, **parts), slip=slip)
