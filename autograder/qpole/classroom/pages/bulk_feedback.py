"""The zip of feedback that an LMS takes back in one upload. It holds only the students' pages."""

import io
import zipfile
from pathlib import Path

from qpole.classroom.collecting.receipt import Receipt, read_receipts
from qpole.classroom.course import Course, write_whole
from qpole.classroom.gradebook.standings import handed_in
from qpole.classroom.lms import SYSTEMS
from qpole.classroom.lms.base import Layout
from qpole.errors import counted, printable


def write_bulk_feedback(course: Course, lesson: str) -> list[str]:
    """Zip the pages under `feedback/` for each LMS that the work came from. Return lines to say."""
    receipts, lines = read_receipts(course, lesson), []
    for lms in SYSTEMS:
        theirs = {student: r for student, r in receipts.items() if r.source == lms.source}
        if theirs and lms.feedback_steps:
            lines += _write_zip(course, lesson, lms, theirs)
    return list(map(printable, lines))


def _write_zip(course: Course, lesson: str, lms: Layout, receipts: dict[str, Receipt]) -> list[str]:
    content, returned, left_out = io.BytesIO(), 0, []
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, receipt in receipts.items():
            page = course.folder("feedback", lesson, student) / f"{lesson}.html"
            if not receipt.reply_to or not page.is_file():
                left_out.append(student)
                continue
            for address in receipt.reply_to:
                archive.writestr(*lms.feedback_file(address, page.name, page.read_text("utf-8")))
            returned += 1
    name = Path(course.layout.feedback_directory, f"{lesson}-{lms.source}.zip")
    lines = []
    if returned:
        write_whole(course.root / name, content.getvalue())
        lines.append(f"Wrote {name}, for {counted(returned, 'submission')}. {lms.feedback_steps}")
        everyone = (one for one in handed_in(course, lesson) if one.student.id in receipts)
        if unfinished := sum(one.total is None for one in everyone):
            lines.append(f"{lesson}: it has {counted(unfinished, 'page')} with no final score yet.")
    else:
        (course.root / name).unlink(missing_ok=True)
    if left_out:
        lines.append(
            f"{lesson}: {lms.name} has no sure place for the feedback of {', '.join(left_out)}. "
            "Collect its download again, with --sheet for group work. If this stays, send their "
            "pages by hand."
        )
    return lines
