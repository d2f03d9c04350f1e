"""What has happened in this notebook since Python started: to its checks, and to its cells."""

import ast
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from qpole.checks.dependencies import Dependencies
from qpole.errors import described
from qpole.grader.names import names_in, tree_of
from qpole.student.tracebacks import line_in_cell

Variables = Mapping[str, Any]
_UNDEFINED = object()
_CHECKING = {"check", "score", "hint", "explain"}


@dataclass(frozen=True)
class Outdated:
    """A value that a cell was meant to replace, and did not."""

    value: Any
    cause: str  # what happened to that cell
    is_lost: bool  # whether the code that made the value may be gone from the page


class History:
    def __init__(self) -> None:
        self.passed: set[str] = set()
        self._failed: dict[str, Any] = {}  # by exercise: the piece that failed its last check
        self._outdated: dict[str, Outdated] = {}
        self._from_answer_cell: dict[str, Any] = {}  # by exercise: what its own cell last made

    def note_check(self, exercise_id: str, piece: Any, passed: bool) -> None:
        if passed:
            self.passed.add(exercise_id)
            self._failed.pop(exercise_id, None)
        else:
            self.passed.discard(exercise_id)
            self._failed[exercise_id] = piece

    def note_cell(
        self, source: str, cell_id: str, error: BaseException | None, variables: Variables
    ) -> None:
        """Note which names a cell has given new values, and which it was meant to."""
        source = textwrap.dedent(source).lstrip("\n")  # as IPython does, before it counts lines
        bound, missed = _split_at(error, source)
        for name in bound:
            self._outdated.pop(name, None)
        # An answer cell has its exercise's id, which holds even if the `def` line is unreadable.
        if cell_id in bound:
            self._from_answer_cell[cell_id] = variables.get(cell_id)
        elif self._is_from_answer_cell(cell_id, variables):
            missed.add(cell_id)
        cause = f"stopped with an error ({described(error)})" if error else "does not define it now"
        for name in missed:
            is_experiment = cell_id != name and self._is_from_answer_cell(name, variables)
            is_lost = name not in bound and not is_experiment
            self._outdated[name] = Outdated(variables.get(name, _UNDEFINED), cause, is_lost)

    def _is_from_answer_cell(self, name: str, variables: Variables) -> bool:
        return name in variables and variables[name] is self._from_answer_cell.get(name, _UNDEFINED)

    def outdated(self, name: str, value: Any = _UNDEFINED) -> Outdated | None:
        """What happened, if a cell should have given `name` something newer than `value`."""
        found = self._outdated.get(name)
        return found if found and found.value is value else None

    def failed_pieces_used_by(self, source: str, variables: Variables) -> list[str]:
        """The pieces that failed their checks, have not changed since, and are used by a cell."""
        failed = [n for n, piece in self._failed.items() if variables.get(n, _UNDEFINED) is piece]
        names = names_in(source)
        if not failed or names.reads & _CHECKING:
            return []
        used = set(names.reads)
        if names.reads & names.defines:  # it may call the functions that it defines
            used |= names.reads_later
        values = [variables.get(name) for name in used]
        classes = [type(value) for value in values]
        used.update(helpers_of([*values, *classes]), (cls.__name__ for cls in classes))
        return [name for name in failed if name in used - names.defines]


def helpers_of(pieces: Iterable[Any]) -> dict[str, Any]:
    """The functions and classes that `pieces` can call, by name."""
    used = [place for piece in pieces for place in Dependencies(piece).names]
    return {name: names[name] for names, name in used if callable(names.get(name))}


def _split_at(error: BaseException | None, source: str) -> tuple[set[str], set[str]]:
    """The names that a cell bound before it failed, and those that it had still to bind."""
    names = set(names_in(source).binds)
    if error is None:
        return names, set()
    if source.startswith("%%"):  # a cell magic counts lines in its own way
        return names, set(names)
    tree, line = tree_of(source), line_in_cell(error)
    if tree is None:
        return set(), names
    done = [statement for statement in tree.body if (statement.end_lineno or 0) < line]
    return _bound_by(done), _bound_by(tree.body[len(done) :])


def _bound_by(statements: list[ast.stmt]) -> set[str]:
    return set(names_in(ast.unparse(ast.Module(statements, []))).binds)


HISTORY = History()
