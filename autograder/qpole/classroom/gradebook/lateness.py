"""How late a submission is, and what that costs. An LMS often gives only bounds on the first."""

import logging
import os
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from nbgrader.plugins import LateSubmissionPlugin
from traitlets.config import Config

from qpole.classroom.dates import is_bare_timestamp
from qpole.classroom.locations import SETTINGS_FILE
from qpole.classroom.submission import TIMESTAMP, Submission
from qpole.errors import UserError

_UNBOUNDED = timedelta(days=365).total_seconds()


@dataclass(frozen=True)
class Lateness:
    """The work was between `least` and `most` seconds late."""

    least: float = 0.0
    most: float = 0.0
    said: str = ""  # the same in words, if it was surely late
    doubt: str = ""  # why the two differ, and what to do about it


def lateness_at(submission: Submission, timestamp: datetime, deadline: datetime) -> Lateness:
    """For work that has a time."""
    seconds, zone = (timestamp - deadline).total_seconds(), submission.zone
    said = f"late by {timedelta(seconds=round(seconds))}" if seconds > 0 else ""
    if said and str(zone) != "UTC" and is_bare_timestamp(submission.timestamp_text()):
        said += " (its timestamp names no zone, so it is taken as UTC)"
    # An LMS's times were read on the course's clock, which may have been set to another zone since.
    then = ZoneInfo(submission.receipt.zone or str(zone))
    slack = abs(timestamp.replace(tzinfo=then) - timestamp.replace(tzinfo=zone)).total_seconds()
    doubt = f"its time was read in {then}, and {SETTINGS_FILE} now says {zone}. Collect it again"
    return Lateness(max(0.0, seconds - slack), max(0.0, seconds + slack), said, doubt)


def lateness_without_time(
    submission: Submission, deadline: datetime | None, is_extended: bool, is_marked_late: bool
) -> Lateness:
    """For work that has no time. It was handed in before it was collected, at the latest."""
    if not is_marked_late and not (deadline and submission.receipt.source == "moodle"):
        return Lateness()
    most = (_collected(submission) - deadline).total_seconds() if deadline else _UNBOUNDED
    if not is_marked_late:
        doubt = "Moodle's zip has no times. Collect it again, with --sheet and the worksheet"
        return Lateness(0.0, max(0.0, most), doubt=doubt)
    path = Path(os.path.relpath(submission.folder / TIMESTAMP, submission.course.root)).as_posix()
    advice = (
        f"{'Write' if deadline else 'Set a due date, write'} the time that SpeedGrader shows into "
        f"{path}, as in 2027-02-15 22:30 {submission.zone}, and grade again"
    )
    if is_extended:
        doubt = f"Canvas says that it was late, but not whether the extension was met. {advice}"
        return Lateness(0.0, max(0.0, most), doubt=doubt)
    doubt = f"Canvas says that it was late, but not by how much. {advice}"
    # If the course's deadline had not come yet, Canvas has an earlier one, which we do not know.
    return Lateness(1.0, most if most > 1 else _UNBOUNDED, "late, says the LMS", doubt)


def _collected(submission: Submission) -> datetime:
    if submission.receipt.collected:
        return submission.receipt.collected
    written = max(path.stat().st_mtime for path in submission.files)
    return datetime.fromtimestamp(written, UTC).replace(tzinfo=None)


class LatePolicy:
    """The late-submission plugin that nbgrader's configuration chooses."""

    def __init__(self, config: Config) -> None:
        if "AssignLatePenalties" in config:
            from nbgrader.preprocessors import AssignLatePenalties  # slow to import

            penalties = AssignLatePenalties(config=config)
            penalties.init_plugin()
            self.plugin = penalties.plugin_inst
        else:
            self.plugin = LateSubmissionPlugin(config=config)
        self.plugin.log = logging.getLogger("qpole.lateness")

    def penalty(self, student: str, score: float, lateness: Lateness) -> float | None:
        """What one notebook loses, or None if that depends on what is not known."""
        bounds = {lateness.least, lateness.most}
        penalties = {self._asked(student, score, seconds) for seconds in bounds}
        return penalties.pop() if len(penalties) == 1 else None

    def _asked(self, student: str, score: float, seconds: float) -> float:
        if not seconds:
            return 0.0
        try:
            penalty = float(self.plugin.late_submission_penalty(student, score, seconds) or 0.0)
        except Exception as error:
            raise UserError(f"The late-submission plugin failed on {student}: {error!r}") from None
        return max(0.0, min(penalty, score))
