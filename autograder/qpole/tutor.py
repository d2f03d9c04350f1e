"""What a student calls in a notebook: check, hint, explain and score."""

import textwrap
from collections import Counter
from dataclasses import replace
from typing import Any

from qpole.checks.exercise import Exercise
from qpole.checks.policy import LocalAnswer, first_round, second_round
from qpole.checks.secret import stock_grading_seed
from qpole.checks.verdict import WIDTH, CheckFailed, Verdict
from qpole.display import in_notebook, show_rich
from qpole.exercises import find

BORROWED_SCORE = "This is the course's own recipe, so it earns nothing if you hand it in."
CAPSTONE_POINTS = 10
_hints_given: Counter[str] = Counter()


def examine(exercise: Exercise, piece: Any, scoring: bool = False) -> Verdict:
    """The verdict on a piece in this process. In the grader's worker, the grader gives it."""
    answer = LocalAnswer(exercise, piece)
    return second_round(answer, first_round(answer, scoring), stock_grading_seed(exercise.id))


def check(exercise_id: str, piece: Any) -> None:
    """Test `piece` against its exercise. Raises CheckFailed, which says what went wrong."""
    verdict = examine(find(exercise_id), piece)
    if not verdict.passed:
        raise _failure(verdict)
    print(replace(verdict, card="").text())


def score(recipe: Any, out_of: float = CAPSTONE_POINTS) -> float:
    """Print the capstone's score card for `recipe`, and return the points that it earns."""
    exercise = find("my_recipe")
    verdict = examine(exercise, recipe, scoring=True)
    if verdict.mistake == "borrowed":
        verdict = first_round(LocalAnswer(exercise, replace(recipe)), scoring=True)
        verdict.card += f"\n{BORROWED_SCORE}"
    if not verdict.passed:
        raise _failure(verdict)
    print(verdict.card)
    return round(float(verdict.credit * out_of), 6)


def hint(exercise_id: str) -> None:
    """Print the next of an exercise's three hints: a question, the idea, then the outline."""
    hints = find(exercise_id).hints
    number = _hints_given[exercise_id] % len(hints)
    _hints_given[exercise_id] += 1
    print(textwrap.fill(f"Hint {number + 1} of {len(hints)}: {hints[number]}", WIDTH))
    if number + 1 == len(hints):
        print(f'\nStill stuck? explain("{exercise_id}") shows the answer, and why it works.')


def explain(exercise_id: str) -> None:
    """Show one exercise's answer and the reasons for it, and nothing of the others."""
    from qpole.lessons import explanation

    text = f"```python\n{find(exercise_id).source}\n```\n\n{explanation(exercise_id)}"
    show_rich({"text/markdown": text, "text/plain": text})


def _failure(verdict: Verdict) -> CheckFailed:
    message = verdict.text()
    if verdict.picture and in_notebook():
        show_rich({"text/html": verdict.picture, "text/plain": "(yours beside the expected)"})
    if not verdict.unwritten:
        message += f'\n\nFor a nudge, run hint("{verdict.exercise}") in a new cell.'
    return CheckFailed(message, verdict.mistake)
