"""The grade sheets of Canvas and Moodle."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import Path

from qpole.classroom.dates import in_utc
from qpole.classroom.sheets import Sheet, plain_name, read_sheet
from qpole.errors import Refusal

# "Participant 123", in whatever language.
_PARTICIPANT = re.compile(r"[^\W\d][^\d@,;\t|]*(\d+)\D{0,12}")
_ASSIGNMENT_ID = re.compile(r"\s*\(\d+\)$")


def number_in(cell: str) -> float | None:
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+|\d{1,3}(\.\d{3})+,\d+", cell):
        cell = re.sub(r"[.,](?=.*[.,])", "", cell)  # the marks between thousands
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", cell) else None


def is_canvas_header(row: list[str]) -> bool:
    names = set(map(plain_name, row))
    return "id" in names and bool(names & {"student", "lastname"}) and "section" in names


@dataclass
class Target:
    """The column that takes a lesson's grades, and what the LMS says that it is out of."""

    column: int
    maximum: str


class GradeSheet:
    source: str
    sheet: Sheet
    students: dict[str, list[str]]  # each row, by the LMS's number for its student

    def target(self, lesson: str, chosen: int | None) -> Target | None:
        raise NotImplementedError

    def column_called(self, name: str) -> int:
        header, wanted = self.sheet.header, plain_name(name)
        found = [
            at
            for at, title in enumerate(header)
            if wanted in (plain_name(title), plain_name(_ASSIGNMENT_ID.sub("", title)))
        ]
        if len(found) != 1:
            raise Refusal(f"No single column is called {name!r}. There are: {', '.join(header)}.")
        return found[0]

    def row_holding(self, identity: str | None) -> list[str] | None:
        """The one row with this login, number or address in it."""
        rows = self._by_identity.get((identity or "").casefold(), {})
        return next(iter(rows.values())) if len(rows) == 1 else None

    @cached_property
    def _by_identity(self) -> dict[str, dict[str, list[str]]]:
        names = ("id", "sis user id", "sis login id", "username", "id number")
        columns = {self.sheet.column(name) for name in names}
        index: dict[str, dict[str, list[str]]] = {}
        for key, row in self.students.items():
            for at, cell in enumerate(row):
                if cell and (at in columns or "@" in cell):
                    index.setdefault(cell.casefold(), {})[key] = row
        return index


class CanvasSheet(GradeSheet):
    source = "canvas"

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        at = sheet.column("id") or 0
        self.students = {row[at]: row for row in sheet.rows if row[at]}

    def target(self, lesson: str, chosen: int | None) -> Target | None:
        def names_it(title: str) -> bool:
            name = plain_name(_ASSIGNMENT_ID.sub("", title))
            return plain_name(lesson) in name and not name.endswith(("score", "points", "grade"))

        columns = [at for at, title in enumerate(self.sheet.header) if names_it(title)]
        if chosen is None and len(columns) != 1:
            return None
        column = columns[0] if chosen is None else chosen
        possible = [row for row in self.sheet.rows if "pointspossible" in map(plain_name, row)]
        return Target(column, possible[0][column] if possible else "")


class MoodleSheet(GradeSheet):
    """Its headers are translated, so columns are known by what they hold."""

    source = "moodle"

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        at = sheet.column("identifier") or 0
        matches = [(_PARTICIPANT.fullmatch(row[at]), row) for row in sheet.rows]
        self.students = {match[1]: row for match, row in matches if match}

    def _values(self, column: int) -> set[str]:
        return {row[column] for row in self.students.values()}

    def target(self, lesson: str, chosen: int | None) -> Target | None:
        named = self.sheet.column("grade") if chosen is None else chosen
        maximum = self.sheet.column("maximum grade")
        if named is not None and maximum is not None:
            return Target(
                named, max(self._values(maximum), key=lambda cell: number_in(cell) or 0, default="")
            )
        # The maximum is the same number in every row, and the grade stands just before it.
        for column in reversed(range(2, len(self.sheet.header))):
            maxima, grades = self._values(column), self._values(column - 1) - {""}
            if len(maxima) == 1 and number_in(*maxima) and None not in map(number_in, grades):
                return Target(column - 1 if named is None else named, *maxima)
        return None if named is None else Target(named, "")

    def email(self, participant: str) -> str:
        return next(
            (c for c in self.students.get(participant, ()) if re.fullmatch(r"\S+@\S+", c)), ""
        )

    def submitted_at(self, participant: str, zone: tzinfo) -> datetime | None:
        column = self.sheet.column("last modified (submission)")
        if column is None:
            raise Refusal(
                f'{self.sheet.path.name} has no column "Last modified (submission)". Download the '
                "worksheet with Moodle's language set to English, so that its dates can be read."
            )
        text = self.students[participant][column] if participant in self.students else ""
        return in_utc(text, zone, f"participant {participant}") if text.strip("-") else None


def read_lms_sheet(path: Path) -> GradeSheet:
    def is_header(row: list[str], following: list[str]) -> bool:
        if is_canvas_header(row) or "identifier" in map(plain_name, row):
            return True
        wide = min(len(row), len(following), sum(map(bool, row))) >= 4
        return wide and bool(_PARTICIPANT.fullmatch(following[0]))

    needs = "Canvas's Student, ID and Section columns, or the columns of Moodle's grading worksheet"
    sheet = read_sheet(path, is_header, needs)
    return CanvasSheet(sheet) if is_canvas_header(sheet.header) else MoodleSheet(sheet)
