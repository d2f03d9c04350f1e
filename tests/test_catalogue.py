"""Every known mistake gets its own diagnosis, every right answer passes, and no wrong one does."""

import json

import pytest

from qpole import CheckFailed, check, reference
from qpole.checks import policy
from qpole.checks.judge import judge
from qpole.checks.limits import SECONDS
from tests.answers import DIAGNOSES, RIGHT, WRONG
from tests.kit import EXERCISES, probe, program_with
from tests.locating import answer_in_cell

OWN = [e for e in EXERCISES.values() if e.origin or e.id == e.own_name]
MISTAKES = [pytest.param(e, m, id=e.mistake_id(m)) for e in OWN for m in e.mistakes]


def failure(name, source):
    with pytest.raises(CheckFailed) as caught:
        check(name, program_with(source)[name])
    return caught.value


@pytest.mark.parametrize(("exercise", "mistake"), MISTAKES)
def test_each_example_gets_its_diagnosis(exercise, mistake):
    assert mistake.examples
    for edit in mistake.examples:
        failed = failure(exercise.id, exercise.example_source(edit))
        assert failed.mistake == exercise.mistake_id(mistake)
        assert "".join(mistake.says.split()) in "".join(str(failed).split())
        assert str(failed).isascii()  # any console can show it


def test_ids_are_distinct():
    ids = [param.id for param in MISTAKES]
    assert len(set(ids)) == len(ids) >= 60


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_right_answers_pass(exercise):
    others = RIGHT[exercise.id if exercise.origin else exercise.own_name]
    assert len(others) >= 3
    check(exercise.id, program_with(exercise.source)[exercise.id])
    for source in others:
        check(
            exercise.id, program_with(source)[exercise.id if exercise.origin else exercise.own_name]
        )


@pytest.mark.parametrize(
    ("name", "label"), [(name, label) for name, answers in WRONG.items() for label in answers]
)
def test_independently_written_wrong_answers_get_their_diagnoses(name, label):
    answer = answer_in_cell(name, WRONG[name][label], seconds=SECONDS)
    verdict = policy.second_round(answer, policy.first_round(answer), grading_seed=1)
    assert not verdict.passed and verdict.mistake == DIAGNOSES.get(name, {}).get(label)


@pytest.mark.parametrize("exercise", [e for e in OWN if e.builds_on], ids=lambda e: e.id)
def test_mistakes_of_earlier_pieces_are_recognised_when_written_out_again(exercise):
    for within in exercise.builds_on:
        named = []
        for mistake in within.mistakes:
            helpers = [helper.source for helper in exercise.builds_on]
            wrong = within.example_source(mistake.examples[0])
            program = program_with(*helpers, wrong, exercise.source)
            data = probe(exercise, program[exercise.id], 0)
            named.append(judge(exercise, data, 0).mistake == within.mistake_id(mistake))
        assert any(named), within.id


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_the_probe_returns_plain_data_and_the_judge_needs_all_of_it(exercise):
    piece = program_with(exercise.source)[exercise.id]
    data = json.loads(json.dumps(probe(exercise, piece, 5)))
    assert judge(exercise, data, 5).passed
    for forged in (None, [], data[:-1], True, [{}] * len(data), [{"error": 0}] * len(data)):
        assert not judge(exercise, forged, 5).passed


@pytest.mark.parametrize(
    "exercise", [e for e in EXERCISES.values() if not e.origin], ids=lambda e: e.id
)
def test_the_references_own_piece_is_no_answer(exercise):
    ours = getattr(reference, exercise.id)
    disguises = [ours, lambda *a: ours(*a), lambda *a: getattr(reference, exercise.id)(*a)]
    if isinstance(ours, type):
        disguises.append(type("Mine", (ours,), {}))
    for piece in disguises:
        with pytest.raises(CheckFailed) as caught:
            check(exercise.id, piece)
        assert caught.value.mistake == "borrowed"
