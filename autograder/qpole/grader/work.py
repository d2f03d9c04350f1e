"""A student's notebook, lined up against the course's: which cell is which, and what they wrote."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from qpole.errors import Refusal
from qpole.exercises import LESSONS
from qpole.grader.notebook import Cell, Notebook, read_notebook, with_helper_files
from qpole.grader.statements import statements_of
from qpole.grader.template import Template


class Work:
    def __init__(self, template: Template, notebook: Notebook) -> None:
        self.template = template
        self.notes: list[str] = []
        self.cells: list[Cell] = []
        self.origin: dict[Cell, Cell] = {}  # a student's cell -> the course's cell that it copies
        self.copies: dict[Cell, list[Cell]] = defaultdict(list)
        self._line_up(notebook.cells)
        self._require_this_lesson()
        self.answers = {cell: self._answer_cells(cell) for cell in template.answers}
        self._note_damage()

    @classmethod
    def read(cls, template: Template, path: Path, folder: Path) -> "Work":
        """The notebook at `path`, with the other files that were handed in, in `folder`."""
        return cls(template, with_helper_files(read_notebook(path), sorted(folder.rglob("*.py"))))

    def answer_text(self, answer: Cell) -> str:
        texts = dict.fromkeys(cell.source for cell in self.answers[answer])
        return "\n\n".join(texts) or answer.source

    def _line_up(self, cells: list[Cell]) -> None:
        ours = self.template.cells
        by_grade_id = {cell.grade_id: cell for cell in ours if cell.grade_id}
        by_id = {cell.id: cell for cell in ours if cell.id}
        by_text = {_squeezed(c.source): c for c in ours if c not in self.template.answers}
        known = [by_grade_id.get(cell.grade_id) or by_id.get(cell.id) for cell in cells]
        named, live = set(known), {(origin, cell.kind) for cell, origin in zip(cells, known)}
        for cell, origin in zip(cells, known):
            if origin is None and (origin := by_text.get(_squeezed(cell.source))) in named:
                origin = None  # the real one is there, so this is the student's own copy
            # A copy that was made raw beside a live one has been switched off on purpose.
            if origin and origin in self.template.answers and (origin, origin.kind) not in live:
                cell = replace(cell, kind=origin.kind)  # as nbgrader would
            self.cells.append(cell)
            if origin is not None:
                self.origin[cell] = origin
                self.copies[origin].append(cell)

    def _defining(self, name: str) -> list[Cell]:
        return [
            cell
            for cell in self.cells
            if cell.kind == "code"
            and name in cell.source
            and any(name in s.binds and s.kind != "import" for s in statements_of(cell.source))
        ]

    def _require_this_lesson(self) -> None:
        graded = [*self.template.answers, *(test.cell for test in self.template.tests)]
        if any(self.copies[cell] for cell in graded):
            return
        defined = {
            lesson: sum(bool(self._defining(exercise.id)) for exercise in exercises)
            for lesson, exercises in LESSONS.items()
        }
        name = self.template.name
        likeliest = max(defined, key=lambda lesson: (defined[lesson], lesson == name))
        if not defined[likeliest]:
            raise NotThisLesson(f"it holds none of the exercises of {name}")
        if likeliest != name and defined.get(name, 0) < len(LESSONS.get(name, [None])):
            raise NotThisLesson(f"it is the notebook of {likeliest}, not of {name}")

    def _answer_cells(self, answer: Cell) -> list[Cell]:
        """The cells that hold the student's response, or none if they gave none."""
        if answer.kind == "code":
            found = {c for c in self.copies[answer] if c.kind == "code"}
            found.update(self._defining(answer.grade_id))
            # A cell of the course's that happens to bind the name is no answer.
            found -= {c for c in found if c in self.origin and c.source == self.origin[c].source}
        else:
            found = {*self.copies[answer], *self._written_near(answer)}
        blank = ("", _squeezed(answer.source))
        return [
            cell for cell in self.cells if cell in found and _squeezed(cell.source) not in blank
        ]

    def _written_near(self, answer: Cell) -> list[Cell]:
        """New text between the question and the course's next cell."""
        question = self.template.cells[self.template.cells.index(answer) - 1]
        found, inside = [], False
        for cell in self.cells:
            origin = self.origin.get(cell)
            if origin is not None:
                inside = origin in (question, answer)
            rewritten = origin is question and _squeezed(cell.source) != _squeezed(question.source)
            if inside and (rewritten or origin is None and not _is_program(cell)):
                found.append(cell)
        return found

    def is_lost(self, answer: Cell) -> bool:
        """Whether a written answer could be somewhere that we cannot tell: a person must look."""
        if answer.kind == "code" or self.answers[answer]:
            return False
        placed = {cell for cells in self.answers.values() for cell in cells}
        placeholder = _squeezed(answer.source)
        return any(
            _squeezed(cell.source)
            not in ("", placeholder, _squeezed(self.origin.get(cell, answer).source))
            for cell in self.cells
            if cell not in placed and not _is_program(cell)
            if self.origin.get(cell, answer).kind != "code" or cell.kind == "code"
        )

    def _note_damage(self) -> None:
        if not any(cell.grade_id for cell in self.cells):
            self.notes.append("the cell metadata was stripped; answers were found by their content")
            return
        for cell in (*self.template.answers, *(test.cell for test in self.template.tests)):
            copies, is_answer = self.copies[cell], cell in self.template.answers
            if len(copies) > 1:
                self.notes.append(f"cell {cell.grade_id} was duplicated; graded as it would run")
            elif not copies and is_answer:
                self.notes.append(f"cell {cell.grade_id} was deleted; its answer was looked for")
            elif not is_answer and not (copies and _is_intact(copies[0], cell)):
                self.notes.append(f"cell {cell.grade_id} was altered or deleted; the course's ran")


class NotThisLesson(Refusal):
    """A sound notebook, but not of the lesson that was asked for."""


def _is_program(cell: Cell) -> bool:
    """Code that runs, as opposed to prose that was typed into a code cell."""
    if cell.kind != "code":
        return False
    prose = re.compile(r"""(print\(\s*)?[rf]?["']""")
    return any(
        not prose.match(s.text) and (s.binds or s.kind != "definition")  # else it did not parse
        for s in statements_of(cell.source)
    )


def _is_intact(copy: Cell, test: Cell) -> bool:
    same_tags = (copy.metadata.get("tags") or []) == (test.metadata.get("tags") or [])
    return same_tags and _squeezed(copy.source) == _squeezed(test.source)


def _squeezed(text: str) -> str:
    return " ".join(text.split())
