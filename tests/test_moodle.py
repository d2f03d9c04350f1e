"""Moodle, in and out."""

from datetime import datetime

import pytest

from tests.classes import LESSON, as_bytes, notebook, zipped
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
    scores,
    students,
    uploaded,
)

CLASS = (
    "id,name,email\nada,Ada King,a@x.example\nbo,Bo Chen,b@x.example\n"
    "cy,Cy Diaz,c@x.example\ndi,Di Eze,d@x.example\n"
)
PEOPLE = {5: "Ada King", 6: "Bo Chen", 7: "Cy Diaz", 8: "Di Eze"}
LATE = "Monday, 15 February 2027, 3:05 PM"


def worksheet(blind=False, groups=None, **changes):
    """An English worksheet. `status={5: "..."}` changes participant 5's status."""
    usual = {"status": "Submitted for grading", "grade": "", "changeable": "Yes", "time": LATE}
    lines = [
        ["Identifier", *(() if blind else ("Full name", "Email address")), "Status"]
        + (["Group"] if groups else [])
        + ["Grade", "Maximum Grade", "Grade can be changed", "Last modified (submission)"]
        + ["Online text", "Last modified (grade)", "Feedback comments"]
    ]
    for number, name in PEOPLE.items():
        row = {key: changes.get(key, {}).get(number, value) for key, value in usual.items()}
        who = () if blind else (name, f"{name[0].lower()}@x.example")
        lines.append(
            [f"Participant {number}", *who, row["status"]]
            + ([groups[number]] if groups else [])
            + [row["grade"], "9.00", row["changeable"], row["time"], "x" * 140_000, "-", "- phoned"]
        )
    return "".join(",".join(f'"{cell}"' for cell in line) + "\n" for line in lines)


def sent(books, names=PEOPLE):
    return {f"{names[n]}_{n}_assignsubmission_file/x.ipynb": book for n, book in books.items()}


def grades(room):
    header, *rows = uploaded(room)
    return {int(row[0].split()[1]): row[header.index("Grade")] for row in rows}


@pytest.mark.parametrize(
    "joint", ["_assignsubmission_file/", "_assignsubmission_file_/", "_assignsubmission_file_"]
)
def test_a_zip_is_matched_to_the_roster_by_name(room, joint):
    roster(room, "ID,First name,Last name\nzoe,Zoë,van Dijk\nm,Marie,Roy\n")
    names = ("Zoe\u0308 van Dijk_71", "Иван Петров_72", "Anne-Marie Roy_73")
    collect(room, {f"{name}{joint}x.ipynb": GOOD for name in names})
    keys = {student: receipt.key for student, receipt in receipts(room).items()}
    assert keys == {"zoe": "71", "иван_петров": "72", "anne-marie_roy": "73"}


def test_namesakes_stay_apart_and_the_worksheet_tells_who_they_are(room):
    roster(room, "id,name,email\nw1,Wei Li,a@x.example\nw2,Wei Li,b@x.example\n")
    sheet = (
        "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission)\n"
        "Participant 5,Wei Li,b@x.example,,9.00,-\nParticipant 6,Wei Li,a@x.example,,9.00,-\n"
    )
    files = sent({5: GOOD, 6: POOR}, dict.fromkeys((5, 6), "Wei Li"))
    assert "--sheet" in collect(room, files) and set(receipts(room)) == {"wei_li-5", "wei_li-6"}
    collect(room, files, sheet)
    assert "2 unchanged" in collect(room, files) and students(room) == {"w1", "w2"}
    assert list(filed(room, "w1").values()) == [as_bytes(POOR)]
    assert "not the worksheet" in collect(room, sent({9: GOOD}, {9: "Wei Li"}), sheet, status=2)


def test_extensions_and_drafts_are_honoured(room):
    roster(room, CLASS), late_is_zero(room)
    status = {
        5: "Submitted for grading - Extension granted until: Tuesday, 16 February 2027, 12:00 AM",
        6: "Submitted for grading - 5 mins late",
        7: "Draft (not submitted) - Assignment is overdue by: 2 days 3 hours",
    }
    files = sent(dict.fromkeys((5, 6, 7), GOOD))
    collect(room, files, worksheet(status=status)), collect(room, files)
    assert scores(room) == {"ada": "6", "bo": "0", "cy": "", "di": ""}
    assert receipts(room)["ada"].extension == datetime(2027, 2, 16)

    later = worksheet(status={6: status[5]}, time={5: "Friday, 19 February 2027, 9:00 AM"})
    said = export(room, later)
    assert grades(room) == {} and "later submission" in said and "not yet counted" in said
    collect(room, files, worksheet(status={5: status[5], 6: status[5]}))
    assert scores(room) == {"ada": "6", "bo": "6", "cy": "0", "di": ""}


def test_an_upload_leaves_comments_alone_and_names_the_rows_that_moodle_would_skip(room):
    collect(room, sent(dict.fromkeys(PEOPLE, WRITTEN))), room.qpole("grade")
    for student, mark in {"ada_king": 2.5, "bo_chen": 3, "cy_diaz": 4, "di_eze": 3}.items():
        room.mark_by_hand(student, "question-rows", mark)
    said = export(room, worksheet(changeable={6: "No"}, status={8: "Draft (not submitted)"}))
    assert uploaded(room) == [
        ["Identifier", "Full name", "Email address", "Grade", "Maximum Grade"]
        + ["Last modified (grade)"],
        ["Participant 5", "Ada King", "a@x.example", "8.5", "9.00", "-"],
    ]
    assert "1 graded, 3 graded but left out" in said
    for student, cause in {
        "bo_chen": "be changed",
        "cy_diaz": "maximum",
        "di_eze": "draft",
    }.items():
        assert any(student in line and cause in line for line in said.splitlines())
    scale = worksheet().replace("Maximum Grade", "Scale").replace("9.00", "Poor\nGood")
    assert "on a scale" in export(room, scale, status=2)
    room.submit("ada", notebook("03_q_update"), "03_q_update")
    assert "No row" in export(room, worksheet(), "03", status=2)
    assert set(returned(room, "moodle")) == {
        f"{name}_{n}_assignsubmission_file_/{LESSON}.html" for n, name in PEOPLE.items()
    }


GERMAN = (
    "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;"
    "Bewertung kann geändert werden;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);"
    "Feedback als Kommentar\n"
    "Teilnehmer/in5;Ada King;a@x.example;Zur Bewertung abgegeben - Abgabe verlängert bis: "
    "Montag, 1. März 2027, 12:00;1,00;10,00;Ja;Montag, 15. Februar 2027, 15:05;"
    "Montag, 15. Februar 2027, 16:00;Gut\n"
    "Teilnehmer/in6;Bo Chen;b@x.example;Entwurf (nicht abgegeben);;10,00;Ja;"
    "Montag, 15. Februar 2027, 14:05;-;\n"
    "Teilnehmer/in7;Cy Diaz;c@x.example;Zur Bewertung abgegeben;;10,00;Nein;"
    "Montag, 15. Februar 2027, 14:05;-;\n"
)


def test_a_german_course_from_roster_to_upload(room):
    late_is_zero(room)
    roster(room, "Vorname,Nachname,E-Mail-Adresse,Gruppen\nAda,King,a@x.example,\n")
    roster(room, GERMAN)
    collect(room, sent(dict.fromkeys((5, 6, 7), GOOD)), GERMAN)
    assert scores(room) == {"a@x.example": "6", "b@x.example": "", "c@x.example": "6"}
    assert receipts(room)["a@x.example"].extension == datetime(2027, 3, 1, 12)
    said = export(room, GERMAN)
    assert uploaded(room)[1:] == [
        ["Teilnehmer/in5", "Ada King", "a@x.example", "6,67", "10,00"]
        + ["Montag, 15. Februar 2027, 16:00"]
    ]
    assert "modified more recently: a@x.example" in said and "cannot be changed" in said


def test_a_time_that_cannot_be_read_stops_only_a_lesson_with_a_due_date(room):
    sheet = worksheet(time={5: "03/04/2027 10:00"})
    assert "never count as late" in collect(room, sent({5: GOOD}), sheet)
    late_is_zero(room)
    assert "more than one day" in collect(room, sent({5: GOOD}), sheet, status=2)


TEAMS = {5: "Rockets", 6: "Rockets", 7: "Owls", 8: "Owls"}
FROM_4_1 = sent({7: GOOD}, {7: "Rockets"})  # the group's number is also Cy's
UP_TO_4_0 = sent({5: GOOD, 6: GOOD}, {n: f"Rockets-{name}" for n, name in PEOPLE.items()})
HYPHENATED = sent({1: "{}", 2: "{ }"}, {1: "Wei-Ting Chen", 2: "Wei-Ming Lin"})


@pytest.mark.parametrize("files", [FROM_4_1, UP_TO_4_0])
@pytest.mark.parametrize("told_by", ["worksheet", "roster"])
def test_group_work_is_filed_once_and_goes_to_its_members_alone(room, files, told_by):
    roster(room, CLASS)
    if told_by == "roster":
        roster(room, 'id,groups\nada,"Monday, Rockets"\nbo,Rockets\ncy,Owls\n')
    collect(room, files, worksheet(groups=TEAMS) if told_by == "worksheet" else None)
    assert [(s, r.teammates) for s, r in receipts(room).items()] == [("ada", ["bo"])]
    room.qpole("grade"), export(room, worksheet(groups=TEAMS))
    assert grades(room) == {5: "6", 6: "6"}


@pytest.mark.parametrize(
    ("files", "told_by", "numbers"),
    [
        (UP_TO_4_0, "roster", {5, 6}),
        (sent({1: GOOD}, {1: "Owls"}) | FROM_4_1, "worksheet", {1}),
        (sent({1: GOOD}, {1: "Owls"}) | FROM_4_1, "roster", set()),
    ],
)
def test_a_groups_feedback_never_goes_under_a_number_that_may_be_anothers(
    room, files, told_by, numbers
):
    roster(room, CLASS), roster(room, "id,group\nada,Rockets\nbo,Rockets\ncy,Owls\n")
    collect(room, files, worksheet(groups=TEAMS) if told_by == "worksheet" else None)
    assert ("no sure place" in room.qpole("feedback")) == (files is not UP_TO_4_0)
    entries = returned(room, "moodle") if list(room.root.glob("feedback/*.zip")) else {}
    assert {int(name.split("_")[1]) for name in entries} == numbers


@pytest.mark.parametrize(
    "names", [["Rockets"], ["Team 4"], ["Ada & Bo"], ["Red Rockets", "Owls"], ["Équipe verte"]]
)
def test_a_group_is_not_taken_for_a_student_when_there_is_no_roster(room, names):
    files = sent(dict.fromkeys(range(len(names)), GOOD), names)
    assert collect(room, files, status=1).count("Group column") == len(names)
    assert not students(room)


def test_numbered_names_are_students_unless_a_roster_lacks_them(room):
    files = sent({1: GOOD, 2: POOR}, {1: "Student 1", 2: "Student 2"})
    assert "There is no roster" in collect(room, files) and len(students(room)) == 2
    roster(room, CLASS)
    tables = zipped(room.root.parent / "tables.zip", sent({9: GOOD}, {9: "Table 4"}))
    assert "Group column" in room.qpole("collect", "03", tables, status=1)


def test_with_no_roster_only_copies_show_that_a_hyphen_follows_a_groups_name(room):
    collect(room, UP_TO_4_0)
    assert [(s, r.teammates) for s, r in receipts(room).items()] == [("ada_king", ["bo_chen"])]
    room.qpole("collect", "03", zipped(room.root.parent / "3.zip", HYPHENATED))
    assert set(receipts(room, "03_q_update")) == {"wei-ting_chen", "wei-ming_lin"}


def test_a_groups_number_is_never_taken_for_a_participants(room):
    files = sent({7: GOOD}, {7: "Red Rockets"})  # nothing shows that this is a group
    sheet = worksheet(groups=TEAMS).replace("Rockets", "Red Rockets")
    collect(room, files), room.qpole("grade")
    assert "collect again with --sheet" in export(room, sheet, status=2)
    collect(room, files, sheet)
    assert scores(room) == {"ada_king": "6", "bo_chen": "6"}


@pytest.mark.parametrize("groups", [None, TEAMS])
def test_blind_marks_are_uploaded_unnamed_and_stay_when_names_are_revealed(room, groups):
    roster(room, CLASS)
    named = {5: "Rockets", 7: "Owls"} if groups else PEOPLE
    books = {5: WRITTEN, 7: WRITTEN}
    hidden = sent(books, named if groups else dict.fromkeys(books, "Participant"))
    collect(room, hidden, worksheet(True, groups)), room.qpole("grade")
    room.mark_by_hand("anonymous-5", "question-rows", 3)
    room.mark_by_hand("anonymous-7", "question-rows", 1)
    export(room, worksheet(True, groups))
    assert grades(room) == ({5: "9", 6: "9", 7: "7", 8: "7"} if groups else {5: "9", 7: "7"})
    collect(room, sent(books, named), worksheet(False, groups) if groups else None)
    mates = {"bo": "9", "di": "7"} if groups else {"bo": "", "di": ""}
    assert scores(room) == {"ada": "9", "cy": "7"} | mates
    assert students(room) == {"ada", "bo", "cy", "di"}


def test_names_revealed_without_a_worksheet_keep_their_times_and_rows(room):
    roster(room, CLASS), late_is_zero(room)
    collect(room, sent({5: GOOD}, {5: "Participant"}), worksheet(blind=True))
    collect(room, sent({5: GOOD})), room.qpole("grade"), export(room, worksheet())
    assert grades(room) == {5: "0"} and set(receipts(room)) == {"ada"}


def test_groups_that_only_the_worksheet_knows_need_it_again(room):
    files = sent({7: GOOD}, {7: "Red Rockets"})
    collect(room, files, worksheet(groups=TEAMS).replace("Rockets", "Red Rockets"))
    assert "--sheet" in collect(room, files, status=2)


def test_groups_whose_names_differ_only_in_punctuation_stay_apart(room):
    groups = {5: "1.1", 6: "1.1", 7: "11", 8: "11"}
    collect(room, sent({1: GOOD, 2: POOR}, {1: "1.1", 2: "11"}), worksheet(groups=groups))
    teams = {student: receipt.teammates for student, receipt in receipts(room).items()}
    assert teams == {"ada_king": ["bo_chen"], "cy_diaz": ["di_eze"]}
