"""How a check behaves towards a student."""

import linecache
import random
import textwrap

import numpy as np
import pytest

from qpole import CheckFailed, check, explain, hint
from qpole.checks import policy
from qpole.checks.judge import judge
from tests.classes import wrong
from tests.kit import EXERCISES, probe, program_with
from tests.locating import answer_in_cell

SOURCE = {name: exercise.source for name, exercise in EXERCISES.items()}


def cell(*sources):
    names, text = program_with(), "\n".join(map(textwrap.dedent, sources))
    linecache.cache["<student>"] = (0, None, text.splitlines(True), "<student>")
    exec(compile(text, "<student>", "exec"), names)
    return names


def failure(name, *sources):
    with pytest.raises(CheckFailed) as caught:
        check(name, cell(*sources)[name])
    return caught.value


def test_a_failure_shows_a_small_input_with_both_results():
    failed = failure("epsilon_at", "def epsilon_at(episode, start): return start / (episode + 7)")
    assert failed.mistake is None
    lines = [" ".join(line.split()) for line in str(failed).splitlines()]
    assert {"Tried epsilon_at(episode=3, start=0.8)", "Expected 0.2", "Got 0.08"} <= set(lines)


def test_an_unwritten_piece_says_just_that():
    failed = failure("bins", "def bins(low, high, num): raise NotImplementedError()")
    assert str(failed).startswith("bins is not written yet") and "Tried" not in str(failed)
    assert failed.mistake is None


def test_a_class_can_be_written_one_method_at_a_time():
    half = SOURCE["Brain"].partition("values = self.q")[0] + "raise NotImplementedError()"
    assert str(failure("Brain", half)).startswith("Brain.decide_action is not written yet")


def test_an_exception_points_at_the_students_line_and_not_at_ours():
    failed = failure("bins", "def bins(low, high, num):\n    return np.linspace(low, high, 'x')")
    shown = "\n".join(failed._render_traceback_())
    assert "line 2: return np.linspace(low, high, 'x')" in shown
    assert "qpole" not in shown and "numpy" not in shown and failed.__context__ is None


@pytest.mark.parametrize(
    ("name", "source", "slip"),
    [
        ("bins", SOURCE["bins"].replace("return all_edges[1:-1]", "print(all_edges)"), "no-return"),
        ("Agent", SOURCE["Agent"].replace("return self", "self"), "no-return"),
        ("run_episode", SOURCE["run_episode"].replace("return steps", ""), "no-return"),
        ("bins", "def bins(low, high): return []", "wrong-signature"),
        (
            "td_target",
            SOURCE["td_target"].replace("max(next_values)", "next_values"),
            "wrong-shape",
        ),
        ("Brain", SOURCE["Brain"].replace("self.q_table = ", "q_table = "), "missing-self"),
        (
            "Brain",
            SOURCE["Brain"].replace("self.recipe.num_bins)", "recipe.num_bins)"),
            "missing-self",
        ),
        ("Agent", SOURCE["Agent"].replace("get_action(self, ", "get_action("), "missing-self"),
        (
            "median_interval",
            SOURCE["median_interval"].replace(
                "ordered = sorted(values)", "values.sort(); ordered = values"
            ),
            "changed-argument",
        ),
        (
            "decide_action",
            SOURCE["decide_action"].replace("rng.random", "np.random.random"),
            "ignores-rng",
        ),
        (
            "make_q_table",
            SOURCE["make_q_table"].replace("rng.random", "np.random.default_rng(0).random"),
            "ignores-rng",
        ),
        ("td_target", SOURCE["td_target"].replace("gamma *", "0.99 *"), "ignored-argument"),
        (
            "epsilon_at",
            "n = []\ndef epsilon_at(e, s):\n n.append(e)\n return s / len(n)",
            "not-repeatable",
        ),
        ("bins", "def bins(low, high, num): return input()", "asks-for-input"),
        ("bins", "def bins(low, high, num): exit()", "exits"),
        ("Brain", SOURCE["Brain"].replace("return decide_", "return self.decide_"), "calls-itself"),
    ],
)
def test_slips_of_python_are_named(name, source, slip):
    assert failure(name, source).mistake == slip


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("evaluate", "argmax()", "argmin()", "An action is not the best"),
        ("evaluate", "sum(lengths) /", "sum(lengths) //", "not their mean length"),
        ("slippery_corridor", "[stay, stay]", "[stay]", "Where mdp[2] Expected a list of two"),
        ("slippery_corridor", "(slip, state - 1)", "(0.5, state - 1)", "do not add up to 1"),
        ("slippery_corridor", "max(position, 0)", "abs(position)", "leads to the wrong states"),
        ("slippery_corridor", "float(at_exit)", "2 * at_exit", "reward of an outcome is wrong"),
        ("slippery_corridor", "), at_exit", "), True", "`terminated` is wrong"),
        ("policy_iteration", "append(better)", "append(values)", "only policies in it"),
        ("policy_iteration", "append(better)", "append(policy)", "not greedy for the values"),
        ("policy_iteration", "< 1e-6", "< 100", "ends too soon"),
        ("td_zero_update", "values[state]", "values[t]", "never visits"),
        ("DQNAgent", "inputs, actions, targets", "inputs, actions, rewards", "very first step"),
        ("forward_pass", "return hidden,", "return hidden.tolist(),", "NumPy arrays and lists"),
        ("Brain", "values, epsilon,", "values, epsilon * (episode < 100),", "best, 2200 times"),
        ("moving_average", "in starts]", "in starts][:20]", "Got from position 18 on: ["),
    ],
)
def test_with_no_known_cause_the_message_says_what_differs(name, old, new, said):
    assert SOURCE[name].count(old) == 1
    answer = answer_in_cell(name, SOURCE[name].replace(old, new))
    assert said in " ".join(policy.first_round(answer).text().split())


def test_evaluate_may_ask_the_environment_how_many_actions_there_are():
    row = "brain.q_table[brain.digitize_state(observation)]"
    source = SOURCE["evaluate"].replace(row, row + "[: env.action_space.n]")
    check("evaluate", cell(source)["evaluate"])


def test_a_row_number_that_is_a_float_passes_with_advice(capsys):
    source = SOURCE["state_index"].replace("return index", "return float(index)")
    check("state_index", cell(source)["state_index"])
    assert "int()" in capsys.readouterr().out


def test_a_loop_is_told_the_first_step_that_went_wrong():
    assert "episode 1, step 4" in str(
        failure("Environment", wrong("Environment.done-for-terminated"))
    )


def test_a_loop_cannot_swallow_the_scripted_environments_stop():
    stubborn = """
    def run_episode(env, policy, seed):
        observation, _ = env.reset(seed=seed)
        while True:
            try:
                observation = env.step(policy(observation))[0]
            except:
                pass
    """
    assert failure("run_episode", stubborn).mistake == "run_episode.never-ends"


def test_an_endless_loop_is_stopped_even_under_a_bare_except():
    source = "def bins(*a):\n while True:\n  try:\n   while True: pass\n  except: pass"
    data = probe(EXERCISES["bins"], cell(source)["bins"], 0, seconds=0.2)
    assert judge(EXERCISES["bins"], data, 0).mistake == "endless"


def test_the_visible_cases_cannot_be_learned_by_heart():
    exercise, memory = EXERCISES["epsilon_at"], {}
    probe(exercise, lambda *given: memory.setdefault(given, given[1] / (given[0] + 1)), 0)
    with pytest.raises(CheckFailed):
        check("epsilon_at", lambda *given: memory.get(given, 0.0))


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (wrong("td_target.argmax-for-max"), "update_q_table"),
        ("def td_target(*a): raise NotImplementedError()", "update_q_table"),
        ("del td_target", "update_q_table"),
        (wrong("Brain.flag-lost"), "Agent"),
        (wrong("update_streak.never-reset"), "Environment"),
    ],
)
def test_one_mistake_costs_once(earlier, later, capsys):
    names = cell(earlier, SOURCE[later])
    before = dict(names)
    check(later, names[later])
    assert "Go back to" in " ".join(capsys.readouterr().out.split())
    assert names == before


def test_a_second_mistake_is_still_diagnosed():
    sources = wrong("td_target.no-discount"), wrong("update_q_table.blend-reversed")
    assert failure("update_q_table", *sources).mistake == "update_q_table.blend-reversed"


def test_a_check_leaves_default_arguments_as_they_were():
    piece = cell("""
    def epsilon_at(episode, start, seen=[], *, last={}):
        seen.append(episode), last.update(start=start)
        return start / (episode + 1)
    """)["epsilon_at"]
    check("epsilon_at", piece)
    assert (piece.__defaults__, piece.__kwdefaults__) == (([],), {"last": {}})


def test_a_check_is_silent_and_leaves_no_trace(capsys, recwarn):
    names = cell("""
    import logging, random, sys, warnings
    rng, table, log, calls = np.random.default_rng(1), np.zeros(2), [], 0
    def epsilon_at(episode, start):
        global calls
        calls += 1
        table[0] += rng.random() + random.random() + np.random.rand()
        log.append(1)
        print("out"), print("err", file=sys.stderr), warnings.warn("w"), logging.error("e")
        return start / (episode + 1)
    """)
    random.seed(1), np.random.seed(1)
    check("epsilon_at", names["epsilon_at"])
    assert tuple(capsys.readouterr()) == ("epsilon_at: passed.\n", "") and not recwarn
    assert (names["calls"], names["log"], names["table"][0]) == (0, [], 0)
    assert names["rng"].random() == np.random.default_rng(1).random()
    assert random.random() == random.Random(1).random()
    assert np.random.rand() == np.random.RandomState(1).rand()


def test_pictures_show_theirs_beside_the_expected():
    for mistake, sign in (("bins.ends-kept", "<svg"), ("update_q_table.moves-away", "<table")):
        exercise = EXERCISES[mistake.partition(".")[0]]
        verdict = judge(exercise, probe(exercise, cell(wrong(mistake))[exercise.id], 0), 0)
        assert all(word in verdict.picture for word in (sign, "Yours", "Expected"))


def test_hints_come_one_at_a_time(capsys):
    for number, text in enumerate(EXERCISES["digitize"].hints, 1):
        hint("digitize")
        assert f"Hint {number} of 3: {text}" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("name", EXERCISES)
def test_an_explanation_shows_one_answer_only(name, capsys):
    explain(name)
    text = capsys.readouterr().out
    assert [other for other, source in SOURCE.items() if source in text] == [name]
    assert "**Wh" in text


def test_a_misspelled_exercise_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean digitize"):
        check("digitise", print)
