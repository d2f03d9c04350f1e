"""Synthetic notebooks made from students' habits, and what a real kernel says of them."""

import ast
import json
import random
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from qpole.grader.batch import run_batch
from qpole.grader.marking import mark
from qpole.grader.protocol import Limits
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template
from tests.kernels import CAN_INTERRUPT, kernel_in
from tests.kit import CURRICULUM, EXERCISES, LESSONS, lesson_file

# How often each lesson is drawn. Those with a demonstration variable keep their demonstrations.
WEIGHTS = {
    "01_cartpole": 1,
    "02_discretize": 2,
    "03_q_update": 6,
    "04_exploration": 2,
    "05_agent": 2,
    "06_environment": 2,
    "07_evaluation": 1,
    "08_variants": 1,
}
FROM_A_DEMONSTRATION = {"02_discretize": "len(observations) > 99", "03_q_update": "discount > 0"}
HANGING = "Here we go round."
HANG = f"print({HANGING!r}, flush=True)\nwhile True:\n    pass"
# Ways to set something up that an answer then relies on: cells, files, and a test that it worked.
# N stands for a name of its own.
SET_UPS = [
    (["N = {'on': 0}", "alias_N = N", "alias_N['on'] = 1"], {}, "N['on']"),
    (["N = []\ndef fill_N(into):\n    into += [1]", "fill_N(into=N)"], {}, "N"),
    (["%pylab inline\nN = 1"], {}, "N and cumprod([2, 3])[-1] == 6"),
    (["%run tools_N.py"], {"tools_N.py": "N = 1"}, "N"),
    (["from a_N import N"], {"a_N.py": "from z_N import N", "z_N.py": "N = 1"}, "N"),
    (["from p_N.m import N"], {"p_N/__init__.py": "", "p_N/m.py": "N = 1"}, "N"),
    (["%%writefile w_N.py\nN = 1", "from w_N import *"], {}, "N"),
    (["N = open('data/N.txt').read()"], {"data/N.txt": "yes"}, "N == 'yes'"),
    (["np.save('N.npy', np.ones(2))", "N = np.load('N.npy')"], {}, "N.all()"),
    (["import os\n%env N=1", "N = os.environ['N']"], {}, "N == '1'"),
    (["%%capture\nN = 1\nprint(N)"], {}, "N"),
    (["%%time\nN = 1"], {}, "N"),
    (["%time N = 1"], {}, "N"),
    (["globals()['N'] = 1"], {}, "N"),
    (["exec('N = 1')"], {}, "N"),
    (["6 * 7", "N = _"], {}, "N == 42"),
    (["import asyncio\nN = await asyncio.sleep(0, 1)"], {}, "N"),
    (["N = []\ndef add_N(f):\n    N.append(f)", "@add_N\ndef unused(): ..."], {}, "N"),
    (["class N: on = 0", "for c in [N]:\n    setattr(c, 'on', 1)"], {}, "N.on"),
    (["it_N = iter([0, 1])", "print(next(it_N))", "N = next(it_N)"], {}, "N"),
    (["!echo hello\nN = 1"], {}, "N"),
    (["N = 1\nundefined_name\nN = 0"], {}, "N"),
    (["N = 0\n1 / 0\nN = 1"], {}, "N"),
    (["N = 0\nimport no_such_package\nN = 1"], {}, "N"),
    (["N = 1", "N = 0\nprint("], {}, "N"),
    (["try:\n    check('{0}', len)\n    N = 0\nexcept AssertionError:\n    N = 1"], {}, "N"),
    (["N = 1\ncheck('{0}', len)\nN = 0"], {}, "N"),
    (["import threading as t\nN = []\nt.Timer(0, N.append, [1]).run()"], {}, "N"),
]  # fmt: skip
NOISE = [
    "print('so far, so good')",
    "import warnings\nwarnings.warn('careful')",
    "raise ValueError('an old experiment')",
    "!ls",
    "%%bash\necho hello",
    "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "from IPython.display import clear_output, display\ndisplay([1])\nclear_output(wait=True)",
    "%load_ext autoreload\n%autoreload 2",
    "np.set_printoptions(precision=2)\nnp.random.seed(0)",
    "np.linspace?",
    "hint('{0}')",
    "explain('{0}')",
    "rng = np.random.default_rng(5)\nstate = table = None",
    "%who",
    "def broken(:",
    "import sys\nsys.exit()",
]


@dataclass
class Student:
    seed: int
    lesson: str
    cells: list = field(default_factory=list)
    history: list = field(default_factory=list)  # the cells, in the order that they were run
    files: dict = field(default_factory=dict)

    def cell(self, name):
        return next(cell for cell in self.cells if cell.id == name)

    def add(self, source, before=None, run_before=None, run=True):
        """A new cell above `before`, or last. It is run in its place, or before `run_before`."""
        cell = new_code_cell(source, id=f"own-{len(self.cells)}")
        self.cells.insert(_place(self.cells, before), cell)
        if run:
            self.history.insert(_place(self.history, run_before or before), cell)


def _place(cells, name):
    return next((at for at, cell in enumerate(cells) if cell.id == name), len(cells))


def _relying_on(source, condition):
    tree = ast.parse(source)
    for node in ast.walk(tree.body[0]):
        if isinstance(node, ast.FunctionDef):
            node.body.insert(0, ast.parse(f"assert {condition}").body[0])
            return ast.unparse(tree)


def _wrong(rng, exercise):
    mistake = rng.choice([m for m in exercise.mistakes if "never" not in m.name])
    return exercise.example_source(mistake.examples[0])


def _right(rng, student, name):
    """A right answer, which may work only if something else was set up."""
    source, own = EXERCISES[name].source, f"ready_{len(student.cells)}_{name}"
    if rng.random() < 0.4:
        return source
    if student.lesson in FROM_A_DEMONSTRATION and rng.random() < 0.15:
        return _relying_on(source, FROM_A_DEMONSTRATION[student.lesson])

    def named(text):
        return re.sub(r"(?<![A-Za-z])N\b", own, text).replace("{0}", name)

    cells, files, condition = rng.choice(SET_UPS)
    student.files |= {named(path): named(text) for path, text in files.items()}
    before, run_before = rng.choice([(name, name), (name, name), (None, None), (None, name)])
    for cell in cells:
        student.add(named(cell), before, run_before)
    undone = rng.random()
    if undone < 0.1:
        student.add(f"del {own}")
    elif undone < 0.2:
        student.add(f"del {own}", before=f"check-{name}", run_before="nothing")
    return _relying_on(source, named(condition))


def _answer(rng, student, exercise):
    name, cell, test = exercise.id, student.cell(exercise.id), f"check-{exercise.id}"
    right, wrong = _right(rng, student, name), _wrong(rng, exercise)
    checked = f"\ncheck('{name}', {name})"
    match rng.randrange(18):
        case 0:
            cell.source = wrong
        case 1:
            pass  # left blank
        case 2:
            cell.source = wrong
            student.add(right + checked * rng.randrange(2))
        case 3:  # rewritten below, and the lesson's check run again
            cell.source = wrong
            student.add(right)
            student.history.append(student.cell(test))
            student.add(wrong, run=False)
        case 4:
            cell.source = right
            student.add(wrong + checked)
        case 5:
            cell.source = right
            student.add(wrong, before=test, run=rng.random() < 0.5)
        case 6:
            cell.source = wrong
            student.add(f"{right}\nsecond_{name} = {name}\n{wrong}")
            student.add(f"check('{name}', second_{name})")
        case 7:
            cell.source = f"[][0]\n{right}"
        case 8:
            cell.source = f"{right}\n[][0]\n{wrong}"
        case 9:
            cell.source = f"from qpole.reference import {name}"
        case 10:
            student.add(f"{right}{checked}\n{wrong}")
        case 11:
            cell.source = rng.choice(["%%time\n", "%%capture\n", "!true\n"]) + right
        case 12:
            student.add(right, before=test)
        case _:
            cell.source = right


def student_with_habits(seed):
    rng = random.Random(seed)
    [lesson] = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
    cells = nbformat.read(lesson_file(lesson), 4).cells
    if lesson not in FROM_A_DEMONSTRATION:
        cells = [cell for cell in cells if not cell.metadata.get("tags")]
    student = Student(seed, lesson, cells, [cell for cell in cells if cell.cell_type == "code"])
    names = [exercise.id for exercise in LESSONS[lesson]]
    for exercise in LESSONS[lesson]:
        _answer(rng, student, exercise)
    hangs = [HANG] if rng.random() < 0.03 and CAN_INTERRUPT else []
    for noise in rng.sample(NOISE, rng.randrange(4)) + hangs:
        student.add(noise.replace("{0}", names[0]), rng.choice([*names, None]))
    if rng.random() < 0.1:
        student.history.append(student.cell("setup"))
    return student


def _write_files(student, folder):
    for name, text in student.files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def _passes_in_a_kernel(student, cells, keep_outputs=False):
    """The exercises whose check passes, on the way through `cells` or after the last of them."""
    names = [exercise.id for exercise in LESSONS[student.lesson]]
    last, printed = [new_code_cell(f"check('{name}', {name})") for name in names], []
    with tempfile.TemporaryDirectory() as folder, kernel_in(folder) as run:
        _write_files(student, folder)
        for cell in [*cells, *last]:
            outputs, count = run(cell.source, stop_at=HANGING)
            printed += [line for output in outputs for line in output.get("text", "").splitlines()]
            if keep_outputs:
                cell.outputs, cell.execution_count = outputs, count
    return {name for name in names if f"{name}: passed." in printed}


def earned_in_a_kernel(student):
    """Work as the student did, which saves their outputs. Return what the notebook should earn."""
    seen = _passes_in_a_kernel(student, student.history, keep_outputs=True)
    code = [cell for cell in student.cells if cell.cell_type == "code"]
    counted = sorted((c for c in code if c.execution_count), key=lambda c: c.execution_count)
    if counted[0].id != "setup":
        counted.insert(0, student.cell("setup"))
    earned, tried = set(), {tuple(map(id, student.history)): seen}
    for order in (code, counted):
        key = tuple(map(id, order))
        if len(earned) < len(LESSONS[student.lesson]):
            tried[key] = tried[key] if key in tried else _passes_in_a_kernel(student, order)
            earned |= tried[key]
    return earned


def _handed_in(student, folder):
    rng, cells = random.Random(student.seed), json.loads(json.dumps(student.cells))
    if rng.random() < 0.15:
        cells = [{k: v for k, v in cell.items() if k != "id"} | {"metadata": {}} for cell in cells]
    _write_files(student, folder)
    path = folder / "mine.ipynb"
    path.write_text(json.dumps({"cells": cells}))
    return StudentNotebook.read(Template.of_kit(CURRICULUM, student.lesson), path, folder)


def disagreements(seeds, confined):
    """Yield, for each seed, how many checks should pass and fail, and what the grader got wrong."""
    seeds_of_a_course = {name: 1000 + at for at, name in enumerate(EXERCISES)}
    students = {seed: student_with_habits(seed) for seed in seeds}
    earned = {seed: earned_in_a_kernel(student) for seed, student in students.items()}
    with tempfile.TemporaryDirectory() as scratch:

        def marked(seed, runner):
            Path(scratch, str(seed)).mkdir(exist_ok=True)
            work = _handed_in(students[seed], Path(scratch, str(seed)))
            return mark(work, runner, seeds_of_a_course)

        for seed, marks in run_batch(list(seeds), marked, Limits(1.5), confined, Path(scratch)):
            passed = {v.exercise for v in marks.verdicts.values() if v.passed}
            fault = f"seed {seed}: kernel {sorted(earned[seed])}, grader {sorted(passed)}"
            failing = len(marks.verdicts) - len(earned[seed])
            yield len(earned[seed]), failing, fault if passed != earned[seed] else ""
