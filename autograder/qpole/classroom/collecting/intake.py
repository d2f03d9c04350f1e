"""Putting one student's work into `submitted/`, so that no earlier attempt is lost."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from qpole.classroom.collecting.enrolment import is_anonymous
from qpole.classroom.collecting.filing import Filing, filing, graded_submission
from qpole.classroom.collecting.placing import Placement
from qpole.classroom.collecting.receipt import Receipt, receipt_path
from qpole.classroom.collecting.unpacking import Parcel, unpack
from qpole.classroom.course import Course
from qpole.classroom.dates import in_utc
from qpole.classroom.lms import FOLDER
from qpole.classroom.lms.base import Attempt, Layout
from qpole.classroom.submission import TIMESTAMP, Submission, is_notebook
from qpole.errors import UserError

NEW, REPLACED, UNCHANGED, OLDER = "new", "resubmitted", "unchanged", "older than the one here"


class Intake:
    def __init__(
        self, course: Course, lesson: str, notebooks: list[str], lms: Layout, placement: Placement
    ) -> None:
        self.course, self.lesson, self.notebooks, self.lms = course, lesson, notebooks, lms
        self.placement, self.student = placement, placement.team[0].id
        self.attention: list[str] = []  # for the instructor
        self.graded = Parcel()
        self.others: list[Parcel] = []  # the other attempts in the download, without their contents

    def take(self) -> str:
        """File the work, and return how it compares with what was there."""
        for former in self.placement.formerly:
            self._take_over(former)
        here = Submission(self.course, self.lesson, self.student)
        attempt = self._choose()
        receipt = self._receipt(attempt, here.receipt)
        state = self._compared(here, attempt, receipt)
        with filing(self.course, self.lesson) as change:
            free = self._free_attempts()
            if state == OLDER:
                receipt = self._keep(change, free, attempt, self.graded, here.receipt)
                self.attention.append("this is an earlier attempt; kept in attempts/")
            elif state == UNCHANGED:
                receipt = self._refresh(change, here, attempt, receipt)
            elif state == REPLACED:
                self._succeed(here, attempt, receipt)
                change.move(here.folder, next(free))
            for other in reversed(self.placement.attempts):
                if other is not attempt:
                    receipt = self._keep_other(change, free, other, receipt)
            if receipt != here.receipt:
                path = receipt_path(self.course, self.lesson, self.student)
                change.put_file(path, msgspec.json.encode(receipt))
            # The files come last, so that they are never read with another attempt's receipt.
            if state in (NEW, REPLACED):
                change.put_folder(here.folder, _with_time(self.graded, attempt))
        if state != OLDER:
            self.attention += receipt.notes
        for student in here.receipt.teammates:
            if student not in (self.student, *receipt.teammates) and not is_anonymous(student):
                self.attention.append(f"{student} no longer shares this work's mark")
        if receipt.draft:
            self.attention.append("this is a draft that was never handed in, so it is held")
        return state

    def _choose(self) -> Attempt:
        """The latest attempt that has a notebook, or else the latest."""
        attempts = self.placement.attempts
        for attempt in attempts:
            self.graded = unpack(attempt, self.lms, self.notebooks)
            was_refused = any(f.refused and is_notebook(f.name) for f in self.graded.files)
            if self.graded.has_notebook or was_refused:
                return attempt
        self.graded = unpack(attempts[0], self.lms, self.notebooks)
        return attempts[0]

    def _receipt(self, attempt: Attempt, before: Receipt) -> Receipt:
        receipt = Receipt(
            source=self.lms.source,
            key=attempt.key,
            sender=attempt.sender,
            digest=self.graded.digest,
            names=sorted(self.graded.contents),
            order=attempt.order,
            late=attempt.late,
            on_time=before.on_time,
            collected=datetime.now(UTC).replace(tzinfo=None),
            zone=str(self.course.settings.zone) if attempt.time else "",
            group=attempt.group,
            teammates=[person.id for person in self.placement.team[1:]],
            rows=self.placement.rows,
            reply_to=attempt.reply_to,
            notes=[*attempt.notes, *self.placement.notes],
            refused=[f"{f.name} (refused: {f.refused})" for f in self.graded.files if f.refused],
            earlier=before.earlier,
        )
        if self._is_untimed():
            receipt.late, receipt.extension = before.late, before.extension
        elif attempt.status:
            receipt.draft, receipt.extension = attempt.status.draft, attempt.status.extension
        elif before.source == receipt.source:  # what a sheet said holds until another says more
            receipt.draft, receipt.extension = before.draft, before.extension
        return receipt

    def _compared(self, here: Submission, attempt: Attempt, receipt: Receipt) -> str:
        if not here.folder.exists():
            return NEW
        before = here.receipt
        if receipt.digest == before.digest and before.names in ([], receipt.names):
            return UNCHANGED
        if attempt is not self.placement.attempts[0] and not here.notebooks:
            return REPLACED
        if _are_ordered(receipt, before):
            return OLDER if receipt.order < before.order else REPLACED
        with suppress(UserError, KeyError):
            text = _with_time(self.graded, attempt)[TIMESTAMP].decode("utf-8-sig", "replace")
            theirs, ours = in_utc(text, UTC, TIMESTAMP), here.timestamp()
            if ours and theirs != ours:
                return OLDER if theirs < ours else REPLACED
        # An attempt seen before is an old download, unless it makes good one that was no use.
        seen = receipt.digest in before.earlier and receipt.digest != before.digest
        return OLDER if seen and not here.was_unusable() else REPLACED

    def _refresh(self, change: Filing, here: Submission, attempt: Attempt, new: Receipt) -> Receipt:
        """The receipt for files that are here already, with what this download adds to it."""
        before = here.receipt
        is_older = _are_ordered(new, before) and new.order < before.order
        is_hidden_again = before.source == new.source and before.sender and not new.sender
        if is_older or is_hidden_again:
            return before
        if before.source == new.source:
            # The time stays, though no sheet repeats it.
            new.order, new.zone = new.order or before.order, new.zone or before.zone
        if before.collected and new.late == before.late:
            new.collected = before.collected
        if attempt.time and here.timestamp_text() != _timestamp(attempt):
            change.put_file(here.folder / TIMESTAMP, _timestamp(attempt).encode())
        return new

    def _succeed(self, here: Submission, attempt: Attempt, receipt: Receipt) -> None:
        """Add to the new attempt what must outlast the one that it replaces."""
        before = here.receipt
        receipt.earlier = [*receipt.earlier, before.digest]
        if before.source == receipt.source and not before.late:
            receipt.on_time = [*receipt.on_time, here.digest()]
        if self._is_untimed() and (here.timestamp_text() or before.late):
            receipt.notes.append("this has no time, so it is as late as the attempt before it")
            if time := here.timestamp_text():
                self.graded.contents[TIMESTAMP] = time.encode()
        if attempt.status and attempt.order and attempt.order == before.order:
            receipt.notes.append("the files changed, but not the sheet's time. Is the sheet old?")

    def _is_untimed(self) -> bool:
        """Whether the work came by mail or the like, with nothing to say when."""
        return self.lms is FOLDER and TIMESTAMP not in self.graded.contents

    def _keep(
        self,
        change: Filing,
        free: Iterator[Path],
        attempt: Attempt,
        parcel: Parcel,
        receipt: Receipt,
    ) -> Receipt:
        """Store an attempt that is not the one to grade, unless it is stored already."""
        if parcel.digest in (receipt.digest, *receipt.earlier):
            return receipt
        change.put_folder(next(free), _with_time(parcel, attempt))
        return replace(receipt, earlier=[*receipt.earlier, parcel.digest])

    def _keep_other(
        self, change: Filing, free: Iterator[Path], attempt: Attempt, receipt: Receipt
    ) -> Receipt:
        parcel = unpack(attempt, self.lms, self.notebooks)
        self.others.append(Parcel(parcel.files))
        lacking = sorted(parcel.contents.keys() - self.graded.contents.keys())
        if len(self.notebooks) == 1:
            lacking = [name for name in lacking if not is_notebook(name)]
        note = f"another attempt, in attempts/, has files that this lacks: {', '.join(lacking[:5])}"
        if lacking and note not in receipt.notes:
            receipt = replace(receipt, notes=[*receipt.notes, note])
        return self._keep(change, free, attempt, parcel, receipt)

    def _take_over(self, former: str) -> None:
        """Take over work that was filed under another ID, before it was known whose it is."""
        course, lesson, student = self.course, self.lesson, self.student
        theirs, ours = (course.folder("submitted", lesson, s) for s in (former, student))
        has_own = ours.exists() or graded_submission(course, lesson, student)
        with filing(course, lesson) as change:
            free = self._free_attempts()
            for folder in _numbered(self._attempts(former)):
                change.move(folder, next(free))
            change.discard(course.folder("feedback", lesson, former))
            if has_own:
                change.move(theirs, next(free))
                change.discard(receipt_path(course, lesson, former))
            else:
                change.discard(receipt_path(course, lesson, student))
                change.move(*(receipt_path(course, lesson, s) for s in (former, student)))
                change.discard(course.folder("autograded", lesson, student))
                change.move(*(course.folder("autograded", lesson, s) for s in (former, student)))
                change.move(theirs, ours)
                change.move_marks(former, student)
        if has_own:
            self.attention.append(
                f"was also filed as {former}. That copy is now in attempts/, and its marks by "
                "hand do not carry over"
            )
        elif not is_anonymous(former):
            self.attention.append(f"was filed as {former}; the work and its marks have moved")

    def _attempts(self, student: str) -> Path:
        return self.course.root / "attempts" / student / self.lesson

    def _free_attempts(self) -> Iterator[Path]:
        folders = (self._attempts(self.student) / str(number) for number in count(1))
        return (folder for folder in folders if not folder.exists())


def _numbered(folder: Path) -> list[Path]:
    return sorted(folder.glob("*"), key=lambda path: (len(path.name), path.name))


def _are_ordered(new: Receipt, before: Receipt) -> bool:
    """Whether the LMS says which of two attempts came first."""
    known = bool(new.order and before.order) and new.source == before.source
    return known and new.order != before.order


def _timestamp(attempt: Attempt) -> str:
    return f"{attempt.time} UTC"


def _with_time(parcel: Parcel, attempt: Attempt) -> dict[str, bytes]:
    if attempt.time is None:
        return parcel.contents
    return parcel.contents | {TIMESTAMP: _timestamp(attempt).encode()}
