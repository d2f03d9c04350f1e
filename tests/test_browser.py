import os

import pytest

from qpole.grader.notebook import read_notebook
from tests.browser import CHROMIUM, lab, run_cell, wait_for_kernel
from tests.classes import wrong
from tests.kit import EXERCISES, lesson_file


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_a_student_fails_a_check_passes_it_and_sees_the_film_play(tmp_path):
    (tmp_path / "work").mkdir()
    with lab(tmp_path / "work", tmp_path) as (page, address):
        page.goto(address("/"))  # the first lesson opens by itself
        wait_for_kernel(page)
        run_cell(page, "setup")
        run_cell(page, "lean_policy", wrong("lean_policy.reversed"))
        run_cell(page, "check-lean_policy").get_by_text("pushes away from the lean").wait_for()
        run_cell(page, "lean_policy", EXERCISES["lean_policy"].source)
        run_cell(page, "check-lean_policy").get_by_text("lean_policy: passed").wait_for()

        run_cell(page, "run_episode", EXERCISES["run_episode"].source)
        for cell in read_notebook(lesson_file("01_cartpole")).cells:
            if cell.metadata.get("tags"):
                shown = run_cell(page, cell.id)
                if "pictures.film" in cell.source:
                    break
        video = shown.locator("video").first.element_handle()
        page.wait_for_function("video => video.currentTime > 0.1", arg=video)
        assert video.evaluate("video => video.videoWidth") == 600
