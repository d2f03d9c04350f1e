"""Keeping an edited copy small: an edit can make a loop endless, or a number or an array huge.

The check's time limit cannot interrupt one huge power or allocation, and it is far too long to
wait for every endless loop. So loops, arithmetic and calls are rewritten to call a `Meter`.
"""

import ast
import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from qpole.checks.limits import Stopped
from qpole.checks.locate.trees import Tree, called_name, changed

MAX_ITEMS = 2_000_000  # in an array or a list
MAX_BITS = 2000  # in a whole number
_GROWING = (ast.Add, ast.Mult, ast.Pow, ast.LShift)
# Their arguments are never sizes.
_HARMLESS = {"int", "float", "abs", "min", "max", "round", "divmod", "print", "super"}
_HARMLESS |= {"default_rng", "len", "enumerate", "zip", "sum", "prod", "dot", "mean", "sorted"}
_PARTS = (ast.Starred, ast.Slice, ast.FormattedValue, ast.JoinedStr)  # with no value of their own
_UNCHANGED = (ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop, ast.pattern)
_WHOLE, _SIZED = (int, np.integer), (list, tuple, str)


class Overrun(Stopped):
    """An edited copy went round its loops too often, or asked for something huge."""


class Meter:
    """What restrained code calls."""

    def __init__(self) -> None:
        self.turns_left = 0
        self.values: dict[Tree, Any] = {}  # the last value of each expression that was reached
        self.notes: list[Tree] = []

    def names(self) -> dict[str, Any]:
        """The global names that restrained code needs."""
        ours = (self._turn_, self._operand_, self._sizes_, self._step_, self._stored_, self._note_)
        return {method.__name__: method for method in ours} | {
            "_Add_": lambda left, right: left + self._operand_("Add", left, right),
            "_Mult_": lambda left, right: left * self._operand_("Mult", left, right),
            "_Pow_": lambda left, right: left ** self._operand_("Pow", left, right),
            "_LShift_": lambda left, right: left << self._operand_("LShift", left, right),
            # For edits, since the student may not have imported them.
            "_np_": np,
            "_deepcopy_": copy.deepcopy,
        }

    def _turn_(self) -> bool:
        self.turns_left -= 1
        if self.turns_left < 0:
            raise Overrun
        return True

    def _operand_(self, operator: str, left: Any, right: Any) -> Any:
        """`right`, unless combining it with `left` would give something huge."""
        if isinstance(left, float) or isinstance(right, float):
            return right
        if isinstance(left, int) and isinstance(right, int):
            bits = left.bit_length()
            if operator in ("Pow", "LShift"):
                bits = bits * right if operator == "Pow" else bits + right
            if max(bits, right.bit_length()) > MAX_BITS:
                raise Overrun
        elif operator == "Mult":
            for items, count in ((left, right), (right, left)):
                if isinstance(items, _SIZED) and isinstance(count, _WHOLE):
                    self._allow(_size(items) * int(count))
        elif isinstance(left, _SIZED):
            self._allow(2 * len(left))
            self._stored_(left, right, inside=True)
        return right

    def _stored_(self, container: Any, item: Any, inside: bool = False) -> Any:
        """`item`, unless it would put a list inside itself. NumPy reads such a list for ever."""
        if isinstance(container, list) and isinstance(item, list | tuple):
            self._allow(100 * _size(tuple(item) if inside else [item], container))
        return item

    def _sizes_(self, *arguments: Any) -> tuple[Any, ...]:
        """`arguments`, unless their two largest would be the sides of a huge array."""
        sides = [1, 1]
        for argument in arguments:
            if isinstance(argument, _WHOLE):
                sides.append(abs(int(argument)))
            elif isinstance(argument, np.ndarray):
                self._allow(2 * argument.size)
            elif isinstance(argument, _SIZED):
                self._allow(2 * len(argument))
                if len(argument) < 9:  # a shape, or arrays to be joined
                    self._sizes_(*(item for item in argument if not isinstance(item, _SIZED)))
        sides.sort()
        if sides[-1] * sides[-2] > MAX_ITEMS:
            raise Overrun
        return arguments

    def _step_(self, *arguments: Any) -> tuple[Any, ...]:
        """The arguments of `np.arange`, whose length also depends on fractions."""
        start, stop, step = (*arguments, 1)[:3] if arguments[1:] else (0, *arguments, 1)
        self._allow(abs((stop - start) / step))
        return arguments

    def _note_(self, number: int) -> Callable[[Any], Any]:
        node = self.notes[number]
        self.values.setdefault(node, Unfinished)

        def keep(value: Any) -> Any:
            self.values[node] = value
            return value

        return keep

    def _allow(self, items: float) -> None:
        if items > MAX_ITEMS:
            raise Overrun


def _size(items: Any, forbidden: Any = None) -> float:
    """How many items there are, with those of inner lists. Infinite if one is `forbidden`."""
    count, waiting = 0, [items]
    while waiting and count <= MAX_ITEMS // 100:
        sequence = waiting.pop()
        if sequence is forbidden:
            return math.inf
        count += len(sequence)
        waiting += [item for item in sequence if isinstance(item, list | tuple)]
    return math.inf if waiting else count


class Unfinished:
    """The value of an expression that raised an error."""


class Restrainer:
    """Rewrites functions to call a meter. With one for `noting`, they also record their values."""

    def __init__(self, noting: Meter | None = None) -> None:
        self.noting = noting
        self.done: dict[Tree, Tree] = {}  # edited copies share most of their nodes

    def __call__(self, node: Tree, line: int = 1) -> Tree:
        if isinstance(node, list):
            return [self(item, line) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, _UNCHANGED):
            return node
        if node not in self.done:
            line = getattr(node, "lineno", line)
            fields = {field: self(value, line) for field, value in ast.iter_fields(node)}
            self.done[node] = self._noted(node, _metered(changed(node, **fields), line), line)
        return self.done[node]

    def _noted(self, node: Tree, result: Tree, line: int) -> Tree:
        has_value = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not self.noting or not isinstance(node, ast.expr) or not has_value:
            return result
        if isinstance(node, _PARTS) or isinstance(getattr(node, "value", None), str):
            return result
        self.noting.notes.append(node)
        number = _at(ast.Constant(len(self.noting.notes) - 1), line)
        return _at(ast.Call(_call("_note_", line, number), [result], []), line)


def _metered(node: Tree, line: int) -> Tree:
    """Change a fresh copy of a node so that it asks the meter first."""
    if isinstance(node, ast.For | ast.While | ast.FunctionDef):
        node.body = [_at(ast.Expr(_call("_turn_", line)), line), *node.body]
    elif isinstance(node, ast.comprehension):
        node.ifs = [_call("_turn_", line), *node.ifs]
    elif isinstance(node, ast.AugAssign) and isinstance(node.op, _GROWING):
        name, left = _at(ast.Constant(type(node.op).__name__), line), node.target
        node.value = _call("_operand_", line, name, changed(left, ctx=ast.Load()), node.value)
    elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
        node.value = _call("_stored_", line, node.targets[0].value, node.value)
    elif isinstance(node, ast.BinOp) and isinstance(node.op, _GROWING):
        return _call(f"_{type(node.op).__name__}_", line, node.left, node.right)
    elif isinstance(node, ast.Call):
        called = called_name(node)
        if node.args and called in ("append", "insert") and isinstance(node.func, ast.Attribute):
            node.args = [*node.args[:-1], _call("_stored_", line, node.func.value, node.args[-1])]
        elif node.args and called not in _HARMLESS:
            checked = _call("_step_" if called == "arange" else "_sizes_", line, *node.args)
            node.args = [_at(ast.Starred(checked, ast.Load()), line)]
    elif isinstance(node, ast.keyword) and node.arg in ("size", "shape", "num"):
        first = _at(ast.Constant(0), line)
        node.value = _at(ast.Subscript(_call("_sizes_", line, node.value), first, ast.Load()), line)
    return _at(node, line)


def _call(name: str, line: int, *arguments: Tree) -> Tree:
    return _at(ast.Call(_at(ast.Name(name, ast.Load()), line), list(arguments), []), line)


def _at(node: Tree, line: int) -> Tree:
    node.lineno = node.end_lineno = line
    node.col_offset = node.end_col_offset = 0
    return node
