"""The course's own copy of a lesson, which says what is asked and how it is tested."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from qpole.exercises import EXERCISES
from qpole.grader.notebook import Cell, Notebook, read_notebook
from qpole.grader.statements import Statement, statements_of
from qpole.lessons import DEMONSTRATION, lesson_file

_KIT_CALL = re.compile(r"""check\(["'](\w+)["'], \1\)|score\((\w+)(?:, out_of=[\d.]+)?\)""")


@dataclass(frozen=True, eq=False)
class Test:
    """An autograded cell: calls of the kit's checks, and any statements of the instructor's."""

    cell: Cell
    points: float
    exercises: tuple[str, ...]
    own: tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    notebook: Notebook
    hidden_sources: dict[str, str]  # by grade id: a locked cell's text with its hidden tests
    folder: Path | None = None  # holds the lesson's own files
    earlier: Sequence[Notebook] = ()  # copies that were handed out before this one

    @classmethod
    def of_kit(cls, lesson: str) -> "Template":
        return cls(lesson, read_notebook(lesson_file(lesson)), {})

    @property
    def cells(self) -> list[Cell]:
        return self.notebook.cells

    def full_source(self, cell: Cell) -> str:
        return self.hidden_sources.get(cell.grade_id, cell.source)

    @cached_property
    def answers(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.nbgrader.get("solution")]

    @cached_property
    def tests(self) -> list[Test]:
        graded = [c for c in self.cells if c.nbgrader.get("grade") and c not in self.answers]
        return [self._test(cell) for cell in graded if cell.kind == "code"]

    @cached_property
    def setup(self) -> list[Cell]:
        locked = [c for c in self.cells if c.kind == "code" and c.nbgrader.get("locked")]
        return [cell for cell in locked if not cell.nbgrader.get("grade")]

    @cached_property
    def stubs(self) -> set[str]:
        code = [cell for cell in self.answers if cell.kind == "code"]
        return {s.text for cell in code for s in statements_of(cell.source)}

    @cached_property
    def demonstrations(self) -> set[str]:
        tagged = [c for c in self.cells if DEMONSTRATION in c.metadata.get("tags", ())]
        return {s.text for cell in tagged for s in statements_of(cell.source)}

    def _test(self, cell: Cell) -> Test:
        exercises, own = dict[str, None](), []
        for statement in statements_of(self.full_source(cell)):
            call = _KIT_CALL.fullmatch(statement.text)
            if call and (name := call[1] or call[2]) in EXERCISES:
                exercises[name] = None
            else:
                own.append(statement)
        return Test(cell, float(cell.nbgrader["points"]), tuple(exercises), tuple(own))
