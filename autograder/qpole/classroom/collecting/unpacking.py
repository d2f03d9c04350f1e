"""One attempt's files, as they will lie in the student's folder."""

import hashlib
import io
import json
import re
import zipfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePosixPath

from qpole.classroom.collecting.delivery import File, files_in
from qpole.classroom.lms.base import Attempt, Layout
from qpole.classroom.lms.folder import Folder
from qpole.classroom.submission import EXCHANGE_SECRET, TIMESTAMP, is_litter, is_notebook
from qpole.errors import UserError
from qpole.grader.notebook import text_of

MAX_PER_STUDENT = 200 * 2**20
MAX_FILES_PER_STUDENT = 2000
MAX_NAME = 120  # bytes, in one part of a path
LITTER = "it was left by an editor or a file manager"
_NUMBERED = re.compile(r"(?P<stem>.+)-(?P<number>[1-9]\d{0,2})(?P<suffix>(\.tar)?\.\w+)")


@dataclass
class Parcel:
    files: list[File] = field(default_factory=list)  # with those that came out of a zip
    contents: dict[str, bytes] = field(default_factory=dict)  # by path in the student's folder
    digest: str = ""  # of what was delivered, whatever it was called

    @property
    def has_notebook(self) -> bool:
        return any(map(is_notebook, self.contents))


def unpack(attempt: Attempt, lms: Layout, notebooks: list[str]) -> Parcel:
    """Read an attempt's files within the limits. `notebooks` has the assignment's own names."""
    reader, parcel = _Reader(), Parcel(list(attempt.files))
    delivered = reader.read(attempt.files)
    hashes = sorted(hashlib.sha256(content).digest() for content in delivered.values())
    parcel.digest = hashlib.sha256(b"".join(hashes)).hexdigest()
    names = {file: file.name for file in delivered}
    contents = dict(delivered)
    for file, content in delivered.items():
        inside = _zipped_work(file, content)
        if inside or file.refused:
            del contents[file], names[file]
            parcel.files += inside
            contents |= reader.read(inside)
    if lms.renames_uploads:
        names |= _without_added_numbers(names, contents)
    names = _without_outer_folders({file: names.get(file, file.name) for file in contents})
    theirs = [file for file in names if is_notebook(names[file])]
    if len(theirs) == len(notebooks) == 1:  # nbgrader's own commands look for this name
        names[theirs[0]] = str(PurePosixPath(names[theirs[0]]).with_name(f"{notebooks[0]}.ipynb"))
    tree = _Tree()
    for file, name in names.items():
        is_the_instructors = isinstance(lms, Folder) and file in delivered and name == file.name
        if name.lower() in (TIMESTAMP, EXCHANGE_SECRET) and not is_the_instructors:
            name = f"uploaded-{name}"  # a student must not set their own clock
        parcel.contents[tree.place(name)] = contents[file]
    return parcel


class _Reader:
    """Reads one student's files until they have no room left. Notebooks come first."""

    def __init__(self) -> None:
        self.room, self.count = MAX_PER_STUDENT, 0

    def read(self, files: list[File]) -> dict[File, bytes]:
        contents = {}
        for file in sorted(files, key=lambda f: (not is_notebook(f.name), f.size, f.name)):
            if file.refused or file.ignored:
                continue
            if not file.name or is_litter(tuple(file.name.split("/"))):
                file.ignored = LITTER
            elif file.size > self.room:
                file.refused = f"one student's files may come to {MAX_PER_STUDENT // 2**20} MB"
            elif self.count >= MAX_FILES_PER_STUDENT:
                file.refused = f"one student may hand in {MAX_FILES_PER_STUDENT:,} files"
            else:
                try:
                    contents[file] = file.read()
                except OSError as error:
                    file.refused = str(error)
                self.room -= file.size
                self.count += 1
        return contents


def _zipped_work(file: File, content: bytes) -> list[File]:
    """The files in a zip that holds a notebook. Any other zip is data, and stays whole."""
    if not file.name.lower().endswith(".zip"):
        return []
    try:
        inside = files_in(zipfile.ZipFile(io.BytesIO(content)))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as cause:
        reason = str(cause) if isinstance(cause, UserError) else "It is damaged, or is not a zip."
        file.refused = f"it could not be unpacked. {reason}".rstrip(".")
        return []
    if not any(is_notebook(one.path) and not is_litter(one.parts[-2:]) for one in inside):
        return []
    usable = {one: "/".join(one.parts) for one in inside if not is_litter(one.parts)}
    names = _without_outer_folders(usable)
    for one in inside:
        one.name = str(PurePosixPath(file.name).parent / names.get(one, "/".join(one.parts)))
        one.path = f"{file.path}/{one.path}"
    return inside


def _without_outer_folders(names: dict[File, str]) -> dict[File, str]:
    """The paths without the folders that all of them are in."""
    while len({name.partition("/")[:2] for name in names.values()}) == 1:
        if "/" not in next(iter(names.values())):
            break
        names = {file: name.partition("/")[2] for file, name in names.items()}
    return names


def _without_added_numbers(names: dict[File, str], contents: dict[File, bytes]) -> dict[File, str]:
    """The names that files had before the LMS numbered them, unless the code uses the new ones."""
    numbered = {file: match for file, name in names.items() if (match := _NUMBERED.fullmatch(name))}
    numbered = {file: match for file, match in numbered.items() if not is_notebook(file.name)}
    if not numbered:
        return {}
    code = "\n".join(_code_in(file.name, content) for file, content in contents.items())
    restored, present = {}, {file.name for file in contents}
    for file in sorted(numbered, key=lambda file: -int(numbered[file]["number"])):
        stem, number, suffix = numbered[file].group("stem", "number", "suffix")
        is_meant = re.search(rf"(?<!\w){re.escape(stem)}-{number}(?!\d)", code)
        # Code can build a numbered name, as in f"run-{n}.csv", but cannot import one.
        is_wanted = suffix == ".py" or re.search(rf"(?<!\w){re.escape(stem)}(?![\w-])", code)
        if is_wanted and not is_meant and stem + suffix not in present:
            restored[file] = stem + suffix
            present.add(stem + suffix)
    return restored


def _code_in(name: str, content: bytes) -> str:
    """A file's code, if it has any. A notebook's saved outputs may name files that are gone."""
    if name.endswith(".py"):
        return content.decode(errors="replace")
    if not is_notebook(name):
        return ""
    try:
        cells = json.loads(content)["cells"]
        return "\n".join(text_of(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""  # grading says what is wrong with it


class _Tree:
    """Gives each file a path that every system can store, and that no other file has."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        self.folders: set[str] = set()

    def place(self, name: str) -> str:
        *folders, last = (_storable(part) for part in name.split("/"))
        path = ""
        for folder in folders:
            path = self._free(path, folder, self.files)
            self.folders.add(path.casefold())
            path += "/"
        path = self._free(path, last, self.files, self.folders)
        self.files.add(path.casefold())
        return path

    def _free(self, folder: str, name: str, *taken: set[str]) -> str:
        paths = (f"{folder}{number}-{name}" if number else folder + name for number in count())
        return next(path for path in paths if not any(path.casefold() in used for used in taken))


def _storable(part: str) -> str:
    safe = re.sub(r'[\x00-\x1f\\:*?"<>|]', "_", part).encode(errors="replace")
    return safe[-MAX_NAME:].decode(errors="ignore").lstrip(".") or "_"
