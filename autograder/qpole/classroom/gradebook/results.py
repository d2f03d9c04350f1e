"""What is stored about one student's work on one assignment, beside nbgrader's own rows.

A cell's key is `NOTEBOOK/GRADE_ID`.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping

import msgspec

from qpole.checks.verdict import Verdict
from qpole.classroom.gradebook.records import Record
from qpole.grader.notebook import Cell, Notebook, text_of

UNKNOWN = "unknown"  # in place of the digest of an answer that was not kept


class Finding(msgspec.Struct, omit_defaults=True):
    """The part of a verdict that feedback and the report show."""

    exercise: str
    text: str
    passed: bool = False
    unwritten: bool = False
    mistake: str | None = None
    diagnosis: str = ""
    picture: str = ""
    attempts: int = 1  # how many submissions in a row have had this mistake

    @classmethod
    def of(cls, verdict: Verdict) -> "Finding":
        return cls(
            exercise=verdict.exercise,
            text=text_of(verdict.text()),
            passed=verdict.passed,
            unwritten=verdict.unwritten,
            mistake=verdict.mistake,
            diagnosis=text_of(verdict.diagnosis),
            picture=verdict.picture,
        )


class CellResult(msgspec.Struct, omit_defaults=True):
    """An answer, a test or a task."""

    answer_key: str  # of the cell that holds the answer; a test belongs to the answer above it
    answer_digest: str = ""  # marks by hand hold for as long as this stays the same
    text: str = ""  # of the answer, in the cell that holds it
    blank: bool = False
    credit: float | None = None  # the share of the points earned; None if a person must mark it
    test_digest: str = ""  # of the test that was run
    finding: Finding | None = None


class Unusable(msgspec.Struct):
    work: str
    cause: str


class Result(Record):
    """The last work that was graded, and whether a later attempt could not be."""

    KIND = "result"
    work: str = ""  # the submission's digest
    grader: str = ""  # the digest of all else that the result depends on
    cells: dict[str, CellResult] = {}  # in the order of the notebooks
    notebooks: list[str] = []  # the names of those that were handed in
    notes: list[str] = []  # for the student and the instructor
    remarks: list[str] = []  # for the instructor alone
    unusable: Unusable | None = None


class Scaled(msgspec.Struct):
    """A mark as it was given, before its cell's points changed."""

    given: float
    out_of: float
    shown: float  # what it was scaled to; any other value in the gradebook is a newer mark


class SetAside(msgspec.Struct, omit_defaults=True):
    """A mark and a comment whose answer has changed or gone. They return if the answer does."""

    key: str
    answer_digest: str
    given: float | None = None
    out_of: float = 0.0
    extra_credit: float | None = None
    comment: str | None = None

    def __str__(self) -> str:
        parts = []
        if self.given is not None:
            parts.append(f"mark {self.given:g} of {self.out_of:g}")
        if self.extra_credit is not None:
            parts.append(f"extra credit {self.extra_credit:g}")
        if self.comment:
            parts.append(f"comment {self.comment!r}")
        return ", ".join(parts)


class History(Record):
    """Marks by hand that the gradebook does not show as they were given."""

    KIND = "history"
    scaled: dict[str, Scaled] = {}
    set_aside: list[SetAside] = []  # oldest first


def cell_key(notebook: str, grade_id: str) -> str:
    return f"{notebook}/{grade_id}"


def cell_results(
    name: str, notebook: Notebook, blank: Collection[str], tests: Mapping[str, str]
) -> Iterator[tuple[str, CellResult]]:
    """The answers, tests and tasks of an autograded notebook, with no credit given yet.

    `blank` has the keys of the answers that were left as they were handed out, and `tests` has the
    digest of each test.
    """
    above = CellResult("")
    for cell in notebook.cells:
        key = cell_key(name, cell.grade_id)
        if cell.nbgrader.get("solution"):
            if key in blank:
                above = CellResult(key, blank=True)
            else:
                above = CellResult(key, _answer_digest(cell), cell.source)
            yield key, above
        elif cell.nbgrader.get("task"):
            yield key, CellResult(key)
        elif cell.nbgrader.get("grade"):
            digest = tests.get(key, "")
            yield key, CellResult(above.answer_key, above.answer_digest, test_digest=digest)


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def digest_of_test(source: str) -> str:
    """The capstone's test names its points, and a change of points makes no new test."""
    return digest_of(re.sub(r", out_of=[\d.e+-]+", "", source))


def _answer_digest(cell: Cell) -> str:
    if cell.kind == "code":
        return digest_of(cell.source.strip())
    # Spaces are added to Markdown to make it safe to show, so they must not count.
    return digest_of("".join(cell.source.split()), cell.attachments)
