"""Standalone notebooks: a lesson, with qpole and the lesson's own files in a first cell."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qpole.authoring import unpack
from qpole.checks.curriculum import Curriculum, Lesson
from qpole.errors import UserError, counted
from qpole.grader import startup_cell
from qpole.grader.notebook import MAX_BYTES
from qpole.grader.template import RELEASED

PACKAGE = Path(__file__).parents[1]
NOT_PACKED = {"authoring", "classroom", "cli.py", "__main__.py", "notebooks", "quizzes"}
MAX_ZIP_BYTES = MAX_BYTES // 2  # as text it is a third larger, and the outputs need room too
_SEAL = re.compile(rb'"qpole_standalone": "([0-9a-f]*)"')


@dataclass
class Outcome:
    folder: Path
    current: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        done = f"{self.folder} has {counted(len(self.current), 'standalone notebook')}, up to date."
        return "\n".join([*self.notes, *self.problems, done])


def write_lessons(curriculum: Curriculum, folder: Path) -> Outcome:
    """Write a standalone notebook for each of the kit's lessons."""
    outcome, kit = Outcome(folder), kit_files(curriculum)
    for lesson in curriculum.lessons.values():
        write_notebook(lesson.notebook, folder / lesson.notebook.name, kit, {}, outcome)
    return outcome


def write_notebook(
    handout: Path,
    target: Path,
    kit: Mapping[str, bytes],
    data: Mapping[str, Path],
    outcome: Outcome,
) -> None:
    """Write `handout` as a standalone notebook, or put the cause that it was not in `outcome`."""
    if outcome.folder.exists() and not outcome.folder.is_dir():
        raise UserError(f"{outcome.folder} is a file. Name a folder for the notebooks.")
    try:
        if target.is_symlink() or target.exists() and not _is_as_written(target):
            raise UserError("someone may have worked in it. For a new one, move it away")
        content = _sealed(_with_startup_cell(handout, _zipped(kit, data)))
    except UserError as cause:
        outcome.problems.append(f"{target} was not written: {cause}.")
        return
    if not unpack.holds(target, content):
        unpack.write_whole(target, content)
    outcome.current.append(target)


def kit_files(curriculum: Curriculum) -> dict[str, bytes]:
    """The part of qpole that a notebook can use, laid out as in a built package."""
    files = {}
    for path in sorted(PACKAGE.rglob("*")):
        inner = path.relative_to(PACKAGE)
        is_litter = any(part.startswith((".", "__pycache__")) for part in inner.parts)
        if path.is_file() and NOT_PACKED.isdisjoint(inner.parts) and not is_litter:
            files[f"qpole/{inner.as_posix()}"] = path.read_bytes()
    for lesson in curriculum.lessons.values():
        if lesson.home:
            files[f"qpole/notebooks/lessons/{lesson.name}.ipynb"] = lesson.notebook.read_bytes()
            files[f"qpole/notebooks/solutions/{lesson.name}.ipynb"] = _explanations(lesson)
            files[f"qpole/notebooks/{RELEASED.as_posix()}"] = (lesson.home / RELEASED).read_bytes()
    return files


def _explanations(lesson: Lesson) -> bytes:
    """All that `explain` reads of a solved notebook. Model answers and marking guides stay out."""
    wanted = {f"why-{exercise.id}" for exercise in lesson.exercises}
    cells = json.loads(lesson.solution.read_bytes())["cells"]
    return json.dumps({"cells": [cell for cell in cells if cell["id"] in wanted]}).encode()


def _zipped(kit: Mapping[str, bytes], data: Mapping[str, Path]) -> bytes:
    files = {"__main__.py": Path(unpack.__file__).read_bytes()}
    files |= {unpack.KIT + name: content for name, content in kit.items()}
    files |= {unpack.DATA + name: path.read_bytes() for name, path in data.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            # A ZipInfo has a fixed date, so the same files always give the same notebook.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)
    if buffer.tell() > MAX_ZIP_BYTES:
        largest = max(data, key=lambda name: data[name].stat().st_size)
        limit = MAX_ZIP_BYTES // 2**20
        raise UserError(
            f"its files take more than {limit} MB when zipped. The largest is {largest}"
        )
    return buffer.getvalue()


def _with_startup_cell(handout: Path, zip_file: bytes) -> dict[str, Any]:
    """The lesson's own cells keep their text, by which the grader knows them."""
    try:
        notebook: dict[str, Any] = json.loads(handout.read_bytes())
        cells = list(notebook["cells"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(f"{handout} cannot be read as a notebook ({error})") from None
    first = {
        "cell_type": "code",
        "execution_count": None,
        # The first folds the cell in Colab, and the second in JupyterLab.
        "metadata": {"cellView": "form", "jupyter": {"source_hidden": True}},
        "outputs": [],
        "source": startup_cell.source_for(zip_file).splitlines(keepends=True),
    }
    if notebook.get("nbformat_minor", 0) >= 5:  # earlier formats have no ids
        first["id"] = startup_cell.ID
    notebook["cells"] = [first, *cells]
    for cell in notebook["cells"]:
        if "id" in cell:
            cell["metadata"]["id"] = cell["id"]  # where Colab keeps it
    return notebook


def _sealed(notebook: dict[str, Any]) -> bytes:
    """The notebook's file, with a digest of itself in it, which any later change will break."""
    notebook["metadata"]["qpole_standalone"] = ""
    content = json.dumps(notebook, indent=1).encode() + b"\n"
    return _with_seal(content, hashlib.sha256(content).hexdigest())


def _with_seal(content: bytes, digest: str) -> bytes:
    return _SEAL.sub(f'"qpole_standalone": "{digest}"'.encode(), content)


def _is_as_written(path: Path) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    seal = _SEAL.search(content)
    digest = hashlib.sha256(_with_seal(content, "")).hexdigest()
    return seal is not None and seal[1].decode() == digest
