"""What is released: the wheel, and the ids that users' stored work relies on."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from qpole.grader.notebook import read_notebook
from tests.kit import EXERCISES, HOME, LESSONS, lesson_file


def test_released_ids_still_exist():
    released = json.loads(Path(__file__).with_name("released_ids.json").read_bytes())
    for lesson, ids in released["cells"].items():
        assert set(ids) <= {cell.grade_id for cell in read_notebook(lesson_file(lesson)).cells}
    known = {e.mistake_id(mistake) for e in EXERCISES.values() for mistake in e.mistakes}
    assert set(released["mistakes"]) <= known


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    [wheel] = WheelBuilder(str(HOME)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")

    def python(*arguments):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, env=env, text=True
        )

    code = "import pathlib, qpole.student.workspace as w\n"
    code += "w.add_lessons(pathlib.Path('w'), False); print(w)"
    assert "site" in Path(python("-c", code).split("'")[3]).parts
    assert len(list((tmp_path / "w").iterdir())) == len(LESSONS)
    python("-m", "qpole", "course", "demo", "demo", "--students", "1", "--unconfined")
    assert re.search(r"<p>1 graded\b", (tmp_path / "demo/report.html").read_text("utf-8"))
