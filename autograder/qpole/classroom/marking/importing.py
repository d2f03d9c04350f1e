"""`qpole course import-marks`: markers' files into the gradebook, in one transaction."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from qpole.classroom.course import Course
from qpole.classroom.gradebook.backups import keep_copy
from qpole.classroom.gradebook.ledger import Entry, Ledger
from qpole.classroom.gradebook.log import MARKING_PAGE, Logged, MarkLog, same_share
from qpole.classroom.gradebook.standings import AWAITING, Standing, handed_in
from qpole.classroom.marking.marks_file import Before, Mark, code_for, read_marks
from qpole.classroom.marking.questions import Question, written_questions
from qpole.errors import UserError, counted, printable


@dataclass
class Account:
    applied: int = 0
    known: int = 0  # marks that the gradebook has had already
    refused: list[str] = field(default_factory=list)
    has_conflicts: bool = False
    remarks: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [
            f"{counted(self.applied, 'mark')} imported, {self.known} already known, "
            f"{len(self.refused)} not applied.",
            *(f"  {line}" for line in self.refused),
        ]
        if self.has_conflicts:
            lines.append(
                "To settle a conflict, set the mark in formgrader, or import the file that should "
                "hold with --overwrite."
            )
        return "\n".join(map(printable, lines + self.remarks))


class _Conflict(Exception):
    """Says what a mark disagrees with."""


@dataclass
class _Change:
    question: Question
    mark: Mark
    sets_score: bool
    comment: str


def import_marks(course: Course, paths: Sequence[Path], overwrite: bool = False) -> Account:
    account, marks = Account(), defaultdict[str, list[Mark]](list)
    for path in _files(paths):
        file = read_marks(course, path)
        if file.assignment not in course.assignments():
            raise UserError(f"{path.name} is for {file.assignment}, which is not in this course.")
        marks[file.assignment] += file.marks
        if file.drafts:
            begun = counted(file.drafts, "answer")
            account.remarks.append(f"{path.name}: {begun} begun and not confirmed, so left out.")
    imports = [_Import(course, lesson, overwrite, account) for lesson in marks]
    for one in imports:
        one.plan(marks[one.ledger.lesson])
    if any(one.changes for one in imports):
        account.remarks.append(keep_copy(course, "import"))
    for one in imports:
        one.apply()
    course.db.commit()
    for lesson in marks:
        waiting = sum(one.status == AWAITING for one in handed_in(course, lesson))
        left = f"{counted(waiting, 'notebook')} still to mark" if waiting else "all marked"
        account.remarks.append(f"{lesson}: {left}.")
    return account


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        inside = [p for p in sorted(path.glob("[!.]*")) if p.suffix.lower() == ".json"]
        if not inside:
            raise UserError(f"{path} holds no files of marks. Their names end in .json.")
        yield from inside


class _Import:
    """The marks for one assignment."""

    def __init__(self, course: Course, lesson: str, overwrite: bool, account: Account) -> None:
        self.course, self.overwrite, self.account = course, overwrite, account
        self.ledger = Ledger(course, lesson)
        self.questions = {q.key: q for q in written_questions(course, self.ledger)}
        self.everyone = handed_in(course, lesson)
        self.logs = defaultdict(MarkLog, course.records.by_student(MarkLog, lesson))
        self.changes: dict[str, list[_Change]] = defaultdict(list)

    def plan(self, marks: list[Mark]) -> None:
        lesson, students = self.ledger.lesson, dict[str, Standing]()
        holders: dict[tuple[str, str], list[str]] = defaultdict(list)  # of each answer, by code
        for key, person in product(self.questions, self.everyone):
            students[code := code_for(self.course, lesson, key, person.student.id)] = person
            if cell := person.result.cells.get(key):
                holders[key, cell.answer_digest].append(code)
        # Of one marker's marks on one answer, the latest holds.
        latest: dict[tuple[str, str, str], dict[str, Mark]] = defaultdict(dict)
        for mark in sorted(marks, key=lambda mark: mark.at):
            codes = [code for code in mark.who if code in students]
            if len(codes) < len(mark.who):  # work gets a new id when an LMS shows who sent it
                codes = codes + holders[mark.question, mark.answer] or mark.who
            for code in codes:
                latest[mark.question, code, mark.answer][mark.by.casefold()] = mark
        for (key, code, answer), by_marker in latest.items():
            offered, one = list(by_marker.values()), students.get(code)
            now = one.result.cells.get(key) if one else None
            if now and now.answer_digest != answer and (key, code, now.answer_digest) in latest:
                continue  # the answer changed, and the new one has been marked too
            where = [lesson, self.ledger.label(key), *([one.student.id] if one else [])]
            if cause := self._plan_one(key, one, offered):
                gave = " and ".join(f"{m.by}'s {m.score:g} of {m.out_of:g}" for m in offered)
                self.account.refused.append(f"{', '.join(where)}: {gave}: {cause}.")

    def _plan_one(self, key: str, one: Standing | None, offered: list[Mark]) -> str:
        """Note the change that marks on one answer make, or return why they make none."""
        if key not in self.questions:
            return "the assignment no longer has this question"
        if one is None:
            return "the work is no longer in submitted/"
        history = self.logs[one.student.id].of(key, offered[0].answer)
        new = [mark for mark in offered if self.overwrite or _is_news(mark, history)]
        if not new:
            self.account.known += 1
            return ""
        if one.cause:
            return f"the work is not graded now ({one.cause})"
        if not self.questions[key].points:
            return "the question has no points now"
        if one.result.cells[key].answer_digest != new[0].answer:
            return "the answer has changed since. Mark it again"
        try:
            change = self._merged(self.questions[key], one, new, history)
        except _Conflict as conflict:
            self.account.has_conflicts = True
            return f"in conflict with {conflict}"
        if change:
            self.changes[one.student.id].append(change)
            self.account.applied += 1
        else:
            self.account.known += 1
        return ""

    def _merged(
        self, question: Question, one: Standing, marks: list[Mark], history: list[Logged]
    ) -> _Change | None:
        """What the marker changed is applied, unless someone else has changed it differently."""
        mark = max(marks, key=lambda mark: bool(mark.comment))
        if not all(same_share(m.score, m.out_of, mark.score, mark.out_of) for m in marks):
            raise _Conflict("each other")
        if len({m.comment for m in marks} - {""}) > 1:
            raise _Conflict("each other, in their comments")
        points = question.points
        now = Before(one.scores[question.label], one.comments.get(question.label, "").strip())
        seen, seen_out_of = Before(mark.was.score, mark.was.comment.strip()), mark.out_of
        # A marker who corrects their own mark has seen it, though the page is older than it.
        if own := [entry for entry in history[mark.was.logged :] if _is_by(entry, mark)]:
            seen, seen_out_of = Before(own[-1].score, own[-1].comment), own[-1].out_of
        whose = f", by {history[-1].by}" if history else ""

        agrees = same_share(mark.score, mark.out_of, now.score, points)
        is_untouched = now.score is None or same_share(seen.score, seen_out_of, now.score, points)
        if not (agrees or is_untouched or self.overwrite):
            raise _Conflict(f"the gradebook's {now.score:g} of {points:g}{whose}")
        comment = mark.comment
        if comment == seen.comment and not (self.overwrite and comment):
            comment = now.comment
        elif now.comment not in (seen.comment, comment, "") and not self.overwrite:
            raise _Conflict(f"the gradebook's comment{whose}")
        if agrees and comment == now.comment and not is_untouched:
            return None
        return _Change(question, mark, not agrees, comment)

    def apply(self) -> None:
        imported = datetime.now(UTC)
        for student, changes in self.changes.items():
            entry, log = Entry(self.ledger, student), self.logs[student]
            for change in changes:
                key, mark = change.question.key, change.mark
                if change.sets_score:
                    entry.give(key, mark.score, mark.out_of, change.question.points)
                entry.comments[key].manual_comment = change.comment or None
                log.entries.append(_logged(change, imported))
            entry.save()
            self.course.records.put(log, self.ledger.lesson, student)


def _is_by(entry: Logged, mark: Mark) -> bool:
    return entry.through == MARKING_PAGE and entry.by.casefold() == mark.by.casefold()


def _is_news(mark: Mark, history: list[Logged]) -> bool:
    """Not if it was imported before, or a later one of the same marker's was."""
    return not any(_is_by(entry, mark) and entry.at >= mark.at for entry in history)


def _logged(change: _Change, imported: datetime) -> Logged:
    mark, rubric = change.mark, change.question.guide.rubric
    # If the guide has been reworded since, we cannot tell what was left unticked.
    is_complete = not mark.typed and set(mark.ticks) <= {item.id for item in rubric}
    return Logged(
        key=mark.question,
        answer_digest=mark.answer,
        by=mark.by,
        at=mark.at,
        through=MARKING_PAGE,
        score=mark.score,
        out_of=mark.out_of,
        comment=mark.comment,
        earned=[item.text for item in rubric if item.id in mark.ticks],
        missed=[item.text for item in rubric if item.id not in mark.ticks and is_complete],
        imported=imported,
    )
