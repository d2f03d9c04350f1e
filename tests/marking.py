"""Acting as a marker, without a browser. tests/test_marking_page.py drives the real page."""

import itertools
import json
import re

from tests.classes import LESSON

_minutes = itertools.count()


def page_data(room, name=LESSON, lesson=LESSON):
    page = (room.root / "marking" / lesson / f"{name}.html").read_text("utf-8")
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page, re.S)[1])


def answer_with(data, words):
    [found] = [(q, a) for q in data["questions"] for a in q["answers"] if words in a["html"]]
    return found


def marks_for(data, words, ticks=(), by="Ana", comment="", score=None):
    """What the page saves after ticking the rubric items with these numbers."""
    question, answer = answer_with(data, words)
    items = [question["rubric"][number - 1] for number in ticks]
    minutes = next(_minutes)
    mark = {
        "question": question["key"],
        "answer": answer["digest"],
        "who": answer["who"],
        "was": answer["was"],
        "score": sum(item["points"] for item in items) if score is None else score,
        "out_of": question["points"],
        "ticks": [item["id"] for item in items],
        "typed": score is not None,
        "comment": comment,
        "by": by,
        "at": f"2027-03-01T{minutes // 60 % 24:02}:{minutes % 60:02}:00.000Z",
    }
    return data["file"] | {"marks": [mark]}


def saved(room, *contents):
    paths = []
    for content in contents:
        paths.append(room.root / f"marks-{next(_minutes)}.json")
        paths[-1].write_text(json.dumps(content), "utf-8")
    return paths


def imported(room, *contents, options=(), status=0):
    return room.qpole("import-marks", *saved(room, *contents), *options, status=status)


def mark_of(room, student, question="question-rows", lesson=LESSON):
    with room.gradebook() as book:
        place = question, lesson, lesson, student
        return book.find_grade(*place).manual_score, book.find_comment(*place).manual_comment
