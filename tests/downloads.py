"""Helpers for tests of what comes from an LMS and goes back. Every student here is synthetic."""

import csv
import io
import zipfile

from qpole.classroom.collecting.receipt import read_receipts
from qpole.classroom.course import Course
from tests.classes import LESSON, as_bytes, notebook, wrong, zipped

GOOD, POOR = notebook(), notebook(bins=wrong("bins.ends-kept"))  # 6 points, and 4
WRITTEN = notebook(question_rows="Words")  # 6 points, and an answer to mark


def collect(room, files, sheet=None, status=0, lesson=LESSON):
    options = ("--sheet", saved(room, sheet)) if sheet else ()
    download = zipped(room.root.parent / "in.zip", files)
    return room.qpole("collect", lesson, download, *options, status=status)


def saved(room, text, encoding="utf-8"):
    path = room.root.parent / "sheet.csv"
    path.write_bytes(text.encode(encoding))
    return path


def roster(room, text):
    return room.qpole("roster", saved(room, text))


def export(room, sheet, *options, status=0):
    return room.qpole("export", *options, "--into", saved(room, sheet), status=status)


def uploaded(room, name="upload.csv"):
    return list(csv.reader(io.StringIO((room.root / name).read_bytes().decode(), newline="")))


def scores(room, lesson=LESSON):
    room.qpole("grade")
    return room.scores(lesson)


def receipts(room, lesson=LESSON):
    return read_receipts(Course(room.root), lesson)


def filed(room, student, lesson=LESSON):
    """The files in a student's folder, by path."""
    folder = room.root / "submitted" / student / lesson
    paths = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def students(room):
    with room.gradebook() as book:
        return {student.id for student in book.students}


def kept(room):
    return [path.read_bytes() for path in sorted(room.root.glob("attempts/**/*.ipynb"))]


def late_is_zero(room, due="2027-02-15 15:00:00"):
    room.late_is_zero()
    room.setting("due", f"{LESSON} = {due}")


def zip_of(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, as_bytes(text))
    return content.getvalue()


def returned(room, lms):
    """The entries of the zip of feedback."""
    room.qpole("feedback")
    with zipfile.ZipFile(room.root / "feedback" / f"{LESSON}-{lms}.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}
