"""Moodle: the zip from Download all submissions, and the zip of feedback files."""

import re
from collections import Counter
from dataclasses import replace

from qpole.classroom.collecting.delivery import File
from qpole.classroom.collecting.identify import Identity
from qpole.classroom.collecting.names import (
    Groups,
    could_be_a_full_name,
    plain_name,
    resembles,
    sounds_like_a_group,
)
from qpole.classroom.lms import moodle_words as words
from qpole.classroom.lms.base import Attempt, Context, Layout, Row, Status, ask_for_group, refuse
from qpole.classroom.lms.moodle_sheet import MoodleSheet
from qpole.classroom.lms.times import order_of
from qpole.errors import UserError

# Students who are in no group hand in as the "Default group", which has no number.
_FOLDER = re.compile(r"(?P<name>.*?)(?:_(?P<key>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")


class Moodle(Layout):
    name = "Moodle"
    example = "Ada King_71_assignsubmission_file/work.ipynb"
    matching = (
        "Collect again with --sheet and the grading worksheet, which has the students' email "
        "addresses and groups."
    )
    sheet = MoodleSheet
    without_sheet = (
        "Moodle's zip does not show late work, extensions, drafts, or whether a folder is a "
        "group's. To count those, collect with --sheet and the grading worksheet"
    )
    feedback_steps = (
        "In Moodle, upload the grades first. Then choose Upload multiple feedback files in a zip."
    )

    def recognises(self, file: File, context: Context) -> bool:
        return any(map(_FOLDER.fullmatch, file.parts))

    def attempts(self, files: list[File], context: Context) -> list[Attempt]:
        sent = _by_folder(files)
        if isinstance(context.sheet, MoodleSheet):
            attempts = _with_worksheet(sent, context.sheet, context)
        else:
            attempts = _without_worksheet(sent, context)
        for attempt in attempts:
            is_unnamed = attempt.members[0].anonymous and not attempt.group
            if is_unnamed or _is_hidden(attempt.sender):
                attempt.sender = ""
        return _one_for_each_group(attempts)


def _by_folder(files: list[File]) -> list[Attempt]:
    sent: dict[tuple[str, str], Attempt] = {}
    for file in files:
        for at, part in enumerate(file.parts):
            if match := _FOLDER.fullmatch(part):
                name, key = match["name"], match["key"] or ""
                if (name, key) not in sent:
                    sent[name, key] = Attempt(key, name, [Identity(key, name)])
                    # Every version reads this form, with no underscore in the name.
                    folder = f"{name.replace('_', ' ')}_{key}_assignsubmission_file_"
                    sent[name, key].reply_to = [folder] if key else []
                file.name = "/".join(filter(None, (match["file"], *file.parts[at + 1 :])))
                sent[name, key].files.append(file)
                break
    return list(sent.values())


def _with_worksheet(sent: list[Attempt], sheet: MoodleSheet, context: Context) -> list[Attempt]:
    sheet.require_times_and_states(context.has_due_date)
    groups = Groups[Row]()
    for row in sheet.rows.values():
        if row.group:
            groups.add(row.group, row)
    found, strangers = [], []
    for attempt in sent:
        own, name = sheet.rows.get(attempt.key), plain_name(attempt.sender)
        # From Moodle 4.1 a group's folder has the group's number, which may be a participant's too.
        if rows := groups.members(attempt.sender):
            attempt.group = rows[0].group
            if own and own not in rows:  # some versions would give that student the feedback
                attempt.reply_to = []
        elif own and (_is_hidden(attempt.sender) or resembles(own.who.name, attempt.sender)):
            rows = [own]
            if own.group and name.startswith(plain_name(own.group)):
                attempt.group = own.group
        else:
            strangers += attempt.files
            continue
        attempt.members = [row.who for row in rows]
        _read_status(attempt, rows, sheet, context)
        found.append(attempt)
    if not found:
        raise UserError(f"{sheet.sheet.path.name} is not the worksheet of these submissions.")
    refuse(strangers, f"{sheet.sheet.path.name} has no row for it. Download the worksheet again")
    return found


def _read_status(attempt: Attempt, rows: list[Row], sheet: MoodleSheet, context: Context) -> None:
    draft = any(map(sheet.is_draft, rows))
    try:
        times = [sheet.submitted_at(row, context.zone) for row in rows]
        extensions = [sheet.extension(row, context.zone) for row in rows]
    except UserError as cause:
        if context.has_due_date:
            raise
        attempt.status = Status(draft)
        attempt.notes.append(f"it has no time, so it can never count as late. {cause}".rstrip("."))
        return
    attempt.status = Status(draft, max(filter(None, extensions), default=None))
    attempt.time = max(filter(None, times), default=None)
    attempt.order = order_of(attempt.time, context.zone) if attempt.time else 0


def _without_worksheet(sent: list[Attempt], context: Context) -> list[Attempt]:
    directory, found = context.directory, []
    names = {attempt.sender for attempt in sent}
    # In any language, blind marking gives everyone the same single word for a name.
    blind = len(sent) > 2 and len(names) == 1 and " " not in sent[0].sender
    unknown = {name for name in names if not (directory.roster.named(name) or _is_hidden(name))}
    prefixed = _with_groups_before(sent, unknown, context)
    # In one assignment, either every folder is a group's or none is.
    numbered = not directory.roster.members
    odd = [n for n in unknown if directory.group(n) or not could_be_a_full_name(n, numbered)]
    are_groups = 2 * len(odd) >= len(names) or any(map(directory.group, unknown))
    for attempt in sent:
        name = attempt.sender
        if blind or _is_hidden(name):
            attempt.members = [Identity(attempt.key, anonymous=True)]
        elif name not in unknown:
            pass
        elif team := directory.group(name):
            attempt.group, attempt.members = name, team
            attempt.reply_to = []  # its number may be a participant's too
        elif name in prefixed:
            attempt.group, member = prefixed[name]
            attempt.members = [Identity(attempt.key, member)]
        elif are_groups or not attempt.key or sounds_like_a_group(name):
            cause = f"no student on the roster has this name, and {ask_for_group(name)}"
            refuse(attempt.files, f"{cause}. Or give the grading worksheet with --sheet")
            continue
        found.append(attempt)
    was_group_work = any(r.group and r.source == "moodle" for r in context.receipts.values())
    if was_group_work and not all(attempt.group for attempt in found):
        raise UserError(
            f"{context.lesson} is group work, and the roster does not name all of its groups. "
            "Give the grading worksheet with --sheet."
        )
    return found


def _is_hidden(name: str) -> bool:
    return plain_name(name.rpartition("-")[2]) in words.PARTICIPANT


def _with_groups_before(
    sent: list[Attempt], unknown: set[str], context: Context
) -> dict[str, tuple[str, str]]:
    """The group and the member in each name such as "Owls-Ada King", which Moodle 4.0 writes."""
    directory, parts = context.directory, {}
    for name in unknown:
        cuts = [(name[: at.start()], name[at.end() :]) for at in re.finditer("-", name)]
        known = [cut for cut in cuts if directory.roster.named(cut[1])]
        if not known and all("-" in attempt.sender for attempt in sent):
            known = [cut for cut in cuts if could_be_a_full_name(cut[1])]
        if known:
            parts[name] = known[0]
    # A hyphen alone proves nothing: Anne-Marie Roy is not Marie Roy of the group Anne.
    copies = Counter((parts[one.sender][0], _listing(one)) for one in sent if one.sender in parts)
    is_group_work = any(
        count > 1 or directory.group(group) or sounds_like_a_group(group)
        for (group, _), count in copies.items()
    )
    return parts if is_group_work else {}


def _listing(attempt: Attempt) -> tuple[tuple[str, int], ...]:
    return tuple(sorted((file.name, file.size) for file in attempt.files))


def _one_for_each_group(attempts: list[Attempt]) -> list[Attempt]:
    """Join the members' copies of the same work, so that it is marked once."""
    joined: dict[object, Attempt] = {}
    for attempt in attempts:
        work = (attempt.group, _listing(attempt)) if attempt.group else attempt
        first = joined.setdefault(work, attempt)
        if first is attempt:
            continue
        first.members += attempt.members
        first.reply_to += attempt.reply_to
        if first.status and attempt.status and attempt.status.extension:
            latest = max(filter(None, (first.status.extension, attempt.status.extension)))
            first.status = replace(first.status, extension=latest)
        for file in attempt.files:
            file.ignored = f'it is another member\'s copy of the work of "{attempt.group}"'
    return list(joined.values())
