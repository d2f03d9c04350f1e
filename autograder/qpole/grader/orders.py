"""The orders in which a notebook's cells are run, and the demonstrations that can be skipped."""

import ast
import builtins
from dataclasses import dataclass
from itertools import takewhile

from qpole.grader.names import has_magics, names_in, tree_of
from qpole.grader.notebook import Cell
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template, Test


@dataclass(frozen=True, eq=False)
class Step:
    """Code to run, or a test of the course's."""

    source: str = ""
    test: Test | None = None
    cell: Cell | None = None  # the student's cell that it stands for, unless they deleted it
    number: int = 0  # of that cell, from 1
    is_setup: bool = False
    is_demonstration: bool = False
    is_added: bool = False  # in no cell of the course's
    is_repeat: bool = False

    @property
    def code(self) -> str:
        return self.test.own if self.test else self.source


def top_to_bottom(work: StudentNotebook) -> list[Step]:
    """Every code cell as it stands, with what the course needs put back where it was deleted."""
    template = work.template
    tests = {test.cell: test for test in template.tests}
    needed = {*template.setup, *tests, *_shown_to_tests(template)}
    place = {cell: at for at, cell in enumerate(template.cells)}
    deleted = [cell for cell in template.cells if cell in needed and not work.copies[cell]]
    steps = []

    def restore(before: int) -> None:
        while deleted and place[deleted[0]] < before:
            steps.append(_courses_step(template, deleted.pop(0), tests))

    # Whatever stands above the first answer is there before anything of the student's.
    restore(min((place[cell] for cell in template.answers), default=0))
    for number, cell in enumerate(work.cells, 1):
        if origin := work.origin.get(cell):
            restore(place[origin])
        steps += _steps_for(work, cell, number, tests)
    restore(len(place))
    return steps


def as_last_run(steps: list[Step]) -> list[Step]:
    """The cells that have an execution count, in its order. Empty if none has."""
    counted = [(s.cell.execution_count, s) for s in steps if s.cell and s.cell.execution_count]
    ordered = [step for _, step in sorted(counted, key=lambda pair: pair[0])]
    if not ordered:
        return []
    # A set-up cell that was run again has lost its first count.
    first = [step for step in takewhile(lambda step: not step.test, steps) if step.is_setup]
    return ordered if ordered[: len(first)] == first else first + ordered


def without_idle_demonstrations(steps: list[Step], template: Template) -> list[Step]:
    """Leave out each untouched demonstration whose names nothing else can read."""
    used = [names_in(step.code) for step in steps if not step.is_demonstration]
    if any(names.reads_any for names in used):
        return steps
    unchanging = _unchanging(template)
    wanted = set(template.exercises).union(*(names.reads_later for names in used))
    kept = []
    for step in reversed(steps):
        names = names_in(step.code)
        touched = names.binds | (names.reads | names.reads_later) - unchanging
        if not step.is_demonstration or touched & wanted:
            kept.append(step)
            wanted |= names.reads | names.reads_later
    return kept[::-1]


def is_side_experiment(step: Step, steps: list[Step], template: Template) -> bool:
    """Whether a cell only tries the lesson's pieces out, under names that nothing else uses."""
    names, tree = names_in(step.code), tree_of(step.code)
    others = [names_in(other.code) for other in steps if other is not step]
    if step.test or tree is None or any(one.reads_any for one in (names, *others)):
        return False
    if has_magics(step.code) or any(map(_changes_something, ast.walk(tree))):
        return False
    elsewhere = {*template.exercises}.union(*(one.reads | one.reads_later for one in others))
    theirs = set[str]().union(*(one.defines for one in others)) - {*template.exercises}
    inert = _unchanging(template) - theirs - {"setattr", "delattr", "open"}
    own = names.defines - names.reads
    return names.reads | names.reads_later <= inert | own and not names.binds & elsewhere


def _changes_something(node: ast.AST) -> bool:
    """Whether it can alter an object or a name outside its function, or run a file of theirs."""
    if isinstance(node, ast.Attribute | ast.Subscript):
        return not isinstance(node.ctx, ast.Load)
    return isinstance(node, ast.Global | ast.NamedExpr | ast.Import | ast.ImportFrom)


def _unchanging(template: Template) -> set[str]:
    """The names of functions and modules, which using does not change."""
    imported = (names_in(template.full_source(cell)).imports for cell in template.setup)
    return {*vars(builtins), *template.exercises}.union(*imported)


def with_tests_repeated(steps: list[Step], template: Template) -> list[Step]:
    """Add an instructor's test at the end again, if the student added cells below it.

    Not if a later cell of the course's binds its names: that could pass it by accident.
    """
    repeats = []
    for test in template.own_tests:
        places = [at for at, step in enumerate(steps) if step.test is test]
        later, names = steps[places[-1] + 1 :] if places else [], names_in(test.own)
        bound = {
            name for step in later if not step.is_added for name in names_in(step.code).defines
        }
        if any(step.is_added for step in later) and not bound & (names.reads | names.reads_later):
            repeats.append(Step(test=test, is_repeat=True))
    return steps + repeats


def _shown_to_tests(template: Template) -> list[Cell]:
    """The course's ungraded cells that an instructor's own test relies on."""
    if not template.own_tests:
        return []
    tests = {test.cell: test for test in template.tests}
    code = [c for c in template.cells if c.kind == "code" and c not in template.answers]
    cells = {_courses_step(template, cell, tests, optional=True): cell for cell in code}
    return [cells[step] for step in without_idle_demonstrations(list(cells), template)]


def _courses_step(
    template: Template, cell: Cell, tests: dict[Cell, Test], optional: bool = False
) -> Step:
    if cell in tests:
        return Step(test=tests[cell])
    is_setup = cell in template.setup
    skippable = not is_setup and (optional or cell in template.demonstrations)
    return Step(template.full_source(cell), is_setup=is_setup, is_demonstration=skippable)


def _steps_for(
    work: StudentNotebook, cell: Cell, number: int, tests: dict[Cell, Test]
) -> list[Step]:
    template, origin, untouched = work.template, work.origin.get(cell), cell in work.untouched
    theirs = []
    if cell.kind == "code" and cell.source.strip():
        shown = untouched and (origin is None or origin in template.demonstrations)
        theirs = [
            Step(cell.source, None, cell, number, is_demonstration=shown, is_added=not origin)
        ]
    if origin is None or origin not in tests and origin not in template.setup:
        return theirs
    # As in nbgrader, an instructor's locked code replaces the student's copy of it.
    if cell.source == origin.source or not template.exercises:
        theirs = []
    if origin in tests:
        ours = Step(test=tests[origin], cell=cell, number=number)
        return [ours] if untouched or tests[origin].own else [*theirs, ours]
    ours = Step(template.full_source(origin), None, cell, number, is_setup=True)
    # An earlier edition's set-up may import what the present one does not.
    return [*theirs, ours] if untouched else [ours, *theirs]
