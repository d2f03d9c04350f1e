"""Collecting, whatever the LMS: folders, attempts, students' files, limits and interruptions."""

import errno
import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from qpole.classroom.collecting import delivery, filing, unpacking
from qpole.classroom.course import Course
from tests.classes import (
    LESSON,
    as_bytes,
    exercise_cells,
    notebook,
    own_notebook,
    with_cell,
    zipped,
)
from tests.downloads import (
    GOOD,
    POOR,
    WRITTEN,
    collect,
    export,
    filed,
    kept,
    receipts,
    roster,
    scores,
    students,
    uploaded,
    zip_of,
)

BOOK = f"{LESSON}.ipynb"


def test_no_attempt_is_lost_and_an_old_zip_does_not_undo_a_new_one(room):
    first, second = {"a_1_10_x.ipynb": GOOD}, {"a_1_20_x.ipynb": POOR}
    collect(room, first)
    assert "1 unchanged" in collect(room, first) and kept(room) == []
    assert "1 resubmitted" in collect(room, second) and kept(room) == [as_bytes(GOOD)]
    assert "earlier attempt" in collect(room, first) and kept(room) == [as_bytes(GOOD)]
    assert filed(room, "1") == {BOOK: as_bytes(POOR)}


def test_another_assignments_download_replaces_nothing(room):
    other = notebook("03_q_update")
    collect(room, {"a_1_10_x.ipynb": GOOD, "b_2_11_x.ipynb": GOOD, "c_3_12_x.ipynb": other})
    said = collect(room, {"a_1_20_x.ipynb": other, "b_2_21_x.ipynb": other}, status=2)
    assert "another assignment's" in said and filed(room, "1") == {BOOK: as_bytes(GOOD)}


def test_what_is_no_download_replaces_nothing(room, tmp_path):
    collect(room, {"a_1_10_x.ipynb": GOOD}), room.qpole("grade"), room.qpole("feedback")
    before = state(room)
    workbook = zipped(tmp_path / "class.xlsx", {"xl/workbook.xml": "", "docProps/app.xml": ""})
    for path in ("source", "release", "autograded", "submitted/1", f"feedback/{LESSON}-canvas.zip"):
        assert "course's own" in room.qpole("collect", LESSON, path, status=2)
    assert "no notebook" in room.qpole("collect", LESSON, workbook, status=2)
    assert state(room) == before


def test_a_plain_folder_in_any_of_the_usual_layouts(room, tmp_path):
    files = {
        "ada.ipynb": GOOD,
        f"bo_2027_{LESSON} (1).ipynb": POOR,
        "cy/hw_2027_1_final.ipynb": GOOD,
        "cy/.ipynb_checkpoints/work-checkpoint.ipynb": POOR,
        f"di/{LESSON}/{LESSON}.ipynb": POOR,
        "di/03_q_update/03_q_update.ipynb": notebook("03_q_update"),
    }
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(as_bytes(content))
    room.qpole("collect", "2", tmp_path / "in")
    expected = {"ada": GOOD, "bo_2027": POOR, "cy": GOOD, "di": POOR}
    assert {s: filed(room, s) for s in students(room)} == {
        student: {BOOK: as_bytes(book)} for student, book in expected.items()
    }
    assert "4 unchanged" in collect(room, {f"class/{name}": c for name, c in files.items()})


@pytest.mark.parametrize(
    "name",
    [
        "Lab 2/King, Ada{}(aking)/Submission attachment(s)/work.ipynb",
        "assignment_77_export/submission_2049581{}/work.ipynb",
        "King_Ada_aking_1234{}/work.ipynb",
        "Ada King{} - work.ipynb",
        "aking{} 2027-02-15 21.05/work.ipynb",
        "ada{}_20270215_2105_work.ipynb",
    ],
)
def test_an_unknown_layout_is_refused_and_invents_nobody(room, name):
    said = collect(room, {name.format(n): GOOD for n in (1, 2)}, status=2)
    assert "ID" in said and not students(room) and not (room.root / "submitted").exists()


def test_a_download_with_nobody_from_the_roster_is_refused(room):
    roster(room, "id,name\nada,Ada King\nbo,Bo Chen\n")
    assert "None of the 2" in collect(
        room, {"north/a.ipynb": GOOD, "south/a.ipynb": GOOD}, status=2
    )
    said = collect(room, {"Ada King/a.ipynb": GOOD, "BO.ipynb": GOOD, "cy.ipynb": GOOD})
    assert "cy was not on the roster" in said and set(receipts(room)) == {"ada", "bo", "cy"}


def test_sub_folders_and_names_are_kept_and_a_zip_with_the_notebook_is_unpacked(room):
    project = {
        "work.ipynb": GOOD,
        "tools/__init__.py": "",
        "tools/grid.py": "",
        "data/a b.csv": "1",
    }
    inner = {f"my project/{name}": content for name, content in project.items()}
    inner |= {"__MACOSX/my project/._work.ipynb": "", "my project/timestamp.txt": "1999-01-01"}
    data = zip_of({"table.csv": "1"})
    files = {f"A A_1_assignsubmission_file/{name}": c for name, c in project.items()}
    files["B B_2_assignsubmission_file/project.zip"] = zip_of(inner)
    files["B B_2_assignsubmission_file/data.zip"] = data
    collect(room, files)
    names = {BOOK, "tools/__init__.py", "tools/grid.py", "data/a b.csv"}
    assert set(filed(room, "a_a")) == names
    assert set(filed(room, "b_b")) == names | {"data.zip", "uploaded-timestamp.txt"}
    assert filed(room, "b_b")["data.zip"] == data
    assert (
        "project.zip/my project/work.ipynb -> b_b: new" in (room.root / "collected.log").read_text()
    )


def test_a_students_zip_stays_within_the_limits(room, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_PER_STUDENT", 200_000)
    inner = {"work.ipynb": GOOD, "../../out.py": "", "big.csv": "0" * 200_000, "A": "", "a/b": ""}
    said = collect(room, {"a_1_1_x.zip": zip_of(inner), "b_2_2_x.zip": "no zip"}, status=1)
    assert said.count("REFUSED") == 3 and set(filed(room, "1")) == {BOOK, "A", "1-a/b"}
    assert not list(room.root.parent.rglob("out.py"))


@pytest.mark.parametrize(
    ("code", "sent", "expected"),
    [
        ("import helpers", ["helpers-1.py"], ["helpers.py"]),
        ("%run helpers-1.py", ["helpers-1.py"], ["helpers-1.py"]),
        ("import helpers", ["helpers.py", "helpers-1.py"], ["helpers.py", "helpers-1.py"]),
        ("open('table.csv')", ["table-2.csv"], ["table.csv"]),
        ("open('table-2.csv')", ["table-2-1.csv"], ["table-2.csv"]),
        ("open(f'run-{n}.csv')", ["run-1.csv", "run-2.csv"], ["run-1.csv", "run-2.csv"]),
    ],
)
def test_a_file_that_canvas_numbered_gets_its_name_back(room, code, sent, expected):
    files = {f"a_1_{n}_{name}": "" for n, name in enumerate(sent, 20)}
    collect(room, files | {"a_1_10_work-1.ipynb": with_cell(notebook(), code)})
    assert set(filed(room, "1")) == {BOOK, *expected}


def test_a_resubmission_that_only_renames_a_file_is_taken(room):
    collect(room, {"ada/a.ipynb": GOOD, "ada/helper.py": "x = 1"})
    assert "1 resubmitted" in collect(room, {"ada/a.ipynb": GOOD, "ada/helpers.py": "x = 1"})
    assert set(filed(room, "ada")) == {BOOK, "helpers.py"}


def test_entries_that_escape_or_pass_a_limit_are_refused_and_the_rest_taken(room, monkeypatch):
    monkeypatch.setattr(delivery, "MAX_BYTES", 100_000)
    link = zipfile.ZipInfo("c_3_3_x.ipynb")
    link.external_attr = 0o120777 << 16
    files = {
        "../out.ipynb": GOOD,
        "/abs.ipynb": GOOD,
        "a\\..\\..\\b.ipynb": GOOD,
        link: "/somewhere",
    }
    said = collect(room, files | {"a_1_1_x.ipynb": GOOD, "b_2_2_x.ipynb": " " * 200_000}, status=1)
    assert said.count("REFUSED") == 5
    assert scores(room) == {"1": "6", "2": "", "3": ""} and "larger" in room.exported()["2"]["note"]
    assert not list(room.root.parent.rglob("out.ipynb"))


def test_a_good_file_can_be_collected_again_after_a_damaged_one(room):
    collect(room, {"submissions/ada.ipynb": GOOD})
    collect(room, {"submissions/ada.ipynb": "{"})
    assert scores(room) == {"ada": ""}
    collect(room, {"submissions/ada.ipynb": GOOD})
    assert filed(room, "ada") == {BOOK: as_bytes(GOOD)}


def test_a_cut_off_zip_is_refused(room, tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    assert "cut off" in room.qpole("collect", LESSON, tmp_path / "cut.zip", status=2)


def test_a_receipt_of_format_1_is_read_and_a_newer_one_is_refused(room):
    collect(room, {"a_1_10_x.ipynb": GOOD})
    path = room.root / f".qpole/receipts/{LESSON}/1.json"
    first = {"source": "canvas", "key": "1", "order": 10, "earlier": [None]}
    path.write_text(json.dumps(first | {"digest": receipts(room)["1"].digest}))
    assert "1 unchanged" in collect(room, {"a_1_10_x.ipynb": GOOD})
    path.write_text('{"format": 99, "teammates": 3}')
    assert "newer version" in room.qpole("export", status=2)


def test_an_instructors_own_assignment_of_several_notebooks(room):
    for name, factor in (("p1", 2), ("p2", 3)):
        room.write_source("hw", name, own_notebook(exercise_cells(name, factor)))
    room.qpole("release", "hw")
    one = room.filled_in("hw", "p1", p1="def p1(x): return 2 * x")
    two = room.filled_in("hw", "p2", p2="def p2(x): return 3 * x")
    collect(room, {"kingada_1_5_p1-1.ipynb": one, "kingada_1_6_second.ipynb": two}, lesson="hw")
    collect(room, {"hwang/p1.ipynb": one, "hwang/p2.ipynb": two}, lesson="hw")
    collect(room, {"bo_p1.ipynb": one, "bo-p2.ipynb": two}, lesson="hw")
    assert scores(room, "hw") == {"1": "2", "hwang": "2", "bo": "2"}
    export(room, "Student,ID,Section,HW 2 (8),HW (7)\nPoints Possible,,,1,10\nAda King,1,A,,\n")
    assert uploaded(room) == [["Student", "ID", "Section", "HW (7)"], ["Ada King", "1", "A", "10"]]


def state(room):
    """Each student's files, with the receipt that is read with them."""
    return {student: (filed(room, student), r) for student, r in receipts(room).items()}


def fail_at(monkeypatch, step, failure):
    """Call `failure` in place of the `step`th write or move. A write leaves half of its file."""
    steps = iter(range(10**6))
    write, move = Path.write_bytes, shutil.move

    def write_bytes(path, content):
        if next(steps) == step:
            write(path, content[: len(content) // 2])
            failure()
        return write(path, content)

    def moved(source, target):
        if next(steps) == step:
            failure()
        return move(source, target)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    monkeypatch.setattr(shutil, "move", moved)


def disk_is_full():
    raise OSError(errno.ENOSPC, "No space left on device")


FIRST = {"a_1_10_x.ipynb": GOOD, "a_1_11_tools.py": "x = 1"}
SECOND = {"a_LATE_1_20_x.ipynb": POOR, "a_LATE_1_21_tools.py": "x = 2"}


def test_a_full_disk_at_any_step_replaces_nothing(room, monkeypatch):
    collect(room, FIRST)
    before = state(room)
    for step in range(9):
        with monkeypatch.context() as patch:
            fail_at(patch, step, disk_is_full)
            assert "disk is full" in collect(room, SECOND, status=2)
        assert state(room) == before and kept(room) == []
    collect(room, SECOND)
    assert filed(room, "1")["tools.py"] == b"x = 2" and kept(room) == [as_bytes(GOOD)]


def killed_at(room, monkeypatch, step, files):
    """Collect in a process that dies without cleaning up. Return whether it got that far."""
    download = zipped(room.root.parent / "in.zip", files)
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    try:
        fail_at(monkeypatch, step, lambda: os._exit(9))
        room.qpole("collect", LESSON, download)
    finally:
        os._exit(0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_step_replaces_nothing(room, monkeypatch):
    collect(room, FIRST)
    before, step = state(room), 0
    while killed_at(room, monkeypatch, step, SECOND):
        assert state(room) in (before, {})  # never one attempt's files with another's receipt
        filing.undo_unfinished(Course(room.root))
        assert state(room) == before and kept(room) == []
        step += 1
    assert step > 5 and receipts(room)["1"].late and kept(room) == [as_bytes(GOOD)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_while_names_are_revealed_loses_no_mark(room, monkeypatch):
    collect(room, {"anon_aB3dE_10_x.ipynb": WRITTEN})
    room.qpole("grade"), room.mark_by_hand("anonymous-aB3dE", "question-rows", 2)
    step = 0
    while killed_at(room, monkeypatch, step, {"a_1_10_x.ipynb": WRITTEN}):
        assert [row["score"] for row in room.exported().values() if row["score"]] == ["8"]
        step += 1
        if "1" in receipts(room):
            break
    collect(room, {"a_1_10_x.ipynb": WRITTEN})
    assert step > 3 and room.exported()["1"]["score"] == "8"
