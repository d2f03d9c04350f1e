"""Running a lesson's cells in this process, with other answers in place of the reference's."""

import contextlib
import copy
import functools
import io
import tempfile
import threading
import warnings
from types import SimpleNamespace
from unittest import mock

import gymnasium as gym
import nbformat

from qpole import pictures
from qpole.authoring.scripts import solved_notebook, student_notebook, without_explanations
from qpole.checks.limits import OutOfTime, run_stoppable, time_limit
from qpole.checks.policy import LocalAnswer, examine
from qpole.reference import run_episode
from tests.answers import RIGHT, WRONG
from tests.kit import CURRICULUM, LESSONS, program_with

CELL_SECONDS = 30  # of processor time, after which a cell counts as endless
ENDLESS = "never ends"
ASSEMBLING = "06_environment"  # runs the pieces that are saved in these lessons:
ASSEMBLED = list(LESSONS)[1:6]
_NOT_RUN = ("check-", "reply-", "reveal-")


def right_answers(exercise):
    return _as_cells(exercise, _listed_for(exercise, RIGHT, []))


def wrong_answers(exercise):
    """The wrong answers in tests/answers/, and an example of each catalogued mistake."""
    examples = [exercise.example_source(mistake.examples[0]) for mistake in exercise.mistakes]
    return _as_cells(exercise, _listed_for(exercise, WRONG, {}).values()) + examples


def unwritten_answers(lesson):
    stubs = {cell.id: cell.source for cell in student_notebook(_solved(lesson)).cells}
    return {exercise.id: stubs[exercise.id] for exercise in LESSONS[lesson]}


def pass_together(answers):
    """Right answers may not fit each other: one may rename a parameter that another names."""
    names = program_with(*answers.values())
    pieces = (LocalAnswer(CURRICULUM, CURRICULUM.find(name), names[name]) for name in answers)
    return all(examine(piece).passed for piece in pieces)


def crashes(lesson, answers):
    """What goes wrong in `lesson` with `answers`, the text of some answer cells by their ids."""
    return _troubles(lesson, answers, {})[:1]  # the rest usually follow from the first


def endless_cells(lesson, answers):
    """The cells that never end, for a student who carries on past every error."""
    return [trouble for trouble in _troubles(lesson, answers, {}) if trouble.endswith(ENDLESS)]


@functools.cache
def defined_by(lesson):
    """What the solved lesson's cells define, so that a claim can rerun the lesson's own code."""
    names = {}
    assert _troubles(lesson, {}, names) == []
    return SimpleNamespace(**names)


def _listed_for(exercise, answers, default):
    return answers.get(exercise.id) or answers.get(exercise.own_name, default)


def _as_cells(exercise, texts):
    """An exercise that asks for an earlier piece again gives it a new name."""
    renaming = f"\n{exercise.id} = {exercise.own_name}"
    return [text if exercise.id in text else text + renaming for text in texts]


@functools.cache
def _solved(lesson):
    return solved_notebook(CURRICULUM, lesson)


def _answered(lesson, answers):
    notebook = without_explanations(copy.deepcopy(_solved(lesson)))
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    return notebook


def _troubles(lesson, answers, names):
    names |= program_with()  # the answers in tests/answers/ may use any of the reference's imports
    troubles = []
    with _quietly_in_a_new_folder():
        if lesson == ASSEMBLING:
            for saved in ASSEMBLED:
                nbformat.write(_answered(saved, answers), f"{saved}.ipynb")
        for cell in _answered(lesson, answers).cells:
            if cell.cell_type != "code" or cell.id.startswith(_NOT_RUN):
                continue
            if trouble := _run(cell.source, names):
                troubles.append(f"{lesson}, cell {cell.id}: {trouble}")
            if trouble == ENDLESS:
                break
    return troubles


def _run(source, names):
    running = threading.Event()
    try:
        with time_limit(CELL_SECONDS, running):
            run_stoppable(lambda: exec(compile(source, "<cell>", "exec"), names), running)
    except OutOfTime:
        return ENDLESS
    except Exception as error:
        return repr(error)
    return ""


@contextlib.contextmanager
def _quietly_in_a_new_folder():
    """Outside a notebook, figures are laid out but not rendered. Films need a stand-in."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        mock.patch.object(pictures, "film", _play_unseen),
    ):
        yield


def _play_unseen(policy, seed, max_steps=200, **_):
    env = gym.make("CartPole-v1", max_episode_steps=max_steps)
    run_episode(env, lambda observation: int(policy(observation)), seed)
