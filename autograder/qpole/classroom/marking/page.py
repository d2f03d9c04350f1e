"""`qpole course mark`: one file for each marker, which holds all that they need."""

import glob
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from qpole.classroom.course import Course, write_whole
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.log import MarkLog
from qpole.classroom.gradebook.results import digest_of
from qpole.classroom.gradebook.standings import Standing, handed_in
from qpole.classroom.marking.answers import MAX_EXHIBITS, Script
from qpole.classroom.marking.likeness import Copied, copies_among, in_order_of_likeness
from qpole.classroom.marking.marks_file import FORMAT, KIND, Before, code_for
from qpole.classroom.marking.questions import Question, written_questions
from qpole.classroom.pages.markdown import as_code, as_html, as_line
from qpole.classroom.pages.rendering import render
from qpole.errors import UserError, counted

FOLDER = Path("marking")
MAX_MARKERS = 100
_MISPLACED = "The answer's own cell is empty. This is what they wrote elsewhere in the notebook."


class Answer(msgspec.Struct):
    """One text with one mark so far, and every submission that has both."""

    id: str
    digest: str
    was: Before
    html: str
    who: list[str] = []
    names: list[str] = []
    exhibits: list[str] = []  # their digests
    flags: list[str] = []
    ticks: list[str] = []  # that led to the mark so far
    by: str = ""


@dataclass
class _Pile:
    question: Question
    answers: list[Answer] = field(default_factory=list)


def write_marking_pages(
    course: Course, lesson: str, markers: Sequence[str] = (), names: bool = False
) -> list[str]:
    """Write a page for each marker. Return the lines to tell the instructor."""
    ledger, markers = Ledger(course, lesson), _named(markers)
    questions = [question for question in written_questions(course, ledger) if question.points]
    everyone = handed_in(course, lesson)
    lines = list(_cautions(ledger, questions, everyone))
    graded = [one for one in everyone if not one.cause]
    if not questions or not graded:
        cause = "no graded work yet" if questions else "no written questions with points"
        raise UserError("\n".join([f"{lesson} has {cause}.", *lines]))
    desk = _Desk(course, lesson, questions, names)
    for one in graded:
        desk.add(Script(course, lesson, one))
    piles = desk.piles()

    for earlier in (course.root / FOLDER / lesson).glob(f"{glob.escape(lesson)}*.html"):
        earlier.unlink()  # a page holds no marks, and an earlier split would overlap with this one
    written = []
    for marker, share in zip(markers, _shared_out(piles, len(markers))):
        path = FOLDER / lesson / f"{lesson}{_in_file_name(marker)}.html"
        write_whole(course.root / path, _page(course, lesson, marker, share, desk.exhibits))
        written.append(f"Wrote {path}: {_to_mark(share)}.")
    return [
        *written,
        *lines,
        'Each marker opens their file in a browser, and ends with "Save marks".',
        "Then run: qpole course import-marks FILE ...",
    ]


def _named(markers: Sequence[str]) -> list[str]:
    """Names, or one number for so many markers. A page with no name asks for one."""
    markers = [name.strip() for given in markers for name in given.split(",") if name.strip()]
    if len(markers) == 1 and markers[0].isdecimal():
        if not 1 <= (count := int(markers[0][:9])) <= MAX_MARKERS:
            raise UserError(f"--markers takes names, or a number from 1 to {MAX_MARKERS}.")
        return [f"#{number + 1}" for number in range(count)]
    files = Counter(_in_file_name(name).casefold() for name in markers)
    if unclear := [name for name in markers if files[_in_file_name(name).casefold()] > 1]:
        raise UserError(f"Markers need names that differ in their letters: {', '.join(unclear)}.")
    return markers or [""]


def _in_file_name(marker: str) -> str:
    return "".join(f"-{word}" for word in re.findall(r"\w+", marker))[:60]


def _cautions(ledger: Ledger, questions: list[Question], everyone: list[Standing]) -> Iterator[str]:
    for question in questions:
        if question.mismatch:
            yield f"{question.label}: {question.mismatch}."
        elif not question.guide.rubric:
            yield f"{question.label}: it has no marking guide with points, so scores are typed."
    answers = ledger.tests.keys() | {question.key for question in questions}
    if tasks := [key for key, slot in ledger.graded.items() if slot.points and key not in answers]:
        yield f"Mark these tasks in formgrader: {', '.join(map(ledger.label, tasks))}."
    causes = defaultdict(list)
    for one in everyone:
        causes[one.cause].append(one.student.id)
    for cause, students in causes.items():
        if cause:
            yield f"Left out, as not graded: {', '.join(students)} ({cause})."


class _Desk:
    """Sorts submissions into one pile of distinct answers for each question."""

    def __init__(self, course: Course, lesson: str, questions: list[Question], names: bool) -> None:
        self.course, self.lesson, self.questions, self.names = course, lesson, questions, names
        self.logs = course.records.by_student(MarkLog, lesson)
        self.exhibits: dict[str, str] = {}
        self.distinct: dict[str, Answer] = {}
        self.given: dict[str, list[tuple[Answer, str]]] = defaultdict(list)

    def add(self, script: Script) -> None:
        for question in self.questions:
            if not script.standing.result.cells[question.key].blank:
                answer = self._answer(script, question)
                self.given[question.key].append((answer, script.text(question)))
                self._add_holder(answer, script, question)

    def _answer(self, script: Script, question: Question) -> Answer:
        one = script.standing
        digest = one.result.cells[question.key].answer_digest
        log = self.logs.get(one.student.id, MarkLog())
        history = log.of(question.key, digest)
        was = Before(one.scores[question.label], one.comments.get(question.label, ""), len(history))
        # A browser keeps marks under this id. Once the gradebook has moved on, it is a new one.
        name = digest_of(question.key, digest, was.score, was.comment, was.logged)[:16]
        if name not in self.distinct:
            answer = self.distinct[name] = Answer(name, digest, was, script.answer(question))
            answer.flags = [_MISPLACED] if script.is_misplaced(question) else []
            answer.by = history[-1].by if history else ""
            if ticked := log.ticks_behind(question.key, digest, was.score, question.points):
                answer.ticks = [i.id for i in question.guide.rubric if i.text in ticked.earned]
        return self.distinct[name]

    def _add_holder(self, answer: Answer, script: Script, question: Question) -> None:
        person = script.standing.student
        answer.who.append(code_for(self.course, self.lesson, question.key, person.id))
        if self.names:
            answer.names.append(str(person))
        for exhibit in script.exhibits(question):
            name = digest_of(exhibit)
            if name not in answer.exhibits and len(answer.exhibits) < MAX_EXHIBITS:
                self.exhibits[name] = exhibit
                answer.exhibits.append(name)

    def piles(self) -> list[_Pile]:
        return [self._pile(question) for question in self.questions]

    def _pile(self, question: Question) -> _Pile:
        given = self.given[question.key]
        found = copies_among([text for _, text in given], question)
        distinct = {
            answer.id: (answer, text, copied) for (answer, text), copied in zip(given, found)
        }
        # By id, since an order that followed the students' ids would give their names away.
        answers = [distinct[name] for name in sorted(distinct)]
        for answer, _, copied in answers:
            answer.flags += _flags(copied)
            answer.who.sort()
        order = in_order_of_likeness([text for _, text, _ in answers], question.guide.model_answer)
        return _Pile(question, [answers[place][0] for place in order])


def _flags(copied: Copied) -> Iterator[str]:
    if copied.model:
        yield f"This is {copied.model}."
    if copied.others:
        others = counted(copied.others, "other student")
        yield f"This is largely the same as the answer of {others}."


def _shared_out(piles: list[_Pile], count: int) -> list[list[_Pile]]:
    """Equal runs of unmarked answers, so that each question has as few markers as it can."""
    answers = [answer for pile in piles for answer in pile.answers]
    # If all are marked, all are shared out for a second look.
    work = {one.id for one in answers if one.was.score is None} or {one.id for one in answers}
    shares: list[list[_Pile]] = [[] for _ in range(count)]
    done = 0
    for pile in piles:
        for answer in pile.answers:
            share = shares[min(done * count // len(work), count - 1)]
            if not share or share[-1].question is not pile.question:
                share.append(_Pile(pile.question))
            share[-1].answers.append(answer)
            if answer.id in work:
                done += 1
    return shares


def _to_mark(share: list[_Pile]) -> str:
    unmarked = [answer for pile in share for answer in pile.answers if answer.was.score is None]
    given = sum(len(answer.who) for answer in unmarked)
    alike = f" ({given} before identical ones were joined)" if given > len(unmarked) else ""
    return f"{counted(len(unmarked), 'answer')} to mark{alike}"


def _page(
    course: Course, lesson: str, marker: str, share: list[_Pile], exhibits: dict[str, str]
) -> str:
    shown = {name for pile in share for answer in pile.answers for name in answer.exhibits}
    data = {
        "file": {"kind": KIND, "format": FORMAT, "course": code_for(course), "assignment": lesson},
        "desk": marker,
        "marker": "" if marker.startswith("#") else marker,
        "questions": [_question(pile) for pile in share],
        "exhibits": {name: str(exhibits[name]) for name in shown},
    }
    return render("marking", lesson=lesson, data=msgspec.to_builtins(data, enc_hook=str))


def _question(pile: _Pile) -> dict[str, object]:
    question, guide = pile.question, pile.question.guide
    return {
        "key": question.key,
        "title": question.title,
        "points": question.points,
        "prompt": as_html(question.prompt.source, question.prompt.attachments),
        "model": (as_code if question.cell.kind == "code" else as_html)(guide.model_answer),
        "notes": as_html(guide.notes),
        "rubric": [{"id": i.id, "html": as_line(i.text), "points": i.points} for i in guide.rubric],
        "answers": pile.answers,
    }
