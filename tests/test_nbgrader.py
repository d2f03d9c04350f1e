"""Through nbgrader's own commands."""

import shutil

import pytest

from qpole.classroom.setup import init
from tests.classes import FULL, LESSON, ClassRoom, as_bytes, notebook, run, with_cell, wrong
from tests.kit import LESSONS, lesson_file, solution_file

# A kernel for each notebook is slow, so one lesson stands for each kind of answer cell.
THROUGH_STOCK = ["02_discretize", "06_environment", "09_debugging", "10_capstone", "13_dyna"]
NOISY = """
import sys, warnings
def bins(low, high, num):
    print("hello", file=sys.stderr), warnings.warn("careful")
    return np.linspace(low, high, num + 1)[1:-1]
"""
# Right on the practice inputs, and on no others.
BY_HEART = """
from qpole.exercises.discretize import BINS
KNOWN = [case.arguments["low"] for case in BINS.cases_for(0)]
def bins(low, high, num):
    return np.linspace(low, high, num + 1)[1:-1] if low in KNOWN else []
"""


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """The same submissions, graded by stock nbgrader and by a course as `init` makes it."""
    safe = tmp_path_factory.mktemp("twins") / "safe"
    init(safe)
    room = ClassRoom(safe)
    for lesson in LESSONS:
        room.submit("solved", solution_file(lesson).read_bytes(), lesson)
        room.submit("untouched", lesson_file(lesson).read_bytes(), lesson)
    room.submit("noisy", notebook(bins=NOISY))
    room.submit("by_heart", notebook(bins=BY_HEART))
    room.submit(
        "once", notebook("03_q_update", td_target=wrong("td_target.no-discount")), "03_q_update"
    )
    room.submit(
        "partly",
        notebook("10_capstone", my_recipe="my_recipe = Recipe(mirror=True)"),
        "10_capstone",
    )
    stock = shutil.copytree(safe, safe.with_name("stock"))
    (stock / "nbgrader_config.py").write_text("c = get_config()\n")
    for lesson in set(LESSONS) - set(THROUGH_STOCK):
        shutil.rmtree(stock / "submitted/solved" / lesson)
        shutil.rmtree(stock / "submitted/untouched" / lesson)
    for root in (stock, safe):
        run("nbgrader", "autograde", "*", cwd=root)
    return {"stock": ClassRoom(stock), "safe": room}


@pytest.mark.parametrize(
    ("route", "lesson"),
    [("safe", lesson) for lesson in LESSONS] + [("stock", lesson) for lesson in THROUGH_STOCK],
)
def test_the_solution_gets_every_point_and_the_untouched_notebook_none(twins, route, lesson):
    with twins[route].gradebook() as book:
        solved = book.find_submission(lesson, "solved")
        assert solved.code_score == solved.max_code_score > 0 and solved.needs_manual_grade
        untouched = book.find_submission(lesson, "untouched")
        assert untouched.score == 0 and not untouched.needs_manual_grade


@pytest.mark.parametrize("route", ["stock", "safe"])
def test_both_routes_give_the_same_scores(twins, route):
    room = twins[route]
    assert room.points("noisy") == FULL
    assert room.points("by_heart") == FULL | {"bins": 0}
    expected = {"discounted_return": 1, "make_q_table": 1, "td_target": 0, "update_q_table": 2}
    assert room.points("once", "03_q_update") == expected
    assert room.points("partly", "10_capstone") == {"my_recipe": 2}


def test_stock_nbgrader_runs_no_demonstration(twins):
    graded = twins["stock"].root / "autograded/solved/06_environment/06_environment.ipynb"
    assert "Environment: passed" in graded.read_text("utf-8")
    assert "image/png" not in graded.read_text("utf-8")


@pytest.mark.parametrize("route", ["stock", "safe"])
def test_nbgraders_own_feedback_works_and_shows_no_grading_input(twins, route):
    room = twins[route]
    run("nbgrader", "generate_feedback", LESSON, "--student", "by_heart", cwd=room.root)
    page = room.feedback("by_heart")
    assert "It passes the practice inputs" in page and "Tried" not in page
    assert (room.root / ".qpole/secret").read_text() not in page


def test_validate(twins):
    root = twins["safe"].root
    assert (
        "Success" in run("nbgrader", "validate", f"source/{LESSON}/{LESSON}.ipynb", cwd=root).stdout
    )
    released = run("nbgrader", "validate", f"release/{LESSON}/{LESSON}.ipynb", cwd=root).stdout
    assert "bins is not written yet" in released


def test_the_secret_is_not_released(twins):
    assert [p.name for p in (twins["safe"].root / "release" / LESSON).iterdir()] == [
        f"{LESSON}.ipynb"
    ]


def test_plain_autograde_takes_the_safe_path(room):
    meddling = with_cell(notebook(), f"open({str(room.root / 'left')!r}, 'w')", "bins")
    room.submit("ada", b"\xef\xbb\xbf" + as_bytes(meddling), name="mine (1).ipynb")
    run("nbgrader", "autograde", LESSON, cwd=room.root)
    assert room.points("ada") == FULL and not (room.root / "left").exists()
