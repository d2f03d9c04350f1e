import zipfile

import pytest

from qpole.classroom import delivery
from tests.classes import FULL, LESSON, as_bytes, notebook, wrong, zipped

GOOD, POOR = notebook(), notebook(bins=wrong("bins.ends-kept"))


def collect(room, files, *options, status=0):
    return room.qpole(
        "collect", LESSON, zipped(room.root.parent / "in.zip", files), *options, status=status
    )


def scores(room):
    room.qpole("grade")
    return {student: row["score"] for student, row in room.exported().items()}


def kept(room):
    return [path.read_bytes() for path in room.root.glob("attempts/**/*.ipynb")]


def test_a_canvas_zip_with_every_file_accounted_for(room):
    room.edit("nbgrader_config.py", "# c.LateSub", "c.LateSub")
    files = {
        "kingada_11_501_02_discretize.ipynb": POOR,
        "kingada_11_777_02_discretize-1.ipynb": GOOD,
        "kingada_11_778_timestamp.txt": "1999-01-01",
        "山田太郎_LATE_12_502_my_work (1).ipynb": GOOD,
        "onlytext_13_text.html": "<p>See my link</p>",
        "__MACOSX/._junk": "",
        "notes.txt": "whose?",
    }
    said = collect(room, files)
    assert "7 files from 3 students" in said and "notes.txt: not taken" in said
    log = (room.root / "collected.log").read_text("utf-8")
    assert all(f"{name} -> " in log for name in files)
    assert scores(room) == {"11": "6", "12": "0", "13": ""} and room.points("12") == FULL
    assert kept(room) == [as_bytes(POOR)]
    assert not (room.root / f"submitted/11/{LESSON}/timestamp.txt").exists()


def test_no_attempt_is_lost_and_an_old_zip_does_not_undo_a_new_one(room):
    first, second = {"a_1_10_x.ipynb": GOOD}, {"a_1_20_x.ipynb": POOR}
    collect(room, first)
    assert "1 unchanged" in collect(room, first) and kept(room) == []
    assert "1 resubmitted" in collect(room, second) and kept(room) == [as_bytes(GOOD)]
    assert "earlier attempt" in collect(room, first)
    assert scores(room) == {"1": "4"}


@pytest.mark.parametrize(
    "joint", ["_assignsubmission_file/", "_assignsubmission_file_/", "_assignsubmission_file_"]
)
def test_a_moodle_zip_is_matched_to_the_roster_by_name(room, joint):
    (room.root / "class.csv").write_text("ID,First name,Last name\nzoe,Zoë,van Dijk\n", "utf-8")
    room.qpole("roster", "class.csv")
    collect(
        room, {f"Zoe\u0308 van Dijk_71{joint}x.ipynb": GOOD, f"Иван Петров_72{joint}x.ipynb": POOR}
    )
    assert scores(room) == {"zoe": "6", "иван_петров": "4"}


def test_moodle_namesakes_stay_apart_and_the_worksheet_tells_who_and_when(room):
    (room.root / "class.csv").write_text(
        "id,name,email\nw1,Wei Li,a@x.example\nw2,Wei Li,b@x.example\n"
    )
    (room.root / "sheet.csv").write_text(
        "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (submission)\n"
        'Participant 5,Wei Li,b@x.example,,9.00,"Monday, 15 February 2027, 3:05 PM"\n'
        "Participant 6,Wei Li,a@x.example,,9.00,-\n"
    )
    room.qpole("roster", "class.csv"), room.setting("due", f"{LESSON} = 2027-02-15 15:00:00")
    files = {
        "Wei Li_5_assignsubmission_file/x.ipynb": GOOD,
        "Wei Li_6_assignsubmission_file/x.ipynb": POOR,
    }
    assert "--sheet" in collect(room, files)
    collect(room, files, "--sheet", "sheet.csv")
    assert scores(room) == {"w1": "4", "w2": "6", "wei_li-5": "", "wei_li-6": ""}
    other = {"Wei Li_9_assignsubmission_file/x.ipynb": GOOD}
    assert "not the worksheet" in collect(room, other, "--sheet", "sheet.csv", status=2)
    assert "late by 0:05:00" in room.exported()["w2"]["note"]


def test_moodle_namesakes_without_a_worksheet_are_not_merged(room):
    said = collect(room, {f"Wei Li_{n}_assignsubmission_file/x.ipynb": GOOD for n in (5, 6)})
    assert "several students" in said and scores(room) == {"wei_li-5": "6", "wei_li-6": "6"}


def test_a_plain_folder_in_any_of_the_usual_layouts(room, tmp_path):
    files = {
        "ada.ipynb": GOOD,
        f"bo_2027_{LESSON} (1).ipynb": POOR,
        "cy/hw_2027_1_final.ipynb": GOOD,
        "cy/.ipynb_checkpoints/work-checkpoint.ipynb": POOR,
        f"di/{LESSON}/{LESSON}.ipynb": POOR,
        "di/03_q_update/03_q_update.ipynb": notebook("03_q_update"),
    }
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(as_bytes(content))
    room.qpole("collect", "2", tmp_path / "in")
    assert scores(room) == {"ada": "6", "bo_2027": "4", "cy": "6", "di": "4"}
    assert "4 unchanged" in collect(room, {f"class/{name}": c for name, c in files.items()})


def test_entries_that_escape_or_pass_a_limit_are_refused_and_the_rest_taken(room, monkeypatch):
    monkeypatch.setattr(delivery, "MAX_BYTES", 100_000)
    link = zipfile.ZipInfo("c_3_3_x.ipynb")
    link.external_attr = 0o120777 << 16
    files = {
        "../out.ipynb": GOOD,
        "/abs.ipynb": GOOD,
        "a\\..\\..\\b.ipynb": GOOD,
        link: "/somewhere",
    }
    said = collect(room, files | {"a_1_1_x.ipynb": GOOD, "b_2_2_x.ipynb": " " * 200_000}, status=1)
    assert said.count("REFUSED") == 5
    assert scores(room) == {"1": "6", "2": "", "3": ""} and "larger" in room.exported()["2"]["note"]
    assert not list(room.root.parent.rglob("out.ipynb"))


def test_a_good_file_can_be_collected_again_after_a_damaged_one(room):
    for content, score in ((GOOD, "6"), ("{", ""), (GOOD, "6")):
        collect(room, {"submissions/ada.ipynb": content})
        assert scores(room) == {"ada": score}


def test_a_cut_off_zip_is_refused(room, tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    assert "cut off" in room.qpole("collect", LESSON, tmp_path / "cut.zip", status=2)
