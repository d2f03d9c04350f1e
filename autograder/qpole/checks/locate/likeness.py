"""Which parts of a student's function are the answer's own, apart from the names of variables.

Those are seldom at fault, so edits to them are tried later.
"""

import ast
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from qpole.checks.locate.trees import Tree, names_in, own_parts, parents_in, statements_in

MAX_DIFFERENT = 2  # names, in a statement that is still taken for one of the answer's


class _Pattern(NamedTuple):
    shape: tuple[object, ...]  # all but the variables
    variables: list[ast.Name]
    parts: list[Tree]


class Likeness:
    def __init__(self, function: ast.FunctionDef, answer: ast.FunctionDef) -> None:
        theirs = _patterns(function)
        self.ours: dict[object, list[_Pattern]] = {}
        for patterns in _patterns(answer).values():
            for pattern in patterns:
                self.ours.setdefault(pattern.shape, []).append(pattern)
        parameters = zip(function.args.args, answer.args.args)
        self.names = {a.arg: b.arg for a, b in parameters}  # the answer's, for the student's
        for (name, our_name), _ in self._votes(theirs).most_common():
            if "_" not in (name, our_name) and our_name not in self.names.values():
                self.names.setdefault(name, our_name)
        self.familiar: set[Tree] = set()
        parents = parents_in(function)
        for node, patterns in theirs.items():
            differences = [self._different_names(pattern) for pattern in patterns]
            if isinstance(node, ast.stmt) and all(names == [] for names in differences):
                self.familiar.update([node, *own_parts(node)])
            for pattern, names in zip(patterns, differences):
                if names == [] or names and isinstance(node, ast.stmt):
                    self.familiar |= set(pattern.parts) - {*names, *map(parents.get, names)}

    def _votes(self, theirs: dict[Tree, list[_Pattern]]) -> Counter[tuple[str, str]]:
        """Two variables are alike if they stand in the same place in code of the same shape."""
        votes: Counter[tuple[str, str]] = Counter()
        for pattern in (pattern for patterns in theirs.values() for pattern in patterns):
            alike = self.ours.get(pattern.shape, [])
            for ours in alike:
                for a, b in zip(pattern.variables, ours.variables):
                    votes[a.id, b.id] += (18 if a.id == b.id else 12) // len(alike)
        return votes

    def _different_names(self, pattern: _Pattern) -> list[ast.Name] | None:
        """Where it differs from the nearest of the answer's, or None if it is like none of them."""
        differences = [
            # A variable with no partner is one that the answer has no use for.
            [
                a
                for a, b in zip(pattern.variables, ours.variables)
                if self.names.get(a.id, "_") != b.id
            ]
            for ours in self.ours.get(pattern.shape, [])
        ]
        nearest = min(differences, key=len, default=None)
        return nearest if nearest is not None and len(nearest) <= MAX_DIFFERENT else None


def _patterns(function: ast.FunctionDef) -> dict[Tree, list[_Pattern]]:
    """Those of every statement, and of the calls and operations in them."""
    variables = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    variables |= set(names_in(function, ast.Store))
    patterns = {}
    for statement in statements_in(function):
        patterns[statement] = [_pattern(simple, variables) for simple in _simplified(statement)]
        for node in own_parts(statement):
            if isinstance(node, ast.Call | ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp):
                patterns[node] = [_pattern(node, variables)]
    return patterns


def _simplified(statement: Tree) -> Iterator[Tree]:
    """One assignment at a time, and `x += 1` as `x = x + 1`."""
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            yield from (ast.Assign([target], value) for target, value in zip(targets, values))
        case ast.AugAssign(target=target, op=operator, value=value):
            yield ast.Assign([target], ast.BinOp(target, operator, value))
        case _:
            yield statement


def _pattern(root: Tree, variables: set[str]) -> _Pattern:
    shape: list[object] = [type(root)]
    names, parts = [], list(own_parts(root))
    for node in parts:
        if isinstance(node, ast.Name) and node.id in variables:
            shape.append(ast.Name)
            names.append(node)
        elif not isinstance(node, ast.expr_context):
            word = getattr(node, "id", None) or getattr(node, "attr", None)
            value = node.value if isinstance(node, ast.Constant) else getattr(node, "arg", None)
            children = sum(1 for _ in ast.iter_child_nodes(node))
            shape.append((type(node), word, value, isinstance(value, bool), children))
    return _Pattern(tuple(shape), names, parts)
