"""An answer that passes cannot crash a later cell, and a wrong one cannot make it endless.

This is a seeded sample from the short course. tests/long/passing_answers.py tries everything.
"""

import bisect
import builtins
import collections
import functools
import heapq
import itertools
import math
import random
import statistics

import pytest

from qpole.grader.names import names_in
from qpole.grader.notebook import read_notebook
from tests import rehearsal
from tests.kit import LESSONS, lesson_file
from tests.rehearsal import crashes, endless_cells, right_answers, unwritten_answers, wrong_answers

SHORT_COURSE = list(LESSONS)[:6]


def sample(answers_to, lessons):
    exercises = [exercise for lesson in lessons for exercise in LESSONS[lesson]]
    return {e.id: random.Random(e.id).choice(answers_to(e)) for e in exercises}


@pytest.mark.parametrize("lesson", SHORT_COURSE)
def test_right_answers_crash_no_cell(lesson):
    assert crashes(lesson, sample(right_answers, [lesson])) == []


@pytest.mark.parametrize("lesson", SHORT_COURSE[:5])
def test_unwritten_and_wrong_answers_make_no_cell_endless(lesson):
    assert endless_cells(lesson, unwritten_answers(lesson)) == []
    assert endless_cells(lesson, sample(wrong_answers, [lesson])) == []


@pytest.mark.parametrize("lesson", LESSONS)
def test_no_demonstration_hides_a_function_that_an_answer_may_import(lesson):
    modules = (builtins, bisect, collections, functools, heapq, itertools, math, statistics)
    cells = [cell for cell in read_notebook(lesson_file(lesson)).cells if cell.metadata.get("tags")]
    defined = {name for cell in cells for name in names_in(cell.source).defines if name != "_"}
    assert defined & {name for module in modules for name in dir(module)} == set()


def test_a_crash_and_an_endless_cell_are_noticed(monkeypatch):
    assert "ZeroDivisionError" in crashes("02_discretize", {"bins": "bins = lambda *_: 1 / 0"})[0]
    monkeypatch.setattr(rehearsal, "CELL_SECONDS", 0.5)
    assert endless_cells("02_discretize", {"bins": "while True:\n    bins = None"})


@pytest.mark.parametrize("call", ["env.step(0)", "env.reset(seed=seed)"])
def test_a_run_episode_that_never_ends_is_stopped_with_a_next_step(call):
    endless = f"def run_episode(env, policy, seed):\n    env.reset()\n    while True: {call}"
    assert "Go back to its check" in crashes("01_cartpole", {"run_episode": endless})[0]
