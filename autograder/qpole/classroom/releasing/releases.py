"""From source/ to release/, by nbgrader's own steps, with no moment at which release/ is missing.

An edition is generated in memory and staged under .qpole/. Its files are moved into release/ only
when the gradebook has its cells. Every notebook that was ever in release/ is archived.
"""

from __future__ import annotations

import copy
import hashlib
import logging
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from warnings import catch_warnings, simplefilter

from nbgrader.utils import is_locked, is_solution, temp_attrs
from traitlets import import_item
from traitlets.config import LoggingConfigurable

from qpole.classroom.course import Course, Release, file_digest, write_whole
from qpole.classroom.gradebook.results import digest_of
from qpole.classroom.locations import mend_globbing
from qpole.classroom.releasing.points import Override, set_points
from qpole.errors import UserError
from qpole.grader.notebook import read_notebook

if TYPE_CHECKING:  # only generating needs nbformat, which is slow to import
    from nbformat import NotebookNode

if TYPE_CHECKING:
    from nbgrader.converters import GenerateAssignment

# nbgrader's steps log a traceback before they raise, and the cause is told without it.
_SILENT = logging.Logger("qpole.release", logging.CRITICAL)


@dataclass
class Edition:
    release: Release
    notebooks: dict[str, NotebookNode]  # as the gradebook keeps them: with the hidden tests


def source_notebooks(course: Course, lesson: str) -> list[str]:
    paths = course.folder("source", lesson).glob("*.ipynb")
    return sorted(path.stem for path in paths if not path.name.startswith("."))


def lesson_files_digest(course: Course, lesson: str) -> str:
    files = course.lesson_files(lesson)
    return digest_of({name: file_digest(path) for name, path in files.items()})


def source_digest(
    course: Course, lesson: str, names: Sequence[str], overrides: Mapping[str, Override]
) -> str:
    notebooks = {name: file_digest(course.notebook("source", lesson, name=name)) for name in names}
    points = {key: one.points for key, one in overrides.items() if one.points != one.written}
    return digest_of(notebooks, lesson_files_digest(course, lesson), points)


def archive(course: Course, lesson: str, name: str, content: bytes) -> str:
    digest = hashlib.sha256(content).hexdigest()[:24]
    if not (path := course.archived(lesson, name, digest)).exists():
        write_whole(path, content)
    return digest


def archive_release(course: Course, lesson: str, names: Iterable[str]) -> dict[str, str]:
    """Archive the notebooks that release/ holds now. Return the digests of the readable ones."""
    digests = {}
    for name in names:
        path = course.notebook("release", lesson, name=name)
        with suppress(UserError, FileNotFoundError):
            read_notebook(path, limited=False)
            digests[name] = archive(course, lesson, name, path.read_bytes())
    return digests


def generate(
    course: Course,
    lesson: str,
    names: Sequence[str],
    overrides: Mapping[str, Override],
    before: Release | None,
) -> Edition:
    """Generate and stage the notebooks called `names`. Raises UserError if one cannot be."""
    from nbformat.warnings import MissingIDFieldWarning

    source = source_digest(course, lesson, names, overrides)
    converter = _converter(course, lesson, names)
    with _as_nbgrader_would(course, lesson), catch_warnings():
        simplefilter("ignore", MissingIDFieldWarning)  # nbformat gives such a cell an id
        converter.run_pre_convert_hook()
        made = {name: _generated(converter, course, lesson, name, overrides) for name in names}

    archive_release(course, lesson, names)
    staged = _staging(course, lesson) / secrets.token_hex(8)
    others = course.lesson_files(lesson)
    for name, path in others.items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, staged / name)
    digests = {}
    for name, (_, text) in made.items():
        write_whole(staged / f"{name}.ipynb", text)
        digests[name] = archive(course, lesson, name, text.encode(errors="replace"))
    files = [*others, *(f"{name}.ipynb" for name in names)]
    withdrawn = [name for name in before.files if name not in files] if before else []
    release = Release(source, digests, digests, files, withdrawn, staged.name)
    return Edition(release, {name: notebook for name, (notebook, _) in made.items()})


def publish(course: Course, lesson: str) -> None:
    """Move the staged files that the gradebook knows of into release/, and discard any others."""
    if not _staging(course, lesson).exists():
        return
    release, folder = course.records.get(Release, lesson), course.folder("release", lesson)
    if release and release.staged and (staged := staged_folder(course, lesson, release)).exists():
        for name in release.files:
            if (staged / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(staged / name, folder / name)
        for name in release.withdrawn:
            (folder / name).unlink(missing_ok=True)
        converter = _converter(course, lesson, list(release.notebooks))
        converter.set_permissions(lesson, ".")
        with _as_nbgrader_would(course, lesson):
            converter.run_post_convert_hook()
    shutil.rmtree(_staging(course, lesson))


def staged_folder(course: Course, lesson: str, release: Release) -> Path:
    return _staging(course, lesson) / release.staged


def _staging(course: Course, lesson: str) -> Path:
    return course.private / "staged" / lesson


@contextmanager
def _as_nbgrader_would(course: Course, lesson: str) -> Iterator[None]:
    """nbgrader's steps and hooks look for their files from the course's folder."""
    with temp_attrs(course.layout, assignment_id=lesson, student_id="."), chdir(course.root):
        yield


def _converter(course: Course, lesson: str, names: Sequence[str]) -> GenerateAssignment:
    from nbgrader.converters import GenerateAssignment  # slow to import, and seldom needed

    mend_globbing()
    converter = GenerateAssignment(coursedir=course.layout, config=course.config)
    converter.log = _SILENT
    converter.notebooks = [str(course.notebook("source", lesson, name=name)) for name in names]
    return converter


def _generated(
    converter: GenerateAssignment,
    course: Course,
    lesson: str,
    name: str,
    overrides: Mapping[str, Override],
) -> tuple[NotebookNode, str]:
    """The notebook at the point where nbgrader would save its cells, and the text to hand out."""
    import nbformat
    from nbgrader.preprocessors import SaveCells

    saved: list[NotebookNode] = []

    def keep_cells(notebook: NotebookNode, resources: object) -> tuple[NotebookNode, object]:
        saved.append(copy.deepcopy(notebook))
        return notebook, resources

    path = course.notebook("source", lesson, name=name)
    resources = {
        "unique_key": name,
        "metadata": {"name": name, "path": str(path.parent)},
        "nbgrader": {
            "student": ".",
            "assignment": lesson,
            "notebook": name,
            "db_url": course.layout.db_url,
        },
    }
    try:
        exporter = converter.exporter_class(
            parent=converter, config=converter.config, optimistic_validation=True
        )
        for step in converter.preprocessors:
            step = import_item(step) if isinstance(step, str) else step
            if isinstance(step, type) and issubclass(step, SaveCells):
                exporter.register_preprocessor(keep_cells)
            elif isinstance(step, type) and issubclass(step, LoggingConfigurable):
                exporter.register_preprocessor(step(parent=exporter, log=_SILENT))
            else:
                exporter.register_preprocessor(step)
        notebook = nbformat.reads(path.read_text("utf-8-sig"), 4, capture_validation_error={})
        set_points(name, notebook, overrides)
        text, _ = exporter.from_notebook_node(notebook, resources)
        [notebook] = saved
    except Exception as error:  # nbgrader's steps raise many kinds, and so may an instructor's
        cause = str(error.__context__ or error).strip().partition("\n")[0]
        raise UserError(f"nbgrader cannot generate {path.name}: {cause or repr(error)}") from None
    for cell in notebook.cells:
        if cell.cell_type == "raw" and (is_locked(cell) or is_solution(cell)):
            grade_id = cell.metadata.nbgrader.grade_id
            raise UserError(f"the cell {grade_id} of {path.name} must be code or Markdown, not raw")
    return notebook, text
