"""An instructor's own exercises and lessons, from the first example to the grade."""

# ruff: noqa: E501

import base64
import json
import re
import zlib

import nbformat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from nbclient import NotebookClient

from qpole.authoring.proof import faults_of
from qpole.checks import Call, Exercise, TableUpdate
from qpole.checks.recording import decoded_cases, encoded_cases
from qpole.cli import main
from tests.classes import FULL, LESSON, as_bytes, cell_of, notebook, with_cell
from tests.kit import EXERCISES, program_with

OWN = "20_means"
FILE = f"exercises/{OWN}.py"
RIGHT = "def updated_mean(mean, count, reward): return (mean * count + reward) / (count + 1)"
HALFWAY = "def updated_mean(m, n, r): return m / 2 + r / 2"
BY_HEART = """
from qpole.checks import handouts
known = handouts.curriculum().exercises["updated_mean"]
cases = [case for seed in range(9) for case in known.cases_for(seed)]
learned = {tuple(case.arguments.values()): known.expected(case)["value"] for case in cases}
def updated_mean(*given): return learned.get(given, 0)
"""
A_CLASS = '''
import numpy as np
from qpole.checks import Case, Exercise, Mismatch

class Tally:
    """Counts visits."""

    def __init__(self, size):
        """Start with `size` zeros."""
        self.counts = np.zeros(size)

    def visit(self, state):
        """Count a visit."""
        self.counts[state] += 1

class Visits(Case):
    def __init__(self, states):
        self.states = states
    def describe(self, name):
        return f"{name}(4), with visits to {self.states}"
    def observe(self, piece, seen):
        tally = piece(4)
        for state in self.states:
            tally.visit(state)
        seen["counts"] = [float(n) for n in tally.counts]
    def compare(self, seen, right):
        return None if seen == right else Mismatch(str(right["counts"]), str(seen["counts"]))

TALLY = Exercise(Tally, lambda rng: [Visits(rng.integers(4, size=9).tolist())], ["Add."],
                 statement="Count.")

@TALLY.mistake
class NeverAdds(Tally):
    """A second visit is not counted."""
    def visit(self, state):
        self.counts[state] = 1
'''


@pytest.fixture
def started(room):
    room.qpole("new", OWN)
    return room


def handout(room, lesson=OWN, **answers):
    book = json.loads((room.root / f"release/{lesson}/{lesson}.ipynb").read_bytes())
    for name, source in answers.items():
        cell_of(book, name)["source"] = source
    return book


def shown_by_a_kernel(book, folder):
    folder.mkdir()
    book = nbformat.reads(json.dumps(book), 4)
    NotebookClient(book, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in book.cells for output in cell.get("outputs", ())]
    return " ".join(" ".join(o.get("text") or o.get("evalue") for o in outputs).split())


def test_a_new_lesson_is_checked_by_the_stock_kit_and_graded_on_secret_inputs(started, tmp_path):
    assert "1 exercise and 2 mistakes proved" in started.qpole("build")
    book = handout(started, updated_mean=HALFWAY)
    for cell in ("hint('updated_mean')", "explain('updated_mean')", BY_HEART):
        with_cell(book, cell)
    said = shown_by_a_kernel(with_cell(book, "check('updated_mean', updated_mean)"), tmp_path / "s")
    assert "as much as all the old ones" in said and "Expected 4.0 Got 6.0" in said
    assert "Hint 1 of 3" in said and "keeps this answer" in said and "updated_mean: passed." in said

    answers = {"right": RIGHT, "halfway": HALFWAY, "by_heart": BY_HEART}
    for student, source in answers.items():
        started.submit(student, handout(started, updated_mean=source), OWN)
    started.submit("blank", handout(started), OWN)
    started.qpole("grade"), started.qpole("feedback"), started.qpole("report")
    scores = {student: row["score"] for student, row in started.exported(OWN).items()}
    assert scores == {"right": "2", "halfway": "0", "by_heart": "0", "blank": "0"}
    assert "as much as all the old ones" in started.feedback("halfway", OWN)
    assert "updated_mean.halfway" in (started.root / "report.html").read_text("utf-8")


def test_the_handout_holds_no_answer_and_no_secret_input(started):
    started.qpole("build", "20")
    assert [path.name for path in (started.root / "release" / OWN).iterdir()] == [f"{OWN}.ipynb"]
    text = json.dumps(handout(started))
    packed = re.search(r'add_exercises\(\\"(.*?)\\"', text)[1]
    text += zlib.decompress(base64.b64decode(packed)).decode()
    assert "What do the old rewards" in text and not re.search(r"reward - mean|\) / count", text)
    [graded] = json.loads((started.root / f".qpole/checks/{OWN}.json").read_bytes())["recorded"]
    public, secret = ([json.dumps(c["arguments"]) for c in cases] for cases in graded["rounds"])
    assert set(secret) - set(public) and not [c for c in set(secret) - set(public) if c in text]


def test_an_exercise_is_added_to_a_graded_lesson_and_removed_again(room, capsys, tmp_path):
    room.submit("early", notebook(question_rows="Words")), room.qpole("grade")
    room.mark_by_hand("early", "question-rows", 3)
    room.edit(f"source/{LESSON}/{LESSON}.ipynb", "From numbers to rows", "My own title")
    room.qpole("new", "2"), room.qpole("build")
    first = (room.root / f"source/{LESSON}/{LESSON}.ipynb").read_bytes()
    room.qpole("build")
    assert (room.root / f"source/{LESSON}/{LESSON}.ipynb").read_bytes() == first
    book = handout(room, LESSON, updated_mean=RIGHT, **{n: EXERCISES[n].source for n in FULL})
    assert "My own title" in json.dumps(book) and "Recap" in "".join(book["cells"][-1]["source"])
    room.submit("ada", book), room.qpole("grade")
    assert room.points("ada") == FULL | {"updated_mean": 2}
    assert (room.exported()["early"]["score"], room.exported()["early"]["max_score"]) == ("9", "11")

    (tmp_path / f"{LESSON}.ipynb").write_bytes(as_bytes(book))
    assert main(["progress", str(tmp_path)]) == 0
    assert "4 of 4 checks pass, 0 of 1 written" in capsys.readouterr().out

    (room.root / f"exercises/{LESSON}.py").unlink()
    room.qpole("build"), room.qpole("grade")
    assert room.points("ada") == FULL and "updated_mean" not in json.dumps(handout(room, LESSON))


def test_a_class_goes_in_the_file_whose_source_is_handed_out(started):
    (started.root / FILE).write_text(A_CLASS)
    assert f"move the exercise to {OWN}_public.py" in started.qpole("build", status=2)
    (started.root / FILE).rename(started.root / f"exercises/{OWN}_public.py")
    started.qpole("new", OWN), started.qpole("build")
    tally = A_CLASS[A_CLASS.index("class Tally") : A_CLASS.index("class Visits")]
    started.submit("right", handout(started, Tally=tally, updated_mean=RIGHT), OWN)
    started.submit("wrong", handout(started, Tally=tally.replace("+=", "=")), OWN)
    started.qpole("grade"), started.qpole("feedback")
    assert started.points("right", OWN) == {"Tally": 1, "updated_mean": 2}
    assert "A second visit is not counted" in started.feedback("wrong", OWN)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("(count + 1)", "(count + 1", 12, "SyntaxError"),
        ("(count + 1)", "count", 12, "ZeroDivisionError"),
        ("rng.integers", "rng.randint", 19, "AttributeError"),
        ("(count + 1)", "(count + 1)\n\nEXERCISE = Exercise(len, [])", 14, "hints"),
        ("(count + 1)", "next_to(count)\ndef next_to(n): return n + 1", 10, "will not have"),
        ("return mean + (reward - mean) / (count + 1)", "return {mean}", 10, "cannot compare"),
        ("return mean + (reward - mean) / (count + 1)", "pass", 10, "does nothing"),
        ("(count + 1)", "(count + __import__('random').random())", 10, "fails its own check"),
        ('    """Return the mean of `count` rewards and one more, `reward`."""\n', "", 10, "docstring"),
        ("mean=2.0, count=3", "count=3, mean=2.0", 10, "in that order"),
        ("small + drawn", "small", 10, "no secret inputs"),
        ("updated_mean", "bins", 10, "already an exercise"),
        ("(mean + reward) / 2", "(mean * count + reward) / (count + 1)", 43, "passes the check"),
        ("(mean + reward) / 2", "mean + (reward - mean) / count", 43, "from another mistake"),
        ("(mean + reward) / 2", "(mean + rewrd) / 2", 43, "does not run"),
    ],
)  # fmt: skip
def test_building_points_at_the_authors_line_and_changes_nothing(started, old, new, line, cause):
    path = started.root / FILE
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    source = started.root / f"source/{OWN}/{OWN}.ipynb"
    before, said = source.read_bytes(), started.qpole("build", status=2)
    assert re.search(rf"{FILE}, line {line}: .*{cause}", said) and "Traceback" not in said
    assert source.read_bytes() == before and not (started.root / "release" / OWN).exists()


def test_starting_never_overwrites_and_one_bad_lesson_stops_no_other(started):
    assert "exists" in started.qpole("new", OWN, status=2)
    assert "cannot be a lesson's name" in started.qpole("new", "../x", status=2)
    started.qpole("new", "21_more")
    started.edit(FILE, "def cases", "def 1")
    assert "21_more: 1 exercise" in started.qpole("build", status=2)
    started.edit(FILE, "def 1", "def cases")
    started.qpole("build")
    started.submit("ada", handout(started, updated_mean=RIGHT), OWN)
    (started.root / f".qpole/checks/{OWN}.json").unlink()
    assert "qpole course build" in started.qpole("grade", status=2)


@pytest.mark.parametrize("name", ["td_target", "update_q_table", "Agent", "run_episode"])
def test_the_built_in_exercises_meet_the_same_proof(name):
    assert list(faults_of(EXERCISES[name], [1], program_with())) == []


def fill(q_table, value):
    """Set every cell."""
    q_table[:] = value


@pytest.mark.parametrize(
    ("kind", "rows", "cause"), [(TableUpdate, 20, "too many"), (Call, 300, "cannot compare")]
)
def test_a_change_too_large_to_compare_is_refused(kind, rows, cause):
    exercise = Exercise(fill, lambda rng: [kind(q_table=np.zeros((rows, 2)), value=1.0)], ["?"])
    [fault] = faults_of(exercise, [1], {})
    assert cause in fault


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
    | arrays.arrays(st.sampled_from([bool, np.int32, np.float32]), arrays.array_shapes(min_side=0)),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.integers(), inner),
    max_leaves=6,
)  # fmt: skip


@given(values)
def test_an_argument_comes_back_from_a_recording_as_it_went_in(value):
    [case] = decoded_cases(encoded_cases([Call(given=value)]))
    assert repr(case.arguments["given"]) == repr(value)
