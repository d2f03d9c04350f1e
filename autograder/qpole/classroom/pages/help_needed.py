"""Who needs help: absent, blank, falling behind, or stuck. docs/marking.md gives the rules."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from statistics import mean, median

from qpole.checks.verdict import UNSEEN_INPUTS
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.results import Finding
from qpole.classroom.gradebook.standings import MISSING, Person, Standing

LOW, DROP = 0.5, 0.25  # shares of the points


@dataclass
class Assignment:
    ledger: Ledger
    everyone: list[Standing]

    def shares(self) -> dict[Person, float]:
        """Of the points that have been marked so far, before any penalty. Blanks are left out."""
        points = {self.ledger.label(key): slot.points for key, slot in self.ledger.graded.items()}
        shares = {}
        for one in self.everyone:
            possible = sum(points[label] for label, s in one.scores.items() if s is not None)
            if possible and not one.is_blank:
                shares[one.student] = one.so_far / possible
        return shares


@dataclass
class Stuck:
    says: str
    students: dict[Person, str] = field(default_factory=dict)  # and where it showed


@dataclass
class HelpNeeded:
    absent: dict[Person, list[str]]  # with the assignments
    blank: dict[Person, list[str]]
    behind: dict[Person, list[tuple[str, float, float]]]  # assignment, their share and the median
    stuck: list[Stuck]


def help_needed(assignments: list[Assignment]) -> HelpNeeded:
    """`assignments` are in the order in which they were set."""
    absent, blank = defaultdict(list), defaultdict(list)
    now = datetime.now(UTC).replace(tzinfo=None)
    for assignment in assignments:
        for one in assignment.everyone:
            if one.status == MISSING and not (one.deadline and one.deadline > now):
                absent[one.student].append(assignment.ledger.lesson)
            elif one.is_blank:
                blank[one.student].append(assignment.ledger.lesson)
    return HelpNeeded(
        _most_first(absent), _most_first(blank), _behind(assignments), _stuck(assignments)
    )


def _most_first(found: dict[Person, list[str]]) -> dict[Person, list[str]]:
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1])))


def _behind(assignments: list[Assignment]) -> dict[Person, list[tuple[str, float, float]]]:
    records = defaultdict(list)
    for assignment in assignments:
        shares = assignment.shares()
        middle = median(shares.values() or [0.0])
        for person, share in shares.items():
            records[person].append((assignment.ledger.lesson, share, middle))
    behind = {}
    for person, record in records.items():
        *earlier, latest = [share - middle for _, share, middle in record]
        has_dropped = earlier and latest <= -DROP and latest <= mean(earlier) - DROP
        if record[-1][1] < LOW or has_dropped:
            behind[person] = record[-3:]
    return dict(sorted(behind.items(), key=lambda pair: pair[1][-1][1]))


def _stuck(assignments: list[Assignment]) -> list[Stuck]:
    """One misconception came back, or is all that is wrong in the student's latest work."""
    held: dict[tuple[str, Person], list[tuple[str, Finding]]] = defaultdict(list)
    latest: dict[Person, set[str | None]] = {}
    for assignment in assignments:
        for one in assignment.everyone:
            failed = [finding for finding in one.findings.values() if not finding.passed]
            if one.findings:
                latest[one.student] = {finding.mistake for finding in failed}
            for finding in failed:
                if finding.mistake:
                    held[finding.mistake, one.student].append((assignment.ledger.lesson, finding))
    stuck: dict[str, Stuck] = {}
    for (mistake, person), found in held.items():
        tries = max(finding.attempts for _, finding in found)
        if len(found) > 1 or tries > 1 or latest[person] == {mistake}:
            says = found[0][1].diagnosis.removeprefix(UNSEEN_INPUTS)
            where = ", ".join(f"{finding.exercise} in {lesson}" for lesson, finding in found)
            again = f", in {tries} submissions" if tries > 1 else ""
            stuck.setdefault(mistake, Stuck(says)).students[person] = where + again
    return sorted(stuck.values(), key=lambda one: -len(one.students))
