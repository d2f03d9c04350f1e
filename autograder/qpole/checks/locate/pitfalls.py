"""Edits that undo a pitfall of Python or NumPy. Each carries the slip that explains it."""

import ast
from collections.abc import Iterator
from functools import partial

import numpy as np

from qpole.checks.locate.edits import Edit, Kind
from qpole.checks.locate.scope import ITEMS, NUMBERS, Scope, edit
from qpole.checks.locate.trees import Tree, called_name, changed, filled

COST = 0.7  # these are few, and seldom work by accident, so they are tried early
_CONTAINERS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.Call)


def pitfall_edits(node: Tree, scope: Scope) -> Iterator[Edit]:
    parent, value = scope.parents[node], scope.values.get(node)
    if _repeats_a_container(node):
        yield Edit(COST, Kind.STORING, node, partial(_unshared, node), slip="shared-rows")
    if _may_be_none(node, scope):
        yield edit(COST, Kind.CONDITION, node, "_x is not None", slip="zero-is-false")
    if isinstance(parent, ast.Assign) and scope.sort(node) == ITEMS:
        if isinstance(node, ast.Name | ast.Attribute):
            yield edit(COST, Kind.STORING, node, "_deepcopy_(_x)", slip="second-name")
        elif isinstance(value, np.ndarray) and value.dtype.kind == "i":
            yield edit(COST, Kind.FUNCTION, node, "_x.astype(float)", slip="integer-array")


def remembering_edits(scope: Scope) -> Iterator[Edit]:
    """Make anew, in each call, a container that lives on from one call to the next."""
    function = scope.function

    def renewing(name: str, start: Tree, line: int, slip: str) -> Edit:
        body = [filled(f"{name} = _a", _a=start), *function.body]
        return Edit(
            COST, Kind.LIFETIME, function, partial(changed, function, body=body), line, slip
        )

    for parameter, default in zip(function.args.args[::-1], function.args.defaults[::-1]):
        if isinstance(default, _CONTAINERS):
            yield renewing(parameter.arg, default, default.lineno, "default-remembered")
    first_uses: dict[str, Tree] = {}
    for node in sorted(filter(scope.is_stray, scope.parents), key=_position):
        first_uses.setdefault(node.id, node)
    for name, node in first_uses.items():
        if (kind := type(scope.held.get(name))) in (list, dict, set):
            empty = filled(f"{kind.__name__}()")
            yield renewing(name, empty, _position(node), "variable-remembered")


def _position(node: Tree) -> int:
    return getattr(node, "lineno", 0)  # an earlier edit's nodes have none


def _repeats_a_container(node: Tree) -> bool:
    match node:
        case ast.BinOp(left=ast.List(elts=[item]), op=ast.Mult()):
            return isinstance(item, _CONTAINERS) or _is_repeated_list(item)
    return False


def _is_repeated_list(node: Tree) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.left, ast.List)


def _unshared(node: Tree) -> Tree:
    """`[item] * n` as a comprehension, which makes the item n times."""
    if not _repeats_a_container(node):
        return node
    return filled("[_a for _ in range(_b)]", _a=_unshared(node.left.elts[0]), _b=node.right)


def _may_be_none(node: Tree, scope: Scope) -> bool:
    """Whether `node` is a number that is used as a condition, in a function that uses None too."""
    parent = scope.parents[node]
    is_negated = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)
    is_condition = is_negated or getattr(parent, "test", None) is node
    if not is_condition or not isinstance(node, ast.Name | ast.Attribute):
        return False
    is_number = scope.sort(node) in NUMBERS or scope.values.get(node) is None
    return is_number and any(map(_gives_none, scope.parents))


def _gives_none(node: Tree) -> bool:
    if isinstance(node, ast.Call):
        return called_name(node) == "get"
    return isinstance(node, ast.Constant) and node.value is None
