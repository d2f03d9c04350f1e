"""Where the notebooks are, and what they say about an exercise."""

import json
from pathlib import Path

from qpole.exercises import lesson_of

_PACKAGE = Path(__file__).parent
# A built package carries the notebooks inside it; a checkout keeps them beside it.
HOME = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parents[1]
DEMONSTRATION = "skip-execution"  # the tag of cells that JupyterLab runs and nbgrader does not
EXPLANATION = "explanation"  # the tag of cells that only the solved notebooks have


def lesson_file(lesson: str) -> Path:
    return HOME / "lessons" / f"{lesson}.ipynb"


def solution_file(lesson: str) -> Path:
    return HOME / "solutions" / f"{lesson}.ipynb"


def explanation(exercise_id: str) -> str:
    cells = json.loads(solution_file(lesson_of(exercise_id)).read_bytes())["cells"]
    return next("".join(cell["source"]) for cell in cells if cell["id"] == f"why-{exercise_id}")
