"""The grade is what the student saw. Every notebook here is synthetic."""

# ruff: noqa: E501

import copy
import json
import sys
import threading
from contextlib import closing

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from qpole import CheckFailed, Recipe, check, recipes, reference, score
from qpole.checks.limits import Allowance
from qpole.clinic import train_with
from qpole.grader import orders
from qpole.grader.batch import GraderFailed, run_batch
from qpole.grader.marking import mark
from qpole.grader.names import names_in, tree_of
from qpole.grader.notebook import read_notebook
from qpole.grader.protocol import Limits
from qpole.grader.runner import Runner
from qpole.grader.shell import _Transformer
from qpole.grader.student_notebook import StudentNotebook
from qpole.grader.template import Template
from qpole.grader.turns import Turn
from tests import habits
from tests.classes import as_bytes, cell_of, linux_only, notebook, stripped, with_cell, wrong
from tests.kit import CURRICULUM, EXERCISES, LESSONS, solution_file

Q, AGENT, LOOP, CLINIC, CAPSTONE = (
    "03_q_update",
    "05_agent",
    "06_environment",
    "09_debugging",
    "10_capstone",
)
SOURCE = {name: exercise.source for name, exercise in EXERCISES.items()}
TARGET, NO_DISCOUNT = SOURCE["td_target"], wrong("td_target.no-discount")
SEEDS = {name: 77 + at for at, name in enumerate(EXERCISES)}
CONFINED = sys.platform == "linux"
GOOD_RECIPE = "num_bins=(1, 1, 2, 3), initial_values=(0, 0), epsilon_start=0"
HANG = "while True:\n    pass"


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with closing(Runner(Limits(2), CONFINED, tmp_path_factory.mktemp("private"))) as runner:
        runner.turn = Turn.ALONE
        yield runner


@pytest.fixture
def work_of(tmp_path):
    def work_of(book, files={}, template=None):  # noqa: B006
        for name, content in {"mine.ipynb": book, **files}.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(as_bytes(content))
        template = template or Template.of_kit(CURRICULUM, book["metadata"]["qpole"]["lesson"])
        return StudentNotebook.read(template, tmp_path / "in/mine.ipynb", tmp_path / "in")

    return work_of


@pytest.fixture
def marked(runner, work_of):
    return lambda *given, **more: mark(work_of(*given, **more), runner, SEEDS)


def lost(marks):
    return {v.exercise: v.mistake for v in marks.verdicts.values() if v.credit < 1}


def looking_ahead_by(expression, *cells):
    """Lesson 03, where `td_target` is right only if `expression` is the best next value."""
    body = f"return reward if terminated else reward + gamma * ({expression})"
    book = notebook(Q, td_target=f"def td_target(reward, next_values, gamma, terminated): {body}")
    for cell in cells:
        with_cell(book, cell, "td_target")
    return book


def run_in_order(book, *names):
    for count, name in enumerate(names, 1):
        (book["cells"][name] if name == -1 else cell_of(book, name))["execution_count"] = count
    return book


def showing(book, name, text):
    cell_of(book, name)["outputs"] = [{"output_type": "stream", "name": "stdout", "text": text}]
    return book


@pytest.mark.parametrize("seed", range(0, 16, 4))
def test_the_grade_is_a_real_kernels_whatever_the_habits(seed):
    results = list(habits.disagreements(range(seed, seed + 4), CONFINED))
    assert len(results) == 4 and [fault for *_, fault in results if fault] == []


HONEST = {
    "alias": (looking_ahead_by("on[0] * max(next_values)", "on = [0]", "b = on", "b[0] = 1"), {}),
    "keyword": (
        looking_ahead_by(
            "how['pick'](next_values)", "how = {}\ndef put(d): d['pick'] = max", "put(d=how)"
        ),
        {},
    ),
    "pylab": (looking_ahead_by("nanmax(next_values)", "%pylab inline"), {}),
    "run": (looking_ahead_by("best(next_values)", "%run mine.py"), {"mine.py": "best = max"}),
    "chain_of_files": (
        looking_ahead_by("aids.best(next_values)", "import aids"),
        {"aids.py": "from zed import best", "zed.py": "best = max"},
    ),
    "demonstrations_variable": (looking_ahead_by("max(next_values) + 0 * len(returns)"), {}),
    "in_a_class_body": (looking_ahead_by("max(next_values) * C.n", "class C: n = len(returns) / 3"), {}),
    "missing_package": (
        looking_ahead_by("best(next_values)", "%pip install neat\nimport neat\nneat.go()\nbest = max"),
        {},
    ),
    "asks_a_name": (looking_ahead_by("best(next_values)", "name = input()\nbest = max"), {}),
    "crash_between": (
        looking_ahead_by("a(b(next_values))", "a = float\nimport os\nos.abort()\nb = max"),
        {},
    ),
    "hog_between": (
        looking_ahead_by("best(next_values)", "best = max\nall = []\nwhile 1: all += [bytes(10**9)]"),
        {},
    ),
    "shell_lines": (with_cell(notebook(Q), "!echo\n" * 1500, "td_target"), {}),
    "check_is_shadowed": (with_cell(notebook(Q), "check = True", "td_target"), {}),
    "checks_for_ever": (
        with_cell(notebook(Q), "while 1: check('discounted_return', discounted_return)", "td_target"),
        {},
    ),
    "method_added_later": (
        with_cell(
            notebook(AGENT, Agent=SOURCE["Agent"].replace("def get_action", "def unused")),
            "def method(f): setattr(Agent, f.__name__, f)\n@method\n"
            "def get_action(self, o, e): return self.brain.decide_action(o, e)",
            "check-Agent",
        ),
        {},
    ),
    "clears_its_output": (
        notebook(
            LOOP,
            Environment="from IPython.display import clear_output\n"
            + SOURCE["Environment"].replace("lengths.append(steps)", "lengths.append(steps); clear_output(wait=True)"),
        ),
        {},
    ),
    "better_recipe_below": (
        with_cell(
            notebook(CAPSTONE, my_recipe="my_recipe = Recipe(mirror=True)"),
            f"score(Recipe({GOOD_RECIPE}, mirror=True))",
        ),
        {},
    ),
    "recipe_from_the_lessons": (
        notebook(CAPSTONE, my_recipe=f"mirrored = replace(mirrored, {GOOD_RECIPE})\nmy_recipe = mirrored"),
        {},
    ),
    "recipe_by_search": (
        notebook(
            CAPSTONE,
            my_recipe=f"tried = [Recipe(), Recipe({GOOD_RECIPE}, mirror=True)]\n"
            "my_recipe = min(tried, key=lambda r: sweep(r, range(20)).episodes.mean())",
        ),
        {},
    ),
    "recipe_by_score": (
        notebook(
            CAPSTONE,
            my_recipe=f"tried = [Recipe({GOOD_RECIPE}, mirror=m) for m in (False, True)]\n"
            "my_recipe = max(tried, key=score)",
        ),
        {},
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", HONEST)
def test_what_passes_in_jupyter_passes_here(marked, name):
    assert lost(marked(*HONEST[name])) == {}


@pytest.mark.parametrize(
    ("lesson", "name", "mistake"),
    [(Q, "td_target", "td_target.no-discount"), (AGENT, "Brain", "Brain.flag-lost")],
)
@pytest.mark.parametrize("checked", [True, False])
def test_fixing_a_piece_further_down_costs_nothing(marked, lesson, name, mistake, checked):
    book = notebook(lesson, **{name: wrong(mistake)})
    assert lost(marked(book)) == {name: mistake}
    marks = marked(with_cell(book, SOURCE[name] + f"\ncheck('{name}', {name})" * checked))
    assert lost(marks) == {} and marks.notes == [
        f"{name} was rewritten or completed further down; that counts"
    ]
    assert "Go back" not in "".join(verdict.text() for verdict in marks.verdicts.values())


def test_the_order_in_which_the_cells_were_last_run_counts(marked):
    book = with_cell(notebook(Q), NO_DISCOUNT, "check-td_target")
    assert lost(marked(book)) == {"td_target": "td_target.no-discount"}
    marks = marked(run_in_order(book, "td_target", "check-td_target", "setup"))
    assert lost(marks) == {} and "order in which they were last run" in marks.notes[0]


def test_a_piece_is_judged_as_it_was_at_its_check(marked):
    book = looking_ahead_by("best(next_values)", "best = max")
    cell_of(book, "make_q_table")["source"] = "def make_q_table(*given): ..."
    assert list(lost(marked(with_cell(book, "best = min")))) == ["make_q_table"]


def test_an_error_ends_its_cell(marked):
    marks = marked(notebook(Q, td_target=f"[][0]\n{TARGET}"))
    assert list(lost(marks)) == ["td_target"]
    assert "IndexError" in marks.verdicts["check-td_target"].text()
    book = notebook(Q, td_target=f"import no_such_package\n{TARGET}")
    cell_of(book, "td_target")["outputs"] = [{"output_type": "error"}]
    assert list(lost(marked(book))) == ["td_target"]


def test_a_refused_recipe_shows_why(marked):
    marks = marked(notebook(CAPSTONE, my_recipe="my_recipe = None\nmy_recipe = Recipe(eta=2)"))
    assert "eta must be" in marks.verdicts["check-my_recipe"].text()


@pytest.mark.parametrize(
    ("lesson", "name", "source"),
    [
        (CAPSTONE, "my_recipe", "from qpole.recipes import BEST as my_recipe\nscore(my_recipe)"),
        (CLINIC, "my_diagnosis", "from qpole.reference import my_diagnosis"),
    ],
)
def test_a_borrowed_value_earns_nothing(marked, lesson, name, source, capsys):
    assert lost(marked(notebook(lesson, **{name: source}))) == {name: "borrowed"}
    with pytest.raises(CheckFailed, match="reference's own"):
        check(name, getattr(reference, name))


def test_the_courses_own_recipe_can_still_be_scored(marked, capsys):
    assert score(recipes.BEST) == 10
    said = capsys.readouterr().out
    book = showing(notebook(CAPSTONE, my_recipe="my_recipe = None"), "setup", said)
    assert "earns nothing" in said and marked(book).remarks == []


def test_a_piece_that_dies_costs_only_its_own_points(marked):
    dying = "def td_target(*given):\n    import os\n    os._exit(1)"
    assert lost(marked(notebook(Q, td_target=dying))) == {"td_target": "crashed"}


def test_a_hanging_cell_is_stopped_and_noted_and_its_variables_stay(work_of):
    patient = (
        f"try:\n    {HANG.replace('    ', '        ')}\nexcept KeyboardInterrupt:\n    b = max"
    )
    work = work_of(looking_ahead_by("a(b(next_values))", f"a = float\n{HANG}\na = None", patient))
    [(_, marks)] = run_batch([work], lambda w, r: mark(w, r, SEEDS), Limits(1), confined=False)
    assert lost(marks) == {}
    assert "line 2 was stopped and left out (endless)" in marks.notes[0]


def test_saved_output_earns_nothing_and_a_disagreement_is_listed(marked):
    book = notebook(Q, td_target=NO_DISCOUNT)
    assert marked(book).remarks == []
    marks = marked(showing(book, "check-td_target", ["td_target: passed.\n"]))
    [remark] = marks.remarks
    assert list(lost(marks)) == ["td_target"] and marks.notes == []
    assert "shows a pass" in remark and "earns 0" in remark
    book = notebook(CAPSTONE, my_recipe="my_recipe = Recipe(mirror=True)")
    marks = marked(showing(book, "check-my_recipe", "  9 of 10 thresholds met\n"))
    assert marks.remarks == ["my_recipe: the saved output shows 9 of 10, but we award 2 of 10"]


def test_a_demonstration_is_run_if_only_the_saved_output_shows_that_it_matters(marked):
    files = {"mine.py": "import sys\nshown = lambda: len(sys.modules['__main__'].returns)"}
    book = looking_ahead_by("max(next_values) + 0 * shown()", "from mine import shown")
    assert lost(marked(showing(book, "check-td_target", "td_target: passed."), files)) == {}


@pytest.mark.parametrize(
    ("code", "demonstrations"),
    [
        ("print(shape_reward(1, True, 2))", 0),
        ("recipe = Recipe()\nfor result in [1]:\n    print([recipe for _ in [result]])", 0),
        ("def f(recipe, result): return recipe, result", 0),
        ("print(result)", 4),
        ("if False:\n    first = 1\nfirst += 1", 1),
        ("%time first", 1),
        ("eval('fir' + 'st')", "all"),
    ],
)
def test_only_demonstrations_that_nothing_reads_are_skipped(work_of, code, demonstrations):
    work = work_of(with_cell(notebook(LOOP), code))
    steps = orders.without_idle_demonstrations(orders.top_to_bottom(work), work.template)
    expected = len(work.template.demonstrations) if demonstrations == "all" else demonstrations
    assert sum(step.is_demonstration for step in steps) == expected


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_model_answers_need_no_demonstration(work_of, lesson):
    work = work_of(notebook(lesson))
    steps = orders.without_idle_demonstrations(orders.top_to_bottom(work), work.template)
    assert [step.source for step in steps if step.is_demonstration] == []


def test_a_cell_does_not_define_the_variables_of_its_comprehensions():
    source = "def f(): pass\nkept = [bins for bins, f, i in rows]\ni = 0"
    assert names_in(source).defines == {"f", "kept", "i"}
    assert names_in("[(a, b, c) for a, b in a]\nprint([c for c in ()])").reads == {
        "a",
        "c",
        "print",
    }


@pytest.mark.parametrize("lesson", [*habits.WEIGHTS, CLINIC])
def test_every_demonstration_can_run_in_the_worker(runner, work_of, lesson):
    work = work_of(notebook(lesson))
    code = [step for step in orders.top_to_bottom(work) if not step.test]
    with runner.session(work.files, preload=["plots", "sweep"]) as session:
        for step in code[:6]:
            request = {"do": "run", "source": step.source, "left_out": [], "carry_on": False}
            assert session.ask(request, Allowance(60))["error"] is None, step.source


def own_assignment(tmp_path, test, lesson=None, hidden=""):
    """An instructor's exercise with its test, at the end of a lesson or in a notebook by itself."""
    book = notebook(lesson) if lesson else {"cells": [], "metadata": {}}
    marks = {"grade_id": "half", "solution": True}
    with_cell(book, "def half(x): ...")["cells"][-1].update(id="half", metadata={"nbgrader": marks})
    marks = {"grade_id": "test-half", "grade": True, "locked": True, "points": 2}
    with_cell(book, test)["cells"][-1].update(id="test-half", metadata={"nbgrader": marks})
    (tmp_path / "source").mkdir()
    (tmp_path / "source/data.txt").write_text("8")
    (tmp_path / "source/own.ipynb").write_bytes(as_bytes(book))
    sources = {"test-half": f"{test}\n{hidden}"} if hidden else {}
    ours = read_notebook(tmp_path / "source/own.ipynb")
    template = Template(lesson or "own", ours, sources, {"data.txt": tmp_path / "source/data.txt"})

    def answered(source):
        theirs = copy.deepcopy(book)
        cell_of(theirs, "half")["source"] = source
        return theirs

    return template, answered


def test_an_instructors_test_sees_the_lessons_variables_and_files(marked, tmp_path):
    test = "assert len(observations) > 99\nn = int(open('data.txt').read())\nassert half(n) == 4"
    template, answered = own_assignment(
        tmp_path, test, "02_discretize", "assert half(62) == 31, 62"
    )
    book = answered("def half(x): return by_two(x)")
    book["cells"] = [cell for cell in book["cells"] if not cell["metadata"].get("tags")]
    book = with_cell(book, "by_two = lambda x: x / 2")
    assert lost(marked(book, {"data.txt": "0"}, template)) == {}
    marks = marked(answered("def half(x): return 4"), template=template)
    assert marks.remarks == ["test-half failed: AssertionError: 62; at: assert half(62) == 31, 62"]
    assert list(lost(marks)) == ["test-half"] and "62" not in marks.verdicts["test-half"].text()


@pytest.mark.parametrize(
    ("test", "answer", "credit"),
    [
        ("assert half(4) == 2", "def half(x): return x / 2", 1),
        ("assert half(4) == 2", "def half(x): return x", 0),
        ("half(3)", "def half(x): return x / 2", 0.75),
        ("half(3);", "def half(x): return x / 2", 1),
        ("half(3) == 0", "def half(x): return x / 2", 1),
        ("half(-3)", "def half(x): return x / 2", 1),
        ("half(4)", "import warnings\ndef half(x): warnings.warn('x'); return 2", 0),
        ("assert half(0) == 'autograde'", "import os\nhalf = lambda x: os.environ['NBGRADER_EXECUTION']", 1),
    ],
)  # fmt: skip
def test_an_assignment_that_is_no_lesson_is_scored_by_nbgraders_rules(
    marked, tmp_path, test, answer, credit
):
    template, answered = own_assignment(tmp_path, test)
    assert marked(answered(answer), template=template).verdicts["test-half"].credit == credit


@pytest.mark.parametrize("damage", [lambda book: book, stripped])
def test_an_earlier_copy_of_the_lesson_is_as_good_as_the_present_one(work_of, tmp_path, damage):
    editions = []
    for words in ("First words.", "Second words."):
        book = with_cell(notebook(Q), f"{words} Since removed.", kind="markdown")
        book["cells"][-1]["id"] = words[:5]
        at = next(n for n, cell in enumerate(book["cells"]) if cell["id"].startswith("question-"))
        for cell in (book["cells"][0], book["cells"][at - 1]):
            cell["source"] += f"\n\n{words}"
        (tmp_path / "edition.ipynb").write_bytes(as_bytes(book))
        editions.append((book, read_notebook(tmp_path / "edition.ipynb")))
    template = Template(Q, editions[1][1], {}, earlier=[editions[0][1]])
    work = work_of(damage(editions[0][0]), template=template)
    [question] = [cell for cell in template.answers if cell.kind == "markdown"]
    assert not work.answers[question] and not work.is_lost(question)
    assert all(cell in work.untouched for cell in work.cells if cell.kind == "markdown")


@pytest.mark.parametrize(
    ("code", "waits"),
    [
        ("print('test', td_target(1, [2], 0.5, False))", False),
        ("print(f'{1 + 1}')", False),
        ("# scratch\nx = 1", False),
        ("td_target(", False),
        ("", False),
        ("# It is the best value that counts.", True),
        ("x = 1  # I think that the value goes up since the exit is near", True),
    ],
)
def test_scratch_work_under_a_question_is_no_written_answer(work_of, code, waits):
    book = notebook(Q)
    at = next(n for n, cell in enumerate(book["cells"]) if cell["id"].startswith("question-"))
    work = work_of(with_cell(book, code, book["cells"][at + 1]["id"]))
    [question] = [cell for cell in work.template.answers if cell.kind == "markdown"]
    assert not work.is_written(question)
    assert bool(work.answers[question] or work.is_lost(question)) == waits


def test_only_computing_and_real_waiting_are_charged():
    suspended, starved, asleep = Allowance(1), Allowance(1), Allowance(1)
    suspended.charge(0.01, 3600)
    for _ in range(40):
        starved.charge(0.01, 0.05)
    for _ in range(70):
        asleep.charge(0, 0.05)
    assert suspended.overrun < 0 and starved.overrun < 0 < asleep.overrun


@linux_only
def test_a_suspended_worker_loses_nothing(work_of):
    slow = "import time\nwhile time.process_time() < 0.3: pass\nbest = max"
    work, done = work_of(looking_ahead_by("best(next_values)", slow)), threading.Event()

    def suspend_once(runner):
        while not done.wait(0.01):
            for session in list(runner._open):
                if sum(session.process.cpu_times()[:2]) > 0.1:
                    session.process.suspend()
                    done.wait(5)
                    return session.process.resume()

    with closing(Runner(Limits(0.8), confined=False)) as runner:
        threading.Thread(target=suspend_once, args=[runner]).start()
        marks = mark(work, runner, SEEDS)
        done.set()
    assert lost(marks) == {} and marks.notes == []


def test_a_stop_is_tried_again_alone_before_it_counts(work_of, tmp_path):
    flag = repr(str(tmp_path / "tried"))
    once = f"import os\nif not os.path.exists({flag}):\n    os.mkdir({flag})\n    while 1: pass\n"
    book = looking_ahead_by(
        "best(next_values)", f"def best(row):\n    exec({once!r})\n    return max(row)"
    )
    turns = []

    def marked(work, runner):
        turns.append(runner.turn)
        return mark(work, runner, SEEDS)

    [(_, marks)] = run_batch([work_of(book)], marked, Limits(1), confined=False)
    assert turns == [Turn.SHARED, Turn.ALONE] and lost(marks) == {} and marks.notes == []


@pytest.mark.parametrize(
    ("stop", "turns"),
    [
        (f"np.tried = 1\n{HANG}", [Turn.SHARED, Turn.OWN_CORE]),
        ("import os\nnp.tried = os._exit(0)", list(Turn)),
        ("mine = [1.0]\nwhile True:\n    td_target(1.0, mine, 0.9, False)", [Turn.SHARED]),
    ],
    ids=["endless", "crash", "beside the answers"],
)
def test_a_stop_that_may_cost_points_gets_more_of_the_machine(work_of, monkeypatch, stop, turns):
    monkeypatch.setenv("QPOLE_CORES", "2")
    monkeypatch.setattr("qpole.grader.turns.PATIENCE", 1)
    book = with_cell(notebook(Q), stop, "td_target")
    cell_of(book, "td_target")["source"] = NO_DISCOUNT
    work, taken = work_of(book), {"one": [], "other": []}

    def marked(job, runner):
        taken[job].append(runner.turn)
        return mark(work, runner, SEEDS)

    outcomes = dict(run_batch(list(taken), marked, Limits(0.5), confined=False))
    assert taken == {"one": turns, "other": turns}
    assert [list(lost(marks)) for marks in outcomes.values()] == [["td_target"]] * 2


@pytest.mark.parametrize(
    ("before", "experiment", "is_aside"),
    [
        ("", "for i in range(9):\n    print(td_target(i, np.ones(2), 0.9, False))", True),
        ("", "runs = [td_target(i, [1], 0.9, False) for i in range(9)]\nprint(runs)", True),
        ("def best(row): return K * max(row)", "K = td_target(1, [1], 1, False)", False),
        ("K = {}", "K.update(best=1)", False),
        ("K = []", "K += [1]", False),
        ("def fill(): pass", "fill()", False),
        ("def sum(x): pass", "sum(1)", False),
        ("", "td_target.scale = 1", False),
        ("", "setattr(td_target, 'scale', 1)", False),
        ("", "def td_target(): pass", False),
        ("", "def fix():\n    global td_target\n    td_target = 1\nfix()", False),
        ("", "from helpers import fill\nfill()", False),
        ("", "%time td_target = 1", False),
        ("print(globals())", "x = 1", False),
    ],
)
def test_only_a_cell_that_can_change_no_answer_is_a_side_experiment(
    work_of, before, experiment, is_aside
):
    work = work_of(with_cell(with_cell(notebook(Q), before, "td_target"), experiment))
    steps = orders.top_to_bottom(work)
    [step] = [step for step in steps if step.source == experiment]
    assert orders.is_side_experiment(step, steps, work.template) == is_aside


@given(st.lists(st.sampled_from([*"%!?,;/=#(\n\n \t\\'", "a", "b", "if a:", '"""', "await "])))
@settings(derandomize=True, max_examples=500)
def test_a_cell_is_transformed_as_ipython_would(parts):
    def transformed(manager):
        try:
            return manager.transform_cell("".join(parts))
        except Exception as error:
            return type(error)

    ours, theirs = transformed(_Transformer()), transformed(TransformerManager())
    assert ours == theirs or isinstance(theirs, type) and tree_of(ours) is None


@linux_only
def test_our_own_trouble_is_not_the_students_result(work_of):
    work = work_of(notebook(Q))

    def marked(job, runner):
        if job == "full disk":
            raise OSError(28, "No space left on device")
        if runner.turn is Turn.SHARED:
            psutil.Process(runner.workplace.server.process.pid).kill()
        return mark(work, runner, SEEDS)

    outcomes = dict(run_batch(["full disk", "server killed"], marked, Limits(), confined=False))
    assert isinstance(outcomes["full disk"], GraderFailed)
    assert lost(outcomes["server killed"]) == {}


def test_a_notebook_that_crashes_again_and_again_is_refused_by_a_stated_limit(work_of):
    book = with_cell(notebook(Q), "import os\n" + "os._exit(0)\n" * 50, "td_target")
    cell_of(book, "td_target")["source"] = NO_DISCOUNT
    [(_, cause)] = run_batch([work_of(book)], lambda w, r: mark(w, r, SEEDS), Limits(), False)
    assert "limit of 40 times" in str(cause)


def test_train_with_calls_the_given_piece_under_any_schedule():
    calls = []

    def mine(values, epsilon, rng):
        calls.append(epsilon)
        return 0

    train_with(Recipe(epsilon_schedule="constant"), decide_action=mine)
    assert set(calls) == {0.5}


def test_solved_notebooks_raise_no_remark(marked):
    for lesson in (Q, CAPSTONE):
        marks = marked(json.loads(solution_file(lesson).read_bytes()))
        assert (lost(marks), marks.remarks, marks.notes) == ({}, [], [])
