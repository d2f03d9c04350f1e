"""One student's folder in `submitted/`."""

import hashlib
import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from dateutil import tz
from nbgrader.utils import parse_utc

from qpole.classroom.course import Course
from qpole.classroom.dates import in_utc
from qpole.classroom.receipt import read_receipt
from qpole.errors import Refusal
from qpole.grader.template import Template
from qpole.grader.work import NotThisLesson, Work

TIMESTAMP = "timestamp.txt"
MAX_NOTEBOOKS = 20
DRAFT = (
    "held: the LMS lists this work as a draft that was never handed in. Once it is submitted "
    "there, by the student or for them, collect it again"
)
_AS_NBGRADER_WRITES = re.compile(r"\d{4}-\d\d-\d\d [\d:.]+ ([A-Z][\w/]+)(?<![AP]M)")


def is_notebook(name: str) -> bool:
    """Browsers and mail programs add to the name: `x.ipynb.json`, `x.ipynb.txt`."""
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def is_litter(parts: tuple[str, ...]) -> bool:
    """What an editor or a file manager leaves behind."""
    return any(p.startswith(".") or p in ("__MACOSX", "__pycache__", "Thumbs.db") for p in parts)


def copy_companions(submitted: Path, folder: Path) -> None:
    """Copy the files by which nbgrader's feedback commands recognise a submission."""
    for name in (TIMESTAMP, "submission_secret.txt"):
        (folder / name).unlink(missing_ok=True)
        if (submitted / name).is_file() and not (submitted / name).is_symlink():
            shutil.copyfile(submitted / name, folder / name)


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
        """Changes whenever anything that grading reads does."""
        digest = hashlib.sha256()
        for path in self.files:
            digest.update(path.relative_to(self.folder).as_posix().encode(errors="replace"))
            if is_notebook(path.name) or path.name == TIMESTAMP or path.suffix == ".py":
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def was_unusable(self) -> bool:
        """Whether grading found a cause not to grade it."""
        return "cause" in self.course.record("result", self.lesson, self.student)

    def timestamp(self) -> datetime | None:
        path = self.folder / TIMESTAMP
        text = path.read_text("utf-8-sig", "replace").strip() if path in self.files else ""
        if not text:
            return None
        if (written := _AS_NBGRADER_WRITES.fullmatch(text)) and tz.gettz(written[1]):
            with suppress(ValueError):
                return parse_utc(text)
        # nbgrader takes a time with no zone for UTC, and an instructor may mean their own.
        moment = in_utc(text[:100], UTC, TIMESTAMP)
        if moment != in_utc(text[:100], self.zone, TIMESTAMP):
            raise Refusal(f"{TIMESTAMP} names no time zone. Add UTC, or an offset such as +01:00")
        return moment

    def work(self, template: Template) -> Work:
        """The notebook to grade. Raises Refusal, with the cause, unless there is exactly one."""
        if self.receipt.draft:
            raise Refusal(DRAFT)
        if not self.notebooks:
            names = [path.name for path in self.files if path.name != TIMESTAMP]
            others = ", ".join([*names[:5], *self.receipt.refused])
            raise Refusal("no notebook was submitted" + f", only {others}" * bool(others))
        if len(self.notebooks) > MAX_NOTEBOOKS:
            raise Refusal(f"held: more than {MAX_NOTEBOOKS} notebooks were submitted")
        candidates: dict[object, tuple[Path, Work | Refusal]] = {}
        strays = []
        for path in self.notebooks:
            try:
                work = Work.read(template, path, self.folder)
                candidates.setdefault(tuple(cell.source for cell in work.cells), (path, work))
            except NotThisLesson as cause:
                strays.append(f"{path.name}: {cause}")
            except Refusal as cause:
                candidates[path] = (path, cause)
        if not candidates:
            raise Refusal("; ".join(strays))
        if len(candidates) > 1:
            listed = ", ".join(path.name for path, _ in candidates.values())
            raise Refusal(f"held: several notebooks could be the one to grade ({listed})")
        [(_, found)] = candidates.values()
        if isinstance(found, Refusal):
            raise found
        found.notes += [f"ignored {stray}" for stray in strays]
        return found
