"""Whose points count for a cell: the source notebook's, or those under `[points]`.

The later edit holds. The source is never written to, so its points can always come back.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec

from qpole.checks.verdict import FULL_SCORE
from qpole.classroom.gradebook.results import cell_key
from qpole.grader.notebook import Notebook

if TYPE_CHECKING:  # only generating needs nbformat, which is slow to import
    from nbformat import NotebookNode


class Override(msgspec.Struct):
    """Points that stand in for the source's, for as long as the source says `written`."""

    line: float | None  # under [points], when that was last applied
    points: float
    written: float
    default: float  # what returns when the line is deleted


def point_name(grade_id: str) -> str:
    return grade_id.removeprefix("check-")


def points_in(name: str, notebook: Notebook) -> dict[str, float]:
    """The points that a notebook gives its cells, by key."""
    return {
        cell_key(name, cell.grade_id): float(points)
        for cell in notebook.cells
        if cell.nbgrader.get("grade") or cell.nbgrader.get("task")
        if isinstance(points := cell.nbgrader.get("points"), int | float)
    }


def names_for(lesson: str, key: str) -> list[str]:
    """What a line under `[points]` may call a cell, the most exact name first."""
    notebook, _, grade_id = key.partition("/")
    scopes = (f"{lesson}.{notebook}.", f"{lesson}.", "")
    return [scope + name for scope in scopes for name in (grade_id, point_name(grade_id))]


def line_for(lesson: str, key: str, lines: Mapping[str, float]) -> float | None:
    return next((lines[name] for name in names_for(lesson, key) if name in lines), None)


def overrides_now(
    lesson: str,
    written: Mapping[str, float],
    lines: Mapping[str, float],
    before: Mapping[str, Override],
) -> dict[str, Override]:
    """Bring the overrides up to date with the source's `written` points and the settings."""
    overrides = {}
    for key, own in written.items():
        old = before.get(key) or Override(None, own, own, own)
        if old.written != own:  # the source was edited
            old = Override(old.line, own, own, own)
        line = line_for(lesson, key, lines)
        points = old.points
        if line != old.line:
            points = old.default if line is None else line
        if line is not None or points != own:
            overrides[key] = Override(line, points, own, old.default)
    return overrides


def set_points(name: str, notebook: NotebookNode, overrides: Mapping[str, Override]) -> None:
    for cell in notebook.cells:
        marks = cell.metadata.get("nbgrader", {})
        override = overrides.get(cell_key(name, marks.get("grade_id", "")))
        if override is None or override.points == override.written:
            continue
        points = int(override.points) if override.points.is_integer() else override.points
        marks["points"] = points
        exercise = point_name(marks["grade_id"])
        scale = "" if points == FULL_SCORE else f", out_of={points}"
        call = rf"(?m)^score\({re.escape(exercise)}(, out_of=[\d.]+)?\)$"
        if f'check("{exercise}", ' in cell.source:
            cell.source = re.sub(call, f"score({exercise}{scale})", cell.source)
