"""Changing an assignment's cells in the gradebook, in the middle of a term too.

nbgrader's own `SaveCells` writes the same rows, but commits each one, and refuses to add or remove
a cell once there are submissions.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nbgrader import utils
from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    GradeCell,
    Notebook,
    SolutionCell,
    SourceCell,
    SubmittedNotebook,
    TaskCell,
)
from sqlalchemy import delete

from qpole.classroom.course import Course
from qpole.classroom.gradebook.ledger import Entry, Ledger
from qpole.classroom.gradebook.results import CellResult, cell_key

if TYPE_CHECKING:  # only generating needs nbformat, which is slow to import
    from nbformat import NotebookNode

_KINDS = {GradeCell: utils.is_grade, SolutionCell: utils.is_solution, TaskCell: utils.is_task}


@dataclass
class Changes:
    """How a new edition differs from what the gradebook has. All are by cell key."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # a cell that changes its kind is in both
    points: dict[str, tuple[float, float]] = field(default_factory=dict)  # old and new

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.points)


def changes_to(assignment: Assignment | None, notebooks: Mapping[str, NotebookNode]) -> Changes:
    old: dict[str, dict[type, float]] = {}
    for notebook in assignment.notebooks if assignment else ():
        for row in _cell_rows(notebook):
            kinds = old.setdefault(cell_key(notebook.name, row.name), {})
            kinds[type(row)] = getattr(row, "max_score", 0.0)
    new = {
        cell_key(name, grade_id): kinds
        for name, notebook in notebooks.items()
        for grade_id, cell in _named_cells(notebook).items()
        if (kinds := _kinds_of(cell))
    }
    kept = [key for key in new if key in old and old[key].keys() == new[key].keys()]
    return Changes(
        added=[key for key in new if key not in kept],
        removed=[key for key in old if key not in kept],
        points={
            key: (sum(old[key].values()), sum(new[key].values()))
            for key in kept
            if old[key] != new[key]
        },
    )


def revise(
    course: Course, assignment: Assignment, notebooks: Mapping[str, NotebookNode], changes: Changes
) -> None:
    """Give the assignment the cells of `notebooks`, and carry its marks over. Commits nothing."""
    db = course.db
    if changes:
        _carry_marks(Ledger(course, assignment.name), changes)
    rows = {notebook.name: notebook for notebook in assignment.notebooks}
    for name in sorted(rows.keys() | notebooks.keys()):
        row = rows.get(name) or Notebook(name=name, assignment=assignment)
        db.add(row)
        for cell in _cell_rows(row):
            if cell_key(name, cell.name) in changes.removed:
                db.execute(delete(Grade).filter_by(cell_id=cell.id))
                db.execute(delete(Comment).filter_by(cell_id=cell.id))
                db.delete(cell)
        for source in row.source_cells:
            db.delete(source)
        db.flush()
        db.expire(row)
        if name in notebooks:
            _save_cells(course, row, notebooks[name])
        else:
            db.execute(delete(SubmittedNotebook).filter_by(notebook_id=row.id))
            db.delete(row)
    db.flush()
    db.expire_all()
    if changes:
        ledger = Ledger(course, assignment.name)
        for student in list(ledger.submitted):
            Entry(ledger, student).save()


def _carry_marks(ledger: Ledger, changes: Changes) -> None:
    for student in list(ledger.submitted):
        entry = Entry(ledger, student)
        for key in changes.removed:
            entry.set_aside(key, entry.result.cells.pop(key, CellResult(key)))
        for key, (_, points) in changes.points.items():
            entry.rescale(key, points)
        entry.save()
    ledger.db.expire_all()


def _save_cells(course: Course, row: Notebook, notebook: NotebookNode) -> None:
    row.kernelspec = json.dumps(notebook.metadata.get("kernelspec", {}))
    existing = {(type(cell), cell.name): cell for cell in _cell_rows(row)}
    for name, cell in _named_cells(notebook).items():
        for kind, points in _kinds_of(cell).items():
            saved = existing.get((kind, name)) or kind(name=name, notebook=row)
            if kind is not SolutionCell:
                saved.max_score, saved.cell_type = points, cell.cell_type
            course.db.add(saved)
        source = SourceCell(name=name, notebook=row, cell_type=cell.cell_type, source=cell.source)
        source.locked = utils.is_locked(cell)
        source.checksum = cell.metadata.nbgrader.get("checksum")
        course.db.add(source)


def _cell_rows(notebook: Notebook) -> list[BaseCell]:
    return [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]


def _named_cells(notebook: NotebookNode) -> dict[str, NotebookNode]:
    return {
        cell.metadata.nbgrader.grade_id: cell
        for cell in notebook.cells
        if _kinds_of(cell) or utils.is_locked(cell)
    }


def _kinds_of(cell: NotebookNode) -> dict[type, float]:
    """The rows that nbgrader keeps for a cell, each with its points."""
    return {
        kind: 0.0 if kind is SolutionCell else float(cell.metadata.nbgrader.points)
        for kind, is_kind in _KINDS.items()
        if is_kind(cell)
    }
