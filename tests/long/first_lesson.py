"""Time and size, from a fresh clone to lesson 01 in a browser. Needs Chromium and a package index.

python -m tests.long.first_lesson [COMMIT]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from start import HERE
from tests.browser import lab, run_cell, wait_for_kernel

# As on a new computer: nothing downloaded before, and none of this environment's settings.
os.environ["PIP_NO_CACHE_DIR"] = "1"
for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
    os.environ.pop(name, None)


def megabytes(folder):
    files = (path for path in folder.rglob("*") if not path.is_symlink())
    return round(sum(path.lstat().st_blocks for path in files) * 512 / 2**20)


def open_first_lesson(clone, home):
    """The seconds until JupyterLab answers, and until the lesson's first cell has run."""
    began = time.perf_counter()
    with lab(clone, home, ("start.py", "lab")) as (page, address):
        serving = time.perf_counter() - began
        page.goto(address("/lab/tree/01_cartpole.ipynb"))
        wait_for_kernel(page)
        run_cell(page, "setup").get_by_text("[1]:").wait_for()
        return f"{serving:.0f} s to JupyterLab, {time.perf_counter() - began:.0f} s to the lesson"


def main(commit="HEAD"):
    with tempfile.TemporaryDirectory() as folder:
        home, clone = Path(folder), Path(folder, "qpole")
        subprocess.run(["git", "clone", "--quiet", HERE, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=clone, check=True)
        print(f"first start: {open_first_lesson(clone, home)}; {megabytes(clone / '.venv')} MB")
        print(f"next start: {open_first_lesson(clone, home)}")
        began = time.perf_counter()
        teach = [sys.executable, "start.py", "course", "--help"]
        subprocess.run(teach, cwd=clone, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - began
        print(f"an instructor's packages: {seconds:.0f} s more; {megabytes(clone / '.venv')} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
