"""`qpole.toml`: what an instructor chooses for a course."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Annotated, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from qpole.checks.curriculum import Curriculum
from qpole.classroom.dates import in_utc
from qpole.classroom.locations import SETTINGS_FILE
from qpole.errors import UserError, suggestion
from qpole.grader.protocol import Limits

FORMAT = 1  # of this file; the gradebook has a number of its own
_MOST = 10**9
_LEAST = {"seconds": 0.5, "memory_mb": 512, "output_mb": 1}
_KINDS = {dict: "a table", list: "a list", bool: "true or false", str: "text", int: "a number"}
_NEW_FILE = """\
# This course's settings. Every `qpole course` command applies what you change here.
format = {format}

lessons = [
{lessons}
]

# The zone of every date below, and of the times in an LMS's sheet.
timezone = "UTC"

# Run students' code with no confinement. Only for systems that offer none.
unconfined = false

[due]
# 02_discretize = 2027-02-15 23:59:00

[points]
# An exercise by its name; a written question by its cell's id, as formgrader shows it.
# Delete a line to bring the notebook's own points back.
# bins = 3
# question-rows = 1

[extensions]
# 02_discretize.some_student_id = 2027-02-22 23:59:00

[limits]
seconds = {seconds:g}  # of processor time, for each cell and each check
memory_mb = {memory_mb}
output_mb = {output_mb}
"""


Value = TypeVar("Value")


@dataclass(frozen=True)
class Settings:
    lessons: list[str]
    zone: tzinfo
    unconfined: bool
    due: dict[str, datetime]
    points: dict[str, float]  # by a cell's name, or by ASSIGNMENT.NAME
    extensions: dict[str, dict[str, datetime]]
    limits: Limits


def new_settings(lessons: Sequence[str]) -> str:
    listed = "\n".join(f'    "{lesson}",' for lesson in lessons)
    return _NEW_FILE.format(format=FORMAT, lessons=listed, **asdict(Limits()))


def read_settings(root: Path, kit: Curriculum, own: Sequence[str] = ()) -> Settings:
    """`own` names the course's assignments that are not qpole's lessons."""
    try:
        text = (root / SETTINGS_FILE).read_text(encoding="utf-8-sig")
        return _understood(_parsed(text), kit, own)
    except UnicodeDecodeError:
        raise UserError(
            f"{SETTINGS_FILE} is not saved as UTF-8. Save it again in that encoding."
        ) from None
    except (RecursionError, UserError) as error:
        raise UserError(f"{SETTINGS_FILE}: {error}") from None


def assignment_named(text: str, kit: Curriculum, own: Sequence[str]) -> str:
    """One of the instructor's `own` assignments by its name, or a lesson by its name or number."""
    if text in own:
        return text
    wanted = text.strip().casefold()
    alike = [name for name in own if name.casefold() == wanted]
    numbered = [name for name in own if wanted.isdecimal() and name.startswith(f"{wanted}_")]
    if alike:
        return alike[0]
    try:
        return kit.lesson_named(text)
    except UserError:
        if len(numbered) == 1:
            return numbered[0]
        if not own:
            raise
        hint = suggestion(text, [*kit.lessons, *own])
        raise UserError(f"There is no assignment {text!r}. {hint}") from None


def _parsed(text: str) -> dict[str, object]:
    if not text.strip():  # a save that failed must not pass for the removal of every setting
        raise UserError(f"it is empty. Put your settings back, or write format = {FORMAT} in it.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.strip().split("\n")[-1]
        advice = ""
        if not line.isascii():
            advice = " Use plain spaces and straight quotes, and put an id with accents in quotes."
        raise UserError(f"{error}: {line[:100]!r}.{advice}") from None


def _understood(data: Mapping[str, object], kit: Curriculum, own: Sequence[str]) -> Settings:
    if _typed(data, "format", FORMAT) > FORMAT:
        raise UserError("a newer qpole made this course. Upgrade qpole to open it.")
    known = ("format", "lessons", "timezone", "unconfined", "due", "points", "extensions", "limits")
    _only(data, known)
    try:
        zone = ZoneInfo(_typed(data, "timezone", "UTC"))
    except (ZoneInfoNotFoundError, OSError, ValueError):
        raise UserError(f"timezone {data['timezone']!r} is not a name like Europe/Paris") from None
    extensions = _by_assignment(data, "extensions", kit, own)
    return Settings(
        lessons=sorted({kit.lesson_named(one) for one in _typed(data, "lessons", [*kit.lessons])}),
        zone=zone,
        unconfined=_typed(data, "unconfined", False),
        due={
            lesson: in_utc(when, zone, f"due.{lesson}")
            for lesson, when in _by_assignment(data, "due", kit, own).items()
        },
        points={
            name: _number(f"points.{name}", value, 0)
            for name, value in _undotted(_table(data, "points"))
        },
        extensions={
            lesson: {
                student: in_utc(when, zone, f"the extension for {student}")
                for student, when in _undotted(_table(extensions, lesson))
            }
            for lesson in extensions
        },
        limits=_limits(_table(data, "limits")),
    )


def _limits(table: Mapping[str, object]) -> Limits:
    _only(table, list(_LEAST))
    given = {name: _number(f"limits.{name}", value, _LEAST[name]) for name, value in table.items()}
    usual = Limits()
    return Limits(
        seconds=given.get("seconds", usual.seconds),
        memory_mb=round(given.get("memory_mb", usual.memory_mb)),
        output_mb=round(given.get("output_mb", usual.output_mb)),
    )


def _by_assignment(
    data: Mapping[str, object], key: str, kit: Curriculum, own: Sequence[str]
) -> dict[str, object]:
    """A table, with each key as the name of an assignment."""
    found: dict[str, object] = {}
    for written, value in _table(data, key).items():
        lesson = assignment_named(written, kit, own)
        if lesson in found:
            raise UserError(f"[{key}] names {lesson} in two ways. Use one of them.")
        found[lesson] = value
    return found


def _undotted(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """TOML reads the id `ada.king` as a table inside a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _undotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _only(table: Mapping[str, object], known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            raise UserError(f"{key!r} is not a setting here. {suggestion(key.lower(), known)}")


def _table(data: Mapping[str, object], key: str) -> dict[str, object]:
    return _typed(data, key, dict[str, object]())


def _typed(table: Mapping[str, object], key: str, default: Value) -> Value:
    value = table.get(key, default)
    try:
        return msgspec.convert(value, type(default))
    except msgspec.ValidationError:
        raise UserError(f"{key} must be {_KINDS[type(default)]}, not {value!r}") from None


def _number(name: str, value: object, least: float) -> float:
    try:
        return float(msgspec.convert(value, Annotated[float, msgspec.Meta(ge=least, le=_MOST)]))
    except msgspec.ValidationError:
        raise UserError(f"{name} must be a number, {least:g} or more, not {value!r}") from None
