"""Points, due dates and timestamps: each has one owner, and no change loses a mark."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from qpole.classroom.dates import timestamp_in_utc
from qpole.errors import UserError
from tests.classes import FULL, LESSON, cell_of, notebook, wrong


def due(room):
    with room.gradebook() as book:
        return book.find_assignment(LESSON).duedate


def test_every_mark_returns_after_points_go_through_zero(marked):
    marked.mark_by_hand("ada", "check-bins", 1.5)
    marked.setting("points", "bins = 0\nquestion-rows = 0\ndigitize = 0")
    said = marked.qpole("report")
    assert "the points for check-bins are now 0, and were 2" in said
    assert marked.scores() == {"ada": "2", "bo": "2"}
    marked.edit("qpole.toml", "question-rows = 0", "question-rows = 1")
    assert marked.scores() == {"ada": "2.666667", "bo": ""}
    marked.edit("qpole.toml", "bins = 0\nquestion-rows = 1\ndigitize = 0", "")
    assert marked.scores() == {"ada": "7.5", "bo": ""}
    assert marked.points("ada") == FULL and marked.points("bo") == FULL | {"bins": 0}
    assert marked.qpole("report") == "Wrote report.html.\n"


def test_a_question_with_no_points_blocks_nothing_and_is_marked_once_it_has_some(room):
    room.setting("points", "question-rows = 0")
    room.submit("ada", notebook(question_rows="Words"))
    assert "to mark" not in room.qpole("grade") and room.scores() == {"ada": "6"}
    with room.gradebook() as book:
        assert not book.find_submission(LESSON, "ada").needs_manual_grade
    room.mark_by_hand("ada", "question-rows", 0)
    room.edit("qpole.toml", "question-rows = 0", "")
    assert room.exported()["ada"]["status"] == "awaiting manual marks"


def test_the_later_edit_of_points_holds_and_the_source_keeps_its_own(marked):
    source = marked.root / f"source/{LESSON}/{LESSON}.ipynb"
    before = source.read_bytes()
    marked.setting("points", f"{LESSON}.question-rows = 6")
    assert marked.scores()["ada"] == "10" and source.read_bytes() == before
    with marked.source() as book:
        cell_of(book, "question-rows").metadata.nbgrader.points = 9
    assert "are 9, as set in source/" in marked.qpole("grade")
    assert marked.scores()["ada"] == "12"
    marked.edit("qpole.toml", "question-rows = 6", "question-rows = 1.5")
    assert marked.scores()["ada"] == "7"
    marked.edit("qpole.toml", f"{LESSON}.question-rows = 1.5", "")
    assert marked.scores()["ada"] == "12"


def test_the_later_edit_of_a_due_date_holds_and_deleting_the_line_removes_it(room):
    room.late_is_zero(), room.setting("due", f"{LESSON} = 2027-02-15 12:00:00")
    room.submit("ada", notebook()), room.submit("ada", "2027-02-17 09:00 UTC", name="timestamp.txt")
    assert "due 2027-02-15 12:00:00 UTC" in room.qpole("grade") and room.scores() == {"ada": "0"}
    room.set_due_in_formgrader("2027-02-18 12:00:00 +0000")
    room.setting("points", "bins = 3")
    assert "as set in formgrader" in room.qpole("grade") and room.scores() == {"ada": "7"}
    room.edit("qpole.toml", "02-15 12", "02-16 12")
    assert "This replaces 2027-02-18" in room.qpole("report") and room.scores() == {"ada": "0"}
    room.edit("qpole.toml", f"{LESSON} = 2027-02-16 12:00:00", "")
    assert "no due date" in room.qpole("report") and due(room) is None
    assert room.scores() == {"ada": "7"}


def test_an_extension_is_a_moment_and_never_shortens_the_time(room):
    room.late_is_zero(), room.setting("due", f"{LESSON} = 2027-02-15")
    room.setting("extensions", f"{LESSON}.ada = 2027-02-17")
    room.submit("ada", notebook()), room.submit("ada", "2027-02-18 09:00 UTC", name="timestamp.txt")
    assert "ada has an extension until 2027-02-17" in room.qpole("grade")
    room.set_due_in_formgrader("2027-02-17 12:00:00 +0000")
    assert room.scores() == {"ada": "0"}
    room.set_due_in_formgrader("2027-02-19 12:00:00 +0000")
    assert room.scores() == {"ada": "6"}


def test_the_notice_of_a_cleared_mark_stays_until_the_answer_is_marked(marked):
    marked.submit("ada", notebook(question_rows="Other words"))
    for options in ([], [], ["--force"]):
        assert "question-rows: mark 2 of 3, comment 'Well put'" in marked.qpole("grade", *options)
    marked.mark_by_hand("ada", "question-rows", 1)
    assert "cleared" not in marked.qpole("grade")


def test_a_mark_returns_with_its_answer_at_todays_points(marked):
    marked.submit("ada", notebook(question_rows="Other words")), marked.qpole("grade")
    marked.setting("points", "question-rows = 6")
    marked.submit("ada", notebook(bins=wrong("bins.ends-kept"), question_rows="Words"))
    assert "cleared" not in marked.qpole("grade") and marked.scores()["ada"] == "8"
    marked.qpole("feedback")
    assert "Well put" in marked.feedback("ada")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[points]", "[points]\nbins = true", "points.bins must be a number"),
        ("[points]", "[points]\nbins = nan", "points.bins must be a number"),
        ("[due]", "[due]\n2 = 2027-01-01\n02_discretize = 2027-01-02", "in two ways"),
        ("[due]", "[due]\n2 = 9999-12-31 23:00:00-09:00", "cannot be read as a date"),
        ("[extensions]", "[extensions]\n2 = 2027-01-01", "must be a table"),
        ('"UTC"', "1", "timezone"),
        ("timezone = ", "timezone =\N{NO-BREAK SPACE}", "Use plain spaces"),
        ("unconfined = ", "unconfined = 'no' #", "true or false"),
        ("format = 1", "format = 99\nnovelty = 1", "a newer qpole"),
    ],
)
def test_a_bad_setting_changes_nothing(room, old, new, cause):
    room.edit("qpole.toml", old, new)
    assert cause in room.qpole("report", status=2) and due(room) is None


def test_an_emptied_file_does_not_remove_every_setting(room):
    room.setting("due", f"{LESSON} = 2027-02-15"), room.qpole("report")
    (room.root / "qpole.toml").write_text("")
    assert "it is empty" in room.qpole("report", status=2) and due(room)


@pytest.mark.parametrize(
    ("text", "zone", "hour"),
    [
        ("2027-07-15 14:00:00.123456 CEST", "Europe/Paris", 12),
        ("2027-07-15 14:00:00.123456 CEST", "UTC", 12),
        ("2027-07-15 14:00:00 EDT", "America/New_York", 18),
        ("2027-07-15 14:00:00 EDT", "Europe/Paris", 18),
        ("2027-01-15 14:00:00 PST", "America/Los_Angeles", 22),
        ("2027-01-15 14:00:00 PST", "America/New_York", 22),
        ("2027-01-15 14:00:00 PST", "Asia/Manila", 6),
        ("2027-01-15 14:00:00 CST", "Asia/Shanghai", 6),
        ("2027-01-15 14:00:00 CST", "America/Chicago", 20),
        ("2027-10-31 02:30:00 CEST", "Europe/Paris", 0),  # the hour that comes twice
        ("2027-10-31 02:30:00 CET", "Europe/Paris", 1),
        ("2027-01-15 14:00:00.5 +03", "Europe/Istanbul", 11),
        ("2027-01-15 14:00 UTC+1", "UTC", 13),
        ("2027-07-15 14:00:00 Europe/London", "UTC", 13),
        ("2027-01-15 14:00:00", "Europe/Paris", 14),  # as zip_collect writes it
        ("2027-01-15T14:00:00Z", "Asia/Tokyo", 14),
    ],
)
def test_a_timestamp_is_read(text, zone, hour):
    assert timestamp_in_utc(text, [ZoneInfo(zone), UTC], "timestamp.txt").hour == hour


@pytest.mark.parametrize(
    "text", ["15 Feb 2027 23:30", "2027-02-15 22:30:00 CST", "2027-02-15 22:30 XYZ", "Monday"]
)
def test_a_timestamp_that_could_be_misread_is_refused(text):
    with pytest.raises(UserError, match="timestamp.txt"):
        timestamp_in_utc(text, [ZoneInfo("Europe/Paris"), UTC], "timestamp.txt")


def test_a_bad_timestamp_holds_one_submission_and_the_exchanges_zone_is_used(room):
    room.edit("nbgrader_config.py", "# Late", 'c.Exchange.timezone = "Asia/Kolkata"\n# Late')
    for student, text in (("ada", "2027-02-15 17:30:00.0 IST"), ("bo", "Monday"), ("cy", "")):
        room.submit(student, notebook()), room.submit(student, text, name="timestamp.txt")
    said = room.qpole("grade")
    assert "bo: NOT GRADED: timestamp.txt" in said and "cy: timestamp.txt is empty" in said
    with room.gradebook() as book:
        assert book.find_submission(LESSON, "ada").timestamp == datetime(2027, 2, 15, 12)
    listed = {
        row["student"]: row["autograded"] for row in room.formgrader().get_submissions(LESSON)
    }
    assert listed == {"ada": True, "bo": False, "cy": True}
