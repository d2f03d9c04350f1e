"""Applying what has changed in `qpole.toml` and in source/ since the last command.

What was last applied is stored in the gradebook, in the same transaction as the change. So a change
happens once and whole, and an edit made elsewhere holds until the same thing is changed again.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime

import nbformat
from msgspec.structs import replace
from nbgrader.api import Assignment, SubmittedAssignment
from sqlalchemy import select

from qpole.classroom import releases
from qpole.classroom.backups import keep_copy
from qpole.classroom.course import NO_ROOM, Course, Release, file_digest, write_whole
from qpole.classroom.dates import shown
from qpole.classroom.locations import SETTINGS_FILE
from qpole.classroom.points import Override, names_for, overrides_now, points_in
from qpole.classroom.records import Record
from qpole.classroom.results import cell_key
from qpole.classroom.revision import Changes, changes_to, revise
from qpole.errors import Refusal, suggestion
from qpole.exercises import LESSONS
from qpole.grader.notebook import read_notebook
from qpole.lessons import lesson_file, solution_file


class Applied(Record):
    """One assignment's settings, as they were last applied."""

    KIND = "applied"
    due: datetime | None = None
    extensions: dict[str, datetime] = {}
    overrides: dict[str, Override] = {}


class Chosen(Record):
    """The course's own settings, as they were last seen. Nothing else can change these."""

    KIND = "chosen"
    values: dict[str, str] = {}
    point_names: list[str] = []


@dataclass
class _Plan:
    """What is to be done for one assignment."""

    lesson: str
    assignment: Assignment | None
    before: Applied
    after: Applied
    release: Release | None
    edition: releases.Edition | None = None
    changes: Changes = field(default_factory=Changes)
    said: list[str] = field(default_factory=list)


def apply_changes(course: Course, regenerate: Collection[str] = ()) -> None:
    """Apply every change in one transaction, and add what was done to the course's notices.

    The assignments in `regenerate` are generated even if nothing has changed, from every notebook
    in their source folder.
    """
    rows = {row.name: row for row in course.gradebook.assignments}
    _check_point_names(course)
    plans = []
    for lesson in sorted({*rows, *course.settings.lessons, *regenerate}):
        before = (course.records.get(Applied, lesson) if lesson in rows else None) or Applied()
        due, extensions = (
            course.settings.due.get(lesson),
            course.settings.extensions.get(lesson, {}),
        )
        after = Applied(due, extensions, before.overrides)
        plan = _Plan(lesson, rows.get(lesson), before, after, course.records.get(Release, lesson))
        with _alone(course, lesson):
            releases.publish(course, lesson)  # in case the last command was cut short
            _prepare(course, plan, lesson in regenerate)
        if plan.assignment or plan.edition:
            plans.append(plan)

    said = []
    if any(plan.changes and _has_submissions(course, plan) for plan in plans):
        said.append(keep_copy(course, "revision"))
    for plan in plans:
        _apply(course, plan)
    chosen = list(_note_choices(course))
    course.db.commit()
    done = [f"{plan.lesson}: {line}" for plan in plans for line in plan.said]
    course.notices += [*chosen, *done, *said]
    for plan in plans:
        with _alone(course, plan.lesson):
            releases.publish(course, plan.lesson)
    for lesson, cause in course.troubles.items():
        course.notices.append(f"{lesson}: NOT RELEASED. {cause}")
    for lesson in sorted({*course.own_folders()} - {*course.assignments(), *course.troubles}):
        if course.submitters(lesson):
            advice = f"Run `qpole course release {lesson}`."
            course.notices.append(f"{lesson} has submissions, but was never generated. {advice}")


def overruled(course: Course, lesson: str) -> Iterator[str]:
    """The lines of the settings that a later edit elsewhere has put out of force."""
    since = f"after the line in {SETTINGS_FILE}"
    due, line = course.gradebook.find_assignment(lesson).duedate, course.settings.due.get(lesson)
    if line and line != due:
        when = shown(due, course.settings.zone) if due else "none"
        yield f"the due date is {when}, as set in formgrader {since}"
    for key, one in (course.records.get(Applied, lesson) or Applied()).overrides.items():
        if one.line is not None and one.line != one.points:
            name = key.removeprefix(f"{lesson}/")
            yield f"the points for {name} are {one.points:g}, as set in source/ {since}"


@contextmanager
def _alone(course: Course, lesson: str) -> Iterator[None]:
    """Keep one assignment's trouble from stopping the others."""
    try:
        yield
    except (Refusal, OSError) as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise
        source = os.path.relpath(course.folder("source", lesson), course.root)
        course.troubles[lesson] = (
            f"In {source}, {str(error).rstrip('.')}. Until that is mended, the assignment keeps "
            "the cells and points that it had."
        )


def _prepare(course: Course, plan: _Plan, regenerate: bool) -> None:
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
        raise Refusal("there is no notebook")
    advice = f"run `qpole course release {lesson}`"
    if missing := set(names) - set(present):
        raise Refusal(f"{min(missing)}.ipynb is missing. To go on without it, {advice}")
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
        from qpole.authoring import without_explanations

        notebook = without_explanations(nbformat.read(solution_file(lesson), 4))
        write_whole(path, nbformat.writes(notebook))


def _look_at_release(course: Course, plan: _Plan, names: list[str]) -> bool:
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
    others = releases.lesson_files(course, lesson)
    files = [*others, *(f"{name}.ipynb" for name in digests)]
    pairs = [
        [course.folder(step, lesson) / name for step in ("source", "release")] for name in files
    ]
    # An instructor's own may have been generated with options that we cannot know, so it is left
    # alone unless its source is newer.
    is_current = lesson not in LESSONS and all(
        source.exists() and release.exists() and source.stat().st_mtime <= release.stat().st_mtime
        for source, release in pairs
    )
    source = releases.source_digest(course, lesson, list(digests), {}) if is_current else ""
    return Release(source, digests, digests, files)


def _has_submissions(course: Course, plan: _Plan) -> bool:
    if plan.assignment is None:
        return False
    query = select(SubmittedAssignment.id).filter_by(assignment_id=plan.assignment.id)
    return course.db.scalar(query.limit(1)) is not None


def _apply(course: Course, plan: _Plan) -> None:
    if plan.assignment is None:
        plan.assignment = Assignment(plan.lesson, course_id=course.gradebook.course_id)
        course.db.add(plan.assignment)
    release = plan.release
    if plan.edition:
        release = plan.edition.release
        if plan.assignment.notebooks:
            plan.said += _revision_lines(course, plan, release)
        revise(course, plan.assignment, plan.edition.notebooks, plan.changes)
    if release and release != course.records.get(Release, plan.lesson):
        course.records.put(release, plan.lesson)
    if plan.after.due != plan.before.due:
        plan.said.append(_due_line(course, plan, plan.assignment.duedate))
        plan.assignment.duedate = plan.after.due
    plan.said += _extension_lines(course, plan)
    if plan.after != (course.records.get(Applied, plan.lesson) or Applied()):
        course.records.put(plan.after, plan.lesson)


def _revision_lines(course: Course, plan: _Plan, release: Release) -> Iterator[str]:
    def listed(keys: Iterable[str]) -> str:
        return ", ".join(key.removeprefix(f"{plan.lesson}/") for key in keys)

    changes, has_marks = plan.changes, _has_submissions(course, plan)
    for key, (old, new) in changes.points.items():
        scaled = " Marks keep their share." if has_marks else ""
        yield f"the points for {listed([key])} are now {new:g}, and were {old:g}.{scaled}"
    if changes.added:
        advice = " Grade again. Work that lacks a new cell earns 0 for it." if has_marks else ""
        yield f"added {listed(changes.added)}.{advice}"
    if changes.removed:
        advice = " Marks by hand return if the cell does." if has_marks else ""
        yield f"removed {listed(changes.removed)}.{advice}"
    staged = releases.staged_folder(course, plan.lesson, release)
    folder = course.folder("release", plan.lesson)
    if release.withdrawn or not all(
        (folder / name).is_file() and (folder / name).read_bytes() == (staged / name).read_bytes()
        for name in release.files
    ):
        yield "released again. Hand out the new copy in release/."


def _due_line(course: Course, plan: _Plan, current: datetime | None) -> str:
    zone, due = course.settings.zone, plan.after.due
    line = f"due {shown(due, zone)}." if due else "no due date any more."
    if current and current not in (plan.before.due, due):
        line += f" This replaces {shown(current, zone)}, which was set outside {SETTINGS_FILE}."
    return line


def _extension_lines(course: Course, plan: _Plan) -> Iterator[str]:
    before, after = plan.before.extensions, plan.after.extensions
    for student, until in after.items():
        if until != before.get(student):
            yield f"{student} has an extension until {shown(until, course.settings.zone)}."
    for student in sorted(before.keys() - after.keys()):
        yield f"the extension for {student} is withdrawn."


def _note_choices(course: Course) -> Iterator[str]:
    settings = course.settings
    values = {
        "lessons": ", ".join(settings.lessons),
        "timezone": str(settings.zone),
        "unconfined": str(settings.unconfined).lower(),
    } | {f"limits.{name}": f"{value:g}" for name, value in asdict(settings.limits).items()}
    before, now = course.records.get(Chosen), Chosen(values, sorted(settings.points))
    if now != before:
        course.records.put(now)
    for name, value in values.items():
        if before and before.values.get(name, value) != value:
            yield f"{SETTINGS_FILE}: the setting {name} is now {value or 'empty'}."


def _check_point_names(course: Course) -> None:
    """Refuse a new line that names no cell. An old line may outlive its cell."""
    chosen = course.records.get(Chosen) or Chosen()
    new = [name for name in course.settings.points if name not in chosen.point_names]
    if not new:
        return
    cells = [
        (assignment.name, cell_key(notebook.name, cell.name))
        for assignment in course.gradebook.assignments
        for notebook in assignment.notebooks
        for cell in notebook.grade_cells + notebook.task_cells
    ]
    paths = [(lesson, lesson_file(lesson)) for lesson in LESSONS]
    for lesson in [*LESSONS, *course.own_folders()]:
        paths += [(lesson, path) for path in course.folder("source", lesson).glob("*.ipynb")]
    for lesson, path in paths:
        with suppress(Refusal, OSError):  # a broken source is reported when it is generated
            cells += [(lesson, key) for key in points_in(path.stem, read_notebook(path))]
    known = {name for lesson, key in cells for name in names_for(lesson, key)}
    for name in new:
        if name not in known:
            short = dict.fromkeys(names_for(lesson, key)[-1] for lesson, key in cells)
            hint = suggestion(name.rpartition(".")[2], list(short))
            raise Refusal(f"{SETTINGS_FILE}: nothing called {name!r} has points. {hint}")
