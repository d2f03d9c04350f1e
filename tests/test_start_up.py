"""A quick start leaves the libraries whole."""

import subprocess
import sys
import zipfile

import pytest

PROGRAM = """
import sys
from qpole.start_up import import_nbgrader_lightly, shorten_start_up

shorten_start_up()
import_nbgrader_lightly()
import qpole.classroom.grading, qpole.classroom.setup

print(sorted({"nbformat", "setuptools", "requests"} & sys.modules.keys()))
import nbformat, nbgrader.utils, requests

nbformat.validate(nbformat.v4.new_notebook())
nbgrader.utils.unzip("work.zip", "out")
print(requests.Request("GET", "http://localhost/a b").prepare().url)
"""


def test_what_is_left_out_is_there_when_it_is_needed(tmp_path):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("inside.txt", "text")
    (tmp_path / "out").mkdir()
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["[]", "http://localhost/a%20b"]
    assert (tmp_path / "out/inside.txt").read_text() == "text"


@pytest.mark.parametrize("step", ["grade", "export", "report", "feedback", "log"])
def test_an_everyday_command_leaves_the_slow_libraries_out(room, step):
    command = [sys.executable, "-X", "importtime", "-m", "qpole", "course", step]
    timings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition(" ")[2] for line in timings.splitlines()}
    assert imported & {"sqlalchemy", "nbformat", "setuptools", "requests"} == {"sqlalchemy"}
