"""The systems that work comes from and that grades go back to. `base` says what each provides."""

from pathlib import Path

from qpole.classroom.collecting.delivery import File
from qpole.classroom.lms.base import Context, GradeSheet, Layout
from qpole.classroom.lms.blackboard import Blackboard
from qpole.classroom.lms.brightspace import Brightspace
from qpole.classroom.lms.canvas import Canvas
from qpole.classroom.lms.folder import Folder
from qpole.classroom.lms.moodle import Moodle
from qpole.classroom.sheets import read_sheet
from qpole.errors import UserError

# The strictest layouts come first: the others' names could pass for Canvas's.
SYSTEMS: tuple[Layout, ...] = (Moodle(), Blackboard(), Brightspace(), Canvas())
FOLDER = Folder()


def layout_of(files: list[File], context: Context) -> Layout:
    """The LMS that named at least half of the files. One odd name decides nothing."""
    for lms in SYSTEMS:
        named = sum(lms.recognises(file, context) for file in files)
        if named and 2 * named >= len(files):
            return lms
    return FOLDER


def sheet_kind(header: list[str], following: list[str]) -> type[GradeSheet] | None:
    """The kind of grade sheet that has this header row, if any."""
    # Moodle's comes last, because it is known by its shape and not by its titles.
    kinds = (lms.sheet for lms in reversed(SYSTEMS) if lms.sheet)
    return next((kind for kind in kinds if kind.is_header(header, following)), None)


def read_grade_sheet(path: Path) -> tuple[Layout, GradeSheet]:
    """An LMS's sheet, and the LMS."""
    needs = "; or ".join(lms.sheet.needs for lms in SYSTEMS if lms.sheet)
    table = read_sheet(path, lambda row, following: bool(sheet_kind(row, following)), needs)
    kind = sheet_kind(table.header, table.rows[0]) if table.rows else None
    sheet = kind(table) if kind else None
    if sheet is None or not sheet.rows:
        raise UserError(f"{path.name} has a header, but no students.")
    return next(lms for lms in SYSTEMS if lms.sheet is kind), sheet
