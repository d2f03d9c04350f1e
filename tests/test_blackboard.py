"""Blackboard, in and out."""

import pytest

from tests.classes import LESSON, as_bytes
from tests.downloads import (
    GOOD,
    POOR,
    WRITTEN,
    collect,
    export,
    filed,
    kept,
    late_is_zero,
    receipts,
    roster,
    saved,
    scores,
    students,
)

COLUMN = "02_discretize [Total Pts: 18 Score] |123456"
ROWS = [
    ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    + ["Total [Total Pts: up to 68 Score] |1", "Midterm [Total Pts: 50 Score] |2", COLUMN],
    ["King", "Ada", "a_king", "1002", "", "Yes", "41", "41", "Needs Grading"],
    ["Çelik", "Bo", "king", "1001", "", "Yes", "", "", "Needs Grading"],
    ["Diaz", "Cy", "cdiaz", "1003", "", "Yes", "", "", "5.00"],
]
SHEET = "".join("\t".join(f'"{cell}"' for cell in row) + "\r\n" for row in ROWS)


def attempt(sender, clock, files, first_line=None):
    stem = f"Lab_2_{sender}_attempt_2027-02-15-{clock}"
    sent = {f"{stem}_{name.replace('é', '_')}": content for name, content in files.items()}
    if first_line:
        listed = "".join(
            f"\tOriginal filename: {a}\n\tFilename: {b}\n\n" for a, b in zip(files, sent)
        )
        sent[f"{stem}.txt"] = f"Name: {first_line}\nAssignment: Lab_2\n\nFiles:\n{listed}"
    return sent


def test_the_latest_attempt_is_graded_and_the_upload_is_as_blackboard_writes_it(room):
    room.edit("qpole.toml", '"UTC"', '"Europe/Paris"'), late_is_zero(room)
    sheet = saved(room, SHEET, "utf-16")
    room.qpole("roster", sheet)
    files = attempt("a_king", "09-00-00", {"a.ipynb": POOR}, "Ada King (a_king)")
    files |= attempt("a_king", "14-59-00", {"a.ipynb": GOOD, "é.csv": "1"}, "Ada King (a_king)")
    files |= attempt("king", "15-01-00", {"a.ipynb": GOOD}, "Bo Çelik (king)")
    collect(room, files)
    assert "2 unchanged" in collect(room, files) and kept(room) == [as_bytes(POOR)]
    assert set(filed(room, "a_king")) == {f"{LESSON}.ipynb", "é.csv", "timestamp.txt"}
    assert scores(room) == {"a_king": "6", "king": "0", "cdiaz": ""}
    room.qpole("export", "--into", sheet)
    assert (room.root / "upload.csv").read_bytes().decode("utf-16").splitlines() == [
        f'"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"{COLUMN}"',
        '"King"\t"Ada"\t"a_king"\t"1002"\t"12"',
        '"Çelik"\t"Bo"\t"king"\t"1001"\t"0"',
    ]
    assert "Letter" in export(room, SHEET.replace("18 Score", "18 Letter"), status=2)


@pytest.mark.parametrize("told_by", ["record", "roster", "sheet"])
def test_where_the_title_ends_and_the_username_begins(room, told_by):
    if told_by == "roster":
        roster(room, SHEET)
    files = attempt("a_king", "09-00-00", {"a.ipynb": GOOD})
    record = attempt("a_king", "09-00-00", {"a.ipynb": GOOD}, "Ada King (a_king)")
    collect(room, record if told_by == "record" else files, SHEET if told_by == "sheet" else None)
    assert set(receipts(room)) == {"a_king"}


def test_a_username_that_nothing_bears_out_is_not_guessed(room):
    said = collect(room, attempt("a_king", "09-00-00", {"a.ipynb": GOOD}), status=2)
    assert "not clear" in said and not students(room)


def test_the_sheet_matches_usernames_to_a_roster_of_numbers(room):
    roster(room, "student id\n1001\n1002\n")
    collect(room, attempt("a_king", "09-00-00", {"a.ipynb": GOOD}), SHEET)
    assert set(receipts(room)) == {"1002"}


def test_a_namesake_with_another_username_is_someone_else(room):
    roster(room, SHEET)
    collect(room, attempt("aking2", "09-00-00", {"a.ipynb": GOOD}, "Ada King (aking2)"))
    assert set(receipts(room)) == {"aking2"}


def test_a_groups_members_are_asked_for_and_then_get_its_mark(room):
    roster(room, SHEET)
    files = attempt("Owls", "09-00-00", {"a.ipynb": GOOD}, "Owls")
    assert "Group column" in collect(room, files, status=1) and len(students(room)) == 3
    roster(room, "username,group\nking,Owls\ncdiaz,Owls\na_king,Rockets\n")
    collect(room, files), room.qpole("grade"), export(room, SHEET)
    rows = [line.split("\t") for line in (room.root / "upload.csv").read_text("utf-8").splitlines()]
    assert [(row[2], row[4]) for row in rows[1:]] == [('"king"', '"12"'), ('"cdiaz"', '"12"')]


def test_anonymous_work_goes_to_its_student_when_the_names_are_shown(room):
    roster(room, SHEET)
    collect(room, attempt("Anonymous 1", "09-00-00", {"a.ipynb": WRITTEN}, "Anonymous 1"))
    collect(room, attempt("king", "09-00-00", {"a.ipynb": WRITTEN}, "Bo Çelik (king)"))
    assert set(receipts(room)) == {"king"} and len(students(room)) == 3
