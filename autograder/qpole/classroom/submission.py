"""One student's folder in `submitted/`."""

import codecs
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from dateutil import tz

from qpole.classroom.collecting.receipt import read_receipt
from qpole.classroom.course import Course, file_digest, write_whole
from qpole.classroom.dates import timestamp_in_utc
from qpole.classroom.gradebook.results import Result, digest_of
from qpole.errors import UserError
from qpole.grader.notebook import Notebook, read_notebook
from qpole.grader.student_notebook import NotThisLesson, StudentNotebook
from qpole.grader.template import Template

TIMESTAMP = "timestamp.txt"
EXCHANGE_SECRET = "submission_secret.txt"
MAX_NOTEBOOKS = 20
_JUPYTERS_COPY = re.compile(r"-Copy\d+\.ipynb$")


def is_notebook(name: str) -> bool:
    """Browsers and mail programs add to the name: `x.ipynb.json`, `x.ipynb.txt`."""
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def is_litter(parts: tuple[str, ...]) -> bool:
    """What an editor or a file manager leaves behind."""
    return any(p.startswith(".") or p in ("__MACOSX", "__pycache__", "Thumbs.db") for p in parts)


def copy_companions(submitted: Path, folder: Path) -> None:
    """Copy the files by which nbgrader's feedback commands recognise a submission."""
    for name in (TIMESTAMP, EXCHANGE_SECRET):
        if (submitted / name).is_file() and not (submitted / name).is_symlink():
            write_whole(folder / name, (submitted / name).read_bytes())
        else:
            (folder / name).unlink(missing_ok=True)


class Submission:
    def __init__(self, course: Course, lesson: str, student: str) -> None:
        self.course, self.lesson, self.student = course, lesson, student
        self.folder = course.folder("submitted", lesson, student)
        self.zone = course.settings.zone
        self.receipt = read_receipt(course, lesson, student)
        # A link could point at any file of the instructor's.
        self.files = sorted(
            path
            for path in self.folder.rglob("*")
            if path.is_file() and not path.is_symlink()
            if not is_litter(path.relative_to(self.folder).parts)
        )
        self.notebooks = [path for path in self.files if is_notebook(path.name)]

    def digest(self) -> str:
        """Changes whenever any file that was handed in does."""
        contents = {}
        for path in self.files:
            name = path.relative_to(self.folder).as_posix()
            try:
                contents[name] = file_digest(path)
            except OSError:  # grading says so, and the other students go on
                contents[name] = ""
        return digest_of(contents)

    def was_unusable(self) -> bool:
        """Whether grading found a cause not to grade it."""
        result = self.course.records.get(Result, self.lesson, self.student)
        return result is not None and result.unusable is not None

    def timestamp_text(self) -> str:
        path = self.folder / TIMESTAMP
        if path not in self.files:
            return ""
        content = path.read_bytes()[:400]
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return " ".join(content.decode("utf-16" if is_wide else "utf-8-sig", "replace").split())

    def timestamp(self) -> datetime | None:
        if not (text := self.timestamp_text()):
            return None
        exchange = tz.gettz(self.course.config.get("Exchange", {}).get("timezone", "UTC"))
        return timestamp_in_utc(text, [self.zone, exchange or UTC], TIMESTAMP)

    def works(self, templates: Sequence[Template]) -> dict[str, StudentNotebook]:
        """The notebook to grade for each template that has one, by name.

        Raises UserError, with the cause, if there is none at all, or a doubt about which.
        """
        if not self.notebooks:
            names = [path.name for path in self.files if path.name != TIMESTAMP]
            others = ", ".join([*names[:5], *self.receipt.refused])
            raise UserError(f"no notebook was submitted{', only ' + others if others else ''}")
        if len(self.notebooks) > MAX_NOTEBOOKS + len(templates) - 1:
            raise UserError(f"held: more than {MAX_NOTEBOOKS} notebooks were submitted")
        offered: dict[Template, list[Path]] = defaultdict(list)
        unreadable = []
        for path in self.notebooks:
            try:
                offered[_likeliest(path, templates)].append(path)
            except UserError as cause:
                unreadable.append(str(cause))
        works, strays = {}, list(unreadable)
        for template, paths in offered.items():
            if work := self._chosen(template, paths, strays):
                works[template.name] = work
        if not works:
            raise UserError("; ".join(strays))
        if unreadable and len(works) < len(templates):
            raise UserError(unreadable[0])  # it may be the one that is missing
        next(iter(works.values())).notes += [f"ignored {stray}" for stray in strays]
        return works

    def _chosen(
        self, template: Template, paths: list[Path], strays: list[str]
    ) -> StudentNotebook | None:
        """The one of `paths` to grade. The others are added to `strays`, each with its cause."""
        named = self.folder / f"{template.name}.ipynb"
        distinct: dict[object, tuple[Path, StudentNotebook | UserError]] = {}
        for path in sorted(paths, key=lambda path: path != named):
            try:
                work = StudentNotebook.read(template, path, self.folder)
                distinct.setdefault(tuple(cell.source for cell in work.cells), (path, work))
            except NotThisLesson as cause:
                strays.append(f"{path.name}: {cause}")
            except UserError as cause:
                distinct[path] = (path, cause)
        candidates = dict(distinct.values())
        blank = [
            p for p, w in candidates.items() if isinstance(w, StudentNotebook) and _is_blank(w)
        ]
        if len(blank) < len(candidates):
            for path in blank:
                del candidates[path]
                strays.append(f"{path.name}: it holds no answers")
        if isinstance(candidates.get(named), StudentNotebook):
            # The exchange hands in a whole folder, and an LMS only what the student picked.
            is_folder = (self.folder / EXCHANGE_SECRET) in self.files
            for path in [path for path in candidates if path != named]:
                if is_folder or _JUPYTERS_COPY.search(path.name):
                    del candidates[path]
                    strays.append(f"{path.name}: {named.name} has the assignment's name")
        if len(candidates) > 1:
            listed = ", ".join(sorted(path.name for path in candidates))
            raise UserError(f"held: several notebooks could be the one to grade ({listed})")
        found = next(iter(candidates.values()), None)
        if isinstance(found, UserError):
            raise found
        return found


def _is_blank(work: StudentNotebook) -> bool:
    return not any(cells or work.is_lost(answer) for answer, cells in work.answers.items())


def _likeliest(path: Path, templates: Sequence[Template]) -> Template:
    """Which of an assignment's notebooks a file is: by its name, or else by its cells."""
    named = [one for one in templates if path.name == f"{one.name}.ipynb"]
    if len(templates) == 1 or named:
        return (named or templates)[0]

    def marks(notebook: Notebook) -> set[str]:
        return {m for cell in notebook.cells for m in (cell.id, cell.grade_id, cell.source) if m}

    theirs = marks(read_notebook(path))
    fits = {
        one: (len(theirs & marks(one.notebook)), path.name.startswith(one.name))
        for one in templates
    }
    best, second = sorted(templates, key=lambda one: fits[one], reverse=True)[:2]
    if fits[best] == fits[second] and fits[best][0]:
        raise UserError(f"{path.name} could be {best.name}.ipynb or {second.name}.ipynb")
    return best
