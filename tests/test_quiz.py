"""Printed quizzes: their choices, versions and pages, and an instructor's own questions."""

import ast
import html
import importlib
import re
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from qpole.authoring.guessing import standing
from qpole.authoring.quiz_versions import versions_of
from qpole.checks import Call, Exercise
from qpole.checks.quiz import Problem, printed, quiz_in, quiz_on
from qpole.checks.secret import grading_seed
from qpole.errors import UserError
from qpole.exercises import CURRICULUM
from qpole.exercises.quizzes import exploration, q_update
from tests.browser import CHROMIUM, OFFLINE

SECRETS = [f"secret {number}".encode() for number in range(6)]
OWN = "20_means"


@cache
def dealt(lesson):
    """For each question, two versions under each secret."""
    questions = quiz_in(importlib.import_module(CURRICULUM.lessons[lesson].quiz))
    return {
        question: [
            versions_of(question, grading_seed(secret, f"{lesson} {at}"), 2) for secret in SECRETS
        ]
        for at, question in enumerate(questions)
    }


def right_first(asked):
    texts = [choice.text for choice in asked.choices]
    texts.insert(0, texts.pop(asked.right))
    return [(text, ast.literal_eval(text)) for text in texts]


def equal(result, choice):
    try:
        value = ast.literal_eval(choice.text)
        return np.shape(result) == np.shape(value) and np.allclose(result, value, 0, 1e-6)
    except (TypeError, ValueError):  # a mistake's result need not be numbers
        return False


@pytest.mark.parametrize("lesson", CURRICULUM.lessons)
def test_choices_are_exact_and_the_key_names_every_mistake_that_gives_one(lesson):
    assert 4 <= len(dealt(lesson)) <= 6
    for question, pairs in dealt(lesson).items():
        for first, second in pairs:
            assert first.right != second.right
            assert str(first.problem.table) + first.problem.asks != (
                str(second.problem.table) + second.problem.asks
            )
            assert len({choice.text for choice in first.choices}) == 4
            assert not re.search(
                r"np\.|\d\.\d{4}|[{}]", f"{first.problem.asks} {first.problem.table}"
            )
            results = [
                (a.mistake_id, question.mistaken(first.problem, a)) for a in question.attempts
            ]
            for at, choice in enumerate(first.choices):
                assert equal(question.right(first.problem), choice) == (at == first.right)
                if at != first.right:
                    givers = {name for name, result in results if equal(result, choice)}
                    assert givers and givers == set(choice.reveals)


def test_no_rule_of_thumb_finds_the_right_choice():
    everything = [
        asked
        for lesson in CURRICULUM.lessons
        for pairs in dealt(lesson).values()
        for pair in pairs
        for asked in pair
    ]
    shares = np.mean([standing(right_first(asked)) for asked in everything], axis=0)
    letters = np.bincount([asked.right for asked in everything]) / len(everything)
    assert shares.max() < 0.32 and letters.max() < 0.32


def test_a_choice_is_placed_by_size_length_and_likeness():
    choices = [("[1, 20]", [1, 20]), ("[1, 3]", [1, 3]), ("[0, 20]", [0, 20]), ("[5, 6]", [5, 6])]
    assert standing(choices).tolist() == [[0, 0, 1, 0], [0, 0, 0.5, 0.5], [0, 0, 0, 1]]


def test_the_key_agrees_with_working_from_the_wording_alone():
    for asked in versions_of(q_update.discounted_sum, 1, 12):
        a, b, c, gamma = map(float, re.findall(r"-?\d+(?:\.\d+)?", asked.problem.asks))
        assert equal(a + gamma * b + gamma**2 * c, asked.choices[asked.right])
        for choice in asked.choices:
            if choice is not asked.choices[asked.right]:
                is_named = "discounted_return.undiscounted" in choice.reveals
                assert is_named == equal(a + b + c, choice)
    for asked in versions_of(exploration.chance_of_the_best, 1, 12):
        row, epsilon = re.search(r"(\[.*\]).*ε = ([\d.]+),", asked.problem.asks).groups()
        chance = 1 - float(epsilon) + float(epsilon) / len(ast.literal_eval(row))
        assert equal(chance, asked.choices[asked.right])


@pytest.mark.parametrize(
    "value, text",
    [
        (0.1 + 0.2, "0.3"),
        (-1e-12, "0"),
        (1200.0, "1200"),
        ([-0.125, 2], "[-0.125, 2]"),
        *(
            (value, None)
            for value in (1 / 3, 0.0625, 12.345, [1, 1 / 3], [], np.nan, None, "<set>")
        ),
    ],
)
def test_only_short_exact_values_are_printed(value, text):
    assert printed(value) == text


def pages(room, assignment="03_q_update"):
    folder = room.root / "quizzes"
    return [(folder / f"{assignment}-{name}.html").read_text("utf-8") for name in ("sheets", "key")]


def sheets_of(page):
    return re.findall(r"<section.*?</section>", page, re.DOTALL)


def test_a_quiz_depends_only_on_the_secret_the_assignment_and_the_version(room):
    released = sorted((room.root / "release").rglob("*"))
    assert "3 versions of 5 questions" in room.qpole("quiz", "03", "--versions", 3)
    few, key = pages(room)
    room.qpole("quiz", "03", "--versions", 6)
    assert sheets_of(pages(room)[0])[:3] == sheets_of(few)
    assert sorted((room.root / "release").rglob("*")) == released

    secret = room.root / ".qpole/secret"
    assert secret.read_text() not in few + key
    secret.write_text("another course")
    room.qpole("quiz", "03", "--versions", 3)
    assert not set(sheets_of(pages(room)[0])) & set(sheets_of(few))


def test_the_grid_fits_the_sheets_and_they_show_nothing_of_it(room):
    room.qpole("quiz", "03")
    page, key = pages(room)
    grid = re.findall(r"<tr><th>(\d) · (\d+)</th>(.*)", key)
    assert len(grid) == len(sheets_of(page)) == 4
    rights = re.findall(r'class="right">(.*?)\s*<small>', key)
    for at, ((number, code, row), sheet) in enumerate(zip(grid, sheets_of(page))):
        assert f"Version {number}</b> · {code}" in sheet
        choices = re.findall(r"<span><b>\((.)\)</b>(.*?)\s*</span>", sheet)
        assert len(choices) == 20  # all in the same markup
        for question, letter in enumerate(re.findall("[A-D]", row)):
            assert dict(choices[4 * question :][:4])[letter] == rights[4 * question + at]
    assert "td_target" in key and "td_target" not in page and "<script" not in page + key


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_each_version_prints_on_one_page(room):
    room.qpole("quiz", "10", "--versions", 3)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        page.goto((room.root / "quizzes/10_capstone-sheets.html").as_uri())
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 3


def test_bad_requests_name_their_cause_and_write_nothing(room):
    assert "at most 1,000" in room.qpole("quiz", "03", "--versions", 10**30, status=2)
    assert "03_q_update" in room.qpole("quiz", "03_q_updat", status=2)
    assert "not among this course's lessons" in room.qpole("quiz", "04", status=2)
    for number in (0, -2, "many"):
        with pytest.raises(SystemExit, match="2"):
            room.qpole("quiz", "03", "--versions", number)
    assert not (room.root / "quizzes").exists()


def test_an_instructor_s_question_is_printed_as_text_and_its_absence_is_explained(room):
    room.qpole("new", OWN)
    file = f"exercises/{OWN}.py"
    room.edit(file, "The mean of {count}", "<b>&amp; `<i>` of {count}")
    room.edit(file, "There is one more now.", "<script>")
    assert "4 versions of 1 question." in room.qpole("quiz", OWN)
    page, key = pages(room, OWN)
    assert f"{html.escape('<b>&amp;')} <code>&lt;i&gt;</code>" in page and "<script" not in key
    assert "updated_mean.halfway" in key and "&lt;script&gt;" in key

    room.edit(file, "rng.integers(1, 10),", "unknown,")
    assert re.search(rf"{file}, line \d+: NameError", room.qpole("quiz", OWN, status=2))
    assert pages(room, OWN) == [page, key]
    room.edit(file, "@quiz_on(EXERCISE)", "")
    said = room.qpole("quiz", OWN, status=2)
    assert "has no quiz questions" in said and file in said and "@quiz_on" in said


def double(x):
    return 2 * x


DOUBLE = Exercise(double, lambda rng: [], [])


@DOUBLE.mistake
def squared(x):
    """Squared."""
    return x * x


@DOUBLE.mistake
def power(x):
    """A power of two."""
    return 2**x


def test_a_choice_that_two_mistakes_give_names_both():
    def draw(rng):
        return Problem(f"Twice 4, take {rng.integers(100)}", Call(x=4))

    [asked] = versions_of(quiz_on(DOUBLE)(draw), 0, 1)
    assert {choice.text: set(choice.reveals) for choice in asked.choices} == {
        "8": set(),
        "16": {"double.squared", "double.power"},
    }


@pytest.mark.parametrize(
    "problem, cause",
    [
        (lambda x: f"Twice {x}?", "must return a Problem"),
        (lambda x: Problem("Twice 3?", Call(x=3)), "too few usable sets of numbers"),
        (lambda x: Problem("Twice what?", Call(x=x)), "two answers for one wording"),
        (lambda x: Problem(f"{x}", Call(x=x + 1 / 7)), "must be exact"),
        (lambda x: Problem(f"{x}", Call(x=2)), "no wrong choice"),
        (lambda x: Problem(f"{x}", Call(y=x)), "missing a required argument: 'x'"),
        (lambda x: Problem(f"{x}", lambda piece: None), "None for its answer"),
        (lambda x: Problem(f"{x}", Call(x=x), mistakes=["squard"]), "Did you mean squared"),
        (lambda x: Problem(f"{x}", Call(x=x), table=[1, 2]), "a list of rows"),
        (lambda x: Problem(f"{x}", lambda f, n=[*range(9)]: f(n.pop())), "another answer"),
    ],
)
def test_a_faulty_question_is_refused_with_its_cause(problem, cause):
    def draw(rng):
        return problem(int(rng.integers(3, 9)))

    with pytest.raises(UserError, match=rf"test_quiz.py, line \d+: .*{cause}"):
        versions_of(quiz_on(DOUBLE)(draw), 0, 1)


def test_students_load_no_quiz():
    code = "import sys; from qpole import check, exercises; sys.exit('quiz' in str([*sys.modules]))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_key_to_a_version_that_may_have_been_printed_is_never_lost(room):
    room.qpole("quiz", "02", "--versions", "2")
    assert "is kept" not in room.qpole("quiz", "02", "--versions", "3")
    key = (room.root / "quizzes/02_discretize-key.html").read_bytes()
    assert "1 earlier version is kept" in room.qpole("quiz", "02", "--versions", "2")
    assert [path.read_bytes() for path in room.root.glob("quizzes/*-key-*.html")] == [key]
