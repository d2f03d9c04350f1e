"""Where stock nbgrader comes in: what only it can run, and taking over the scores that it gave.

nbgrader's converters are slow to import, so that is done only where they are used.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nbgrader.utils import temp_attrs
from traitlets.config import Config

from qpole.classroom.course import Course
from qpole.classroom.gradebook.ledger import NO_RESPONSE, Entry
from qpole.classroom.gradebook.results import UNKNOWN, CellResult, Result, cell_results
from qpole.classroom.locations import mend_globbing
from qpole.classroom.submission import Submission
from qpole.errors import UserError
from qpole.grader.batch import run_batch
from qpole.grader.marking import Marks, mark
from qpole.grader.notebook import Notebook, read_notebook
from qpole.grader.protocol import Limits
from qpole.grader.runner import Runner
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template

# These are about starting and stopping a kernel, and cannot change what an answer earns.
_HARMLESS_EXECUTE_OPTIONS = {
    *("allow_errors", "error_on_timeout", "execute_retries", "interrupt_on_timeout"),
    *("iopub_timeout", "raise_on_iopub_timeout", "record_timing", "shutdown_kernel"),
    *("startup_timeout", "timeout"),
}
_SHELL = re.compile(
    r"^\s*((\w+\s*=\s*)?(!|%sx\b|%system\b)(?!.*\b(pip3?|conda|mamba) install)"
    r"|%%(script|bash|sh|perl|ruby|python\d?|pypy|cmd|sx|system)\b)",
    re.MULTILINE,
)
_DENIED = re.compile(r"PermissionError|Operation not permitted|FileNotFoundError|URLError")
_EXECUTE_SECTIONS = ("NotebookClient", "ExecutePreprocessor", "Execute")


def obstacles(
    course: Course, lesson: str, templates: Sequence[Template], confined: bool
) -> list[str]:
    """Why qpole's grader cannot stand in for nbgrader on one of an instructor's own assignments."""
    if lesson in course.curriculum.lessons:
        return []
    found = []
    for template in templates:
        if (language := language_of(template.notebook)).lower() not in ("python", "python3"):
            found.append(f"{template.name}.ipynb is in {language}, not in Python")
    options = _ignored_options(course.config, lesson)
    found += [f"nbgrader's configuration sets {option}" for option in options]
    return found or list(_out_of_reach(course, lesson, templates, confined))


def _out_of_reach(
    course: Course, lesson: str, templates: Sequence[Template], confined: bool
) -> Iterator[str]:
    """Where the tests need a shell, or something else that the worker does not have."""

    def model_answer(template: Template, runner: Runner) -> Marks:
        source = read_notebook(course.notebook("source", lesson, name=template.name), False)
        return mark(StudentNotebook(template, source), runner, {})

    tested = [template for template in templates if template.tests]
    limits = limits_for(course, lesson)
    for template, marks in run_batch(tested, model_answer, limits, confined, course.root):
        failures = marks.test_messages if isinstance(marks, Marks) else {}
        has_shell = any(_SHELL.search(template.full_source(cell)) for cell in template.cells)
        for test in template.tests:
            name, failure = test.cell.grade_id, failures.get(test.cell.grade_id, "")
            if _SHELL.search(test.own) or failure and has_shell:
                yield f"the test {name} depends on a shell command"
            elif denied := _DENIED.search(failure):
                yield f"the model answer fails the test {name} when confined ({denied[0]})"


def limits_for(course: Course, lesson: str) -> Limits:
    """An instructor's own assignment gets as long for a cell as nbgrader would give it."""
    limits, timeout = course.settings.limits, _execute_options(course.config).get("timeout")
    if lesson in course.curriculum.lessons:
        return limits
    if isinstance(timeout, int | float):
        return replace(limits, seconds=max(limits.seconds, timeout))
    if limits.seconds == Limits().seconds:
        from nbgrader.preprocessors import Execute

        return replace(limits, seconds=max(limits.seconds, Execute.timeout.default_value))
    return limits


def autograde(course: Course, submission: Submission) -> None:
    """Have stock nbgrader grade a submission, unconfined. Raises UserError if it fails."""
    from nbgrader.converters import Autograde, BaseConverter, NbGraderException

    mend_globbing()
    converter = Autograde(coursedir=course.layout, config=course.config, force=True)
    converter.create_student, errors = True, _Errors()
    converter.log = logging.Logger("qpole.stock")
    converter.log.addHandler(errors)
    course.db.commit()  # nbgrader opens connections of its own
    names = {"assignment_id": submission.lesson, "student_id": submission.student}
    try:
        with temp_attrs(course.layout, notebook_id="*", student_id_exclude="", **names):
            BaseConverter.start(converter)  # `Autograde.start` would lead back to qpole
    except NbGraderException as error:
        raise UserError(f"nbgrader could not grade it: {errors.cause or error}") from None
    finally:
        course.db.expire_all()


def result_in_gradebook(entry: Entry) -> Result:
    """The result that a student's automatic scores and autograded notebooks amount to."""
    ledger, cells = entry.ledger, dict[str, CellResult]()
    blank = [key for key, row in entry.comments.items() if row.auto_comment == NO_RESPONSE]
    for name in ledger.notebooks:
        with suppress(UserError, OSError):
            path = ledger.course.notebook("autograded", ledger.lesson, entry.student, name)
            cells.update(cell_results(name, read_notebook(path, False), blank, ledger.tests))
    for key, grade in entry.grades.items():
        unknown = CellResult(key, UNKNOWN, test_digest=ledger.tests.get(key, ""))
        cell, points = cells.setdefault(key, unknown), ledger.graded[key].points
        if grade.auto_score is not None and points:
            cell.credit = grade.auto_score / points
        elif cell.blank:
            cell.credit = 0.0
    return Result(cells=cells)


def is_up_to_date(entry: Entry, submission: Submission) -> bool:
    """Whether what stock nbgrader graded is what submitted/ holds now."""
    course, lesson = submission.course, submission.lesson
    try:
        if (
            course.layout.get_existing_timestamp(str(submission.folder))
            != entry.submission.timestamp
        ):
            return False
    except (AttributeError, ValueError, OverflowError):  # nbgrader's ways to fail on a timestamp
        return False
    return all(
        _answers(course.notebook("submitted", lesson, entry.student, name))
        == _answers(course.notebook("autograded", lesson, entry.student, name))
        for name in entry.ledger.notebooks
    )


def _answers(path: Path) -> dict[str, str] | None:
    try:
        cells = read_notebook(path, limited=False).cells
    except (UserError, OSError):
        return None
    return {cell.grade_id: cell.source for cell in cells if cell.nbgrader.get("solution")}


class _Errors(logging.Handler):
    """Keeps the last line of the traceback that nbgrader logs, which says what went wrong."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()).startswith("Traceback"):
            self.cause = message.strip().splitlines()[-1]


def language_of(notebook: Notebook) -> str:
    kernel, info = (notebook.metadata.get(key) or {} for key in ("kernelspec", "language_info"))
    name = str(kernel.get("name", "python"))
    guess = "python" if "python" in name.lower() else name
    return str(kernel.get("language") or info.get("name") or guess)


def _execute_options(config: Config) -> dict[str, object]:
    return {name: value for part in _EXECUTE_SECTIONS for name, value in _set(config, part).items()}


def _set(config: Config, section: str) -> dict[str, object]:
    """A class's options, which may also be given for it inside `Autograde`."""
    return {**config.get(section, {}), **config.get("Autograde", {}).get(section, {})}


def _step_names(steps: Sequence[object]) -> list[tuple[str, str]]:
    """Each preprocessor's package and class, whether it is given as a class or by its name."""
    paths = [f"{s.__module__}.{s.__name__}" if isinstance(s, type) else str(s) for s in steps]
    return [(path.partition(".")[0], path.rpartition(".")[2]) for path in paths]


def _ignored_options(config: Config, lesson: str) -> Iterator[str]:
    from nbgrader.converters import Autograde

    usual, chosen = Autograde(), Autograde(config=config)
    for option in ("sanitize_preprocessors", "autograde_preprocessors"):
        if _step_names(getattr(chosen, option)) != _step_names(getattr(usual, option)):
            yield f"Autograde.{option}"
    for option in ("pre_convert_hook", "post_convert_hook"):
        if getattr(chosen, option):
            yield f"Autograde.{option}"
    if chosen.exclude_overwriting.get(lesson):
        yield "Autograde.exclude_overwriting"
    for step in ("OverwriteCells", "Execute", "SaveAutoGrades", "AssignLatePenalties"):
        if _set(config, step).get("enabled") is False:
            yield f"{step}.enabled"
    ignoring = _set(config, "IgnorePattern")
    if ignoring.get("enabled") and ignoring.get("pattern"):
        yield "IgnorePattern.pattern"
    options = _execute_options(config)
    if options.get("timeout", 1) in (None, -1, 0):
        yield "Execute.timeout to no limit"
    if options.get("kernel_name") in ("", "python", "python3"):
        del options["kernel_name"]
    for option in sorted(options.keys() - _HARMLESS_EXECUTE_OPTIONS - {"enabled"}):
        yield f"Execute.{option}"
