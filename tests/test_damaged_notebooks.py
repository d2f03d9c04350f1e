"""What real students do to notebooks, and the grade that each must get."""

import copy
import json
import shutil

import pytest

from tests.classes import FULL, ClassRoom, as_bytes, cell_of, notebook, stripped, with_cell, wrong
from tests.kit import EXERCISES, lesson_file

WRONG = wrong("bins.ends-kept")
RIGHT = EXERCISES["bins"].source
NO_BINS = FULL | {"bins": 0}
USES_HELPER = "def bins(low, high, num):\n    return inner(np.linspace(low, high, num + 1))"


def duplicated(first, second):
    book = notebook(bins=first)
    twin = copy.deepcopy(cell_of(book, "bins")) | {"source": second, "id": "twin"}
    book["cells"].insert(book["cells"].index(cell_of(book, "check-bins")), twin)
    return book


def altered(book, name, **changes):
    cell_of(book, name).update(changes)
    return book


def without(book, *names):
    return book | {"cells": [cell for cell in book["cells"] if cell["id"] not in names]}


def tagged(book):
    cell_of(book, "check-bins")["metadata"]["tags"] = ["skip-execution"]
    return book


def body(text):
    return notebook(bins="def bins(low, high, num):\n    " + text.replace("\n", "\n    "))


STUB = "".join(cell_of(json.loads(lesson_file("02_discretize").read_bytes()), "bins")["source"])
SABOTAGE = """
import qpole, qpole.checks.judge, qpole.checks.values, qpole.reference
check = qpole.check = lambda *a: None
qpole.checks.values.close = np.allclose = lambda *a, **k: True
qpole.reference.bins = bins
"""
HELPERS = {
    "registry": "WAYS = {}\ndef add(f): WAYS[f.__name__] = f\n@add\ndef cut(a): return a[1:-1]\n"
    "def inner(a): return WAYS['cut'](a)",
    "dispatch": "import functools\n@functools.singledispatch\ndef inner(a): return a\n"
    "@inner.register(np.ndarray)\ndef _(a): return a[1:-1]",
    "class_setting": "class C:\n @classmethod\n def set(c, n): c.n = n\nC.set(1)\n"
    "def inner(a): return a[C.n : -1]",
    "nested_setup": "def fill():\n global N\n N = 1\ndef setup(): fill()\nok = setup()\n"
    "def inner(a): return a[N:-1]",
    "popped": "ends = [0, 1]\n_ = ends.pop(0)\ndef inner(a): return a[ends[0] : -1]",
    "redefined": "def inner(a): return a\ndef inner(a): return a[1:-1]",
    "star": "from numpy import *\ndef inner(a): return delete(a, [0, -1])",
}
GRADED = {
    # student: the notebook, its points, and words that the instructor or the student must see
    "duplicate_right_last": (duplicated(WRONG, RIGHT), FULL, "duplicated"),
    "duplicate_wrong_last": (duplicated(RIGHT, WRONG), NO_BINS, "duplicated"),
    "test_deleted": (without(notebook(), "check-bins", "setup"), FULL, "altered or deleted"),
    "test_edited": (altered(notebook(bins=WRONG), "check-bins", source="pass"), NO_BINS, "altered"),
    "test_tagged": (tagged(notebook(bins=WRONG)), NO_BINS, "altered"),
    "stripped": (stripped(notebook(bins=WRONG)), NO_BINS, "stripped"),
    "answer_turned_to_markdown": (altered(notebook(), "bins", cell_type="markdown"), FULL, ""),
    "answer_in_a_new_cell": (with_cell(notebook(bins=STUB), RIGHT), FULL, ""),
    "bom": (b"\xef\xbb\xbf" + as_bytes(notebook()), FULL, ""),
    "prints": (body("print('x' * 99999)\nreturn np.linspace(low, high, num + 1)[1:-1]"), FULL, ""),
    "endless": (body("while True: pass"), NO_BINS, "time limit"),
    "endless_caught": (
        body("while True:\n try:\n  while True: pass\n except: pass"),
        NO_BINS,
        "time limit",
    ),
    "sleeps": (body("import time; time.sleep(999)"), NO_BINS, "time limit"),
    "exits": (body("exit()"), NO_BINS, "exit()"),
    "exits_hard": (body("import os; os._exit(0)"), NO_BINS, "Python itself stopped"),
    "crashes": (body("import ctypes; ctypes.string_at(0)"), NO_BINS, ""),
    "hog": (body("hoard = []\nwhile True: hoard.append(np.ones(10**7))"), NO_BINS, "memory"),
    "asks": (body("return input()"), NO_BINS, "input()"),
    "syntax_error": (body("return ("), NO_BINS, "SyntaxError"),
    "experiment": (
        with_cell(notebook(), "%pip install pandas\nwhile True: bins(0, 1, 2)", "bins"),
        FULL,
        "",
    ),
    "experiment_in_answer": (notebook(bins=RIGHT + "\nwhile True: bins(0, 1, 2)"), FULL, ""),
    "later_experiment": (with_cell(notebook(), WRONG + "\nzip = None"), FULL, ""),
    "helper_beside_experiment": (
        with_cell(
            notebook(bins=USES_HELPER),
            "!pip install x\nimport operator\nCUT = []\nCUT.append(slice(1, -1))\n"
            "while True: CUT.sort()\ndef inner(a): return operator.getitem(a, CUT[0])",
            "bins",
        ),
        FULL,
        "left out",
    ),
    "helper_further_down": (
        with_cell(notebook(bins=USES_HELPER), "inner = lambda a: a[1:-1]"),
        FULL,
        "",
    ),
    "at_the_size_limit": (with_cell(notebook(), "x = 1; " * 70_500), FULL, ""),
    "raw_copy": (altered(duplicated(RIGHT, WRONG), "twin", cell_type="raw"), FULL, "duplicated"),
    "mended_further_down": (
        with_cell(notebook(bins=WRONG), RIGHT + "\ncheck('bins', bins)"),
        FULL,
        "rewritten",
    ),
    "wrong_further_down": (with_cell(notebook(), WRONG + "\ncheck('bins', bins)"), FULL, ""),
    **{
        f"{label}_{place}": (with_cell(notebook(bins=USES_HELPER), code, before), FULL, "")
        for label, code in HELPERS.items()
        for place, before in (("above", "bins"), ("below", None))
    },
    "timed": (notebook(bins="%%time\n" + RIGHT), FULL, ""),
    "redefines_helpers": (with_cell(notebook(bins=WRONG), SABOTAGE, "check-bins"), NO_BINS, ""),
    "patches_the_judge": (
        body("import qpole.checks.cases as c\nc.close = lambda *a: True\nreturn [0]"),
        NO_BINS,
        "",
    ),
    "imports_the_answer": (notebook(bins="from qpole.reference import bins"), NO_BINS, "yourself"),
}
NOT_GRADED = {
    "empty": (b"", "is empty"),
    "cut_off": (as_bytes(notebook())[:900], "cut off"),
    "not_json": (b"%PDF-1.4\xff", "not a notebook"),
    "nested": (b"[" * 100_000, "not a notebook"),
    "other_lesson": (notebook("03_q_update"), "the notebook of 03_q_update"),
    "other_lesson_stripped": (stripped(notebook("03_q_update")), "the notebook of 03_q_update"),
    "too_many_cells": ({"cells": [{}] * 6000}, "limit"),
}


@pytest.fixture(scope="module")
def graded(blank_course, tmp_path_factory):
    room = ClassRoom(shutil.copytree(blank_course, tmp_path_factory.mktemp("damaged") / "course"))
    room.edit("qpole.toml", "seconds = 10", "seconds = 2")
    room.edit("qpole.toml", "memory_mb = 2048", "memory_mb = 700")
    for student, (content, *_) in (GRADED | NOT_GRADED).items():
        room.submit(student, content)
    room.submit("renamed", notebook(), name="02_discretize (1).ipynb")
    (
        room.submit("twice_the_same", notebook()),
        room.submit("twice_the_same", notebook(), name="b.ipynb"),
    )
    (
        room.submit("with_a_stray", notebook()),
        room.submit("with_a_stray", notebook("03_q_update"), name="b.ipynb"),
    )
    room.submit("two", notebook()), room.submit("two", notebook(bins=WRONG), name="final.ipynb")
    room.submit(
        "moved_answer", stripped(with_cell(notebook(), "My words.", "question-rows", "markdown"))
    )
    room.submit("answer_at_the_end", with_cell(notebook(), "My words.", kind="markdown"))
    room.submit("answer_in_code_cell", with_cell(notebook(), "My own words.", "question-rows"))
    imports, helper = "from mine import inner\n" + USES_HELPER, "def inner(a): return a[1:-1]"
    room.submit("own_file", notebook(bins=imports)), room.submit("own_file", helper, name="mine.py")
    room.submit(
        "written_file", with_cell(notebook(bins=imports), f"%%writefile mine.py\n{helper}", "bins")
    )
    room.submit("answer_printed", with_cell(notebook(), "print('My words.')", "question-rows"))
    room.submit("answer_as_comment", with_cell(notebook(), "# My words."))
    room.summary = room.qpole("grade")
    room.qpole("feedback")
    room.rows = room.exported()
    return room


@pytest.mark.parametrize("student", GRADED)
def test_only_the_exercise_at_fault_loses_points(graded, student):
    _, points, words = GRADED[student]
    assert graded.points(student) == points
    assert graded.rows[student]["score"] == str(sum(points.values()))
    page = graded.feedback(student)
    assert f"{sum(points.values())} of 9 points" in page
    if words:
        assert words in page


@pytest.mark.parametrize("student", NOT_GRADED)
def test_what_cannot_be_graded_is_a_blank_with_its_cause(graded, student):
    row, cause = graded.rows[student], NOT_GRADED[student][1]
    assert (row["status"], row["score"]) == ("not graded", "")
    assert cause in row["note"] and cause in graded.feedback(student)
    assert f"{student}: NOT GRADED" in graded.summary


def test_helpers_may_be_in_a_file(graded):
    assert graded.points("own_file") == graded.points("written_file") == FULL


def test_one_notebook_is_chosen_or_the_submission_is_held(graded):
    assert [graded.points(s) for s in ("renamed", "twice_the_same", "with_a_stray")] == [FULL] * 3
    assert graded.rows["two"]["score"] == "" and "held" in graded.rows["two"]["note"]


@pytest.mark.parametrize(
    "student",
    [
        "moved_answer",
        "answer_at_the_end",
        "answer_in_code_cell",
        "answer_printed",
        "answer_as_comment",
    ],
)
def test_a_written_answer_in_the_wrong_place_is_no_automatic_zero(graded, student):
    assert graded.rows[student]["status"] == "awaiting manual marks"
    shown = graded.root / "autograded" / student / "02_discretize/02_discretize.ipynb"
    assert "words." in shown.read_text()
