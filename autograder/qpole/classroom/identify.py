"""Which student of the course an LMS's name or number stands for."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from qpole.classroom.course import Course
from qpole.classroom.delivery import Owner
from qpole.classroom.lms import MoodleSheet
from qpole.classroom.receipt import read_receipt
from qpole.classroom.roster import split_name
from qpole.classroom.sheets import plain_name
from qpole.classroom.standings import Person, people


def name_key(name: str) -> tuple[str, ...]:
    """The same for "Ada King", "King, Ada" and "ada_king"."""
    return tuple(sorted(filter(None, map(plain_name, re.split(r"[\s,_]+", name)))))


class Directory:
    def __init__(
        self, course: Course, lesson: str, owners: list[Owner], sheet: MoodleSheet | None
    ) -> None:
        self.sheet, self.people = sheet, people(course)
        self.by_id = {person.id.casefold(): person for person in self.people.values()}
        self.by_lms = {p.lms_user_id: p for p in self.people.values() if p.lms_user_id}
        self.by_email = {p.email.casefold(): p for p in self.people.values() if p.email}
        self.by_name = defaultdict(list)
        for person in self.people.values():
            self.by_name[name_key(person.name)].append(person)
        self.namesakes = Counter(name_key(owner.name) for owner in owners)
        receipts = {s: read_receipt(course, lesson, s) for s in course.submitters(lesson)}
        self.collected = {(r.source, r.key): s for s, r in receipts.items() if r.source}
        self.taken = {
            student for (source, _), student in self.collected.items() if source == "moodle"
        }

    def person(self, owner: Owner) -> tuple[Person, str]:
        """The student, who may be new, and a note if the instructor should check the match."""
        email = self.sheet.email(owner.key) if self.sheet else ""
        if email.casefold() in self.by_email:
            return self.by_email[email.casefold()], ""
        if earlier := self.collected.get((owner.source, owner.key)):
            return self.people.get(earlier, Person(earlier)), ""
        if owner.source == "moodle":
            return self._participant(owner, email)
        if owner.source == "folder":
            known = self.by_id.get(owner.key.casefold()) or self.by_email.get(owner.key.casefold())
            return known or self.by_id.setdefault(owner.key.casefold(), Person(owner.key)), ""
        if known := self.by_lms.get(owner.key) or self.by_id.get(owner.key):
            return known, ""
        # Canvas runs the names together, last name first.
        alike = [
            p
            for p in self.people.values()
            if not p.lms_user_id
            and plain_name(f"{p.last_name}{p.first_name}") == plain_name(owner.name)
        ]
        if len(alike) == 1 and self.namesakes[name_key(owner.name)] == 1:
            return replace(alike[0], lms_user_id=owner.key), ""
        return Person(owner.key, last_name=owner.name, lms_user_id=owner.key), ""

    def _participant(self, owner: Owner, email: str) -> tuple[Person, str]:
        """Moodle's number changes with each assignment: only a name or an address carries over."""
        key = name_key(owner.name)
        alike = [person for person in self.by_name[key] if not (email and person.email)]
        alone = self.namesakes[key] == 1 and not any(person.id in self.taken for person in alike)
        if len(alike) == 1 and alone:
            return replace(alike[0], email=email or alike[0].email), ""
        student, note = re.sub(r"[^\w-]+", "_", owner.name.casefold()).strip("_")[:40], ""
        if alike or not alone or not student or student in self.by_id:
            student = f"{student or 'participant'}-{owner.key}"
            note = (
                ""
                if email
                else f"several students are called {owner.name}; collect again with --sheet"
            )
        person = Person(student, *split_name(owner.name), email=email or None)
        return self.by_id.setdefault(student, person), note
