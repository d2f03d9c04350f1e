"""What the LMS said about a submission: teams, extensions and drafts."""

from datetime import datetime

import msgspec

from qpole.classroom.collecting.receipt import Receipt, receipt_path
from qpole.classroom.course import Course, write_whole
from tests.classes import LESSON, notebook, wrong


def receive(room, student, **facts):
    path = receipt_path(Course(room.root), LESSON, student)
    write_whole(path, msgspec.json.encode(Receipt(**facts)))


def test_a_team_is_marked_once_and_a_members_own_submission_wins(room):
    room.submit("ada", notebook(question_rows="Our words"))
    room.submit("cy", notebook(bins=wrong("bins.ends-kept")))
    receive(room, "ada", teammates=["bo", "cy"])
    room.qpole("grade"), room.mark_by_hand("ada", "question-rows", 2, "Well put")
    assert room.scores() == {"ada": "8", "bo": "8", "cy": "4"}
    room.qpole("feedback")
    assert "feedback for bo" in room.feedback("bo") and "Well put" in room.feedback("bo")


def test_an_extension_from_the_lms_or_for_a_teammate_holds(room):
    room.late_is_zero()
    room.setting("due", f"{LESSON} = 2027-02-15")
    room.setting("extensions", f"{LESSON}.mate = 2027-02-20")
    for student in ("granted", "too_late", "team"):
        room.submit(student, notebook())
        room.submit(student, "2027-02-18 12:00:00 UTC", name="timestamp.txt")
    receive(room, "granted", extension=datetime(2027, 2, 19))
    receive(room, "too_late", extension=datetime(2027, 2, 17))
    receive(room, "team", teammates=["mate"])
    room.qpole("grade")
    assert room.scores() == {"granted": "6", "too_late": "0", "team": "6", "mate": "6"}


def test_a_draft_has_no_score_until_it_is_handed_in(room):
    room.submit("ada", notebook()), receive(room, "ada", draft=True)
    assert "draft" in room.qpole("grade") and room.scores() == {"ada": ""}
    receive(room, "ada"), room.qpole("grade")
    assert room.scores() == {"ada": "6"}
