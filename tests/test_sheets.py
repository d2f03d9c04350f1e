import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qpole.classroom.dates import in_utc
from qpole.classroom.roster import read_roster
from qpole.classroom.standings import Person
from qpole.errors import Refusal
from tests.classes import LESSON, notebook, zipped

names = (
    st.text(st.sampled_from("aZéß山Иع,;'\"=- "), min_size=1, max_size=8).map(str.strip).filter(bool)
)


@given(
    people=st.lists(st.tuples(names, names), min_size=1, max_size=4),
    header=st.sampled_from(
        [
            ("id", "first_name", "last_name"),
            ("ID", "First_Name", "SURNAME"),
            (" Student ID", "Given name", "Last Name "),
        ]
    ),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    above=st.sampled_from([[], [["Class list, spring"], []], [["", "", ""]]]),
)
def test_a_roster_reads_the_same_however_it_was_saved(
    tmp_path_factory, people, header, separator, encoding, ending, above
):
    text = io.StringIO()
    rows = [[f"00{n}", *name] for n, name in enumerate(people)]
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
        [*above, header, [], *rows, ["", ""]]
    )
    path = tmp_path_factory.getbasetemp() / "roster.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert read_roster(path) == [Person(*row) for row in rows]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,name\n1,Jos\xe9\n", "CSV UTF-8"),
        (b"name,grade\nAda,1\n", "an ID or an Email column"),
        (b"id,name\n1,Ada\n1,Bo\n", "line 3"),
        (b"id,name\n1,Ada\n,Bo\n", "no ID"),
        (b"Student,ID,Section\nBo,,A\nAda,1,A\n", "no ID"),
        (b"id,name\n../x,Ada\n", "cannot be an ID"),
        (b"id,name\n1.2E+11,Ada\n", "rounded"),
        (b"id,name\n1,King, Ada\n", "more values than columns"),
        (b'id,name\n1,"Ada\n2,Bo\n', "quote"),
        (b"id,name\n", "no students"),
    ],
)
def test_a_roster_that_could_be_misread_is_refused(tmp_path, content, cause):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        read_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-15 15:05",
        "2027-02-15T16:05:00+01:00",
        "15/02/2027 15:05",
        "2/15/2027 3:05 pm",
        "Monday, 15 February 2027, 3:05 PM",
        "2027/02/15 15:05 UTC",
    ],
)
def test_dates_as_people_write_them(text):
    assert in_utc(text, UTC, "due") == datetime(2027, 2, 15, 15, 5)


@pytest.mark.parametrize("text", ["03/04/2027", "15 February", "2027-02-15 15:05 IST", "soon"])
def test_an_ambiguous_date_is_refused(text):
    with pytest.raises(Refusal, match="due"):
        in_utc(text, UTC, "due")


def rows_of(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


HANDED_IN = [notebook(), notebook(question_rows="Words"), b""]


def test_canvas_gets_only_final_scores_on_its_own_scale(room):
    (room.root / "canvas.csv").write_text(
        "Student,ID,SIS User ID,Section,Essay (1),02 Discretize (2),Current Score\n"
        ",,,,,Manual Posting,\n    Points Possible,,,,5.00,18.00,(read only)\n"
        '"=1+1, Ada",1,s1,A,4.00,,80\n"山田, 太郎",2,s2,A,,,\n'
        '"C, C",3,s3,A,,EX,\n"D, D",4,s4,A,-1,,\n',
        "utf-8",
    )
    room.qpole("roster", "canvas.csv")
    files = {f"x_{n}_9_a.ipynb": content for n, content in enumerate(HANDED_IN, 1)}
    room.qpole("collect", LESSON, zipped(room.root / "in.zip", files)), room.qpole("grade")
    assert "scaled" in room.qpole("export", "--into", "canvas.csv")
    expected = rows_of(room.root / "canvas.csv")
    expected[2][0], expected[3][0], expected[3][5] = "Points Possible", "'=1+1, Ada", "12"
    assert rows_of(room.root / "upload.csv") == expected
    plain = room.exported()
    assert [(row["status"], row["score"]) for row in plain.values()] == [
        ("graded", "6"),
        ("awaiting manual marks", ""),
        ("not graded", ""),
        ("not submitted", ""),
    ]
    assert (plain["1"]["last_name"], plain["2"]["last_name"]) == ("'=1+1", "山田")
    room.edit("canvas.csv", "4.00,,80", "4.00,EX,80")
    assert "1 is graded; the sheet's EX stays" in room.qpole("export", "--into", "canvas.csv")
    room.edit("canvas.csv", "4.00,EX,80", "4.00,,80")
    room.edit("canvas.csv", "02 Discretize", "Homework")
    assert "--column" in room.qpole("export", "--into", "canvas.csv", status=2)
    room.qpole("export", "--into", "canvas.csv", "--column", "homework")
    assert rows_of(room.root / "upload.csv")[3][5] == "12"


def test_a_translated_moodle_worksheet_is_filled_in(room):
    (room.root / "moodle.csv").write_text(
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\n"
        + "".join(f"Teilnehmer/in{n};Name {n};Abgegeben;;10,00;-\n" for n in (1, 2, 3, 4)),
        "utf-8",
    )
    files = {f"Name {n}_{n}_assignsubmission_file/a.ipynb": c for n, c in enumerate(HANDED_IN, 1)}
    room.qpole("collect", LESSON, zipped(room.root / "in.zip", files)), room.qpole("grade")
    room.qpole("export", LESSON, "--into", "moodle.csv")
    expected = rows_of(room.root / "moodle.csv", ";")
    expected[1][3] = "6,67"
    assert rows_of(room.root / "upload.csv", ";") == expected
    room.submit("ada", notebook("03_q_update"), "03_q_update")
    assert "No row" in room.qpole("export", "03", "--into", "moodle.csv", status=2)
