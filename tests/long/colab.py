"""All the standalone lessons, run offline among the packages that Colab lists, and then graded.

python -m tests.long.colab [ENVIRONMENT]

ENVIRONMENT is a folder for those packages, which are installed if it is new. That needs the
network and micromamba. The lessons run without a network, which needs Linux's `unshare`.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from uv import find_uv_bin

from qpole.cli import main as qpole
from tests.classes import ClassRoom, as_bytes, notebook, with_cell
from tests.kit import LESSONS
from tests.standalone import answered, errors_in, outputs_of, run, saved_by_colab, shown_in

PACKAGES = """
    ipython==7.34.0 ipykernel==6.17.1 ipywidgets==7.7.1 numpy==2.1.3 numba==0.61.2
    matplotlib==3.10.0 gymnasium==1.4.0 pygame==2.6.1 pillow==11.3.0 psutil==5.9.5
    tqdm imageio imageio-ffmpeg
""".split()  # noqa: SIM905
OFFLINE = ["unshare", "--net", "--map-root-user"]
ABSENT = ("qpole", "av", "jupyterlab", "nbgrader", "msgspec")
MOVE_A_SLIDER = """
import ipywidgets
sliders = [w for w in ipywidgets.Widget.widgets.values() if isinstance(w, ipywidgets.IntSlider)]
sliders[0].set_state({"value": 4})
pages = [w.value for w in ipywidgets.Widget.widgets.values() if isinstance(w, ipywidgets.HTML)]
print([page.partition("alt=")[2] for page in pages])
"""


def build(environment):
    micromamba = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
    subprocess.run([*micromamba, "-p", environment, "python=3.13"], check=True)
    pip, where = [find_uv_bin(), "pip"], ["-q", "--python", environment / "bin/python"]
    subprocess.run([*pip, "install", *where, *PACKAGES], check=True)
    # Today's `notebook`, which ipywidgets asks for, brings JupyterLab. Colab's does not.
    subprocess.run([*pip, "uninstall", *where, "notebook", "jupyterlab"], check=True)


def run_offline(book, folder, python):
    absent = f"import importlib.util as u; assert not any(map(u.find_spec, {ABSENT}))"
    book = run(
        book, folder, [*OFFLINE, python, "-Xfrozen_modules=off"], {}, before=absent, transport="ipc"
    )
    assert not errors_in(book), errors_in(book)[0]
    warnings = [output["text"] for output in outputs_of(book) if output.get("name") == "stderr"]
    assert not warnings, warnings[0]
    return book


def run_lesson(lesson, path, folder, python):
    book, first = answered(path), LESSONS[lesson][0].id
    with_cell(book, f"from qpole import explain, hint; hint({first!r}); explain({first!r})")
    has_sliders = any("explorer(" in cell["source"] for cell in book["cells"][1:])
    if has_sliders:
        with_cell(book, MOVE_A_SLIDER)
    began = time.perf_counter()
    book = run_offline(book, folder, python)
    said, shown = shown_in(book), [output.get("data", {}) for output in outputs_of(book)]
    assert "Hint 1" in said and "Why it works" in said
    if has_sliders:
        default, moved = said.split("default: median ")[-1].split("; yours: median ")[:2]
        assert not moved.startswith(f"{default}."), "the slider did not redraw the figure"
    figures = sum("image/png" in forms for forms in shown)
    films = sum("<video" in forms.get("text/html", "") for forms in shown)
    print(
        f"{lesson}: {path.stat().st_size // 1000} kB, {time.perf_counter() - began:.0f} s, "
        f"{said.count(': passed')} checks pass, {figures} figures, {films} films"
        + (", and a slider redraws" if has_sliders else ""),
        flush=True,
    )
    return book


def check_lessons(folder, python):
    assert qpole(["course", "init", str(folder / "course")]) == 0
    room = ClassRoom(folder / "course")
    room.qpole("standalone")
    books = {}
    for lesson in LESSONS:  # each in an empty folder and home, as Colab gives it
        path = room.root / f"standalone/{lesson}.ipynb"
        books[lesson] = saved_by_colab(run_lesson(lesson, path, folder / lesson, python), True)
        room.submit("colab", books[lesson], lesson)
        room.submit("local", notebook(lesson), lesson)

    uploads = folder / "uploads"
    uploads.mkdir()
    for lesson in list(LESSONS)[1:5]:
        (uploads / f"{lesson}.ipynb").write_bytes(as_bytes(books[lesson]))
    last = run_offline(answered(room.root / "standalone/06_environment.ipynb"), uploads, python)
    assert "pieces are your own" in shown_in(last) and "supplies" not in shown_in(last)
    print("With lessons 02 to 05 uploaded, lesson 06 uses the student's pieces throughout.")

    room.qpole("grade")
    for lesson in LESSONS:
        assert room.points("colab", lesson) == room.points("local", lesson), lesson
        assert all(room.points("colab", lesson).values()), lesson
        assert not room.exported(lesson)["colab"]["note"], room.exported(lesson)["colab"]
    print("Each earns the same points as the ordinary notebook, with no notes.")


def main(environment=None):
    with tempfile.TemporaryDirectory() as folder:
        environment = Path(environment or Path(folder, "environment")).resolve()
        if not environment.exists():
            build(environment)
        check_lessons(Path(folder), environment / "bin/python")


if __name__ == "__main__":
    main(*sys.argv[1:])
