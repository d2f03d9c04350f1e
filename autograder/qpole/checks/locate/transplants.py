"""Edits that take an expression or a statement from the exercise's own answer, if it has one.

They find faults that no small edit undoes. The student never sees what was put in.
"""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, permutations

from qpole.checks.exercise import Exercise
from qpole.checks.locate.edits import Edit, Kind
from qpole.checks.locate.flow import changed_by
from qpole.checks.locate.scope import CODE, Scope
from qpole.checks.locate.trees import (
    Tree,
    filled,
    names_in,
    own_parts,
    statements_in,
    substituted,
)

MAX_RENAMINGS = 12  # of one piece of the answer


def answer_functions(exercise: Exercise, called: str) -> dict[str, ast.FunctionDef]:
    """The answer's methods by name, or its one function under the name `called`."""
    if not callable(exercise.answer):
        return {}
    try:
        definition: Tree = ast.parse(exercise.source).body[0]
    except (OSError, TypeError, SyntaxError):  # an answer with no text, such as a built-in
        return {}
    if isinstance(definition, ast.FunctionDef):
        return {called: definition}
    members = getattr(definition, "body", [])
    return {member.name: member for member in members if isinstance(member, ast.FunctionDef)}


class Donor:
    """The parts of an answer, in the names that the student's function uses."""

    def __init__(self, answer: ast.FunctionDef, scope: Scope, names: dict[str, str]) -> None:
        """`names` has the answer's name for some of the student's variables."""
        self.answer, self.scope, self.paired = answer, scope, names.keys()
        self.known = {ours: filled(theirs) for theirs, ours in names.items()}
        self.known["np"] = filled("_np_")
        stores = Counter(names_in(answer, ast.Store))
        self.locals = {*stores, *(n.arg for n in ast.walk(answer) if isinstance(n, ast.arg))}
        self.locals -= self.known.keys()
        self.meanings: dict[str, Tree] = {}  # of the variables that are assigned only once
        for statement in statements_in(answer):
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)]) if stores[name] == 1:
                    self.meanings[name] = substituted(statement.value, self.meanings)
        whole = [s for s in statements_in(answer) if not hasattr(s, "body") or _is_short_if(s)]
        written = {ast.dump(statement) for statement in statements_in(scope.function)}
        self.statements = [new for _, new in self._versions(whole) if ast.dump(new) not in written]
        self.missing = [new for new in self.statements if not isinstance(new, ast.Return)]
        self.expressions = self._expressions()

    def replacements(self, statement: Tree) -> Iterator[Edit]:
        """Not those that return the answer's result in place of all that the student worked out."""
        for edit, new in self._replacements(statement):
            match statement:
                case ast.Return(value=ast.Name(id=result)) if result not in names_in(new):
                    continue
            yield edit._replace(is_transplant=True)

    def _replacements(self, statement: Tree) -> Iterator[tuple[Edit, Tree]]:
        scope = self.scope
        for node in own_parts(statement):
            if node in scope.values and scope.sort(node) != CODE:
                is_whole = scope.parents[node] is statement
                for size, new in self.expressions:
                    cost = (2.4 if is_whole else 3.0) + size / 100
                    if isinstance(new, ast.Compare) and _is_fixed_flag(node):
                        cost = 1.4
                    elif type(new) is type(node):
                        cost -= 0.6 if is_whole else 0.4
                    yield Edit(cost, Kind.TERM, node, partial(substituted, new, {})), new
        for new in self.statements:
            ends_early = isinstance(new, ast.Return) and statement is not scope.function.body[-1]
            if ends_early and not isinstance(statement, ast.Return):
                continue
            if not hasattr(statement, "body") or isinstance(statement, ast.If):
                alike = isinstance(statement, ast.Pass) or _same_job(new, statement)
                cost = 2.0 if alike else 3.4
                yield Edit(cost, Kind.TERM, statement, partial(substituted, new, {})), new

    def additions(self, statement: Tree) -> Iterator[Edit]:
        for new in self.missing:
            for cost, both in ((2.9, (new, statement)), (3.0, (statement, new))):
                yield Edit(cost, Kind.MISSING, statement, partial(list, both), is_transplant=True)

    def _expressions(self) -> list[tuple[int, Tree]]:
        kinds = (ast.Call, ast.BinOp, ast.Compare, ast.BoolOp, ast.IfExp, ast.Subscript, ast.Tuple)
        return self._versions(
            [
                node
                for statement in statements_in(self.answer)
                for node in own_parts(statement)
                if isinstance(node, (*kinds, ast.ListComp))
                and not isinstance(getattr(node, "ctx", None), ast.Store)
            ]
        )

    def _versions(self, nodes: list[Tree]) -> list[tuple[int, Tree]]:
        """Each node as written and with its variables spelled out, and the size of each."""
        versions = {}
        for node in nodes:
            spelled = [substituted(node, self.meanings)] if isinstance(node, ast.expr) else []
            for version in (node, *spelled):
                for renamed in self._renamings(version):
                    versions[ast.dump(renamed)] = len(list(ast.walk(renamed))), renamed
        return list(versions.values())

    def _renamings(self, node: Tree) -> Iterator[Tree]:
        loops = [inner for inner in ast.walk(node) if isinstance(inner, ast.comprehension)]
        bound = {name for loop in loops for name in names_in(loop.target, ast.Store)}
        names = dict.fromkeys([*names_in(node), *names_in(node, ast.Store)])
        free = [n for n in names if n in self.locals - bound and n not in self.scope.locals]
        spare = [n for n in self.scope.locals if n not in (*self.paired, *self.locals, "_")]
        for chosen in islice(permutations(spare, len(free)), MAX_RENAMINGS):
            yield substituted(node, self.known | dict(zip(free, map(filled, chosen))))


def _is_fixed_flag(node: Tree) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, bool)


def _same_job(one: Tree, other: Tree) -> bool:
    """Whether two statements set the same variables, or both return or both call."""
    if "self" in changed_by(one):
        return _targets(one) == _targets(other)
    if changed_by(one):
        return changed_by(one) == changed_by(other)
    return type(one) is type(other)


def _is_short_if(statement: Tree) -> bool:
    return isinstance(statement, ast.If) and len(statement.body) == 1


def _targets(statement: Tree) -> list[str]:
    return [ast.dump(target) for target in getattr(statement, "targets", [])]
