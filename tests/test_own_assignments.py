"""Assignments of an instructor's own, beside qpole's lessons."""

import pytest

from qpole.classroom.formgrader import stock
from qpole.classroom.setup import open_course
from tests.classes import (
    cell_of,
    exercise_cells,
    linux_only,
    nbgrader_cell,
    notebook,
    own_notebook,
    question_cell,
)

OWN = "Homework [1]"
DOUBLE, TRIPLE = "def f(x): return 2 * x", "def f(x): return 3 * x"


@pytest.fixture
def own(marked):
    """Two notebooks whose cells share their ids: 2 + 1 points, and 3 + 4 for a task."""
    task = nbgrader_cell("plot", "Draw it on paper.", "task", 4, "markdown")
    marked.write_source(
        OWN, "one", own_notebook([*exercise_cells("f", 2, 2), question_cell("why", 1)])
    )
    marked.write_source(OWN, "two", own_notebook([*exercise_cells("f", 3, 3), task]))
    assert marked.formgrader().generate_assignment(OWN)["success"]
    return marked


def hand_in(room, student, name, file=None, **answers):
    room.submit(student, room.filled_in(OWN, name, **answers), OWN, file or f"{name}.ipynb")


def test_several_notebooks_are_graded_marked_and_exported(own):
    for student in ("ada", "bo", "cy"):
        hand_in(own, student, "one", f=DOUBLE, why="Because.")
    hand_in(own, "ada", "two", f=TRIPLE)
    hand_in(own, "cy", "two", "Untitled (3).ipynb", f=TRIPLE)
    hand_in(own, "di", "one", f=DOUBLE), own.submit("di", b"{", OWN, "two.ipynb")
    said = own.qpole("grade")
    assert "bo: two.ipynb was not handed in" in said and "di: NOT GRADED: two.ipynb" in said
    for student in ("ada", "bo", "cy"):
        own.mark_by_hand(student, "why", 0.5, lesson=OWN, name="one")
    own.mark_by_hand("ada", "plot", 3, "Neat lines", OWN, "two")
    assert own.scores(OWN) == {"ada": "8.5", "bo": "2.5", "cy": "", "di": ""}
    assert own.exported(OWN)["cy"]["points_so_far"] == "5.5"
    own.qpole("feedback"), own.qpole("report")
    page = own.feedback("ada", OWN)
    assert "8.5 of 10 points." in page and "Neat lines" in page and "231" not in page
    assert (own.root / "feedback/ada" / OWN / "two.html").exists()
    assert "two/check-f" in (own.root / "report.html").read_text("utf-8")


def test_settings_and_revisions_apply_to_them(own):
    hand_in(own, "ada", "one", f=DOUBLE), hand_in(own, "ada", "two", f=TRIPLE)
    own.submit("ada", "2027-02-17 09:00 UTC", OWN, "timestamp.txt")
    own.qpole("grade"), own.mark_by_hand("ada", "plot", 3, lesson=OWN, name="two")
    own.setting("points", f'plot = 8\n"{OWN}".one.f = 1')
    assert own.scores(OWN)["ada"] == "10"
    second = (path := own.root / "source" / OWN / "two.ipynb").read_bytes()
    path.unlink()
    assert "two.ipynb is missing" in own.qpole("report") and own.scores(OWN)["ada"] == "10"
    own.qpole("release", OWN)
    assert own.scores(OWN)["ada"] == "1" and not (own.root / "release" / OWN / "two.ipynb").exists()
    path.write_bytes(second), own.qpole("release", OWN), own.qpole("grade")
    assert own.scores(OWN)["ada"] == "10"
    own.late_is_zero(), own.setting("due", f'"{OWN}" = 2027-02-15')
    assert own.scores(OWN)["ada"] == "0"


def test_a_test_that_ran_with_no_points_earns_them_when_they_return(own):
    own.setting("points", "f = 0")
    hand_in(own, "ada", "one", f=DOUBLE), hand_in(own, "bo", "one", f=TRIPLE), own.qpole("grade")
    own.edit("qpole.toml", "f = 0", "")
    assert [own.scores(OWN)[student] for student in ("ada", "bo")] == ["2", "0"]


@linux_only
def test_they_run_confined_through_formgrader_too(own):
    meddling = f"open({str(own.root / 'left')!r}, 'w').close()"
    book = own.filled_in(OWN, "one", f=f"{DOUBLE}\ntry:\n    {meddling}\nexcept OSError:\n    pass")
    own.submit("ada", book, OWN, "one.ipynb")
    assert own.formgrader().autograde(OWN, "ada")["success"]
    assert own.scores(OWN)["ada"] == "2" and not (own.root / "left").exists()


def test_one_that_was_never_generated_is_named(marked):
    marked.write_source("ps2", "ps2", own_notebook(exercise_cells("f", 2)))
    marked.submit("ada", own_notebook(exercise_cells("f", 2)), "ps2")
    assert "ps2 has submissions, but was never generated" in marked.qpole("grade")
    assert "qpole course release ps2" in marked.qpole("grade", "ps2", status=2)
    marked.qpole("release"), marked.qpole("grade")
    assert marked.scores("ps2")["ada"] == "1"


@linux_only
def test_another_language_is_refused_and_the_rest_are_graded(marked):
    marked.write_source("stats", "stats", own_notebook([question_cell("why", 1)], "R"))
    marked.qpole("release", "stats")
    marked.submit("ada", marked.filled_in("stats"), "stats"), marked.submit("cy", notebook())
    assert "stats.ipynb is in R, not in Python" in marked.qpole("grade", status=1)
    assert "--unconfined" in marked.qpole("grade", "stats", status=2)
    assert marked.scores()["cy"] == "6" and marked.scores("stats")["ada"] == ""


@pytest.mark.parametrize(
    ("line", "option", "seconds"),
    [
        ("c.Execute.interrupt_on_timeout = True", None, 30),
        ("c.ExecutePreprocessor.timeout = 120", None, 120),
        ("c.Execute.kernel_name = 'torch'", "Execute.kernel_name", 30),
        ("c.Autograde.Execute.timeout = None", "Execute.timeout to no limit", 30),
        ("c.Autograde.autograde_preprocessors.append(dict)", "autograde_preprocessors", 30),
        (f"c.Autograde.exclude_overwriting = {{{OWN!r}: ['a.py']}}", "exclude_overwriting", 30),
    ],
)
def test_nbgraders_options_are_honoured_or_named(own, line, option, seconds):
    own.edit("nbgrader_config.py", "# Late", f"{line}\n# Late")
    with open_course(own.root) as course:
        found = stock.obstacles(course, OWN, course.templates(OWN), confined=False)
        assert [option in one for one in found] == ([True] if option else [])
        assert stock.limits_for(course, OWN).seconds == seconds


@linux_only
def test_stock_nbgrader_runs_it_after_opting_out(marked):
    marked.write_source(
        "ps", "ps", own_notebook([*exercise_cells("f", 2), question_cell("why", 2)])
    )
    marked.qpole("release", "ps")
    hook = "c.Autograde.post_convert_hook = lambda **names: open('ran', 'w').close()"
    marked.edit("nbgrader_config.py", "# Late", f"{hook}\n# Late")
    book = marked.filled_in("ps", f=DOUBLE, why="Because.")
    marked.submit("ada", book, "ps"), marked.submit("bo", b"{", "ps")
    outcome = marked.formgrader().autograde("ps", "ada")
    assert not outcome["success"] and "Autograde.post_convert_hook" in outcome["log"]
    marked.edit("qpole.toml", "unconfined = false", "unconfined = true")
    said = marked.qpole("grade", "ps")
    assert "bo: NOT GRADED: nbgrader could not" in said and "Traceback" not in said
    marked.mark_by_hand("ada", "why", 1.5, lesson="ps")
    assert marked.scores("ps") == {"ada": "2.5", "bo": ""} and (marked.root / "ran").exists()
    cell_of(book, "why")["source"] = "Another reason."
    marked.submit("ada", book, "ps")
    assert "cleared: why: mark 1.5 of 2" in marked.qpole("grade", "ps")


@linux_only
@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("%%bash\nexit 0", "depends on a shell command"),
        ("said = !echo 4\nassert f(2) == int(said[0])", "depends on a shell command"),
        ("import subprocess\nsubprocess.run('true')", "when confined (PermissionError)"),
    ],
)
def test_tests_that_cannot_work_confined_are_refused_and_never_scored_wrongly(room, test, cause):
    answer, check = exercise_cells("f", 2, 2)
    check.source = test
    room.write_source(OWN, "one", own_notebook([answer, check])), room.qpole("release", OWN)
    hand_in(room, "ada", "one", f=DOUBLE)
    assert cause in room.qpole("grade", status=2) and room.scores(OWN) == {"ada": ""}


def test_students_code_finds_only_the_files_that_are_handed_out(room):
    room.edit("nbgrader_config.py", "# Late", "c.CourseDirectory.ignore = ['key.py']\n# Late")
    room.write_source(OWN, "one", own_notebook(exercise_cells("f", 2, 2)))
    for name in ("key.py", "given.py"):
        (room.root / "source" / OWN / name).write_text(DOUBLE)
    room.qpole("release", OWN)
    for name in ("key", "given"):
        hand_in(room, name, "one", f=f"from {name} import f")
    room.qpole("grade")
    assert room.scores(OWN) == {"given": "2", "key": "0"}
