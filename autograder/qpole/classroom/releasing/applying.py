"""Applying what has changed in `qpole.toml` and in source/ since the last command.

What was last applied is stored in the gradebook, in the same transaction as the change. So a change
happens once and whole, and an edit made elsewhere holds until the same thing is changed again.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime

from nbgrader.api import Assignment, SubmittedAssignment
from sqlalchemy import select

from qpole.classroom.course import NO_ROOM, Course, Release
from qpole.classroom.dates import shown
from qpole.classroom.gradebook.backups import keep_copy
from qpole.classroom.gradebook.records import Record
from qpole.classroom.gradebook.standings import extensions, people
from qpole.classroom.locations import SETTINGS_FILE
from qpole.classroom.releasing import releases
from qpole.classroom.releasing.planning import Applied, Plan, check_point_names, prepare
from qpole.classroom.releasing.revision import revise
from qpole.errors import UserError


class Chosen(Record):
    """The course's own settings, as they were last seen. Nothing else can change these."""

    KIND = "chosen"
    values: dict[str, str] = {}
    point_names: list[str] = []


def apply_changes(course: Course, regenerate: Collection[str] = ()) -> None:
    """Apply every change in one transaction, and add what was done to the course's notices.

    The assignments in `regenerate` are generated even if nothing has changed, from every notebook
    in their source folder.
    """
    rows = {row.name: row for row in course.gradebook.assignments}
    check_point_names(course, (course.records.get(Chosen) or Chosen()).point_names)
    plans = []
    for lesson in sorted({*rows, *course.settings.lessons, *regenerate}):
        before = (course.records.get(Applied, lesson) if lesson in rows else None) or Applied()
        granted = course.settings.extensions.get(lesson, {})
        after = Applied(course.settings.due.get(lesson), granted, before.overrides)
        plan = Plan(lesson, rows.get(lesson), before, after, course.records.get(Release, lesson))
        with _alone(course, lesson):
            releases.publish(course, lesson)  # in case the last command was cut short
            prepare(course, plan, lesson in regenerate)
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
    except (UserError, OSError) as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise
        source = os.path.relpath(course.folder("source", lesson), course.root)
        course.troubles[lesson] = (
            f"In {source}, {str(error).rstrip('.')}. Until that is fixed, the assignment keeps "
            "the cells and points that it had."
        )


def _has_submissions(course: Course, plan: Plan) -> bool:
    if plan.assignment is None:
        return False
    query = select(SubmittedAssignment.id).filter_by(assignment_id=plan.assignment.id)
    return course.db.scalar(query.limit(1)) is not None


def _apply(course: Course, plan: Plan) -> None:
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


def _revision_lines(course: Course, plan: Plan, release: Release) -> Iterator[str]:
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


def _due_line(course: Course, plan: Plan, current: datetime | None) -> str:
    zone, due = course.settings.zone, plan.after.due
    line = f"due {shown(due, zone)}." if due else "no due date any more."
    if current and current not in (plan.before.due, due):
        line += f" This replaces {shown(current, zone)}, which was set outside {SETTINGS_FILE}."
    return line


def _extension_lines(course: Course, plan: Plan) -> Iterator[str]:
    before, after = plan.before.extensions, plan.after.extensions
    for student, until in after.items():
        if until != before.get(student):
            yield f"{student} has an extension until {shown(until, course.settings.zone)}."
            if student in extensions(course, plan.lesson).keys() - people(course).keys():
                yield f"no student has the ID {student} yet, so check its spelling."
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
