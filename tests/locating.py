"""Checking an answer as if it had been typed into a cell, and scoring the line that is found."""

import itertools
import linecache

from qpole.checks import policy
from tests.kit import CURRICULUM, EXERCISES, program_with

_numbers = itertools.count()


def answer_in_cell(name, source, notebook=""):
    """`notebook` is run first, as earlier cells would be."""
    names, filename = program_with(notebook), f"<cell {next(_numbers)}>"
    linecache.cache[filename] = (0, None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), names)
    return policy.LocalAnswer(CURRICULUM, EXERCISES[name], names[name], seconds=1)


def located(name, source, notebook="", seconds=60):
    """The verdict that a student gets, with time enough for any machine to finish the search."""
    answer = answer_in_cell(name, source, notebook)
    return answer.located(policy.first_round(answer), seconds)


def outcome(found, faults):
    """How the lines that were `found` compare with the acceptable lines of each fault."""
    acceptable = {line for lines in faults for line in lines}
    if not found:
        return "no line"
    if acceptable.issuperset(found):
        return "right"
    return "wrong" if acceptable.isdisjoint(found) else "one of two"
