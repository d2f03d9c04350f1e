"""`qpole.toml`: what an instructor chooses for a course."""

import math
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from qpole.classroom.dates import in_utc
from qpole.errors import Refusal, suggestion
from qpole.exercises import LESSONS, lesson_named
from qpole.grader.runner import Limits

FILE = "qpole.toml"
FORMAT = 1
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
# bins = 3
# question-rows = 1

[extensions]
# 02_discretize.some_student_id = 2027-02-22 23:59:00

[limits]
seconds = {seconds:g}  # for each run of an exercise; right answers take well under one
memory_mb = {memory_mb}
output_mb = {output_mb}
"""


@dataclass(frozen=True)
class Settings:
    lessons: list[str]
    zone: tzinfo
    unconfined: bool
    due: dict[str, datetime]
    points: dict[str, float]
    extensions: dict[str, dict[str, datetime]]
    limits: Limits


def new_settings(lessons: Sequence[str]) -> str:
    listed = "\n".join(f'    "{lesson}",' for lesson in lessons)
    return _NEW_FILE.format(format=FORMAT, lessons=listed, **asdict(Limits()))


def read_settings(root: Path) -> Settings:
    try:
        return _understood(tomllib.loads((root / FILE).read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise Refusal(f"{FILE} is not saved as UTF-8. Save it again in that encoding.") from None
    except (tomllib.TOMLDecodeError, RecursionError, Refusal) as error:
        raise Refusal(f"{FILE}: {error}") from None


def _understood(data: dict[str, Any]) -> Settings:
    known = ("format", "lessons", "timezone", "unconfined", "due", "points", "extensions", "limits")
    _only(data, known)
    if _typed(data, "format", FORMAT) > FORMAT:
        raise Refusal("a newer qpole made this course. Upgrade qpole to open it.")
    try:
        zone = ZoneInfo(_typed(data, "timezone", "UTC"))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(f"timezone {data['timezone']!r} is not a name like Europe/Paris") from None
    limits, extensions = _typed(data, "limits", {}), _typed(data, "extensions", {})
    _only(limits, list(asdict(Limits())))
    least = {"seconds": 0.5, "memory_mb": 512, "output_mb": 1}
    return Settings(
        lessons=sorted(set(map(lesson_named, _typed(data, "lessons", list(LESSONS))))),
        zone=zone,
        unconfined=_typed(data, "unconfined", False),
        due={
            lesson_named(lesson): in_utc(when, zone, f"due.{lesson}")
            for lesson, when in _typed(data, "due", {}).items()
        },
        points={k: _number(f"points.{k}", v, 0) for k, v in _typed(data, "points", {}).items()},
        extensions={
            lesson_named(lesson): {
                student: in_utc(when, zone, f"the extension for {student}")
                for student, when in _undotted(_typed(extensions, lesson, {}))
            }
            for lesson in extensions
        },
        limits=Limits(**{k: _number(f"limits.{k}", v, least[k]) for k, v in limits.items()}),
    )


def _undotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads the id `ada.king` as a table inside a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _undotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _only(table: dict[str, Any], known: Sequence[str]) -> None:
    for key in table.keys() - set(known):
        raise Refusal(f"{key!r} is not a setting here. {suggestion(key.lower(), known)}")


def _typed(table: dict[str, Any], key: str, default: Any) -> Any:
    value = table.get(key, default)
    kinds = {dict: "a table", list: "a list", bool: "true or false", str: "text", int: "a number"}
    if type(value) is not type(default):
        raise Refusal(f"{key} must be {kinds[type(default)]}, not {value!r}")
    return value


def _number(name: str, value: Any, least: float) -> Any:
    if type(value) not in (int, float) or not least <= value < math.inf:
        raise Refusal(f"{name} must be a number, {least:g} or more, not {value!r}")
    return value
