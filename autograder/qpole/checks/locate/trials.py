"""Running drafts of a program on an exercise's cases."""

import ast
import threading
import time
from types import CodeType
from typing import Any

from qpole.checks.cases import Behaviour, Case
from qpole.checks.exercise import PUBLIC_SEED, Exercise
from qpole.checks.judge import NO_SENSE
from qpole.checks.locate.program import Draft, Program
from qpole.checks.locate.restraints import Meter, Restrainer
from qpole.checks.locate.trees import Tree, changed, filled
from qpole.checks.observing import observe

MAX_TURNS = 100_000  # of loops, on one case
FEW_TURNS = 300  # that an edit may add to four times the original's, until it has passed a case
EARLY_TURNS = 300


class BudgetSpent(Exception):
    """The search has used its time."""


class Trials:
    def __init__(
        self, exercise: Exercise, program: Program, running: threading.Event, deadline: float
    ) -> None:
        """`deadline` is in this thread's processor time, so other work does not bring it on."""
        self.exercise, self.program, self.running = exercise, program, running
        self.deadline = deadline
        self.cases = exercise.cases_for(PUBLIC_SEED)
        self.meter, self.restrain = Meter(), Restrainer()
        self.turns: dict[Case, int] = {}  # that the student's own draft takes
        self.installed: list[Tree] = [None] * len(program.draft)
        program.names.update(self.meter.names())

    def run(self, draft: Draft, case: Case, turns: int = MAX_TURNS) -> Behaviour:
        if time.thread_time() > self.deadline:
            raise BudgetSpent
        try:
            for number, function in enumerate(draft):
                if function is not self.installed[number]:
                    self._install(number, function, self.restrain)
        except (SyntaxError, ValueError, TypeError):  # such as a `break` moved out of its loop
            return {"error": {"type": "SyntaxError", "message": "", "lines": [], "self": False}}
        seen = self._observed(case, turns)
        if draft is self.program.draft and self.meter.turns_left >= 0:
            # A draft that raises has stopped early, and its repair will take longer.
            early = EARLY_TURNS if "error" in seen and not case.traced else 0
            self.turns[case] = turns - self.meter.turns_left + early
        return seen

    def nearness(self, draft: Draft, case: Case, briefly: bool = False) -> float:
        """1 if `draft` passes `case`; otherwise less, by how much of the result is wrong."""
        turns = FEW_TURNS + 4 * self.turns.get(case, 0) if briefly else MAX_TURNS
        seen, right = self.run(draft, case, turns), self.exercise.expected(case)
        try:
            if "error" in seen and not case.traced:
                return 0.0
            if "error" not in seen and not case.compare(seen, right):
                return 1.0
            return 0.1 * ("error" not in seen) + 0.8 * case.nearness(seen, right)
        except NO_SENSE:
            return 0.0

    def first_failing(self, draft: Draft, cases: list[Case]) -> Case | None:
        return next((case for case in cases if self.nearness(draft, case) < 1), None)

    def values(self, draft: Draft, cases: list[Case]) -> dict[Tree, Any]:
        """The expressions that `cases` reach in `draft`, each with the last value that it had."""
        self.meter.values = {}
        noting = Restrainer(self.meter)
        for number, function in enumerate(draft):
            # An argument that the function never reads has a value too.
            names = [filled(parameter.arg) for parameter in function.args.args]
            reading = [ast.Expr(name) for name in names]
            self._install(number, changed(function, body=reading + function.body), noting)
        for case in cases:
            self._observed(case, MAX_TURNS // 10)
        return self.meter.values

    def _observed(self, case: Case, turns: int) -> Behaviour:
        self.meter.turns_left = turns
        seen = observe(case, self.program.piece, self.running)
        error = seen.get("error")
        # With a message, it is the case that has stopped the piece, and not the clock.
        if error and error["type"] == "OutOfTime" and not error["message"]:
            raise BudgetSpent
        return seen

    def _install(self, number: int, function: Tree, restrain: Restrainer) -> None:
        self.installed[number] = None
        target, node = self.program.functions[number], restrain(function)
        if "." in target.__qualname__:  # inside a class, for `super()` and private names
            owner = restrain(filled(f"class {target.__qualname__.partition('.')[0]}: pass"))
            node = changed(owner, body=[node])
        code = compile(ast.Module([node], []), self.program.filename, "exec")
        while code.co_qualname != target.__qualname__:
            code = [inner for inner in code.co_consts if isinstance(inner, CodeType)][-1]
        target.__code__ = code
        self.installed[number] = function
