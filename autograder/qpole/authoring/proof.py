"""Proving that an exercise's check is sound: the answer passes, and everything wrong fails."""

import inspect
import traceback
from collections.abc import Iterator, Sequence
from typing import Any

from qpole.checks.cases import MAX_CELLS, Call, TableUpdate
from qpole.checks.exercise import PUBLIC_SEED, Exercise, Mistake, Piece
from qpole.checks.guard import quiet
from qpole.checks.judge import judge
from qpole.checks.probe import probe
from qpole.checks.values import undescribed_in
from qpole.checks.verdict import Verdict


def place_of(piece: Piece) -> str:
    """Where an author wrote a function or class."""
    return f"{inspect.getfile(piece)}, line {inspect.getsourcelines(piece)[1]}"


def raised_at(error: BaseException, filename: str) -> str:
    """An error in an author's file, with the last line of theirs that led to it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == filename]
    line = error.lineno if isinstance(error, SyntaxError) else frames[-1].lineno if frames else None
    said = error.msg if isinstance(error, SyntaxError) else error
    return f"{filename}{f', line {line}' if line else ''}: {type(error).__name__}: {said}"


def faults_of(exercise: Exercise, seeds: Sequence[int], names: dict[str, Any]) -> Iterator[str]:
    """What is unsound in an exercise, each with the author's line.

    `names` is what a student's notebook has defined by then. The answer is added to it.
    """
    where = f"{place_of(exercise.answer)}: {exercise.id}"
    try:
        with quiet():
            faults = list(_faults_of_cases(exercise, seeds))
            exec(compile(exercise.source, "<answer cell>", "exec"), names)
    except Exception as error:
        yield raised_at(error, inspect.getfile(exercise.answer))
        return
    faults = faults or list(_faults_of_answer(exercise, seeds, names[exercise.id]))
    yield from (f"{where} {fault}" for fault in faults)
    if not faults:
        for mistake in exercise.mistakes:
            yield from _faults_of_mistake(exercise, mistake)


def _faults_of_cases(exercise: Exercise, seeds: Sequence[int]) -> Iterator[str]:
    if isinstance(exercise.hints, str) or not exercise.hints:
        yield "needs a list of hints. Three work well: a question, the idea, then the outline."
    parameters = list(inspect.signature(exercise.answer).parameters)
    for case in (case for seed in (PUBLIC_SEED, *seeds) for case in exercise.cases_for(seed)):
        if type(case) in (Call, TableUpdate) and isinstance(case, Call):
            given = list(case.arguments)
            if given != parameters[: len(given)]:
                wanted = ", ".join(parameters)
                yield f"takes {wanted} in that order, but a case gives {', '.join(given)}."
                return
        right = exercise.expected(case)
        if isinstance(case, TableUpdate) and len(right.get("cells", ())) >= MAX_CELLS:
            yield f"changes {MAX_CELLS} cells or more, too many for a TableUpdate. Use a Call."
            return
        if unknown := undescribed_in([right.get("value"), right.get("changed")]):
            yield (
                f"gives {unknown} for {case.describe(exercise.id)}, which a check cannot "
                "compare. Return numbers, short texts, or lists, arrays or dictionaries of up to "
                "500 of them."
            )
            return


def _faults_of_answer(exercise: Exercise, seeds: Sequence[int], answer: Piece) -> Iterator[str]:
    for seed in (PUBLIC_SEED, *seeds):
        verdict = _verdict(exercise, answer, seed)
        if "NameError" in (raised := dict(verdict.evidence).get("Raised", "")):
            yield f"uses something that students will not have ({raised}). Move it into the answer."
            return
        if not verdict.passed:
            yield f"fails its own check. Does its result vary?\n{verdict.text()}"
            return
    if _verdict(exercise, lambda *given: None, PUBLIC_SEED).passed:
        yield "is passed by a function that does nothing. Add a case in which it has work to do."


def _faults_of_mistake(exercise: Exercise, mistake: Mistake) -> Iterator[str]:
    if not mistake.says:
        yield f"{place_of(mistake.examples[0])}: a mistake needs a docstring: its diagnosis."
    if [other.name for other in exercise.mistakes].count(mistake.name) > 1:
        yield f"{place_of(mistake.examples[0])}: two mistakes have this name. Rename one."
        return
    for number, example in enumerate(mistake.examples):
        cases = exercise.cases_for(PUBLIC_SEED)
        with quiet():
            data = [exercise.mistaken(case, exercise, mistake, number) for case in cases]
        verdict, where = judge(exercise, data, PUBLIC_SEED), f"{place_of(example)}: {mistake.name}"
        raised = dict(verdict.evidence).get("Raised", "")
        if verdict.passed:
            yield f"{where} passes the check. Add a case on which it gives a wrong result."
        elif raised.startswith("NameError"):
            yield f"{where} does not run ({raised})."
        elif verdict.mistake != exercise.mistake_id(mistake):
            got = f"is diagnosed as {verdict.mistake}"
            if not verdict.mistake:
                got = "cannot be told from another mistake"
            yield f"{where} {got}. Add a case on which they differ, or join them with `.also`."


def _verdict(exercise: Exercise, piece: Piece, seed: int) -> Verdict:
    return judge(exercise, probe(exercise, piece, exercise.cases_for(seed)), seed)
