import shutil
import sys

import pytest
from hypothesis import settings

sys.modules.setdefault("rfc3987_syntax", None)  # optional to jsonschema, and slow to import

from qpole.classroom.setup import init  # noqa: E402
from tests.classes import ClassRoom, notebook, wrong  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def blank_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("blank") / "course"
    init(root, ["02", "03", "10"])
    return root


@pytest.fixture
def room(blank_course, tmp_path, monkeypatch):
    """A fresh course with lessons 02, 03 and 10, as the working directory."""
    shutil.copytree(blank_course, tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    return ClassRoom(tmp_path / "course")


@pytest.fixture(scope="session")
def marked_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("marked") / "course"
    init(root, ["02", "03"])
    room = ClassRoom(root)
    room.submit("ada", notebook(question_rows="Words"))
    room.submit("bo", notebook(bins=wrong("bins.ends-kept"), question_rows="Words"))
    room.qpole("grade")
    room.mark_by_hand("ada", "question-rows", 2, "Well put")
    return root


@pytest.fixture
def marked(marked_course, tmp_path):
    """A course with lessons 02 and 03. In 02, ada has 8 of 9, and bo has 4 and awaits a mark."""
    return ClassRoom(shutil.copytree(marked_course, tmp_path / "marked"))
