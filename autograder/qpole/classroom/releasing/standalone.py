"""`qpole course standalone`: the released notebooks, each with all that it needs inside it.

Of the course's folder, only release/ is packed, so students get nothing that is not handed out.
"""

from collections.abc import Sequence
from pathlib import Path

from qpole.authoring.standalone import Outcome, kit_files, write_notebook
from qpole.checks.curriculum import built_in
from qpole.classroom.course import Course
from qpole.classroom.formgrader.stock import language_of
from qpole.classroom.submission import is_litter, is_notebook

FOLDER = "standalone"


def write_standalone(course: Course, assignments: Sequence[str]) -> Outcome:
    outcome, kit = Outcome(course.root / FOLDER), kit_files(built_in())
    for assignment in assignments:
        data = _data_files(course.folder("release", assignment))
        if data:
            outcome.notes.append(f"{assignment} brings its own files: {', '.join(data)}.")
        for template in course.templates(assignment):
            name = template.name
            if not language_of(template.notebook).lower().startswith("python"):
                outcome.notes.append(f"{name}.ipynb is left out, since it is not in Python.")
                continue
            # Two assignments may each have a problem1.ipynb.
            folder = outcome.folder if name == assignment else outcome.folder / assignment
            handout = course.notebook("release", assignment, name=name)
            write_notebook(handout, folder / handout.name, kit, data, outcome)
    return outcome


def _data_files(release: Path) -> dict[str, Path]:
    """A link is left out, since it could lead to any file of the instructor's."""
    return {
        path.relative_to(release).as_posix(): path
        for path in sorted(release.rglob("*"))
        if path.is_file() and not path.is_symlink() and not is_notebook(path.name)
        if not is_litter(path.relative_to(release).parts)
    }
