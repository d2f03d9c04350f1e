"""An instructor's term: regrading, marks by hand, lateness, settings, feedback and the report."""

import itertools
import re
import shutil
import sys
import time

import nbformat
import psutil
import pytest

from qpole.classroom import grading, synthetic
from tests.classes import (
    FULL,
    LESSON,
    ClassRoom,
    as_bytes,
    exercise_cells,
    notebook,
    run,
    with_cell,
    wrong,
)
from tests.interruptions import interrupted, needs_fork

WRONG = wrong("bins.ends-kept")


def test_unchanged_work_is_skipped_and_changed_work_is_not_exported_until_graded(room):
    room.submit("ada", notebook()), room.submit("bo", notebook())
    assert "2 graded" in room.qpole("grade")
    room.submit("bo", notebook(bins=WRONG))
    assert room.exported()["bo"]["score"] == ""
    assert "1 graded, 1 unchanged" in room.qpole("grade")
    assert room.exported()["bo"]["score"] == "4"


def test_a_worse_resubmission_replaces_all_but_the_marks_on_unchanged_answers(room):
    for student in ("same", "reworded"):
        room.submit(student, notebook(question_rows="a <b> c"))
    room.qpole("grade")
    for student, words in (("same", "a <b> c"), ("reworded", "Other words")):
        room.mark_by_hand(student, "question-rows", 2.5, "Well put")
        room.mark_by_hand(student, "check-bins", 1.5, "Untidy")
        room.submit(student, notebook(bins=WRONG, question_rows=words))
    assert "Well put" in room.qpole("grade")  # what was cleared is not lost
    rows = room.exported()
    assert (rows["same"]["score"], rows["reworded"]["status"]) == ("6.5", "awaiting manual marks")
    room.qpole("feedback")
    assert "Well put" in room.feedback("same") and "Untidy" not in room.feedback("same")
    assert "Well put" not in room.feedback("reworded")


def test_an_unreadable_resubmission_keeps_no_old_points_and_loses_no_marks(room):
    good = notebook(question_rows="Words")
    room.submit("ada", good), room.qpole("grade"), room.mark_by_hand("ada", "question-rows", 3)
    room.submit("ada", b"{"), room.qpole("grade")
    assert room.exported()["ada"]["score"] == "" and set(room.points("ada").values()) == {None}
    room.submit("ada", good), room.qpole("grade")
    assert room.exported()["ada"]["score"] == "9"


def test_ctrl_c_keeps_what_was_marked_and_not_yet_stored(room, monkeypatch):
    for n in range(4):
        room.submit(f"s{n}", notebook())
    real = grading.run_batch

    def stopped_after_three(jobs, *arguments):
        yield from real(jobs[:3], *arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(grading, "_SAVE_SECONDS", 1000)
    monkeypatch.setattr(grading, "run_batch", stopped_after_three)
    room.qpole("grade", status=130)
    assert [name for name, row in room.exported().items() if row["score"] == ""] == ["s3"]


def test_grading_that_is_cut_short_resumes(room, monkeypatch):
    for n in range(4):
        room.submit(f"s{n}", notebook(bins=WRONG) if n % 2 else notebook())
    real, calls = grading.copy_companions, []

    def dies_at_the_third(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        real(*arguments)

    monkeypatch.setattr(grading, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(grading, "copy_companions", dies_at_the_third)
    room.qpole("grade", status=130)
    assert sum(row["score"] == "" for row in room.exported().values()) == 2
    assert "2 graded, 2 unchanged" in room.qpole("grade")
    assert [row["score"] for row in room.exported().values()] == ["6", "4", "6", "4"]


def test_grading_that_is_killed_leaves_nothing_running_and_resumes(room):
    for n in range(30):
        room.submit(f"s{n}", notebook(bins=WRONG) if n % 2 else notebook())
    grader = psutil.Popen([sys.executable, "-m", "qpole", "course", "grade"])
    while len(list(room.root.glob("autograded/*/*/[!.]*.ipynb"))) < 3:
        assert grader.poll() is None
        time.sleep(0.005)
    workers = grader.children(recursive=True)
    grader.kill(), grader.wait()
    left = psutil.wait_procs(workers, timeout=5)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
    room.qpole("grade")
    scores = {student: row["score"] for student, row in room.exported().items()}
    assert scores == {f"s{n}": "4" if n % 2 else "6" for n in range(30)}


def test_late_penalties_follow_nbgraders_plugin_and_the_extensions(room):
    room.late_is_zero()
    room.edit("qpole.toml", '"UTC"', '"Europe/Paris"')
    room.setting("due", f"{LESSON} = 2027-02-15")
    for student, clock in (("early", "22:59:00"), ("late", "23:01:00"), ("ex.cused", "23:01:00")):
        room.submit(student, notebook(question_rows="Words"))
        room.submit(student, f"2027-02-15 {clock} UTC", name="timestamp.txt")
    room.qpole("grade")
    for student in ("early", "late", "ex.cused"):
        room.mark_by_hand(student, "question-rows", 3)  # after the penalty was first worked out
    room.setting("extensions", f"{LESSON}.ex.cused = '17 February 2027'")
    assert room.scores() == {"early": "9", "late": "0", "ex.cused": "9"}
    room.edit("qpole.toml", f"{LESSON}.ex.cused", "#")
    with room.gradebook() as book:
        assert book.find_submission(LESSON, "late").late_submission_penalty == 9
        book.grant_extension(LESSON, "late", days=1)
    assert room.scores() == {"early": "9", "late": "9", "ex.cused": "0"}


def test_points_can_be_changed_after_grading(room):
    room.submit("ada", notebook())
    room.submit("ada", notebook("10_capstone"), "10_capstone")
    room.qpole("grade", "02")
    room.setting("points", "bins = 5\nmy_recipe = 4\nquestion-rows = 0")
    room.qpole("grade")
    assert room.points("ada") == FULL | {"bins": 5} and room.exported()["ada"]["max_score"] == "9"
    assert room.points("ada", "10_capstone") == {"my_recipe": 4}
    assert "out_of=4" in (room.root / "release/10_capstone/10_capstone.ipynb").read_text("utf-8")


def test_marks_by_hand_keep_their_share_when_points_change(room):
    room.submit("ada", notebook(question_rows="Words")), room.qpole("grade")
    room.mark_by_hand("ada", "question-rows", 1.5)
    room.setting("points", "bins = 5\nquestion-rows = 1")
    assert room.exported()["ada"]["score"] == "9.5"
    room.qpole("grade")
    assert room.exported()["ada"]["score"] == "9.5"


def test_init_again_harms_nothing_and_adds_what_is_newly_chosen(room):
    room.submit("ada", notebook()), room.qpole("grade")
    room.edit(f"source/{LESSON}/{LESSON}.ipynb", "From numbers to rows", "My own title")
    assert "released again" in room.qpole("report")
    files = {p: p.read_bytes() for p in room.root.rglob("*") if p.is_file() and p.suffix != ".db"}
    room.qpole("init", ".")
    assert {path: path.read_bytes() for path in files} == files and room.points("ada") == FULL
    room.edit("qpole.toml", "lessons = [", "lessons = [4,")
    room.qpole("init", ".")
    assert (room.root / "release/04_exploration/04_exploration.ipynb").exists()


@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        ("points", "bin = 3", "Did you mean bins"),
        ("points", "bins = -1", "points.bins"),
        ("due", "02_discretise = 2027-01-01", "Did you mean 02_discretize"),
        ("due", "02_discretize = '03/04/2027'", "more than one day"),
        ("due", "02_discretize = soon", "line"),
        ("limits", "second = 3", "Did you mean seconds"),
    ],
)
def test_a_bad_setting_is_named(room, table, line, cause):
    room.setting(table, line)
    assert cause in room.qpole("grade", status=2)


def test_an_instructors_own_nbgrader_cells_are_graded(room):
    path = room.root / f"source/{LESSON}/{LESSON}.ipynb"
    with room.source() as source:
        source.cells += exercise_cells("double", 2)
    run("nbgrader", "generate_assignment", LESSON, "--force", cwd=room.root)
    room.submit("right", path.read_bytes())
    room.submit("squares", path.read_bytes().replace(b"2 * x", b"x * x"))
    room.qpole("grade"), room.qpole("feedback")
    assert (room.points("right"), room.points("squares")) == (
        FULL | {"double": 1},
        FULL | {"double": 0},
    )
    assert "154" not in room.feedback("squares")


def test_pages_diagnose_work_offline_and_keep_users_text_as_text(room):
    attack = "<script>alert(1)</script> [x](javascript:alert(1))"
    (room.root / "class.csv").write_text("id,first name\nada,<script>Ada\nbo,Bo\ncy,Cy\n")
    room.qpole("roster", "class.csv")
    room.submit("ada", notebook(bins=f"# {attack}\n{WRONG}", question_rows=attack))
    room.submit(
        "bo", notebook(bins=WRONG, digitize=f"def digitize(*a): raise ValueError({attack!r})")
    )
    room.qpole("grade"), room.mark_by_hand("ada", "question-rows", 1, attack)
    room.qpole("feedback"), room.qpole("report")
    report = " ".join((room.root / "report.html").read_text("utf-8").split())
    for page in (room.feedback("ada"), room.feedback("bo"), report):
        assert "are among the edges" in page and "&lt;script&gt;" in page
        assert not re.search(r"<script|https?:|src=|href=", page)
    assert "all_edges[1:-1]" not in room.feedback("ada") and "Marking guide" not in room.feedback(
        "ada"
    )
    assert "Ada (ada), Bo (bo)" in report and "2 graded, 1 not submitted" in report
    shown = nbformat.read(room.root / f"autograded/ada/{LESSON}/{LESSON}.ipynb", 4)
    nbformat.validate(shown)
    words = next(cell.source for cell in shown.cells if cell.id == "question-rows")
    assert "alert" in words and "<script" not in words and "](" not in words


def test_markers_see_the_students_figures_but_no_saved_html(room):
    room.submit("ada", next(synthetic.class_work(LESSON, 1)))
    page = {"output_type": "display_data", "data": {"text/html": "<script>"}, "metadata": {}}
    book = with_cell(notebook(), "show()")
    book["cells"][-1]["outputs"] = [page, page | {"data": {"image/png": '"><script>'}}]
    room.submit("bo", book), room.qpole("grade")
    ada, bo = (
        (room.root / f"autograded/{s}/{LESSON}/{LESSON}.ipynb").read_text() for s in ("ada", "bo")
    )
    assert "image/png" in ada and "rows were visited.\\n" in ada
    assert "show()" in bo and "<script>" not in bo


def test_feedback_names_the_zip_for_the_lms(room, tmp_path):
    synthetic.write_canvas_zip(tmp_path / "canvas.zip", LESSON, 1)
    room.qpole("collect", "02", tmp_path / "canvas.zip"), room.qpole("grade")
    assert f"{LESSON}-canvas.zip, for 1 submission" in room.qpole("feedback")


@needs_fork
def test_a_collect_that_was_killed_is_undone_before_any_score_is_given(marked, tmp_path):
    (tmp_path / "mail").mkdir()
    (tmp_path / "mail" / "ada.ipynb").write_bytes(
        as_bytes(notebook(bins=WRONG, question_rows="Words"))
    )
    for step in itertools.count():
        room = ClassRoom(shutil.copytree(marked.root, tmp_path / str(step)))
        status = interrupted(room, step, "kill", "collect", "02", str(tmp_path / "mail"))
        room.qpole("feedback")
        page = room.feedback("ada")
        assert "8 of 9 points." in page or "has not been through" in page
        if status == 0:
            break


def test_a_course_can_be_moved(room):
    room.submit("ada", notebook()), room.qpole("grade")
    moved = ClassRoom(shutil.copytree(room.root, room.root.with_name("term [2]")))
    assert "1 unchanged" in moved.qpole("grade") and moved.exported()["ada"]["score"] == "6"


def test_the_demonstration(room, tmp_path):
    options = [] if sys.platform == "linux" else ["--unconfined"]
    said = room.qpole("demo", tmp_path / "demo", "--students", "9", *options)
    assert "17 graded, 0 unchanged, 1 not graded" in said and "synthetic" in said
    assert "What to teach again" in (tmp_path / "demo/report.html").read_text("utf-8")
    assert "not empty" in room.qpole("demo", tmp_path / "demo", status=2)
