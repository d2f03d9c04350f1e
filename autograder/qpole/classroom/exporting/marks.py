"""Marks cell by cell, and the log of who set them, as CSV files."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from qpole.classroom.collecting.enrolment import read_class_list, without_stand_ins
from qpole.classroom.course import Course
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.log import MarkLog
from qpole.classroom.gradebook.standings import standings
from qpole.classroom.sheets import write_sheet, written
from qpole.errors import counted

_BY_QUESTION = (
    *("assignment", "student_id", "last_name", "first_name", "status", "question", "score"),
    *("max_score", "marked_by", "rubric_earned", "comment"),
)
_LOG = (
    *("assignment", "student_id", "question", "time", "by", "through", "score", "max_score"),
    *("extra_credit", "rubric_earned", "comment", "imported"),
)


def export_by_question(course: Course, lessons: list[str], output: Path) -> str:
    rows = [row for lesson in lessons for row in _by_question(course, lesson)]
    write_sheet(output, [_BY_QUESTION, *rows])
    return f"Wrote {output}: {counted(len(rows), 'row')}, with scores before any late penalty."


def _by_question(course: Course, lesson: str) -> Iterator[list[str]]:
    ledger, logs = Ledger(course, lesson), course.records.by_student(MarkLog, lesson)
    class_list = read_class_list(course)
    for one in without_stand_ins(course, standings(course, lesson)):
        person, log = one.student, logs.get(one.filed_under, MarkLog())
        who = [class_list.written_id(person.id), person.last_name or "", person.first_name or ""]
        in_order = [key for key in one.result.cells if key in ledger.graded]
        for key in in_order or ledger.graded:
            label, points = ledger.label(key), ledger.graded[key].points
            score, by, earned, comment = one.scores.get(label), "", "", ""
            if cell := one.result.cells.get(key):
                by = log.marker_of(key, cell.answer_digest, score, points)
                ticked = log.ticks_behind(key, cell.answer_digest, score, points)
                earned = "\n".join(ticked.earned if ticked else [])
                comment = one.comments.get(ledger.label(cell.answer_key), "")
            numbers = written(score), written(points)
            yield [lesson, *who, one.status, label, *numbers, by, earned, comment]


def export_log(course: Course, lessons: list[str], output: Path) -> str:
    rows, class_list = [], read_class_list(course)
    for lesson in lessons:
        label = Ledger(course, lesson).label
        for student, log in sorted(course.records.by_student(MarkLog, lesson).items()):
            for entry in log.entries:
                rows.append(
                    [lesson, class_list.written_id(student), label(entry.key), _in_utc(entry.at)]
                    + [entry.by, entry.through]
                    + list(map(written, (entry.score, entry.out_of, entry.extra_credit)))
                    + ["\n".join(entry.earned), entry.comment, _in_utc(entry.imported)]
                )
    write_sheet(output, [_LOG, *rows])
    return f"Wrote {output}: {counted(len(rows), 'change')}."


def _in_utc(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" if moment else ""
