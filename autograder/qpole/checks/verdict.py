"""What a check concludes, and how that reads."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

WIDTH = 88
FULL_SCORE = 10  # the points that a scored exercise is out of, unless a course says otherwise
BORROWED_SCORE = "This is the course's own recipe, so it earns nothing if you hand it in."
UNSEEN_INPUTS = "It passes the practice inputs, but not others under the same contract. "


@dataclass
class Verdict:
    exercise: str
    passed: bool = False
    unwritten: bool = False
    mistake: str | None = None  # the id of the diagnosis
    diagnosis: str = ""  # general words, which never hold an input
    evidence: list[tuple[str, str]] = field(default_factory=list)  # label and text
    picture: str = ""  # HTML made from numbers alone
    replaced: list[str] = field(default_factory=list)  # wrong earlier pieces that were stood in for
    credit: float = 0.0  # the share of the points earned
    card: str = ""  # how partial credit came about
    lines: list[int] = field(default_factory=list)  # where to look, in the student's cell

    @property
    def misbehaves(self) -> bool:
        """A borrowed piece earns nothing, but what is built on it still works."""
        return not self.passed and self.mistake != "borrowed"

    def without_inputs(self) -> "Verdict":
        """What a student may see of a verdict that was reached on the grading inputs."""
        if self.passed:
            return self
        # An unwritten piece's words name a function, and the student's code chooses that name.
        diagnosis = UNSEEN_INPUTS + ("" if self.unwritten else self.diagnosis)
        return Verdict(self.exercise, mistake=self.mistake, diagnosis=diagnosis)

    def text(self) -> str:
        name = self.exercise
        if self.unwritten:
            return textwrap.fill(self.diagnosis, WIDTH)
        parts = [f"{name}: passed." if self.passed else f"{name} is not right yet."]
        parts.append(textwrap.fill(self.diagnosis, WIDTH))
        parts.append("\n".join(_row(label, text) for label, text in self.evidence))
        parts.append(self.card)
        if self.replaced:
            earlier = ", ".join(self.replaced)
            note = (
                f"This was checked with the reference in place of earlier work that is missing, "
                f"or does not pass yet. Go back to {earlier}, and fix that too."
            )
            parts.append(textwrap.fill(note, WIDTH))
        return "\n\n".join(part for part in parts if part)


def _row(label: str, text: str) -> str:
    lines = [
        piece
        for line in text.splitlines()
        for piece in textwrap.wrap(line, WIDTH - 12, subsequent_indent="    ")
    ]
    return f"  {label:<10}" + ("\n" + " " * 12).join(lines)


def rows_in(block: str) -> list[tuple[str, str]]:
    """The labels and texts of a paragraph of evidence, with its long lines joined again."""
    unwrapped = block.replace("\n" + " " * 16, " ").replace("\n" + " " * 12, "\0")
    rows = [re.fullmatch(r"  ([A-Z][a-z ]{8}) (.*)", line) for line in unwrapped.split("\n")]
    found = [(row[1].strip(), row[2].replace("\0", "\n")) for row in rows if row]
    return found if len(found) == len(rows) else []


class CheckFailed(AssertionError):
    """A piece does not do what its exercise asks.

    `mistake` is the diagnosis's id, or None. `lines` are the numbers of the lines to look at in
    the student's cell, counted from 1. It is empty when the check is not sure.
    """

    def __init__(self, message: str, mistake: str | None = None, lines: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.mistake = mistake
        self.lines = list(lines)

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through our own frames.
        return str(self).splitlines()
