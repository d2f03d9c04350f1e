"""The files in a zip or a folder, checked against the limits."""

import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from qpole.errors import UserError
from qpole.grader.notebook import MAX_BYTES

MAX_FILES = 100_000
MAX_TOTAL = 10 * 2**30
MAX_DEPTH = 12
ESCAPES = "its path leads out of the folder"


@dataclass(eq=False)
class File:
    path: str  # as it was delivered
    size: int
    read: Callable[[], bytes]
    refused: str = ""  # why it may not be taken in
    ignored: str = ""  # why it is of no use
    name: str = ""  # its path within the student's submission

    @cached_property
    def parts(self) -> tuple[str, ...]:
        path = unicodedata.normalize("NFC", self.path).replace("\\", "/")
        return tuple(part for part in path.split("/") if part not in ("", "."))


@contextmanager
def delivered(path: Path) -> Iterator[list[File]]:
    """Every file in the folder or zip at `path`."""
    if path.is_dir():
        yield _within_limits(_in_folder(path))
        return
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise UserError(
            f"The names in {path.name} are not UTF-8. Unzip it, and collect the folder."
        ) from None
    except zipfile.BadZipFile:
        raise UserError(
            f"{path.name} is not a folder or a zip file, or its download was cut off."
        ) from None
    with archive:
        yield files_in(archive)


def files_in(archive: zipfile.ZipFile) -> list[File]:
    return _within_limits(_in_zip(archive))


def _in_folder(root: Path) -> Iterator[File]:
    for folder, folders, names in os.walk(root):
        folders.sort()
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
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
            raise OSError(f"it is damaged or locked in the zip ({error})") from None

    for entry in archive.infolist():
        if entry.filename and not entry.filename.endswith(("/", "\\")):
            file = File(entry.filename, entry.file_size, partial(read, entry))
            if not file.parts or ".." in file.parts or re.match(r"[/\\]|[A-Za-z]:", file.path):
                file.refused = ESCAPES
            elif stat.S_ISLNK(entry.external_attr >> 16):
                file.refused = "it is a link"
            elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                file.refused = "it is compressed in a way that ordinary zip files are not"
            yield file


def _within_limits(listing: Iterator[File]) -> list[File]:
    files = list(islice(listing, MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise UserError(f"There are more than {MAX_FILES:,} files, which is the limit.")
    for file in files:
        if file.size > MAX_BYTES:
            file.refused = file.refused or f"it is larger than {MAX_BYTES // 2**20} MB"
        if len(file.parts) > MAX_DEPTH:
            file.refused = file.refused or f"it lies more than {MAX_DEPTH} folders deep"
    if sum(file.size for file in files if not file.refused) > MAX_TOTAL:
        raise UserError(f"The files come to more than {MAX_TOTAL // 2**30} GB, which is the limit.")
    return files
