"""Copies of the gradebook, taken before marks are rewritten, and the way back to one."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import make_url

from qpole.classroom.course import Course
from qpole.classroom.locations import GRADEBOOK_FILE
from qpole.errors import UserError

NEWEST_KEPT = 20  # beside these, the first copy of each day is kept


def gradebook_file(course: Course) -> Path | None:
    """None if the gradebook is on a database server."""
    if "db_url" not in course.config.CourseDirectory:
        return course.root / GRADEBOOK_FILE
    url = make_url(course.layout.db_url)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


def copies(course: Course) -> list[Path]:
    """Oldest first."""
    return sorted((course.private / "backups").glob("*.db"))


def keep_copy(course: Course, reason: str) -> str:
    """Copy the gradebook as it was last committed. Return a line that says where to."""
    gradebook = gradebook_file(course)
    if gradebook is None:
        return "The gradebook is on a database server, so qpole keeps no copy of it."
    path = _copied(course, gradebook, reason)
    _thin_out(course)
    return f"The gradebook as it was before is kept in {path.relative_to(course.root)}."


def list_copies(course: Course) -> list[str]:
    if not copies(course):
        return ["No copy of the gradebook has been needed yet."]
    return [
        "Copies of the gradebook, oldest first, with their times in UTC:",
        *(f"  {path.stem}" for path in copies(course)),
        "To go back to one: qpole course restore NAME",
    ]


def restore(course: Course, name: str) -> list[str]:
    """Put a copy in the gradebook's place, and keep what was there as another copy."""
    gradebook = gradebook_file(course)
    chosen = [path for path in copies(course) if path.stem == Path(name).name.removesuffix(".db")]
    if not chosen or gradebook is None:
        raise UserError(f"There is no copy called {name!r}. `qpole course restore` lists them.")
    if not _is_sound(chosen[0]):
        raise UserError(f"{chosen[0].name} is damaged. Choose another copy.")
    lines = [f"The gradebook is now as it was in {chosen[0].stem}."]
    if gradebook.exists():
        if _is_sound(gradebook):
            replaced = _copied(course, gradebook, "restore")
        else:
            replaced = gradebook.replace(_new_copy(course, "restore").with_suffix(".damaged"))
        lines.append(f"What it held before is kept in {replaced.relative_to(course.root)}.")
    # Through SQLite, so that this is all or nothing, and a running formgrader sees it.
    _copy_database(chosen[0], gradebook)
    return lines


def _copied(course: Course, gradebook: Path, reason: str) -> Path:
    path = _new_copy(course, reason)
    draft = path.with_name("draft")
    try:
        draft.unlink(missing_ok=True)
        _copy_database(gradebook, draft)
        return draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _new_copy(course: Course, reason: str) -> Path:
    folder = course.private / "backups"
    folder.mkdir(exist_ok=True)
    return folder / f"{datetime.now(UTC):%Y-%m-%d_%H-%M-%S.%f}_before-{reason}.db"


def _copy_database(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as db:
            return bool(db.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.OperationalError:
        raise  # locked or out of room, which says nothing about the file
    except sqlite3.DatabaseError:
        return False


def _thin_out(course: Course) -> None:
    days = set()
    for path in copies(course)[:-NEWEST_KEPT]:
        day = path.name.partition("_")[0]
        if day in days:
            path.unlink()
        days.add(day)
