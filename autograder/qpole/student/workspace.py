"""`qpole lab`: a folder of lessons to work in."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from qpole.checks.curriculum import built_in
from qpole.errors import UserError
from qpole.student.warm_up import start_warming_up

JUPYTER_FOLDER = ".qpole-kernel"
# A student's own choices in JupyterLab's settings come before these.
_LAB_DEFAULTS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    # Seconds, in place of 120. With fewer, Ctrl+S often meets an autosave, and that opens a dialog.
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 30},
}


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
    Path(notary.data_dir).mkdir(0o700, parents=True, exist_ok=True)  # older versions do not
    for path in paths:
        notary.sign(nbformat.read(path, nbformat.NO_CONVERT))


def require_joined(options: Sequence[str]) -> None:
    """Refuse `--port 8931`, in which the number would be taken for the lessons' folder."""
    for option in options:
        if option in ("--port", "--ip", "--browser") or "." in option and "=" not in option:
            raise UserError(f"Give JupyterLab's options as --name=value, not as {option}.")


def _configure_jupyter(folder: Path) -> None:
    """Set JupyterLab's defaults, and have kernels load qpole, so that it helps after a restart.

    This holds only for the JupyterLab that we start. The user's own settings are not touched.
    """
    from ipykernel.kernelspec import RESOURCES, get_kernel_dict

    ours = folder.resolve() / JUPYTER_FOLDER
    kernel = ours / "kernels" / "python3"
    shutil.copytree(RESOURCES, kernel, dirs_exist_ok=True, copy_function=shutil.copyfile)
    files = {
        kernel / "kernel.json": get_kernel_dict(extra_arguments=["--ext=qpole"]),
        ours / "labconfig" / "default_setting_overrides.json": _LAB_DEFAULTS,
    }
    for path, content in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content), encoding="utf-8")
    for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
        os.environ[name] = os.pathsep.join(filter(None, [str(ours), os.environ.get(name)]))


def open_lab(folder: Path, options: Sequence[str]) -> int:
    lessons = [lesson.notebook for lesson in built_in().lessons.values()]
    untouched = all(path.read_bytes() == (folder / path.name).read_bytes() for path in lessons)
    command = [sys.executable, "-m", "jupyterlab", *options]
    command.append("-y")  # one Ctrl+C stops it, with no question to answer
    _configure_jupyter(folder)
    start_warming_up()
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
