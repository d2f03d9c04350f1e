"""Choosing among edits: the likeliest one that repairs a program, or the likeliest two.

The stages run in a fixed order, from the likeliest repairs to the least likely.
"""

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from qpole.checks.cases import Call, Case
from qpole.checks.locate.edits import Kind
from qpole.checks.locate.program import Draft
from qpole.checks.locate.proposals import ANY, COMMON, LIKELY, UNLIKELY, Proposal, proposals
from qpole.checks.locate.transplants import answer_functions
from qpole.checks.locate.trees import Tree, parents_in, replaced, statements_in
from qpole.checks.locate.trials import BudgetSpent, Trials

CLOSE = 0.06  # repairs whose costs are this close are equally likely
DETOUR = 1.2  # the cost of working around the student's own code
LEAD = 1.5  # how many times as much a line must gain as any other, to be blamed for that alone
SAMPLE = 10  # cases on which to look for a step forward


@dataclass
class Repair:
    """Where a fault is. Each of `choices` would do, and the likeliest comes first."""

    choices: list[Proposal]
    second: Proposal | None = None  # for another fault, made before or after the choice
    partly: bool = False  # whether the choice only comes nearer, and so may be of the wrong kind

    @property
    def chosen(self) -> Proposal:
        """Later lines can make up for a fault in an earlier one, so the earliest is blamed."""
        is_missing = self.choices[0].edit.kind is Kind.MISSING  # it shows where its place ends
        return (max if is_missing else min)(self.choices, key=lambda choice: choice.line)

    @property
    def lines(self) -> list[int]:
        """If the edit throws away the work of another line, the fault may be there instead."""
        return sorted([self.chosen.line, *self.chosen.bypassed])


class _Attempt:
    """A draft that fails a case, and what is known so far of the edits to it."""

    def __init__(self, search: "Search", case: Case, step: Proposal | None = None) -> None:
        """The draft is the student's own, or what a first `step` has made of it."""
        self.search, self.trials, self.case, self.step = search, search.trials, case, step
        self.draft = step.after if step else search.draft
        self.tried: dict[Proposal, float] = {}  # how near each came on `case`
        self.repairing: dict[Proposal, float] = {}  # with their costs, detours included

    @cached_property
    def proposals(self) -> list[Proposal]:
        values = self.trials.values(self.draft, [self.case])
        answers, methods = self.search.answers, self.trials.program.methods
        return proposals(self.draft, values, answers, methods, self.search.passed)

    def repairs(self, limit: float, ties: bool = True) -> list[Proposal]:
        """The cheapest edit that makes every case pass, and with `ties` those about as cheap."""
        for proposal in self.proposals[len(self.tried) :]:
            best = min(self.repairing.values(), default=ANY)
            if proposal.cost > (best + CLOSE if best <= limit else limit):
                break
            if not ties and best <= min(limit, proposal.cost):
                break
            self.tried[proposal] = 0.0
            if any(
                p.line == proposal.line and c <= proposal.cost for p, c in self.repairing.items()
            ):
                continue
            near = self.trials.nearness(proposal.after, self.case, briefly=True)
            if near == 1 and self.search.passes(proposal.after):
                if len(proposal.bypassed) <= 1 and not self._takes_over(proposal):
                    self.repairing[proposal] = proposal.cost + self._detours(proposal)
            else:
                self.tried[proposal] = near
        best = min(self.repairing.values(), default=ANY)
        ranked = sorted(self.repairing, key=self.repairing.__getitem__)
        return [p for p in ranked if best <= limit and self.repairing[p] <= best + CLOSE]

    def _takes_over(self, proposal: Proposal) -> bool:
        """Whether a part of the answer has made some logic of the student's unnecessary.

        Such an edit would work wherever the fault is, so it says nothing about the place.
        """
        transplants = sum(one.edit.is_transplant for one in (self.step, proposal) if one)
        if transplants != 1:
            return transplants > 1  # two parts can make up a whole answer
        parents = parents_in(proposal.function)
        for statement in filter(_is_logic, statements_in(proposal.function)):
            shorter = replaced(parents, statement, ast.Pass())
            draft = tuple(shorter if f is proposal.function else f for f in proposal.after)
            near = self.trials.nearness(draft, self.case, briefly=True)
            if near == 1 and self.search.passes(draft):
                return True
        return False

    def _detours(self, proposal: Proposal) -> float:
        """What it costs that an edit leaves a line without effect, or a branch never taken."""
        detours = len(proposal.bypassed)
        if branch := proposal.branch:
            reached = self.trials.values(proposal.after, self.search.alike)
            inside = proposal.scope.expressions_in(branch.body)
            detours += bool(inside) and reached.keys().isdisjoint(inside)
        return DETOUR * detours


def _is_logic(statement: Tree) -> bool:
    """A branch, a loop or a running total, but not a guard against bad input."""
    is_guard = any(isinstance(inner, ast.Raise) for inner in statements_in(statement))
    kinds = (ast.If, ast.For, ast.While, ast.AugAssign, ast.FunctionDef)
    return isinstance(statement, kinds) and not is_guard


class Search:
    def __init__(self, trials: Trials, case: Case) -> None:
        """`case` is the first that the student's program fails."""
        self.trials, self.case, self.draft = trials, case, trials.program.draft
        self.answers = answer_functions(trials.exercise, trials.program.piece.__name__)
        # A class is repaired one method at a time.
        parts = {earlier.part for earlier in trials.cases[: trials.cases.index(case) + 1]}
        self.passed = parts - {case.part}
        self.wanted = [one for one in trials.cases if one.part in parts]
        self.alike = [one for one in self.wanted if one.part == case.part and not one.costly]
        self.hardest = sorted(self.wanted, key=lambda one: (one.part != case.part, one.costly))
        self.first = _Attempt(self, case)
        self.seconds: dict[Proposal, _Attempt] = {}
        self.gains: dict[Proposal, float] = {}

    def passes(self, draft: Draft) -> bool:
        case = self.trials.first_failing(draft, self.hardest)
        if case:  # it will probably rule out the next edit too
            self.hardest.remove(case)
            self.hardest.insert(0, case)
        return case is None

    def repair(self) -> Repair | None:
        with suppress(BudgetSpent):
            if found := next(filter(None, self._stages()), None):
                return found
        return self._leading_step()

    def _stages(self) -> Iterator[Repair | None]:
        if self.case.traced:  # a loop is slow to try, but shows clearly when an edit helps
            yield self._single(COMMON)
            yield self._pair(self._steps()[:1], COMMON)
        yield self._single(LIKELY)
        steps = self._steps()
        if self.case.traced:
            yield self._clear_step(steps)
        yield self._pair(steps[:3], COMMON)
        if not isinstance(self.case, Call):
            yield self._pair(steps[:1], LIKELY)
        yield self._single(ANY - DETOUR if self.case.traced else UNLIKELY)
        steps = self._steps()
        yield self._pair(steps[:2], LIKELY)
        yield self._pair(steps[:12], COMMON)
        yield self._clear_step(steps)
        # Two faults can hide each other, so that neither edit shows any gain alone.
        harmless = [step for step, near in self.first.tried.items() if near > 0]
        yield self._pair([step for step in harmless if step.cost < 1], LIKELY)
        yield self._single(ANY)
        yield self._pair(steps[:2], UNLIKELY)
        yield self._pair([step for step in harmless if step.cost <= COMMON], COMMON)

    def _single(self, limit: float) -> Repair | None:
        found = self.first.repairs(limit)
        return Repair(found) if found else None

    def _pair(self, steps: list[Proposal], limit: float) -> Repair | None:
        for step in steps:
            if step not in self.seconds:
                case = self.trials.first_failing(step.after, self.wanted)
                if case is None or step.bypassed:
                    continue
                self.seconds[step] = _Attempt(self, case, step)
            found = self.seconds[step].repairs(limit, ties=False)
            if found and not found[0].bypassed:
                # The place of an unlikely edit is less sure than that of the one which follows it.
                if step.cost > LIKELY >= found[0].cost:
                    return Repair(found[:1], step)
                return Repair([step], found[0])
        return None

    def _steps(self) -> list[Proposal]:
        """The edits so far that come nearer to passing, the best first."""
        for step, near in self.first.tried.items():
            if step not in self.gains:
                self.gains[step] = self._gain(step, near)
        steps = [step for step, gain in self.gains.items() if gain > 0 and not step.bypassed]
        # An unlikely edit often gains by doing the work of the whole function in the wrong place.
        steps.sort(key=lambda step: (-self.gains[step] / (1 + (step.cost >= 2)), step.cost))
        # One expression's many edits must not crowd out those of the others.
        counts, late = Counter[object](), set()
        for step in steps:
            counts[step.edit.old] += 1
            if counts[step.edit.old] > 2:
                late.add(step)
        return sorted(steps, key=late.__contains__)

    @cached_property
    def before(self) -> dict[Case, float]:
        """How near the student's own draft comes on the cases that steps are compared on."""
        nearness = self.trials.nearness
        # Calls are quick, and a fault may spoil only some. Other cases show more, one by one.
        quick = isinstance(self.case, Call) and self.case in self.trials.turns
        earlier = self.alike[: self.alike.index(self.case)] if self.case in self.alike else []
        cases = self.alike[: 3 * SAMPLE] if quick else earlier[-3:]
        return {one: nearness(self.draft, one) for one in dict.fromkeys([self.case, *cases])}

    def _gain(self, step: Proposal, near: float) -> float:
        """How much nearer a step comes, or 0 if it spoils a case that passed."""
        before, nearness = self.before, self.trials.nearness
        unfinished = near == 0 and (before[self.case] > 0 or self.trials.program.is_class)
        if near < before[self.case] or unfinished or step in self.first.repairing:
            return 0.0
        others = [one for one in before if before[one] < 1][1:SAMPLE]
        gain = near - before[self.case]
        if step.cost <= LIKELY or gain > 0:
            gain += sum(nearness(step.after, one, briefly=True) - before[one] for one in others)
        passing = [one for one in before if before[one] == 1][:SAMPLE]
        if gain < 1e-9 or self.trials.first_failing(step.after, passing):
            return 0.0
        if near == 1 and not isinstance(self.case, Call):
            later = self.wanted[self.wanted.index(self.case) + 1 :]
            stop = self.trials.first_failing(step.after, later)
            gain += later.index(stop) if stop else len(later)
        return round(gain, 6)

    def _leading_step(self) -> Repair | None:
        """With no repair found: the line whose edits come far nearer than any other line's."""
        steps = [step for step, gain in self.gains.items() if gain > 0 and not step.bypassed]
        best = max(steps, key=self.gains.__getitem__, default=None)
        if best is None or best.edit.is_transplant:  # a part of the answer gains in any place
            return None
        rival = max((self.gains[step] for step in steps if step.line != best.line), default=0)
        return Repair([best], partly=True) if self.gains[best] > LEAD * rival + 0.5 else None

    def _clear_step(self, steps: list[Proposal]) -> Repair | None:
        """An edit that goes a long way, if no edit to another line does as much."""
        best = [step for step in steps if self.gains[step] == self.gains[steps[0]]]
        if not best or any(s.line != best[0].line and s.cost <= best[0].cost + 0.3 for s in best):
            return None
        step, near = best[0], self.first.tried[best[0]]
        if self.case.traced:
            enough = step.cost <= LIKELY and (near == 1 or self.gains[step] > 0.2)
        else:
            enough = step.cost <= COMMON and near == 1 and self.gains[step] > 2
        if not enough:
            return None
        with suppress(BudgetSpent):  # the line is settled, and a second edit only helps to name it
            if pair := self._pair([step], LIKELY):
                return pair
        return Repair([step])
