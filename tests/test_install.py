"""What gets installed, and that it is all that the code needs."""

import ast
import os
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import start
from qpole.authoring import unpack
from tests.standalone import hiding

PROJECT = tomllib.loads((start.HERE / "pyproject.toml").read_text("utf-8"))["project"]
STUDENT = PROJECT["dependencies"]
TEACH, DEV = (PROJECT["optional-dependencies"][extra] for extra in ("teach", "dev"))


def modules_of(requirements):
    """The top-level modules that these requirements install."""
    parsed = [Requirement(line) for line in requirements]
    names = {canonicalize_name(requirement.name) for requirement in parsed}
    installed = {
        module
        for module, distributions in packages_distributions().items()
        if names & set(map(canonicalize_name, distributions))
    }
    for_other_systems = [r.name for r in parsed if r.marker and not r.marker.evaluate()]
    return installed | {name.replace("-", "_") for name in for_other_systems}


def imported_in(folder):
    modules = set()
    for path in (start.HERE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    ours = {"qpole", "tests", "start"}
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - ours


@pytest.mark.parametrize(
    ("folder", "declared"),
    [("autograder", STUDENT + TEACH), ("solutions", STUDENT), ("tests", STUDENT + TEACH + DEV)],
    ids=["autograder", "solutions", "tests"],
)
def test_everything_that_is_imported_is_declared(folder, declared):
    assert imported_in(folder) - modules_of(declared) == set()


def test_a_standalone_notebook_asks_for_the_versions_that_are_declared():
    asked = {f"{package.name}>={package.oldest}" for package in unpack.PACKAGES}
    assert asked - set(STUDENT) == {"ipywidgets>=7.7"}  # Colab's, which JupyterLab 4 has outgrown
    assert unpack.OLDEST_PYTHON == start.OLDEST


def test_without_the_teaching_packages_students_commands_work_and_the_others_say_why(tmp_path):
    only_teaching = ("nbgrader", "sqlalchemy", "jupytext", "filelock")

    def qpole(*arguments):
        code = f"{hiding(*only_teaching)}; from qpole.cli import main; sys.exit(main())"
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert qpole("standalone", "work").returncode == 0
    assert "not started" in qpole("progress", "work").stdout
    refused = qpole("course", "init", "course")
    assert refused.returncode == 2 and '".[teach]"' in refused.stderr


@pytest.mark.parametrize(
    ("version", "system", "said"),
    [
        ((3, 9), "Darwin arm64", "3.11 or newer, and this is 3.9"),
        ((3, 14), "Darwin x86_64", "python3.13 start.py"),
        ((3, 13), "win-arm64", "64-bit"),
        ((3, 13), "win32", "32-bit"),
    ],
)
def test_an_unsuitable_python_is_told_which_one_to_get(version, system, said):
    assert said in start.why_unsuitable(version, system)


@pytest.mark.parametrize(
    ("version", "system"),
    [((3, 13), "Darwin x86_64"), ((3, 14), "Darwin arm64"), ((3, 11), "win-amd64")],
)
def test_a_suitable_python_is_accepted(version, system):
    assert not start.why_unsuitable(version, system)


def test_the_source_is_found_under_any_folder_name_and_after_a_move(tmp_path, monkeypatch):
    here = tmp_path / "José 棒"
    packages = here / ".venv/Lib/site-packages"
    packages.mkdir(parents=True)
    (here / "autograder").mkdir()
    (here / "autograder/found.py").touch()
    (packages / "_editable_impl_qpole.pth").write_text(str(here / "autograder"), "utf-8")
    monkeypatch.setattr(start, "HERE", here)
    monkeypatch.setattr(start, "VENV", here / ".venv")
    start.point_at_source()
    moved = here.rename(tmp_path / "moved")
    code = "import site; site.addsitedir('.venv/Lib/site-packages'); import found"
    subprocess.run([sys.executable, "-c", code], cwd=moved, check=True)


@pytest.mark.skipif(os.name != "posix", reason="sends the signal as a POSIX terminal does")
def test_without_exec_ctrl_c_is_left_to_the_program_that_was_started():
    child = (
        "import os, signal, sys, time\n"
        "try: os.killpg(0, signal.SIGINT); time.sleep(30)\n"
        "except KeyboardInterrupt: time.sleep(0.5); sys.exit(7)"
    )
    parent = (
        "import os, sys, start; os.name = 'nt'\n"
        f"sys.exit(start.hand_over([sys.executable, '-c', {child!r}]))"
    )
    assert (
        subprocess.call([sys.executable, "-c", parent], cwd=start.HERE, start_new_session=True) == 7
    )
