"""Revising a lesson in the middle of a term, being cut short, and the way back."""

import itertools
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from qpole.classroom.gradebook import backups
from qpole.classroom.setup import open_course
from tests.classes import (
    LESSON,
    ClassRoom,
    cell_of,
    exercise_cells,
    nbgrader_cell,
    notebook,
    question_cell,
    run,
)
from tests.interruptions import KILLED, interrupted, needs_fork

SOURCE, RELEASE = (f"{step}/{LESSON}/{LESSON}.ipynb" for step in ("source", "release"))
ROUTES = {
    "any command": lambda room: room.qpole("report"),
    "release": lambda room: room.qpole("release", "02"),
    "nbgrader": lambda room: (
        run("nbgrader", "generate_assignment", LESSON, "-f", cwd=room.root).stderr
    ),
    "formgrader": lambda room: room.formgrader().generate_assignment(LESSON)["log"],
}


def released(room):
    return (room.root / RELEASE).read_text("utf-8")


@pytest.mark.parametrize("route", ROUTES)
def test_cells_are_added_and_removed_and_the_other_marks_stay(marked, route):
    with marked.source() as book:
        book.cells.remove(cell_of(book, "check-digitize"))
        book.cells += [*exercise_cells("double", 2, 4), question_cell("question-new", 1)]
    said = ROUTES[route](marked)
    assert "added double, check-double, question-new" in said and "removed check-digitize" in said
    assert "def double" in released(marked) and "154" not in released(marked)
    assert "was revised" in marked.exported()["ada"]["note"]
    marked.submit("cy", marked.filled_in(double="def double(x): return x + x"))
    marked.qpole("grade"), marked.qpole("feedback")
    assert marked.scores() == {"ada": "6", "bo": "", "cy": "4"}
    assert marked.exported()["ada"]["max_score"] == "12" and "Well put" in marked.feedback("ada")


def test_the_marks_of_a_removed_cell_return_with_it(marked):
    marked.setting("points", "question-rows = 6"), marked.qpole("report")
    whole = (marked.root / SOURCE).read_bytes()
    with marked.source() as book:
        book.cells.remove(cell_of(book, "question-rows"))
    assert marked.scores() == {"ada": "6", "bo": "4"}
    (marked.root / SOURCE).write_bytes(whole)
    marked.qpole("grade"), marked.qpole("feedback")
    assert marked.scores() == {"ada": "10", "bo": ""} and "Well put" in marked.feedback("ada")


def test_new_prose_and_files_are_released_and_scores_stand_but_a_new_test_needs_grading(marked):
    marked.edit(SOURCE, "From numbers to rows", "My own title")
    (table := marked.root / f"source/{LESSON}/table.csv").write_text("1,2")
    assert "released again" in marked.qpole("report") and "My own title" in released(marked)
    assert (marked.root / f"release/{LESSON}/table.csv").read_text() == "1,2"
    assert marked.scores()["ada"] == "8"
    table.unlink()
    with marked.source() as book:
        cell_of(book, "check-bins").source += "\nassert len(bins(0, 1, 2)) == 99"
    assert marked.scores()["ada"] == ""
    assert not (marked.root / f"release/{LESSON}/table.csv").exists()
    marked.qpole("grade")
    assert marked.scores()["ada"] == "6"


def test_every_copy_that_was_in_release_reaches_the_grader(marked):
    marked.edit(SOURCE, "From numbers to rows", "Second title"), marked.qpole("report")
    marked.edit(RELEASE, "Second title", "Edited by hand")
    assert "release/ was edited" in marked.qpole("report") and "by hand" in released(marked)
    with open_course(marked.root) as course:
        [template] = course.templates(LESSON)
    titles = "From numbers to rows|Second title|Edited by hand"
    found = [re.search(titles, one.cells[0].source)[0] for one in (template, *template.earlier)]
    assert found[0] == "Second title" and set(found) == set(titles.split("|"))


@pytest.mark.parametrize("damage", ["deleted", "cut off"])
def test_a_damaged_release_is_made_again(marked, damage):
    before = released(marked)
    shutil.rmtree(marked.root / "release")
    if damage == "cut off":
        (marked.root / RELEASE).parent.mkdir(parents=True)
        (marked.root / RELEASE).write_text(before[:500])
    assert marked.scores()["ada"] == "8" and released(marked) == before


def test_a_stray_copy_in_source_joins_the_lesson_only_when_asked(marked):
    shutil.copy(marked.root / SOURCE, marked.root / f"source/{LESSON}/Untitled.ipynb")
    assert "Untitled.ipynb is in source/ but not released" in marked.qpole("report")
    assert marked.exported()["ada"]["max_score"] == "9"


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (None, "cut off"),
        (question_cell("question-rows", 1) | {"id": "twin"}, "question-rows"),
        (nbgrader_cell("open", "### BEGIN SOLUTION\n1", "answer"), "no end solution statement"),
    ],
)
def test_a_broken_lesson_keeps_its_release_and_blocks_nothing(marked, cell, cause):
    before = released(marked)
    if cell is None:
        (marked.root / SOURCE).write_text('{"cells": [')
    else:
        with marked.source() as book:
            book.cells.append(type(book)(cell))
    marked.setting("points", "td_target = 5")
    marked.submit("ada", notebook("03_q_update"), "03_q_update")
    said = marked.qpole("grade")
    assert f"{LESSON}: NOT RELEASED" in said and cause in said and "Traceback" not in said
    assert marked.scores("03_q_update")["ada"] == "9" and marked.scores()["ada"] == "8"
    marked.qpole("release", "02", status=1)
    outcome = marked.formgrader().generate_assignment(LESSON)
    assert not outcome["success"] and cause in outcome["log"] and "Traceback" not in str(outcome)
    assert released(marked) == before


def stored(room):
    """Everything in the gradebook that a change of points and date touches."""
    queries = [
        "SELECT duedate FROM assignment",
        "SELECT max_score FROM grade_cells",
        "SELECT auto_score, manual_score FROM grade",
    ]
    with closing(sqlite3.connect(room.root / "gradebook.db")) as db:
        return [sorted(map(str, db.execute(query))) for query in queries]


@needs_fork
@pytest.mark.parametrize(("how", "stride"), [("kill", 3), ("full", 7)])
def test_a_change_is_all_or_nothing_wherever_it_is_cut_short(marked, tmp_path, how, stride):
    marked.setting("points", "bins = 4\nquestion-rows = 6")
    marked.setting("due", f"{LESSON} = 2027-02-15")
    finished = ClassRoom(shutil.copytree(marked.root, tmp_path / "finished"))
    assert finished.scores() == {"ada": "12", "bo": ""}
    for step in itertools.count(0, stride):
        room = ClassRoom(shutil.copytree(marked.root, tmp_path / str(step)))
        status = interrupted(room, step, how, "report")
        assert stored(room) in (stored(marked), stored(finished))
        assert released(room) == released(marked) or stored(room) == stored(finished)
        assert room.scores() == finished.scores() and released(room) == released(finished)
        if status == 0:
            break
        assert status == (KILLED if how == "kill" else 2)
    assert step > 20


@needs_fork
@pytest.mark.parametrize("room_left", [100, 60_000])
def test_a_real_limit_on_writing_gives_a_plain_error_and_loses_nothing(marked, room_left):
    import resource

    marked.setting("points", "question-rows = 6")
    before = stored(marked), released(marked)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "qpole", "course", "export"],
        cwd=marked.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room_left, room_left)),
    )
    assert done.returncode == 2 and "full" in done.stderr and "Traceback" not in done.stderr
    assert (stored(marked), released(marked)) == before and marked.scores()["ada"] == "10"


def copy_named_in(said):
    return re.search(r"backups.(\S+)\.db", said)[1]


def test_the_way_back_from_a_regrade_and_forward_again(marked):
    first = (path := marked.root / f"submitted/ada/{LESSON}/{LESSON}.ipynb").read_bytes()
    marked.submit("ada", notebook(question_rows="Other words"))
    copy = copy_named_in(marked.qpole("grade"))
    marked.mark_by_hand("bo", "question-rows", 1)
    assert copy in marked.qpole("restore")
    undone = copy_named_in(marked.qpole("restore", copy))
    path.write_bytes(first)
    assert marked.scores() == {"ada": "8", "bo": ""}
    marked.qpole("restore", undone)
    assert marked.scores()["bo"] == "5"
    assert "no copy called" in marked.qpole("restore", "yesterday", status=2)


def test_the_way_back_from_a_revision_and_a_damaged_gradebook(marked):
    before, source = released(marked), (marked.root / SOURCE).read_bytes()
    with marked.source() as book:
        book.cells.remove(cell_of(book, "question-rows"))
    copy = copy_named_in(marked.qpole("report"))
    (marked.root / "gradebook.db").write_bytes(b"not a gradebook" * 100)
    assert "qpole course restore" in marked.qpole("export", status=2)
    (marked.root / SOURCE).write_bytes(source)
    marked.qpole("restore", copy)
    assert marked.scores() == {"ada": "8", "bo": ""} and released(marked) == before


def test_the_way_back_from_removing_a_student(marked):
    said = run("nbgrader", "db", "student", "remove", "ada", "--force", cwd=marked.root).stderr
    assert marked.scores()["ada"] == ""
    marked.qpole("restore", copy_named_in(said))
    assert marked.scores()["ada"] == "8"


def test_the_newest_copies_and_the_first_of_each_day_are_kept(marked):
    (folder := marked.root / ".qpole/backups").mkdir()
    for day, hour in itertools.product((1, 2), range(10, 24)):
        (folder / f"2020-01-0{day}_{hour}-00-00.0_before-grade.db").touch()
    with open_course(marked.root) as course:
        backups.keep_copy(course, "grade")
        kept = [path.name[:13] for path in backups.copies(course)]
    assert len(kept) == 21 and kept[:2] == ["2020-01-01_10", "2020-01-01_19"]
