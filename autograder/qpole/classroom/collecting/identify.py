"""Which student of the course an LMS's name or number stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from qpole.classroom.collecting.enrolment import Listing, is_anonymous, read_class_list
from qpole.classroom.collecting.names import Groups, id_key, resembles, spellings, unaccented
from qpole.classroom.course import Course
from qpole.classroom.gradebook.standings import Person, people


@dataclass(frozen=True)
class Identity:
    """What an LMS's files say about one person."""

    key: str = ""  # what the LMS calls them, in this assignment at least
    name: str = ""
    user_id: str = ""  # the LMS's own lasting number for them
    logins: tuple[str, ...] = ()  # usernames and student numbers
    email: str = ""
    anonymous: bool = False
    new_id: str = ""  # their ID if they must be added; without one, it is made from the name
    student: str = ""  # their ID in the course, where it is known already


class Index:
    """Some students, by everything that they are known by."""

    def __init__(self, members: Iterable[Person], listed: Mapping[str, Listing]) -> None:
        self.members = {person.id: person for person in members}
        self._by_id = {id_key(student): person for student, person in self.members.items()}
        self._by_login: dict[str, set[Person]] = defaultdict(set)
        self._by_user_id: dict[str, set[Person]] = defaultdict(set)
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        self._by_bare_name: dict[str, set[Person]] = defaultdict(set)
        for person in self.members.values():
            logins = listed[person.id].logins if person.id in listed else []
            for login in filter(None, (person.id, person.email, *logins)):
                self._by_login[_unpadded(login)].add(person)
            if person.lms_user_id:
                self._by_user_id[person.lms_user_id].add(person)
            for spelling in spellings(person.name):
                self._by_name[spelling].add(person)
            for spelling in spellings(unaccented(person.name)):
                self._by_bare_name[spelling].add(person)

    def with_login(self, login: str) -> Person | None:
        """The one student with this ID, username or email address."""
        return self._by_id.get(id_key(login)) or _only(self._by_login.get(_unpadded(login)))

    def named(self, name: str) -> set[Person]:
        """Those with this name or, failing that, those for whom one side has lost its accents."""
        exact = _called(name, self._by_name)
        return exact or _called(unaccented(name), self._by_name) | _called(name, self._by_bare_name)

    def certain(self, who: Identity) -> Person | None:
        """The student whom a number, a login or an address shows this to be."""
        if person := _only(self._by_user_id.get(who.user_id)):
            return person
        for login in filter(None, (who.email, *who.logins)):
            person = self.with_login(login)
            # Two systems can give the same number to different people.
            if person and (not login.isdecimal() or may_be_called(person, who.name)):
                return person
        # The roster's IDs may be the LMS's own numbers. Only a name can bear that out.
        person = self._by_id.get(who.user_id)
        if person and person.name and not person.lms_user_id and self.named(who.name) <= {person}:
            return person if resembles(person.name, who.name) else None
        return None


class Directory:
    """The course's students. Those on the roster come before those whom `collect` added."""

    def __init__(self, course: Course) -> None:
        self.people, self.class_list = people(course), read_class_list(course)
        listed = self.class_list.listed
        self.added = {
            student
            for student in self.people
            if student not in listed and (student in self.class_list.added or is_anonymous(student))
        }
        self.roster = Index((p for p in self.people.values() if p.id not in self.added), listed)
        self._others = Index((self.people[student] for student in self.added), listed)
        self._groups = Groups[str]()
        for student in sorted(listed.keys() & self.people.keys()):
            for group in listed[student].groups:
                self._groups.add(group, student)

    def with_login(self, login: str) -> Person | None:
        return self.roster.with_login(login) or self._others.with_login(login)

    def certain(self, who: Identity) -> Person | None:
        return self.roster.certain(who) or self._others.certain(who)

    def group(self, name: str) -> list[Identity]:
        """The members of the roster's group of this name."""
        return [Identity(student=student) for student in dict.fromkeys(self._groups.members(name))]

    def match(
        self, identities: list[Identity], earlier: Mapping[str, str]
    ) -> dict[Identity, Person]:
        """The student for each identity that surely has one. No two keys get the same student.

        `earlier` gives the student whom each key stood for when work was last collected.
        """
        found = {who: self.people[who.student] for who in identities if who.student}
        taken: set[str] = set()

        def settle(who: Identity, person: Person | None) -> None:
            if person and who not in found and person.id not in taken:
                found[who] = person
                taken.add(person.id)

        ambiguous = set()
        for index in (self.roster, self._others):
            for who in identities:
                settle(who, index.certain(who))
            # Where logins are the roster's IDs, an unknown login is someone else.
            by_login = any(index.with_login(login) for who in found for login in who.logins)
            for who in identities:
                person = index.members.get(earlier.get(who.key, ""))
                if person and self._may_still_be(person, who):
                    settle(who, person)
            taken |= index.members.keys() & set(earlier.values())
            claims = Counter(person for who in identities for person in index.named(who.name))
            for who in identities:
                if who.anonymous or who in found or who in ambiguous or (by_login and who.logins):
                    continue
                alike = {person for person in index.named(who.name) if self._may_be(person, who)}
                if (only := _only(alike)) and claims[only] == 1:
                    settle(who, only)
                elif alike:
                    ambiguous.add(who)
        return found

    def _may_still_be(self, person: Person, who: Identity) -> bool:
        if person.id in self.added and is_anonymous(person.id):
            return who.anonymous
        return not who.user_id or person.lms_user_id == who.user_id

    def _may_be(self, person: Person, who: Identity) -> bool:
        """Whether nothing speaks against a match by name."""
        listing = self.class_list.listed.get(person.id)
        return not (
            (who.user_id and person.lms_user_id)
            or (who.email and person.email)
            or (who.logins and listing and listing.logins)
        )


def may_be_called(person: Person, name: str) -> bool:
    """Whether a name could be this student's. A missing name could be anyone's."""
    return not name or resembles(person.name, name)


def _unpadded(login: str) -> str:
    """The same for 0042 and 42, since a spreadsheet drops the zeros."""
    return re.sub(r"^0+(?=\d+$)", "", id_key(login))


def _called(name: str, index: Mapping[str, set[Person]]) -> set[Person]:
    return {person for spelling in spellings(name) for person in index.get(spelling, ())}


def _only(found: set[Person] | None) -> Person | None:
    return next(iter(found)) if found and len(found) == 1 else None
