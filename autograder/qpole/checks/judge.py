"""The judge: decide from a probe's data, which may come from a process that cannot be trusted."""

from collections.abc import Iterator, Sequence
from typing import Any

from qpole.checks.cases import Behaviour, Call, Case, Mismatch
from qpole.checks.exercise import Exercise, Mistake
from qpole.checks.explanations import explanation_of
from qpole.checks.slips import SLIPS, error_rows, slip_of_error
from qpole.checks.verdict import Verdict

MAX_EVIDENCE = 2000  # characters a row, since the piece chooses some of them
# What comparing can raise, when a piece gives back something that nobody foresaw.
NO_SENSE = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError)
_FLOAT_ADVICE = (
    "The values are right, but they are floats such as 1.0, which cannot pick a row or an action. "
    "Wrap the result in int()."
)


def judge(exercise: Exercise, data: Any, seed: int, showing: Case | None = None) -> Verdict:
    """A piece passes only if `data` shows the right behaviour on every case.

    A failure is explained on the first case that fails, or on `showing` if that one does.
    """
    try:
        return _Comparison(exercise, data, seed).verdict(showing)
    except NO_SENSE:
        return Verdict(exercise.id, diagnosis="The check could not make sense of what came back.")


class _Comparison:
    """A piece's behaviour on every case, beside the reference's."""

    def __init__(self, exercise: Exercise, data: list[Behaviour], seed: int) -> None:
        self.exercise, cases = exercise, exercise.cases_for(seed)
        self.seen = dict(zip(cases, data))
        self.right = {case: exercise.expected(case) for case in cases}
        self.complete = len(self.seen) == len(cases)
        self.mismatches = {case: self._compared(case) for case in self.seen}
        self.failing = [case for case in self.seen if self.mismatches[case] or self._error(case)]

    def _error(self, case: Case) -> Any:
        return self.seen[case].get("error")

    def _compared(self, case: Case) -> Mismatch | None:
        if (error := self._error(case)) and (
            not case.traced or error["type"] in ("Borrowed", "Died")
        ):
            return None
        return case.compare(self.seen[case], self.right[case])

    def verdict(self, showing: Case | None) -> Verdict:
        name = self.exercise.id
        if not self.failing:
            if not self.complete:
                raise ValueError("cases are missing")
            floats = any(
                type(self.right[case].get("value")) is int and type(seen["value"]) is float
                for case, seen in self.seen.items()
            )
            advice = _FLOAT_ADVICE if floats and self.exercise.gives_index else ""
            return Verdict(name, passed=True, credit=1.0, diagnosis=advice)
        case = showing if showing and showing in self.failing else self.failing[0]
        error = self._error(case)
        if error and error["type"] == "NotImplementedError" and not error.get("leftover"):
            return _unwritten(name, error["lines"][-1][0] if error["lines"] else name)
        if error and error["type"] == "Borrowed":
            return Verdict(name, mistake="borrowed", diagnosis=SLIPS["borrowed"])

        verdict = Verdict(name, evidence=[("Tried", case.describe(name))])
        if mismatch := self.mismatches[case]:
            if mismatch.where:
                verdict.evidence.append(("Where", mismatch.where))
            verdict.evidence += [("Expected", mismatch.expected), ("Got", mismatch.got)]
            verdict.picture = case.picture(self.seen[case], self.right[case])
            slip = mismatch.slip
        else:
            verdict.evidence += error_rows(error)
            slip = slip_of_error(error)

        certain = bool(error and slip)
        if not certain and slip != "no-return" and (reads := self.seen[case].get("reads")):
            # Such a piece can behave like any known mistake, by what the variable happens to hold.
            verdict.evidence.append(("Reads", "\n".join(map(str, reads[:3]))))
            slip, certain = "notebook-variable", True
        known = None if certain else self._known_mistake(case, vaguely=not slip)
        if known:
            verdict.mistake, verdict.diagnosis = known
        elif slip := slip or self._pattern(verdict):
            verdict.mistake, verdict.diagnosis = slip, SLIPS[slip]
        elif not mismatch and (explained := explanation_of(error)):
            verdict.mistake, verdict.diagnosis = explained
        elif mismatch:
            verdict.diagnosis = mismatch.symptom
        verdict.evidence = [(label, text[:MAX_EVIDENCE]) for label, text in verdict.evidence]
        return verdict

    def _known_mistake(self, first: Case, vaguely: bool) -> tuple[str, str] | None:
        """The one catalogued mistake that explains what was seen, if exactly one does."""
        if not self.complete:
            return None
        cases = [case for case in self.seen if case.part == first.part]
        selections = [cases]
        if not first.category and any(case.category for case in cases):
            # It may also be written for the usual cases alone, and fail the others in any way.
            selections.append([case for case in cases if not case.category])
        families = ([self.exercise], self.exercise.builds_on)  # its own mistakes come first
        attempts = [self._look_alikes(some, family) for some in selections for family in families]
        if vaguely:
            attempts.append(self._categories_missed(cases))
        for found in map(list, attempts):
            if found:
                within, mistake = found[0]
                return (within.mistake_id(mistake), mistake.says) if len(found) == 1 else None
        return None

    def _look_alikes(
        self, cases: list[Case], family: Sequence[Exercise]
    ) -> Iterator[tuple[Exercise, Mistake]]:
        wrong = set(self.failing)
        cases = sorted(cases, key=lambda case: case not in wrong)  # these rule out the most
        for within in family:
            for mistake in within.mistakes:
                if mistake.recognised_by:
                    evidence = [(case, self.seen[case]) for case in cases]
                    matches = mistake.recognised_by(evidence) and self._shows(
                        cases[0], within, mistake
                    )
                else:
                    matches = not mistake.fails_only and any(
                        self._behaves_like((within, mistake, i), cases)
                        for i in range(len(mistake.examples))
                    )
                if matches:
                    yield within, mistake

    def _shows(self, case: Case, within: Exercise, mistake: Mistake) -> bool:
        """Whether the mistake can be why `case` fails, so that its sentence is true of the case."""
        examples = range(len(mistake.examples))
        known = (self.exercise.mistaken(case, within, mistake, number) for number in examples)
        return self.exercise.origin != "" or any(
            "error" in one or case.compare(one, self.right[case]) for one in known
        )

    def _behaves_like(self, example: tuple[Exercise, Mistake, int], cases: list[Case]) -> bool:
        if not self.right[cases[0]] and not self._error(cases[0]):
            return False  # it is judged by frequency: see `recognised_by`
        same_wrong_result, same_errors = False, True
        # The slow cases come last, when nearly every example has been ruled out.
        for case in [cases[0], *sorted(cases[1:], key=lambda case: case.costly)]:
            theirs, right = self.seen[case], self.right[case]
            known = self.exercise.mistaken(case, *example)
            mismatch = self.mismatches[case]
            if self._error(case) and not mismatch:
                if "error" not in known:
                    return False
                same_errors &= all(
                    theirs["error"][k] == known["error"][k] for k in ("type", "message")
                )
                if not case.traced:
                    continue
            elif "error" in known and not (case.traced and mismatch):
                return False
            if not case.same_fault(theirs, known, right):
                return False
            same_wrong_result |= mismatch is not None
        return same_wrong_result or same_errors

    def _categories_missed(self, cases: list[Case]) -> Iterator[tuple[Exercise, Mistake]]:
        failing = [case for case in cases if case in self.failing]
        category = failing[0].category
        unusual = [case for case in cases if case.category == category]
        if category and all(case.category for case in failing):
            share = sum(case in failing for case in unusual) / len(unusual)
            for mistake in self.exercise.mistakes:
                if mistake.fails_only == category and share >= 0.25:
                    yield self.exercise, mistake

    def _pattern(self, verdict: Verdict) -> str | None:
        """A slip that shows only across several calls."""
        calls = [case for case in self.seen if isinstance(case, Call)]
        if not self.complete or len(calls) < len(self.seen):
            return None
        first, again = calls[0], calls[-1]
        is_comparable = not (self._error(first) or self._error(again))
        if is_comparable and first.compare(self.seen[again], self.seen[first]):
            return "not-repeatable"
        if any(map(self._error, calls)):
            return None
        unmoved: dict[str, list[bool]] = {}
        for case in calls:
            if case.varies and case.compare(self.right[case], self.right[case.varies[0]]):
                base, name = case.varies
                unmoved.setdefault(name, []).append(self.seen[case] == self.seen[base])
        ignored = [name for name, same in unmoved.items() if len(same) >= 2 and all(same)]
        if ignored:
            verdict.evidence.append(("Ignored", ", ".join(ignored)))
        return "ignored-argument" if ignored else None


def _unwritten(exercise: str, place: str) -> Verdict:
    what = place if place.startswith(f"{exercise}.") else exercise
    return Verdict(
        exercise,
        unwritten=True,
        diagnosis=f"{what} is not written yet. In its cell, replace `raise NotImplementedError()` "
        "with your code, and run the cell again.",
    )
