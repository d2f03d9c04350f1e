"""The generated notebooks are current, give nothing away, and run."""

import json
import re

import nbformat
import pytest

from qpole.authoring.scripts import executed, solved_notebook, student_notebook
from qpole.grader.template import RELEASED
from tests.kit import CURRICULUM, HOME, LESSONS, lesson_file, solution_file
from tests.long.release import cells_of

STALE = "run `qpole build`"
pytestmark = pytest.mark.parametrize("lesson", LESSONS)


def text_of(notebook):
    return [(cell.id, cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]


def outputs_of(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def test_the_notebooks_are_what_the_script_generates(lesson):
    solved = solved_notebook(CURRICULUM, lesson)
    assert text_of(nbformat.read(solution_file(lesson), 4)) == text_of(solved), STALE
    assert nbformat.read(lesson_file(lesson), 4) == student_notebook(solved), STALE


def test_the_grader_will_know_these_cells_in_later_versions(lesson):
    released = json.loads((HOME / RELEASED).read_bytes())[lesson]
    assert cells_of(lesson).items() <= released.items(), "run `python -m tests.long.release`"


def test_no_answer_text_reaches_the_student(lesson):
    released = nbformat.read(lesson_file(lesson), 4)
    code = {line.strip() for cell in released.cells for line in cell.source.splitlines()}
    answers = "\n".join(
        "".join(re.findall(r"(?s)BEGIN SOLUTION(.*?)END SOLUTION", cell.source))
        or cell.source * cell.id.startswith(("why-", "question-"))
        for cell in solved_notebook(CURRICULUM, lesson).cells
        if cell.id != "why-evidence"
    )
    telling = {line.strip() for line in answers.splitlines() if len(line.strip()) > 24}
    assert len(telling) > 5 and not telling & code
    assert not outputs_of(released)


def test_a_lesson_has_all_its_parts(lesson):
    cells = solved_notebook(CURRICULUM, lesson).cells
    assert "By the end you can" in cells[0].source and cells[-1].source.startswith("## Recap")
    assert {f"why-{exercise.id}" for exercise in LESSONS[lesson]} <= {cell.id for cell in cells}
    checks = [cell.id for cell in cells if cell.id.startswith("check-")]
    assert checks == [f"check-{exercise.id}" for exercise in LESSONS[lesson]]  # "Next:" follows it
    assert len({cell.id for cell in cells}) == len(cells)
    points = {cell.id: cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells}
    questions = [cell for cell in cells if cell.id.startswith("question-")]
    assert all("Marking guide" in cell.source for cell in questions)
    assert 0.3 <= sum(points[cell.id] for cell in questions) / sum(points.values()) <= 0.36
    for cell in cells:
        if cell.cell_type == "code" and "nbgrader" not in cell.metadata:
            assert "skip-execution" in cell.metadata.tags


def test_the_solved_notebook_runs_cleanly_and_prints_what_is_stored(lesson):
    def printed(notebook):
        said = [o.get("text") or "".join(o.data["text/plain"]) for o in outputs_of(notebook)]
        # A network's training amplifies the last bits of a product, which differ by processor.
        text = re.sub(r"-?\d[\d.,]*", "#", "".join(said)) if lesson == "15_dqn" else "".join(said)
        return text.split()

    stored, fresh = (
        nbformat.read(solution_file(lesson), 4),
        executed(CURRICULUM, solved_notebook(CURRICULUM, lesson)),
    )
    assert [o for o in outputs_of(fresh) if o.get("name") == "stderr"] == []
    assert printed(fresh) == printed(stored), STALE
    assert solution_file(lesson).stat().st_size < 500_000
    figures = [o for o in outputs_of(stored) if "image/png" in o.get("data", {})]
    assert figures and all(o.metadata["image/png"]["alt"] for o in figures)
