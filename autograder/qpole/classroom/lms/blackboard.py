"""Blackboard: the zip from Assignment File Download, and the Grade Center's Work Offline sheet."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from qpole.classroom.collecting.delivery import File
from qpole.classroom.collecting.identify import Identity
from qpole.classroom.collecting.names import id_key, is_hidden_name, plain_name, sounds_like_a_group
from qpole.classroom.dates import in_utc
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
from qpole.classroom.lms.times import order_of
from qpole.classroom.sheets import as_csv, id_in
from qpole.errors import UserError

# The word "attempt" is translated. The stem is the assignment's title and then the username.
_FILE = re.compile(
    r"(?P<stem>.+?_.+?)_[^\W\d_]+_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)"
    r"(?:\.txt|_(?P<file>.+))"
)
_COLUMN = re.compile(r"(?P<title>.*?)\s*(?:\[(?P<about>[^\[\]]*)\])?\s*\|\s*\d+")
_POINTS = re.compile(r"[^:]*:\s*(?P<calculated>\D*?)(?P<maximum>\d[\d.,]*)\s*(?P<display>.*)")
_NOT_POINTS = ("percentage", "letter", "text", "completeincomplete")


class BlackboardSheet(GradeSheet):
    needs = "Blackboard's Username and a grade column"
    steps = "In Blackboard: Grade Center > Work Offline > Upload, with the delimiter on Auto."

    @staticmethod
    def is_header(row: list[str], following: list[str]) -> bool:
        titles = set(map(plain_name, row))
        if {"username", "lastaccess", "availability"} <= titles:
            return True
        graded = any(_COLUMN.fullmatch(title) for title in row)
        return graded and ("username" in titles or len(row) > 3)

    @cached_property
    def _identity(self) -> list[int | None]:
        """The columns for last name, first name, username and student ID."""
        if self.sheet.column("username") is not None:
            titles = ("last name", "first name", "username", "student id")
            return [self.sheet.column(title) for title in titles]
        return [0, 1, 2, None if _COLUMN.fullmatch(self.sheet.header[3]) else 3]  # translated

    def student_in(self, cells: list[str], where: str) -> Row | None:
        last, first, username, number = ("" if at is None else cells[at] for at in self._identity)
        if not username:
            raise UserError(f"{where}: this row has no username.")
        username = id_in(username, where)
        if username.endswith("_previewuser"):
            return None
        name, logins = ", ".join(filter(None, (last, first))), filter(None, (username, number))
        return Row(Identity(id_key(username), name, logins=tuple(logins), new_id=username), cells)

    def targets(self) -> list[Target]:
        found = []
        for at, heading in enumerate(self.sheet.header):
            if not (column := _COLUMN.fullmatch(heading)):
                continue
            points = _POINTS.fullmatch(column["about"] or "")
            if not points:
                problem = "its Total Pts cannot be read. Download the sheet again"
                found.append(Target(at, column["title"], "", problem if column["about"] else ""))
            elif plain_name(points["display"]) in _NOT_POINTS and not points["calculated"]:
                problem = f"Blackboard shows it as {points['display']}. Set its display to Score"
                found.append(Target(at, column["title"], "", problem))
            elif not points["calculated"]:
                found.append(Target(at, column["title"], points["maximum"]))
        return found

    def upload_columns(self, filled: list[int]) -> list[int]:
        return [*(at for at in self._identity if at is not None), *filled]

    def upload(self, columns: list[int], rows: Iterable[list[str]]) -> bytes:
        """With tabs or commas, and in the encoding, that Blackboard's download had."""
        separator = "\t" if self.sheet.separator == "\t" else ","
        text = as_csv(self.cut(columns, rows), separator, quote_all=True)
        return text.encode(self.sheet.encoding)


@dataclass
class _Record:
    """What Blackboard's `.txt` file says about an attempt."""

    name: str = ""
    username: str = ""
    originals: dict[str, str] = field(default_factory=dict)  # by the file's name in the zip


class Blackboard(Layout):
    name = "Blackboard"
    example = "Lab 2_aking_attempt_2027-02-15-21-05-00_work.ipynb"
    matching = "Load the Grade Center's sheet as the roster, or give it with --sheet."
    sheet = BlackboardSheet

    def recognises(self, file: File, context: Context) -> bool:
        return bool(_FILE.fullmatch(file.parts[-1]))

    def attempts(self, files: list[File], context: Context) -> list[Attempt]:
        sent: dict[tuple[str, str], list[File]] = defaultdict(list)
        records: dict[tuple[str, str], _Record] = defaultdict(_Record)
        for file in files:
            if match := _FILE.fullmatch(file.parts[-1]):
                stamp = match["stem"], f"{match['day']} {match['clock'].replace('-', ':')}"
                sent[stamp].append(file)
                file.name = match["file"] or ""
                if not match["file"]:
                    records[stamp] = _read_record(file)
                    file.ignored = "it is Blackboard's record of the attempt"
        stems = {stem for stem, _ in sent}
        title = _title(stems, {stem: r for (stem, _), r in records.items()}, context)
        found = []
        for (stem, when), theirs in sent.items():
            record = records[stem, when]
            attempt = _attempt(stem.removeprefix(f"{title}_"), record, theirs, context)
            if attempt:
                attempt.time = in_utc(when, context.zone, theirs[0].path)
                attempt.order = order_of(attempt.time, context.zone)
                for file in theirs:
                    file.name = record.originals.get(file.parts[-1], file.name)
                found.append(attempt)
        return found


def _read_record(file: File) -> _Record:
    """Its labels are translated, so only the values after them are read."""
    lines = []
    with suppress(OSError):
        lines = [] if file.refused else file.read().decode("utf-8-sig", "replace").splitlines()
    values = [line.partition(":")[2].strip() for line in lines] or [""]
    record = _Record(values[0])
    if named := re.fullmatch(r"(.*?)\s*\(([^()]+)\)", values[0]):
        record.name, record.username = named.groups()
    # Each file has a line with the student's name for it, and then one with the zip's.
    for original, renamed in zip(values, values[1:]):
        if _FILE.fullmatch(renamed) and "." in original and not re.search(r"[/\\]", original):
            record.originals[renamed] = original
    return record


def _title(stems: set[str], records: dict[str, _Record], context: Context) -> str:
    """The assignment's title. It and the usernames can both hold underscores."""
    first = min(stems)
    cuts = [first[: mark.start()] for mark in re.finditer("_", first)]
    titles = [cut for cut in cuts if all(stem.startswith(f"{cut}_") for stem in stems)]
    if not titles:
        raise UserError(
            "These Blackboard files are from several assignments. Collect one at a time."
        )

    def senders_known(title: str) -> int:
        count = 0
        for stem in stems:
            sender, record = stem.removeprefix(f"{title}_"), records.get(stem, _Record())
            count += bool(
                id_key(sender) == id_key(record.username or record.name)
                or context.directory.with_login(sender)
                or context.directory.group(sender)
                or (context.sheet and id_key(sender) in context.sheet.rows)
            )
        return count

    best = max(titles, key=senders_known)
    if len(titles) == 1 or senders_known(best):
        return best
    if context.lesson in titles:
        return context.lesson
    if len(stems) > 1:
        return titles[-1]
    raise UserError(
        f"It is not clear where the title ends and the username begins in {first!r}. Load the "
        "roster first, or keep Blackboard's .txt files in the download."
    )


def _attempt(sender: str, record: _Record, files: list[File], context: Context) -> Attempt | None:
    key, directory = id_key(sender), context.directory
    if sender.endswith("_previewuser"):
        for file in files:
            file.ignored = "it is from Blackboard's preview user"
        return None
    username = record.username if id_key(record.username) == key else sender
    who = context.described(Identity(key, record.name, logins=(username,), new_id=username))
    is_known = directory.roster.certain(who)
    if not is_known and (is_hidden_name(sender) or is_hidden_name(record.name)):
        return Attempt(key, "", [Identity(key, anonymous=True)], files)
    if directory.certain(who) or username == record.username:
        return Attempt(key, record.name, [who], files)
    if team := directory.group(sender):
        return Attempt(key, sender, team, files, group=sender)
    if record.username:
        cause = f"its name gives the username {sender}, but Blackboard's record {record.username}"
        refuse(files, cause)
    elif " " in sender or sounds_like_a_group(sender) or id_key(record.name) == key:
        refuse(files, f"it is group work, and {ask_for_group(sender)}")
    else:
        return Attempt(key, record.name, [who], files)
    return None
