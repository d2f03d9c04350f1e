"""`qpole lab`: a folder of lessons to work in."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from qpole.checks.curriculum import built_in


def add_lessons(folder: Path, solutions: bool) -> list[Path]:
    """Copy in the notebooks that are missing, and return them. Nothing is ever overwritten."""
    lessons = built_in().lessons.values()
    wanted = {folder / lesson.notebook.name: lesson.notebook for lesson in lessons}
    if solutions:
        wanted |= {folder / "solved" / one.solution.name: one.solution for one in lessons}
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
    lessons = [lesson.notebook for lesson in built_in().lessons.values()]
    untouched = all(path.read_bytes() == (folder / path.name).read_bytes() for path in lessons)
    command = [sys.executable, "-m", "jupyterlab", *options]
    if untouched:  # later, JupyterLab reopens whatever was open last time
        command.append(f"--LabApp.default_url=/lab/tree/{lessons[0].name}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # as in a container
    if os.name == "posix":
        os.chdir(folder)
        os.execv(sys.executable, command)
    # Windows sends Ctrl+C to both programs. If it ended this one, JupyterLab would be killed.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, cwd=folder)
