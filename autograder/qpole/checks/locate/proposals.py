"""Every edit worth trying on a draft that fails a case, the most likely first."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from qpole.checks.locate.edits import Edit, Kind
from qpole.checks.locate.expressions import expression_edits
from qpole.checks.locate.flow import useful_lines
from qpole.checks.locate.likeness import Likeness
from qpole.checks.locate.pitfalls import pitfall_edits, remembering_edits
from qpole.checks.locate.program import Draft
from qpole.checks.locate.scope import Scope
from qpole.checks.locate.statements import block_edits, parameter_edits, statement_edits
from qpole.checks.locate.transplants import Donor
from qpole.checks.locate.trees import Tree, own_parts, replaced, statements_in

# What an edit's place adds to its cost.
FAMILIAR_STATEMENT, FAMILIAR_PART, RAISED_HERE, MANY_LINES = 1.3, 0.75, -0.2, 1.5
ELSEWHERE = 0.7  # for an edit that is not common, in a method that has passed its own cases
SIGNALLED = 0.7  # an edit this cheap follows a sign, such as a variable that is never read
COMMON, LIKELY, UNLIKELY, ANY = 1.35, 2.05, 3.05, 9.0  # limits on the cost of an edit


@dataclass(eq=False)
class Proposal:
    """An edit to one of a draft's functions."""

    edit: Edit
    scope: Scope
    before: Draft
    cost: float
    line: int

    @cached_property
    def new(self) -> Tree:
        return self.edit.new()

    @cached_property
    def function(self) -> Tree:
        return replaced(self.scope.parents, self.edit.old, self.new)

    @cached_property
    def after(self) -> Draft:
        return tuple(self.function if f is self.scope.function else f for f in self.before)

    @cached_property
    def bypassed(self) -> list[int]:
        """The other lines whose work the edit throws away. The fault may be in one of those."""
        lost = useful_lines(self.scope.function) - useful_lines(self.function)
        kept = {getattr(statement, "lineno", 0) for statement in statements_in(self.function)}
        return sorted(lost & kept - {0, self.line})

    @property
    def branch(self) -> ast.If | None:
        """The `if` whose condition this edits."""
        node = self.edit.old
        while isinstance(node, ast.expr):
            node = self.scope.parents[node]
        return node if isinstance(node, ast.If) and node is not self.edit.old else None


def proposals(
    draft: Draft,
    values: dict[Tree, Any],
    answers: dict[str, ast.FunctionDef],
    methods: set[str],
    passed: set[str],
) -> list[Proposal]:
    """`values` are from the failing case. A line that it does not reach cannot be its cause."""
    nodes = [node for function in (*draft, *answers.values()) for node in ast.walk(function)]
    found = []
    for function in draft:
        scope = Scope(function, values, nodes, function.name in methods)
        answer = answers.get(function.name)
        edits = [(0.0, edit) for edit in parameter_edits(function, answer, scope.is_method)]
        if scope.reached(function):
            edits += _edits_in(scope, answer)
        for extra, edit in edits:
            cost = edit.cost + extra
            cost = round(cost + ELSEWHERE * (function.name in passed and cost > COMMON), 2)
            found.append(Proposal(edit, scope, draft, cost, _line(edit, scope)))
    return sorted(found, key=lambda proposal: proposal.cost)


def _edits_in(scope: Scope, answer: ast.FunctionDef | None) -> Iterator[tuple[float, Edit]]:
    """Each edit, after what its place adds to its cost."""
    familiar: set[Tree] = set()
    donor = None
    if answer:
        likeness = Likeness(scope.function, answer)
        familiar, donor = likeness.familiar, Donor(answer, scope, likeness.names)
    yield from ((0.0, edit) for edit in remembering_edits(scope))
    statements = list(statements_in(scope.function))
    is_copy = familiar.issuperset(statements) and donor and not donor.statements
    if not is_copy or not scope.is_method or scope.function.name != "__init__":
        yield from ((0.0, edit) for edit in block_edits(scope.function, "body", scope))
    for statement in statements:
        parts = list(own_parts(statement))
        # `break`, and a statement with only a text, leave no sign of having been reached.
        leaves_sign = any(not isinstance(getattr(part, "value", None), str) for part in parts)
        if leaves_sign and not scope.reached(statement):
            continue
        # A result that leaves out an argument may still look like a part of the answer.
        lacking = isinstance(statement, ast.Return) and scope.ignores_an_argument
        extra = FAMILIAR_STATEMENT if statement in familiar and not lacking else 0.0
        if not all(map(scope.finished, parts)):
            extra += RAISED_HERE
        for edit in statement_edits(statement, scope):
            yield 0.0 if edit.kind is Kind.EXTRA else extra, edit
        for node in parts:
            is_apart = node in familiar and statement not in familiar and not lacking
            more = FAMILIAR_PART if is_apart else 0.0
            for edit in (*pitfall_edits(node, scope), *expression_edits(node, scope)):
                yield min(extra, 0) if edit.cost <= SIGNALLED else extra + more, edit
        for edit in donor.replacements(statement) if donor and statement not in familiar else ():
            spread = getattr(edit.old, "end_lineno", 0) != getattr(edit.old, "lineno", 0)
            yield extra + (MANY_LINES if spread else 0.0), edit
        others = list(donor.additions(statement)) if donor else []
        for field in ("body", "orelse"):
            if getattr(statement, field, None):
                others += block_edits(statement, field, scope)
        yield from ((0.0, edit) for edit in others)


def _line(edit: Edit, scope: Scope) -> int:
    node = edit.old
    while not edit.line and not hasattr(node, "lineno"):  # an earlier edit made this node
        node = scope.parents[node]
    return edit.line or node.lineno
