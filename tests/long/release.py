"""Add the lessons' present cells to those that the kit has released. Run it after `qpole build`.

python -m tests.long.release

By these the grader tells a lesson's earlier wording from what a student wrote.
"""

import json

from qpole.grader.notebook import read_notebook
from qpole.grader.template import RELEASED, fingerprint
from tests.kit import HOME, LESSONS, lesson_file


def cells_of(lesson):
    cells = read_notebook(lesson_file(lesson)).cells
    return {fingerprint(cell.source): cell.grade_id for cell in cells}


if __name__ == "__main__":
    released = json.loads((HOME / RELEASED).read_bytes())
    for lesson in LESSONS:
        released[lesson] = released.get(lesson, {}) | cells_of(lesson)
    (HOME / RELEASED).write_text(json.dumps(released, indent=0, sort_keys=True) + "\n")
