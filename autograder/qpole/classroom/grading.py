"""`qpole course grade`: mark every submission that has changed, on all cores."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from tqdm import tqdm

import qpole
from qpole.checks import handouts
from qpole.checks.secret import grading_seed
from qpole.classroom.course import Course, drafted
from qpole.classroom.formgrader import stock
from qpole.classroom.formgrader.notebooks import formgrader_copy
from qpole.classroom.gradebook.backups import keep_copy
from qpole.classroom.gradebook.ledger import Entry, Ledger
from qpole.classroom.gradebook.results import (
    Finding,
    Result,
    Unusable,
    cell_key,
    cell_results,
    digest_of,
)
from qpole.classroom.gradebook.standings import AWAITING, extensions, standings
from qpole.classroom.locations import SETTINGS_FILE
from qpole.classroom.releasing.applying import overruled
from qpole.classroom.releasing.releases import lesson_files_digest
from qpole.classroom.submission import TIMESTAMP, Submission, copy_companions
from qpole.errors import UserError, counted, printable
from qpole.grader.batch import GraderFailed, run_batch
from qpole.grader.marking import Marks, mark
from qpole.grader.notebook import Cell, Notebook, text_of
from qpole.grader.protocol import Limits
from qpole.grader.runner import Runner, Unconfinable
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template

_OPT_OUT = f"pass --unconfined, or set `unconfined = true` in {SETTINGS_FILE}"
_SAVE_SECONDS = 0.5  # between one transaction and the next


@dataclass
class Summary:
    graded: int = 0
    unchanged: int = 0
    failed: int = 0  # submissions that are left with no result
    troubles: int = 0  # assignments that were refused, and failures of the grader itself
    attention: list[str] = field(default_factory=list)
    copy: str = ""  # says where the gradebook was copied to

    def __str__(self) -> str:
        lines = [self.copy] if self.copy else []
        lines.append(f"{self.graded} graded, {self.unchanged} unchanged, {self.failed} not graded.")
        lines.append("For your eye:" if self.attention else "Nothing needs your eye.")
        return "\n".join([*lines, *(f"  {printable(line)}" for line in self.attention)])


@dataclass
class _Assignment:
    ledger: Ledger
    templates: list[Template]
    limits: Limits
    digest: str  # of all that a result depends on, other than the submission
    needs_nbgrader: bool


@dataclass
class _Job:
    assignment: _Assignment
    submission: Submission
    work: str  # the submission's digest


@dataclass
class _Marked:
    result: Result
    timestamp: datetime | None
    notebooks: dict[str, str]  # by name: the text of what formgrader shows


_Outcome = tuple[_Job, _Marked | UserError]


def grade(
    course: Course,
    lessons: Sequence[str],
    wanted: Callable[[str], bool] = lambda student: True,
    force: bool = False,
    unconfined: bool = False,
) -> Summary:
    summary, jobs = Summary(), []
    confined = not (unconfined or course.settings.unconfined)
    started = [lesson for lesson in lessons if any(map(wanted, course.submitters(lesson)))]
    for lesson in started:
        try:
            assignment = _prepared(course, lesson, confined)
        except (UserError, OSError) as cause:
            if len(started) == 1:
                raise UserError(f"{lesson} was not graded. {cause}") from None
            summary.troubles += 1
            summary.attention.append(f"{lesson} WAS NOT GRADED. {cause}")
            continue
        results = course.records.by_student(Result, lesson)
        for student in filter(wanted, course.submitters(lesson)):
            submission = Submission(course, lesson, student)
            if submission.receipt.draft:
                continue
            job = _Job(assignment, submission, submission.digest())
            if not force and _still_stands(job, results.get(student, Result())):
                summary.unchanged += 1
            else:
                jobs.append(job)

    with (
        closing(_outcomes(course, jobs, confined, summary)) as groups,
        tqdm(total=len(jobs), unit="notebook", disable=None, leave=False) as bar,
    ):
        for group in groups:
            _save(course, group, summary)
            bar.update(len(group))

    for lesson in started:
        _review(course, lesson, wanted, summary)
    return summary


def _prepared(course: Course, lesson: str, confined: bool) -> _Assignment:
    templates = course.templates(lesson)
    has_own = any(cell.grade_id == handouts.CELL_ID for one in templates for cell in one.cells)
    if has_own and lesson not in course.own_exercises():
        raise UserError(f"Its secret inputs are missing. Run `qpole course build {lesson}`.")
    with _confinable():
        obstacles = stock.obstacles(course, lesson, templates, confined)
    if obstacles and confined:
        raise UserError(
            f"Only stock nbgrader can run it, because {', and '.join(obstacles)}. That is not "
            f"confined, so students' code could read and change your files. To accept that, "
            f"{_OPT_OUT}."
        )
    limits = stock.limits_for(course, lesson)
    digest = digest_of(
        _kit_digest(),
        course.secret.hex(),
        [[(one.full_source(cell), cell.nbgrader) for cell in one.cells] for one in templates],
        [[cell.source for cell in old.cells] for one in templates for old in one.earlier],
        lesson_files_digest(course, lesson),
        asdict(limits),
        str(course.settings.zone),  # it gives a timestamp's abbreviation its meaning
        obstacles,
    )
    return _Assignment(Ledger(course, lesson), templates, limits, digest, bool(obstacles))


def _still_stands(job: _Job, result: Result) -> bool:
    """Whether a result is all there still. One that was not graded is always tried again."""
    ledger, student = job.assignment.ledger, job.submission.student
    return (
        (result.work, result.grader) == (job.work, job.assignment.digest)
        and not result.unusable
        and student in ledger.submitted
        and ledger.covers(result)
        and all(_autograded(job, name).exists() for name in result.notebooks)
    )


def _autograded(job: _Job, name: str) -> Path:
    submission = job.submission
    return submission.course.notebook("autograded", submission.lesson, submission.student, name)


def _outcomes(
    course: Course, jobs: list[_Job], confined: bool, summary: Summary
) -> Generator[list[_Outcome], None, None]:
    """The jobs as they end, in groups that are stored together."""
    batches: dict[Limits, list[_Job]] = defaultdict(list)
    for job in jobs:
        if job.assignment.needs_nbgrader:
            _keep_copy_once(course, job, summary)
            yield [(job, _marked_by_nbgrader(course, job))]
        else:
            batches[job.assignment.limits].append(job)
    do = partial(
        _marked,
        seeds={name: grading_seed(course.secret, name) for name in course.curriculum.exercises},
    )
    for limits, batch in batches.items():
        with _confinable(), closing(run_batch(batch, do, limits, confined, course.root)) as done:
            yield from _grouped(done)


def _grouped(outcomes: Iterator[_Outcome]) -> Iterator[list[_Outcome]]:
    """A transaction for each student would take a third as long as marking them."""
    group, due = [], 0.0
    try:
        for outcome in outcomes:
            group.append(outcome)
            if time.monotonic() >= due:
                yield group
                group, due = [], time.monotonic() + _SAVE_SECONDS
    except KeyboardInterrupt:
        yield group
        raise
    if group:
        yield group


@contextmanager
def _confinable() -> Iterator[None]:
    try:
        yield
    except Unconfinable as cause:
        raise UserError(
            f"Students' code cannot be confined here: {cause}. Unconfined, it could read and "
            f"change your files. To accept that, {_OPT_OUT}."
        ) from None


def _marked(job: _Job, runner: Runner, seeds: dict[str, int]) -> _Marked:
    """Runs in another thread, so it must leave the gradebook alone."""
    templates, tests = job.assignment.templates, job.assignment.ledger.tests
    timestamp, works = job.submission.timestamp(), job.submission.works(templates)
    result, notebooks = Result(job.work, job.assignment.digest, notebooks=list(works)), {}
    if timestamp is None and job.submission.folder / TIMESTAMP in job.submission.files:
        result.remarks.append(f"{TIMESTAMP} is empty, so it is not known when this was handed in")
    for template in templates:
        name = template.name
        if name not in works:  # nbgrader gives such a notebook 0, and waits for no marks
            blank = [cell_key(name, answer.grade_id) for answer in template.answers]
            for key, cell in cell_results(name, template.notebook, blank, tests):
                cell.credit, result.cells[key] = 0.0, cell
            result.notes.append(f"{name}.ipynb was not handed in, so it earns no points")
            continue
        marks = mark(works[name], runner, seeds)
        notebooks[name] = _add_marks(result, works[name], marks, tests)
        where = f"{name}.ipynb: " if len(templates) > 1 else ""
        result.notes += [text_of(where + note) for note in marks.notes]
        result.remarks += [text_of(where + remark) for remark in marks.remarks]
    return _Marked(result, timestamp, notebooks)


def _add_marks(result: Result, work: StudentNotebook, marks: Marks, tests: dict[str, str]) -> str:
    """Add a notebook's cells to the result. Return the text of the notebook for formgrader."""
    name, joined = work.template.name, formgrader_copy(work, marks)
    unplaced = {cell_key(name, a.grade_id): a for a, cells in work.answers.items() if not cells}
    given = {cell_key(name, a.grade_id): a for a, cells in work.answers.items() if cells}
    lost = [key for key, answer in unplaced.items() if work.is_lost(answer)]
    cells = [
        Cell(
            cell["cell_type"],
            text_of(cell["source"]),
            metadata=cell["metadata"],
            attachments=cell.get("attachments", {}),
        )
        for cell in joined["cells"]
    ]
    for key, cell in cell_results(name, Notebook(cells, {}), unplaced.keys() - lost, tests):
        if key in lost:  # it may be anywhere, so a mark holds only while all their prose does
            cell.answer_digest = digest_of([c.source for c in work.cells if c.kind != "code"])
        if key in given:  # as it was typed: formgrader's copy has spaces added
            cell.text = work.answer_text(given[key])
        if verdict := marks.verdicts.get(key.partition("/")[2]):
            cell.credit, cell.finding = float(verdict.credit), Finding.of(verdict)
        elif cell.blank:
            cell.credit = 0.0
        result.cells[key] = cell
    return json.dumps(joined)


def _marked_by_nbgrader(course: Course, job: _Job) -> _Marked | UserError:
    ledger, student = job.assignment.ledger, job.submission.student
    try:
        timestamp = job.submission.timestamp()
        stock.autograde(course, job.submission)
    except UserError as cause:
        before = course.records.get(Result, ledger.lesson, student)
        if before and before.work == job.work:  # it could be graded before, so this is not theirs
            return GraderFailed(str(cause))
        return cause
    ledger.submitted |= Ledger(course, ledger.lesson).submitted
    result = stock.result_in_gradebook(Entry(ledger, student))
    result.work, result.grader = job.work, job.assignment.digest
    result.notebooks = [name for name in ledger.notebooks if _autograded(job, name).exists()]
    return _Marked(result, timestamp, {})


def _keep_copy_once(course: Course, job: _Job, summary: Summary) -> None:
    if not summary.copy and job.submission.student in job.assignment.ledger.submitted:
        summary.copy = keep_copy(course, "grade")


def _save(course: Course, group: list[_Outcome], summary: Summary) -> None:
    """Store some students' outcomes, in one transaction."""
    changes = [(job, new) for job, outcome in group if (new := _change(job, outcome, summary))]
    for job, change in changes:
        if isinstance(change, Unusable) or not job.assignment.needs_nbgrader:
            _keep_copy_once(course, job, summary)
    with ExitStack() as drafts:
        stale = []
        for job, change in changes:
            if isinstance(change, Unusable):
                job.assignment.ledger.withdraw(job.submission.student, change)
            else:
                stale += _enter(job, change, drafts)
        # If we are cut short, formgrader must not show the old answers beside the new marks.
        for path in stale:
            path.unlink(missing_ok=True)
        course.db.commit()
    summary.graded += sum(isinstance(change, _Marked) for _, change in changes)


def _change(job: _Job, outcome: _Marked | UserError, summary: Summary) -> _Marked | Unusable | None:
    """What there is to store of an outcome."""
    course, lesson, student = job.submission.course, job.submission.lesson, job.submission.student
    if isinstance(outcome, _Marked):
        return outcome
    if isinstance(outcome, GraderFailed):
        summary.troubles += 1
        summary.attention.append(
            f"{lesson}, {student}: {outcome}. That says nothing about their work, so "
            "nothing was stored. Grade again."
        )
        return None
    unusable = Unusable(job.work, text_of(str(outcome)))
    before = course.records.get(Result, lesson, student)
    return None if before and before.unusable == unusable else unusable


def _enter(job: _Job, marked: _Marked, drafts: ExitStack) -> list[Path]:
    """Add the marks and draft formgrader's notebooks. Return the notebooks that are out of date."""
    ledger, submission = job.assignment.ledger, job.submission
    for name, text in marked.notebooks.items():
        drafts.enter_context(drafted(_autograded(job, name), text))
    folder = ledger.course.folder("autograded", ledger.lesson, submission.student)
    copy_companions(submission.folder, folder)
    ledger.enter(submission.student, marked.result, marked.timestamp)
    return [
        _autograded(job, name)
        for name in ledger.notebooks
        if name in marked.notebooks or name not in marked.result.notebooks
    ]


def _review(course: Course, lesson: str, wanted: Callable[[str], bool], summary: Summary) -> None:
    """Add what the instructor should know about an assignment to the summary."""
    everyone = standings(course, lesson)
    listed = [
        one for one in everyone if one.filed_under == one.student.id and wanted(one.student.id)
    ]
    summary.failed += sum(bool(one.cause) for one in listed)
    lines = [f"{lesson}, {one.student.id}: {r}" for one in listed for r in one.remarks()]
    if waiting := sum(one.status == AWAITING for one in listed):
        notebooks = counted(waiting, "notebook")
        lines.append(f"{lesson}: {notebooks} to mark in formgrader, or by `qpole course mark`")
    known = {one.student.id for one in everyone}
    for student in sorted(extensions(course, lesson).keys() - known):
        lines.append(f"{lesson}: an extension names {student}, who is no student here")
    lines += [f"{lesson}: {line}" for line in overruled(course, lesson)]
    summary.attention += lines


@cache
def _kit_digest() -> str:
    files = sorted(Path(qpole.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
