"""`qpole course collect`: put a delivery into `submitted/`, and never lose an earlier attempt."""

import hashlib
import re
import shutil
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from qpole.classroom.course import Course
from qpole.classroom.dates import in_utc
from qpole.classroom.delivery import File, Owner, delivered
from qpole.classroom.identify import Directory
from qpole.classroom.lms import MoodleSheet, read_lms_sheet
from qpole.classroom.receipt import Receipt, write_receipt
from qpole.classroom.roster import enrol, is_safe_id
from qpole.classroom.standings import Person
from qpole.classroom.submission import TIMESTAMP, Submission, is_litter, is_notebook
from qpole.errors import Refusal, counted, printable
from qpole.grader.notebook import read_notebook
from qpole.grader.template import Template
from qpole.grader.work import NotThisLesson, Work

NEW, REPLACED, UNCHANGED, OLDER = "new", "resubmitted", "unchanged", "older than the one here"
MAX_PER_STUDENT = 200 * 2**20


@dataclass
class Account:
    """What became of every file."""

    fates: dict[int, tuple[str, str]] = field(default_factory=dict)
    students: Counter[str] = field(default_factory=Counter)
    attention: list[str] = field(default_factory=list)
    refused: int = 0

    def enter(self, file: File, fate: str, needs_eye: bool = False) -> None:
        self.fates[id(file)] = (file.path, fate)
        self.attention += [f"{file.path}: {fate}"] * needs_eye

    def __str__(self) -> str:
        tally = ", ".join(f"{number} {what}" for what, number in sorted(self.students.items()))
        senders = counted(self.students.total(), "student")
        head = f"{counted(len(self.fates), 'file')} from {senders} ({tally or 'none'})."
        eye = ["For your eye:", *(f"  {printable(line)}" for line in self.attention)]
        return "\n".join([head, *eye[: len(eye) * bool(self.attention)]])


def collect(course: Course, lesson: str, path: Path, worksheet: Path | None = None) -> Account:
    if course.folder("submitted", lesson).is_relative_to(path.resolve()):
        raise Refusal(
            "That folder holds the course's own submissions. Just run `qpole course grade`."
        )
    sheet = read_lms_sheet(worksheet) if worksheet else None
    if sheet is not None and not isinstance(sheet, MoodleSheet):
        raise Refusal("--sheet takes Moodle's grading worksheet. Load Canvas's as the roster.")
    account, template = Account(), course.template(lesson)
    with delivered(path, lesson) as files:
        owned: dict[Owner, list[File]] = defaultdict(list)
        for file in files:
            if file.owner:
                owned[file.owner].append(file)
            elif is_litter(file.parts) and not file.refused:
                account.enter(file, "ignored: left by an editor or a file manager")
            elif not file.refused:
                account.enter(file, "not taken: its name does not show whose it is", True)
        if sheet and not any(o.source == "moodle" and o.key in sheet.students for o in owned):
            raise Refusal(f"{sheet.sheet.path.name} is not the worksheet of these submissions.")
        # Everything that can be refused outright is read before anything is written.
        times = {o: sheet.submitted_at(o.key, course.settings.zone) for o in owned} if sheet else {}
        directory = Directory(course, lesson, list(owned), sheet)
        intakes: dict[str, _Intake] = {}
        for owner, theirs in owned.items():
            person, note = directory.person(owner)
            if not is_safe_id(person.id):
                for file in theirs:
                    file.refused = f"{person.id!r} cannot be a student's ID"
                continue
            if person.id not in intakes:
                intakes[person.id] = _Intake(
                    course, template, person, owner, times.get(owner), account
                )
            intakes[person.id].files += theirs
            if (
                earlier := directory.collected.get((owner.source, owner.key), person.id)
            ) != person.id:
                intakes[person.id].adopt(earlier)
            intakes[person.id].notes += [note] * bool(note)
            if directory.people and person.id not in directory.people:
                account.attention.append(
                    f"{person.id} ({person.name}) was not on the roster; added"
                )
        enrol(course, [intake.person for intake in intakes.values()])
        for intake in intakes.values():
            account.students[intake.take()] += 1
        for file in files:
            if file.refused:
                account.enter(file, f"REFUSED: {file.refused}", True)
                account.refused += 1
    _log(course, lesson, path, account)
    return account


@dataclass
class _Intake:
    """One student's part of a delivery."""

    course: Course
    template: Template
    person: Person
    owner: Owner
    time: datetime | None
    account: Account
    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def adopt(self, mistaken: str) -> None:
        """Take over work that was filed under another id, before it was known whose it is."""
        folder = self.course.folder("submitted", self.template.name, mistaken)
        shutil.move(folder, self._next_attempt())
        note = f"{self.person.id}: was filed as {mistaken}, whose marks by hand do not carry over"
        self.account.attention.append(note)

    def take(self) -> str:
        course, lesson, student = self.course, self.template.name, self.person.id
        here = Submission(course, lesson, student)
        with TemporaryDirectory(dir=course.root / ".qpole") as scratch:
            fresh = Path(scratch, "fresh")
            placed, digest = self._unpack(fresh)
            receipt = Receipt(
                source=self.owner.source,
                key=self.owner.key,
                digest=digest,
                order=max(file.order for file in self.files),
                late=any(file.late for file in self.files),
                notes=self.notes,
                refused=[f"{f.name} (refused: {f.refused})" for f in self.files if f.refused],
                earlier=here.receipt.earlier,
            )
            state = self._compared(here, receipt, fresh)
            if state == UNCHANGED:
                receipt.notes = here.receipt.notes
                if self.time:
                    shutil.copyfile(fresh / TIMESTAMP, here.folder / TIMESTAMP)
            elif state == OLDER:
                if digest not in receipt.earlier:
                    shutil.move(fresh, self._next_attempt())
                receipt = msgspec.structs.replace(here.receipt, earlier=[*receipt.earlier, digest])
            else:
                if state == REPLACED:
                    if (here.folder / TIMESTAMP).exists() and not (fresh / TIMESTAMP).exists():
                        self.notes.append(
                            "the earlier attempt had a time and this has none, so it is not late"
                        )
                    shutil.move(here.folder, self._next_attempt())
                    receipt.earlier = [*receipt.earlier, here.receipt.digest]
                self._keep_latest(placed)
                here.folder.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(fresh, here.folder)
        write_receipt(course, lesson, student, receipt)
        for file, _ in placed:
            self.account.fates.setdefault(id(file), (file.path, f"{student}: {state}"))
        if state == OLDER:
            self.account.attention.append(
                f"{student}: this is an earlier attempt; kept in attempts/"
            )
        self.account.attention += [f"{student}: {note}" for note in self.notes]
        return state

    def _unpack(self, folder: Path) -> tuple[list[tuple[File, Path]], str]:
        folder.mkdir()
        placed, digests, room = [], [], MAX_PER_STUDENT
        for file in sorted(self.files, key=lambda file: (not is_notebook(file.name), file.size)):
            if not file.refused and (room := room - file.size) < 0:
                file.refused = f"one student's files may come to {MAX_PER_STUDENT // 2**20} MB"
            if not file.refused:
                try:
                    content, target = file.read(), self._free_name(folder, file)
                    target.write_bytes(content)
                except OSError as error:
                    file.refused = str(error)
                    continue
                placed.append((file, target))
                digests.append(hashlib.sha256(content).digest())
        if self.time:
            (folder / TIMESTAMP).write_text(f"{self.time} UTC")
        return placed, hashlib.sha256(b"".join(sorted(digests))).hexdigest()

    def _free_name(self, folder: Path, file: File) -> Path:
        name = re.sub(r'[\x00-\x1f/:*?"<>|]', "_", file.name).lstrip(".")[-60:]
        if name.lower() == TIMESTAMP and self.owner.source != "folder":
            name = f"uploaded-{name}"  # a student must not set their own clock
        names = (folder / (f"{n}-" * bool(n) + name) for n in count())
        return next(path for path in names if not path.exists())

    def _compared(self, here: Submission, receipt: Receipt, fresh: Path) -> str:
        if not here.folder.exists():
            return NEW
        if receipt.digest == here.receipt.digest:
            return UNCHANGED
        if receipt.order and here.receipt.order:
            return OLDER if receipt.order < here.receipt.order else REPLACED
        with suppress(Refusal, OSError):
            theirs = in_utc((fresh / TIMESTAMP).read_text("utf-8-sig", "replace"), UTC, TIMESTAMP)
            if ours := here.timestamp():
                return OLDER if theirs < ours else REPLACED
        # An attempt seen before is an old download, unless it makes good one that was no use.
        unusable = here.was_unusable()
        return OLDER if receipt.digest in receipt.earlier and not unusable else REPLACED

    def _keep_latest(self, placed: list[tuple[File, Path]]) -> None:
        """Where the LMS says which notebook came last, the others become earlier attempts."""
        notebooks = [(file, path) for file, path in placed if is_notebook(path.name)]
        if len(notebooks) > 1 and all(file.order for file, _ in notebooks):
            rivals = sorted(
                (p for p in notebooks if self._could_be_it(p[1])), key=lambda p: p[0].order
            )
            for file, path in rivals[:-1]:
                (attempt := self._next_attempt()).mkdir()
                shutil.move(path, attempt)
                notebooks.remove((file, path))
                self.account.enter(
                    file, "a later upload is graded; this is kept in attempts/", True
                )
        if len(notebooks) == 1:  # under the name that nbgrader's own commands look for
            notebooks[0][1].rename(notebooks[0][1].with_name(f"{self.template.name}.ipynb"))

    def _could_be_it(self, path: Path) -> bool:
        try:
            Work(self.template, read_notebook(path))
        except Refusal as cause:
            return not isinstance(cause, NotThisLesson)
        return True

    def _next_attempt(self) -> Path:
        folder = self.course.root / "attempts" / self.person.id / self.template.name
        folder.mkdir(parents=True, exist_ok=True)
        return next(path for n in count(1) if not (path := folder / str(n)).exists())


def _log(course: Course, lesson: str, source: Path, account: Account) -> None:
    lines = [f"# {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC, {lesson}, from {source.name}"]
    lines += [f"{path} -> {fate}" for path, fate in account.fates.values()]
    with (course.root / "collected.log").open("a", encoding="utf-8") as log:
        log.writelines(f"{printable(line)}\n" for line in lines)
