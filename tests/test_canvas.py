"""Canvas, in and out."""

import json

import nbformat
import pytest

from tests.classes import FULL, LESSON, notebook
from tests.downloads import (
    GOOD,
    POOR,
    WRITTEN,
    collect,
    export,
    filed,
    late_is_zero,
    receipts,
    returned,
    roster,
    saved,
    scores,
    students,
    uploaded,
    zip_of,
)
from tests.kit import lesson_file

SHEET = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Notes,Midterm (1),Quiz on 02_discretize (2),"
    "02_discretize (9 points) (3),03 Q update (4),02_discretize Current Score\n"
    ",,,,,,,,Manual Posting,,\n"
    "    Points Possible,,,,,,50.00,5.00,18.00,9.00,(read only)\n"
    '"King, Ada",1001,s1,aking,A,- phoned,,4.00,,,80\n'
    '"山田, 太郎",1002,s2,yamada,- late add,,41.00,,3.00,,\n'
    '"Chen, Bo",1003,s3,bchen,A,,,,EX,,\n'
    '"Diaz, Cy",1004,s4,cdiaz,A,,,,7.00,,\n'
    '"Eze, Di",1005,s5,deze,A,,,,,,\n'
    '"Student, Test",1099,,0123456789abcdef0123456789abcdef01234567,A,,,,,,\n'
)
IDENTITY = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


def test_every_file_is_accounted_for(room):
    late_is_zero(room)
    files = {
        "kingada_11_501_02_discretize-1.ipynb": GOOD,
        "kingada_11_777_02_discretize.ipynb": lesson_file(LESSON).read_bytes(),
        "kingada_11_778_timestamp.txt": "1999-01-01",
        "山田太郎_LATE_12_502_my_work (1).ipynb": GOOD,
        "onlytext_13_text.html": "<p>See my link</p>",
        "twice_14_601_a.ipynb": GOOD,
        "twice_14_602_b.ipynb": POOR,
        "studenttest_99_603_a.ipynb": GOOD,
        "__MACOSX/._junk": "",
        "notes.txt": "whose?",
    }
    said = collect(room, files)
    assert "10 files from 4 students" in said and "notes.txt: not taken" in said
    log = (room.root / "collected.log").read_text("utf-8")
    assert all(f"{name} -> " in log for name in files)
    assert scores(room) == {"11": "6", "12": "0", "13": "", "14": ""} and room.points("12") == FULL
    assert "held" in room.exported()["14"]["note"] and "timestamp.txt" not in filed(room, "11")


def test_an_upload_holds_our_final_scores_and_nothing_else(room):
    assert "5 students" in roster(room, SHEET)
    sent = {
        "kingada_1001": GOOD,
        "山田太郎_1002": POOR,
        "chenbo_1003": GOOD,
        "diazcy_1004": WRITTEN,
    }
    collect(room, {f"{who}_{who[-1]}9_a.ipynb": book for who, book in sent.items()})
    collect(room, {"diazcy_1004_99_a.ipynb": notebook("03_q_update")}, lesson="03")
    room.qpole("grade")
    said = export(room, SHEET)
    assert uploaded(room) == [
        [*IDENTITY, "02_discretize (9 points) (3)"],
        ["King, Ada", "1001", "s1", "aking", "A", "12"],
        ["山田, 太郎", "1002", "s2", "yamada", "- late add", "8"],
    ]
    # In one file, Cy's row would put an old 7 back, and the others' rows would erase lesson 03.
    assert uploaded(room, "upload-03_q_update.csv") == [
        [*IDENTITY, "03 Q update (4)"],
        ["Diaz, Cy", "1004", "s4", "cdiaz", "A", "6"],
    ]
    assert "the sheet's EX stays" in said and "the sheet's 7.00 stays" in said and "scaled" in said

    renamed = SHEET.replace("02_discretize (9 points)", "Homework 2")
    assert "--column" in export(room, renamed, "02", status=2)
    assert "No single" in export(room, renamed, "02", "--column", "Section", status=2)
    export(room, renamed, "02", "--column", "homework 2")
    assert uploaded(room)[1][-1] == "12" and not (room.root / "upload-03_q_update.csv").exists()


def test_a_number_on_the_roster_is_canvass_only_if_the_name_agrees(room):
    roster(room, "id,name\n1001,Ada King\n1002,Bo Chen\nwl,Li Wu\n")
    files = ("wuli_1001_1_a.ipynb", "chenbo_1002_2_a.ipynb", "newnia_1002000_3_a.ipynb")
    collect(room, dict.fromkeys(files, GOOD))
    assert {s: r.key for s, r in receipts(room).items()} == {
        "wl": "1001",
        "1002": "1002",
        "1002000": "1002000",
    }


def test_a_stranger_with_a_students_number_gets_an_id_of_their_own(room):
    roster(room, "id,name\n1001,Ada King\n")
    assert "not on the roster" in collect(room, {"wuli_1001_1_a.ipynb": GOOD})
    assert set(receipts(room)) == {"wuli-1001"}


def test_a_roster_that_gives_the_number_to_someone_else_is_not_believed(room):
    roster(room, "id,name,canvas id\nada,Ada King,1001\nwl,Li Wu,1002\n")
    assert "Correct the roster" in collect(room, {"wuli_1001_1_a.ipynb": GOOD}, status=1)
    assert not receipts(room)


def test_the_sheet_matches_canvass_numbers_to_a_roster_of_logins(room):
    roster(room, "username\naking\nbchen\n")
    collect(room, {"kingada_1001_1_a.ipynb": GOOD, "chenbo_1003_2_a.ipynb": GOOD}, SHEET)
    assert set(receipts(room)) == students(room) == {"aking", "bchen"}


GROUPS = (
    "name,canvas_user_id,user_id,login_id,group_name\n"
    '"King, Ada",1001,s1,aking,mon_1\n"Chen, Bo",1003,s3,bchen,Mon 2\n'
    '"Diaz, Cy",1004,s4,cdiaz,Mon 2\n"Eze, Di",1005,s5,deze,mon_1\n'
)


def test_a_groups_members_are_asked_for_and_then_get_its_mark(room):
    roster(room, SHEET)
    files = {"mon_1_1001_51_a.ipynb": WRITTEN, "mon2_1004_52_a.ipynb": POOR}
    assert collect(room, files).count("Add a Group column") == 2
    room.qpole("grade"), room.mark_by_hand("1001", "question-rows", 3)
    assert "Add a Group column" in export(room, SHEET, "02")
    roster(room, GROUPS)
    files["mon_1_1005_51_a.ipynb"] = files.pop("mon_1_1001_51_a.ipynb")  # under the other member
    assert "2 unchanged" in collect(room, files)
    assert scores(room) == {"1001": "9", "1002": "", "1003": "4", "1004": "4", "1005": "9"}
    export(room, SHEET.replace("EX", ""), "02")
    grades = {row[1]: row[-1] for row in uploaded(room)[1:]}
    assert grades == {"1001": "18", "1003": "8", "1004": "8", "1005": "18"}
    assert set(returned(room, "canvas")) == {
        "mon_1005_51_feedback.ipynb",
        "mon_1004_52_feedback.ipynb",
    }


def test_with_no_roster_the_export_sees_that_a_file_has_a_groups_name(room):
    collect(room, {"rockets_1001_51_a.ipynb": GOOD, "ezedi_1005_52_a.ipynb": GOOD})
    room.qpole("grade")
    assert export(room, SHEET, "02").count("Add a Group column") == 1


def test_a_maximum_that_is_missing_or_unclear_is_not_guessed(room):
    collect(room, {"kingada_1001_51_a.ipynb": GOOD}), room.qpole("grade")
    export(room, SHEET.replace("18.00", '"1 800,00"'), "02")
    assert uploaded(room)[1][-1] == "1200"
    without = (room.root / "upload.csv").read_text("utf-8")
    assert "Points Possible is missing" in export(room, without, "02", status=2)
    assert "'1,800'" in export(room, SHEET.replace("18.00", '"1,800"'), "02", status=2)


def test_groups_on_the_roster_do_not_share_individual_work(room):
    roster(room, GROUPS)
    collect(room, {"kingada_1001_51_2_a.ipynb": GOOD})
    assert [(student, r.teammates) for student, r in receipts(room).items()] == [("s1", [])]


def test_a_name_that_can_be_read_in_two_ways_invents_nobody(room):
    assert "user 1 or 1001" in collect(room, {"mon_1_1001_51_a.ipynb": GOOD}, status=1)
    assert not students(room)


def test_anonymous_work_is_marked_unnamed_and_its_marks_follow_the_names(room):
    roster(room, SHEET)
    hidden = {"anon_aB3dE_51_a.ipynb": WRITTEN, "LATE_anon_12345_52_a.ipynb": WRITTEN}
    assert "2 submissions came without a name" in collect(room, hidden)
    assert receipts(room)["anonymous-12345"].late
    room.qpole("grade")
    room.mark_by_hand("anonymous-aB3dE", "question-rows", 3, "Well put")
    room.mark_by_hand("anonymous-12345", "question-rows", 1)
    assert "anonymous" in export(room, SHEET, "02", status=2)
    assert "anon_aB3dE_51_feedback.ipynb" in returned(room, "canvas")
    assert len(room.exported("03")) == 5

    collect(room, {"kingada_1001_51_a.ipynb": WRITTEN, "ezedi_LATE_1005_52_a.ipynb": WRITTEN})
    assert "2 unchanged" in collect(room, hidden)
    final = {student: row["score"] for student, row in room.exported().items()}
    assert final == {"1001": "9", "1002": "", "1003": "", "1004": "", "1005": "7"}
    assert students(room) == set(final)
    assert b"Well put" in returned(room, "canvas")["kingada_1001_51_feedback.ipynb"]


def test_feedback_goes_back_as_the_kind_of_file_that_was_uploaded(room):
    files = {
        "a_1_51_a.ipynb": POOR,
        "a_1_52_tools.py": "",
        "team1_2_53_a.zip": zip_of({"a.ipynb": POOR}),
    }
    collect(room, files), room.qpole("grade")
    room.submit("1", WRITTEN), room.qpole("grade")
    assert "1 page with no final score" in room.qpole("feedback")
    room.submit("1", POOR), room.qpole("grade")
    entries = returned(room, "canvas")
    assert set(entries) == {"a_1_51_feedback.ipynb", "team_2_53_feedback.zip"}
    book = json.loads(entries["a_1_51_feedback.ipynb"])
    nbformat.validate(book)
    page = book["cells"][0]["outputs"][0]["data"]["text/html"]
    assert "4 of 9 points" in " ".join(page.split())
    assert "are among the edges" in page and "<svg" not in page


@pytest.mark.parametrize(("name", "gets_grade"), [("", True), ("Someone Else", False)])
def test_work_from_a_folder_goes_to_a_row_only_if_no_name_contradicts(room, name, gets_grade):
    roster(room, f"id,name\n1001,{name}\n")
    room.submit("1001", b"{")
    said = export(room, SHEET, "02", status=0 if gets_grade else 2)
    assert ("No row" not in said) == gets_grade


def test_a_later_roster_does_not_give_collected_work_to_another_with_its_number(room):
    files, others = {"wuli_1001_1_a.ipynb": GOOD}, "id,name\nwl,Li Wu\n"
    collect(room, files)
    whole = saved(room, others + "1001,Ada King\n")
    assert "without that line" in room.qpole("roster", whole, status=2)
    roster(room, others), collect(room, files), roster(room, others + "1001,Ada King\n")
    assert set(receipts(room)) == {"wl"} and students(room) == {"wl", "1001"}
