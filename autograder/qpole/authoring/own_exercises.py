"""An instructor's files of exercises: proved, packed for students, and put into a notebook."""

import ast
import copy
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from nbformat import NotebookNode, v4

from qpole.authoring.proof import faults_of, place_of, raised_at
from qpole.authoring.scripts import answer_cell, exercise_cells, graded
from qpole.checks import handouts
from qpole.checks.curriculum import Curriculum, exercises_in
from qpole.checks.exercise import PUBLIC_SEED, Exercise
from qpole.checks.handouts import Handout
from qpole.checks.recording import CannotBeRecorded, encoded_cases, record
from qpole.errors import UserError

PUBLIC = "_public"  # ends the name of a file whose source is handed out
PRACTICE_SEEDS = (1, 2, 3)  # for the second round of a student's own `check`
MAX_HANDOUT = 200_000  # characters
_MADE_HERE = "qpole_own"  # the key in the metadata of the cells that building writes


@dataclass
class Built:
    """A lesson's own exercises, proved and packed."""

    for_students: Handout
    for_grading: Handout  # with the secret inputs in place of the practice ones
    exercises: list[Exercise] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)  # those that the answers need


def built(
    lesson: str,
    paths: list[Path],
    root: Path,
    others: Curriculum,
    secret_seed: Callable[[str], int],
) -> Built:
    """Prove and pack the exercises in `paths`. Raises UserError with every fault that is found."""
    empty = Handout(format=handouts.FORMAT, lesson=lesson, recorded=[], source="")
    result = Built(empty, copy.deepcopy(empty))
    asked = others.lessons[lesson].exercises if lesson in others.lessons else []
    names: dict[str, Any] = {exercise.id: exercise.answer for exercise in asked}
    faults: list[str] = []
    for path in paths:
        source, exercises = _loaded(path, path.relative_to(root).as_posix())
        is_public = path.stem == lesson + PUBLIC
        if is_public:
            result.for_students["source"] = result.for_grading["source"] = source
        for exercise in exercises:
            seed = secret_seed(exercise.id)
            imports = [line for name, line in _imports_for(exercise, source) if name not in names]
            result.imports += imports
            exec("\n".join(imports), names)
            taken = [*others.exercises, *(earlier.id for earlier in result.exercises)]
            found = list(_faults_of_wording(exercise, taken))
            found = found or list(faults_of(exercise, [*PRACTICE_SEEDS, seed], names))
            if not found and not is_public:
                found = _recorded_into(result, exercise, seed)
            faults += found
            result.exercises.append(exercise)
    if not faults and len(handouts.packed(result.for_students)) > MAX_HANDOUT:
        faults.append(
            f"The cases pack to over {MAX_HANDOUT:,} characters. Use fewer or smaller ones."
        )
    if faults:
        raise UserError("\n".join(faults))
    return result


def module_at(path: Path, filename: str) -> tuple[str, ModuleType]:
    """Run an instructor's file. Return its source too."""
    try:
        source = path.read_text("utf-8-sig")
        return source, handouts.module_from(source, filename)
    except (Exception, SystemExit) as error:
        raise UserError(raised_at(error, filename)) from None


def _loaded(path: Path, filename: str) -> tuple[str, list[Exercise]]:
    source, module = module_at(path, filename)
    exercises = exercises_in(module)
    if not all(inspect.isfunction(e.answer) or inspect.isclass(e.answer) for e in exercises):
        raise UserError(f"{filename}: an exercise's answer must be a function or a class.")
    # A file may import one of the kit's exercises, to build on it.
    return source, [e for e in exercises if inspect.getfile(e.answer) == filename]


def _imports_for(exercise: Exercise, source: str) -> Iterator[tuple[str, str]]:
    """Each name that the answer takes from the file's imports, with a line that imports it."""
    used = {node.id for node in ast.walk(ast.parse(exercise.source)) if isinstance(node, ast.Name)}
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in list(statement.names):
                statement.names = [alias]
                if (name := alias.asname or alias.name.partition(".")[0]) in {*used, "*"}:
                    yield name, ast.unparse(statement)


def _faults_of_wording(exercise: Exercise, taken: list[str]) -> Iterator[str]:
    where = f"{place_of(exercise.answer)}: {exercise.id}"
    if not exercise.id.isidentifier():
        yield f"{where} cannot be an exercise's name. Write its answer with `def`."
        return
    if exercise.id in taken:
        yield f"{where} is already an exercise of this course. Give it another name."
    if not exercise.statement.strip():
        yield f"{where} needs a `statement`, which tells students what to write."
    if not isinstance(exercise.points, int | float) or not exercise.points >= 0:
        yield f"{where} needs `points` of 0 or more, not {exercise.points!r}."
    try:
        answer_cell(exercise)
    except UserError as cause:
        yield f"{place_of(exercise.answer)}: {cause}."


def _recorded_into(result: Built, exercise: Exercise, seed: int) -> list[str]:
    """Add the exercise's recordings to `result`. Return the faults that prevent it."""
    where = f"{place_of(exercise.answer)}: {exercise.id}"
    try:
        secret, public = (encoded_cases(exercise.cases_for(one)) for one in (seed, PUBLIC_SEED))
        if secret == public:
            return [f"{where} has no secret inputs. Draw some of its cases from `rng`."]
        result.for_students["recorded"].append(record(exercise, PRACTICE_SEEDS))
        result.for_grading["recorded"].append(record(exercise, [seed]))
    except CannotBeRecorded as cause:
        filename = f"{result.for_students['lesson']}{PUBLIC}.py"
        return [
            f"{where} cannot be checked without its answer, because {cause}. If students may have "
            f"the answer, move the exercise to {filename}."
        ]
    return []


def put_into(notebook: NotebookNode, result: Built) -> None:
    """Bring the cells that building wrote up to date. They stay wherever they were moved to."""
    cells: list[NotebookNode] = notebook.cells
    wanted = dict(_cells_of(result))
    for cell in cells:
        if _name_of(cell) in wanted and _MADE_HERE not in cell.metadata:
            raise UserError(f"The notebook already has a cell called {_name_of(cell)}. Rename one.")
    cells[:] = [c for c in cells if _MADE_HERE not in c.metadata or _name_of(c) in wanted]
    after = None
    for name, cell in wanted.items():
        cell.id, cell.metadata[_MADE_HERE] = name[:64], name
        places = [at for at, old in enumerate(cells) if _name_of(old) == name]
        if places:
            cells[places[0]] = cell
        else:
            cells.insert(_place_for(name, cells, after), cell)
        after = cell


def _name_of(cell: NotebookNode) -> str:
    return cell.metadata.get(_MADE_HERE) or cell.metadata.get("nbgrader", {}).get("grade_id", "")


def _place_for(name: str, cells: list[NotebookNode], after: NotebookNode | None) -> int:
    if name == handouts.CELL_ID:
        return next(
            (at + 1 for at, c in enumerate(cells) if _name_of(c) == "setup"), min(len(cells), 1)
        )
    if after is not None and not name.startswith("about-"):
        return cells.index(after) + 1
    closing = (
        at for at, c in enumerate(cells) if c.source.startswith(("## Recap", "## Questions"))
    )
    return next(closing, len(cells))


def _cells_of(result: Built) -> Iterator[tuple[str, NotebookNode]]:
    if not result.exercises:
        return
    lines = [
        "# Run this cell. It brings the checks for your instructor's exercises.",
        *dict.fromkeys(result.imports),
        "from qpole import add_exercises, check, explain, hint\n",
        handouts.packed(result.for_students),
    ]
    yield graded(handouts.CELL_ID, v4.new_code_cell("\n".join(lines)))
    for exercise in result.exercises:
        text = f"### Exercise: `{exercise.id}`\n\n{inspect.cleandoc(exercise.statement)}"
        yield f"about-{exercise.id}", v4.new_markdown_cell(text)
        yield from exercise_cells(exercise, exercise.points)
