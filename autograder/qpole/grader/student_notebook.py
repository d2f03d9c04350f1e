"""A student's notebook, lined up against the course's: which cell is which, and what they wrote."""

import ast
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PurePosixPath

from qpole.errors import UserError
from qpole.grader.files import files_in
from qpole.grader.names import names_in, tree_of
from qpole.grader.notebook import Cell, Notebook, read_notebook, squeezed
from qpole.grader.template import Template, fingerprint

SENTENCE = 8  # words in a row: a comment or string this long, under a question, may answer it
_WORD = r"[^\W\d_]+[,.:;]?"


class NotThisLesson(UserError):
    """A sound notebook, but not of the lesson that was asked for."""


class StudentNotebook:
    def __init__(self, template: Template, notebook: Notebook) -> None:
        self.template = template
        self.files = dict(template.files)  # all that the notebook can open, by path
        self.directory = PurePosixPath()  # where among those it runs
        self.notes: list[str] = []
        self.cells: list[Cell] = []
        self.origin: dict[Cell, Cell] = {}  # a student's cell -> the course's cell that it copies
        self.copies: dict[Cell, list[Cell]] = defaultdict(list)
        self.untouched: set[Cell] = set()  # cells that are as they were handed out
        self._line_up(notebook.cells)
        self._require_this_lesson()
        self.answers = {cell: self._answer_cells(cell) for cell in template.answers}
        self._note_damage()

    @classmethod
    def read(cls, template: Template, path: Path, folder: Path) -> "StudentNotebook":
        """The notebook at `path`, with the other files that were handed in, in `folder`."""
        work = cls(template, read_notebook(path))
        work.directory = PurePosixPath(path.parent.relative_to(folder).as_posix())
        # As in nbgrader, the course's own files replace the student's copies of them.
        ours = {str(work.directory / name): file for name, file in template.files.items()}
        work.files = files_in(folder) | ours
        return work

    @property
    def is_started(self) -> bool:
        return any(cell not in self.untouched and cell.source.strip() for cell in self.cells)

    def answer_text(self, answer: Cell) -> str:
        texts = dict.fromkeys(cell.source for cell in self.answers[answer])
        return "\n\n".join(texts) or answer.source

    def is_written(self, answer: Cell) -> bool:
        """Whether a question plainly has an answer. Words in a code cell may be scratch work."""
        return any(cell.kind != "code" for cell in self.answers[answer])

    def is_lost(self, answer: Cell) -> bool:
        """Whether a written answer could be somewhere that we cannot tell: a person must look."""
        if answer.kind == "code" or self.answers[answer]:
            return False
        placed = {cell for cells in self.answers.values() for cell in cells}
        return any(
            _is_prose(cell)
            for cell in self.cells
            if cell not in placed and cell not in self.untouched
            if self.origin.get(cell, answer).kind != "code" or cell.kind == "code"
        )

    def _line_up(self, cells: list[Cell]) -> None:
        template = self.template
        by_grade_id = {cell.grade_id: cell for cell in template.cells if cell.grade_id}
        by_id = {cell.id: cell for cell in template.cells if cell.id}
        texts = [fingerprint(cell.source) for cell in cells]

        def by_name(cell: Cell, text: str) -> Cell | None:
            # An ungraded cell's id may have passed to another since this copy was handed out.
            same_id = by_id.get(cell.id)
            if same_id and not same_id.grade_id and not cell.grade_id:
                is_old = template.wordings.get(text, same_id) is not same_id
                return None if is_old or same_id.kind != cell.kind else same_id
            return by_grade_id.get(cell.grade_id) or same_id

        known = list(map(by_name, cells, texts))
        named, live = set(known), {(origin, cell.kind) for cell, origin in zip(cells, known)}
        for cell, text, origin in zip(cells, texts, known):
            alike = template.wordings.get(text)
            # If the real one is there, this is the student's own copy. Blank answers are all alike.
            if origin is None and alike not in named and alike not in template.answers:
                origin = alike
            # A copy that was made raw beside a live one has been switched off on purpose.
            if origin and origin in template.answers and (origin, origin.kind) not in live:
                cell = replace(cell, kind=origin.kind)  # as nbgrader would
            self.cells.append(cell)
            if origin is not None:
                self.origin[cell] = origin
                self.copies[origin].append(cell)
            if text in template.wordings and (cell.kind != "code" or origin is alike):
                self.untouched.add(cell)

    def _defining(self, name: str) -> list[Cell]:
        code = [cell for cell in self.cells if cell.kind == "code" and name in cell.source]
        return [cell for cell in code if name in names_in(cell.source).defines]

    def _require_this_lesson(self) -> None:
        graded = [*self.template.answers, *(test.cell for test in self.template.tests)]
        if not graded or any(self.copies[cell] for cell in graded):
            return
        lessons = self.template.curriculum.lessons
        defined = {
            name: sum(bool(self._defining(exercise.id)) for exercise in lesson.exercises)
            for name, lesson in lessons.items()
        }
        name = self.template.name
        likeliest = max(defined, key=lambda lesson: (defined[lesson], lesson == name))
        if not defined[likeliest]:
            raise NotThisLesson(f"it holds none of the exercises of {name}")
        if likeliest != name and (
            name not in lessons or defined[name] < len(lessons[name].exercises)
        ):
            raise NotThisLesson(f"it is the notebook of {likeliest}, not of {name}")

    def _answer_cells(self, answer: Cell) -> list[Cell]:
        """The cells that hold the student's response, or none if they gave none."""
        if answer.kind == "code":
            found = {cell for cell in self.copies[answer] if cell.kind == "code"}
            found.update(self._defining(answer.grade_id))
        else:
            found = {*self.copies[answer], *self._written_near(answer)}
        blank = ("", squeezed(answer.source))
        found -= self.untouched
        return [cell for cell in self.cells if cell in found and squeezed(cell.source) not in blank]

    def _written_near(self, answer: Cell) -> list[Cell]:
        """New text between the question and the course's next cell."""
        question = self.template.cells[self.template.cells.index(answer) - 1]
        if question in self.template.answers:  # one answer follows another, with nothing between
            question = answer
        found, inside = [], False
        for cell in self.cells:
            origin = self.origin.get(cell)
            if origin is not None:
                inside = origin in (question, answer)
            is_new = origin is None or origin is question and question.kind != "code"
            if inside and is_new and (_is_prose(cell) or _has_words(cell.source, SENTENCE)):
                found.append(cell)
        return found

    def _note_damage(self) -> None:
        ours = self.template
        if any(c.grade_id for c in ours.cells) and not any(c.grade_id for c in self.cells):
            self.notes.append("the cell metadata was stripped; answers were found by their content")
            return
        for cell in (*ours.answers, *(test.cell for test in ours.tests)):
            copies, is_answer = self.copies[cell], cell in ours.answers
            if len(copies) > 1:
                self.notes.append(f"cell {cell.grade_id} was duplicated; graded as it would run")
            elif not copies and is_answer:
                self.notes.append(f"cell {cell.grade_id} is missing; its answer was looked for")
            elif not is_answer and not (copies and self._is_intact(copies[0], cell)):
                self.notes.append(f"cell {cell.grade_id} was altered or deleted; the course's ran")

    def _is_intact(self, copy: Cell, test: Cell) -> bool:
        same_tags = (copy.metadata.get("tags") or []) == (test.metadata.get("tags") or [])
        return same_tags and copy in self.untouched


def _is_prose(cell: Cell) -> bool:
    """Text, or a code cell that holds only words: typed, in quotes, printed or as a comment."""
    if cell.kind != "code":
        return bool(cell.source.strip())
    tree = tree_of(cell.source)
    if tree is None:
        is_code = bool(names_in(cell.source).defines)
    else:
        is_code = not all(map(_only_says, tree.body))
    return not is_code and _has_words(cell.source, 2)


def _only_says(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
        case ast.Expr(ast.Call(ast.Name("print"), arguments)):
            return all(isinstance(argument, ast.Constant) for argument in arguments)
    return False


def _has_words(text: str, count: int) -> bool:
    """Whether `count` words stand in a row, in a script with spaces or in one without."""
    spaced = rf"(?<!\w){_WORD}(?: (?:\S+ )?{_WORD}){{{count - 1}}}"
    return bool(re.search(rf"{spaced}|[\u0e00-\u0eff\u3000-\u9fff]{{{2 * count}}}", text))
