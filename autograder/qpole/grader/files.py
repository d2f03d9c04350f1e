"""The files that a notebook finds beside it."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

MAX_FILES = 2000
MAX_BYTES = 200 * 2**20


def files_in(folder: Path) -> dict[str, Path]:
    """The ordinary files in `folder`, nearest first and up to the limits, by their path in it.

    Links are left out, since one could point at any file of the instructor's.
    """
    found: dict[str, Path] = {}
    folders, room = [folder], MAX_BYTES
    for inner in folders:
        if not os.access(inner, os.R_OK) or (inner / "pyvenv.cfg").exists():
            continue
        with os.scandir(inner) as listing:
            entries = [e for e in listing if not e.name.startswith((".", "__pycache__"))]
        for entry in sorted(
            entries, key=lambda entry: (not entry.name.endswith(".py"), entry.name)
        ):
            path = Path(entry.path)
            if len(found) + len(folders) > MAX_FILES:
                return found
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif entry.is_file(follow_symlinks=False) and entry.stat().st_size <= room:
                room -= entry.stat().st_size
                found[path.relative_to(folder).as_posix()] = path
    return found


def copy_into(folder: Path, files: Mapping[str, Path]) -> None:
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
