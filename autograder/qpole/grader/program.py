"""The statements of a notebook that one test depends on, and no others.

An experiment, a plot or a `%pip install` is never run, because no answer needs it. A helper or an
import is run wherever in the notebook it stands.
"""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from qpole.grader.notebook import Cell
from qpole.grader.statements import Effects, Statement, statements_of
from qpole.grader.template import Test
from qpole.grader.work import Work

MAX_HELPERS_FOLLOWED = 100  # from one statement, which keeps slicing linear


class Step(NamedTuple):
    cell: int  # counted from 1 in the student's notebook; 0 for a cell that they deleted
    line: int
    text: str


@dataclass
class Program:
    steps: list[Step]
    names: set[str]  # the global names that it needs
    supplied: set[str]  # those among them that only the course's set-up cell binds


class Slicer:
    def __init__(self, work: Work) -> None:
        self.work, template = work, work.template
        self.listing: list[tuple[int, Statement]] = []
        self.course_steps: set[int] = set()
        for cell in template.setup:
            if not work.copies[cell]:
                self._add(0, template.full_source(cell), ours=True)
        for number, cell in enumerate(work.cells, 1):
            origin = work.origin.get(cell)
            ours = template.full_source(origin) if origin and origin in template.setup else None
            if ours is not None:
                self._add(number, ours, ours=True)
            if cell.kind == "code" and cell.source != ours:
                self._add(number, cell.source)

        self.binders: dict[str, list[int]] = defaultdict(list)
        self.touchers: dict[str, list[int]] = defaultdict(list)
        for at, (_, statement) in enumerate(self.listing):
            for name in statement.binds:
                self.binders[name].append(at)
        self.preamble = [at for at, (_, s) in enumerate(self.listing) if s.kind == "preamble"]
        self.pieces = {name for test in template.tests for name in test.exercises}
        self.data = {name for _, s in self.listing if s.kind == "other" for name in s.binds}
        defined = [(name, s) for _, s in self.listing if s.kind == "definition" for name in s.binds]
        self.helpers = {name: s for name, s in defined if name not in self.pieces}
        for at, (_, statement) in enumerate(self.listing):
            if statement.text not in template.demonstrations:
                for name in self._altered_by(statement.effects):
                    self.touchers[name].append(at)

    def _altered_by(self, effects: Effects) -> set[str]:
        """What a statement might change, itself or through the student's helpers that it calls."""
        altered, called, waiting = set[str](), set[str](), [effects]
        for stores, asks, passes, calls in waiting:
            altered |= stores | ((passes - self.pieces) & self.data)
            altered |= {name for name in asks if name in self.data or name in self.helpers}
            new = {name for name in calls - called if name in self.helpers}
            if len(called) < MAX_HELPERS_FOLLOWED:
                waiting += [self.helpers[name].effects_when_called for name in new]
            called |= new
        return altered

    def _add(self, number: int, source: str, ours: bool = False) -> None:
        start = len(self.listing)
        self.listing += [(number, statement) for statement in statements_of(source)]
        if ours:
            self.course_steps.update(range(start, len(self.listing)))

    def for_exercise(self, name: str, test: Test) -> Program:
        written = self._written(self.binders[name])
        position = self._position(test.cell)
        if written:
            # An answer typed below its test cell still counts.
            return self._slice([name], max(position, self.listing[written[0]][0]))
        # Nothing visibly defines it, so run its cell whole: that may define it, or show why not.
        own = [cell for cell in self.work.template.answers if cell.grade_id == name]
        copies = {self.work.cells.index(c) + 1 for cell in own for c in self.work.copies[cell]}
        whole = [at for at, (number, _) in enumerate(self.listing) if number in copies]
        return self._slice([name], position, whole)

    def for_second_try(self, name: str, test: Test) -> Program | None:
        """The answer as it stood at the student's own last `check`, if they rewrote it for that."""
        calls = [n for n, s in self.listing if re.match(rf"""check\(\s*["']{name}["']""", s.text)]
        if not calls or calls[-1] <= self._position(test.cell):
            return None
        program = self._slice([name], calls[-1])
        return program if program != self.for_exercise(name, test) else None

    def for_own_test(self, test: Test) -> Program:
        return self._slice({name for s in test.own for name in s.reads}, self._position(test.cell))

    def _position(self, test: Cell) -> int:
        """The number of the last cell that runs before `test`."""
        work, ours = self.work, self.work.template.cells
        if work.copies[test]:
            return work.cells.index(work.copies[test][-1])
        later = set(ours[ours.index(test) :])
        following = (i for i, cell in enumerate(work.cells) if work.origin.get(cell) in later)
        return next(following, len(work.cells))

    def _written(self, places: list[int]) -> list[int]:
        template = self.work.template
        return [
            at
            for at in places
            if at in self.course_steps
            or (text := self.listing[at][1].text) not in template.stubs
            and text not in template.demonstrations
        ]

    def _sources_of(self, name: str, position: int) -> list[int]:
        def before(places: list[int]) -> list[int]:
            return [at for at in places if self.listing[at][0] <= position]

        binders = self.binders[name]
        written = self._written(binders)
        if found := before(written) or before(binders):
            return found + before(self.touchers[name])
        if hasattr(builtins, name) or (name.endswith(".py") and not written):
            return []
        # It stands further down, so the student ran the cells out of order. Take its final state.
        return (written or self.preamble) + self.touchers[name]

    def _slice(self, wanted: Iterable[str], position: int, always: Iterable[int] = ()) -> Program:
        preamble = [at for at in self.preamble if self.listing[at][0] <= position]
        chosen, names = {*preamble, *always}, set()
        waiting = [*wanted, *(name for at in chosen for name in self.listing[at][1].reads)]
        for name in waiting:
            if name not in names:
                names.add(name)
                for at in set(self._sources_of(name, position)) - chosen:
                    chosen.add(at)
                    waiting += self.listing[at][1].reads
        # A file of helpers was there before any cell ran.
        files = {at for name in names if name.endswith(".py") for at in self.binders[name]}
        ordered = [self.listing[at] for at in sorted(chosen, key=lambda at: (at not in files, at))]
        theirs = {name for at in chosen - self.course_steps for name in self.listing[at][1].binds}
        ours = {name for at in chosen & self.course_steps for name in self.listing[at][1].binds}
        return Program([Step(n, s.line, s.text) for n, s in ordered], names, ours - theirs)
