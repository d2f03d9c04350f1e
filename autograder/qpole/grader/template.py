"""The course's own copy of a notebook, which says what is asked and how it is tested."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from qpole.checks import handouts
from qpole.checks.curriculum import DEMONSTRATION, Curriculum, built_in
from qpole.grader.notebook import Cell, Notebook, read_notebook, squeezed

# By lesson, the fingerprint of every cell that the kit has released, with its grade id if any.
RELEASED = Path("solutions", "released_cells.json")
_UNANSWERED = "YOUR ANSWER HERE"
_KIT_CALL = re.compile(
    r"""(?:check\(["'](\w+)["'], *\1\)|score\((\w+)(?:, *out_of=[\d.]+)?\))\s*(#.*)?"""
)


@dataclass(frozen=True, eq=False)
class Test:
    """An autograded cell: calls of the kit's checks, and any code of the instructor's."""

    cell: Cell
    points: float
    exercises: tuple[str, ...]
    own: str  # the instructor's code, with its hidden tests
    own_visible: str  # the same, as students have it


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    notebook: Notebook
    hidden_sources: dict[str, str]  # by grade id: a locked cell's text with its hidden tests
    files: Mapping[str, Path] = field(default_factory=dict)  # that are handed out beside it
    earlier: Sequence[Notebook] = ()  # copies that were handed out before this one
    curriculum: Curriculum = field(default_factory=built_in)

    @classmethod
    def of_kit(cls, curriculum: Curriculum, lesson: str) -> "Template":
        return cls(
            lesson, read_notebook(curriculum.lessons[lesson].notebook), {}, curriculum=curriculum
        )

    @classmethod
    def of_handout(cls, curriculum: Curriculum, name: str, notebook: Notebook) -> "Template | None":
        """The handout as a student's own notebook shows it, if it has an instructor's exercises."""
        packed = [c.source for c in notebook.cells if c.grade_id == handouts.CELL_ID]
        handout = handouts.handout_in(packed[0]) if packed else None
        if handout is None:
            return None
        known = curriculum.extended(handout["lesson"], handouts.exercises_of(handout))
        cells = [
            replace(cell, source=_UNANSWERED) if cell.nbgrader.get("solution") else cell
            for cell in notebook.cells
        ]
        return cls(name, Notebook(cells, notebook.metadata), {}, curriculum=known)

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
    def exercises(self) -> list[str]:
        """The kit's exercises that it asks. An assignment that is not a lesson has none."""
        return list(dict.fromkeys(name for test in self.tests for name in test.exercises))

    @cached_property
    def own_tests(self) -> list[Test]:
        return [test for test in self.tests if test.own or not test.exercises]

    @cached_property
    def has_hidden_tests(self) -> bool:
        return any(test.own != test.own_visible for test in self.tests)

    @cached_property
    def setup(self) -> list[Cell]:
        locked = [c for c in self.cells if c.kind == "code" and c.nbgrader.get("locked")]
        return [cell for cell in locked if not cell.nbgrader.get("grade")]

    @cached_property
    def demonstrations(self) -> list[Cell]:
        code = [cell for cell in self.cells if cell.kind == "code" and not cell.grade_id]
        return [cell for cell in code if DEMONSTRATION in cell.metadata.get("tags", ())]

    @cached_property
    def wordings(self) -> dict[str, Cell | None]:
        """By fingerprint, each text that students were ever given, and today's cell for it."""
        now = {cell.grade_id or cell.id: cell for cell in self.cells if cell.grade_id or cell.id}
        names, lesson = {}, self.curriculum.lessons.get(self.name)
        if lesson and lesson.home:
            names = json.loads((lesson.home / RELEASED).read_bytes()).get(self.name, {})
        for notebook in self.earlier:
            names |= {fingerprint(cell.source): cell.grade_id or cell.id for cell in notebook.cells}
        wordings = {text: now.get(name) for text, name in names.items()}
        wordings |= {fingerprint(cell.source): cell for cell in self.cells}
        wordings.pop(fingerprint(""), None)
        return wordings

    def _test(self, cell: Cell) -> Test:
        exercises, own = _split(self.full_source(cell), self.curriculum)
        _, visible = _split(cell.source, self.curriculum)
        return Test(cell, float(cell.nbgrader["points"]), exercises, own, visible)


def fingerprint(text: str) -> str:
    """The same for texts that differ only in their spacing."""
    return hashlib.sha256(squeezed(text).encode()).hexdigest()[:16]


def _split(source: str, curriculum: Curriculum) -> tuple[tuple[str, ...], str]:
    """The exercises that a test cell checks, and the rest of its code, on the same lines."""
    exercises, rest = dict[str, None](), []
    for line in source.splitlines():
        call = _KIT_CALL.fullmatch(line)
        if call and (name := call[1] or call[2]) in curriculum.exercises:
            exercises[name], line = None, ""
        rest.append(line)
    has_code = any(line.strip() and not line.lstrip().startswith("#") for line in rest)
    return tuple(exercises), "\n".join(rest).rstrip() if has_code else ""
