"""Checking an answer as if it had been typed into a cell, and scoring the line that is found.

Each file in faults/ holds right answers. `== NAME` starts one, and below it are its faults:

    - OLD TEXT => NEW TEXT # what is wrong @ text of another line that may be blamed
"""

import difflib
import itertools
import linecache
import random
from pathlib import Path
from typing import NamedTuple

from qpole.checks import policy
from tests.kit import CURRICULUM, EXERCISES, program_with

PAIRS = 40  # drawn from each set
_numbers = itertools.count()


def answer_in_cell(name, source, notebook="", seconds=1):
    """`notebook` is run first, as earlier cells would be."""
    names, filename = program_with(notebook), f"<cell {next(_numbers)}>"
    linecache.cache[filename] = (0, None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), names)
    return policy.LocalAnswer(CURRICULUM, EXERCISES[name], names[name], seconds)


def located(name, source, notebook="", seconds=60):
    """The verdict that a student gets, with time enough for any machine to finish the search."""
    answer = answer_in_cell(name, source, notebook)
    return answer.located(policy.first_round(answer), seconds)


class Fault(NamedTuple):
    old: str
    new: str
    label: str
    also: list[str]


class Program(NamedTuple):
    name: str
    sound: str
    faults: tuple[Fault, ...]

    @property
    def label(self):
        return f"{self.name}: {' + '.join(fault.label for fault in self.faults)}"

    @property
    def source(self):
        text = self.sound
        for fault in sorted(self.faults, key=lambda fault: -self.sound.index(fault.old)):
            at = self.sound.index(fault.old)
            text = text[:at] + fault.new + text[at + len(fault.old) :]
        return text

    @property
    def lines(self):
        """Those that may be blamed: a changed line, or either neighbour of a missing one."""
        sound, wrong = self.sound.splitlines(), self.source.splitlines()
        also = [text for fault in self.faults for text in fault.also]
        found = {n for n, line in enumerate(wrong, 1) if any(text in line for text in also)}
        for change, _, _, start, end in difflib.SequenceMatcher(None, sound, wrong).get_opcodes():
            if change != "equal":
                found.update(range(start + 1, end + 1) or (start, start + 1))
        return found

    def outcome(self, lines):
        return "no line" if not lines else "right" if self.lines.issuperset(lines) else "wrong"


def fault_set(number):
    """The right answers of a set, each with all of its faults."""
    text = (Path(__file__).parent / "faults" / f"{number}.txt").read_text()
    for block in text.split("\n== ")[1:]:
        code, *faults = block.strip().split("\n- ")
        name, _, sound = code.partition("\n")
        yield Program(name, sound + "\n", tuple(map(_fault, faults)))


def _fault(line):
    edit, _, notes = line.replace("\\n", "\n").partition(" # ")
    label, *also = notes.split(" @ ")
    return Fault(*edit.split(" => "), label, also)


def singles(number):
    return [one._replace(faults=(fault,)) for one in fault_set(number) for fault in one.faults]


def pairs(number):
    """Programs with two faults, on different lines."""
    found = [
        one._replace(faults=two)
        for one in fault_set(number)
        for two in itertools.combinations(one.faults, 2)
        if _span(one.sound, two[0]).isdisjoint(_span(one.sound, two[1]))
    ]
    return random.Random(number).sample(found, PAIRS)


def _span(sound, fault):
    first = sound[: sound.index(fault.old)].count("\n")
    return set(range(first, first + fault.old.count("\n") + 1))
