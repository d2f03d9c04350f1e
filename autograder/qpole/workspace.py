"""`qpole lab`: a folder of lessons to work in."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from qpole.exercises import LESSONS
from qpole.lessons import lesson_file, solution_file


def add_lessons(folder: Path, solutions: bool) -> list[Path]:
    """Copy in the notebooks that are missing, and return them. Nothing is ever overwritten."""
    wanted = {folder / f"{lesson}.ipynb": lesson_file(lesson) for lesson in LESSONS}
    if solutions:
        wanted |= {folder / "solved" / f"{name}.ipynb": solution_file(name) for name in LESSONS}
    added = [target for target in wanted if not target.exists()]
    for target in added:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(wanted[target], target)
    if solved := [path for path in added if path.parent != folder]:
        _trust(solved)
    return added


def _trust(paths: list[Path]) -> None:
    """JupyterLab plays a stored film only in a notebook that it trusts."""
    import nbformat.sign

    notary = nbformat.sign.NotebookNotary()
    for path in paths:
        notary.sign(nbformat.read(path, nbformat.NO_CONVERT))


def open_lab(folder: Path, options: Sequence[str]) -> int:
    lessons = [folder / f"{lesson}.ipynb" for lesson in LESSONS]
    untouched = all(path.read_bytes() == lesson_file(path.stem).read_bytes() for path in lessons)
    command = [sys.executable, "-m", "jupyterlab", *options]
    if untouched:  # later, JupyterLab reopens whatever was open last time
        command.append(f"--LabApp.default_url=/lab/tree/{lessons[0].name}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # as in a container
    if os.name == "posix":
        os.chdir(folder)
        os.execv(sys.executable, command)
    return subprocess.call(command, cwd=folder)
