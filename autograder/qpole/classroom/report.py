"""`qpole course report`: one page that shows what the class has and has not understood."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from qpole.checks.verdict import UNSEEN_INPUTS, Verdict
from qpole.classroom.course import Course, write_whole
from qpole.classroom.pages import render
from qpole.classroom.standings import GRADED, Standing, standings, worth


def write_report(course: Course, lessons: list[str], output: Path) -> None:
    sections = [_section(course, lesson) for lesson in lessons if course.submitters(lesson)]
    write_whole(output, render("report", course=course.root.name, lessons=sections))


def _section(course: Course, lesson: str) -> dict[str, Any]:
    everyone = standings(course, lesson)
    marked = [one for one in everyone if one.scores]
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    misconceptions: dict[tuple[str, str], dict[str, Any]] = {}
    for one in marked:
        for verdict in one.verdicts.values():
            outcomes[verdict.exercise][_outcome(verdict)] += 1
            if verdict.mistake:
                says = verdict.diagnosis.removeprefix(UNSEEN_INPUTS)
                new = {
                    "exercise": verdict.exercise,
                    "id": verdict.mistake,
                    "says": says,
                    "holders": [],
                }
                entry = misconceptions.setdefault((verdict.exercise, verdict.mistake), new)
                entry["holders"].append(one.student)
    kinds = ("passed", "diagnosed", "other", "unwritten")
    return {
        "name": lesson,
        "statuses": sorted(Counter(one.status for one in everyone).items()),
        "marked": len(marked),
        "exercises": [{"name": name} | {k: n[k] for k in kinds} for name, n in outcomes.items()],
        "misconceptions": sorted(misconceptions.values(), key=lambda m: -len(m["holders"])),
        "remarks": [(one.student, remark) for one in everyone for remark in one.remarks()],
    } | (_spread(marked, worth(course, lesson)) if marked else {})


def _outcome(verdict: Verdict) -> str:
    if verdict.passed:
        return "passed"
    return "unwritten" if verdict.unwritten else "diagnosed" if verdict.mistake else "other"


def _spread(marked: list[Standing], points: dict[str, float]) -> dict[str, Any]:
    if all(one.status == GRADED for one in marked):
        scores, maximum, basis = [one.total or 0.0 for one in marked], sum(points.values()), ""
    else:  # an answer that nobody has read yet must not look like a low score
        tests = list(marked[0].verdicts)
        scores = [sum(one.scores[name] or 0.0 for name in tests) for one in marked]
        maximum = sum(points[name] for name in tests)
        basis = "These are the autograded points alone, until every written answer is marked."
    tenths = Counter(min(int(round(10 * score / (maximum or 1), 6)), 9) for score in scores)
    return {
        "maximum": maximum,
        "basis": basis,
        "quartiles": np.percentile(scores, [25, 50, 75]).tolist(),
        "spread": [(f"{10 * n} to {10 * n + 9 + (n == 9)}%", tenths[n]) for n in range(9, -1, -1)],
    }
