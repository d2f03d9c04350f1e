"""Time everything that students, self-learners and instructors call.

python -m tests.long.benchmark [checks] [training] [student] [classroom] [stock]
"""

import contextlib
import io
import os
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil

from qpole import CheckFailed, Recipe, check, score, sweep
from qpole.checks import Exercise
from qpole.classroom import synthetic
from qpole.pictures import sliders
from qpole.recipes import BEST
from qpole.reference import Environment
from qpole.student.workspace import add_lessons
from tests.classes import ClassRoom, as_bytes, notebook, with_cell, zipped
from tests.kit import EXERCISES, LESSONS, program_with
from tests.long.marking import WRITTEN
from tests.marking import marks_for, page_data, saved
from tests.plain_port import book_lengths

# Without cached bytecode, stock nbgrader would be slowed unfairly.
ENV = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
ENV["PATH"] = sysconfig.get_path("scripts") + os.pathsep + ENV["PATH"]


def timed(function, *arguments):
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        result = function(*arguments)
        return time.perf_counter() - start, result


def command(*words, cwd=None, env=None):
    """Wall seconds, CPU seconds of the whole process tree, and the main process's peak MB."""
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), [0]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, words)), cwd=cwd, env=ENV | (env or {}), **quiet)

    def watch():
        with contextlib.suppress(psutil.Error):
            while True:
                peak[0] = max(peak[0], psutil.Process(process.pid).memory_info().rss)
                time.sleep(0.1)

    threading.Thread(target=watch, daemon=True).start()
    assert process.wait() == 0, words
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, sum(after[:2]) - sum(before[:2]), peak[0] / 2**20


def python(code, **options):
    return command(sys.executable, "-c", code, **options)


def checks(_):
    def first_check(name, piece):
        for cached in (Exercise.cases_for, Exercise.expected, Exercise.mistaken):
            cached.cache_clear()
        with contextlib.suppress(CheckFailed):
            check(name, piece)

    def milliseconds(name, source):
        return 1000 * timed(first_check, name, program_with(source)[name])[0]

    print("The first check, in ms: the right answer, and the slowest of three known mistakes")
    for name, exercise in EXERCISES.items():
        right = statistics.median(milliseconds(name, exercise.source) for _ in range(3))
        wrong = [
            exercise.example_source(m.examples[0]) for m in exercise.mistakes[:3] if m.examples
        ]
        worst = max((milliseconds(name, source) for source in wrong), default=0)
        print(f"  {name:24}{right:5.0f}{worst:5.0f}")
    for code in ("pass", "import qpole", "from qpole import check, pictures"):
        best = min(python(f"import numpy, gymnasium; {code}")[0] for _ in range(9))
        print(f"import numpy, gymnasium; {code}: {1000 * best:.0f} ms")


def training(folder):
    plain, lengths = timed(book_lengths, 3)
    ours, result = timed(Environment(Recipe.book(), 3).run)
    assert result.lengths == lengths
    print(f"Environment: {sum(lengths) / ours:,.0f} steps/s, {plain / ours:.1f}x the plain port")

    def vector_rate(count):
        envs = gym.make_vec("CartPole-v1", count, vectorization_mode="vector_entry_point")
        envs.reset(seed=0)
        actions = np.random.default_rng(0).integers(2, size=(4_000_000 // count, count))
        return actions.size / timed(lambda: all(envs.step(row) for row in actions))[0]

    def sweep_rate(recipe, seeds):
        seconds, runs = timed(sweep, recipe, range(seeds))
        return sum(map(sum, runs.lengths)) / seconds, seconds

    for count in (100, 300, 1000, 3000, 10_000):
        print(f"Gymnasium with {count} carts: {vector_rate(count) / 1e6:.1f}M steps/s")
    timed(sweep, Recipe(), [0])
    recipes = {
        "default": Recipe(),
        "book": Recipe.book(),
        "mirror": Recipe(mirror=True),
        "10 bins, linear": Recipe(num_bins=(10,) * 4, epsilon_schedule="linear"),
        "constant 0.3": Recipe(epsilon_schedule="constant", epsilon_start=0.3),
        "BEST": BEST,
        "5,000 bins": Recipe(num_bins=(1, 1, 2, 5000)),
    }
    for name, seeds in [*((name, 1000) for name in recipes), ("default", 10_000), ("BEST", 10_000)]:
        trials = [(vector_rate(seeds), *sweep_rate(recipes[name], seeds)) for _ in range(3)]
        theirs, ours, seconds = np.median(trials, axis=0)
        rates = f"{ours / 1e6:.1f}M steps/s, {ours / theirs:.1f}x Gymnasium's {theirs / 1e6:.1f}M"
        print(f"sweep {name}, {seeds} seeds: {seconds:.2f} s, {rates}")
    for seeds in (1000, 10_000):
        peak = python(f"import qpole; qpole.sweep(qpole.Recipe(), range({seeds}))")[2]
        print(f"sweep of {seeds} seeds: peak {peak:.0f} MB")
    for state in ("cold", "cached"):
        code, cache = "import qpole; qpole.sweep(qpole.Recipe(), [0])", str(folder / "numba")
        print(f"first sweep, {state}: {python(code, env={'NUMBA_CACHE_DIR': cache})[0]:.1f} s")

    timed(sliders.redraw, sliders.DEFAULTS)
    moves = [{"eta": 0.05}, {"eta": 1.0}, {"bins": 2}, {"bins": 10}, {"gamma": 0.5}]
    moves += [{"mirror": True}, {"epsilon_start": 0.0}, {"bins": 10, "mirror": True, "eta": 0.1}]
    redraws = [timed(sliders.redraw, sliders.DEFAULTS | move)[0] for move in moves]
    print(f"slider redraw: median {np.median(redraws):.2f} s, slowest {max(redraws):.2f} s")
    print(f"score: BEST {timed(score, BEST)[0]:.1f} s, default {timed(score, Recipe())[0]:.1f} s")


def student(folder):
    add_lessons(folder, solutions=False)
    print(f"progress, untouched: {command('qpole', 'progress', folder)[0]:.1f} s")
    for lesson in LESSONS:
        (folder / f"{lesson}.ipynb").write_bytes(as_bytes(notebook(lesson)))
    print(f"progress, all answered: {command('qpole', 'progress', folder)[0]:.1f} s")
    print(f"explain: {command('qpole', 'explain', 'bins')[0]:.1f} s")
    for film in ("a.mp4", "a.gif"):
        print(f"train {film}: {command('qpole', 'train', '--video', folder / film)[0]:.1f} s")


# Cells that students add: trying a piece out, a small experiment, and now and then a plot.
OWN_CELLS = {
    "02_discretize": [
        "print(bins(0, 1, 4), bins(-2.4, 2.4, 6))",
        "mine = [bins(-1, 1, 4)] * 2\nfor x in np.linspace(-1, 1, 9):\n"
        "    print(state_index(digitize([x, -x], mine), (4, 4)))",
    ],
    "06_environment": [
        "print([shape_reward(n, True, 195) for n in (10, 194, 195)])",
        "trial = Environment(Recipe(max_episodes=5), seed=1)\nprint(trial.run().lengths)",
    ],
}
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 4, 9])\nplt.show()"


def _used(lesson, size):
    """Synthetic notebooks as they are after a sitting: run, with cells of their own."""
    for number, book in enumerate(synthetic.class_work(lesson, size)):
        answers = WRITTEN["02_discretize"]["honest"]
        for cell in book["cells"]:
            if cell["id"].startswith("question-"):
                cell["source"] = f"{answers[number % len(answers)]['text']} No. {number}"
        last_check = f"check-{LESSONS[lesson][-1].id}"
        first, second = OWN_CELLS[lesson]
        with_cell(with_cell(book, first, last_check), second)
        if number % 10 == 0:
            with_cell(book, PLOT, last_check)
        for count, cell in enumerate((c for c in book["cells"] if c["cell_type"] == "code"), 1):
            cell["execution_count"] = count
        yield book


def _course(folder, lesson, size):
    root, download = folder / f"{lesson}-{size}", folder / f"{lesson}-{size}.zip"
    names = (f"synthetic_{1001 + n}_{50_000 + n}_{lesson}.ipynb" for n in range(size))
    zipped(download, dict(zip(names, _used(lesson, size))))
    command("qpole", "course", "init", root, "--lessons", lesson)
    return root, ("collect", lesson, download)


def _mark_everything(room, lesson):
    data, marks = page_data(room, lesson, lesson), []
    for question in data["questions"]:
        for answer in question["answers"]:
            alone = data | {"questions": [question | {"answers": [answer]}]}
            marks += marks_for(alone, "", [1], comment="See $Q^*$ *again*.")["marks"]
    [file] = saved(room, data["file"] | {"marks": marks})
    (room.root / "marks").mkdir()
    file.rename(room.root / "marks" / file.name)


def classroom(folder):
    print(f"init, all lessons: {command('qpole', 'course', 'init', folder / 'all')[0]:.1f} s")
    print(f"demo: {command('qpole', 'course', 'demo', folder / 'demo')[0]:.1f} s")
    for lesson in ("02_discretize", "06_environment"):
        for size in (100, 1000):
            root, collect = _course(folder, lesson, size)
            print(f"{lesson}, {size} submissions")
            steps = [["grade"], ["grade"], ["mark", lesson], ["import-marks", "marks"]]
            for step in (collect, *steps, ["feedback"], ["report"], ["export"]):
                if "marks" in step:
                    _mark_everything(ClassRoom(root), lesson)
                wall, cpu, peak = command("qpole", "course", *step, cwd=root)
                print(f"  {step[0]:10}{wall:6.1f} s wall{cpu:6.1f} s CPU{peak:5.0f} MB")


def stock(folder):
    for lesson in ("02_discretize", "06_environment"):
        ours, collect = _course(folder, lesson, 100)
        command("qpole", "course", *collect, cwd=ours)
        theirs = shutil.copytree(ours, f"{ours}-stock")
        Path(theirs, "nbgrader_config.py").write_text("c = get_config()\n")
        copies = [shutil.copytree(ours, f"{ours}-{n}") for n in (1, 2)]
        runs = [command("qpole", "course", "grade", cwd=ours)]
        slow = command("nbgrader", "autograde", lesson, cwd=theirs)
        runs += [command("qpole", "course", "grade", cwd=copy) for copy in copies]
        fast = np.median(runs, axis=0)  # so short a run is easily disturbed
        students = [path.name for path in (ours / "submitted").iterdir()]
        points = [[ClassRoom(Path(r)).points(s, lesson) for s in students] for r in (ours, theirs)]
        same = sum(a == b for a, b in zip(*points))
        print(f"{lesson}: identical scores for {same} of {len(students)}")
        for name, mine, stock in zip(("wall", "CPU"), fast, slow):
            print(f"  {name}: {mine:.1f} s against stock's {stock:.1f} s, {stock / mine:.1f}x")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (checks, training, student, classroom, stock)}
    for name in sys.argv[1:] or parts:
        print(f"\n== {name}")
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
