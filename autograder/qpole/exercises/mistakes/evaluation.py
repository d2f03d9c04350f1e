"""Lesson 07: known mistakes."""

import math
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import Behaviour
from qpole.checks.exercise import Evidence
from qpole.checks.scripted import STEP
from qpole.exercises.evaluation import EVALUATE, MEDIAN_INTERVAL, MOVING_AVERAGE
from qpole.exercises.mistakes import cartpole, q_update
from qpole.reference import run_episode


def _wanders(evidence: Evidence) -> bool:
    """Right calls in the right order and a right result, but some actions are not the best."""

    def actions(seen: Behaviour) -> list[str]:
        return [str(args["action"]) for name, args in seen["events"] if name == STEP]

    def rest(case: Any, seen: Behaviour) -> list[Any]:
        return [name if name == STEP else [name, args] for name, args in case.calls(seen)]

    case, first = evidence[0]
    if rest(case, first) != rest(case, case.expect(reference.evaluate)):
        return False
    # The long episode stays in the same two rows, so only chance can vary the action there.
    theirs = actions(max(evidence, key=lambda pair: len(pair[1]["events"]))[1])
    return len(set(theirs[20::2])) > 1 and len(set(theirs[21::2])) > 1


@MOVING_AVERAGE.mistake
def last_window_lost(values, window):
    """The last full window is missing. Check where the loop stops."""
    return [sum(values[start : start + window]) / window for start in range(len(values) - window)]


@MOVING_AVERAGE.mistake
def unfilled_windows(values, window):
    """This includes windows that go past an end of the data. Use only full ones, so the result is
    shorter than the input."""
    return [sum(values[start : start + window]) / window for start in range(len(values))]


@unfilled_windows.also
def _(values, window):
    return [np.mean(values[start : start + window]) for start in range(len(values))]


@unfilled_windows.also
def _(values, window):
    return [np.mean(values[max(0, i + 1 - window) : i + 1]) for i in range(len(values))]


@unfilled_windows.also
def _(values, window):
    return np.convolve(values, np.ones(window) / window)


@unfilled_windows.also
def _(values, window):
    return np.convolve(values, np.ones(window) / window, "same")


@unfilled_windows.also
def _(values, window):
    return np.convolve(values, np.ones(window) / window)[: len(values)]


@MOVING_AVERAGE.mistake
def first_only(values, window):
    """Only the first window's mean is returned. Is the `return` inside the loop?"""
    return [sum(values[:window]) / window]


@MOVING_AVERAGE.mistake
def sum_for_mean(values, window):
    """These are the windows' sums. A mean divides by how many values there are."""
    return [sum(values[start : start + window]) for start in range(len(values) - window + 1)]


@MOVING_AVERAGE.mistake
def floor_division(values, window):
    """The means are rounded down. `//` does that, and `/` does not."""
    starts = range(len(values) - window + 1)
    return [sum(values[start : start + window]) // window for start in starts]


@MOVING_AVERAGE.mistake
def blocks(values, window):
    """The window jumps by its whole width. It should move by one value at a time."""
    starts = range(len(values) - window + 1, window)
    return [sum(values[start : start + window]) / window for start in starts]


@blocks.also
def _(values, window):
    return [np.mean(values[i : i + window]) for i in range(0, len(values), window)]


@EVALUATE.mistake(recognised_by=_wanders)
def still_explores(brain, env, seeds):
    """Some actions are random. A test should be greedy: take the best action in the table, and do
    not ask `decide_action`, which explores."""

    def greedy(observation):
        return brain.decide_action(observation, 0)

    lengths = [run_episode(env, greedy, seed) for seed in seeds]
    return sum(lengths) / len(lengths)


@EVALUATE.mistake(
    recognised_by=lambda evidence: all(
        ["brain.update_q_table", {}] in seen["events"] for _, seen in evidence
    )
)
def still_learns(brain, env, seeds):
    """The table changes during the test, so the result is not about the agent that you were
    given."""

    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    brain.q_table[0, 0] -= 1
    lengths = [run_episode(env, greedy, seed) for seed in seeds]
    return sum(lengths) / len(lengths)


@EVALUATE.mistake
def max_for_argmax(brain, env, seeds):
    """This plays the best value in the row, where the number of the action that has it is
    needed."""

    def greedy(observation):
        return brain.q_table[brain.digitize_state(observation)].max()

    return np.mean([run_episode(env, greedy, seed) for seed in seeds])


@EVALUATE.mistake
def first_only(brain, env, seeds):
    """Only the first seed is played. Is the `return` inside the loop?"""

    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    return run_episode(env, greedy, seeds[0])


@EVALUATE.mistake
def one_short(brain, env, seeds):
    """Each episode is counted as one step too short. The step that ends it was taken too."""

    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, seed) for seed in seeds]
    return sum(lengths) / len(lengths) - 1


@EVALUATE.mistake(says=cartpole.TRUNCATION_IGNORED)
def truncation_ignored(brain, env, seeds):
    lengths = []
    for seed in seeds:
        observation, _ = env.reset(seed=seed)
        terminated = False
        lengths.append(0)
        while not terminated:
            action = brain.q_table[brain.digitize_state(observation)].argmax()
            observation, _, terminated, _, _ = env.step(action)
            lengths[-1] += 1
    return np.mean(lengths)


@EVALUATE.mistake
def not_the_mean(brain, env, seeds):
    """The episodes are played correctly, but the result is not their mean length."""

    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, seed) for seed in seeds]
    return sum(lengths)


@not_the_mean.also
def _(brain, env, seeds):
    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, seed) for seed in seeds]
    return np.median(lengths)


@not_the_mean.also
def _(brain, env, seeds):
    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, seed) for seed in seeds]
    return lengths[-1]


@not_the_mean.also
def _(brain, env, seeds):
    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, seed) for seed in seeds]
    return max(lengths)


@EVALUATE.mistake
def seeds_unused(brain, env, seeds):
    """The episodes do not each get their own seed from `seeds`."""

    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, None) for seed in seeds]
    return sum(lengths) / len(lengths)


@seeds_unused.also
def _(brain, env, seeds):
    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, seeds[0]) for seed in seeds]
    return sum(lengths) / len(lengths)


@seeds_unused.also
def _(brain, env, seeds):
    def greedy(observation):
        return int(brain.q_table[brain.digitize_state(observation)].argmax())

    lengths = [run_episode(env, greedy, seed) for seed in range(len(seeds))]
    return sum(lengths) / len(lengths)


@EVALUATE.mistake(says=q_update.TWO_ACTIONS, fails_only="actions")
def two_actions(brain, env, seeds):
    def greedy(observation):
        row = brain.q_table[brain.digitize_state(observation)]
        return int(row[1] > row[0])

    return np.mean([run_episode(env, greedy, seed) for seed in seeds])


@MEDIAN_INTERVAL.mistake
def unsorted(values):
    """This counts from the ends of the values in their original order. Sort them first."""
    ordered = values
    n = len(ordered)
    k = math.floor(n / 2 - 0.98 * math.sqrt(n))
    return (ordered[k - 1], ordered[n - k])


@MEDIAN_INTERVAL.mistake
def index_off_by_one(values):
    """An end is wrong by one position. The k-th smallest value has k - 1 values before it, and the
    k-th largest has k - 1 after it. And k itself is rounded down."""
    ordered = sorted(values)
    n = len(ordered)
    k = math.floor(n / 2 - 0.98 * math.sqrt(n))
    return (ordered[k], ordered[n - k])


@index_off_by_one.also
def _(values):
    ordered = sorted(values)
    n = len(ordered)
    k = math.floor(n / 2 - 0.98 * math.sqrt(n))
    return (ordered[k], ordered[n - k - 1])


@index_off_by_one.also
def _(values):
    ordered = sorted(values)
    n = len(ordered)
    k = math.floor(n / 2 - 0.98 * math.sqrt(n))
    return (ordered[k - 1], ordered[n - k - 1])


@MEDIAN_INTERVAL.mistake
def rounded_to_nearest(values):
    """k is not rounded down, so the interval is sometimes narrower than 95% allows."""
    ordered = sorted(values)
    n = len(ordered)
    k = round(n / 2 - 0.98 * math.sqrt(n))
    return (ordered[k - 1], ordered[n - k])


@MEDIAN_INTERVAL.mistake
def spread_of_runs(values):
    """This range holds most of the single runs. The exercise asks where their median lies, which is
    known far more precisely."""
    return tuple(np.percentile(values, [2.5, 97.5]))


@spread_of_runs.also
def _(values):
    return tuple(np.percentile(values, [5, 95]))
