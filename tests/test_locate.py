"""A failing check shows where to look, and says only what is true of the code."""

import re

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from qpole import CheckFailed, check
from qpole.checks import policy
from qpole.checks.curriculum import Curriculum, Lesson
from qpole.checks.locate.restraints import Meter, Overrun
from qpole.checks.recording import RecordedExercise, record
from tests.kit import EXERCISES, LESSONS
from tests.locating import answer_in_cell, fault_set, located, pairs, singles

STRIDES = """def state_index(digits, sizes):
    index = 0
    stride = 1
    for digit, size in zip(digits, sizes):
        index += digit * stride
        stride += size
    return index
"""


def edited(name, *texts):
    """The answer with old and new text in turns, and the numbers of the lines that changed."""
    source, lines = EXERCISES[name].source, []
    for old, new in zip(texts[::2], texts[1::2]):
        assert source.count(old) == 1
        lines.append(source[: source.index(old)].count("\n") + 1)
        source = source.replace(old, new)
    return source, lines


def test_the_line_is_quoted_and_the_fix_is_not(monkeypatch):
    monkeypatch.setattr(policy, "ANSWER_SECONDS", 60)
    with pytest.raises(CheckFailed) as caught:
        check("state_index", answer_in_cell("state_index", STRIDES).piece)
    text = str(caught.value)
    assert caught.value.lines == [6]
    assert "line 6: stride += size" in text and "operator" in text and "*=" not in text


def test_a_line_that_raises_is_quoted_once():
    text = located("state_index", STRIDES.replace("+= size", "*= sise")).text()
    assert "NameError" in text and "Look at   line 6" in text and text.count("*= sise") == 1


@pytest.mark.parametrize(
    "top", ["\n\n", "\n%xmode Plain\n", "%%time\n\n", "%%capture\n\n", "\n%%time\n"]
)
def test_lines_are_counted_as_in_the_editor(top):
    shell = InteractiveShell.instance()
    try:
        shell.run_cell(top + STRIDES, store_history=True)
        answer = answer_in_cell("state_index", STRIDES)
        answer = policy.replace(answer, piece=shell.user_ns["state_index"])
        assert answer.located(policy.first_round(answer), 60).lines == [8]
    finally:
        InteractiveShell.clear_instance()


WRAPPING = """import functools
def wrapped(function):
    @functools.wraps(function)
    def wrapper(*given):
        return function(*given)
    return wrapper
def bare(function):
    return lambda *given: function(*given)
def doubled(function):
    return lambda *given: 2 * function(*given)
"""
DECAY = "def epsilon_at(episode, start):\n    n = episode + 2\n    return start / n\n"


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("@functools.cache\n" + DECAY, [3]),
        ("@wrapped\n" + DECAY, [3]),
        ("@bare\n" + DECAY, [3]),
        ("@doubled\n" + DECAY, []),  # without its decorator, it is another function
        ("\nepsilon_at = lambda episode, start: start / (episode + 2)", [2]),
        ("later = lambda n: n + 2\nepsilon_at = lambda e, start: start / later(e)", [1]),
    ],
)
def test_lambdas_and_decorated_functions_are_searched(source, lines):
    assert located("epsilon_at", source, WRAPPING).lines == lines


def test_a_dataclass_is_searched():
    source = """@dataclasses.dataclass
class ReplayMemory:
    capacity: int
    rng: object
    kept: list = dataclasses.field(default_factory=list)
    def add(self, transition):
        self.kept = [*self.kept, transition][-self.capacity - 1 :]
    def sample(self, size):
        return [self.kept[at] for at in self.rng.integers(len(self.kept), size=size)]
"""
    assert located("ReplayMemory", source, "import dataclasses").lines == [7]


TRACES = """def td_lambda_update(values, states, rewards, eta, gamma, lam):
    z = {}
    for t, (s, after) in enumerate(zip(states, states[1:] + [None])):
        error = rewards[t] - values[s] + (0 if after is None else gamma * values[after])
        z[s] = z.get(s, 0) + 1
        for other in z:
            values[other] += eta * error * z[other]
            z[other] *= lam * gamma
"""
CORRIDOR = """def slippery_corridor(length, slip):
    model = [[[], []] for _ in range(length)]
    for s in range(length):
        for a, right in enumerate([slip, 1 - slip]):
            model[s][a].append((right, s + 1, int(s + 1 == length), s + 1 == length))
            model[s][a].append((1 - right, max(s - 1, 0), 0, False))
    return model + [[[(1, length, 0, True)]] * 2]
"""
CHANGES = """def changed_rows(before, after):
    change = after.copy()
    change -= before
    return change.any(axis=1).sum()
"""
TRACE_ARRAY = EXERCISES["td_lambda_update"].source


@pytest.mark.parametrize(
    ("source", "old", "new", "slip", "line"),
    [
        (TRACES, "):\n    z = {}", ", z={}):", "default-remembered", 1),
        ("z = {}\n" + TRACES, "    z = {}\n", "", "variable-remembered", 5),
        (TRACES, "after is None", "not after", "zero-is-false", 4),
        (CORRIDOR, "[[[], []] for _ in range(length)]", "[[[], []]] * length", "shared-rows", 2),
        (CORRIDOR, "[[[], []] for _ in range(length)]", "[[[]] * 2] * length", "shared-rows", 2),
        (TRACE_ARRAY, "np.zeros(len(values))", "np.full(len(values), 0)", "integer-array", 10),
        (CHANGES, "after.copy()", "after", "second-name", 2),
    ],
)
def test_a_pitfall_of_python_gets_its_sentence_and_its_line(source, old, new, slip, line):
    verdict = located(re.search(r"def (\w+)", source)[1], source.replace(old, new))
    assert (verdict.mistake, verdict.lines) == (slip, [line])


def test_with_no_time_there_is_a_verdict_and_no_line():
    source, lines = edited("Environment", "steps += 1", "steps += 2")
    hurried = located("Environment", source, seconds=0)
    assert hurried.lines == [] and "Expected" in hurried.text()
    assert located("Environment", source).lines == lines


def test_two_faults_are_shown_one_at_a_time_and_the_first_is_named():
    faults = ("if terminated:\n        return reward", "if terminated:\n        return 0")
    source, _ = edited("td_target", *faults, "max(next_values)", "np.argmax(next_values)")
    verdict = located("td_target", source)
    assert (verdict.mistake, verdict.lines) in [
        ("td_target.argmax-for-max", [5]),
        ("td_target.last-reward-lost", [4]),
    ]
    assert "Another line" in verdict.text()


@pytest.mark.parametrize("variable", ["QPOLE_WORKER", "NBGRADER_EXECUTION"])
def test_grading_never_searches(variable, monkeypatch):
    monkeypatch.setenv(variable, "autograde")
    verdict = policy.examine(answer_in_cell("state_index", STRIDES))
    assert not verdict.passed and verdict.lines == [] and "Look at" not in verdict.text()


def test_an_exercise_without_its_answer_is_searched_too():
    exercise = RecordedExercise(record(EXERCISES["state_index"], [1]))
    piece = answer_in_cell("state_index", STRIDES).piece
    answer = policy.LocalAnswer(Curriculum([Lesson("own", [exercise])]), exercise, piece)
    assert answer.located(policy.first_round(answer), 60).lines == [6]


def test_a_helper_in_the_same_cell_is_searched():
    source = "def later(n):\n    return n + 2\n\ndef epsilon_at(e, s):\n    return s / later(e)\n"
    assert located("epsilon_at", source).lines == [2]


def test_edited_copies_leave_no_trace(capsys):
    source = STRIDES.replace("    index = 0", "    index = 0; log.append(print(1))")
    answer = answer_in_cell("state_index", "log = []\n" + source)
    code, names = answer.piece.__code__, dict(answer.piece.__globals__)
    assert answer.located(policy.first_round(answer), 60).lines == [7]
    assert answer.piece.__code__ is code and answer.piece.__globals__ == names
    assert names["log"] == [] and capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("setup", "statement"),
    [
        ("", "open('log', 'w').close()"),
        ("", "np.save('log', digits)"),
        ("", "import pathlib; pathlib.Path('log').touch()"),
        ("from pathlib import Path; LOG = Path('log')", "LOG.write_text('1')"),
        ("from os import makedirs as make", "make('logs', exist_ok=True)"),
        ("import io; log = io.StringIO()", "print(1, file=log)"),
        ("from time import sleep", "sleep(0)"),
    ],
)
def test_code_that_does_more_than_compute_is_never_edited(setup, statement, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = STRIDES.replace("index = 0", f"index = 0; {statement}")
    assert located("state_index", source, setup).lines == []


def test_edited_copies_call_nothing_of_the_notebooks_that_the_original_does_not():
    notebook = "calls = []\ndef td_target(*arguments):\n    calls.append(1)"
    source, lines = edited("update_q_table", f"td_target(reward, {TARGET})", "reward")
    answer = answer_in_cell("update_q_table", source, notebook)
    assert answer.located(policy.first_round(answer), 60).lines == lines
    assert answer.piece.__globals__["calls"] == []


FIRST_EXERCISES = {e.id for lesson in list(LESSONS.values())[:3] for e in lesson}


@pytest.mark.parametrize(
    "program",
    [one for one in singles(1) + pairs(1)[:12] if one.name in FIRST_EXERCISES],
    ids=lambda program: program.label,
)
def test_a_fault_in_a_program_of_another_shape_is_found(program):
    assert program.outcome(located(program.name, program.source).lines) == "right"


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
def test_the_sets_start_from_right_answers(number):
    for program in fault_set(number):
        assert policy.first_round(answer_in_cell(program.name, program.sound)).passed
        assert all(program.sound.count(fault.old) == 1 for fault in program.faults)


@pytest.mark.parametrize(
    "label",
    [
        "lean_policy: text",
        "digitize: runs off the end",
        "discounted_return: first discounted",
        "td_target: fixed penalty",
        "td_target: reversed",
        "expected_sarsa_target: terminated ignored",
        "Environment: Gymnasium's reward",
    ],
)
def test_a_line_that_could_only_make_up_for_the_fault_is_not_blamed(label):
    (program,) = [one for one in singles(2) if one.label == label]
    assert program.outcome(located(program.name, program.source).lines) == "right"


TARGET_OF = "def td_target(reward, row, gamma, terminated):\n"
EDGES_OF = "def bins(low, high, num):\n    edges, width = [], (high - low) / num\n"


@pytest.mark.parametrize(
    ("source", "said", "line"),
    [
        (
            TARGET_OF
            + "    best = 0 if terminated else max(row)\n    return reward + gamma + best",
            "Gamma is added",
            3,
        ),
        (
            TARGET_OF + "    if terminated: return 0\n    return reward + gamma * row.argmax()",
            "the index of the best action",
            3,
        ),
        (
            EDGES_OF + "    return [low + i * width for i in range(1, num - 1)]",
            "an edge is missing",
            3,
        ),
        (
            EDGES_OF + "    for i in range(1, num):\n        edges += [low + i * width]\n"
            "        return edges",
            "`return` inside the loop",
            5,
        ),
    ],
)
def test_an_everyday_slip_is_named(source, said, line):
    verdict = located(source[4 : source.index("(")], source)
    assert said in verdict.diagnosis and verdict.lines == [line]


def test_an_error_is_explained_only_if_the_students_own_line_raised_it():
    swapped = "self.brain.update_q_table(observation, reward, action,"
    source, lines = edited(
        "Agent", "self.brain.update_q_table(observation, action, reward,", swapped
    )
    verdict = located("Agent", source)
    assert (verdict.mistake, verdict.lines) == ("refused-by-helper", lines)
    source = EXERCISES["Agent"].source.replace("self.brain", "self.mind")
    assert located("Agent", source).mistake == "attribute-missing"


def test_an_endless_loop_is_located():
    source = """def state_index(digits, sizes):
    index, i = 0, len(digits) - 1
    while i >= 0:
        index = index * sizes[i] + digits[i]
        i -= 0
    return index
"""
    verdict = located("state_index", source.replace("index * sizes[i]", "index % 10**9 * sizes[i]"))
    assert (verdict.mistake, verdict.lines) == ("endless", [5])


def test_sweeps_that_never_settle_are_located():
    source, lines = edited("value_iteration", "values - before", "values + before")
    verdict = located("value_iteration", source)
    assert (verdict.mistake, verdict.lines) == ("endless", lines)


def test_a_line_is_not_blamed_because_the_whole_answer_would_fit_there():
    source = """def lean_policy(observation):
    push = 0
    if abs(observation[2]) > 0:
        push == 1
    return push
"""
    assert located("lean_policy", source).lines in ([3], [4])


def test_edited_copies_cannot_ask_for_anything_huge():
    names, rows = Meter().names(), [[1.0]]
    for refused in (
        lambda: names["_Pow_"](10, 10**10),
        lambda: names["_Mult_"]([0], 10**10),
        lambda: names["_sizes_"]((10**5, np.int64(10**5))),
        lambda: names["_step_"](0, 1, 1e-10),
        lambda: names["_stored_"](rows, [rows]),
    ):
        with pytest.raises(Overrun):
            refused()


DRAW, TARGET = "rng.integers(0, len(values))", "q_table[next_state], gamma, terminated"
FIND = "[bisect_right(own_edges, value) for value, own_edges in zip(observation, edges)]"
STREAK = "update_streak(streak, steps, self.recipe.success_steps)"


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [
        (
            "Environment",
            STREAK,
            "streak + 1 if steps >= 195 else 0",
            "update_streak.threshold-fixed",
        ),
        ("decide_action", DRAW, "rng.integers(0, 3)", "decide_action.three-actions"),
        ("decide_action", DRAW, "rng.choice(values)", "decide_action.explores-by-value"),
        ("decide_action", "if rng", "rng = np.random.default_rng(42)\n    if rng", "rng-unused"),
        ("update_q_table", TARGET, "next_state, gamma, terminated", "update_q_table.state-for-row"),
        (
            "update_q_table",
            TARGET,
            "q_table[next_state], terminated, gamma",
            "update_q_table.flag-and-gamma-swapped",
        ),
        ("Brain", "self.recipe.num_bins)", "recipe.num_bins)", "notebook-variable"),
        (
            "Brain",
            "decide_action(values,",
            "decide_action(observation,",
            "Brain.observation-for-row",
        ),
        ("digitize", "value, own_edges in", "value, own in", "notebook-variable"),
        ("digitize", FIND, "np.digitize(observation, edges)", "rows-of-different-lengths"),
        ("digitize", "(own_edges, value)", "(value, edges)", "number-for-sequence"),
        ("discounted_return", "gamma**delay", "(gamma ^ delay)", "caret-for-power"),
        (
            "make_q_table",
            "(num_states, num_actions))",
            "num_states, num_actions)",
            "shape-not-a-tuple",
        ),
        ("evaluate", "argmax()", "max()", "value-for-position"),
        (
            "expected_sarsa_target",
            "max(next_values)",
            "np.argmax(next_values)",
            "position-for-value",
        ),
        ("bins", "return all_edges[1:-1]", "raise NotImplementedError()", "raise-left"),
        ("bins", "all_edges = np", "raise NotImplementedError()\n    all_edges = np", "raise-left"),
    ],
)
def test_a_slip_gets_a_true_sentence_and_its_line(name, old, new, mistake):
    source, lines = edited(name, old, new)
    verdict = located(name, source, "recipe, own_edges = Recipe(), np.array([0.0])")
    assert (verdict.mistake, verdict.lines) == (mistake, lines)


def test_a_constant_of_the_students_own_is_no_notebook_variable():
    verdict = located("lean_policy", "angle = 2\ndef lean_policy(o):\n    return int(o[angle] < 0)")
    assert verdict.mistake == "lean_policy.reversed"


def test_a_function_is_also_swapped_where_it_is_given_a_generator():
    (program,) = [p for p in singles(5) if p.label.endswith("as soon as one state has settled")]
    assert program.outcome(located(program.name, program.source).lines) == "right"
