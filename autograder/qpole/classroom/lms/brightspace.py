"""Brightspace: the zip of an assignment's submissions, and the export from Grades."""

import re
from collections import defaultdict
from dataclasses import replace

from qpole.classroom.collecting.delivery import File
from qpole.classroom.collecting.identify import Identity
from qpole.classroom.collecting.names import (
    could_be_a_full_name,
    is_hidden_name,
    plain_name,
    sounds_like_a_group,
    spellings,
)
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
from qpole.classroom.lms.times import order_of, read_time
from qpole.classroom.sheets import id_in, number_in
from qpole.errors import UserError

# A folder for each attempt or, in older versions, the same words before each file's name.
_ATTEMPT = re.compile(
    r"(?P<key>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>(?:(?! - ).)*?\d{4}(?:(?! - ).)*?),?\s+"
    r"(?P<hour>\d{1,2})[:_.]?(?P<minute>\d\d)(?P<half>\s*[AaPp]\.?[Mm]\.?)?(?: - (?P<file>.+))?"
)
_COLUMN = re.compile(r"(?P<title>.*?)\s+Points Grade\s*(?:<(?P<kind>\w*)(?P<about>.*)>)?", re.I)
_IDENTITY = ("OrgDefinedId", "Username", "Last Name", "First Name", "Email")
_END = "End-of-Line Indicator"


class BrightspaceSheet(GradeSheet):
    needs = "Brightspace's OrgDefinedId or Username, and End-of-Line Indicator"
    steps = "In Brightspace: Grades > Enter Grades > Import."

    @staticmethod
    def is_header(row: list[str], following: list[str]) -> bool:
        titles = set(map(plain_name, row))
        return plain_name(_END) in titles and bool(titles & {"orgdefinedid", "username"})

    def student_in(self, cells: list[str], where: str) -> Row | None:
        number, username, last, first, email = (
            self.sheet.cell(cells, title) for title in _IDENTITY
        )
        ids = [cell.removeprefix("#") for cell in (username, number) if cell.strip("#")]
        if not ids:
            raise UserError(f"{where}: this row has no username and no OrgDefinedId.")
        logins = (id_in(ids[0], where), *ids[1:])
        name = ", ".join(filter(None, (last, first)))
        return Row(Identity(f"#{logins[0]}", name, "", logins, email, new_id=logins[0]), cells)

    def targets(self) -> list[Target]:
        found = []
        for at, heading in enumerate(self.sheet.header):
            if column := _COLUMN.fullmatch(heading):
                maximum = re.search(r"Max\s*Points:\s*([\d.,]+)", column["about"] or "", re.I)
                problem = ""
                if column["kind"] and column["kind"].casefold() != "numeric":
                    problem = f"its type in Brightspace is {column['kind']}, and not Numeric"
                elif column["about"] and not maximum:
                    problem = "its MaxPoints cannot be read. Export the sheet again"
                found.append(Target(at, column["title"], maximum[1] if maximum else "", problem))
        return found

    def upload_columns(self, filled: list[int]) -> list[int]:
        columns = (*map(self.sheet.column, _IDENTITY), *filled, self.sheet.column(_END))
        return [column for column in columns if column is not None]

    def caution(self, row: Row, target: Target, score: float) -> str:
        maximum = number_in(target.maximum)
        if maximum and score > maximum:
            return f"Brightspace takes more than {maximum:g} only if the item is set to Can Exceed"
        return ""


class Brightspace(Layout):
    name = "Brightspace"
    example = "152711-351765 - Ada King - Feb 15, 2027 905 PM/work.ipynb"
    matching = (
        "Give the roster the students' names and, for namesakes, an lms_user_id column with the "
        "first number in their folder's name. Then collect again."
    )
    sheet = BrightspaceSheet
    keys_name_rows = False

    def recognises(self, file: File, context: Context) -> bool:
        return file.parts[-1] == "index.html" or any(map(_ATTEMPT.fullmatch, file.parts))

    def attempts(self, files: list[File], context: Context) -> list[Attempt]:
        sent: dict[tuple[str, str, str], list[File]] = defaultdict(list)
        for file in files:
            for at, part in enumerate(file.parts):
                if match := _ATTEMPT.fullmatch(part):
                    when = f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}"
                    file.name = "/".join(filter(None, (match["file"], *file.parts[at + 1 :])))
                    sent[match["key"], match["name"], when].append(file)
                    break
            else:
                if file.parts[-1] == "index.html":
                    file.ignored = "it is Brightspace's list of the submissions"
        rows: dict[str, list[Row]] = defaultdict(list)
        for row in context.sheet.rows.values() if context.sheet else ():
            for spelling in spellings(row.who.name):
                rows[spelling].append(row)
        found = []
        for (key, name, when), theirs in sent.items():
            if attempt := _attempt(key, name, theirs, rows, context):
                attempt.time = read_time(when, context.zone, theirs[0].path)
                attempt.order = order_of(attempt.time, context.zone)
                found.append(attempt)
        return found


def _attempt(
    key: str, name: str, files: list[File], rows: dict[str, list[Row]], context: Context
) -> Attempt | None:
    directory, who = context.directory, Identity(key, name, user_id=key)
    if is_hidden_name(name):
        return Attempt(key, "", [Identity(key, anonymous=True)], files)
    if len(theirs := rows.get(plain_name(name), [])) == 1:
        return Attempt(key, name, [replace(theirs[0].who, key=key, user_id=key)], files)
    if directory.roster.named(name):
        return Attempt(key, name, [who], files)
    # Group work has the group's name, which may be followed by that of the member who sent it.
    group = name.rpartition(" - ")[0] or name
    for title in (name, group):
        if team := directory.group(title):
            return Attempt(key, title, team, files, group=title)
    # Some schools put the username before the name.
    username, _, rest = name.partition(" ")
    person = directory.roster.with_login(username)
    if person and person in directory.roster.named(rest):
        return Attempt(key, name, [Identity(key, rest, user_id=key, logins=(username,))], files)
    is_a_person = could_be_a_full_name(name, not directory.roster.members) or could_be_a_full_name(
        rest
    )
    if is_a_person and group == name and not sounds_like_a_group(name):
        return Attempt(key, name, [who], files)
    refuse(files, f"no student on the roster has this name, and {ask_for_group(group)}")
    return None
