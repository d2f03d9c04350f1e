"""Marking by question: what goes into a page, and what happens to the marks that come back."""

import csv
import json
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qpole.classroom import synthetic
from qpole.classroom.marking.guides import guide_in
from qpole.classroom.setup import init
from qpole.grader.notebook import read_notebook
from tests.classes import LESSON, ClassRoom, nbgrader_cell, notebook, stripped, with_cell, zipped
from tests.interruptions import interrupted, needs_fork
from tests.kit import CURRICULUM
from tests.marking import answer_with, imported, mark_of, marks_for, page_data, saved

ANSWERS = {"ada": "Few visits.", "bob": "Few  visits.\n", "cyd": "Memory.", "dee": "Signs only."}


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("written") / "course"
    init(root, ["02"])
    room = ClassRoom(root)
    (root / "class.csv").write_text("id,last name\n" + "".join(f"{s},Zz{s}\n" for s in ANSWERS))
    room.qpole("roster", "class.csv")
    for student, text in ANSWERS.items():
        room.submit(student, notebook(question_rows=text))
    room.submit("empty", notebook())
    room.qpole("grade"), room.qpole("mark", "02")
    return root


@pytest.fixture
def course(graded_course, tmp_path):
    return ClassRoom(shutil.copytree(graded_course, tmp_path / "course"))


@pytest.fixture
def page(course):
    return page_data(course)


def rows_of(room, name):
    with (room.root / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("lesson", CURRICULUM.lessons.values(), ids=CURRICULUM.lessons)
def test_every_guide_in_the_kit_is_a_rubric_worth_its_question(lesson):
    questions = [c for c in read_notebook(lesson.solution).cells if c.id.startswith("question-")]
    assert questions
    for cell in questions:
        guide = guide_in(cell.source)
        assert guide.total == cell.nbgrader["points"] and len(guide.rubric) > 1
        assert guide.model_answer and "Marking guide" not in guide.model_answer


@pytest.mark.parametrize(
    "guide",
    [
        "**Marking guide**\n\n- 1 point: says a.\n- 0.5 points: says\n  b.",
        "*Marking guide: 1 point for says a. Half a point for says\nb.*",
        "*Marking guide:*\n\n- *1 point: says a.*\n- *0.5 points: says b.*",
        "## Rubric\n1. says a. (1 pt)\n2. says b. (0,5 pts)",
        "MARKING SCHEME:\n* [1 mark] says a.\n* **½ mark** - says b.",
        "=== BEGIN MARK SCHEME ===\n- 1 pt: says a.\n- .5 pt: says b.\n=== END MARK SCHEME ===",
    ],
)
def test_a_guide_is_read_however_it_is_typed(guide):
    read = guide_in(f"The model.\n\n{guide}")
    assert [(item.points, item.text) for item in read.rubric] == [(1, "says a."), (0.5, "says b.")]
    assert (read.model_answer, read.notes) == ("The model.", "")


@pytest.mark.parametrize(
    ("guide", "items"),
    [
        ("1 point each. The first needs working.", ["answers part 1.", "answers part 2."]),
        (
            "1 point each for any two of: a; b; c.",
            [f"any two of: a; b; c ({n} of 2)." for n in "12"],
        ),
        (
            "mark the reasoning. 1 point for seeds.\n1 point each for two changes.",
            ["seeds.", "two changes (1 of 2).", "two changes (2 of 2)."],
        ),
    ],
)
def test_the_guides_of_format_1_give_ticks_and_keep_their_advice(guide, items):
    read = guide_in(f"1. One.\n2. Two.\n\n*Marking guide: {guide}*")
    assert [(item.points, item.text) for item in read.rubric] == [(1, text) for text in items]
    assert read.notes.startswith(guide[:19])


@pytest.mark.parametrize("guide", ["1 point each for good reasons.", "1 point each.", "Be kind."])
def test_a_guide_that_does_not_say_how_many_items_stays_whole_as_a_note(guide):
    read = guide_in(f"Model.\n\nMarking guide: {guide}")
    assert not read.rubric and read.notes == guide


@given(st.text("-*_ \n1.5ptoinMarkgude:()", max_size=80))
def test_no_guide_spills_into_the_model_answer(text):
    assert guide_in(f"Model.\n\nMarking guide: {text}").model_answer == "Model."


def test_identical_answers_are_marked_once_and_names_are_hidden(course, page):
    [question] = page["questions"]
    assert sorted(len(answer["who"]) for answer in question["answers"]) == [1, 1, 2]
    assert "A friend" in question["prompt"] and "With 30 bins" in question["model"]
    file = course.root / "marking" / LESSON / f"{LESSON}.html"
    assert not re.search(r"\b(Zz\w+|ada|bob|cyd|dee)\b", file.read_text("utf-8"))
    assert (course.root / ".qpole/secret").read_text() not in file.read_text("utf-8")
    assert "2 marks imported" in imported(course, marks_for(page, "Few", [1, 3], comment="**Yes**"))
    assert mark_of(course, "ada") == mark_of(course, "bob") == (2, "**Yes**")
    assert course.scores() == {"ada": "8", "bob": "8", "cyd": "", "dee": "", "empty": "6"}
    listed = {row["student"]: row for row in course.formgrader().get_submissions(LESSON)}
    assert listed["ada"]["score"] == 8 and not listed["ada"]["needs_manual_grade"]
    course.qpole("mark", "02", "--names")
    _, answer = answer_with(page_data(course), "Few")
    assert answer["names"] == ["Zzada (ada)", "Zzbob (bob)"] and answer["by"] == "Ana"
    assert answer["was"]["score"] == 2 and len(answer["ticks"]) == 2


@pytest.mark.parametrize(
    ("markers", "files"), [(["2"], ["1", "2"]), (["Ana Li,", "../Bé"], ["Ana-Li", "Bé"])]
)
def test_the_work_is_split_with_no_overlap(course, page, markers, files):
    course.qpole("mark", "02", "--markers", *markers)
    names = [f"{LESSON}-{name}" for name in files]
    assert sorted(path.stem for path in course.root.glob("marking/*/*")) == names
    shares = [page_data(course, name)["questions"][0]["answers"] for name in names]
    assert list(map(len, shares)) == [2, 1]
    assert shares[0] + shares[1] == page["questions"][0]["answers"]


@pytest.mark.parametrize("markers", [["0"], ["9" * 30], ["Ana", "ana"]])
def test_unclear_markers_are_refused(course, markers):
    assert "arkers" in course.qpole("mark", "02", "--markers", *markers, status=2)
    assert page_data(course)


def test_a_mark_on_a_changed_answer_is_reported_and_not_applied(course, page):
    marks = marks_for(page, "Few", [1])
    course.submit("bob", notebook(question_rows="Second thoughts."))
    assert "bob: Ana's 1 of 3: the work is not graded now" in imported(course, marks, status=1)
    course.qpole("grade")
    assert "bob: Ana's 1 of 3: the answer has changed" in imported(course, marks, status=1)
    assert (mark_of(course, "ada"), mark_of(course, "bob")) == ((1, None), (None, None))
    course.qpole("mark", "02")
    imported(course, marks, marks_for(page_data(course), "Second thoughts", [1, 2]))
    assert mark_of(course, "bob") == (2, None)


def test_marks_and_their_log_follow_anonymous_work_to_its_student(room, tmp_path):
    def collect(*senders):
        texts = zip(senders, ("First.", "Second."))
        files = {f"{who}_a.ipynb": notebook(question_rows=text) for who, text in texts}
        room.qpole("collect", "02", zipped(tmp_path / "canvas.zip", files)), room.qpole("grade")

    collect("anon_aB3dE_51", "anon_cD4eF_52"), room.qpole("mark", "02")
    imported(room, marks_for(page_data(room), "First.", [1]))
    collect("ada_1001_51", "bo_1002_52")
    imported(room, marks_for(page_data(room), "Second.", [1, 2])), room.qpole("log")
    logged = {row["student_id"]: row["score"] for row in rows_of(room, "marks-log.csv")}
    assert logged == {"1001": "1", "1002": "2"} and mark_of(room, "1002") == (2, None)


def test_conflicts_are_reported_until_someone_settles_them(course, page):
    ana, ben = marks_for(page, "Memory", [1]), marks_for(page, "Memory", [1, 2], by="Ben")
    said = imported(course, ana, ben, marks_for(page, "Signs", [2]), status=1)
    assert "Ana's 1 of 3 and Ben's 2 of 3: in conflict with each other" in said
    assert (mark_of(course, "cyd"), mark_of(course, "dee")) == ((None, None), (1, None))
    imported(course, ana)
    assert "the gradebook's 1 of 3, by Ana" in imported(course, ben, status=1)
    assert "kept in .qpole/backups" in imported(course, ben, options=["--overwrite"])
    assert "0 marks imported, 1 already known" in imported(course, ana, ben)
    assert mark_of(course, "cyd") == (2, None)


def test_what_was_set_in_formgrader_is_never_replaced_silently(course, page):
    course.mark_by_hand("cyd", "question-rows", 3)
    course.mark_by_hand("dee", "question-rows", None, "See me.")
    assert "gradebook's 3 of 3" in imported(course, marks_for(page, "Memory", [1]), status=1)
    other_words = marks_for(page, "Signs", [1], comment="Fine.")
    assert "gradebook's comment" in imported(course, other_words, status=1)
    imported(course, marks_for(page, "Signs", [1]))
    assert (mark_of(course, "cyd"), mark_of(course, "dee")) == ((3, None), (1, "See me."))


def test_a_marker_corrects_their_own_mark_and_an_old_file_undoes_nothing(course, page):
    first, second = marks_for(page, "Memory", [1], comment="No."), marks_for(page, "Memory", [1, 2])
    imported(course, first), imported(course, second), imported(course, first)
    assert mark_of(course, "cyd") == (2, None)
    course.mark_by_hand("cyd", "question-rows", 0)
    imported(course, second)
    assert "conflict" in imported(course, marks_for(page, "Memory", [1, 2, 3]), status=1)
    course.qpole("mark", "02")
    imported(course, marks_for(page_data(course), "Memory", [3]))
    course.qpole("log")
    log = rows_of(course, "marks-log.csv")
    assert [(row["by"], row["score"]) for row in log] == [("Ana", "1"), ("Ana", "2"), ("Ana", "1")]
    assert log[0]["time"].startswith("2027-03-01") and log[0]["comment"] == "No."


def test_a_mark_keeps_its_share_if_the_points_change_meanwhile(course, page):
    course.setting("points", "question-rows = 6")
    imported(course, marks_for(page, "Memory", [1, 2]))
    assert mark_of(course, "cyd") == (4, None)
    course.qpole("mark", "02"), course.qpole("feedback")
    assert [item["points"] for item in page_data(course)["questions"][0]["rubric"]] == [2, 2, 2]
    assert course.feedback("cyd").count("✓ Earned") == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:-9], "is cut off"),
        (lambda text: "<!doctype html>", 'from the button "Save marks"'),
        (lambda text: "[" * 100_000, "not a file of marks"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer version"),
        (lambda text: text.replace('"course": "', '"course": "x'), "another course"),
        (lambda text: text.replace('"score": 1.0', '"score": 4'), "above its maximum"),
        (lambda text: text.replace('"score": 1.0', '"score": NaN'), "is damaged"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_imported(course, page, change, cause):
    good, bad = saved(course, marks_for(page, "Signs", [1]), marks_for(page, "Memory", [1]))
    bad.write_text(change(bad.read_text()))
    assert cause in course.qpole("import-marks", good, bad, status=2)
    assert mark_of(course, "dee") == (None, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_folder_of_files_that_an_editor_saved_again_is_read(course, page, encoding):
    text = json.dumps(marks_for(page, "Memory", [1], comment="Très bien"), ensure_ascii=False)
    (course.root / "mail").mkdir()
    (course.root / "mail" / "MARKS (1).JSON").write_text(text, encoding)
    course.qpole("import-marks", "mail")
    assert mark_of(course, "cyd") == (1, "Très bien")


@needs_fork
@pytest.mark.parametrize("step", [0, 2, 4])
def test_an_import_that_is_killed_is_all_or_nothing(course, page, step):
    files = saved(course, marks_for(page, "Few", [1]), marks_for(page, "Memory", [1]))
    interrupted(course, step, "kill", "import-marks", *map(str, files))
    assert len({mark_of(course, student) for student in ("ada", "bob", "cyd")}) == 1
    course.qpole("import-marks", *files), course.qpole("log")
    assert len(rows_of(course, "marks-log.csv")) == 3


def test_the_export_gives_marks_by_question(course, page):
    imported(course, marks_for(page, "Memory", [1], comment="=1+1"))
    course.qpole("export", "--by-question")
    rows = {(row["student_id"], row["question"]): row for row in rows_of(course, "grades.csv")}
    marked, waiting = rows["cyd", "question-rows"], rows["dee", "question-rows"]
    assert (marked["score"], marked["marked_by"], marked["comment"]) == ("1", "Ana", "'=1+1")
    assert "too few visits" in marked["rubric_earned"] and waiting["score"] == ""
    assert rows["dee", "check-bins"]["score"] == "2" and len(rows) == 5 * 4


def test_an_answer_comes_with_its_figure_wherever_it_was_written(course):
    book = next(synthetic.class_work(LESSON, 1))
    with_cell(book, "Typed under the question instead.", "question-rows", "markdown")
    course.submit("ada", book)
    lost = stripped(notebook())
    lost["cells"].insert(0, {"cell_type": "markdown", "source": "At the top.", "metadata": {}})
    course.submit("bob", lost)
    course.submit("cyd", b"{")
    course.qpole("grade")
    assert "not graded: cyd" in course.qpole("mark", "02")
    data = page_data(course)
    _, answer = answer_with(data, "Typed under")
    assert any("rows" in data["exhibits"][name] for name in answer["exhibits"])
    assert "wrote elsewhere" in answer_with(data, "At the top.")[1]["flags"][0]


def test_an_instructors_own_questions_are_marked_too(course):
    guide = "Secret model.\n\nRubric:\n- 2 points: says one.\n- 2 points: says two."
    with course.source() as book:
        book.cells += [
            nbgrader_cell("why", guide, "written", 3, "markdown"),
            nbgrader_cell("plot", "Words.", "written", 2, "markdown"),
            nbgrader_cell("tidy", "Be tidy.", "task", 1, "markdown"),
        ]
    course.qpole("report")
    course.submit("ada", course.filled_in(why="Because.", plot="Here."))
    course.qpole("grade")
    said = course.qpole("mark", "02")
    assert "why: its rubric adds up to 4 points, and the question has 3" in said
    assert "plot: it has no marking guide" in said and "tasks in formgrader: tidy" in said
    data = page_data(course)
    imported(course, marks_for(data, "Because.", [1]), marks_for(data, "Here.", score=1.5))
    assert [mark_of(course, "ada", name)[0] for name in ("why", "plot")] == [2, 1.5]
    course.qpole("feedback")
    feedback = course.feedback("ada")
    assert "says one" in feedback and "says two" not in feedback and "Secret" not in feedback


@settings(max_examples=12)
@given(
    st.lists(
        st.tuples(st.sampled_from(["Ana", "Ben", "formgrader"]), st.integers(0, 3)), max_size=5
    )
)
def test_only_its_own_marker_changes_a_mark_in_silence(graded_course, tmp_path_factory, events):
    course = ClassRoom(shutil.copytree(graded_course, tmp_path_factory.mktemp("any") / "course"))
    page, score, theirs = page_data(course), None, {}
    for marker, given_score in events:
        if marker == "formgrader":
            course.mark_by_hand("cyd", "question-rows", score := given_score)
            continue
        is_taken = score in (None, given_score, theirs.get(marker))
        marks = marks_for(page, "Memory", by=marker, score=given_score)
        imported(course, marks, status=0 if is_taken else 1)
        if is_taken and score in (None, theirs.get(marker)):
            theirs[marker] = given_score
        score = given_score if is_taken else score
        assert mark_of(course, "cyd")[0] == score
