"""`qpole course report`: one page that shows what the class has and has not understood."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from qpole.checks.verdict import UNSEEN_INPUTS
from qpole.classroom.collecting.enrolment import without_stand_ins
from qpole.classroom.course import Course, write_whole
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.log import MarkLog
from qpole.classroom.gradebook.results import Finding
from qpole.classroom.gradebook.standings import AWAITING, Person, Standing, standings
from qpole.classroom.marking.answers import Script
from qpole.classroom.marking.likeness import copies_among
from qpole.classroom.marking.questions import Question, written_questions
from qpole.classroom.pages.help_needed import Assignment, help_needed
from qpole.classroom.pages.rendering import render


@dataclass
class _Misconception:
    exercise: str
    id: str
    says: str
    holders: list[Person] = field(default_factory=list)


@dataclass
class _Spread:
    maximum: float
    is_final: bool
    quartiles: list[float]
    tenths: list[tuple[str, int]]


@dataclass
class _Section:
    name: str
    everyone: list[Standing]
    maximum: float
    statuses: list[tuple[str, int]]
    marked: int
    outcomes: dict[str, Counter[str]]  # by exercise
    misconceptions: list[_Misconception]
    remarks: list[tuple[Person, str]]
    spread: _Spread | None
    rubrics: list[tuple[str, str, float]]  # a question, an item, and the share that earned it
    copies: list[tuple[str, str, list[Person]]]  # a question, the likeness, and whose answers


def write_report(course: Course, lessons: list[str], output: Path) -> None:
    started = [lesson for lesson in lessons if course.submitters(lesson)]
    due = {lesson: course.gradebook.find_assignment(lesson).duedate for lesson in started}
    if all(due.values()):
        started.sort(key=due.__getitem__)
    assignments = [
        Assignment(Ledger(course, lesson), without_stand_ins(course, standings(course, lesson)))
        for lesson in started
    ]
    sections = [_section(course, one.ledger, one.everyone) for one in assignments]
    needed = help_needed(assignments)
    write_whole(output, render("report", course=course.root.name, help=needed, lessons=sections))


def _section(course: Course, ledger: Ledger, everyone: list[Standing]) -> _Section:
    lesson, questions = ledger.lesson, written_questions(course, ledger)
    marked = [one for one in everyone if one.scores]
    attempted = [one for one in marked if not one.is_blank]
    scripts = [Script(course, lesson, one) for one in marked if one.filed_under == one.student.id]
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    misconceptions: dict[tuple[str, str], _Misconception] = {}
    for one in marked:
        for label, finding in one.findings.items():
            name = finding.exercise if finding.exercise in course.curriculum.exercises else label
            outcomes[name][_outcome(finding)] += 1
            if finding.mistake:
                says = finding.diagnosis.removeprefix(UNSEEN_INPUTS)
                new = _Misconception(name, finding.mistake, says)
                misconceptions.setdefault((name, finding.mistake), new).holders.append(one.student)
    return _Section(
        name=lesson,
        everyone=everyone,
        maximum=ledger.maximum,
        statuses=sorted(Counter(one.status for one in everyone).items()),
        marked=len(marked),
        outcomes=outcomes,
        misconceptions=sorted(misconceptions.values(), key=lambda one: -len(one.holders)),
        remarks=[(one.student, remark) for one in everyone for remark in one.remarks()],
        spread=_spread(attempted, ledger) if attempted else None,
        rubrics=list(_rubrics(course.records.by_student(MarkLog, lesson), questions, marked)),
        copies=[copy for question in questions for copy in _copies(question, scripts)],
    )


def _rubrics(
    logs: dict[str, MarkLog], questions: list[Question], marked: list[Standing]
) -> Iterator[tuple[str, str, float]]:
    for question in questions:
        earned, judged = Counter[str](), Counter[str]()
        for one in marked:
            log, cell = logs.get(one.filed_under, MarkLog()), one.result.cells[question.key]
            score = one.scores[question.label]
            if ticked := log.ticks_behind(question.key, cell.answer_digest, score, question.points):
                earned.update(ticked.earned)
                judged.update(ticked.earned + ticked.missed)
        for item in question.guide.rubric:
            if judged[item.text]:
                yield question.title, item.text, earned[item.text] / judged[item.text]


def _copies(question: Question, scripts: list[Script]) -> Iterator[tuple[str, str, list[Person]]]:
    found = copies_among([script.text(question) for script in scripts], question)
    groups: dict[str | int, list[Person]] = defaultdict(list)
    for script, copied in zip(scripts, found):
        for group in (copied.model, copied.group):
            if group:
                groups[group].append(script.standing.student)
    for group, people in groups.items():
        yield question.title, group if isinstance(group, str) else "largely alike", people


def _outcome(finding: Finding) -> str:
    if finding.passed:
        return "passed"
    if finding.unwritten:
        return "unwritten"
    return "diagnosed" if finding.mistake else "other"


def _spread(marked: list[Standing], ledger: Ledger) -> _Spread:
    is_final = all(one.status != AWAITING for one in marked)
    if is_final:
        scores = [one.so_far for one in marked]
        maximum = ledger.maximum
    else:  # an answer that nobody has read yet must not look like a low score
        tests = [ledger.label(key) for key in ledger.tests]
        scores = [sum(one.scores[name] or 0.0 for name in tests) for one in marked]
        maximum = sum(ledger.graded[key].points for key in ledger.tests)
    shares = [round(10 * score / (maximum or 1), 6) for score in scores]
    tenths = Counter(min(max(int(share), 0), 9) for share in shares)
    bands = [(f"{10 * n} to {100 if n == 9 else 10 * n + 9}%", tenths[n]) for n in range(9, -1, -1)]
    return _Spread(maximum, is_final, np.percentile(scores, [25, 50, 75]).tolist(), bands)
