"""What a student calls in a notebook: check, hint, explain and score."""

import json
import textwrap
from collections import Counter
from dataclasses import replace

from qpole.checks import handouts, policy
from qpole.checks.exercise import Piece
from qpole.checks.verdict import BORROWED_SCORE, FULL_SCORE, WIDTH, CheckFailed, Verdict
from qpole.display import in_notebook, show_rich
from qpole.student import cards

_hints_given: Counter[str] = Counter()
_passed: set[str] = set()


def check(exercise_id: str, piece: Piece) -> None:
    """Test `piece` against its exercise. Raises CheckFailed, which says what went wrong."""
    answer = _answer(exercise_id, piece)
    verdict = policy.examine(answer)
    if not verdict.passed:
        _passed.discard(exercise_id)
        raise _failure(verdict)
    _passed.add(exercise_id)
    print(replace(verdict, card="").text())
    if in_notebook():
        lesson = answer.curriculum.lesson_of(answer.exercise)
        cards.show_pass([exercise.id for exercise in lesson.exercises], _passed)


def score(recipe: Piece, out_of: float = FULL_SCORE) -> float:
    """Print the capstone's score card for `recipe`, and return the points that it earns."""
    answer = _answer("my_recipe", recipe)
    verdict = policy.examine(answer, scoring=True)
    if verdict.mistake == "borrowed":
        verdict = policy.first_round(replace(answer, piece=replace(recipe)), scoring=True)
        verdict.card += f"\n{BORROWED_SCORE}"
    if not verdict.passed:
        raise _failure(verdict)
    print(verdict.card)
    return round(float(verdict.credit * out_of), 6)


def hint(exercise_id: str) -> None:
    """Print the next of an exercise's three hints: a question, the idea, then the outline."""
    exercise = handouts.curriculum().find(exercise_id)
    hints = exercise.hints
    number = _hints_given[exercise_id] % len(hints)
    _hints_given[exercise_id] += 1
    print(textwrap.fill(f"Hint {number + 1} of {len(hints)}: {hints[number]}", WIDTH))
    if number + 1 == len(hints) and exercise.answer is not None:
        print(f'\nStill stuck? explain("{exercise_id}") shows the answer, and why it works.')


def explain(exercise_id: str) -> None:
    """Show one exercise's answer and the reasons for it, and nothing of the others."""
    curriculum = handouts.curriculum()
    exercise = curriculum.find(exercise_id)
    if exercise.answer is None:
        return print(f'Your instructor keeps this answer. hint("{exercise_id}") gives a nudge.')
    lesson = curriculum.lesson_of(exercise)
    cells = json.loads(lesson.solution.read_bytes())["cells"] if lesson.home else []
    why = ["".join(cell["source"]) for cell in cells if cell["id"] == f"why-{exercise_id}"]
    text = "\n\n".join([f"```python\n{exercise.source}\n```", *why])
    show_rich({"text/markdown": text, "text/plain": text})


def _answer(exercise_id: str, piece: Piece) -> policy.LocalAnswer:
    curriculum = handouts.curriculum()
    return policy.LocalAnswer(curriculum, curriculum.find(exercise_id), piece)


def _failure(verdict: Verdict) -> CheckFailed:
    message = verdict.text()
    if verdict.picture and in_notebook():
        show_rich({"text/html": verdict.picture, "text/plain": "(yours beside the expected)"})
    if not verdict.unwritten:
        message += f'\n\nFor a nudge, run hint("{verdict.exercise}") in a new cell.'
    return CheckFailed(message, verdict.mistake, verdict.lines)
