"""Synthetic students and their notebooks, for the demonstration, the tests and the benchmark."""

import codecs
import json
import random
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qpole.checks.curriculum import built_in
from qpole.checks.exercise import Exercise
from qpole.classroom.sheets import write_sheet

FIRST_ID = 1001


def answered(lesson: str, answers: dict[str, str] | None = None) -> dict[str, Any]:
    """The lesson with the reference's code in it, except where `answers` gives a cell's text."""
    notebook = json.loads(built_in().lessons[lesson].notebook.read_bytes())
    texts = {exercise.id: exercise.source for exercise in built_in().lessons[lesson].exercises} | (
        answers or {}
    )
    for cell in notebook["cells"]:
        cell["source"] = texts.get(cell["id"], "".join(cell["source"]))
    return notebook


def _attempt(exercise: Exercise, rng: random.Random, skill: float) -> str | None:
    if rng.random() < skill or not exercise.mistakes:
        return exercise.source
    if rng.random() < 0.15:
        return None
    # A few mistakes are common, as in a real class.
    weights = [1 / (rank + 1) ** 2 for rank in range(len(exercise.mistakes))]
    [mistake] = rng.choices(exercise.mistakes, weights)
    return exercise.example_source(rng.choice(mistake.examples))


def class_work(lesson: str, count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """`count` distinct notebooks, right and wrong, with the solved notebook's outputs for bulk."""
    rng = random.Random(seed)
    blank = {
        cell["id"]: "".join(cell["source"])
        for cell in json.loads(built_in().lessons[lesson].notebook.read_bytes())["cells"]
    }
    outputs = {
        c["id"]: c.get("outputs")
        for c in json.loads(built_in().lessons[lesson].solution.read_bytes())["cells"]
    }
    for number in range(count):
        skill = rng.uniform(0.45, 1.0)
        answers = {
            exercise.id: f"# Synthetic student {number}\n"
            + (_attempt(exercise, rng, skill) or blank[exercise.id])
            for exercise in built_in().lessons[lesson].exercises
        }
        if number % 4:  # the others leave their written answers blank
            questions = [name for name in blank if name.startswith("question-")]
            answers |= dict.fromkeys(questions, f"Synthetic written answer {number}.")
        notebook = answered(lesson, answers)
        for cell in notebook["cells"]:
            if cell["metadata"].get("tags"):
                cell["outputs"] = outputs[cell["id"]]
        yield notebook


def damaged(notebook: dict[str, Any], kind: int) -> bytes:
    """The notebook after one of the accidents that befall real ones. Kind 0 is none."""
    cells = notebook["cells"]
    answer = next(c for c in cells if c["metadata"].get("nbgrader", {}).get("solution"))
    extra: dict[str, Any] = {
        "cell_type": "code",
        "id": "extra",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    if kind == 1:
        cells.insert(cells.index(answer), answer | {"id": "copy"})
    elif kind == 2:
        notebook["cells"] = [
            {k: v for k, v in c.items() if k != "id"} | {"metadata": {}} for c in cells
        ]
    elif kind == 3:
        cells.insert(2, extra | {"source": "%pip install pandas\nwhile True:\n    pass"})
    elif kind == 4:
        answer["source"] = f"def {answer['id']}(*arguments):\n    exit()"
    content = json.dumps(notebook, indent=1).encode()
    if kind == 5:
        return content[: len(content) // 2]
    return codecs.BOM_UTF8 + content if kind == 6 else content


def write_canvas_zip(path: Path, lesson: str, count: int, accidents: bool = True) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, notebook in enumerate(class_work(lesson, count)):
            late = "_LATE" if accidents and number == 7 else ""
            sender = f"student{number}synthetic{late}_{FIRST_ID + number}"
            name = f"{sender}_{50_000 + number}_{lesson}.ipynb"
            archive.writestr(name, damaged(notebook, number if accidents else 0))


def write_canvas_sheet(path: Path, points: dict[str, float], count: int) -> None:
    columns = [f"{lesson} ({700 + n})" for n, lesson in enumerate(points)]
    rows = [["Student", "ID", "SIS Login ID", "Section", *columns]]
    rows.append(["    Points Possible", "", "", "", *(f"{p:.2f}" for p in points.values())])
    rows += [
        [f"Student {n}, Synthetic", str(FIRST_ID + n), f"synthetic{n}", "Demo", *[""] * len(points)]
        for n in range(count)
    ]
    write_sheet(path, rows)
