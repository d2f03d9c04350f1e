"""`qpole course report`: one page that shows what the class has and has not understood."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from qpole.checks.verdict import UNSEEN_INPUTS
from qpole.classroom.collecting.enrolment import without_stand_ins
from qpole.classroom.course import Course, write_whole
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.results import Finding
from qpole.classroom.gradebook.standings import GRADED, Person, Standing, standings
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


def write_report(course: Course, lessons: list[str], output: Path) -> None:
    sections = [_section(course, lesson) for lesson in lessons if course.submitters(lesson)]
    write_whole(output, render("report", course=course.root.name, lessons=sections))


def _section(course: Course, lesson: str) -> _Section:
    everyone, ledger = without_stand_ins(course, standings(course, lesson)), Ledger(course, lesson)
    marked = [one for one in everyone if one.scores]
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
        maximum=sum(slot.points for slot in ledger.graded.values()),
        statuses=sorted(Counter(one.status for one in everyone).items()),
        marked=len(marked),
        outcomes=outcomes,
        misconceptions=sorted(misconceptions.values(), key=lambda one: -len(one.holders)),
        remarks=[(one.student, remark) for one in everyone for remark in one.remarks()],
        spread=_spread(marked, ledger) if marked else None,
    )


def _outcome(finding: Finding) -> str:
    if finding.passed:
        return "passed"
    if finding.unwritten:
        return "unwritten"
    return "diagnosed" if finding.mistake else "other"


def _spread(marked: list[Standing], ledger: Ledger) -> _Spread:
    is_final = all(one.status == GRADED for one in marked)
    if is_final:
        scores = [one.total or 0.0 for one in marked]
        maximum = sum(slot.points for slot in ledger.graded.values())
    else:  # an answer that nobody has read yet must not look like a low score
        tests = [ledger.label(key) for key in ledger.tests]
        scores = [sum(one.scores[name] or 0.0 for name in tests) for one in marked]
        maximum = sum(ledger.graded[key].points for key in ledger.tests)
    shares = [round(10 * score / (maximum or 1), 6) for score in scores]
    tenths = Counter(min(max(int(share), 0), 9) for share in shares)
    bands = [(f"{10 * n} to {100 if n == 9 else 10 * n + 9}%", tenths[n]) for n in range(9, -1, -1)]
    return _Spread(maximum, is_final, np.percentile(scores, [25, 50, 75]).tolist(), bands)
