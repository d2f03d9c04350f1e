"""Small edits to a call: another function of the same family, or other arguments."""

import ast
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from qpole.checks.locate.edits import Edit, Kind
from qpole.checks.locate.scope import CODE, ITEMS, OTHER, RANDOM, WHOLE, Scope, edit
from qpole.checks.locate.trees import Tree, called_name, changed, filled, swapped

# Functions that are taken for one another, and what to try in place of any of them.
_FAMILIES = (
    (
        "max amax argmax min argmin mean average median sum prod len size",
        "_np_.max _np_.argmax _np_.min _np_.argmin _np_.mean _np_.sum _np_.prod len",
    ),
    ("max min amax amin maximum minimum", "_np_.maximum _np_.minimum"),
    ("any all sum count_nonzero", "_np_.any _np_.all _np_.sum"),
    ("floor ceil round int rint trunc", "int round _np_.floor _np_.ceil float"),
    ("sorted sort argsort list set reversed array unique", "sorted list _np_.array"),
    ("arange linspace range", "_np_.linspace _np_.arange"),
    ("zip enumerate", "zip enumerate"),
    ("sqrt log square exp", "_np_.sqrt _np_.log _np_.exp"),
    ("zeros ones empty", "_np_.zeros _np_.ones"),
    ("cumsum cumprod", "_np_.cumsum _np_.cumprod"),
    ("isclose allclose array_equal", "_np_.equal"),
)
_CONFUSIONS = {
    ("argmax", "_np_.max"): "position-for-value",
    ("max", "_np_.argmax"): "value-for-position",
}
_BISECTING = ("bisect", "bisect_left", "bisect_right", "searchsorted", "digitize")
_DRAWING = "random rand randn uniform normal standard_normal random_sample zeros ones empty"
_DRAWING += " integers randint randrange choice"
_OPTIONS = {"axis": "1", "side": "'right'", "mode": "'valid'", "order": "'F'", "dtype": "float"}


def call_edits(call: ast.Call, scope: Scope) -> Iterator[Edit]:
    yield from _other_function(call, scope)
    yield from _other_arguments(call, scope)


def _other_function(call: ast.Call, scope: Scope) -> Iterator[Edit]:
    name, arguments = called_name(call), call.args
    if isinstance(call.func, ast.Attribute) and scope.sort(call.func.value) == ITEMS:
        arguments = [call.func.value, *arguments]  # x.max() is max(x)
    # NumPy takes a generator for one object, and does not look inside it.
    arguments = [
        ast.ListComp(a.elt, a.generators) if isinstance(a, ast.GeneratorExp) else a
        for a in arguments
    ]

    def instead(cost: float, function: str, given: list[Tree], keywords: list[Tree]) -> Edit:
        return Edit(cost, Kind.FUNCTION, call, partial(ast.Call, filled(function), given, keywords))

    for members, others in _FAMILIES:
        if name in members.split():
            for other in others.split():
                slip = _CONFUSIONS.get((name, other))
                cost = 1.5 if name in ("len", "size") else 1.1
                yield instead(cost, other, arguments, call.keywords)._replace(slip=slip)
    if name in _BISECTING and len(arguments) >= 2:
        for pair in (arguments[:2], arguments[1::-1]):
            yield instead(1.1, "_np_.digitize", pair, [])
    if name in _DRAWING.split():
        for generator in scope.of_sort(RANDOM):
            for method in dict.fromkeys((name, "random", "integers")):
                yield instead(1.1, f"{generator.text}.{method}", arguments, call.keywords)
            shape = ast.Tuple(arguments, ast.Load())
            yield instead(1.1, f"{generator.text}.random", [shape], [])
            yield instead(1.2, f"{generator.text}.random", [], [])
            for term in scope.of_sort(ITEMS):
                yield edit(1.5, Kind.FUNCTION, call, f"{generator.text}.integers(len({term.text}))")
    if name in ("append", "extend") and isinstance(call.func, ast.Attribute):
        other_method = changed(call.func, attr="extend" if name == "append" else "append")
        yield Edit(1.1, Kind.FUNCTION, call, partial(changed, call, func=other_method))
    for argument in arguments[:3]:
        if not isinstance(argument, ast.Starred):
            yield edit(1.5, Kind.FUNCTION, call, "_a", _a=argument)
    if name == "range" and len(arguments) == 1 and isinstance(length := arguments[0], ast.Call):
        for items in length.args:  # positions in place of the items
            yield edit(1.3, Kind.FUNCTION, call, "_a", _a=items)
    for term in scope.terms:
        same_sort = term.sort == scope.sort(call) != CODE
        if same_sort or term.unused:
            cost = 1.2 if same_sort and term.sort in (RANDOM, OTHER) else 2.2 - 1.5 * term.discount
            yield edit(cost, Kind.TERM, call, term.text)
    if len(call.args) == 1:  # round brackets for square ones
        yield edit(1.3, Kind.INDEX, call, "_a[_b]", _a=call.func, _b=call.args[0])
    elif not call.args:
        yield edit(1.3, Kind.FUNCTION, call, "_a", _a=call.func)
    if len(call.args) == 1 and isinstance(inner := call.args[0], ast.BinOp):
        closed_early = changed(inner, left=changed(call, args=[inner.left]))
        yield edit(1.4, Kind.BRACKETS, call, "_a", _a=closed_early)


def _other_arguments(call: ast.Call, scope: Scope) -> Iterator[Edit]:
    given, keywords = call.args, call.keywords

    def passing(cost: float, args: list[Tree], named: list[Tree] = keywords) -> Edit:
        # In a call of several lines, the place is the first argument that differs.
        pairs = zip([*given, *keywords], [*args, *named, None])
        line = next((getattr(old, "lineno", 0) for old, new in pairs if old is not new), 0)
        new_call = partial(changed, call, args=args, keywords=named)
        return Edit(cost, Kind.ARGUMENTS, call, new_call, line)

    for one, other in combinations(range(len(given)), 2):
        sorts = {scope.sort(given[one]), scope.sort(given[other])}
        yield passing(1.0 if len(sorts) == 1 or len(given) < 5 else 1.4, swapped(given, one, other))
        if other > one + 1 and other - one < 4:
            yield passing(
                1.6, [*given[:one], *given[one + 1 : other + 1], given[one], *given[other + 1 :]]
            )
            yield passing(1.6, [*given[:one], given[other], *given[one:other], *given[other + 1 :]])
    for at, argument in enumerate(given):
        if len(given) < 4 or not scope.finished(call):
            yield passing(1.3, [*given[:at], *given[at + 1 :]])
        if scope.sort(argument) == ITEMS and not scope.finished(call):
            yield passing(1.8, [*given[:at], ast.Starred(argument, ast.Load()), *given[at + 1 :]])
    for keyword in keywords:
        others = [other for other in keywords if other is not keyword]
        yield passing(1.2, given, others)
        yield passing(1.3, [*given, keyword.value], others)
    if called_name(call) == "pop" and not given:
        yield passing(1.3, [filled("0")])
    if len(given) > 1:
        yield passing(1.0, [*given[:-2], ast.Tuple(given[-2:], ast.Load())])
    for word in sorted(scope.keywords) if given else ():
        yield passing(1.3, given[:-1], [*keywords, ast.keyword(word, given[-1])])
    if not _is_builtin(call):
        for word, value in _OPTIONS.items():
            yield passing(1.7, given, [*keywords, ast.keyword(word, filled(value))])
    if called_name(call) in ("range", "arange", "enumerate") and len(given) == 1:
        yield passing(1.3, [filled("1"), *given])
        yield passing(1.3, [*given, filled("1")])
    # A call that did not finish may lack any argument. One that did, only an optional one.
    unfinished = not scope.finished(call)
    for term in scope.terms:
        for at in range(len(given) + 1):
            if unfinished or term.unused and at == len(given):
                yield passing(1.9 - term.discount, [*given[:at], term.node, *given[at:]])
        word = term.text.rpartition(".")[2]
        if word in scope.keywords or term.unused and term.sort == WHOLE:
            yield passing(1.5 - term.discount, given, [*keywords, ast.keyword(word, term.node)])


def _is_builtin(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Name) or ast.unparse(call.func).startswith("self.")
