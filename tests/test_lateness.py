"""A late penalty that depends on a time which the LMS did not give is never guessed."""

import shutil

import pytest

from tests.classes import LESSON
from tests.downloads import (
    GOOD,
    POOR,
    WRITTEN,
    collect,
    export,
    late_is_zero,
    roster,
    scores,
    uploaded,
)
from tests.marking import imported, marks_for, page_data
from tests.test_moodle import sent, worksheet

PAST, FUTURE = "2020-02-15 15:00:00", "2999-02-15 15:00:00"
SHEET = "Student,ID,Section,02_discretize (3)\nPoints Possible,,,9\nAda,1,A,\nBo,2,A,\n"


def a_point_a_day(room):
    (room.root / "daily.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Daily(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return 1 + seconds // 86400\n"
    )
    line = "c.AssignLatePenalties.plugin_class = 'daily.Daily'"
    room.edit("nbgrader_config.py", "# Late", f"{line}\n# Late")


@pytest.mark.parametrize("due", [PAST, FUTURE, None])
def test_canvass_mark_is_not_enough_for_a_penalty_by_the_day(room, due):
    a_point_a_day(room)
    if due:
        room.setting("due", f"{LESSON} = {due}")
    collect(room, {"ada_LATE_1_51_a.ipynb": GOOD, "bo_2_52_a.ipynb": GOOD})
    assert f"submitted/1/{LESSON}/timestamp.txt" in room.qpole("grade")
    row = room.exported()["1"]
    assert (row["status"], row["score"], row["late_penalty"]) == ("lateness unknown", "", "")
    assert "not by how much" in export(room, SHEET) and uploaded(room)[1:] == [
        ["Bo", "2", "A", "6"]
    ]


def test_it_can_be_marked_meanwhile_and_the_time_settles_it(room):
    a_point_a_day(room), room.setting("due", f"{LESSON} = {PAST}")
    files = {"ada_LATE_1_51_a.ipynb": WRITTEN}
    collect(room, files), room.qpole("grade"), room.qpole("mark", "02")
    imported(room, marks_for(page_data(room), "Words", [1, 2])), room.qpole("feedback")
    assert "8 of 9 points so far. </strong> It is not known yet" in room.feedback("1")
    room.submit("1", "2020-02-17 16:00 UTC", name="timestamp.txt")
    collect(room, files)
    assert scores(room) == {"1": "5"}


@pytest.mark.parametrize(("until", "score"), [("2020-02-16", ""), ("2999-01-01", "6")])
def test_an_extension_is_surely_met_only_if_the_work_was_collected_within_it(room, until, score):
    room.setting("extensions", f"{LESSON}.1 = {until}")
    collect(room, {"ada_LATE_1_51_a.ipynb": GOOD})
    assert scores(room) == {"1": "6"}  # lateness costs nothing yet
    late_is_zero(room, PAST)
    assert room.scores() == {"1": score}


def test_an_attempt_that_was_on_time_stays_so_when_it_is_copied_back(room):
    late_is_zero(room, PAST)
    collect(room, {"ada_1_51_a.ipynb": POOR}), collect(room, {"ada_LATE_1_52_a.ipynb": GOOD})
    assert scores(room) == {"1": "0"}
    here = room.root / "submitted/1" / LESSON
    shutil.copytree(room.root / "attempts/1" / LESSON / "1", here, dirs_exist_ok=True)
    assert scores(room) == {"1": "4"}


@pytest.mark.parametrize(("due", "score"), [(PAST, ""), (FUTURE, "6")])
def test_moodles_zip_alone_shows_work_to_be_on_time_only_before_the_deadline(room, due, score):
    late_is_zero(room, due)
    collect(room, sent({5: GOOD}))
    assert scores(room) == {"ada_king": score}
    assert ("--sheet" in room.exported()["ada_king"]["note"]) == (not score)
    collect(room, sent({5: GOOD}), worksheet(time={5: "2020-02-15 14:00"}))
    assert scores(room) == {"ada_king": "6"}


@pytest.mark.parametrize("download", ["canvas", "moodle"])
def test_a_file_that_is_sent_again_by_mail_is_as_late_as_the_one_it_replaces(room, download):
    late_is_zero(room, PAST), roster(room, "id,name,email\nada,Ada King,a@x.example\n")
    if download == "canvas":
        collect(room, {"kingada_LATE_1_51_a.ipynb": "{"})
    else:
        collect(room, sent({5: "{"}), worksheet())
    assert "as late as" in collect(room, {"ada.ipynb": GOOD})
    assert "1 unchanged" in collect(room, {"ada.ipynb": GOOD}) and scores(room) == {"ada": "0"}


@pytest.mark.parametrize("written", ["ad_JO", "'AD\\jo'", "'J@x.example'"])
def test_an_extension_finds_its_student_however_they_are_written(room, written):
    late_is_zero(room, PAST), roster(room, "id,email\nAD\\jo,j@x.example\n")
    room.setting("extensions", f"{LESSON}.{written} = 2020-03-01\n{LESSON}.joe = 2020-03-01")
    said = collect(room, {"AD_jo/a.ipynb": GOOD, "AD_jo/timestamp.txt": "2020-02-20 10:00 UTC"})
    assert said.count("no student has the ID") == 1 and "the ID joe" in said
    assert scores(room) == {"AD\\jo": "6"}


def test_setting_the_time_zone_after_collecting_makes_nobody_late(room):
    late_is_zero(room, PAST)
    files = sent({5: GOOD, 6: GOOD})
    sheet = worksheet(time={5: "2020-02-15 14:30", 6: "2020-02-14 09:00"})
    collect(room, files, sheet), room.edit("qpole.toml", '"UTC"', '"Europe/Paris"')
    assert scores(room) == {"ada_king": "", "bo_chen": "6"}
    collect(room, files, sheet)
    assert scores(room) == {"ada_king": "6", "bo_chen": "6"}
