"""Feedback and the report: what they render, what stays text, and who is named."""

import base64
import io
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from qpole.classroom.marking.guides import Guide
from qpole.classroom.marking.likeness import copies_among, in_order_of_likeness
from qpole.classroom.marking.questions import Question
from qpole.classroom.pages.markdown import MAX_CHARACTERS, as_html
from qpole.grader.notebook import Cell
from tests.classes import LESSON, cell_of, notebook, wrong
from tests.marking import imported, marks_for, page_data


def picture():
    content = io.BytesIO()
    Image.new("RGB", (40, 20), "teal").save(content, "png")
    return base64.b64encode(content.getvalue()).decode()


PNG = picture()
MODEL = (
    "With many bins the same experience is spread over far more rows, and nothing that is learned "
    "in one row helps its neighbours, so learning would need a great many more episodes."
)
OWN = (
    "My feeling is that a huge table stays almost empty for ages, because every single cell has "
    "to be reached again and again before its number means anything at all to the agent."
)
OTHER = (
    "Thirty bins give 810,000 rows. An episode lasts about twenty steps at first, which means that "
    "the agent hardly ever returns to a row, and the values there stay close to where they began."
)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**good**", "<strong>good</strong>"),
        ("$30^4$", "<msup><mn>30</mn><mn>4</mn></msup>"),
        ("$a<b$ and $c_1*d_2*e$", "<mo>&lt;</mo>"),
        (r"$$\frac{1}{2}$$", "<mfrac>"),
        ("\\begin{align}a &= b\\\\c &= d\\end{align}", "<mtable"),
        (r"$\frac{1}{$", r"<code>$\frac{1}{$</code>"),
        ("|a|b|\n|-|-|\n|1|2|", "<td>1</td>"),
        ("![s](attachment:my%20s.png)", f'src="data:image/png;base64,{PNG}"'),
        ('<img src="attachment:my s.png" width=300>', f'src="data:image/png;base64,{PNG}"'),
        (f"![colab](data:image/png;base64,{PNG})", f'src="data:image/png;base64,{PNG}"'),
        ("![x](https://example.org/x.png)", "not in the notebook: https://example.org/x.png"),
        ("![x](attachment:script.svg)", "not in the notebook"),
        ("<b>bold</b> [here](https://example.org)", "&lt;b&gt;bold&lt;/b&gt; [here](https://"),
        (r"$\text{<mi>x</mi>}$", "&lt;mi&gt;x&lt;/mi&gt;</mtext>"),
        ("# 10 of 10 points", "<p><strong>10 of 10 points</strong></p>"),
        ("*" * (MAX_CHARACTERS + 1), "<pre>***"),
    ],
    ids=lambda text: text[:20],
)
def test_text_is_rendered_offline(text, shown):
    attachments = {"my s.png": {"image/png": [PNG]}, "script.svg": {"image/svg+xml": "PHN2Zz4="}}
    assert shown in as_html(text, attachments)


class Tags(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "a", "style", "svg", "h1", "h2", "iframe", "form", "div")
        for name, value in attributes:
            assert name not in ("href", "style", "id", "class") and not name.startswith("on")
            assert name != "src" or value.startswith("data:image/png;base64,")


PIECES = [
    *("$", "$$", "{", "}", "\n", "\n\n", "`", '"', "# ", "> ", "![", "[", "](", ")", "x", "&lt;"),
    *(r"\text{", r"\href{javascript:x}{", r"\style{color:red}{", r"\left(", r"\begin{matrix}"),
    *("<script>", "<img src=x onerror=y>", "</math>", "<div>", "attachment:p", "javascript:x"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_a_students_text_never_acts_as_markup(text):
    Tags().feed(as_html(text, {"p": {"image/png": PNG}}))


def copies(*texts):
    prompt = Cell("markdown", "Say what thirty bins would cost, and what could go wrong with two.")
    blank = Cell("markdown", "YOUR ANSWER HERE")
    return copies_among(texts, Question("", "", blank, "", prompt, 3, Guide(MODEL), Guide()))


def test_copies_are_flagged_and_right_answers_are_not():
    disguised = OWN.upper().replace("HUGE", "**BIG**").replace(" ", "\n", 3) + " Thanks!"
    short = "0 + 0.9 × 0.729 = 0.656, because of the max over the next actions."
    texts = [MODEL, f"I think so. {MODEL}", OWN, disguised, OTHER, short, short]
    found = copies(*texts)
    assert [bool(one.model) for one in found] == [True, True, False, False, False, False, False]
    assert [one.others for one in found] == [0, 0, 1, 1, 0, 0, 0]
    assert found[2].group == found[3].group != 0
    assert "Marking guide" in copies("No. *Marking guide: 1 point.*")[0].model


def test_quoting_the_question_is_not_copying():
    quoted = "Say what thirty bins would cost, and what could go wrong with two. " * 2
    assert not any(one.others for one in copies(quoted + "Time.", quoted + "Memory."))


def test_copies_are_found_in_a_script_without_spaces():
    one = "三十個では行の数が非常に多くなり、各行をほとんど訪れないので学習が遅くなります。"
    other = "二個だけでは符号しか分からず、違う行動が必要な二つの状況が同じ行に入ってしまいます。"
    assert [found.others for found in copies(one, other, "はい。" + one)] == [1, 0, 1]


@given(st.permutations([MODEL + " Yes.", OWN, OWN + " I hope.", OTHER, OTHER + " Right?", ""]))
def test_similar_answers_come_together(texts):
    ordered = [texts[place][:9] for place in in_order_of_likeness(texts, MODEL)]
    assert sorted(ordered) == sorted(text[:9] for text in texts) and ordered[0] == MODEL[:9]
    assert sum(one == after for one, after in zip(ordered, ordered[1:])) == 2


def test_feedback_shows_the_question_the_answer_the_rubric_and_the_comment(room):
    book = notebook(question_rows="$30^4$ rows, as `a<b`: ![s](attachment:s.png)", bins="")
    cell_of(book, "question-rows")["attachments"] = {"s.png": {"image/png": PNG}}
    cell_of(book, "digitize")["source"] = "def digitize(value, edges):\n raise NotImplementedError"
    room.submit("ada", book), room.submit("bo", b'{"cells": [')
    room.submit("di", notebook(bins="def bins(*_): return 1 / 0"))
    room.qpole("grade"), room.qpole("mark", "02")
    imported(room, marks_for(page_data(room), "rows", [1], comment="**good**\nand $x^2$"))
    room.submit("cy", notebook()), room.qpole("feedback")
    page = room.feedback("ada")
    for part in ("How many bins?", "A friend says", "<msup>", PNG, "<code>a&lt;b</code>"):
        assert part in page
    assert "<strong>good</strong><br>" in page and "run the cell again" not in page
    assert (page.count("✓ Earned"), page.count("✗ Not earned")) == (1, 2)
    assert "is cut off" in room.feedback("bo") and "Expecting" not in room.feedback("bo")
    assert "<th>Raised</th>" in room.feedback("di") and "run" not in room.feedback("di")
    assert "qpole course" not in room.feedback("cy")
    room.mark_by_hand("ada", "question-rows", 3), room.qpole("feedback")
    assert "earned" not in room.feedback("ada").lower().partition("<body>")[2]


def named_under(report, heading):
    section = re.search(rf'(?s)<h3 id="{heading}">(.*?)<h[23]', report)[1]
    return set(re.findall(r"<li><strong>(\w+)</strong>", section))


def test_the_report_names_who_needs_help(room):
    students = ["fine", "also", "gone", "excused", "blank", "late", "weak", "stuck", "again"]
    (room.root / "class.csv").write_text("\n".join(["id", *students]))
    room.qpole("roster", "class.csv"), room.late_is_zero()
    room.setting("due", f"{LESSON} = 2020-01-01")
    room.setting("extensions", f"{LESSON}.excused = 2999-01-01")
    unwritten = {name: f"def {name}(*_): return 1 / 0" for name in ("digitize", "state_index")}
    ends_kept = wrong("bins.ends-kept")
    (
        room.submit("fine", notebook(question_rows=OWN)),
        room.submit("also", notebook(question_rows=OWN)),
    )
    (
        room.submit("blank", room.filled_in()),
        room.submit("weak", notebook(bins="bins = 1", **unwritten)),
    )
    room.submit("late", notebook()), room.submit("late", "2020-02-01", name="timestamp.txt")
    room.submit("stuck", notebook(bins=ends_kept, question_rows="Words"))
    twice = {"bins": ends_kept, "digitize": "digitize = 1", "question_rows": "Words"}
    room.submit("again", notebook(**twice)), room.qpole("grade"), room.qpole("report")
    assert "again" not in named_under((room.root / "report.html").read_text("utf-8"), "stuck")
    room.submit("again", notebook(**twice | {"bins": f"{ends_kept}\n# Another try"}))
    room.qpole("grade"), room.qpole("report"), room.qpole("feedback")
    report = (room.root / "report.html").read_text("utf-8")
    assert named_under(report, "absent") == {"gone"} and named_under(report, "blank") == {"blank"}
    assert named_under(report, "behind") == {"weak", "again"}
    assert (
        named_under(report, "stuck") == {"stuck", "again", "weak"} and "in 2 submissions" in report
    )
    assert "late: 6 before the penalty" in report and "`" not in report
    assert "Largely alike: also, fine" in report and "alike" not in room.feedback("fine")
