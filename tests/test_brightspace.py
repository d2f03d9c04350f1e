"""Brightspace, in and out."""

import pytest

from tests.classes import LESSON, as_bytes
from tests.downloads import (
    GOOD,
    POOR,
    collect,
    export,
    filed,
    kept,
    late_is_zero,
    receipts,
    roster,
    scores,
    students,
    uploaded,
)

COLUMN = "Lab 2: 02_discretize Points Grade <Numeric MaxPoints:18 Weight:10>"
SHEET = (
    "OrgDefinedId,Username,Last Name,First Name,Midterm Points Grade <Numeric MaxPoints:50>,"
    f"{COLUMN},02_discretize Scheme Symbol,End-of-Line Indicator\n"
    "#001,#aking,King,Ada,41,,,#\n#002,#bchen,Chen,Bo,,,,#\n"
    "#003,#wli1,Li,Wei,,5,,#\n#004,#wli2,Li,Wei,,,,#\n"
)


def folder(user, name, time="905 AM"):
    return f"{user}-351765 - {name} - Feb 15, 2027 {time}"


@pytest.mark.parametrize("with_roster", [True, False])
def test_the_latest_attempt_is_graded_and_only_its_grade_is_uploaded(room, with_roster):
    late_is_zero(room)
    if with_roster:
        roster(room, SHEET)
    files = {
        f"{folder(11, 'Ada King')}/a.ipynb": POOR,
        f"{folder(11, 'Ada King', '1205 PM')}/a.ipynb": GOOD,
        f"{folder(12, 'Bo Chen', '301 PM')} - a - b.ipynb": GOOD,
        f"{folder(13, 'Wei Li')}/a.ipynb": GOOD,
        "index.html": "",
    }
    collect(room, files), room.qpole("grade")
    assert kept(room) == [as_bytes(POOR)]
    assert "has no row of their own" in export(room, SHEET)
    assert uploaded(room) == [
        ["OrgDefinedId", "Username", "Last Name", "First Name", COLUMN, "End-of-Line Indicator"],
        ["#001", "#aking", "King", "Ada", "12", "#"],
        ["#002", "#bchen", "Chen", "Bo", "0", "#"],
    ]
    assert "PassFail" in export(room, SHEET.replace("Numeric", "PassFail"), status=2)


def test_namesakes_are_told_apart_by_the_rosters_numbers(room):
    roster(room, SHEET)
    files = {f"{folder(13, 'Wei Li')}/a.ipynb": GOOD}
    assert "lms_user_id" in collect(room, files) and set(receipts(room)) == {"wei_li-13"}
    roster(room, "username,lms_user_id\nwli2,13\n")
    collect(room, files)
    assert set(receipts(room)) == {"wli2"} and len(students(room)) == 4


def test_a_later_attempt_without_a_notebook_does_not_hide_the_notebook(room):
    later = {f"{folder(11, 'Ada King', '1100 PM')}/plot.png": ""}
    collect(room, later)
    files = later | {f"{folder(11, 'Ada King')}/a.ipynb": GOOD}
    assert "plot.png" in collect(room, files) and "1 unchanged" in collect(room, files)
    assert filed(room, "ada_king") == {
        f"{LESSON}.ipynb": as_bytes(GOOD),
        "timestamp.txt": b"2027-02-15 09:05:00 UTC",
    }


def test_the_space_after_the_name_may_be_missing(room):
    collect(room, {"11-3 - Ada King- Feb 5, 2027 1200 AM/a.ipynb": GOOD})
    assert filed(room, "ada_king")["timestamp.txt"] == b"2027-02-05 00:00:00 UTC"


def test_a_username_before_the_name_tells_who_it_is(room):
    roster(room, SHEET)
    collect(room, {f"{folder(13, 'wli2 Wei Li')}/a.ipynb": GOOD})
    assert set(receipts(room)) == {"wli2"}


def test_a_groups_members_are_asked_for_and_then_get_its_latest_mark(room):
    roster(room, SHEET)
    files = {
        f"{folder(11, 'Owls - Ada King')}/a.ipynb": POOR,
        f"{folder(13, 'Owls - Wei Li', '1000 AM')}/a.ipynb": GOOD,
    }
    assert "Group column" in collect(room, files, status=1) and len(students(room)) == 4
    roster(room, "username,team\naking,Owls\nwli2,Owls\n")
    collect(room, files)
    assert scores(room) == {"aking": "6", "bchen": "", "wli1": "", "wli2": "6"}
    export(room, SHEET)
    assert [(row[1], row[4]) for row in uploaded(room)[1:]] == [("#aking", "12"), ("#wli2", "12")]


def test_a_group_is_not_taken_for_a_student_when_there_is_no_roster(room):
    assert "Group column" in collect(room, {f"{folder(11, 'Owls')}/a.ipynb": GOOD}, status=1)
    assert not students(room)
    files = {f"{folder(11, 'Red Owls')}/a.ipynb": GOOD}
    assert "If this is group work" in collect(room, files)
    roster(room, "id,name,team\nada,Ada King,Red Owls\nbo,Bo Chen,Red Owls\n")
    collect(room, files)
    assert students(room) == {"ada", "bo"}


def test_anonymous_work_goes_to_its_student_when_the_names_are_shown(room):
    roster(room, SHEET)
    collect(room, {f"{folder(11, 'Anonymous User 1')}/a.ipynb": GOOD})
    assert set(receipts(room)) == {"anonymous-11"}
    collect(room, {f"{folder(11, 'Ada King')}/a.ipynb": GOOD})
    assert set(receipts(room)) == {"aking"} and len(students(room)) == 4
