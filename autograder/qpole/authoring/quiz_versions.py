"""The versions of a quiz question: its numbers, its wrong choices, and their order."""

import inspect
import threading
from collections import Counter, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations, count, islice
from typing import Any, NamedTuple

import numpy as np

from qpole.authoring.guessing import standing
from qpole.authoring.proof import place_of, raised_at
from qpole.checks.guard import quiet
from qpole.checks.limits import SECONDS, OutOfTime, time_limit
from qpole.checks.quiz import DECIMALS, DIGITS, Problem, QuizQuestion, printed
from qpole.errors import UserError

CHOICES = 4
TRIES = 1000  # draws for one version, at most
CANDIDATES = 5  # usable draws, of which the best becomes the version
SETS = 10  # sets of wrong choices that are tried for each
WARM_UP = 3  # versions that are thrown away, so that the first is balanced like the rest
MAX_LEAD = 2.0


@dataclass(frozen=True)
class Choice:
    text: str
    reveals: dict[str, str]  # every mistake that gives it: id and diagnosis. Empty if it is right.


@dataclass(frozen=True)
class Asked:
    """A question as one version has it."""

    problem: Problem
    choices: list[Choice]
    right: int


@dataclass(frozen=True)
class _Draw:
    problem: Problem
    wording: str
    right: str
    values: dict[str, Any]  # by text, for the right choice and the wrong ones
    wrong: dict[str, set[str]]  # by text, the ids of the mistakes that give it


class _Option(NamedTuple):
    draw: _Draw
    wrong: tuple[str, ...]
    lead: np.ndarray  # as it would be afterwards


def versions_of(question: QuizQuestion, seed: int, number: int) -> list[Asked]:
    """The first `number` versions. Asking for more leaves the earlier ones as they were."""
    where = f"{place_of(question.draw)}: {question.draw.__name__}"
    versions = _versions(question, np.random.default_rng(seed))
    found, running = [], threading.Event()
    running.set()
    try:
        with quiet():
            for _ in range(number):
                with time_limit(SECONDS, running):
                    found.append(next(versions))
    except UserError as cause:
        raise UserError(f"{where} {cause}") from None
    except OutOfTime:
        raise UserError(f"{where} ran for {SECONDS:g} seconds. Does a loop never end?") from None
    except (Exception, SystemExit) as error:
        raised = raised_at(error, inspect.getfile(question.draw))
        raise UserError(f"{where} failed. {raised}") from None
    return found


def _versions(question: QuizQuestion, rng: np.random.Generator) -> Iterator[Asked]:
    size = _number_of_choices(question, rng)
    # How far each way of guessing is ahead of chance. Each version is chosen to pull it back.
    lead = rng.uniform(-0.5, 0.5, (3, size))
    used: Counter[str] = Counter()
    recent: deque[str] = deque(maxlen=CHOICES - 1)
    places: list[int] = []
    for number in count(-WARM_UP):
        draws = _candidates(question, rng, size)
        fewest = min(used[draw.wording] for draw in draws)
        options = [
            _Option(draw, wrong, lead + _advantage(draw, wrong))
            for draw in draws
            if used[draw.wording] == fewest
            for wrong in _sets_of_wrong_choices(draw, size - 1, rng)
        ]
        best = min(options, key=lambda option: _cost(option, recent))
        lead = best.lead.clip(-MAX_LEAD, MAX_LEAD)
        if number >= 0:
            used[best.draw.wording] += 1
            recent.append(best.draw.right)
            # Dealt like cards, so that a letter copied from the next desk is wrong.
            places = places or rng.permutation(size).tolist()
            wrong = [best.wrong[at] for at in rng.permutation(size - 1)]
            yield _asked(question, best.draw, wrong, places.pop())


def _sets_of_wrong_choices(
    draw: _Draw, size: int, rng: np.random.Generator
) -> list[tuple[str, ...]]:
    sets = list(combinations(draw.wrong, size))
    return [sets[at] for at in rng.permutation(len(sets))[:SETS]]


def _advantage(draw: _Draw, wrong: tuple[str, ...]) -> np.ndarray:
    """How much better than chance each way of guessing does, with these wrong choices."""
    choices = [(text, draw.values[text]) for text in (draw.right, *wrong)]
    return standing(choices) - 1 / len(choices)


def _cost(option: _Option, recent: Collection[str]) -> float:
    """Low if guessing and copying gain nothing, and each wrong choice has a mistake of its own."""
    mistakes = [option.draw.wrong[text] for text in option.wrong]
    unclear = sum(len(ids) > 1 for ids in mistakes) + len(mistakes) - len(set(map(min, mistakes)))
    # Rounded, so that a tie goes the same way on every machine.
    return round((option.lead**2).sum() + 2 * (option.draw.right in recent) + 0.2 * unclear, 6)


def _draws(question: QuizQuestion, rng: np.random.Generator) -> Iterator[_Draw]:
    """Those with an exact answer, which no mistake that the problem names would also give."""
    for _ in range(TRIES):
        problem = question.draw(rng)
        if not isinstance(problem, Problem) or not isinstance(problem.asks, str):
            raise UserError("must return a Problem, which starts with its text.")
        if not all(isinstance(rows, list | tuple) for rows in (problem.table, *problem.table)):
            raise UserError("needs its table as a list of rows, each of them a list.")
        value = question.right(problem)
        if value is None:
            raise UserError("has None for its answer. Give it work that returns the value to find.")
        if not (right := printed(value)):
            continue
        draw = _Draw(problem, f"{problem.asks} {problem.table}", right, {right: value}, {})
        caught = set()
        for attempt in question.chosen_attempts(problem):
            result = question.mistaken(problem, attempt)
            if (text := printed(result)) != right:
                caught.add(attempt.name)
                if text and _kind(result) == _kind(value):
                    draw.values[text] = result
                    draw.wrong.setdefault(text, set()).add(attempt.mistake_id)
        if printed(question.right(problem)) != right:
            raise UserError("gives another answer each time. Let its work change only copies.")
        if caught.issuperset(problem.mistakes):
            yield draw


def _kind(value: Any) -> type:
    return float if type(value) is int else type(value)


def _number_of_choices(question: QuizQuestion, rng: np.random.Generator) -> int:
    """Four, unless the question has too few mistakes."""
    sizes: Counter[int] = Counter()
    for draw in _draws(question, rng):
        sizes[min(1 + len(draw.wrong), CHOICES)] += 1
        if sizes[CHOICES] == 2 * CANDIDATES:
            break
    if not sizes:
        raise UserError(
            f"found no usable numbers in {TRIES:,} draws. The answer must be exact with at most "
            f"{DECIMALS} decimals and {DIGITS} digits, and each mistake that is named must miss it."
        )
    if max(sizes) == 1:
        raise UserError(
            "has no wrong choice. Add a mistake that gives another short, exact result."
        )
    # A size that only a rare draw reaches could not be found again for every version.
    return max((size for size, n in sizes.items() if size > 1 and n >= 2 * CANDIDATES), default=2)


def _candidates(question: QuizQuestion, rng: np.random.Generator, size: int) -> list[_Draw]:
    found: dict[str, _Draw] = {}
    usable = (draw for draw in _draws(question, rng) if len(draw.wrong) >= size - 1)
    for draw in islice(usable, 8 * CANDIDATES):
        if found.setdefault(draw.wording, draw).right != draw.right:
            raise UserError("has two answers for one wording. Show every number that it uses.")
        if len(found) == CANDIDATES:
            break
    if len(found) < 2:
        raise UserError("has too few usable sets of numbers. Draw more kinds of them from `rng`.")
    return list(found.values())


def _asked(question: QuizQuestion, draw: _Draw, wrong: list[str], place: int) -> Asked:
    """Every mistake is run here, so that the key names all that give a choice."""
    choices = {text: Choice(text, {}) for text in wrong}
    for attempt in (*question.chosen_attempts(draw.problem), *question.attempts):
        text = printed(question.mistaken(draw.problem, attempt))
        if text in choices:
            choices[text].reveals[attempt.mistake_id] = attempt.says
    if not all(choice.reveals for choice in choices.values()):
        raise UserError("has a mistake that gives another result each time, so it has no key.")
    ordered = list(choices.values())
    ordered.insert(place, Choice(draw.right, {}))
    return Asked(draw.problem, ordered, place)
