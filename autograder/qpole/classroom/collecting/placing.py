"""Under which student each sender's work is filed, and who else gets its mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from qpole.classroom.collecting.delivery import File
from qpole.classroom.collecting.enrolment import ANONYMOUS, is_anonymous
from qpole.classroom.collecting.identify import Identity
from qpole.classroom.collecting.names import (
    course_id,
    group_key,
    is_safe_id,
    plain_name,
    split_name,
)
from qpole.classroom.gradebook.standings import Person
from qpole.classroom.lms.base import Attempt, Context, Layout, refuse
from qpole.errors import UserError


@dataclass
class Placement:
    """One sender's attempts, and whose they are."""

    attempts: list[Attempt]  # the latest first
    team: list[Person]  # the work is filed under the first
    rows: dict[str, str]  # by student: the key of their row in the LMS's sheet
    formerly: list[str]  # other IDs under which this work is filed now
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[File]:
        return [file for attempt in self.attempts for file in attempt.files]


class Placer:
    """Places a download's work. `digest` gives that of an attempt's files."""

    def __init__(self, lms: Layout, context: Context, digest: Callable[[Attempt], str]) -> None:
        directory, receipts = context.directory, context.receipts
        self.lms, self.directory, self.digest = lms, directory, digest
        self.receipts = {s: r for s, r in receipts.items() if r.source == lms.source}
        self.ids = {student.casefold() for student in (*directory.people, *receipts)}
        self.by_key: dict[str, str] = {}  # whom each of the LMS's keys stood for
        self.by_group: dict[str, list[str]] = defaultdict(list)
        self.by_upload: dict[tuple[int, bool], list[str]] = defaultdict(list)
        for student, receipt in self.receipts.items():
            if not receipt.teammates:
                self.by_key[receipt.key] = student
            self.by_key |= {key: member for member, key in receipt.rows.items()}
            self.by_group[group_key(receipt.group)].append(student)
            self.by_upload[receipt.order, is_anonymous(student)].append(student)

    def place(self, attempts: list[Attempt]) -> list[Placement]:
        senders: dict[object, list[Attempt]] = defaultdict(list)
        for attempt in sorted(attempts, key=lambda attempt: -attempt.order):
            # Any member of a group may send its next attempt.
            is_team = len(attempt.members) > 1
            senders[frozenset(attempt.members) if is_team else attempt.key].append(attempt)
        keys = {attempt.key for attempt in attempts}
        twins = {theirs[0]: self._twin(theirs[0], keys) for theirs in senders.values()}
        for attempt, twin in twins.items():
            if twin and not is_anonymous(twin):  # the names have been revealed since
                team = [twin, *self.receipts[twin].teammates]
                attempt.members = [Identity(student=student) for student in team]
        everyone = list(dict.fromkeys(who for attempt in twins for who in attempt.members))
        found = self.directory.match(everyone, self.by_key)
        self._require_this_class(everyone, found)
        namesakes = Counter(plain_name(who.name) for who in everyone)
        placements = []
        for theirs in senders.values():
            notes = []
            for who in theirs[0].members:
                has_namesake = namesakes[plain_name(who.name)] > 1 or self._named(who)
                if who not in found:
                    found[who] = self._newcomer(who, bool(has_namesake))
                if found[who].id not in self.directory.roster.members and has_namesake:
                    notes += self._doubt(who)
            placement = self._placement(theirs, found, twins[theirs[0]])
            placement.notes += notes
            placements.append(placement)
        return self._one_each(placements)

    def _named(self, who: Identity) -> set[Person]:
        return self.directory.roster.named(who.name)

    def _twin(self, attempt: Attempt, keys: set[str]) -> str:
        """Who has this very upload already, if just one of the two downloads hides the names."""
        if not attempt.order or attempt.key in self.by_key:
            return ""
        hidden = attempt.members[0].anonymous
        others = [
            s for s in self.by_upload[attempt.order, not hidden] if self.receipts[s].key not in keys
        ]
        if not others:
            return ""
        digest = self.digest(attempt)
        same = [student for student in others if self.receipts[student].digest == digest]
        return same[0] if len(same) == 1 else ""

    def _require_this_class(self, everyone: list[Identity], found: dict[Identity, Person]) -> None:
        """Refuse a download in which the roster has nobody, so as not to invent a second class."""
        if len(everyone) < 2 or found or not self.directory.class_list.listed:
            return
        if not any(who.anonymous or self._named(who) for who in everyone):
            examples = ", ".join(who.name or who.key for who in everyone[:3])
            raise UserError(
                f"None of the {len(everyone)} senders is on the roster ({examples}). Nothing was "
                f"collected. Is this the right download? {self.lms.matching}"
            )

    def _newcomer(self, who: Identity, has_namesake: bool) -> Person:
        if who.anonymous:
            return Person(self._free_id(ANONYMOUS + who.key), last_name="Anonymous")
        slug = re.sub(r"[^\w-]+", "_", who.name.casefold()).strip("_")[:40] or "student"
        student = course_id(who.new_id) or slug
        is_shared = student.casefold() in self.ids or (has_namesake and not who.new_id)
        if is_shared or not is_safe_id(student):
            student = f"{slug}-{who.key}"
        first, last = split_name(who.name)
        return Person(self._free_id(student), first, last, who.email, who.user_id)

    def _free_id(self, wanted: str) -> str:
        student = (
            course_id(wanted).encode(errors="replace")[:90].decode(errors="ignore").strip(". ")
        )
        while student.casefold() in self.ids:
            student += "+"
        self.ids.add(student.casefold())
        return student

    def _doubt(self, who: Identity) -> list[str]:
        """A note for a sender who is known by a name that is not theirs alone."""
        if not who.name or who.email or who.logins or (who.new_id and not self._named(who)):
            return []
        return [f"several students are called {who.name}. {self.lms.matching}".rstrip(".")]

    def _placement(
        self, attempts: list[Attempt], found: dict[Identity, Person], twin: str
    ) -> Placement:
        latest = attempts[0]
        team = [_completed(found[who], who) for who in latest.members]
        rows = {found[who].id: who.key for who in latest.members if who.key}
        holders = [twin] if twin else []
        if len(team) > 1:
            holders += self.by_group[group_key(latest.group)]
        for who in latest.members:
            holders += self._holder_of(who.key, None)
        if latest.group and latest.key not in rows.values():
            holders += self._holder_of(latest.key, latest)
        holders = list(dict.fromkeys(holders))
        # Work stays with the member who has it, whoever the LMS names this time.
        team.sort(key=lambda person: person.id not in holders)
        return Placement(attempts, team, rows, [one for one in holders if one != team[0].id])

    def _holder_of(self, key: str, group: Attempt | None) -> list[str]:
        """The student who has the work that came with this key, if there is one."""
        student = self.by_key.get(key, "")
        if student not in self.receipts:
            return []
        # A group's number may be a student's too.
        if group and self.receipts[student].sender not in ("", group.sender):
            return []
        return [student]

    def _one_each(self, placements: list[Placement]) -> list[Placement]:
        """Leave out the work of senders who would overwrite each other, and refuse their files."""
        holders = Counter(placement.team[0].id for placement in placements)
        for placement in placements:
            student = placement.team[0].id
            if holders[student] > 1:
                cause = f"{student} is a member of two submissions. Check the roster's groups"
                refuse(placement.files, cause)
        return [placement for placement in placements if holders[placement.team[0].id] == 1]


def _completed(person: Person, who: Identity) -> Person:
    """The student, with what the LMS knows and the gradebook lacks."""
    return replace(
        person, email=person.email or who.email, lms_user_id=person.lms_user_id or who.user_id
    )
