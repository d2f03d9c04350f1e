"""A course that format 2 made opens whole, and regrades alike.

The archive was made by commit 0ae5afd, with synthetic students, and must never be made again. Its
CSV files are that commit's own exports. It has changed points, imported marks, a cleared mark, late
work from Canvas, groups and an extension from Moodle, a lesson of the instructor's own, and a
marker's file that has not been imported yet.
"""

import pytest

from tests.classes import notebook, unpacked_course
from tests.marking import mark_of


@pytest.fixture
def old(tmp_path):
    return unpacked_course("format_2", tmp_path)


def test_it_exports_alike_before_and_after_a_regrade(old):
    def exported(*command):
        old.qpole(*command, "-o", "now.csv")
        return (old.root / "now.csv").read_bytes()

    assert exported("export") == (old.root / "grades.csv").read_bytes()
    assert exported("log") == (old.root / "marks-log.csv").read_bytes()
    assert "7 graded, 0 unchanged, 0 not graded" in old.qpole("grade", "--force")
    assert exported("export") == (old.root / "grades.csv").read_bytes()
    assert exported("export", "--by-question") == (old.root / "by-question.csv").read_bytes()


def test_its_term_goes_on(old):
    assert "1 mark imported" in old.qpole("import-marks", "marks-Ben.json")
    assert mark_of(old, "bo") == (2, "Say more.")
    old.submit("di", notebook(question_rows="First thoughts."))
    old.qpole("grade", "02", "--student", "di")
    assert mark_of(old, "di") == (4, "A fair start.")
    said = old.qpole("feedback", "02")
    assert "canvas.zip, for 4 submissions" in said and "no final score" not in said
    assert old.feedback("ada").count("✓ Earned") == 2 and "Well put." in old.feedback("ada")
