"""What a student sees in JupyterLab. Set QPOLE_SCREENSHOTS to a folder, to look for yourself."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from qpole.grader.notebook import read_notebook
from tests.browser import (
    CHROMIUM,
    command,
    find_cell,
    lab,
    restart_kernel,
    run_cell,
    select_cell,
    wait_for_kernel,
)
from tests.classes import wrong
from tests.kit import EXERCISES, lesson_file

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
expect.set_options(timeout=90_000)
LESSON = "02_discretize.ipynb"
ACTIVE_CELL = "jupyterapp.shell.currentWidget.content.activeCell.model.id"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def page(folder, tmp_path_factory):
    start = ("-m", "qpole", "lab", ".", "--solutions")
    with lab(folder, tmp_path_factory.mktemp("home"), start) as (page, address):
        page.goto(address("/"))  # the first lesson opens by itself
        wait_for_kernel(page)
        yield page


def open_notebook(page, path):
    """Open a notebook alone. If it was open before, it keeps its kernel."""
    page.evaluate(
        """() => {
            for (const tab of [...jupyterapp.shell.widgets("main")]) if (tab.context) tab.dispose();
        }"""
    )
    command(page, "docmanager:open", path=path)
    wait_for_kernel(page)


def write_notebook(path, **sources):
    cells = [nbformat.v4.new_code_cell(text, id=name) for name, text in sources.items()]
    kernel = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def output_of(cell):
    return cell.locator(".jp-OutputArea")


def screenshot(page, name):
    if folder := os.environ.get("QPOLE_SCREENSHOTS"):
        for theme in ("Dark", "Light"):
            command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
            page.wait_for_timeout(2500)
            page.screenshot(path=Path(folder, f"{name}-{theme.lower()}.png"))


def test_a_student_fails_a_check_passes_it_and_sees_the_film_play(page):
    run_cell(page, "setup")
    run_cell(page, "lean_policy", wrong("lean_policy.reversed"))
    failed = re.compile(r"pushes away from the lean.*Look at\s+line 2: return", re.S)
    expect(run_cell(page, "check-lean_policy")).to_contain_text(failed)
    screenshot(page, "fail")
    run_cell(page, "lean_policy", EXERCISES["lean_policy"].source)
    shown = output_of(run_cell(page, "check-lean_policy"))
    expect(shown).to_contain_text(re.compile(r"lean_policy: passed.\s+1 of \d in this lesson done"))
    expect(shown).to_contain_text("✓ lean_policy ○")
    screenshot(page, "pass")

    run_cell(page, "run_episode", EXERCISES["run_episode"].source)
    for cell in read_notebook(lesson_file("01_cartpole")).cells:
        if cell.metadata.get("tags"):
            shown = run_cell(page, cell.id)
            if "pictures.film" in cell.source:
                break
    video = shown.locator("video").first.element_handle()
    page.wait_for_function("video => video.currentTime > 0.1", arg=video)
    assert video.evaluate("video => video.videoWidth") == 600


def test_run_all_comes_back_to_the_first_exercise_that_is_not_done(page, folder):
    open_notebook(page, LESSON)
    command(page, "notebook:run-all-cells")
    message = output_of(find_cell(page, "check-bins")).get_by_text("bins is not written yet")
    expect(message).to_be_in_viewport()
    expect(find_cell(page, "check-bins")).to_have_class(re.compile("jp-mod-active"))
    screenshot(page, "run-all")
    command(page, "docmanager:save")
    saved = (folder / LESSON).read_text("utf-8")
    assert "not written yet" in saved and "application/javascript" not in saved


def test_after_a_restart_the_error_says_what_to_do_and_that_works(page):
    open_notebook(page, LESSON)
    run_cell(page, "setup")
    run_cell(page, "bins", EXERCISES["bins"].source)
    restart_kernel(page)
    shown = output_of(run_cell(page, "check-bins"))
    expect(shown).to_contain_text(re.compile(r"restarted the kernel\?.*Run\s+All\s+Above", re.S))
    screenshot(page, "restart")
    command(page, "notebook:run-all-above")
    expect(output_of(run_cell(page, "check-bins"))).to_contain_text("bins: passed.")


def test_a_broken_answer_cell_is_not_judged_by_its_previous_version(page):
    open_notebook(page, LESSON)
    run_cell(page, "setup")
    for broken in ("df bins(low):\n    pass", "bns = 1"):
        run_cell(page, "bins", wrong("bins.ends-kept"))
        expect(output_of(run_cell(page, "check-bins"))).to_contain_text("bins is not right yet")
        run_cell(page, "bins", broken)
        expect(output_of(run_cell(page, "check-bins"))).to_contain_text("bins was not checked")
    screenshot(page, "broken")

    run_cell(page, "bins", EXERCISES["bins"].source)
    command(page, "notebook:insert-cell-below")
    run_cell(page, page.evaluate(ACTIVE_CELL), "def bins(:")  # only an experiment
    expect(output_of(run_cell(page, "check-bins"))).to_contain_text("bins: passed.")


def test_carrying_on_past_a_failed_check_and_pressing_stop(page, folder):
    endless = "env = gym.make('CartPole-v1')\nprint('begun')\nwhile bins(0, 6, 3):\n    env.reset()"
    write_notebook(
        folder / "stop.ipynb",
        setup="import gymnasium as gym\nfrom qpole import Recipe, check\nbins = lambda *_: [1]",
        # From the bottom up, so that the page does not scroll back to an error.
        refused="Recipe(eta=-0.1)",
        endless=endless,
        check="check('bins', bins)",
    )
    open_notebook(page, "stop.ipynb")
    run_cell(page, "setup"), run_cell(page, "check")
    shown = output_of(select_cell(page, "endless"))
    page.evaluate("() => { jupyterapp.commands.execute('notebook:run-cell') }")
    expect(shown).to_contain_text(re.compile("uses bins, which has not passed.*begun", re.S))
    command(page, "notebook:interrupt-kernel")
    expect(shown).to_contain_text("You stopped this cell")
    assert "in the cell: " in shown.inner_text() and ".py" not in shown.inner_text()

    shown = output_of(run_cell(page, "refused"))
    expect(shown).to_contain_text(re.compile("eta must be above 0.*What to do", re.S))
    assert ".py" not in shown.inner_text()
    screenshot(page, "stop")


def test_an_explanation_says_where_it_goes_and_breaks_no_line(page, folder):
    write_notebook(folder / "why.ipynb", why="from qpole import explain\nexplain('update_q_table')")
    open_notebook(page, "why.ipynb")
    page.set_viewport_size({"width": 800, "height": 900})
    shown = output_of(run_cell(page, "why"))
    expect(shown).to_contain_text("Where it goes. In 03_q_update.ipynb")
    rows = shown.locator("pre code").first.evaluate(
        """code => {
            const text = document.createRange();
            text.selectNodeContents(code);
            return new Set([...text.getClientRects()].map(box => Math.round(box.bottom))).size;
        }"""
    )
    screenshot(page, "explain")
    page.set_viewport_size({"width": 1200, "height": 900})
    assert 1 < rows <= len(EXERCISES["update_q_table"].source.splitlines())


def test_the_sliders_stay_true_after_reopening_and_reloading(page, folder):
    def figure():
        return output_of(find_cell(page, "sliders")).locator("img:visible")

    def expect_settings(text):
        expect(figure()).to_have_attribute("alt", re.compile(f"Yours: .*{text}"))
        return re.search(r"yours: median ([\d.]+\d)", figure().get_attribute("alt"))[1]

    write_notebook(folder / "play.ipynb", sliders="from qpole import pictures\npictures.explorer()")
    open_notebook(page, "play.ipynb")
    run_cell(page, "sliders")
    default = expect_settings("6 bins, not mirrored")
    command(page, "docmanager:save")

    open_notebook(page, "play.ipynb")
    page.get_by_label("mirror each update").check()
    assert expect_settings("6 bins, mirrored") != default
    screenshot(page, "sliders")

    page.reload()
    wait_for_kernel(page)
    expect(page.get_by_label("mirror each update")).to_be_checked()
    expect_settings("6 bins, mirrored")
    page.get_by_label("mirror each update").uncheck()
    assert expect_settings("6 bins, not mirrored") == default

    restart_kernel(page)  # as if it were tomorrow
    open_notebook(page, "play.ipynb")
    lost = page.get_by_text("model not found")
    expect(lost).to_be_attached()
    expect(lost).to_be_hidden()
    expect(figure()).to_have_count(1)
    expect(page.get_by_text("To get the sliders")).to_be_visible()
    screenshot(page, "tomorrow")


def test_the_lab_offers_no_news_and_saves_often(page):
    interval = page.evaluate(
        """async () => {
            const saving = "@jupyterlab/docmanager-extension:plugin";
            const { schema } = await jupyterapp.serviceManager.settings.fetch(saving);
            return schema.properties.autosaveInterval.default;
        }"""
    )
    assert interval == 30
    expect(page.get_by_text("Jupyter news")).to_have_count(0)


def test_a_solved_notebook_has_alt_text_before_it_is_run(page):
    open_notebook(page, f"solved/{LESSON}")
    figure = page.locator(".jp-OutputArea img").first
    expect(figure).to_have_attribute("alt", re.compile(r"\w+ \w+ \w+"))
