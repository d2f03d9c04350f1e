"""Small edits to whole statements: where they stand, what they store, and which are there."""

import ast
from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations

from qpole.checks.locate.edits import Edit, Kind
from qpole.checks.locate.expressions import ARITHMETIC
from qpole.checks.locate.flow import changed_by
from qpole.checks.locate.scope import FLAG, ITEMS, NUMBERS, WHOLE, Scope, edit
from qpole.checks.locate.trees import (
    Tree,
    called_name,
    changed,
    filled,
    is_text,
    names_in,
    statements_in,
)

_LOOPS = (ast.For, ast.While)


def statement_edits(statement: Tree, scope: Scope) -> Iterator[Edit]:
    """Edits that put other statements, or none, in the place of `statement`."""

    def becomes(cost: float, kind: Kind, new: Tree) -> Edit:
        return Edit(cost, kind, statement, lambda: new)

    leftover = isinstance(statement, ast.Raise)
    yield becomes(0.5 if leftover else 1.5, Kind.EXTRA, ast.Pass())
    match statement:
        case ast.AugAssign(target=target, value=value):
            for operator in ARITHMETIC:
                if not isinstance(statement.op, operator):
                    cost = {ast.Add: 1.0, ast.Mult: 1.1}.get(operator, 1.3)
                    yield becomes(cost, Kind.OPERATOR, changed(statement, op=operator()))
            yield becomes(1.1, Kind.STORING, ast.Assign([target], value))
            yield edit(1.5, Kind.STORING, statement, "_a += [_b]", _a=target, _b=value)
        case ast.Assign(targets=[target], value=value):
            if not isinstance(target, ast.Tuple | ast.List):
                for sign in "+*":
                    yield edit(1.1, Kind.STORING, statement, f"_a {sign}= _b", _a=target, _b=value)
                item = value.elts[0] if isinstance(value, ast.List) and value.elts else value
                add = filled("_a.append(_b)", _a=changed(target, ctx=ast.Load()), _b=item)
                yield becomes(1.4, Kind.STORING, ast.Expr(add))
            yield becomes(1.3, Kind.STORING, ast.Expr(value))
            if not scope.reads[ast.unparse(target)]:
                yield becomes(1.6, Kind.STORING, ast.Return(value))
            if isinstance(value, ast.Name):
                source = changed(target, ctx=ast.Load())
                yield edit(1.2, Kind.STORING, statement, "_a = _b", _a=value, _b=source)
            yield from _stored_elsewhere(statement, value, scope, 1.5)
        case ast.Expr(value=value):
            yield from _result_dropped(statement, value, scope)
        case ast.Return(value=value):
            yield becomes(1.6, Kind.EXTRA, ast.Break())
            if value is None:
                for text in ["0", *(term.text for term in scope.terms)]:
                    yield edit(1.2, Kind.TERM, statement, f"return {text}")
            else:
                yield from _stored_elsewhere(statement, value, scope, 1.6)
        case ast.Break() | ast.Continue() | ast.Pass():
            yield becomes(1.1, Kind.EXTRA, ast.Break())
            yield becomes(1.1, Kind.EXTRA, ast.Continue())
        case ast.For(body=body):
            yield becomes(1.6, Kind.EXTRA, body)
        case ast.If(test=test, body=body, orelse=orelse):
            yield becomes(1.6, Kind.CONDITION, body)
            yield becomes(1.8, Kind.CONDITION, ast.While(test, body, []))
            if orelse:
                yield becomes(1.3, Kind.CONDITION, changed(statement, body=orelse, orelse=body))
                yield becomes(1.7, Kind.CONDITION, orelse)
                after = [changed(statement, orelse=[]), *orelse]
                yield Edit(
                    1.6, Kind.INDENT, statement, lambda: after, getattr(orelse[0], "lineno", 0)
                )
            for name in dict.fromkeys(names_in(statement, ast.Store)) if not orelse else ():
                yield becomes(2.0, Kind.MISSING, changed(statement, orelse=[filled(f"{name} = 0")]))
    if isinstance(statement, ast.Expr | ast.Assign | ast.AugAssign | ast.Return | ast.Break):
        for flag in scope.of_sort(FLAG):
            for condition in (flag.text, f"not {flag.text}"):
                guarded = ast.If(filled(condition), [statement], [])
                yield becomes(2.5 - flag.discount, Kind.CONDITION, guarded)


def _result_dropped(statement: Tree, value: Tree, scope: Scope) -> Iterator[Edit]:
    yield edit(0.9, Kind.STORING, statement, "return _a", _a=value)
    if isinstance(value, ast.Call) and called_name(value) == "print" and value.args:
        shown = ast.Tuple(value.args, ast.Load())
        yield edit(0.8, Kind.STORING, statement, "return _a", _a=value.args[-1])
        yield edit(0.9, Kind.STORING, statement, "return _a", _a=shown)
    if isinstance(value, ast.Call) and called_name(value) == "sort":
        items = getattr(value.func, "value", value)
        yield edit(1.0, Kind.FUNCTION, statement, "_a = sorted(_a)", _a=items)
    if isinstance(value, ast.Compare):  # == for =
        yield edit(0.9, Kind.OPERATOR, statement, "_a = _b", _a=value.left, _b=value.comparators[0])
    for name in scope.locals:
        yield edit(1.1, Kind.STORING, statement, f"{name} = _a", _a=value)
        yield edit(1.6, Kind.STORING, statement, f"{name}, _ = _a", _a=value)
    yield from _stored_elsewhere(statement, value, scope, 1.3)


def _stored_elsewhere(statement: Tree, value: Tree, scope: Scope, cost: float) -> Iterator[Edit]:
    """Put the result in an item of an array, which the student's code only reads."""
    items = {ast.unparse(n): n for n in scope.parents if isinstance(n, ast.Subscript)}
    for item in list(items.values())[:6]:
        yield edit(cost, Kind.STORING, statement, "_a = _b", _a=item, _b=value)
        if isinstance(statement, ast.Assign):
            stored = filled("_a = _b", _a=item, _b=changed(statement.targets[0], ctx=ast.Load()))
            yield Edit(cost + 0.8, Kind.STORING, statement, partial(list, (statement, stored)))


def parameter_edits(
    function: ast.FunctionDef, answer: ast.FunctionDef | None, is_method: bool
) -> Iterator[Edit]:
    parameters = function.args.args

    def taking(cost: float, listed: list[ast.arg]) -> Edit:
        new = partial(changed, function.args, args=listed)
        return Edit(cost, Kind.PARAMETERS, function.args, new, function.lineno)

    if is_method and [parameter.arg for parameter in parameters[:1]] != ["self"]:
        yield taking(0.5, [ast.arg("self"), *parameters])
    if answer:
        theirs, ours = ([one.arg for one in f.args.args] for f in (function, answer))
        if theirs != ours and (set(theirs) <= set(ours) or set(ours) <= set(theirs)):
            yield taking(0.6, [ast.arg(name) for name in ours])


def block_edits(owner: Tree, field: str, scope: Scope) -> Iterator[Edit]:
    """Edits that move a statement within a block, or into or out of a block inside it."""
    block = getattr(owner, field)

    def arranged(cost: float, kind: Kind, moved: Tree, *statements: Tree) -> Edit:
        new = partial(changed, owner, **{field: list(statements)})
        return Edit(cost, kind, owner, new, getattr(moved, "lineno", 0))

    for at, statement in enumerate(block):
        before, after = block[:at], block[at + 1 :]
        if is_text(statement):
            continue
        others = [*before, *after]
        for place in range(len(block)):
            passed = block[place] if place != at else None
            # One place up is its neighbour one place down.
            if place != at - 1 and passed and _order_matters(statement, passed):
                cost = 1.4 + 0.1 * abs(place - at)
                yield arranged(
                    cost, Kind.ORDER, statement, *others[:place], statement, *others[place:]
                )
        if not isinstance(statement, (*_LOOPS, ast.If)):
            continue
        last = "orelse" if statement.orelse else "body"
        inner = getattr(statement, last)
        for count in range(1, len(inner)):  # the last lines belong after the block
            shorter = changed(statement, **{last: inner[:-count]})
            moved = inner[-count:]
            rest = (*before, shorter, *moved, *after)
            dedented = arranged(0.8 + 0.2 * count, Kind.INDENT, moved[0], *rest)
            if isinstance(statement, _LOOPS) and isinstance(moved[0], ast.Return):
                dedented = dedented._replace(slip="return-in-loop")
            yield dedented
        for count in range(1, len(after) + 1):  # the next lines belong inside it
            longer = changed(statement, **{last: [*inner, *after[:count]]})
            yield arranged(
                0.9 + 0.2 * count, Kind.INDENT, after[0], *before, longer, *after[count:]
            )
        for moved in statement.body if statement.body[1:] else ():
            rest = changed(statement, body=[s for s in statement.body if s is not moved])
            yield arranged(1.3, Kind.ORDER, moved, *before, moved, rest, *after)
            yield arranged(1.8, Kind.ORDER, moved, *before, rest, moved, *after)
        for moved in [*before[-3:], *after[:2]]:
            above, below = ([s for s in side if s is not moved] for side in (before, after))
            for place in range(len(statement.body) + 1) if not is_text(moved) else ():
                body = [*statement.body[:place], moved, *statement.body[place:]]
                cost = 1.3 if place == 0 else 1.9
                yield arranged(
                    cost, Kind.ORDER, moved, *above, changed(statement, body=body), *below
                )
    for at in range(len(block) + 1):
        before, after = block[:at], block[at:]
        if after and is_text(after[0]) or before and isinstance(before[-1], ast.Return):
            continue
        neighbour = after[0] if after else [before[-1], *statements_in(before[-1])][-1]
        for cost, missing in _missing(owner, before, after, scope):
            yield arranged(cost, Kind.MISSING, neighbour, *before, missing, *after)


def _order_matters(one: Tree, other: Tree) -> bool:
    """Whether one of two statements can change or skip what the other does."""
    if is_text(other):
        return False
    for first, second in ((one, other), (other, one)):
        inside = [first, *statements_in(first)]
        written = {name for statement in inside for name in changed_by(statement)}
        leaves = any(isinstance(s, ast.Return | ast.Break | ast.Continue) for s in inside)
        if leaves or not written.isdisjoint([*names_in(second), *changed_by(second)]):
            return True
    return isinstance(one, ast.Expr) and isinstance(other, ast.Expr | ast.Assign)


def _missing(
    owner: Tree, before: list[Tree], after: list[Tree], scope: Scope
) -> Iterator[tuple[float, Tree]]:
    """Statements that are often left out, for the place between `before` and `after`."""
    variables = [term for term in scope.terms if "." not in term.text and term.text != "self"]
    flags = scope.of_sort(FLAG)
    if not after and isinstance(owner, ast.FunctionDef):
        for term in variables:
            yield 1.4 - term.discount, filled(f"return {term.text}")
        for value in (0, 1, -1):
            yield 1.7, filled(f"return {value}")
        for term in variables if scope.is_method and owner.name == "__init__" else ():
            for word in scope.unset_attributes:
                yield 1.4 if word == term.text else 2.1, filled(f"self.{word} = {term.text}")
    if not after and isinstance(owner, ast.If):
        yield 1.8, ast.Break()
    if not after and isinstance(owner, ast.If) and isinstance(scope.parents[owner], _LOOPS):
        compared = list(dict.fromkeys(names_in(owner.test)))
        for name, source in permutations([name for name in compared if name in scope.locals], 2):
            yield 1.8, filled(f"{name} = {source}")
    if not after and isinstance(owner, _LOOPS):
        for term in variables:
            if term.sort == WHOLE:
                yield 1.9, filled(f"{term.text} += 1")
            for other in variables:
                if other is not term and other.sort == term.sort:
                    yield 2.0 - other.discount / 2, filled(f"{term.text} = {other.text}")
                if other is not term and term.sort in NUMBERS and other.sort in NUMBERS:
                    yield 2.3 - other.discount, filled(f"{term.text} *= {other.text}")
        for flag in flags:
            yield 2.1, filled(f"if {flag.text}: break")
        for one, other in combinations(flags, 2):
            yield 1.9, filled(f"if {one.text} or {other.text}: break")
            for flag in flags:
                yield 1.9, filled(f"{flag.text} = {one.text} or {other.text}")
    if isinstance(owner, _LOOPS) and len(before) == 1:
        for items in (term for term in variables if term.sort == ITEMS):
            for term in variables:
                yield 2.2, ast.Expr(filled(f"{items.text}.append({term.text})"))
    if after and isinstance(after[0], _LOOPS):
        for name in dict.fromkeys(names_in(after[0], ast.Store)):
            for value in (0, 1):
                yield 1.8, filled(f"{name} = {value}")
