"""Standalone notebooks: writing them, running them where qpole is not, and grading them."""

import base64
import io
import json
import os
import re
import zipfile

import nbformat
import pytest

from qpole.authoring import standalone, unpack
from qpole.cli import main
from qpole.grader import notebook as reading
from qpole.grader.startup_cell import ID, source_for, students_part
from tests.classes import (
    FULL,
    LESSON,
    as_bytes,
    cell_of,
    exercise_cells,
    stripped,
    with_cell,
    wrong,
)
from tests.kit import LESSONS
from tests.standalone import (
    LIBRARIES,
    answered,
    errors_in,
    hiding,
    outputs_of,
    run,
    saved_by_colab,
    shown_in,
)

NOT_IN_COLAB = hiding("nbgrader", "msgspec", "jupyterlab", "av", "sqlalchemy", "nbformat")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("standalone")
    assert main(["standalone", str(folder)]) == 0
    return folder


def start_and(path, *sources):
    """A notebook of the start-up cell and `sources`. None stands for the start-up cell again."""
    book = answered(path)
    book["cells"] = book["cells"][:1]
    for source in sources:
        with_cell(book, source or book["cells"][0]["source"])
    return book


def packed_in(path):
    text = re.search(r'start_qpole\("(.*)"\)', answered(path)["cells"][0]["source"])[1]
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(text)))
    return {name: archive.read(name) for name in archive.namelist()}


def test_lesson_06_runs_where_qpole_cannot_be_imported(written, tmp_path):
    book = answered(written / "06_environment.ipynb", update_streak="def update_streak(*_): 1 / 0")
    with_cell(book, "import qpole.recipe", before=ID)
    # An earlier piece, pasted in, and then the last cells again.
    with_cell(book, "def epsilon_at(episode, start):\n    return start / (1 + episode)  # pasted")
    with_cell(book, "before = dict(globals()); show_program(); own_environment()(recipe, 1).run()")
    with_cell(book, "assert all(globals()[n] is before[n] for n in ('update_streak', 'Agent'))")
    with_cell(book, "hint('shape_reward'); explain('shape_reward')")
    uploaded = saved_by_colab(answered(written / "03_q_update.ipynb"), keeps_ids=True)
    (tmp_path / "03_q_update.ipynb").write_bytes(as_bytes(uploaded))
    (tmp_path / "05_agent.ipynb").write_text("{")
    book = run(book, tmp_path, before=NOT_IN_COLAB)
    said, errors = shown_in(book), errors_in(book)
    assert "No module named 'qpole" in errors[0] and "update_streak is not right" in errors[1]
    assert not any(o["output_type"] == "error" for c in book["cells"][-3:] for o in c["outputs"])
    assert "shape_reward: passed" in said and "Hint 1 of 3" in said and "Why it works" in said
    assert "folder: 02_discretize.ipynb, 04_exploration.ipynb" in said and "# pasted" in said
    assert "From the reference, not your own: def bins" in said
    assert re.findall(r"(\d+) of the \d+ pieces are your own", said) == ["5", "6"]
    assert "05_agent.ipynb cannot be read" in said
    assert "Solved: True" in said
    assert any("<video" in o.get("data", {}).get("text/html", "") for o in outputs_of(book))


def test_starting_again_keeps_what_is_loaded_and_repairs_what_is_damaged(written, tmp_path):
    damage = "import qpole; first = qpole; open(qpole.__path__[0] + '/clinic.py', 'w').close()"
    use = "import qpole; from qpole.clinic import admit; assert qpole is first"
    # Windows cannot delete a file that is open.
    closed = (
        "import gc, zipfile\n"
        "assert not [z for z in gc.get_objects() if issubclass(type(z), zipfile.ZipFile) and z.fp]"
    )
    book = run(start_and(written / f"{LESSON}.ipynb", damage, None, use, closed), tmp_path)
    assert not errors_in(book) and shown_in(book).count("The course is ready") == 2
    assert "Another copy" not in shown_in(book)


def test_it_replaces_another_qpole_even_with_no_home_to_write_in(written, tmp_path):
    (tmp_path / "qpole").mkdir()
    (tmp_path / "qpole/__init__.py").write_text("check = None")
    (tmp_path / ".cache").write_text("not a folder")
    book = start_and(written / f"{LESSON}.ipynb", "from qpole import check; assert check", None)
    variables = LIBRARIES | {"TMPDIR": str(tmp_path)}
    book = run(with_cell(book, "import qpole", before=ID), tmp_path, variables=variables)
    assert not errors_in(book) and shown_in(book).count("Another copy of qpole") == 1


def test_a_missing_package_gets_a_short_plain_message(written, tmp_path):
    book = start_and(written / f"{LESSON}.ipynb", hiding("gymnasium"), None)
    book = run(book, tmp_path, before=hiding("numba"))
    assert "Not installed here: numba. The checks will work, but not sweeps." in shown_in(book)
    [error] = errors_in(book)
    assert '%pip install "gymnasium>=' in error and len(error) < 300


def test_an_old_package_is_named(monkeypatch, capsys):
    monkeypatch.setattr(unpack, "PACKAGES", [unpack.Package("numpy", "numpy", "10.0")])
    unpack.check_packages()
    assert "Older than the course needs: numpy" in capsys.readouterr().out


def test_only_a_notebook_that_is_just_as_we_wrote_it_is_replaced(tmp_path, monkeypatch, capsys):
    assert main(["standalone", str(tmp_path)]) == 0
    untouched, edited, other, *rest = paths = sorted(tmp_path.iterdir())
    assert [path.stem for path in paths] == list(LESSONS)
    nbformat.validate(nbformat.read(untouched, 4))
    edited.write_bytes(edited.read_bytes().replace(b"YOUR CODE HERE", b"mine"))
    other.write_text("my work")
    before = [path.read_bytes() for path in paths]
    monkeypatch.setattr(standalone, "kit_files", lambda _: {"qpole/__init__.py": b"newer"})
    assert main(["standalone", str(tmp_path)]) == 1
    assert [path for path, old in zip(paths, before) if path.read_bytes() == old] == [edited, other]
    assert f"{edited} was not written: someone may have worked in it" in capsys.readouterr().out
    assert main(["standalone", str(other)]) == 2 and "is a file" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (lambda cell: cell, ""),
        (lambda cell: f"import math\n{cell}\nx = 1", "import math\n\nx = 1"),
        (lambda cell: cell.replace('("U', '(\n    "U').replace('==")', '==",\n)'), ""),
        (lambda cell: cell.replace('start_qpole("', 'if x:\n    start_qpole("'), "if x:\n    pass"),
    ],
)
def test_what_a_student_adds_to_the_first_cell_is_all_that_is_read(edit, left):
    assert students_part(edit(source_for(b"PK\x03\x04"))) == left


def test_saved_from_colab_it_grades_like_any_other(room, monkeypatch, capsys):
    room.qpole("standalone", "02")
    path = room.root / f"standalone/{LESSON}.ipynb"
    monkeypatch.setattr(reading, "MAX_CODE", 50_000)  # far less than the start-up cell
    mistaken = {"digitize": wrong("digitize.minus-one")}
    own = answered(path, bins="def bins(a, b, n):\n    return spaced(a, b, n + 1)[1:-1]")
    cell_of(own, ID)["source"] += "\nfrom numpy import linspace as spaced"
    books = {
        "hub": answered(path),
        "colab": saved_by_colab(answered(path), keeps_ids=True),
        "new_ids": saved_by_colab(answered(path), keeps_ids=False),
        "own": saved_by_colab(own, keeps_ids=True),
    }
    for student, book in books.items():
        room.submit(student, book)
    room.submit("mistaken", saved_by_colab(answered(path, **mistaken), keeps_ids=True))
    room.submit("damaged", stripped(answered(path)))
    room.qpole("grade"), room.qpole("feedback")
    assert room.points("damaged") == FULL and "stripped" in room.exported()["damaged"]["note"]
    assert room.points("mistaken") == FULL | {"digitize": 0}
    for student in books:
        assert room.points(student) == FULL and not room.exported()[student]["note"]
        marked = (room.root / f"autograded/{student}/{LESSON}/{LESSON}.ipynb").read_text("utf-8")
        assert "start_qpole" not in marked + room.feedback(student)
        assert ("as spaced" in marked) == (student == "own")

    main(["progress", str(path.parent)])
    assert f"{LESSON} not started" in " ".join(capsys.readouterr().out.split())
    path.write_bytes(as_bytes(books["own"]))
    main(["progress", str(path.parent)])
    assert "3 of 3 checks pass" in capsys.readouterr().out


def test_a_courses_notebook_brings_its_files_and_exercises_and_nothing_private(room, tmp_path):
    room.qpole("new", "02"), room.qpole("build")
    with room.source() as book:
        book.cells += exercise_cells("triple", 3)
    (room.root / f"source/{LESSON}/data").mkdir()
    for name in ("data/poles.csv", "mine.txt"):
        (room.root / f"source/{LESSON}/{name}").write_text("the course's")
    room.qpole("release")
    assert "its own files: data/poles.csv, mine.txt" in room.qpole("standalone")

    path = room.root / f"standalone/{LESSON}.ipynb"
    packed = packed_in(path)
    everything = b"".join([path.read_bytes(), *packed.values()])
    secret = (room.root / ".qpole/secret").read_bytes().strip()
    answers = (room.root / f"exercises/{LESSON}.py").read_bytes()
    for private in (secret, answers, b"triple(77)", b"return 3 * x", b"Marking guide"):
        assert private not in everything
    assert [name for name in packed if not name.startswith(("kit/qpole/", "__main__"))] == [
        "data/data/poles.csv",
        "data/mine.txt",
    ]

    (tmp_path / "colab").mkdir()
    (tmp_path / "colab/mine.txt").write_text("the student's")
    checks = "".join(cell_of(json.loads(path.read_bytes()), "own-checks")["source"])
    book = start_and(path, checks, "from qpole import hint; hint('updated_mean')")
    book = run(book, tmp_path / "colab", before=NOT_IN_COLAB)
    assert not errors_in(book) and "Hint 1" in shown_in(book)
    assert "Your mine.txt differs" in shown_in(book)
    assert (tmp_path / "colab/mine.txt").read_text() == "the student's"
    assert (tmp_path / "colab/data/poles.csv").read_text() == "the course's"


def test_files_too_large_to_hand_in_again_are_refused_by_name(room, monkeypatch):
    (room.root / f"source/{LESSON}/big.bin").write_bytes(os.urandom(2**20))
    room.qpole("release")
    monkeypatch.setattr(standalone, "MAX_ZIP_BYTES", 2**20)
    assert "The largest is big.bin" in room.qpole("standalone", status=1)
    assert [path.stem for path in sorted((room.root / "standalone").iterdir())] == [
        "03_q_update",
        "10_capstone",
    ]
