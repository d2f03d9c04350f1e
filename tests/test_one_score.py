"""Formgrader's buttons, nbgrader's commands and its exchange agree with qpole's own commands."""

import csv
import os
import re
import shutil

import pytest

from qpole.classroom import grading
from qpole.classroom.setup import init
from qpole.grader.batch import GraderFailed
from tests.browser import CHROMIUM, lab
from tests.classes import (
    LESSON,
    ClassRoom,
    as_bytes,
    linux_only,
    notebook,
    question_cell,
    run,
    wrong,
)


@pytest.fixture
def mixed(marked):
    """Students in every state: graded, awaiting marks, late, damaged, ungraded and absent."""
    marked.late_is_zero(), marked.setting("due", f"{LESSON} = 2027-02-15")
    marked.submit("late", notebook()), marked.submit("damaged", notebook())
    marked.submit("late", "2027-02-17 09:00:00 CET", name="timestamp.txt")
    marked.submit("strayed", notebook("03_q_update"))
    marked.qpole("grade")
    marked.submit("damaged", b"{"), marked.qpole("grade")
    marked.submit("new", notebook())
    with marked.gradebook() as book:
        book.add_student("absent", last_name="King, Jr.", first_name="=1+1")
    return marked


def test_every_route_gives_the_same_score_or_the_same_reason(mixed):
    mixed.setting("points", "question-rows = 6")  # which nbgrader's command must apply too
    run("nbgrader", "export", "--to", "theirs.csv", "--assignment", LESSON, cwd=mixed.root)
    with (mixed.root / "theirs.csv").open(newline="") as file:
        theirs = {row["student_id"]: row for row in csv.DictReader(file)}
    assert mixed.formgrader().generate_feedback(LESSON)["success"]
    by_button = {path: path.read_bytes() for path in mixed.root.glob("feedback/*/*/*.html")}
    listed = {row["student"]: row for row in mixed.formgrader().get_submissions(LESSON)}
    shutil.rmtree(mixed.root / "feedback")
    mixed.qpole("feedback"), mixed.qpole("report")
    assert len(by_button) == 6 and by_button == {path: path.read_bytes() for path in by_button}

    report, ours = (mixed.root / "report.html").read_text("utf-8"), mixed.exported()
    assert ours.keys() == theirs.keys() and theirs["absent"]["last_name"] == "King, Jr."
    assert theirs["absent"]["first_name"] == "'=1+1"
    for student, row in ours.items():
        score = {"ada": "10", "late": "0"}.get(student, "")
        assert (row["score"], theirs[student]["score"]) == (score, score and f"{score}.0")
        assert theirs[student]["status"] == row["status"]
        assert re.search(rf"{student}\)?</td><td>{score or row['status']}<", report)
        if score:
            assert f"{score} of 12 points." in mixed.feedback(student)
            assert listed[student]["score"] == float(score)
        elif row["status"] == "not graded":
            assert theirs[student]["note"] == row["note"] != ""
            assert "Not graded" in mixed.feedback(student) and not listed[student]["autograded"]


def test_every_list_in_formgrader_has_the_scores_after_the_penalty(mixed):
    api, expected = mixed.formgrader(), {"ada": 8, "bo": 4, "late": 0}
    rows = api.get_notebook_submissions(LESSON, LESSON)
    assert {row["student"]: row["score"] for row in rows} == expected
    totals = {row["id"]: row["score"] for row in api.get_students()}
    assert totals == dict.fromkeys(totals, 0) | expected and "damaged" in totals
    assert api.get_student("late")["score"] == 0
    assert api.get_student_notebook_submissions("late", LESSON)[0]["score"] == 0
    assert api.get_assignment(LESSON)["average_score"] == 4
    assert api.get_notebooks(LESSON)[0]["average_score"] == 4


def test_a_button_fails_with_the_cause_when_it_did_not_do_its_job(mixed):
    formgrader = mixed.formgrader()
    for outcome, cause in [
        (formgrader.autograde(LESSON, "strayed"), "03_q_update"),
        (formgrader.autograde(LESSON, "damaged"), "cut off"),
        (formgrader.autograde(LESSON, "absent"), "Nothing has been submitted"),
        (formgrader.autograde(LESSON, "new", create=False), "not graded"),
        (formgrader.autograde("ps9", "ada"), "No assignment here matches"),
        (formgrader.generate_feedback(LESSON, "absent"), "Nothing has been submitted"),
        (formgrader.generate_assignment("ps9"), "No assignment here matches"),
    ]:
        assert not outcome["success"] and cause in outcome["log"] and "error" not in outcome
    assert formgrader.autograde(LESSON, "new")["success"] and mixed.scores()["new"] == "6"


def test_an_exporter_of_the_instructors_own_sees_todays_penalties(marked):
    (marked.root / "mine.py").write_text(
        "from nbgrader.plugins import ExportPlugin\n"
        "class Mine(ExportPlugin):\n"
        "    def export(self, book):\n"
        f"        print(book.find_submission({LESSON!r}, 'ada').late_submission_penalty)\n"
    )
    marked.submit("ada", "2027-02-17 09:00 UTC", name="timestamp.txt"), marked.qpole("grade")
    marked.late_is_zero(), marked.setting("due", f"{LESSON} = 2027-02-15")
    assert run("nbgrader", "export", "--exporter=mine.Mine", cwd=marked.root).stdout == "8.0\n"


def test_a_late_plugin_in_the_courses_folder_works_on_every_route(marked):
    (marked.root / "halving.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Half(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return score / 2\n"
    )
    line = "c.AssignLatePenalties.plugin_class = 'halving.Whole'"
    marked.edit("nbgrader_config.py", "# Late", f"{line}\n# Late")
    assert "halving.Whole" in marked.qpole("export", status=2)
    marked.edit("nbgrader_config.py", "Whole", "Half")
    marked.setting("due", f"{LESSON} = 2027-02-15")
    marked.submit("ada", "2027-02-17 09:00 UTC", name="timestamp.txt"), marked.qpole("grade")
    assert marked.scores()["ada"] == "4"
    assert marked.formgrader().get_submission(LESSON, "ada")["score"] == 4


def test_the_graders_own_trouble_is_not_the_students_result(marked, monkeypatch):
    def fails(*arguments):
        raise GraderFailed("the worker could not start")

    marked.submit("cy", notebook())
    with monkeypatch.context() as patch:
        patch.setattr(grading, "mark", fails)
        said = marked.qpole("grade", "--force", status=1)
        assert "ada: the worker could not start. That says nothing about their work" in said
        assert not marked.formgrader().autograde(LESSON, "ada")["success"]
    marked.qpole("feedback")
    assert marked.scores()["ada"] == "8" and "worker" not in marked.feedback("cy")
    assert "1 graded, 2 unchanged" in marked.qpole("grade")


def test_remarks_reach_the_instructor_and_never_the_student(marked, monkeypatch):
    def remarking(*arguments):
        marks = real(*arguments)
        marks.remarks.append("for your eyes only")
        return marks

    real = grading.mark
    monkeypatch.setattr(grading, "mark", remarking)
    marked.qpole("grade", "--force"), marked.qpole("feedback")
    assert "ada: for your eyes only" in marked.qpole("grade")
    assert "eyes only" not in marked.feedback("ada")


def test_a_change_in_any_file_means_grading_again(marked):
    for text in ("1", "2"):
        marked.submit("ada", text, name="table.csv")
        assert "1 graded, 1 unchanged" in marked.qpole("grade")
    for text in ("1", "2"):
        (marked.root / f"source/{LESSON}/given.csv").write_text(text)
        assert "2 graded, 0 unchanged" in marked.qpole("grade")
    assert marked.scores()["ada"] == "8"


def test_a_stray_copy_does_not_hold_a_submission(room):
    worse, blank = notebook(bins=wrong("bins.ends-kept")), room.filled_in()
    for student, named, other, name in [
        ("copied", notebook(), worse, f"{LESSON}-Copy1.ipynb"),
        ("worked_in_the_copy", blank, notebook(), f"{LESSON}-Copy1.ipynb"),
        ("exchange", notebook(), worse, "old try.ipynb"),
        ("unclear", notebook(), worse, "final.ipynb"),
    ]:
        room.submit(student, named), room.submit(student, other, name=name)
    room.submit("exchange", "0123", name="submission_secret.txt")
    assert f"copied: ignored {LESSON}-Copy1.ipynb" in room.qpole("grade")
    assert room.scores() == {
        "copied": "6",
        "worked_in_the_copy": "6",
        "exchange": "6",
        "unclear": "",
    }


@linux_only
@pytest.mark.parametrize("path", ["why rl?/100%25 #1", "RL [2027]"])
def test_a_course_works_under_any_path(tmp_path, path):
    init(tmp_path / "home" / path, ["02"])
    room = ClassRoom(tmp_path / "home" / path)
    source = room.root / "source" / LESSON
    (source / ".ipynb_checkpoints").mkdir(), (source / "table.csv").touch()
    shutil.copy(source / f"{LESSON}.ipynb", source / ".ipynb_checkpoints")
    room.submit("ada", notebook())
    run("nbgrader", "autograde", LESSON, cwd=room.root)
    assert room.scores() == {"ada": "6"}
    [listed] = room.formgrader().get_assignments()
    assert (listed["num_submissions"], listed["average_score"]) == (1, 6)
    assert os.listdir(tmp_path / "home") == [path.partition("/")[0]]
    assert (room.root / "gradebook.db").exists()
    assert set(os.listdir(room.root / "release" / LESSON)) == {f"{LESSON}.ipynb", "table.csv"}


@linux_only
def test_a_round_through_nbgraders_exchange(room, tmp_path):
    (exchange := tmp_path / "exchange").mkdir(), (home := tmp_path / "home").mkdir()
    shared = (
        f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
        'c.Exchange.timezone = "America/Los_Angeles"\n'
    )
    room.edit("nbgrader_config.py", "# Late", f"{shared}# Late")
    (home / "nbgrader_config.py").write_text(f"{shared}c.CourseDirectory.course_id = 'course'\n")
    room.edit(f"source/{LESSON}/{LESSON}.ipynb", "From numbers to rows", "My own title")
    formgrader = room.formgrader()
    assert formgrader.release_assignment(LESSON)["success"]

    run("nbgrader", "fetch_assignment", LESSON, cwd=home)
    assert "My own title" in (work := home / LESSON / f"{LESSON}.ipynb").read_text("utf-8")
    work.write_bytes(as_bytes(notebook(question_rows="Words")))
    work.with_stem(f"{LESSON}-Copy1").write_bytes(as_bytes(notebook(bins="bins = None")))
    run("nbgrader", "submit", LESSON, cwd=home)

    assert formgrader.collect(LESSON)["success"] and "1 graded" in room.qpole("grade")
    [student] = room.scores()
    assert not formgrader.release_feedback(LESSON)["success"]
    room.qpole("feedback"), room.mark_by_hand(student, "question-rows", 2)
    assert formgrader.release_feedback(LESSON)["success"]
    room.submit("by_mail", notebook()), room.qpole("feedback")
    outcome = formgrader.release_feedback(LESSON)
    assert (
        not outcome["success"] and "exchange: by_mail" in outcome["log"] and "error" not in outcome
    )
    run("nbgrader", "fetch_feedback", LESSON, cwd=home)
    [page] = home.glob(f"{LESSON}/feedback/*/{LESSON}.html")
    assert "8 of 9 points." in page.read_text("utf-8")


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_formgrader_in_a_browser(mixed, tmp_path):
    def press(row, icon):
        page.locator("tr", has_text=row).locator(f".glyphicon-{icon}").click()
        text = page.locator(".modal:visible").inner_text()
        page.reload()
        return text

    with mixed.source() as book:
        book.cells.append(question_cell("question-new", 1))
    with lab(mixed.root, tmp_path, command=("-m", "jupyterlab")) as (page, address):
        page.goto(address("/formgrader"))
        said = press(LESSON, "education")
        assert "Successfully" in said and "added question-new" in said

        mixed.edit("qpole.toml", "2027-02-15", "2027-02-14")  # an earlier edit than the next
        page.locator("tr", has_text=LESSON).locator(".glyphicon-pencil").click()
        page.locator(".modal-duedate").fill("2027-02-16T12:00")
        with page.expect_response(f"**/api/assignment/{LESSON}"):
            page.locator(".modal .save").click()

        page.goto(address(f"/formgrader/manage_submissions/{LESSON}"))
        said = press("strayed", "flash")
        assert "error autograding" in said and "03_q_update" in said and "Traceback" not in said
        assert "Successfully autograded" in press("late", "flash")
        assert "0 / 10" in page.locator("tr", has_text="late").inner_text()
        assert "Successfully" in press("late", "comment")
        assert "0 of 10 points." in mixed.feedback("late")

        assert mixed.formgrader().autograde(LESSON, "bo")["success"]
        with mixed.gradebook() as book:
            marking = book.find_submission_notebook(LESSON, LESSON, "bo").id
        page.goto(address(f"/formgrader/submissions/{marking}/"))
        page.wait_for_function("window.formgrader?.grades?.loaded")
        with page.expect_response("**/api/grade/*"):
            page.locator("#question-rows").fill("3"), page.keyboard.press("Tab")
    rows = mixed.exported()
    assert rows["bo"]["score"] == "7" and "late by 20:00:00" in rows["late"]["note"]
