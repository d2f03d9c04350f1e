"""Moodle's grading worksheet. Its titles are translated, so most columns are found by place."""

import re
from datetime import datetime, tzinfo
from functools import cached_property

from qpole.classroom.collecting.identify import Identity
from qpole.classroom.collecting.names import plain_name
from qpole.classroom.lms import moodle_words as words
from qpole.classroom.lms.base import GradeSheet, Row, Target
from qpole.classroom.lms.times import holds_a_time, read_time
from qpole.classroom.sheets import number_in
from qpole.errors import UserError

# "Participant 123", in whatever language.
_PARTICIPANT = re.compile(r"[^\W\d][^\d@,;\t|]*(\d+)\D{0,12}")
_BRACKETS = (")", "）")
_SUBMITTED, _MODIFIED = "Last modified (submission)", "Last modified (grade)"


class MoodleSheet(GradeSheet):
    needs = "the columns of Moodle's grading worksheet, in their own order"
    steps = (
        "In Moodle: Upload grading worksheet. Do that before you upload feedback files, because "
        "Moodle skips every row whose grade or feedback changed after the sheet was downloaded."
    )
    one_assignment = True

    @staticmethod
    def is_header(row: list[str], following: list[str]) -> bool:
        cells = dict(zip(map(plain_name, row), following))
        if _PARTICIPANT.fullmatch(cells.get("identifier", "")):
            return bool(cells.keys() & {"grade", "maximumgrade", plain_name(_SUBMITTED)})
        # In every language, the titles of the times end in brackets.
        times = [cell for title, cell in zip(row, following) if title.endswith(_BRACKETS)]
        is_timed = any(cell == "-" or holds_a_time(cell) for cell in times)
        if len(row) < 4 or not is_timed or _PARTICIPANT.fullmatch(row[0]):
            return False
        return bool(_PARTICIPANT.fullmatch(following[0]))

    def student_in(self, cells: list[str], where: str) -> Row | None:
        match = _PARTICIPANT.fullmatch(cells[self._identifier])
        if not match:
            raise UserError(
                f"{where}: {cells[self._identifier]!r} is not one of Moodle's identifiers, such "
                "as 'Participant 123'."
            )
        name = "" if self._name is None else cells[self._name]
        email = "" if self._email is None else cells[self._email]
        logins = tuple(filter(None, (self.sheet.cell(cells, title) for title in words.LOGINS)))
        hidden = not (name or email or logins)
        who = Identity(match[1], name, logins=logins, email=email, anonymous=hidden)
        return Row(who, cells, self.sheet.cell(cells, *words.GROUP))

    def targets(self) -> list[Target]:
        if self._grade is None:
            return []
        title = self.sheet.header[self._grade]
        if self.sheet.column(*words.SCALE) is not None:
            problem = "Moodle grades it on a scale, and skips every number. Set its type to Point"
            return [Target(self._grade, title, "", problem)]
        maxima = set() if self._maximum is None else self._values(self._maximum) - {""}
        if len(set(map(number_in, maxima))) > 1:
            listed = ", ".join(sorted(maxima))
            return [Target(self._grade, title, "", f"its rows have different maxima: {listed}")]
        return [Target(self._grade, title, min(maxima, default=""))]

    def upload_columns(self, filled: list[int]) -> list[int]:
        """Without the feedback comments, which Moodle would put back as they were."""
        kept = (self._identifier, self._name, self._email, *filled, self._maximum, self._modified)
        return [column for column in kept if column is not None]

    def obstacle(self, row: Row, target: Target, score: float) -> str:
        if self._changeable is not None and row.cells[self._changeable].casefold() in words.NO:
            return "Moodle says that this grade cannot be changed. Unlock it in the gradebook there"
        maximum = number_in(target.maximum)
        if maximum is not None and score > maximum:
            return f"Moodle skips {score:g}, which is above its maximum of {maximum:g}"
        return ""

    def caution(self, row: Row, target: Target, score: float) -> str:
        if self._modified is None:
            return f'Moodle refuses a worksheet without the column "{_MODIFIED}"'
        # Moodle reads that time back only if it is in English.
        if not self._in_english and holds_a_time(row.cells[self._modified]):
            return (
                "Moodle skips a row that was graded before, unless you tick the box that allows "
                "updating records that were modified more recently"
            )
        return ""

    def has_decimal_comma(self, target: Target) -> bool:
        # In English, a spreadsheet put the comma there, and Moodle would read 6,5 as 6.
        return not self._in_english and super().has_decimal_comma(target)

    def is_draft(self, row: Row) -> bool:
        state = self._status_parts(row)[0]
        # In every language, a draft is the one state that explains itself in brackets.
        return state.endswith(_BRACKETS) or plain_name(state) == "draft"

    def extension(self, row: Row, zone: tzinfo) -> datetime | None:
        for remark in filter(holds_a_time, self._status_parts(row)):
            until = re.split(r"(?<!\d)[:：]", remark, maxsplit=1)[-1].strip()
            return read_time(until, zone, self._where(row))
        return None

    def _status_parts(self, row: Row) -> list[str]:
        """The parts of a cell such as "Draft (not submitted) - Extension granted until: ..."."""
        text = "" if self._status is None else row.cells[self._status]
        return [part.strip(" -") for part in re.split(r"\s+-\s+|[\r\n]+", text)]

    def submitted_at(self, row: Row, zone: tzinfo) -> datetime | None:
        text = "" if self._submitted is None else row.cells[self._submitted]
        return read_time(text, zone, self._where(row)) if text.strip("-'") else None

    def require_times_and_states(self, has_due_date: bool) -> None:
        """Refuse a worksheet from which a draft or late work would be missed."""
        name = self.sheet.path.name
        if self._status is None and not self._in_english:
            raise UserError(
                f"{name} has no Status column that qpole can read. Download it again with "
                "Moodle's language set to English."
            )
        if self._submitted is None and has_due_date:
            raise UserError(f'{name} has no column "{_SUBMITTED}". Download it again from Moodle.')

    def _where(self, row: Row) -> str:
        return f"{self.sheet.path.name}, {row.cells[self._identifier]}"

    def _values(self, column: int) -> set[str]:
        return {cells[column] for cells in self.sheet.rows}

    @cached_property
    def _in_english(self) -> bool:
        return self.sheet.column("identifier") is not None

    @cached_property
    def _identifier(self) -> int:
        return self.sheet.column("identifier") or 0

    @cached_property
    def _status(self) -> int | None:
        return self.sheet.column(*words.STATUS)

    @cached_property
    def _name(self) -> int | None:
        named = self.sheet.column(*words.FULL_NAME)
        if named is not None or self._in_english:
            return named
        # It comes straight after the identifier, except under blind marking.
        is_named = self._status is not None or self._email is not None
        return 1 if is_named and 1 not in (self._status, self._email) else None

    @cached_property
    def _email(self) -> int | None:
        for column in range(len(self.sheet.header)):
            values = self._values(column) - {""}
            if values and all(re.fullmatch(r"[^\s@]+@[^\s@]+", value) for value in values):
                return column
        return None

    @cached_property
    def _maximum(self) -> int | None:
        """The same number in every row, just after the grades."""
        if self._in_english:
            return self.sheet.column("maximum grade")
        scale = self.sheet.column(*words.SCALE)
        for column in reversed(range(2, len(self.sheet.header))):
            maxima = set(map(number_in, self._values(column)))
            grades = set(map(number_in, self._values(column - 1) - {""}))
            if column == scale or (len(maxima) == 1 and None not in maxima | grades):
                return column
        return None

    @cached_property
    def _grade(self) -> int | None:
        if self._in_english:
            return self.sheet.column("grade")
        return None if self._maximum is None else self._maximum - 1

    @cached_property
    def _times(self) -> list[int]:
        """The columns for the submission's time and the grade's, in that order."""
        after = range((self._maximum or 0) + 1, len(self.sheet.header))
        return [at for at in after if self.sheet.header[at].endswith(_BRACKETS)][:2]

    @cached_property
    def _submitted(self) -> int | None:
        if self._in_english:
            return self.sheet.column(_SUBMITTED)
        return self._times[0] if len(self._times) == 2 else None

    @cached_property
    def _modified(self) -> int | None:
        if self._in_english:
            return self.sheet.column(_MODIFIED)
        return self._times[-1] if self._times else None

    @cached_property
    def _changeable(self) -> int | None:
        if self._in_english:
            return self.sheet.column("grade can be changed")
        return self._times[0] - 1 if self._times else None
