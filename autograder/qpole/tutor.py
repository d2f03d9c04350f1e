"""What a student calls in a notebook: check, hint, explain and score."""

import secrets
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from qpole.checks.exercise import Exercise
from qpole.checks.fairness import judged_fairly
from qpole.checks.judge import judge
from qpole.checks.probe import PUBLIC_SEED, probe
from qpole.checks.reach import Reach
from qpole.checks.secret import stock_grading_seed
from qpole.checks.verdict import WIDTH, CheckFailed, Verdict
from qpole.display import in_notebook, show_rich
from qpole.exercises import earlier_than, find

CAPSTONE_POINTS = 10
_hints_given: Counter[str] = Counter()


def check(exercise_id: str, piece: Any) -> None:
    """Test `piece` against its exercise. Raises CheckFailed, which says what went wrong."""
    verdict = assess(find(exercise_id), piece)
    if not verdict.passed:
        raise _failure(verdict)
    print(verdict.text())


def score(recipe: Any, out_of: float = CAPSTONE_POINTS) -> float:
    """Print the capstone's score card for `recipe`, and return the points that it earns."""
    exercise = find("my_recipe")
    verdict = assess(exercise, recipe)
    if not verdict.passed:
        raise _failure(verdict)
    assert exercise.score is not None
    seed = stock_grading_seed(exercise.id) or PUBLIC_SEED
    credit, card = exercise.score(probe(exercise, recipe, seed)[0], seed)
    print(card)
    return round(float(credit * out_of), 6)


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


def assess(exercise: Exercise, piece: Any) -> Verdict:
    """The verdict on a piece that lives in this process."""
    verdict = _assessed_on(PUBLIC_SEED, exercise, piece)
    if not verdict.passed:
        return verdict
    if grading_seed := stock_grading_seed(exercise.id):
        return _assessed_on(grading_seed, exercise, piece).without_inputs()
    # A new seed each time, so that the visible cases cannot be learned by heart.
    second = _assessed_on(secrets.randbits(56), exercise, piece)
    return verdict if second.passed else second


def _assessed_on(seed: int, exercise: Exercise, piece: Any) -> Verdict:
    def attempt(replace: Sequence[str]) -> Verdict:
        return judge(exercise, probe(exercise, piece, seed, replace), seed)

    def wrong_earlier() -> list[str]:
        used = {name: names.get(name) for names, name in Reach(piece).names}
        return [
            earlier.id
            for earlier in earlier_than(exercise)
            if used.get(earlier.id, earlier.answer) is not earlier.answer
            and _assessed_on(seed, earlier, used[earlier.id]).misbehaves
        ]

    return judged_fairly(attempt, wrong_earlier)


def _failure(verdict: Verdict) -> CheckFailed:
    message = verdict.text()
    if verdict.picture and in_notebook():
        show_rich({"text/html": verdict.picture, "text/plain": "(yours beside the expected)"})
    if not verdict.unwritten:
        message += f'\n\nFor a nudge, run hint("{verdict.exercise}") in a new cell.'
    return CheckFailed(message, verdict.mistake)
