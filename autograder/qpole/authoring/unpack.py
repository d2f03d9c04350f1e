"""What a standalone notebook's first cell runs. It travels in that cell's zip, as `__main__.py`.

It unpacks qpole into real files, which Numba's cache and the worker processes need. It may use only
the standard library, and an old Python must get as far as the message about its age.
"""

from __future__ import annotations

import hashlib
import importlib
import importlib.metadata
import importlib.util
import os
import re
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

KIT, DATA = "kit/", "data/"  # the zip's folders: qpole itself, and the lesson's own files
OLDEST_PYTHON = (3, 11)


class Package(NamedTuple):
    module: str
    name: str  # for pip
    oldest: str
    needed_for: str = ""  # empty if no lesson can start without it


PACKAGES = [
    Package("numpy", "numpy", "2.0"),
    Package("gymnasium", "gymnasium", "1.2"),
    Package("matplotlib", "matplotlib", "3.9"),
    Package("PIL", "pillow", "10.3"),
    Package("pygame", "pygame-ce", "2.5", "films"),
    Package("imageio_ffmpeg", "imageio-ffmpeg", "0.5", "films"),
    Package("numba", "numba", "0.61", "sweeps"),
    Package("tqdm", "tqdm", "4.66", "long experiments"),
    Package("ipywidgets", "ipywidgets", "7.7", "sliders"),
]


class CannotStart(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would quote the whole zip."""
        return [str(self)]


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that nobody ever sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def how_to_install(packages: list[Package]) -> str:
    names = " ".join(f'"{package.name}>={package.oldest}"' for package in packages)
    return f"Run this in a new cell, or ask whoever runs this server:\n\n    %pip install {names}\n"


def is_too_old(package: Package) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", version)]

    try:
        return numbers(importlib.metadata.version(package.name)) < numbers(package.oldest)
    except importlib.metadata.PackageNotFoundError:
        return False  # it is installed under another name, as pygame is


def check_packages() -> None:
    """Raise CannotStart if no lesson can run. Say so if a part of one cannot."""
    if sys.version_info < OLDEST_PYTHON:
        oldest, version = ".".join(map(str, OLDEST_PYTHON)), sys.version.split()[0]
        raise CannotStart(f"This lesson needs Python {oldest} or newer, and this is {version}.")
    importlib.invalidate_caches()  # one may have been installed a moment ago
    missing = [package for package in PACKAGES if not importlib.util.find_spec(package.module)]
    if missing:
        said = f"Not installed here: {', '.join(package.name for package in missing)}."
        advice = f"{how_to_install(missing)}\nThen run this cell again."
        if not all(package.needed_for for package in missing):
            raise CannotStart(f"{said} The lesson cannot start.\n{advice}")
        parts = " or ".join(dict.fromkeys(package.needed_for for package in missing))
        print(f"{said} The checks will work, but not {parts}.\n{advice}")
    old = [package for package in PACKAGES if package not in missing and is_too_old(package)]
    if old:
        names = ", ".join(package.name for package in old)
        print(f"Older than the course needs: {names}. Some cells may fail.")
        print(f"{how_to_install(old)}\nThen restart the kernel.")


def unpack_kit(files: dict[str, bytes]) -> Path:
    """Write what is missing or damaged, in a folder that is named after these very files."""
    name = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]

    def unpacked_in(parent: Path) -> Path:
        for inner, content in files.items():
            if not holds(parent / name / inner, content):  # a new date would void Numba's cache
                write_whole(parent / name / inner, content)
        return parent / name

    try:
        return unpacked_in(Path.home() / ".cache" / "qpole")
    except (OSError, RuntimeError):  # there is no home to write in
        loaded = loaded_from()
        is_this_one = loaded is not None and loaded.name == name
        return unpacked_in(loaded.parent if loaded and is_this_one else Path(tempfile.mkdtemp()))


def loaded_from() -> Path | None:
    """The folder from which qpole has been imported, if it has."""
    file = getattr(sys.modules.get("qpole"), "__file__", None)
    return Path(file).parents[1] if file else None


def use_kit(folder: Path) -> None:
    """Make `import qpole` mean the one in `folder`, whatever else is installed or loaded."""
    sys.path[:] = [str(folder), *(path for path in sys.path if path != str(folder))]
    if "qpole" in sys.modules and loaded_from() != folder:
        for name in [name for name in sys.modules if name.partition(".")[0] == "qpole"]:
            del sys.modules[name]
        print("Another copy of qpole was in use. Run the cells below again, to use this one.")
    importlib.invalidate_caches()
    importlib.import_module("qpole")


def unpack_data(files: dict[str, bytes]) -> None:
    """Put the lesson's own files where its code looks for them, but over no other file."""
    for name, content in files.items():
        path = Path(name)
        if not os.path.lexists(path):
            write_whole(path, content)
        elif not holds(path, content):
            print(f"Your {name} differs from the lesson's, and was kept.")
            print("To get the lesson's, rename yours and run this cell again.")


def files_under(folder: str, archive: zipfile.ZipFile) -> dict[str, bytes]:
    names = [name for name in archive.namelist() if name.startswith(folder)]
    return {name[len(folder) :]: archive.read(name) for name in names}


def start(zip_file: Path) -> None:
    if "QPOLE_WORKER" in os.environ or os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # grading uses the instructor's own qpole
    # runpy put it there. Looking up versions would hold it open, and Windows could not delete it.
    sys.path[:] = [path for path in sys.path if Path(path) != zip_file]
    check_packages()
    try:
        with zipfile.ZipFile(zip_file) as archive:
            use_kit(unpack_kit(files_under(KIT, archive)))
            unpack_data(files_under(DATA, archive))
    except (OSError, ImportError, zipfile.BadZipFile) as error:
        raise CannotStart(f"The course could not be unpacked: {error}") from None
    print("The course is ready. After a restart, run this cell again.")


if __name__ == "<run_path>":
    start(Path(__file__).parent)
