"""`qpole course demo`: a synthetic class, taken through every step."""

from collections.abc import Iterator
from pathlib import Path

from qpole.classroom import synthetic
from qpole.classroom.collecting.collect import collect
from qpole.classroom.collecting.roster import load_roster
from qpole.classroom.exporting.export import export_into, export_plain
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.grading import grade
from qpole.classroom.marking.page import write_marking_pages
from qpole.classroom.pages.bulk_feedback import write_bulk_feedback
from qpole.classroom.pages.feedback import write_feedback
from qpole.classroom.pages.report import write_report
from qpole.classroom.setup import init, open_course
from qpole.errors import UserError

LESSONS = ["02_discretize", "03_q_update"]


def demonstrate(root: Path, students: int, unconfined: bool) -> Iterator[str]:
    if root.exists() and any(root.iterdir()):
        raise UserError(f"{root} is not empty. The demonstration needs a new folder.")
    yield f"$ qpole course init {root} --lessons 2 3"
    init(root, LESSONS)
    with open_course(root) as course:
        sheet = root / "downloads" / "canvas.csv"
        points = {lesson: Ledger(course, lesson).maximum for lesson in LESSONS}
        synthetic.write_canvas_sheet(sheet, points, students + 1)  # one hands nothing in
        yield f"\n$ qpole course roster downloads/canvas.csv\n{load_roster(course, sheet)}"
        for lesson in LESSONS:
            download = sheet.with_name(f"{lesson}.zip")
            synthetic.write_canvas_zip(download, lesson, students, accidents=lesson == LESSONS[0])
            yield f"\n$ qpole course collect {lesson} downloads/{download.name}"
            yield str(collect(course, lesson, download))
        yield "\n$ qpole course grade"
        yield str(grade(course, LESSONS, unconfined=unconfined))
        yield f"\n$ qpole course mark {LESSONS[0]}"
        yield from write_marking_pages(course, LESSONS[0])
        pages = sum(write_feedback(course, lesson) for lesson in LESSONS)
        yield f"\n$ qpole course feedback\nWrote {pages} pages under {root / 'feedback'}."
        for lesson in LESSONS:
            yield from write_bulk_feedback(course, lesson)
        write_report(course, LESSONS, root / "report.html")
        yield f"\n$ qpole course report\nWrote {root / 'report.html'}."
        yield f"\n$ qpole course export\n{export_plain(course, LESSONS, root / 'grades.csv')}"
        yield "\n$ qpole course export --into downloads/canvas.csv"
        yield export_into(course, LESSONS, sheet, None, root / "upload.csv")
    yield f"\nEvery student and notebook here is synthetic. Open {root / 'report.html'} first."
