"""The notebook that formgrader shows: the course's own, with a student's work and marks in it."""

import re
from collections import defaultdict
from typing import Any

from qpole.checks.verdict import Verdict
from qpole.grader.marking import Marks
from qpole.grader.notebook import Cell, pictures_in, text_of
from qpole.grader.student_notebook import StudentNotebook

# Formgrader renders Markdown with the instructor's rights, HTML and links included.
_ACTIVE = re.compile(
    r"<(?=[A-Za-z/!?])|\\(?=href|require)"
    r"|\](?=:|\((?!attachment:[\w.%-]+\)|data:image/(?:png|jpeg);base64,[\w+/=]+\)))"
)
_ADDED = "added-"  # starts the id of a cell that the student added or changed


def as_text(markdown: str) -> str:
    """A space after each character that would open a tag or a link keeps it as text."""
    return _ACTIVE.sub(lambda opening: opening[0] + " ", markdown)


def formgrader_copy(work: StudentNotebook, marks: Marks) -> dict[str, Any]:
    verdicts = marks.verdicts
    used = {cell for cells in work.answers.values() for cell in cells}
    extras: dict[Cell | None, list[Cell]] = defaultdict(list)
    anchor = None
    for theirs in work.cells:
        anchor = work.origin.get(theirs, anchor)
        if theirs not in used and theirs not in work.untouched and theirs.source.strip():
            extras[anchor].append(theirs)

    cells = [_students_own(extra) for extra in extras[None]]
    for ours in work.template.cells:
        cell = _cell(ours.kind, ours.source, ours.metadata, ours.attachments) | {"id": ours.id}
        if work.answers.get(ours):
            pictures = {k: v for c in work.answers[ours] for k, v in c.attachments.items()}
            answer = Cell(ours.kind, work.answer_text(ours), attachments=pictures)
            cell |= _students_own(answer) | {"metadata": ours.metadata}
        elif ours.grade_id in verdicts:
            cell["outputs"] = _outputs(
                verdicts[ours.grade_id],
                ours.nbgrader["points"],
                marks.test_messages.get(ours.grade_id),
            )
        elif ours.kind == "code" and work.copies[ours] and work.copies[ours][-1] in work.untouched:
            cell["outputs"] = saved_outputs(work.copies[ours][-1])
        cells += [cell, *map(_students_own, extras[ours])]
    for number, cell in enumerate(cells):
        cell["id"] = cell.get("id") or f"{_ADDED}{number}"
    metadata = work.template.notebook.metadata
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def is_students_own(cell: Cell) -> bool:
    """Of a cell in formgrader's copy."""
    return cell.id.startswith(_ADDED) and not cell.metadata


def _cell(kind: str, source: str, metadata: Any, attachments: dict[str, Any]) -> dict[str, Any]:
    cell = {"cell_type": kind, "source": source, "metadata": metadata}
    if kind == "code":
        return cell | {"outputs": [], "execution_count": None}
    return cell | ({"attachments": attachments} if attachments else {})


def _students_own(cell: Cell) -> dict[str, Any]:
    if cell.kind == "code":
        return _cell("code", cell.source, {}, {}) | {"outputs": saved_outputs(cell)}
    pictures = pictures_in(cell.attachments)
    # nbconvert fails on a reference to an attachment that is not there.
    text = re.sub(
        r"\]\(attachment:([^)]*)\)",
        lambda link: link[0] if link[1] in pictures else f"] ({link[1]})",
        as_text(cell.source),
    )
    return _cell("markdown", text, {}, pictures)


def saved_outputs(cell: Cell) -> list[dict[str, Any]]:
    """The figures and printed text that written answers refer to, and nothing that can run."""
    kept: list[dict[str, Any]] = []
    for output in cell.outputs[:20]:
        figure = pictures_in({"": output.get("data")}).get("", {})
        if "image/png" in figure:
            kept.append({"output_type": "display_data", "data": figure, "metadata": {}})
        elif output.get("name") == "stdout":
            text = text_of(output.get("text"))[:5000]
            kept.append({"output_type": "stream", "name": "stdout", "text": text})
    return kept


def _outputs(verdict: Verdict, points: float, message: str | None) -> list[dict[str, Any]]:
    """Outputs from which nbgrader itself would work out the same points."""
    text = message or verdict.text()
    if not verdict.passed:
        error = {"ename": "CheckFailed", "evalue": verdict.diagnosis}
        return [error | {"output_type": "error", "traceback": text.splitlines()}]
    outputs: list[dict[str, Any]] = [{"output_type": "stream", "name": "stdout", "text": text}]
    if verdict.credit < 1:
        result = {"data": {"text/plain": f"{verdict.credit * points:g}"}, "metadata": {}}
        outputs.append(result | {"output_type": "execute_result", "execution_count": None})
    return outputs
