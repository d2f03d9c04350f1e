"""The marking page, feedback and the report, in a real browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from qpole.classroom import synthetic
from qpole.classroom.setup import init
from tests.browser import CHROMIUM, OFFLINE, lab
from tests.classes import LESSON, ClassRoom, cell_of, wrong
from tests.marking import mark_of
from tests.test_pages import MODEL, OTHER, OWN, PNG

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
ATTACK = (
    "</script><script>document.title = 'hit'</script><img src=x onerror=\"document.title='hit'\">"
)
ANSWERS = {
    "ada": f"{MODEL} There are $30^4$ rows.",
    "bob": OWN,
    "cyd": OWN,
    "dee": f"{OTHER} ![s](attachment:s.png)",
    "eve": f"{ATTACK} {'x' * 200}",
}


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("page") / "course"
    init(root, ["02"])
    room = ClassRoom(root)
    for (student, text), book in zip(ANSWERS.items(), synthetic.class_work(LESSON, len(ANSWERS))):
        cell_of(book, "question-rows").update(
            source=text, attachments={"s.png": {"image/png": PNG}}
        )
        cell_of(book, "bins")["source"] = wrong("bins.ends-kept")
        room.submit(student, book)
    room.qpole("grade"), room.qpole("mark", "02")
    return root


@pytest.fixture
def course(graded_course, tmp_path):
    return ClassRoom(shutil.copytree(graded_course, tmp_path / "course"))


@pytest.fixture
def context():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        context, troubles = browser.new_context(viewport={"width": 1366, "height": 650}), []
        context.on("weberror", lambda error: troubles.append(error.error))
        context.on("console", lambda line: line.type == "error" and troubles.append(line.text))
        context.on("request", lambda r: r.url.startswith("http") and troubles.append(r.url))
        yield context
        assert not troubles


def opened(context, course, name=LESSON, marker=None):
    """The page, away from the course's folder, as a marker has it."""
    copy = shutil.copy(course.root / "marking" / LESSON / f"{name}.html", course.root.parent)
    page = context.new_page()
    page.goto(f"file://{copy}")
    if marker:
        page.keyboard.type(f"{marker}\n")
    return page


def go_to(page, words):
    for key in ["ArrowLeft"] * 5 + ["ArrowRight"] * 5:
        if words in page.inner_text("#answer"):
            return
        page.keyboard.press(key)
    raise AssertionError(f"no answer says {words}")


def saved(page, course, button="#save"):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path := course.root.parent / download.value.suggested_filename)
    return path


def test_a_question_is_marked_by_keys_alone_on_one_screen(context, course):
    page = opened(context, course, marker="Ana")
    expect(page.locator("#answer msup")).to_be_visible()
    expect(page.locator("#exhibits > *").first).to_be_visible()
    scrolls = "all => all.filter(e => e.scrollHeight > e.clientHeight + 1).map(e => e.id)"
    assert page.locator("html, main > section").evaluate_all(scrolls) == []
    page.keyboard.press("f")
    go_to(page, "My feeling")
    expect(page.locator("#whose")).to_contain_text("2 identical answers")
    expect(page.locator("#flags")).to_contain_text("1 other student")
    page.keyboard.type("132" + "3" + "cSay *which* rows, if 2 bins.\n")
    go_to(page, "Thirty")
    page.keyboard.press("z")
    expect(page.locator("#zoom img")).to_be_visible()
    page.keyboard.press("z")
    assert page.locator("#answer img").evaluate("picture => picture.naturalWidth") == 40
    page.keyboard.type("qs9\n")
    expect(page.locator("#answer")).to_contain_text("Thirty")  # 9 of 3 is not taken
    page.fill("#score", "1,5"), page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text(ATTACK)
    page.keyboard.press("Enter")
    assert "5 marks imported" in course.qpole("import-marks", saved(page, course, "#save-now"))
    comment = "Say *which* rows, if 2 bins."
    assert [mark_of(course, student) for student in ANSWERS] == [
        *((3, None), (2, comment), (2, comment), (1.5, comment), (0, None))
    ]
    assert page.title() == f"Marking {LESSON}"


def test_closing_the_tab_loses_nothing_and_a_draft_is_no_mark(context, course):
    page = opened(context, course, marker="Ana")
    page.keyboard.type("1\n2cHalf a thou")
    unfinished = page.inner_text("#answer")
    page.close()
    course.submit(
        "late", json.loads((course.root / f"submitted/ada/{LESSON}/{LESSON}.ipynb").read_bytes())
    )
    course.qpole("grade"), course.qpole("mark", "02")
    page = opened(context, course)
    assert page.inner_text("#answer") == unfinished and page.input_value("#score") == "1"
    assert page.input_value("#comment") == "Half a thou"
    said = course.qpole("import-marks", saved(page, course))
    assert "2 marks imported" in said and "1 answer begun and not confirmed" in said
    assert mark_of(course, "ada") == mark_of(course, "late") == (1, None)


def test_the_mouse_a_held_key_undo_and_another_computer(context, course):
    course.qpole("mark", "02", "--markers", "Ana")
    page = opened(context, course, f"{LESSON}-Ana")
    page.click("#rubric button >> nth=1")
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(page.locator("#progress")).to_have_text("1 of 4 marked")
    page.keyboard.press("d")
    page.keyboard.press("f"), page.keyboard.press("ArrowLeft"), page.keyboard.press("x")
    file = saved(page, course)
    assert [(m["by"], m["score"]) for m in json.loads(file.read_bytes())["marks"]] == [
        ("Ana", 1)
    ] * 2
    page.evaluate("localStorage.clear()"), page.reload()
    expect(page.locator("#progress")).to_have_text("0 of 4 marked")
    page.set_input_files("#file", file)
    expect(page.locator("#progress")).to_have_text("2 of 4 marked")


def test_with_no_rubric_a_score_is_typed_and_an_empty_box_is_not_zero(context, course):
    with course.source() as book:
        cell_of(book, "question-rows").source = "A model answer, with no guide."
    course.qpole("mark", "02", "--markers", "Ana")
    page = opened(context, course, f"{LESSON}-Ana")
    page.keyboard.type("\n2.5\nf0cNo.\n")
    marks = json.loads(saved(page, course).read_bytes())["marks"]
    assert [(m["score"], m["comment"]) for m in marks] == [(2.5, ""), (3, ""), (0, "No.")]


def test_the_tab_asks_before_it_closes_on_marks_that_are_in_no_file(context, course):
    page = opened(context, course, marker="Ana")  # a private window, as every context is
    page.keyboard.press("f")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss(), saved(page, course)
    page.wait_for_function("dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_a_browser_that_keeps_nothing_says_so(context, course):
    context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page = opened(context, course, marker="Ana")
    page.keyboard.press("f")
    expect(page.locator("#notice")).to_contain_text("not keeping your work")
    assert len(json.loads(saved(page, course).read_bytes())["marks"]) == 1


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_feedback_and_the_report_fit_a_phone(context, course, theme):
    course.qpole("feedback"), course.qpole("report")
    page = context.new_page()
    page.set_viewport_size({"width": 360, "height": 740}), page.emulate_media(color_scheme=theme)
    for path in [course.root / "report.html", *course.root.glob("feedback/*/*/*.html")]:
        page.goto(path.as_uri())
        page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == (theme == "dark") and page.title() != "hit"


def test_formgrader_logs_who_marked(course, tmp_path):
    with course.gradebook() as book:
        submission = book.find_submission_notebook(LESSON, LESSON, "ada").id
    with lab(course.root, tmp_path, ("-m", "jupyterlab")) as (page, address):
        page.goto(address("/api/me"))  # logs in
        page.goto(address(f"/formgrader/submissions/{submission}/"), wait_until="domcontentloaded")
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")
        for field, text in (("#question-rows", "2"), ("#question-rows-comment", "Fair.")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.fill(field, text), page.locator(field).blur()
    course.qpole("log")
    _, first, second = (course.root / "marks-log.csv").read_text("utf-8").splitlines()
    assert ",ada,question-rows," in first and ",formgrader,2,3,,,," in first
    assert ",formgrader,2,3,,,Fair.," in second
