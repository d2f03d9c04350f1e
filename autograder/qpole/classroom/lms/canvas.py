"""Canvas: the zip from Download Submissions, the gradebook's export, and Re-Upload Submissions."""

import html
import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from qpole.classroom.collecting.delivery import File
from qpole.classroom.collecting.identify import Identity, may_be_called
from qpole.classroom.collecting.names import plain_name, resembles, sounds_like_a_group
from qpole.classroom.lms.base import (
    Attempt,
    Context,
    GradeSheet,
    Layout,
    Row,
    Target,
    ask_for_group,
    refuse,
)
from qpole.classroom.sheets import as_csv, id_in
from qpole.classroom.submission import is_notebook
from qpole.errors import UserError

_UPLOAD = r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
_NAMED = rf"(?P<late>_LATE)?_(?P<key>\d+)_{_UPLOAD}"
_SHAPES = (
    re.compile(rf"(?P<late>LATE_)?(?P<hidden>anon)_(?P<key>[A-Za-z0-9]+)_{_UPLOAD}"),
    re.compile(rf"(?P<name>.*?){_NAMED}", re.I),
    # A group's name may end in a number: `mon_1`.
    re.compile(rf"(?P<name>(?:(?!_\d+_).)*_\d{{1,3}}){_NAMED}", re.I),
)
_TEST_STUDENT = ("studenttest", "teststudent")
# In the order, and the spelling, that the importer requires.
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)", re.I)


class CanvasSheet(GradeSheet):
    needs = "Canvas's Student, ID and Section"
    steps = "In Canvas: Grades > Import."

    @staticmethod
    def is_header(row: list[str], following: list[str]) -> bool:
        titles = set(map(plain_name, row))
        return {"id", "section"} <= titles and bool(titles & {"student", "lastname"})

    def student_in(self, cells: list[str], where: str) -> Row | None:
        titles = "id", "sis user id", "sis login id", "student", "last name", "first name"
        key, number, login, name, last, first = (self.sheet.cell(cells, one) for one in titles)
        key, name = id_in(key, where), name or ", ".join(filter(None, (last, first)))
        if plain_name(name) in ("", "pointspossible") and not key.isdecimal():
            return None
        # Its name is translated, but its login is always a long hash.
        if not number and (
            plain_name(name) in _TEST_STUDENT or re.fullmatch("[0-9a-f]{40}", login)
        ):
            return None
        if not key.isdecimal():
            raise UserError(f"{where}: {name!r} has no ID of Canvas's, which is a number.")
        logins = tuple(filter(None, (login, number)))
        return Row(Identity(key, name, user_id=key, logins=logins, new_id=key), cells)

    def targets(self) -> list[Target]:
        maxima = next(
            (row for row in self.sheet.rows if "pointspossible" in map(plain_name, row)), None
        )
        identity, found = self._identity_columns(), []
        problem = "" if maxima else "the row of Points Possible is missing. Export the sheet again"
        for at, heading in enumerate(self.sheet.header):
            maximum = maxima[at] if maxima else ""
            if at not in identity and not _TOTAL.search(heading) and "read only" not in maximum:
                found.append(Target(at, re.sub(r"\s*\(\d+\)$", "", heading), maximum, problem))
        return found

    def upload_columns(self, filled: list[int]) -> list[int]:
        return [*self._identity_columns(), *filled]

    def _identity_columns(self) -> dict[int, str]:
        return {at: title for title in _IDENTITY if (at := self.sheet.column(title)) is not None}

    def has_decimal_comma(self, target: Target) -> bool:
        return False  # the importer reads a point in every language

    def upload(self, columns: list[int], rows: Iterable[list[str]]) -> bytes:
        """Without the row of Points Possible, from which Canvas would set the maximum again."""
        table, titles = self.cut(columns, rows), self._identity_columns()
        table[0] = [titles.get(at, self.sheet.header[at]) for at in columns]
        return as_csv(table).encode()


@dataclass(frozen=True)
class _Label:
    """One reading of a file's name."""

    sender: str  # empty if grading is anonymous
    key: str
    anonymous: bool
    late: bool
    upload: int
    file: str

    @property
    def who(self) -> Identity:
        if self.anonymous:
            return Identity(self.key, anonymous=True)
        return Identity(self.key, self.sender, user_id=self.key, new_id=self.key)


class Canvas(Layout):
    name = "Canvas"
    example = "kingada_1001_5001_work.ipynb"
    matching = "Load Canvas's gradebook as the roster, or give it with --sheet, and collect again."
    sheet = CanvasSheet
    renames_uploads = True
    feedback_steps = "On the assignment's page in Canvas, choose Re-Upload Submissions."

    def recognises(self, file: File, context: Context) -> bool:
        return bool(_readings(file, context))

    def attempts(self, files: list[File], context: Context) -> list[Attempt]:
        sent: dict[str, dict[File, _Label]] = defaultdict(dict)
        for file in files:
            if label := _label(file, context):
                file.name = label.file
                sent[label.key][file] = label
        attempts = (_attempt(labels, context) for labels in sent.values())
        return [attempt for attempt in attempts if attempt.members]

    def feedback_file(self, reply_to: str, name: str, page: str) -> tuple[str, bytes]:
        """Canvas shows the file under the name of the student's upload, so it is of that kind."""
        if is_notebook(reply_to):
            return reply_to, _as_notebook(page)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(name, page)
        return reply_to, content.getvalue()


def _readings(file: File, context: Context) -> list[_Label]:
    readings = []
    for match in filter(None, (shape.fullmatch(file.parts[-1]) for shape in _SHAPES)):
        found = match.groupdict("")
        # In `ada_42_10_capstone.ipynb`, 10 belongs to the lesson's name.
        if not f"{found['upload']}_{found['file']}".startswith(_numbered(context)):
            anonymous, late, upload = "hidden" in found, bool(found["late"]), found["upload"]
            name = found["file"] or found["page"]
            readings.append(
                _Label(found.get("name", ""), found["key"], anonymous, late, int(upload or 0), name)
            )
    return list(dict.fromkeys(readings))


def _numbered(context: Context) -> tuple[str, ...]:
    return tuple(name for name in context.assignments if re.match(r"\d+_", name))


def _label(file: File, context: Context) -> _Label | None:
    """The reading that the roster bears out. Without one, the file is refused or ignored."""
    readings, directory = _readings(file, context), context.directory
    if len(readings) > 1:
        known = {r: p for r in readings if (p := directory.certain(context.described(r.who)))}
        readings = (
            [r for r in known if may_be_called(known[r], r.sender) or directory.group(r.sender)]
            or [r for r in readings if r.anonymous or directory.group(r.sender)]
            or list(known)
            or readings
        )
    if len(readings) > 1:
        file.refused = file.refused or (
            f"it could be from Canvas's user {readings[0].key} or {readings[1].key}. Load Canvas's "
            "gradebook as the roster, with a Group column for group work, and collect again"
        )
        return None
    if not readings:
        return None
    [label] = readings
    if plain_name(label.sender) in _TEST_STUDENT and not directory.certain(label.who):
        file.ignored = "it is from Canvas's Test Student"
        return None
    return label


def _attempt(labels: dict[File, _Label], context: Context) -> Attempt:
    first = next(iter(labels.values()))
    if len({(label.sender, file.parts[:-1]) for file, label in labels.items()}) > 1:
        raise UserError(
            f"These names look like Canvas's, but the user id {first.key} comes with different "
            f"names or folders, as in {next(iter(labels)).path}. Collect one download at a time, "
            "or put each student's files in a folder that is named with their ID."
        )
    attempt = Attempt(first.key, first.sender, [context.described(first.who)], list(labels))
    attempt.order = max(label.upload for label in labels.values())
    attempt.late = any(label.late for label in labels.values())
    attempt.reply_to = _reply_to(labels.values())
    if not first.anonymous:
        _find_members(attempt, context)
    return attempt


def _find_members(attempt: Attempt, context: Context) -> None:
    """A group's file has the group's name and one member's id, and does not name the others."""
    directory, [who] = context.directory, attempt.members
    person, team = directory.roster.certain(who), directory.group(attempt.sender)
    numbered = directory.roster.members.get(attempt.key)
    if not person and numbered and not numbered.lms_user_id:
        if Identity(student=numbered.id) in team:
            person = numbered
        elif not numbered.name:
            attempt.members = [replace(who, logins=(attempt.key,))]
            attempt.notes.append(
                f"the roster has no name to show that {attempt.key} is Canvas's {attempt.sender}"
            )
    if person and person in directory.roster.named(attempt.sender):
        return
    if person and not team and directory.roster.named(attempt.sender):
        cause = f"the roster gives Canvas's number {attempt.key} to {person.id} ({person.name})"
        refuse(attempt.files, f"{cause}, but this has another student's name. Correct the roster")
        attempt.members = []
    elif team and not person:
        attempt.group, attempt.members = attempt.sender, team
    elif team and person:
        sender = Identity(student=person.id)
        if sender in team:
            attempt.group = attempt.sender
            attempt.members = [sender, *(member for member in team if member != sender)]
        else:
            attempt.notes.append(
                f'this is the work of "{attempt.sender}", but the roster does not put {person.id} '
                "in that group, so nobody else gets its mark. Correct the roster, and collect again"
            )
    elif not resembles(person.name if person else who.name, attempt.sender) or (
        sounds_like_a_group(attempt.sender)
    ):
        attempt.group = attempt.sender
        attempt.notes.append(
            "Canvas's file does not carry this student's name. If it is group work, the other "
            f"members have no mark yet: {ask_for_group(attempt.sender)}"
        )


def _reply_to(labels: Iterable[_Label]) -> list[str]:
    """The name under which Canvas takes back the notebook, or the zip that held it."""
    usable = [one for one in labels if is_notebook(one.file) or one.file.lower().endswith(".zip")]
    if not usable:
        return []
    label = max(usable, key=lambda one: (is_notebook(one.file), one.upload))
    # Canvas takes the first two numbers between underscores for the ids.
    sender = "anon" if label.anonymous else re.sub(r"[\W\d_]", "", label.sender) or "student"
    kind = "ipynb" if is_notebook(label.file) else "zip"
    return [f"{sender}_{label.key}_{label.upload}_feedback.{kind}"]


def _as_latex(formula: re.Match[str]) -> str:
    return f"${html.escape(html.unescape(formula[1]))}$"


def _as_notebook(page: str) -> bytes:
    """A notebook that shows the page as an output, which Jupyter does not read as Markdown."""
    body = re.sub(r"(?s)\A.*?<body[^>]*>|</body>.*", "", page).strip()
    # JupyterLab strips MathML from a notebook that is not yet trusted, and typesets LaTeX.
    body = re.sub(r'(?s)<math[^>]*? alttext="([^"]*)".*?</math>', _as_latex, body)
    body = re.sub(r"(?s)<svg.*?</svg>", "", body)  # it would keep only the labels
    data = {"text/html": body, "text/plain": "Open this notebook in JupyterLab."}
    cell = {
        "cell_type": "code",
        "id": "feedback",
        "metadata": {"editable": False},
        "source": "# Your feedback is below. Do not run this cell: that would clear it.",
        "execution_count": None,
        "outputs": [{"output_type": "display_data", "data": data, "metadata": {}}],
    }
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # or Jupyter asks
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()
