"""Who set each mark and comment, and when. Entries are only ever added."""

from datetime import datetime

import msgspec

from qpole.classroom.gradebook.records import Record

MARKING_PAGE, FORMGRADER = "marking page", "formgrader"


class Logged(msgspec.Struct, omit_defaults=True):
    key: str  # of the cell
    answer_digest: str
    by: str
    at: datetime  # by the marker's clock
    through: str  # the marking page, or formgrader
    score: float | None
    out_of: float
    comment: str = ""
    extra_credit: float | None = None
    earned: list[str] = []  # the rubric items that were ticked
    missed: list[str] = []  # the others, unless the score was typed
    imported: datetime | None = None

    def gives(self, score: float | None, out_of: float) -> bool:
        return same_share(self.score, self.out_of, score, out_of)


class MarkLog(Record):
    """One student's, in one assignment."""

    KIND = "log"
    entries: list[Logged] = []  # oldest first

    def of(self, key: str, answer_digest: str) -> list[Logged]:
        return [e for e in self.entries if (e.key, e.answer_digest) == (key, answer_digest)]

    def marker_of(self, key: str, answer_digest: str, score: float | None, out_of: float) -> str:
        """Who first gave the score that stands, if the log has it. A comment is not a score."""
        marker = ""
        for entry in self.of(key, answer_digest):
            if score is None or not entry.gives(score, out_of):
                marker = ""
            elif not marker:
                marker = entry.by
        return marker

    def ticks_behind(
        self, key: str, answer_digest: str, score: float | None, out_of: float
    ) -> Logged | None:
        """The marking page's entry that explains a score, unless the score has changed since."""
        pages = [entry for entry in self.of(key, answer_digest) if entry.through == MARKING_PAGE]
        return pages[-1] if pages and pages[-1].gives(score, out_of) else None


def same_share(one: float | None, out_of: float, other: float | None, other_out_of: float) -> bool:
    """Whether two marks agree, though the points may have changed between them."""
    if one is None or other is None:
        return one is other
    return abs(one * other_out_of - other * out_of) <= 1e-5 * max(out_of, other_out_of, 1)
