"""Which column of an LMS's sheet takes an assignment's grades."""

import re
from collections import Counter

from qpole.classroom.collecting.names import plain_name
from qpole.classroom.lms.base import GradeSheet, Target
from qpole.errors import UserError

# What may stand beside an assignment's name without making it another: not "quiz", not "resit".
_LABEL = r"(lab|homework|hw|assignment|lesson|week|exercise|notebook|qpole|ipynb)( \d+)?"
_POINTS = r"(\d+ )+(points?|pts?|marks?)"


def choose_targets(sheet: GradeSheet, lessons: list[str], column: str | None) -> dict[str, Target]:
    """The column for each assignment that clearly has one. Refuses if none has."""
    targets, listed = sheet.targets(), ", ".join(lessons)
    if len(lessons) > 1 and (column or sheet.one_assignment):
        raise UserError(f"Name the assignment that this sheet is for: {listed}.")
    headings = {target: sheet.sheet.header[target.column] for target in targets}
    choices = ", ".join(headings.values()) or "none"
    if column:
        named = [t for t in targets if plain_name(column) == plain_name(headings[t])]
        named = named or [t for t in targets if plain_name(column) == plain_name(t.title)]
        if len(named) != 1:
            raise UserError(
                f"No single column of grades is called {column!r}. There are: {choices}."
            )
        return {lessons[0]: named[0]}
    if not targets:
        raise UserError(f"{sheet.sheet.path.name} has no column that can take points.")
    if sheet.one_assignment:
        return {lessons[0]: targets[0]}
    found = {lesson: target for lesson in lessons if (target := _named_for(lesson, targets))}
    claims = Counter(found.values())
    found = {lesson: target for lesson, target in found.items() if claims[target] == 1}
    if not found:
        raise UserError(
            f"It is not clear which column of {sheet.sheet.path.name} is for {listed}. "
            f"Name the assignment, and choose with --column from: {choices}."
        )
    return found


def _named_for(lesson: str, targets: list[Target]) -> Target | None:
    name = _words(lesson)
    labelled = rf"({_LABEL} )*{re.escape(name)}( {_LABEL}| {_POINTS})*"
    found = [target for target in targets if _words(target.title) == name]
    found = found or [target for target in targets if re.fullmatch(labelled, _words(target.title))]
    return found[0] if len(found) == 1 else None


def _words(title: str) -> str:
    """The same for "02_discretize" and "2. Discretize"."""
    words = re.findall(r"\d+|[^\W\d_]+", title.casefold())
    return " ".join(str(int(word)) if word.isdecimal() else word for word in words)
