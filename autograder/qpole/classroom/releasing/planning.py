"""Working out what has changed for one assignment. Nothing here writes to the gradebook."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace
from nbgrader.api import Assignment

from qpole.classroom.course import Course, Release, file_digest, write_whole
from qpole.classroom.gradebook.records import Record
from qpole.classroom.gradebook.results import cell_key
from qpole.classroom.locations import SETTINGS_FILE
from qpole.classroom.releasing import releases
from qpole.classroom.releasing.points import Override, names_for, overrides_now, points_in
from qpole.classroom.releasing.revision import Changes, changes_to
from qpole.errors import UserError, suggestion
from qpole.grader.notebook import read_notebook


class Applied(Record):
    """One assignment's settings, as they were last applied."""

    KIND = "applied"
    due: datetime | None = None
    extensions: dict[str, datetime] = {}
    overrides: dict[str, Override] = {}


@dataclass
class Plan:
    """What is to be done for one assignment."""

    lesson: str
    assignment: Assignment | None
    before: Applied
    after: Applied
    release: Release | None
    edition: releases.Edition | None = None
    changes: Changes = field(default_factory=Changes)
    said: list[str] = field(default_factory=list)


def prepare(course: Course, plan: Plan, regenerate: bool) -> None:
    """Generate a new edition, if the source, the points or release/ call for one."""
    lesson = plan.lesson
    known = [notebook.name for notebook in plan.assignment.notebooks] if plan.assignment else []
    has_files = any(course.folder(step, lesson).exists() for step in ("source", "release"))
    if lesson in course.settings.lessons:
        if not known or lesson in known:
            _add_source(course, lesson)
    elif not regenerate and not (known and has_files):
        return  # the instructor is still writing it, or has cleared it away
    is_whole = bool(known) and _look_at_release(course, plan, known)
    present = releases.source_notebooks(course, lesson)
    names = present if regenerate else known or [lesson]
    if not names:
        raise UserError("there is no notebook")
    advice = f"run `qpole course release {lesson}`"
    if missing := set(names) - set(present):
        raise UserError(f"{min(missing)}.ipynb is missing. To go on without it, {advice}")
    for name in sorted(set(present) - set(names)):
        plan.said.append(f"{name}.ipynb is in source/ but not released. To add it, {advice}.")

    written: dict[str, float] = {}
    for name in names:
        source = read_notebook(course.notebook("source", lesson, name=name), limited=False)
        written |= points_in(name, source)
    overrides = overrides_now(lesson, written, course.settings.points, plan.before.overrides)
    digest = releases.source_digest(course, lesson, names, overrides)
    if regenerate or not (is_whole and plan.release and plan.release.source == digest):
        plan.edition = releases.generate(course, lesson, names, overrides, plan.release)
        plan.changes = changes_to(plan.assignment, plan.edition.notebooks)
    plan.after.overrides = overrides


def _add_source(course: Course, lesson: str) -> None:
    if not (path := course.notebook("source", lesson)).exists():
        import nbformat

        from qpole.authoring.scripts import without_explanations

        notebook = without_explanations(nbformat.read(course.kit.lessons[lesson].solution, 4))
        write_whole(path, nbformat.writes(notebook))


def _look_at_release(course: Course, plan: Plan, names: list[str]) -> bool:
    """Archive what others have put into release/. Return whether it can stay as it is."""
    lesson, release = plan.lesson, plan.release
    paths = {name: course.notebook("release", lesson, name=name) for name in names}
    now = {name: file_digest(path) for name, path in paths.items() if path.is_file()}
    changed = [name for name in now if release is None or now[name] != release.seen.get(name)]
    is_old = any(course.archived(lesson, name, now[name]).exists() for name in changed)
    sound = releases.archive_release(course, lesson, changed)
    if release is None:
        plan.release = _adopted(course, lesson, sound)
        return sound.keys() == set(names)
    if is_old or len(sound) < len(changed) or release.notebooks.keys() != set(names):
        return False
    if changed:
        plan.release = replace(release, seen=release.seen | sound)
        plan.said.append(
            "release/ was edited, and no longer matches source/. Grading follows source/, and "
            "the next change there replaces the edit."
        )
    kept = [course.archived(lesson, name, digest) for name, digest in release.notebooks.items()]
    handed_out = [course.folder("release", lesson) / name for name in release.files]
    return all(path.exists() for path in kept + handed_out)


def _adopted(course: Course, lesson: str, digests: dict[str, str]) -> Release:
    """The record for an assignment that nbgrader, or format 1, generated."""
    others = course.lesson_files(lesson)
    files = [*others, *(f"{name}.ipynb" for name in digests)]
    pairs = [
        [course.folder(step, lesson) / name for step in ("source", "release")] for name in files
    ]
    # An instructor's own may have been generated with options that we cannot know, so it is left
    # alone unless its source is newer.
    is_current = lesson not in course.kit.lessons and all(
        source.exists() and release.exists() and source.stat().st_mtime <= release.stat().st_mtime
        for source, release in pairs
    )
    source = releases.source_digest(course, lesson, list(digests), {}) if is_current else ""
    return Release(source, digests, digests, files)


def check_point_names(course: Course, applied: Collection[str]) -> None:
    """Refuse a new line that names no cell. A line that was applied may outlive its cell."""
    new = [name for name in course.settings.points if name not in applied]
    if not new:
        return
    cells = [
        (assignment.name, cell_key(notebook.name, cell.name))
        for assignment in course.gradebook.assignments
        for notebook in assignment.notebooks
        for cell in notebook.grade_cells + notebook.task_cells
    ]
    paths = [(lesson, course.kit.lessons[lesson].notebook) for lesson in course.kit.lessons]
    for lesson in [*course.kit.lessons, *course.own_folders()]:
        paths += [(lesson, path) for path in course.folder("source", lesson).glob("*.ipynb")]
    for lesson, path in paths:
        with suppress(UserError, OSError):  # a broken source is reported when it is generated
            cells += [(lesson, key) for key in points_in(path.stem, read_notebook(path))]
    known = {name for lesson, key in cells for name in names_for(lesson, key)}
    for name in new:
        if name not in known:
            short = dict.fromkeys(names_for(lesson, key)[-1] for lesson, key in cells)
            hint = suggestion(name.rpartition(".")[2], list(short))
            raise UserError(f"{SETTINGS_FILE}: nothing called {name!r} has points. {hint}")
