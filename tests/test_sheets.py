import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qpole.classroom.collecting.roster import read_roster
from qpole.classroom.dates import in_utc
from qpole.classroom.exporting.targets import choose_targets
from qpole.classroom.gradebook.standings import Person
from qpole.classroom.lms import read_grade_sheet
from qpole.classroom.lms.times import read_time
from qpole.errors import UserError
from tests.downloads import GOOD, collect, receipts, roster, saved, students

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
    assert [line.person for line in read_roster(path)] == [Person(*row) for row in rows]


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
        (b"id,name\nAD\\jo,Jo\nAD_jo,Jo\n", "line 3"),
    ],
)
def test_a_roster_that_could_be_misread_is_refused(tmp_path, content, cause):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(UserError, match=cause):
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
    with pytest.raises(UserError, match="due"):
        in_utc(text, UTC, "due")


@pytest.mark.parametrize(
    "text",
    [
        "Monday, 15 March 2027, 3:05 PM",
        "Monday, March 15, 2027, 3:05\u202fPM",
        "Mar 15, 2027 3:05 p.m.",
        "Montag, 15. März 2027, 15:05",
        "lundi 15 mars 2027, 15:05",
        "lunes, 15 de marzo de 2027, 15:05",
        "segunda-feira, 15 mar. 2027, 15:05",
        "понедельник, 15 марта 2027, 15:05",
        "2027年 03月 15日(月曜日) 15:05",
        "15/03/2027 15:05",
    ],
)
def test_times_as_an_lms_writes_them(text):
    assert read_time(text, UTC, "time") == datetime(2027, 3, 15, 15, 5)


def test_a_month_that_differs_between_languages_is_refused():
    with pytest.raises(UserError, match="cannot be read"):
        read_time("15 listopada 2027, 15:05", UTC, "time")  # November, or October in Croatian


@pytest.mark.parametrize(
    ("lesson", "titles", "expected"),
    [
        ("02_discretize", ["Quiz on 02_discretize", "02_discretize (9 points)"], 1),
        ("02_discretize", ["02_discretize (resit)", "2. Discretize"], 1),
        ("02_discretize", ["Homework 2: 02 Discretize"], 0),
        ("02_discretize", ["Quiz on 02_discretize"], None),
        ("02_discretize", ["Lab: 02_discretize", "Homework: 02_discretize"], None),
        ("ps1", ["PS10", "PS 1", "PS1.2"], 1),
        ("ps1", ["PS10"], None),
    ],
)
def test_a_column_is_chosen_only_if_it_is_clearly_the_assignments(
    tmp_path, lesson, titles, expected
):
    headings = ",".join(f"{title} ({number})" for number, title in enumerate(titles, 700))
    (tmp_path / "sheet.csv").write_text(f"Student,ID,Section,{headings}\nAda,1,A\n")
    _, sheet = read_grade_sheet(tmp_path / "sheet.csv")
    if expected is None:
        with pytest.raises(UserError, match="--column"):
            choose_targets(sheet, [lesson], None)
    else:
        assert choose_targets(sheet, [lesson], None)[lesson].title == titles[expected]


def test_an_id_that_cannot_name_a_folder_is_read_and_exported_as_written(room):
    assert "AD_jo" in roster(room, "id,name\nAD\\jo,=Jo Ray\nCS/27/1,Bo Chen\n")
    collect(room, {"jo.ipynb": GOOD, "CS_27_1.ipynb": GOOD})
    assert set(receipts(room)) == {"AD_jo", "CS_27_1"}
    rows = room.exported()
    assert set(rows) == {"AD\\jo", "CS/27/1"} and rows["AD\\jo"]["first_name"] == "'=Jo"


def test_a_second_roster_with_other_ids_does_not_double_the_class(room):
    roster(room, "id,name,email\nada,Ada King,a@x.example\n")
    said = roster(room, "id,name,email\n1001,Ada King,A@x.example\n1002,Bo Chen,b@x.example\n")
    assert "1001 is ada" in said and students(room) == {"ada", "1002"}


def test_zeros_that_a_spreadsheet_dropped_make_no_second_student(room):
    roster(room, "id,name\n0042,Ada King\n7,Bo Chen\n"), roster(room, "id,name\n42,Ada King\n")
    collect(room, {"42.ipynb": GOOD, "007.ipynb": GOOD})
    assert set(receipts(room)) == students(room) == {"0042", "7"}


def test_a_name_is_matched_when_one_side_has_lost_its_accents(room):
    roster(room, "id,name\njg,Jose Garcia\nzm,Zoë Müller\nle,An Lê\n")
    names = enumerate(["José García", "Zoe Muller", "An Lệ"])
    collect(room, {f"{name}_{n}_assignsubmission_file/a.ipynb": GOOD for n, name in names})
    assert set(receipts(room)) == {"jg", "zm", "an_lệ"}


def test_renumbered_rows_do_not_give_a_students_work_to_another(room):
    roster(room, "id,name\n1,Ada King\n2,Bo Chen\n"), room.submit("1", GOOD)
    renumbered = saved(room, "id,name\n1,Al New\n2,Ada King\n3,Bo Chen\n")
    assert "filed under 1" in room.qpole("roster", renumbered, status=2)
    roster(room, "id,name\n1,Ada Lovelace\n2,Bo Chen\n")
    assert room.exported()["1"]["last_name"] == "Lovelace"


@pytest.mark.parametrize("output", ["gradebook.db", "qpole.toml", "grades.xlsx", "."])
def test_an_export_is_never_written_over_another_kind_of_file(room, output):
    with pytest.raises(SystemExit):
        room.qpole("export", "-o", output)


def test_an_export_may_have_the_ending_of_blackboards_sheet(room):
    room.qpole("export", "-o", "upload.xls")
    assert "student" in (room.root / "upload.xls").read_text("utf-8-sig")


def test_a_students_row_is_not_taken_for_the_header_of_a_worksheet(tmp_path):
    rows = "Participant 1,Draft (not submitted),,9.00\nParticipant 2,-,,9.00\n"
    (tmp_path / "sheet.csv").write_text(rows)
    with pytest.raises(UserError, match="no header row"):
        read_grade_sheet(tmp_path / "sheet.csv")


def test_the_sheet_is_never_overwritten_and_must_be_of_the_same_lms(room):
    sheet = "Student,ID,Section,02_discretize (1)\nAda,1,A,\n"
    path = saved(room, sheet)
    assert "would replace" in room.qpole("export", "--into", path, "-o", path, status=2)
    files = {"Ada_1_assignsubmission_file/a.ipynb": GOOD}
    assert "sheet of Canvas's" in collect(room, files, sheet, status=2)


@pytest.mark.parametrize(
    "text",
    [
        "id,name,points\n1001.0,Ada\u00a0King,3\nTotal,,3\n",
        'sep=;\nid;name\n="1001";Ada King\n',
        "id,name\n'1001,Ada King\n",
        "```csv\nid,name\n1001,Ada King\n```\n",
        "Matrikelnummer;Vorname;Name\n1001;Ada;King\n",
        "Username,Name (preferred),Name,Year\n1001,Ada,Ada King,2027\n",
    ],
)
def test_what_programs_and_people_add_to_a_roster(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text, "utf-8")
    [line] = read_roster(tmp_path / "roster.csv")
    assert line.person == Person("1001", "Ada", "King")
