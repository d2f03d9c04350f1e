"""Naming a fault from the edit that repairs it, even where a second fault hides it."""

import ast
from dataclasses import replace

from qpole.checks.exercise import PUBLIC_SEED
from qpole.checks.judge import judge
from qpole.checks.locate.program import Draft
from qpole.checks.locate.search import Repair
from qpole.checks.locate.trees import parents_in, replaced
from qpole.checks.locate.trials import Trials
from qpole.checks.slips import SLIPS
from qpole.checks.verdict import Verdict

_VAGUE = (None, "ignored-argument", "wrong-shape", "not-repeatable", "changed-argument")


def named(verdict: Verdict, trials: Trials, repair: Repair) -> Verdict:
    """`verdict`, with a better sentence if the repair gives one for the line that it changes."""
    if "Raised" in dict(verdict.evidence) and verdict.mistake or verdict.mistake == "endless":
        return verdict
    if draft := _without_second_fault(repair):
        verdict = _as_if_alone(verdict, trials, draft)
    slip = repair.chosen.edit.slip
    if slip and not repair.partly and verdict.mistake in _VAGUE:
        return replace(verdict, mistake=slip, diagnosis=SLIPS[slip])
    return verdict


def _as_if_alone(verdict: Verdict, trials: Trials, draft: Draft) -> Verdict:
    """The diagnosis of `draft`, which has only the first fault, on a case that shows it."""
    exercise, cases = trials.exercise, trials.cases
    case = trials.first_failing(draft, cases)
    alone = judge(exercise, [trials.run(draft, one) for one in cases], PUBLIC_SEED)
    if case is None or "." not in (alone.mistake or ""):  # only a catalogued mistake has a dot
        return verdict
    # What is shown is always the behaviour of the code as it was written.
    data = [trials.run(trials.program.draft, one) for one in cases]
    shown = judge(exercise, data, PUBLIC_SEED, showing=case)
    rows, rows_alone = dict(shown.evidence), dict(alone.evidence)
    if any(rows.get(label) != rows_alone.get(label) for label in ("Tried", "Where", "Raised")):
        return verdict
    return replace(
        shown, mistake=alone.mistake, diagnosis=alone.diagnosis, replaced=verdict.replaced
    )


def _without_second_fault(repair: Repair) -> Draft | None:
    first, second = repair.choices[0], repair.second
    if second is None:
        return None
    if second.line == first.line and second.edit.old not in first.scope.parents:
        return None  # two steps of one repair
    # Either make the second edit to the original, or take the first back out of the result.
    for draft, old, new in (
        (first.before, second.edit.old, second.new),
        (second.after, first.new, first.edit.old),
    ):
        for function in draft:
            parents = parents_in(function)
            if isinstance(old, ast.AST) and (old in parents or old is function):
                edited = replaced(parents, old, new)
                return tuple(edited if other is function else other for other in draft)
    return None
