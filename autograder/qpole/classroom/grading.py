"""`qpole course grade`: mark every submission that has changed, on all cores."""

import hashlib
import json
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

import qpole
from qpole.checks.secret import grading_seed
from qpole.classroom.course import Course, write_whole
from qpole.classroom.joined import as_text, joined_notebook
from qpole.classroom.ledger import Ledger, Marked
from qpole.classroom.standings import AWAITING, standings
from qpole.classroom.submission import Submission, copy_companions
from qpole.errors import Refusal, counted, printable
from qpole.exercises import EXERCISES
from qpole.grader.batch import run_batch
from qpole.grader.marking import mark
from qpole.grader.notebook import read_notebook
from qpole.grader.runner import Runner, Unconfinable
from qpole.grader.template import Template


@dataclass
class Summary:
    graded: int = 0
    unchanged: int = 0
    failed: int = 0
    attention: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        head = f"{self.graded} graded, {self.unchanged} unchanged, {self.failed} not graded."
        if not self.attention:
            return f"{head}\nNothing needs your eye."
        return "\n  ".join([f"{head}\nFor your eye:", *map(printable, self.attention)])


@dataclass
class _Job:
    submission: Submission
    template: Template
    stamp: dict[str, str]  # what was graded, and by what


def grade(
    course: Course,
    lessons: Sequence[str],
    wanted: Callable[[str], bool] = lambda student: True,
    force: bool = False,
    unconfined: bool = False,
) -> Summary:
    summary, jobs = Summary(), []
    submitters = {lesson: list(filter(wanted, course.submitters(lesson))) for lesson in lessons}
    ledgers = {lesson: Ledger(course, lesson) for lesson in lessons if submitters[lesson]}
    for lesson, ledger in ledgers.items():
        template = course.template(lesson)
        grader = _grader_digest(course, template)
        for student in submitters[lesson]:
            submission = Submission(course, lesson, student)
            stamp = {"work": submission.digest(), "grader": grader}
            result = course.record("result", lesson, student)
            if (
                not force
                and stamp.items() <= result.items()
                and _still_stands(ledger, student, result)
            ):
                summary.unchanged += 1
            else:
                jobs.append(_Job(submission, template, stamp))

    confined = not (unconfined or course.settings.unconfined)
    with closing(_outcomes(course, jobs, confined)) as outcomes:
        for job, outcome in tqdm(
            outcomes, total=len(jobs), unit="notebook", disable=None, leave=False
        ):
            _save(course, ledgers[job.submission.lesson], job, outcome)
            summary.graded += isinstance(outcome, Marked)

    for lesson in ledgers:
        listed = [one for one in standings(course, lesson) if wanted(one.student.id)]
        summary.failed += sum(bool(one.cause) for one in listed)
        summary.attention += [
            f"{lesson}, {one.student.id}: {r}" for one in listed for r in one.remarks()
        ]
        if waiting := sum(one.status == AWAITING for one in listed):
            summary.attention.append(
                f"{lesson}: {counted(waiting, 'notebook')} to mark in formgrader"
            )
        unknown = course.settings.extensions.get(lesson, {}).keys() - ledgers[lesson].students
        summary.attention += [
            f"{lesson}: an extension names {s}, who is no student here" for s in unknown
        ]
    return summary


def _still_stands(ledger: Ledger, student: str, result: dict[str, Any]) -> bool:
    """Whether a result is all there still. One that was not graded is always tried again."""
    notebook = ledger.course.notebook("autograded", ledger.lesson, student)
    return "verdicts" in result and student in ledger.submitted and notebook.exists()


def _outcomes(
    course: Course, jobs: list[_Job], confined: bool
) -> Generator[tuple[_Job, Marked | str], None, None]:
    seeds = {name: grading_seed(course.secret, name) for name in EXERCISES}
    try:
        do = partial(_marked, seeds=seeds)
        with closing(run_batch(jobs, do, course.settings.limits, confined, course.root)) as batch:
            for job, outcome in batch:
                yield job, outcome if isinstance(outcome, Marked) else str(outcome)
    except Unconfinable as cause:
        raise Refusal(
            f"Students' code cannot be confined here: {cause}. Unconfined, it could read and "
            "change your files. To accept that, pass --unconfined, or set `unconfined = true` "
            "in qpole.toml."
        ) from None


def _marked(job: _Job, runner: Runner, seeds: dict[str, int]) -> Marked:
    timestamp, work = job.submission.timestamp(), job.submission.work(job.template)
    marks = mark(work, runner, seeds)
    return Marked(work, marks, timestamp, joined_notebook(work, marks))


def _save(course: Course, ledger: Ledger, job: _Job, outcome: Marked | str) -> None:
    """The result is written last, so that an interrupted save is done again from the start."""
    lesson, student = job.submission.lesson, job.submission.student
    before = course.record("result", lesson, student)
    if before:
        course.keep("result", lesson, student, before | {"grader": "", "work": ""})
    if isinstance(outcome, str):
        ledger.withdraw(student)
        course.keep("result", lesson, student, job.stamp | {"cause": outcome})
        return
    path = course.notebook("autograded", lesson, student)
    cleared = ledger.enter(student, outcome, _changed_answers(path, outcome))
    write_whole(path, json.dumps(outcome.notebook))
    copy_companions(job.submission.folder, path.parent)
    verdicts = {name: asdict(verdict) for name, verdict in outcome.marks.verdicts.items()}
    result = {"verdicts": verdicts, "notes": outcome.marks.notes, "cleared": cleared}
    result["remarks"] = outcome.marks.remarks
    course.keep("result", lesson, student, job.stamp | result)


def _changed_answers(earlier: Path, outcome: Marked) -> set[str]:
    if not earlier.exists():
        return set()
    before = {cell.grade_id: cell.source for cell in read_notebook(earlier, limited=False).cells}
    now = {
        c["metadata"].get("nbgrader", {}).get("grade_id"): c["source"]
        for c in outcome.notebook["cells"]
    }
    names = [cell.grade_id for cell in outcome.work.template.answers]
    return {
        name
        for name in names
        if as_text(before.get(name, "")).strip() != as_text(now[name]).strip()
    }


@cache
def _kit_digest() -> bytes:
    files = sorted(Path(qpole.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()


def _grader_digest(course: Course, template: Template) -> str:
    cells = [(template.full_source(cell), cell.nbgrader) for cell in template.cells]
    described = json.dumps([cells, asdict(course.settings.limits)]).encode()
    return hashlib.sha256(_kit_digest() + course.secret + described).hexdigest()
