"""Small edits to one expression. Each undoes a slip that beginners make."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from qpole.checks.locate.calls import call_edits
from qpole.checks.locate.edits import Edit, Kind
from qpole.checks.locate.scope import (
    CODE,
    FLAG,
    ITEMS,
    NUMBERS,
    OTHER,
    REAL,
    UNKNOWN,
    WHOLE,
    Scope,
    edit,
)
from qpole.checks.locate.trees import Tree, changed, filled, swapped

ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.FloorDiv)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


def expression_edits(node: Tree, scope: Scope) -> Iterator[Edit]:
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        yield from _target(node, scope)
        return
    match node:
        case ast.BinOp():
            yield from _arithmetic(node, scope)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
            yield from _logic(node)
            for term in scope.of_sort(*NUMBERS):
                yield edit(1.4 - term.discount, Kind.FIXED, node, term.text)
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp() | ast.IfExp():
            yield from _logic(node)
        case ast.Constant():
            yield from _constant(node, scope)
        case ast.Name() | ast.Attribute():
            yield from _name(node, scope)
        case ast.Call():
            yield from call_edits(node, scope)
        case ast.Subscript():
            yield from _subscript(node, scope)
        case ast.Slice():
            yield from _slice(node)
        case ast.Tuple() | ast.List():
            yield from _items(node, scope)
        case ast.comprehension() if node.ifs:
            yield Edit(
                1.4, Kind.CONDITION, node, partial(changed, node, ifs=[]), node.ifs[0].lineno
            )
    if node in scope.values and scope.sort(node) != CODE:
        yield from _something_left_out(node, scope)


def _with(cost: float, kind: Kind, node: Tree, **fields: Tree) -> Edit:
    return Edit(cost, kind, node, partial(changed, node, **fields))


def _arithmetic(node: ast.BinOp, scope: Scope) -> Iterator[Edit]:
    left, right = node.left, node.right
    for operator in ARITHMETIC:
        if not isinstance(node.op, operator):
            yield _with(1.1, Kind.OPERATOR, node, op=operator())
    if isinstance(node.op, ast.Mult) and scope.sort(left) == scope.sort(right) == ITEMS:
        yield _with(1.3, Kind.OPERATOR, node, op=ast.MatMult())
    if isinstance(node.op, ast.Pow) and isinstance(left, ast.Subscript):  # factors that differ
        yield edit(1.6, Kind.TERM, node, "_np_.prod(_a[:_b])", _a=left.value, _b=right)
    if not isinstance(node.op, ast.Add | ast.Mult):
        yield _with(1.1, Kind.BRACKETS, node, left=right, right=left)
    for kept, dropped in ((left, right), (right, left)):
        by_number = isinstance(dropped, ast.Constant)
        cost, kind = (0.9, Kind.NUMBER) if by_number else (1.5, Kind.TERM)
        yield edit(cost, kind, node, "_a", _a=kept)
    if isinstance(left, ast.BinOp):
        inner = changed(node, left=left.right)
        yield _with(1.1, Kind.BRACKETS, node, left=left.left, op=left.op, right=inner)
        for operator in (ast.Mult, ast.Div, ast.Pow):  # one that binds more tightly
            tighter = changed(inner, op=operator())
            yield _with(1.15, Kind.OPERATOR, node, left=left.left, op=left.op, right=tighter)
        if isinstance(product := left.right, ast.BinOp):  # a + b * c + d for a + b * (c + d)
            wider = changed(product, right=changed(node, left=product.right))
            yield edit(1.2, Kind.BRACKETS, node, "_a", _a=changed(left, right=wider))
        outer = changed(node, left=left.left)
        yield _with(1.7, Kind.BRACKETS, node, left=outer, op=left.op, right=left.right)
    if isinstance(right, ast.BinOp):
        inner = changed(node, right=right.left)
        yield _with(1.1, Kind.BRACKETS, node, left=inner, op=right.op, right=right.right)
        if isinstance(terms := right.right, ast.BinOp):  # and the other way round
            narrower = changed(node, right=changed(right, right=terms.left))
            yield edit(1.2, Kind.BRACKETS, node, "_a", _a=changed(terms, left=narrower))
        outer = changed(node, right=right.right)
        yield _with(1.7, Kind.BRACKETS, node, left=right.left, op=right.op, right=outer)
    if isinstance(left, ast.BinOp) and isinstance(right, ast.BinOp):
        one, other = changed(left, left=right.left), changed(right, left=left.left)
        yield _with(1.8, Kind.TERM, node, left=one, right=other)


def _logic(node: Tree) -> Iterator[Edit]:
    match node:
        case ast.Compare():
            for at, written in enumerate(node.ops):
                for operator in _COMPARISONS:
                    if not isinstance(written, operator):
                        ops = [*node.ops[:at], operator(), *node.ops[at + 1 :]]
                        yield _with(1.0, Kind.COMPARISON, node, ops=ops)
            yield edit(1.8, Kind.CONDITION, node, "_a", _a=node.left)
            if len(node.ops) > 1:
                first, *others = node.comparators
                yield _with(1.5, Kind.COMPARISON, node, ops=node.ops[:1], comparators=[first])
                tail = {"left": first, "ops": node.ops[1:], "comparators": others}
                yield _with(1.5, Kind.COMPARISON, node, **tail)
        case ast.BoolOp():
            other = ast.And() if isinstance(node.op, ast.Or) else ast.Or()
            yield _with(1.0, Kind.CONDITION, node, op=other)
            for dropped in node.values:
                kept = [value for value in node.values if value is not dropped]
                rest = changed(node, values=kept) if kept[1:] else kept[0]
                yield edit(1.3, Kind.CONDITION, node, "_a", _a=rest)
            if isinstance(first := node.values[0], ast.UnaryOp):
                inner = changed(node, values=[first.operand, *node.values[1:]])
                yield edit(1.2, Kind.BRACKETS, node, "not _a", _a=inner)
        case ast.UnaryOp():
            kind = Kind.CONDITION if isinstance(node.op, ast.Not) else Kind.OPERATOR
            yield edit(1.1, kind, node, "_a", _a=node.operand)
            yield _with(1.6, kind, node, op=ast.Not())
        case ast.IfExp():
            yield _with(1.1, Kind.CONDITION, node, body=node.orelse, orelse=node.body)
            yield edit(1.6, Kind.CONDITION, node, "_a", _a=node.body)
            yield edit(1.6, Kind.CONDITION, node, "_a", _a=node.orelse)


def _constant(node: Tree, scope: Scope) -> Iterator[Edit]:
    value, sort = node.value, scope.sort(node)
    if isinstance(value, str):
        for word in ("right", "left", "valid", "F", "C"):  # NumPy's most used options
            yield _with(1.2, Kind.ARGUMENTS, node, value=word)
        with suppress(ValueError, SyntaxError):  # a value in quotes
            yield _with(1.0, Kind.FIXED, node, value=ast.literal_eval(value))
        return
    if sort == FLAG:
        yield _with(1.0, Kind.FIXED, node, value=not value)
    elif sort in NUMBERS:
        for other in dict.fromkeys([value + 1, value - 1, 0, 1, -1, -value, 2, 3]):
            if other != value:
                near = abs(other - value) == 1
                yield _with(1.0 if near else 1.3, Kind.FIXED, node, value=other)
        if sort == REAL and value.is_integer():
            yield _with(1.3, Kind.FIXED, node, value=int(value))
        for term in scope.of_sort(ITEMS):
            yield edit(1.5, Kind.FIXED, node, f"len({term.text})")
            for position in [term.text for term in scope.of_sort(WHOLE)][:4]:
                yield edit(2.2, Kind.FIXED, node, f"{term.text}[{position}]")
            yield edit(2.2, Kind.FIXED, node, f"{term.text}[0]")
        yield edit(1.5, Kind.FIXED, node, "-_np_.inf")
    yield _with(1.8, Kind.FIXED, node, value=0 if value is None else None)
    # 195 or 0.99 is far more likely to stand for a variable than 0 or 1 is.
    cost = 1.4 if value in (0, 1) else 1.1
    for term in scope.terms if value is None else scope.of_sort(*_alike(sort)):
        yield edit(cost - term.discount, Kind.FIXED, node, term.text)


def _alike(sort: int) -> tuple[int, ...]:
    return NUMBERS if sort in NUMBERS else (sort,)


def _name(node: Tree, scope: Scope) -> Iterator[Edit]:
    sort, text, parent = scope.sort(node), ast.unparse(node), scope.parents[node]
    is_called = getattr(parent, "func", None) is node
    if isinstance(node, ast.Attribute):
        yield from _attribute(node, scope, is_called)
    elif scope.is_method and (node.id not in scope.locals or sort == UNKNOWN):
        yield edit(0.7, Kind.SELF, node, f"self.{node.id}")
    if sort == CODE and not is_called and not isinstance(parent, ast.Attribute):
        yield edit(1.0, Kind.FUNCTION, node, "_x()")
        yield edit(
            1.2, Kind.FUNCTION, node, f"_x({', '.join(scope.parameters[scope.is_method :])})"
        )
        for term in scope.terms:
            yield edit(1.5, Kind.FUNCTION, node, f"_x({term.text})")
    if sort == CODE or text == "self":
        return
    stray = 0.5 if scope.is_stray(node) else 0.0
    rare = 0.5 if "." in text or scope.is_long else 0.0
    for term in scope.terms:
        if term.text != text and term.text != "self":
            alike = UNKNOWN in (sort, term.sort) or term.sort in _alike(sort)
            cost = 1.2 if alike else 1.9 + rare if "." not in term.text else 2.6
            if scope.is_long and sort != UNKNOWN and ("." in text) != ("." in term.text):
                cost += 0.45
            yield edit(cost - term.discount - stray, Kind.NAME, node, term.text)
    for value in {FLAG: (True, False), WHOLE: (0, 1), REAL: (0, 1)}.get(sort, ()):
        is_start = isinstance(parent, ast.Assign) and scope.parents[parent] is scope.function
        yield edit(1.6 if is_start else 2.1, Kind.NAME, node, repr(value))
    if sort in (WHOLE, UNKNOWN) or stray:
        for term in scope.of_sort(ITEMS):
            yield edit(1.6 + rare, Kind.NAME, node, f"len({term.text})")
            yield edit(1.7 + rare - term.discount, Kind.INDEX, node, f"{term.text}[_x]")
            for position in scope.of_sort(WHOLE) if stray else ():
                yield edit(1.5, Kind.NAME, node, f"{term.text}[{position.text}]")


def _attribute(node: ast.Attribute, scope: Scope, is_called: bool) -> Iterator[Edit]:
    owner = scope.values.get(node.value)
    if ast.unparse(node.value) == "self":
        yield edit(0.9, Kind.SELF, node, node.attr)
    elif not is_called:
        yield edit(1.7, Kind.NAME, node, "_a", _a=node.value)
    missing = scope.sort(node) == UNKNOWN
    if scope.sort(node.value) == OTHER and (is_called or missing):
        for word in sorted(scope.words.intersection(dir(owner)) - {node.attr}):
            yield _with(1.2, Kind.NAME, node, attr=word)
        for term in scope.of_sort(OTHER):
            yield edit(1.2, Kind.NAME, node, f"{term.text}.{node.attr}")


def _subscript(node: ast.Subscript, scope: Scope) -> Iterator[Edit]:
    yield edit(1.3, Kind.INDEX, node, "_a", _a=node.value)
    yield edit(1.8, Kind.INDEX, node, "_a", _a=node.slice)
    for template in ("_np_.max(_a)", "len(_a)", "_np_.prod(_a)", "_np_.mean(_a)"):
        yield edit(1.7, Kind.INDEX, node, template, _a=node.value)
    for term in scope.of_sort(*NUMBERS):
        yield edit(2.1 - term.discount, Kind.NAME, node, term.text)
    if isinstance(node.slice, ast.Tuple) and node.slice.elts:
        yield edit(1.7, Kind.INDEX, node, "_np_.max(_a[_b])", _a=node.value, _b=node.slice.elts[0])
    if isinstance(inner := node.value, ast.Subscript):
        turned = changed(inner, slice=node.slice)
        yield _with(1.2, Kind.INDEX, node, value=turned, slice=inner.slice)


def _slice(node: ast.Slice) -> Iterator[Edit]:
    for bound, usual in (("lower", "1"), ("upper", "-1"), ("step", "-1")):
        other = None if getattr(node, bound) else filled(usual)
        yield _with(1.1, Kind.INDEX, node, **{bound: other})
    if bool(node.lower) != bool(node.upper):  # the other end
        lower, upper = (filled("1"), None) if node.upper else (None, filled("-1"))
        yield _with(1.3, Kind.INDEX, node, lower=lower, upper=upper)
    if node.lower and node.upper:
        upper = filled("_a + _b", _a=node.lower, _b=node.upper)
        yield _with(1.4, Kind.INDEX, node, upper=upper)


def _items(node: Tree, scope: Scope) -> Iterator[Edit]:
    is_index = getattr(scope.parents[node], "slice", None) is node
    for one, other in combinations(range(min(len(node.elts), 6)), 2):
        kind = Kind.INDEX if is_index else Kind.TERM
        yield _with(1.2, kind, node, elts=swapped(node.elts, one, other))
    for dropped in node.elts[:6]:
        kept = [item for item in node.elts if item is not dropped]
        rest = kept[0] if is_index and len(kept) == 1 else changed(node, elts=kept)
        yield edit(1.5, Kind.INDEX if is_index else Kind.TERM, node, "_a", _a=rest)


def _target(node: Tree, scope: Scope) -> Iterator[Edit]:
    """Edits to what stands on the left of `=`, or after `for`."""
    parent, spare = scope.parents[node], ast.Name("_", ast.Store())
    if isinstance(node, ast.Tuple | ast.List):
        items = node.elts
        for at in range(len(items) + 1):
            yield _with(0.9, Kind.UNPACKING, node, elts=[*items[:at], spare, *items[at:]])
            kept = [*items[:at], *items[at + 1 :]]
            fewer = kept[0] if len(kept) == 1 else changed(node, elts=kept)
            yield edit(1.2, Kind.UNPACKING, node, "_a", _a=fewer)
        for one, other in combinations(range(len(items)), 2):
            yield _with(1.0, Kind.UNPACKING, node, elts=swapped(items, one, other))
    elif isinstance(node, ast.Subscript):
        yield Edit(1.5, Kind.INDEX, node, partial(changed, node.value, ctx=ast.Store()))
        for term in scope.of_sort(WHOLE):
            yield _with(1.3, Kind.INDEX, node, value=changed(node, ctx=ast.Load()), slice=term.node)
    elif isinstance(node, ast.Name | ast.Attribute):
        name = getattr(node, "id", None) or node.attr  # type: ignore[union-attr]
        if not isinstance(parent, ast.Tuple | ast.AugAssign):
            pairs: list[Tree] = [[node, spare], [spare, node]]
            for pair in pairs:
                yield Edit(0.9, Kind.UNPACKING, node, partial(ast.Tuple, pair, ast.Store()))
        # In a long function, a variable that is read later is seldom the wrong one to set.
        usual = 2.2 if len(scope.locals) > 9 and scope.reads[name] else 1.3
        sort = scope.sort(filled(name))
        alike = scope.terms if sort == UNKNOWN else scope.of_sort(*_alike(sort))
        others = [(usual, Kind.STORING, one.text) for one in alike if one.text in scope.locals]
        others += [(1.0, Kind.STORING, n.id) for n in scope.parents if scope.is_stray(n)]
        if scope.is_method:
            others.append((0.7, Kind.SELF, f"self.{name}"))
            if isinstance(node, ast.Attribute):
                others += [(1.4, Kind.STORING, f"self.{word}") for word in scope.unset_attributes]
        for cost, kind, text in dict.fromkeys(others):
            if text != ast.unparse(node):
                # A variable that is never read was most likely meant to be another one.
                unread = isinstance(node, ast.Name) and name != "_" and not scope.reads[name]
                new = partial(changed, filled(text), ctx=ast.Store())
                yield Edit(cost - 0.2 * unread, kind, node, new)


def _something_left_out(node: Tree, scope: Scope) -> Iterator[Edit]:
    """Edits that keep the expression and put something around it."""
    sort, parent = scope.sort(node), scope.parents[node]
    is_constant = isinstance(node, ast.Constant)
    is_test = getattr(parent, "test", None) is node
    is_whole = isinstance(parent, ast.stmt)
    if isinstance(parent, ast.Expr):
        return
    if sort == FLAG and not is_constant or is_test:
        yield edit(1.2 if is_test else 1.6, Kind.CONDITION, node, "not _x")
        for term in scope.of_sort(FLAG):
            cost = (1.3 if is_whole else 1.9) - term.discount
            yield edit(cost, Kind.CONDITION, node, f"_x or {term.text}")
            yield edit(cost + 0.2, Kind.CONDITION, node, f"_x and {term.text}")
            yield edit(cost + 0.4, Kind.CONDITION, node, f"_x and not {term.text}")
            if not isinstance(node, ast.Name):
                yield edit(cost + 0.3, Kind.CONDITION, node, term.text)
                yield edit(cost + 0.4, Kind.CONDITION, node, f"not {term.text}")
        for item in (n for n in ast.walk(node) if is_test and isinstance(n, ast.Subscript)):
            if scope.sort(item.slice) == WHOLE:  # it may run off the end
                bounded = "_b < len(_a) and _x"
                yield edit(1.8, Kind.CONDITION, node, bounded, _a=item.value, _b=item.slice)
    if sort in (*NUMBERS, FLAG) and not is_constant:
        yield edit(1.9, Kind.FUNCTION, node, "int(_x)")
    if sort in (*NUMBERS, ITEMS) and not is_constant:
        cost = 1.6 if sort == WHOLE else 2.1
        yield edit(cost, Kind.NUMBER, node, "_x + 1")
        yield edit(cost, Kind.NUMBER, node, "_x - 1")
        for template in ("1 - _x", "-_x", "abs(_x)"):
            yield edit(2.1, Kind.TERM, node, template)
        for term in scope.of_sort(*NUMBERS):
            cost = (2.5 if "." not in term.text else 3.2) - 1.5 * term.discount
            for operator in "+-*/":
                yield edit(cost, Kind.TERM, node, f"_x {operator} {term.text}")
            yield edit(cost + 0.3, Kind.TERM, node, f"_x ** {term.text}")
            yield edit(cost + 0.3, Kind.TERM, node, f"_x * (1 - {term.text})")
        for term in scope.of_sort(ITEMS):
            yield edit(2.6, Kind.TERM, node, f"_x / len({term.text})")
    if sort in (*NUMBERS, FLAG):
        for flag in scope.of_sort(FLAG):
            # Most formulas could take the flag in several places. The result is the natural one.
            cost = (2.5 if scope.in_return(node) else 2.7) - 1.5 * flag.discount
            yield edit(cost, Kind.TERM, node, f"0 if {flag.text} else _x")
            yield edit(cost + 0.2, Kind.TERM, node, f"_x if {flag.text} else 0")
    if sort == WHOLE and is_whole and isinstance(node, ast.BinOp):
        for term in scope.of_sort(ITEMS):
            yield edit(1.9, Kind.TERM, node, f"_np_.prod({term.text})")
    if sort == ITEMS:
        yield from _picked(node, scope)
    elif sort == WHOLE and isinstance(parent, ast.For | ast.comprehension):
        yield edit(1.0, Kind.FUNCTION, node, "range(_x)")
    elif sort == OTHER and isinstance(node, ast.Call | ast.GeneratorExp):
        yield edit(1.8, Kind.FUNCTION, node, "list(_x)")
    if sort == OTHER and not is_constant:
        for word in sorted(scope.words.intersection(dir(scope.values[node]))):
            yield edit(1.9, Kind.NAME, node, f"_x.{word}")


def _picked(node: Tree, scope: Scope) -> Iterator[Edit]:
    """Edits that take a part or a summary of a sequence."""
    for part in ("0", "1:-1", "1:", ":-1", "::-1", "-1"):
        yield edit(1.7, Kind.INDEX, node, f"_x[{part}]")
    for term in scope.of_sort(WHOLE):
        if "." not in term.text:
            yield edit(1.7 - term.discount, Kind.INDEX, node, f"_x[{term.text}]")
    for function in ("len", "sorted", "_np_.max", "_np_.argmax", "_np_.mean", "_np_.sum"):
        yield edit(1.7, Kind.FUNCTION, node, f"{function}(_x)")
    for template in ("_np_.prod(_x)", "_np_.array(_x)", "_x.copy()", "_np_.any(_x, axis=1)"):
        yield edit(1.9, Kind.FUNCTION, node, template)
    yield edit(2.1, Kind.FUNCTION, node, "_np_.arange(len(_x))")
    if isinstance(scope.parents[node], ast.For | ast.comprehension):
        yield edit(1.3, Kind.FUNCTION, node, "enumerate(_x)")
        yield edit(1.3, Kind.FUNCTION, node, "range(len(_x))")
    for method in scope.methods:
        yield edit(1.8, Kind.FUNCTION, node, f"{method}(_x)")
        for table in scope.of_sort(ITEMS):
            if "." in table.text:
                yield edit(2.3, Kind.TERM, node, f"{table.text}[{method}(_x)]")
