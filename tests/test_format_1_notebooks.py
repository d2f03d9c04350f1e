"""Notebooks that format 1 handed out still grade, against today's lessons.

The archive holds the ten lessons of commit 1ba0d19, with its reference's code as the answers and
the written questions left blank. It must never be made again.
"""

import sys
import tarfile
from functools import partial
from pathlib import Path

import pytest

from qpole.grader.batch import run_batch
from qpole.grader.marking import mark
from qpole.grader.protocol import Limits
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template
from tests.kit import CURRICULUM


@pytest.fixture(scope="module")
def notebooks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    with tarfile.open(Path(__file__).parent / "fixtures/format_1_notebooks.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    paths = sorted(folder.iterdir())
    assert len(paths) == 10
    return [StudentNotebook.read(Template.of_kit(CURRICULUM, p.stem), p, folder) for p in paths]


def test_every_answer_still_passes(notebooks):
    confined, passed = sys.platform == "linux", 0
    for work, marks in run_batch(
        notebooks, partial(mark, seeds={}), Limits(), confined, Path("/x")
    ):
        asked = {cell.grade_id for cell in work.cells}
        credits = [verdict.credit for name, verdict in marks.verdicts.items() if name in asked]
        assert set(credits) == {1}, work.template.name
        passed += len(credits)
    assert passed == 28


def test_the_earlier_wording_is_not_taken_for_the_students(notebooks):
    for work in notebooks:
        answered = {cell for cells in work.answers.values() for cell in cells}
        assert answered | work.untouched == set(work.cells)
        for question in (cell for cell in work.template.answers if cell.kind == "markdown"):
            assert not work.answers[question] and not work.is_lost(question)
