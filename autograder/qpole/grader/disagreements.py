"""Where a notebook's saved output shows more than we award. It never earns a point itself."""

import re

from qpole.checks.verdict import BORROWED_SCORE, Verdict
from qpole.grader.student_notebook import StudentNotebook

_PASS = re.compile(r"^(\w+): passed\.$", re.MULTILINE)
_CARD = re.compile(rf"(\d{{1,4}}) of ([1-9]\d{{0,3}}) thresholds met(?!.*\s*{BORROWED_SCORE})")


def disagreements(
    work: StudentNotebook, exercises: dict[str, Verdict], tests: dict[str, Verdict]
) -> list[str]:
    """A line for each, with both results. `tests` has the instructor's own, by grade id."""
    printed = "\n".join(cell.printed for cell in work.cells)
    passes = set(_PASS.findall(printed))
    cards = [(int(met), int(total)) for met, total in _CARD.findall(printed)]
    met, total = max(cards, key=lambda card: card[0] / card[1], default=(0, 1))
    found = []
    for name, verdict in exercises.items():
        is_scored = work.template.curriculum.exercises[name].score
        if is_scored and met / total > verdict.credit + 1e-9:
            ours = f"{verdict.credit * total:g} of {total}"
            found.append(f"{name}: the saved output shows {met} of {total}, but we award {ours}")
        elif name in passes and not verdict.passed:
            found.append(f"{name}: the saved output shows a pass, but {_failure(verdict)}")
    for test in work.template.tests:
        name = test.cell.grade_id
        ran = [c for c in work.copies[test.cell] if c.execution_count and c in work.untouched]
        # Hidden tests are meant to fail what the visible ones pass.
        seen_passing = test.own == test.own_visible and any(not cell.failed for cell in ran)
        if seen_passing and name in tests and not tests[name].passed:
            found.append(f"{name}: the saved output shows a pass, but {_failure(tests[name])}")
    return found


def _failure(verdict: Verdict) -> str:
    cause = dict(verdict.evidence).get("Raised") or verdict.diagnosis or "a wrong result"
    return f"it fails here and earns 0 ({cause.removesuffix('.')})"
