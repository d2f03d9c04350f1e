"""Generating the notebooks from the lesson scripts in `solutions/`. See docs/authors.md."""

import ast
import copy
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, v4

from qpole.checks.curriculum import DEMONSTRATION, EXPLANATION, Curriculum
from qpole.checks.exercise import Exercise
from qpole.checks.questions import Prediction, Question
from qpole.checks.sources import source_of
from qpole.errors import UserError

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
FORMAT = 1
_WIDGET = "application/vnd.jupyter.widget-view+json"
_REPLY = "reply-"  # begins the id of a cell in which a student answers an ungraded question

# These three reach a student even when nothing of qpole has been imported.
_BEFORE_SETUP = """\
> **How to work.** Run each cell in turn, with Shift+Enter. Write your code in place of
> `raise NotImplementedError()`, run that cell, and then run the check below it.
>
> **Coming back, or restarted the kernel?** The old outputs are still on the page, but Python has
> forgotten everything. Click the cell where you stopped, and choose
> **Run > Run All Above Selected Cell** (in Colab, **Runtime > Run before**)."""
_AFTER_CHECK = '# If "check" is not defined, Python has restarted. Run all the cells above first.'
_AFTER_RECAP = """\
> **Did Run All bring you here?** It jumps to the end even when it has stopped at an exercise.
> If the last code cell has no number beside it, go up to the first red message."""


def solved_notebook(curriculum: Curriculum, lesson: str) -> NotebookNode:
    """A lesson with its answers and explanations, not yet run."""
    import jupytext

    cells: list[NotebookNode] = []
    section, count = "start", 0
    script = curriculum.lessons[lesson].solution.with_suffix(".py")
    for written in jupytext.read(script, fmt="py:percent").cells:
        heading = re.match(r"#+ (.*)", written.source) if written.cell_type == "markdown" else None
        if heading:
            section, count = re.sub(r"[^a-z0-9]+", "-", heading[1].lower())[:50].strip("-"), 0
        made = list(_cells_for(curriculum, written))
        for question in written.metadata.get("shown_with", "").split():
            made[0][1].metadata.setdefault("tags", []).append(f"for-question-{question}")
        for name, cell in made:
            # A cell keeps its id when its text is edited, or when another section changes.
            if not name:
                count += 1
            cell.id = name or f"in-{section}-{count}"
            cells.append(cell)
    cells[-1].source += f"\n\n{_AFTER_RECAP}"
    asked = [cell.id.removeprefix("check-") for cell in cells if cell.id.startswith("check-")]
    if sorted(asked) != sorted(exercise.id for exercise in curriculum.lessons[lesson].exercises):
        raise UserError(
            f"{lesson}.py must ask each of its module's exercises once; it asks {asked}"
        )
    return v4.new_notebook(cells=cells, metadata=notebook_metadata(lesson))


def notebook_metadata(lesson: str) -> dict[str, Any]:
    return {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
        "qpole": {"lesson": lesson, "format": FORMAT},
    }


def _cells_for(curriculum: Curriculum, written: NotebookNode) -> Iterator[tuple[str, NotebookNode]]:
    """The cells that one cell of a script becomes, each with its id, or "" to be numbered."""
    marks, text = written.metadata, written.source
    if "exercise" in marks:
        exercise = curriculum.find(marks["exercise"])
        yield from exercise_cells(exercise, marks["points"], marks.get("blank", False))
    elif name := marks.get("ask"):
        yield from _question_cells(curriculum.questions[name])
    elif name := marks.get("reveal"):
        cell = v4.new_code_cell(f'reveal("{name}")', metadata={"tags": [DEMONSTRATION]})
        yield f"reveal-{name}", cell
    elif "question" in marks:
        cell = v4.new_markdown_cell(text)
        yield graded(f"question-{marks['question']}", cell, solution=True, points=marks["points"])
    elif "why" in marks:
        if written.cell_type == "markdown":
            cell = v4.new_markdown_cell(text, metadata={"tags": [EXPLANATION]})
        else:
            cell = v4.new_code_cell(text, metadata={"tags": [EXPLANATION, DEMONSTRATION]})
        yield f"why-{marks['why']}", cell
    elif written.cell_type == "markdown":
        yield "", v4.new_markdown_cell(text)
    elif marks.get("setup"):
        yield "how-to-work", v4.new_markdown_cell(_BEFORE_SETUP)
        yield graded("setup", v4.new_code_cell(text))
    else:
        if "broken" in marks:
            text = _broken(curriculum, marks["broken"], marks["called"])
        yield "", v4.new_code_cell(text, metadata={"tags": [DEMONSTRATION]})


def _question_cells(question: Question) -> Iterator[tuple[str, NotebookNode]]:
    if isinstance(question, Prediction):
        choices = "\n".join(f"- **({letter})** {c}" for letter, c in question.lettered.items())
        text, call = f"**Predict.** {question.asks}\n\n{choices}", "predict"
    else:
        text, call = f"**By hand.** {question.asks}", "by_hand"
    right = repr(question.right).replace("'", '"')
    yield f"ask-{question.id}", v4.new_markdown_cell(text)
    cell = v4.new_code_cell(f'{call}("{question.id}", {right})', metadata={"tags": [DEMONSTRATION]})
    yield f"{_REPLY}{question.id}", cell


def exercise_cells(
    exercise: Exercise, points: float, blank: bool = False
) -> Iterator[tuple[str, NotebookNode]]:
    """An exercise's answer cell and its test cell, each with its id.

    A `blank` answer cell gives students nothing, not even the `def` line.
    """
    name, test = exercise.id, f'check("{exercise.id}", {exercise.id})'
    if exercise.score:
        test += f"\nscore({name})"
    answer = "\n".join([BEGIN, exercise.source, END]) if blank else answer_cell(exercise)
    yield graded(name, v4.new_code_cell(answer), solution=True)
    yield graded(f"check-{name}", v4.new_code_cell(f"{test}\n{_AFTER_CHECK}"), points=points)


def graded(
    name: str, cell: NotebookNode, solution: bool = False, points: float | None = None
) -> tuple[str, NotebookNode]:
    """Mark `cell` for nbgrader as an answer, as graded, or as locked. Return it after its id."""
    cell.metadata["nbgrader"] = {
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
        "schema_version": 3,
    } | ({} if points is None else {"points": points})
    return name, cell


def answer_cell(exercise: Exercise) -> str:
    """The reference's text, with everything after each docstring marked as the solution."""
    lines, node = exercise.source.splitlines(), ast.parse(exercise.source).body[0]
    if isinstance(node, ast.Assign):
        return "\n".join([f"{exercise.id} = None", BEGIN, *lines, END])
    members = node.body if isinstance(node, ast.ClassDef) else [node]
    for function in reversed(members):
        if isinstance(function, ast.FunctionDef) and function.name not in exercise.supplied:
            if not ast.get_docstring(function):
                raise UserError(f"{function.name} needs a docstring: students see only that")
            indent = " " * (function.col_offset + 4)
            lines.insert(function.end_lineno or 0, indent + END)
            lines.insert(function.body[0].end_lineno or 0, indent + BEGIN)
    return "\n".join(lines)


def _broken(curriculum: Curriculum, mistake_id: str, name: str) -> str:
    """The catalogue's last example of a mistake, as a function called `name`."""
    _, mistake = curriculum.find_mistake(mistake_id)
    return source_of(mistake.examples[-1], name, docstring=False)


def without_explanations(solved: NotebookNode) -> NotebookNode:
    """What an instructor's `source/` holds: answers and marking guides, and no outputs."""
    notebook = copy.deepcopy(solved)
    notebook.cells = [c for c in notebook.cells if EXPLANATION not in c.metadata.get("tags", ())]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if cell.id.startswith(_REPLY):
            cell.source = f"{cell.source.partition(',')[0]}, None)"
    return notebook


def student_notebook(solved: NotebookNode) -> NotebookNode:
    from nbgrader import preprocessors as steps

    notebook = without_explanations(solved)
    for step in (
        steps.LockCells,
        steps.ClearSolutions,
        steps.ComputeChecksums,
        steps.CheckCellMetadata,
    ):
        notebook, _ = step().preprocess(notebook, {})
    return notebook


def executed(curriculum: Curriculum, solved: NotebookNode) -> NotebookNode:
    """Run every cell, demonstrations too, beside copies of the other solved notebooks."""
    from nbclient import NotebookClient

    notebook = copy.deepcopy(solved)
    with tempfile.TemporaryDirectory() as folder:
        for path in filter(Path.exists, (one.solution for one in curriculum.lessons.values())):
            shutil.copy(path, folder)
        nbformat.write(solved, Path(folder, f"{solved.metadata.qpole.lesson}.ipynb"))
        NotebookClient(
            notebook,
            timeout=300,
            skip_cells_with_tag="none",
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": folder}},
        ).execute()
    notebook.metadata = solved.metadata
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = list(_worth_storing(cell.outputs))
    return notebook


def _worth_storing(outputs: list[NotebookNode]) -> Iterator[NotebookNode]:
    for output in outputs:
        forms = output.get("data", {})
        if "image/png" in forms:
            forms.pop(_WIDGET, None)  # the picture stays, without its controls
        if "text" in output:  # a progress bar has wiped itself out by the end
            output.text = re.sub(r"\r[^\n]*\r", "", output.text)
        if _WIDGET not in forms and output.get("text") != "":
            yield output


def build(curriculum: Curriculum, lessons: Sequence[str]) -> Iterator[str]:
    """Write the student's and the solved notebook of each lesson, and name each when it is done."""
    for name in [curriculum.lesson_named(text) for text in lessons] or curriculum.lessons:
        lesson = curriculum.lessons[name]
        if not (lesson.solution.parents[1] / "pyproject.toml").exists():
            raise UserError(
                "The kit's lessons are built in a checkout of qpole. For lessons of your own, run "
                "`qpole course build` in your course's folder."
            )
        solved = solved_notebook(curriculum, name)
        _write(lesson.notebook, student_notebook(solved))
        _write(lesson.solution, executed(curriculum, solved))
        yield name


def _write(path: Path, notebook: NotebookNode) -> None:
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
