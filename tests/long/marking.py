"""What marking costs, and how well copies are flagged, on synthetic answers.

python -m tests.long.marking flags
python -m tests.long.marking keys    150 answers, in Chromium: the marking page, then formgrader
"""

import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from qpole.classroom import synthetic
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.marking.likeness import copies_among
from qpole.classroom.marking.questions import written_questions
from qpole.classroom.setup import init, open_course
from tests.browser import lab
from tests.classes import LESSON, ClassRoom, cell_of
from tests.marking import mark_of

WRITTEN = json.loads(Path(__file__).with_name("written_answers.json").read_bytes())
STUDENTS = 150


def flags(folder):
    lessons = init(folder, ["02", "03"])
    with open_course(folder) as course:
        for lesson in lessons:
            [question] = written_questions(course, Ledger(course, lesson))
            honest = [one["text"] for one in WRITTEN[lesson]["honest"]]
            wrongly = sum(bool(one.model or one.others) for one in copies_among(honest, question))
            found, made = Counter(), Counter()
            for copy in WRITTEN[lesson]["copies"]:
                last = copies_among([*honest, copy["text"]], question)[-1]
                made[copy["how"]] += 1
                found[copy["how"]] += bool(last.model or last.others)
            print(f"{lesson}: {wrongly} of {len(honest)} honest answers flagged. Copies flagged:")
            print("  " + ", ".join(f"{how} {found[how]} of {made[how]}" for how in made))


def keys(folder):
    """The honest answers are drawn with repeats, and numbered so that no two are identical."""
    init(folder / "course", ["02"])
    room, earns, rng = ClassRoom(folder / "course"), {}, random.Random(0)
    for number, book in enumerate(synthetic.class_work(LESSON, STUDENTS)):
        answer = rng.choice(WRITTEN[LESSON]["honest"])
        cell_of(book, "question-rows")["source"] = f"{answer['text']}\n\nNo. {number}"
        room.submit(f"s{number:03}", book)
        earns[number] = answer["earns"]
    room.qpole("grade"), room.qpole("mark", "02", "--markers", "Ana")
    with lab(room.root, folder, ("-m", "jupyterlab")) as (page, address):
        page.set_viewport_size({"width": 1366, "height": 650})
        on_the_page(page, room, earns)
        in_formgrader(page, address, room, earns)


def number_in(text):
    return int(text.rpartition("No. ")[2].split()[0])


def on_the_page(page, room, earns):
    page.goto(next(room.root.glob("marking/*/*.html")).as_uri())
    pressed, last, scrolling, started = [], None, 0, time.perf_counter()
    for _ in earns:
        ticks = earns[number_in(page.inner_text("#answer"))]
        scrolling += page.evaluate("(e => e.scrollHeight > e.clientHeight + 1)($('work'))")
        short = ["f"] if len(ticks) == 3 else ["d"] if ticks == last else None
        for key in short or [*map(str, ticks), "Enter"]:
            page.keyboard.press(key)
            pressed.append(key)
        last = ticks
    seconds = time.perf_counter() - started
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    room.qpole("import-marks", download.value.path())
    assert all(mark_of(room, f"s{n:03}")[0] == len(ticks) for n, ticks in earns.items())
    print(f"Marking page: {len(pressed) + 1} keys, {scrolling} answers to scroll, {seconds:.1f} s")


def in_formgrader(page, address, room, earns):
    """By its keyboard shortcuts, which is its cheapest way. It records only the score."""
    with room.gradebook() as book:
        first = min(one.id for one in book.notebook_submissions(LESSON, LESSON))
    # Its shortcuts wait for MathJax, which it fetches from the internet. This one is ready at once.
    signal = "{Interest: listen => setTimeout(() => listen('End'))}"
    page.add_init_script(f"MathJax = {{Hub: {{Config() {{}}, Startup: {{signal: {signal}}}}}}}")
    page.goto(address("/api/me")), page.goto(address(f"/formgrader/submissions/{first}/"))
    box, presses, started = page.locator("#question-rows"), 0, time.perf_counter()
    for done in range(len(earns)):
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")
        page.wait_for_function("MathJax.loaded")
        if not done:
            depth = box.bounding_box()["y"]
            while not box.evaluate("box => box == document.activeElement"):
                page.keyboard.press("Tab")
                presses += 1
        page.wait_for_function("document.activeElement.id == 'question-rows'")
        page.keyboard.press(str(len(earns[number_in(page.inner_text("body"))])))
        shown = page.evaluate("formgrader.submission_id")
        page.keyboard.press("Control+.")
        page.wait_for_function("shown => window.formgrader?.submission_id != shown", arg=shown)
        presses += 2
    print(f"Formgrader: {presses} keys, {time.perf_counter() - started:.1f} s")
    print(f"  With the mouse: 2 clicks and a key each, and {depth:.0f} px down to the score")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        {"flags": flags, "keys": keys}[sys.argv[1]](Path(temporary))
