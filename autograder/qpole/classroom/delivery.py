"""What an LMS's zip or a plain folder holds, and whose each file is."""

import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from qpole.classroom.submission import is_litter, is_notebook
from qpole.errors import Refusal
from qpole.exercises import LESSONS
from qpole.grader.notebook import MAX_BYTES

MAX_FILES = 100_000
MAX_TOTAL = 10 * 2**30
MAX_DEPTH = 12

_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE)?_(?P<key>\d+)_(?P<order>[1-9]\d*)_(?P<file>.+)", re.I
)
_CANVAS_TEXT = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE)?_(?P<key>\d+)_(?P<file>(text|link)\.html)", re.I
)
_MOODLE = re.compile(r"(?P<name>.*)_(?P<key>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")


@dataclass(frozen=True)
class Owner:
    source: str  # "canvas", "moodle" or "folder"
    key: str  # Canvas's user id, Moodle's participant id, or the student's id
    name: str = ""


@dataclass
class File:
    path: str  # as it was delivered
    size: int
    read: Callable[[], bytes]
    refused: str = ""  # why it may not be taken in
    owner: Owner | None = None
    name: str = ""  # its path within the student's submission
    order: int = 0  # Canvas numbers attachments as they arrive
    late: bool = False

    @property
    def parts(self) -> tuple[str, ...]:
        path = unicodedata.normalize("NFC", self.path).replace("\\", "/")
        return tuple(part for part in path.split("/") if part not in ("", "."))


@contextmanager
def delivered(path: Path, lesson: str) -> Iterator[list[File]]:
    """Every file in `path`, with an owner where its name shows one."""
    if path.is_dir():
        yield _sorted_out(_in_folder(path), lesson, unwrap=False)
        return
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise Refusal(
            f"The names in {path.name} are not UTF-8. Unzip it, and collect the folder."
        ) from None
    except zipfile.BadZipFile:
        raise Refusal(
            f"{path.name} is not a folder or a zip file, or its download was cut off."
        ) from None
    with archive:
        yield _sorted_out(_in_zip(archive), lesson, unwrap=True)


def _in_folder(root: Path) -> Iterator[File]:
    for folder, folders, names in os.walk(root):
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in sorted(names + links)):
            status = path.lstat()
            refused = "" if stat.S_ISREG(status.st_mode) else "it is a link, or no ordinary file"
            yield File(path.relative_to(root).as_posix(), status.st_size, path.read_bytes, refused)


def _in_zip(archive: zipfile.ZipFile) -> Iterator[File]:
    def read(entry: zipfile.ZipInfo) -> bytes:
        try:
            with archive.open(entry) as file:
                return file.read(entry.file_size + 1)  # in steps, whatever its header claims
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise OSError(f"it is damaged or locked in the zip ({error})") from None

    for entry in archive.infolist():
        if not entry.is_dir():
            file = File(entry.filename, entry.file_size, partial(read, entry))
            if ".." in file.parts or re.match(r"[/\\]|[A-Za-z]:", file.path):
                file.refused = "its path leads out of the folder"
            elif stat.S_ISLNK(entry.external_attr >> 16):
                file.refused = "it is a link"
            elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                file.refused = "it is compressed in a way that no LMS uses"
            yield file


def _sorted_out(listing: Iterator[File], lesson: str, unwrap: bool) -> list[File]:
    files = list(islice(listing, MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise Refusal(f"There are more than {MAX_FILES:,} files, which is the limit.")
    for file in files:
        if file.size > MAX_BYTES:
            file.refused = file.refused or f"it is larger than {MAX_BYTES // 2**20} MB"
        if len(file.parts) > MAX_DEPTH:
            file.refused = file.refused or f"it lies more than {MAX_DEPTH} folders deep"
    if sum(file.size for file in files if not file.refused) > MAX_TOTAL:
        raise Refusal(f"The files come to more than {MAX_TOTAL // 2**30} GB, which is the limit.")

    real = [f for f in files if f.parts and not is_litter(f.parts) and "leads out" not in f.refused]
    one_folder = len({file.parts[:-1] for file in real}) == 1
    for file in real:
        _name_from_lms(file, maybe_canvas=one_folder or len(file.parts) == 1)
    # In an LMS's zip a stray file must not pass for a student, nor in a folder a name for an LMS's.
    if 2 * sum(bool(file.owner) for file in real) < len(real):
        skip = int(unwrap and _is_wrapped(real, lesson))
        for file in real:
            file.owner, file.order, file.late = None, 0, False
            _name_from_folder(file, file.parts[skip:], lesson)
    return files


def _name_from_lms(file: File, maybe_canvas: bool) -> None:
    parts = file.parts
    for at, part in enumerate(parts):
        if match := _MOODLE.fullmatch(part):
            file.owner = Owner("moodle", match["key"], match["name"])
            file.name = "/".join(filter(None, (match["file"], *parts[at + 1 :]))) or "submission"
            return
    match = _CANVAS.fullmatch(parts[-1]) or _CANVAS_TEXT.fullmatch(parts[-1])
    order = match.groupdict().get("order", "0") if match else ""
    # In `ada_42_10_capstone.ipynb`, 10 belongs to the lesson's name.
    if match and maybe_canvas and not f"{order}_{match['file']}".startswith(tuple(LESSONS)):
        file.owner = Owner("canvas", match["key"], match["name"])
        file.name, file.order, file.late = match["file"], int(order), bool(match["late"])


def _is_wrapped(files: list[File], lesson: str) -> bool:
    """Whether a zip holds the class's folder, not the things in it."""
    tops = {file.parts[0] for file in files}
    inside = {f.parts[1] for f in files if f.parts[1:] and (f.parts[2:] or is_notebook(f.parts[1]))}
    students = {name for name in inside if _student_in(name, lesson) and name not in LESSONS}
    named_so = any(top.lower().startswith(("submi", lesson)) for top in tops)
    return len(tops) == 1 and (len(students) > 1 or named_so)


def _student_in(filename: str, lesson: str) -> str:
    stem = re.sub(r"(\s*\(\d+\))?\.ipynb.*", "", filename, flags=re.I)
    return re.sub(re.escape(lesson), "", stem, flags=re.I).strip("_- .")


def _name_from_folder(file: File, parts: tuple[str, ...], lesson: str) -> None:
    if len(parts) > 1:
        inner = parts[2:] if len(parts) > 2 and parts[1] == lesson else parts[1:]
        if len(inner) == 1 or inner[0] not in LESSONS:  # nbgrader's layout has all the lessons
            file.owner, file.name = Owner("folder", parts[0]), "/".join(inner)
    elif parts and is_notebook(parts[0]):
        student = _student_in(parts[0], lesson)
        if student and not any(other in student for other in LESSONS):
            file.owner, file.name = Owner("folder", student), parts[0]
