"""Work that no LMS named: a file or a folder for each student, or nbgrader's own layout."""

import re
from collections.abc import Iterable

from qpole.classroom.collecting.delivery import File
from qpole.classroom.collecting.identify import Identity
from qpole.classroom.collecting.names import course_id, is_safe_id
from qpole.classroom.gradebook.standings import Person
from qpole.classroom.lms.base import Attempt, Context, Layout, refuse
from qpole.classroom.submission import is_notebook

_ID = re.compile(r"[\w.@+'-]{1,64}")
_NAME = re.compile(r"[^\W\d_][^\d_()\[\]]{0,60}")
# Programs add dates and numbers of their own to a name. Such a name is nobody's ID.
_MADE_BY_A_PROGRAM = re.compile(
    r"\d{4}-\d\d-\d\d|\d{4,}[_-]\d{4,}|_.*_\d{3,}|\d+_.*_| - |^(submi|attempt|upload|untitled)",
    re.I,
)


class Folder(Layout):
    name = "Folder"
    example = "STUDENT.ipynb, or STUDENT/work.ipynb"
    matching = (
        "Its names are not those of Canvas, Moodle, Blackboard or Brightspace, so each file or "
        "folder must be named with an ID from the roster."
    )

    def recognises(self, file: File, context: Context) -> bool:
        return True

    def attempts(self, files: list[File], context: Context) -> list[Attempt]:
        skip = 0
        while _is_wrapper([file.parts[skip:] for file in files], context):
            skip += 1
        found: dict[str, Attempt] = {}
        for file in files:
            sender = _sender(file, file.parts[skip:], context)
            if not sender:
                continue
            if person := _person(sender, context):
                student, who = person.id, Identity(sender, student=person.id)
            elif _could_be_an_id(sender):
                student, who = course_id(sender), Identity(sender, new_id=sender)
            else:
                refuse([file], f"{sender!r} is not on the roster, and does not look like an ID")
                continue
            found.setdefault(student.casefold(), Attempt(sender, "", [who])).files.append(file)
        return list(found.values())


def _person(sender: str, context: Context) -> Person | None:
    directory = context.directory
    if person := directory.roster.with_login(sender):
        return person
    namesakes = directory.roster.named(sender) if re.search(r"[\s,_]", sender) else set()
    return namesakes.pop() if len(namesakes) == 1 else directory.with_login(sender)


def _could_be_an_id(sender: str) -> bool:
    shaped = _ID.fullmatch(sender) or _NAME.fullmatch(sender)
    return bool(shaped) and is_safe_id(course_id(sender)) and not _MADE_BY_A_PROGRAM.search(sender)


def _is_wrapper(paths: list[tuple[str, ...]], context: Context) -> bool:
    """Whether all the files are in one folder that is the class's, and not a student's."""
    tops = {parts[0] for parts in paths}
    if len(tops) != 1 or any(len(parts) == 1 for parts in paths):
        return False
    [top] = tops
    if _person(top, context):
        return False
    if top.lower().startswith("submi") or _mention([context.lesson]).match(top):
        return True
    inside = {parts[1] for parts in paths if is_notebook(parts[-1])} - context.assignments
    students = {_student_in(name, context) for name in inside} - {""}
    is_a_class = context.is_zip and len(students) > 1  # zipping a folder adds the folder
    return is_a_class or any(_person(student, context) for student in students)


def _mention(names: Iterable[str]) -> re.Pattern[str]:
    """Finds any of these names, but not `hw` in `hwang`."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.I)


def _student_in(filename: str, context: Context) -> str:
    stem = re.sub(r"(\s*\(\d+\)|-Copy\d+)?\.(ipynb.*|zip)$", "", filename, flags=re.I)
    return _mention([context.lesson, *context.notebooks]).sub("", stem).strip("_- .")


def _sender(file: File, parts: tuple[str, ...], context: Context) -> str:
    """Whose the file is, if its path says. Also gives the file its name."""
    if len(parts) > 2 and parts[1] in context.assignments:
        if parts[1] != context.lesson:
            file.ignored = f"it belongs to {parts[1]}"
            return ""
        parts = (parts[0], *parts[2:])
    if len(parts) > 1:
        file.name = "/".join(parts[1:])
        return parts[0]
    student = _student_in(parts[0], context)
    if _mention(context.assignments).search(student):
        return ""
    file.name = parts[0]
    if is_notebook(file.name) or (file.name.endswith(".zip") and _person(student, context)):
        return student
    return ""
