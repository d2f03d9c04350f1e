"""What a student calls in a notebook: check, hint, explain and score."""

import json
import os
import textwrap
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from qpole.checks import handouts, policy
from qpole.checks.dependencies import Dependencies
from qpole.checks.exercise import Exercise, Piece
from qpole.checks.verdict import BORROWED_SCORE, FULL_SCORE, WIDTH, CheckFailed, Verdict
from qpole.display import code_block, in_notebook, notebook_names, show_rich
from qpole.student import cards
from qpole.student.advice import how_to_import, is_importable
from qpole.student.history import HISTORY, helpers_of

_hints_given: Counter[str] = Counter()


def check(exercise_id: str, piece: Piece) -> None:
    """Test `piece` against its exercise. Raises CheckFailed, which says what went wrong."""
    answer = _answer(exercise_id, piece)
    verdict = _examined(answer)
    HISTORY.note_check(exercise_id, piece, verdict.passed)
    if not verdict.passed:
        raise _failure(verdict)
    print(replace(verdict, card="").text())
    if in_notebook():
        cards.show_pass(_asked_with(answer), HISTORY.passed, bool(answer.exercise.score))
        _warn_of_printing(exercise_id, piece)


def score(recipe: Piece, out_of: float = FULL_SCORE) -> float:
    """Print the capstone's score card for `recipe`, and return the points that it earns."""
    answer = _answer("my_recipe", recipe)
    verdict = _examined(answer, scoring=True)
    if verdict.mistake == "borrowed":
        verdict = policy.first_round(replace(answer, piece=replace(recipe)), scoring=True)
        verdict.card += f"\n{BORROWED_SCORE}"
    if not verdict.passed:
        raise _failure(verdict)
    print(verdict.card)
    return round(float(verdict.credit * out_of), 6)


def hint(exercise_id: str) -> None:
    """Print the next of an exercise's three hints: a question, the idea, then the outline."""
    exercise = _named(exercise_id, "hint({})")
    hints = exercise.hints
    number = _hints_given[exercise_id] % len(hints)
    _hints_given[exercise_id] += 1
    print(textwrap.fill(f"Hint {number + 1} of {len(hints)}: {hints[number]}", WIDTH))
    if number + 1 == len(hints) and exercise.answer is not None:
        print(f'\nStill stuck? explain("{exercise_id}") shows the answer, and why it works.')


def explain(exercise_id: str) -> None:
    """Show one exercise's answer and the reasons for it, and nothing of the others."""
    exercise = _named(exercise_id, "explain({})")
    if exercise.answer is None:
        return print(f'Your instructor keeps this answer. hint("{exercise_id}") may help.')
    lesson = handouts.curriculum().lesson_of(exercise)
    cells = json.loads(lesson.solution.read_bytes())["cells"] if lesson.home else []
    why = ["".join(cell["source"]) for cell in cells if cell["id"] == f"why-{exercise_id}"]
    where = (
        f"**Where it goes.** In `{lesson.name}.ipynb`, type this into the cell just above "
        f'`check("{exercise_id}", {exercise_id})`, in place of what is there. '
        "Run that cell, and then run the check."
    )
    show_rich(
        {
            "text/markdown": "\n\n".join([code_block(exercise.source), where, *why]),
            "text/plain": "\n\n".join([exercise.source, textwrap.fill(where, WIDTH), *why]),
        }
    )


def _named(exercise_id: str, call: str) -> Exercise:
    """The exercise with this id. `call` shows how to give one, with {} in its place."""
    curriculum = handouts.curriculum()
    if not isinstance(exercise_id, str):
        name = getattr(exercise_id, "__name__", None)
        if name not in curriculum.exercises:
            name = next(iter(curriculum.exercises))
        example = call.format(f'"{name}"', name)
        raise TypeError(f"Give the exercise's name first, in quotes, as in {example}.")
    return curriculum.find(exercise_id)


def _answer(exercise_id: str, piece: Piece) -> policy.LocalAnswer:
    return policy.LocalAnswer(handouts.curriculum(), _named(exercise_id, "check({}, {})"), piece)


def _examined(answer: policy.LocalAnswer, scoring: bool = False) -> Verdict:
    """The verdict, unless it would be about older code than the student sees on the page."""
    own_name = answer.exercise.id
    old = HISTORY.outdated(own_name, answer.piece)
    # In nbgrader, a broken experiment must not cost the points of an answer that has run.
    if old and old.is_lost and "NBGRADER_EXECUTION" not in os.environ:
        raise _not_checked(own_name, own_name, old.cause)
    verdict = policy.examine(answer, scoring)
    if not verdict.passed and in_notebook():
        for name, piece in ({own_name: answer.piece} | helpers_of([answer.piece])).items():
            if old := HISTORY.outdated(name, piece):
                raise _not_checked(own_name, name, old.cause)
    return _after_missing_imports(answer, verdict)


def _after_missing_imports(answer: policy.LocalAnswer, verdict: Verdict) -> Verdict:
    """Another lesson's piece that this notebook lacks needs an import, and not a fix."""
    if not verdict.replaced:
        return verdict
    own = answer.curriculum.lesson_of(answer.exercise).exercises
    absent = [one.exercise for one in answer.helpers().values() if one.piece is None]
    missing = [one.id for one in absent if one not in own and is_importable(one.id)]
    if missing and verdict.passed:  # until then, the call itself may be the mistake
        cards.show_warning(
            "**Your code uses earlier work that this notebook does not have.** The check used "
            f"the course's copy, but the experiments will not. {how_to_import(missing)}"
        )
    return replace(verdict, replaced=[name for name in verdict.replaced if name not in missing])


def _not_checked(exercise_id: str, name: str, cause: str) -> CheckFailed:
    HISTORY.passed.discard(exercise_id)
    parts = [
        f"{exercise_id} was not checked.",
        f"The last cell that you ran to define {name} {cause}. So Python does not have your "
        "latest code.",
        f"Fix the cell that defines {name}, run it, and then run this check again.",
    ]
    return CheckFailed("\n\n".join(textwrap.fill(part, WIDTH) for part in parts))


def _asked_with(answer: policy.LocalAnswer) -> list[str]:
    """The exercises of the answer's lesson. An older or edited notebook may lack some of them."""
    names = [exercise.id for exercise in answer.curriculum.lesson_of(answer.exercise).exercises]
    with suppress(OSError, KeyError):
        saved = Path(notebook_names()["__session__"]).read_bytes()  # set by Jupyter's server
        asked = [name for name in names if f'"check-{name}"'.encode() in saved]
        if answer.exercise.id in asked:
            return asked
    return names


def _warn_of_printing(exercise_id: str, piece: Piece) -> None:
    if any(name == "print" for _, name in Dependencies(piece).names):
        cards.show_warning(
            f"**`{exercise_id}` uses `print`,** or calls code that does. That is allowed, and a "
            "check hides it. But an experiment may call your code thousands of times, and fill the "
            "page. Take the `print` out when you no longer need it, and run its cell again."
        )


def _failure(verdict: Verdict) -> CheckFailed:
    message = verdict.text()
    if verdict.picture and in_notebook():
        show_rich({"text/html": verdict.picture, "text/plain": "(yours beside the expected)"})
    if not verdict.unwritten:
        message += "\n\nChange your code, run its cell, and then run this check again."
        message += f'\nFor help, run hint("{verdict.exercise}") in a new cell.'
    return CheckFailed(message, verdict.mistake, verdict.lines)
