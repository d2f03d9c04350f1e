"""What every LMS provides: how its zip is laid out, and how its grade sheet is read and filled."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from qpole.classroom.collecting.delivery import File
from qpole.classroom.collecting.identify import Directory, Identity
from qpole.classroom.collecting.receipt import Receipt
from qpole.classroom.sheets import Sheet, as_csv, require_one_line
from qpole.errors import UserError


@dataclass(frozen=True)
class Status:
    """What a sheet says about a submission, beyond its time."""

    draft: bool = False
    extension: datetime | None = None  # in UTC


@dataclass(eq=False)
class Attempt:
    """The files that a student or a group handed in at one time."""

    key: str  # what the LMS calls the sender
    sender: str  # the name that it gives them
    members: list[Identity]  # everyone who gets the mark, beginning with who sent it
    files: list[File] = field(default_factory=list)
    group: str = ""
    order: int = 0  # higher is later; 0 if the LMS does not say
    time: datetime | None = None  # in UTC
    late: bool = False
    status: Status | None = None  # None if the LMS does not say
    reply_to: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Target:
    """A column of grades."""

    column: int
    title: str  # the assignment's name, without what the LMS adds to it
    maximum: str  # as it is written, if it is
    problem: str = ""  # why the LMS would not take points in it


@dataclass(eq=False)
class Row:
    """A student's row of a grade sheet."""

    who: Identity
    cells: list[str]
    group: str = ""


class GradeSheet(ABC):
    """The sheet that an instructor downloads, and uploads again with grades in it."""

    needs: str  # the columns by which it is known, for a message
    steps: str  # how to upload it
    one_assignment = False  # whether a sheet is for a single assignment

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.rows: dict[str, Row] = {}
        for cells, line in zip(sheet.rows, sheet.lines):
            where = f"{sheet.path.name}, line {line}"
            if row := self.student_in(cells, where):
                who = row.who
                require_one_line((who.key, who.name, who.email, *who.logins), where)
                if self.rows.setdefault(who.key, row).who != who:
                    raise UserError(
                        f"{where}: {who.key} is on an earlier line, with other details."
                    )

    @staticmethod
    @abstractmethod
    def is_header(row: list[str], following: list[str]) -> bool:
        """Whether this is the header row of such a sheet."""

    @abstractmethod
    def student_in(self, cells: list[str], where: str) -> Row | None:
        """The student's row, or None for a row that is about something else."""

    @abstractmethod
    def targets(self) -> list[Target]:
        """The columns that hold an assignment's grades."""

    @abstractmethod
    def upload_columns(self, filled: list[int]) -> list[int]:
        """The columns of an upload that gives the grades in `filled`, and changes nothing else."""

    def obstacle(self, row: Row, target: Target, score: float) -> str:
        """Why this grade must stay out of the upload, if it must."""
        if row.cells[target.column].casefold() in ("ex", "excused", "exempt"):
            return f"the sheet's {row.cells[target.column]} stays"
        return ""

    def caution(self, row: Row, target: Target, score: float) -> str:
        """Why the LMS may skip this grade, depending on how it is set up."""
        return ""

    def is_draft(self, row: Row) -> bool:
        return False

    def extension(self, row: Row, zone: tzinfo) -> datetime | None:
        return None

    def submitted_at(self, row: Row, zone: tzinfo) -> datetime | None:
        return None

    def has_decimal_comma(self, target: Target) -> bool:
        return "," in target.maximum[-3:]

    def upload(self, columns: list[int], rows: Iterable[list[str]]) -> bytes:
        """The file to upload. Its cells are for a program, so they are not guarded as text."""
        return as_csv(self.cut(columns, rows)).encode()

    def cut(self, columns: list[int], rows: Iterable[list[str]]) -> list[list[str]]:
        return [[cells[at] for at in columns] for cells in (self.sheet.header, *rows)]


@dataclass
class Context:
    """What is known beforehand, when a zip's names are read."""

    lesson: str
    assignments: set[str]  # the names of all of them
    notebooks: list[str]  # the names of this one's
    is_zip: bool
    directory: Directory
    receipts: dict[str, Receipt]  # of what was collected before, by student
    zone: tzinfo
    has_due_date: bool
    sheet: GradeSheet | None

    def described(self, who: Identity) -> Identity:
        """What the sheet says about this sender, if it has their row."""
        row = self.sheet.rows.get(who.key) if self.sheet else None
        return row.who if row else who


class Layout(ABC):
    """One way of naming the files in a download."""

    name: str
    example: str  # of a file's name, for a message
    matching: str  # what the instructor can do when a sender is not matched to the roster
    sheet: type[GradeSheet] | None = None
    without_sheet = ""  # what is not known unless the sheet is given too
    keys_name_rows = True  # whether the key in a file's name is also that of a row in the sheet
    renames_uploads = False  # whether a second `helpers.py` becomes `helpers-1.py`
    feedback_steps = ""  # how to upload a zip of feedback, if the LMS takes one

    @property
    def source(self) -> str:
        return self.name.lower()

    @abstractmethod
    def recognises(self, file: File, context: Context) -> bool:
        """Whether the file's path has this layout's shape."""

    @abstractmethod
    def attempts(self, files: list[File], context: Context) -> list[Attempt]:
        """Sort files into attempts, and give each its `name`. The rest belong to nobody."""

    def feedback_file(self, reply_to: str, name: str, page: str) -> tuple[str, bytes]:
        """The path and the content of the entry in a feedback zip that returns an HTML page."""
        return f"{reply_to}/{name}", page.encode()


def refuse(files: Iterable[File], cause: str) -> None:
    for file in files:
        file.refused = file.refused or cause


def ask_for_group(name: str) -> str:
    return (
        f'the roster has no group called "{name}". Add a Group column that names each '
        "student's group as the LMS does, load the roster, and collect again"
    )
