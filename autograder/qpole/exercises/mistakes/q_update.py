"""Lesson 03: known mistakes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qpole.checks.cases import Behaviour
from qpole.checks.exercise import Evidence
from qpole.exercises.q_update import DISCOUNTED_RETURN, MAKE_Q_TABLE, TD_TARGET, UPDATE_Q_TABLE
from qpole.reference import td_target

TWO_ACTIONS = (
    "This is right with two actions, but not with more. Let the length of the row say how many "
    "there are."
)
FUTURE_AFTER_END = (
    "This adds the next state's value even when `terminated` is true. Nothing follows a fall, so "
    "the target is then the reward alone."
)
NO_DISCOUNT = "The future counts in full here. It is one step away, so it is discounted once."
LAST_REWARD_LOST = (
    "When `terminated` is true, the reward is lost together with the future. That last reward "
    "is exactly what the agent must learn from."
)


def _tables(test: Callable[[Any, Behaviour], bool]) -> Callable[[Evidence], bool]:
    return lambda evidence: all("shape" in seen and test(case, seen) for case, seen in evidence)


def _spanning(test: Callable[[float, float], bool]) -> Callable[[Evidence], bool]:
    """Recognises tables of the right shape, the largest of which spans such values."""
    shaped = _tables(lambda case, seen: seen["shape"] == case.shape)
    return lambda evidence: (
        shaped(evidence)
        and test(*max(evidence, key=lambda pair: np.prod(pair[0].shape))[1]["span"])
    )


@DISCOUNTED_RETURN.mistake
def first_discounted(rewards, gamma):
    """The first reward is discounted too. It arrives now, so it counts in full."""
    return sum(gamma ** (delay + 1) * reward for delay, reward in enumerate(rewards))


@DISCOUNTED_RETURN.mistake
def undiscounted(rewards, gamma):
    """This is the plain sum. Later rewards should count for less."""
    return sum(reward for delay, reward in enumerate(rewards))


@DISCOUNTED_RETURN.mistake
def discounted_once(rewards, gamma):
    """Every later reward is discounted just once. The discount compounds: each further step of
    delay brings another factor."""
    return sum(gamma ** min(delay, 1) * reward for delay, reward in enumerate(rewards))


@discounted_once.also
def _(rewards, gamma):
    return sum(gamma * reward for delay, reward in enumerate(rewards))


@DISCOUNTED_RETURN.mistake
def backwards(rewards, gamma):
    """The discount runs backwards: the last reward counts in full, and the first least."""
    return sum(gamma**delay * reward for delay, reward in enumerate(rewards[::-1]))


@DISCOUNTED_RETURN.mistake
def times_for_power(rewards, gamma):
    """This multiplies gamma by the delay, where it should raise gamma to that power."""
    return sum(gamma * delay * reward for delay, reward in enumerate(rewards))


@DISCOUNTED_RETURN.mistake
def first_only(rewards, gamma):
    """Only the first reward is counted. Is the `return` inside the loop?"""
    return sum(gamma**delay * reward for delay, reward in enumerate(rewards[:1]))


@DISCOUNTED_RETURN.mistake
def last_dropped(rewards, gamma):
    """The last reward is missing. Check where the loop stops."""
    return sum(gamma**delay * reward for delay, reward in enumerate(rewards[:-1]))


@MAKE_Q_TABLE.mistake(recognised_by=_tables(lambda case, seen: seen["shape"] == case.shape[::-1]))
def transposed(num_states, num_actions, rng):
    """Rows and columns are swapped. A row is a state and a column is an action."""
    return rng.random((num_actions, num_states))


@MAKE_Q_TABLE.mistake(
    recognised_by=_tables(
        lambda case, seen: (
            seen["shape"][1:] == case.shape[1:] and abs(seen["shape"][0] - case.shape[0]) == 1
        )
    )
)
def one_row_off(num_states, num_actions, rng):
    """The number of rows is off by one. `num_states` is a count, not the last index."""
    return rng.random((num_states - 1, num_actions))


@one_row_off.also
def _(num_states, num_actions, rng):
    return rng.random((num_states + 1, num_actions))


@MAKE_Q_TABLE.mistake(recognised_by=_tables(lambda case, seen: seen["shape"] == [case.shape[0], 2]))
def two_actions(num_states, num_actions, rng):
    """The table always has two columns. Use `num_actions`."""
    return rng.random((num_states, 2))


@MAKE_Q_TABLE.mistake(recognised_by=_spanning(lambda low, high: low == high == 0))
def all_zero(num_states, num_actions, rng):
    """Every value is zero. Each cell should start at its own random value from 0 to 1."""
    return np.zeros((num_states, num_actions))


@MAKE_Q_TABLE.mistake(recognised_by=_spanning(lambda low, high: low < 0))
def negative_values(num_states, num_actions, rng):
    """Some values are below zero. They should be spread evenly from 0 to 1: not from -1, and not in
    a bell curve."""
    return rng.uniform(-1, 1, (num_states, num_actions))


@negative_values.also
def _(num_states, num_actions, rng):
    return rng.standard_normal((num_states, num_actions))


@TD_TARGET.mistake
def argmax_for_max(reward, next_values, gamma, terminated):
    """This uses the index of the best action where its value belongs."""
    return reward if terminated else reward + gamma * np.argmax(next_values)


@TD_TARGET.mistake(says=FUTURE_AFTER_END)
def future_after_fall(reward, next_values, gamma, terminated):
    return reward + gamma * max(next_values)


@TD_TARGET.mistake
def flag_reversed(reward, next_values, gamma, terminated):
    """The test of `terminated` is reversed: the future is counted after a fall, and
    dropped while the episode goes on."""
    return reward if not terminated else reward + gamma * max(next_values)


@TD_TARGET.mistake(says=LAST_REWARD_LOST)
def last_reward_lost(reward, next_values, gamma, terminated):
    return 0.0 if terminated else reward + gamma * max(next_values)


@TD_TARGET.mistake(says=NO_DISCOUNT)
def no_discount(reward, next_values, gamma, terminated):
    return reward if terminated else reward + max(next_values)


@TD_TARGET.mistake
def plus_for_times(reward, next_values, gamma, terminated):
    """Gamma is added here. It is a factor: it scales the next state's value."""
    return reward if terminated else reward + gamma + max(next_values)


@plus_for_times.also
def _(reward, next_values, gamma, terminated):
    return reward + gamma + (0 if terminated else max(next_values))


@TD_TARGET.mistake
def reward_discounted(reward, next_values, gamma, terminated):
    """The reward is discounted together with the future. It has just arrived, so it counts in full.
    Look at the brackets."""
    return reward if terminated else gamma * (reward + max(next_values))


@reward_discounted.also
def _(reward, next_values, gamma, terminated):
    return reward if terminated else gamma * reward + max(next_values)


@TD_TARGET.mistake
def reward_missing(reward, next_values, gamma, terminated):
    """The reward of this step is missing from the target, unless the episode has ended."""
    return reward if terminated else gamma * max(next_values)


@TD_TARGET.mistake
def not_the_best(reward, next_values, gamma, terminated):
    """This does not take the best of the next values. Q-learning assumes that the best action will
    be taken next, so not the worst, the average or a fixed one."""
    return reward if terminated else reward + gamma * min(next_values)


@not_the_best.also
def _(reward, next_values, gamma, terminated):
    return reward if terminated else reward + gamma * np.mean(next_values)


@not_the_best.also
def _(reward, next_values, gamma, terminated):
    return reward if terminated else reward + gamma * sum(next_values)


@not_the_best.also
def _(reward, next_values, gamma, terminated):
    return reward if terminated else reward + gamma * next_values[0]


@not_the_best.also
def _(reward, next_values, gamma, terminated):
    return reward if terminated else reward + gamma * next_values[-1]


@TD_TARGET.mistake
def best_from_zero(reward, next_values, gamma, terminated):
    """When every next value is negative, this takes 0 as the best. Does the search for the largest
    start from zero?"""
    return reward if terminated else reward + gamma * max(0, *next_values)


@TD_TARGET.mistake(says=TWO_ACTIONS, fails_only="actions")
def two_actions(reward, next_values, gamma, terminated):
    return reward if terminated else reward + gamma * max(next_values[:2])


@UPDATE_Q_TABLE.mistake
def table_unchanged(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The table that was passed in does not change. Is the new value stored in a local variable or
    a copy, or only returned? Assign it to the cell itself."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    new_value = eta * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def no_learning_rate(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The cell jumps all the way to the target, forgetting everything it had learned. It should
    move only the fraction `eta` of the way."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] += target - q_table[state, action]


@UPDATE_Q_TABLE.mistake
def blend_reversed(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The weights are swapped: `eta` goes to the old value, and the rest to the target. A learning
    rate of 0.5 hides this."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] += (1 - eta) * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def old_value_not_subtracted(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """This adds part of the target itself, so values grow without limit. The step is towards the
    target: it uses the target minus the present value."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] += eta * target


@UPDATE_Q_TABLE.mistake
def old_value_dropped(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The cell is set to the correction alone, and its old value is lost. The correction should be
    added to what was there."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] = eta * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def only_the_target_kept(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The cell ends up as `eta` times the target, with nothing left of its old value. Is a bracket
    missing around the error, or the old value's share missing from the blend?"""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] += eta * target - q_table[state, action]


@UPDATE_Q_TABLE.mistake
def misplaced_bracket(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """A bracket is in the wrong place. `eta` should scale the whole error, and gamma only the next
    state's value."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] += eta * (target - gamma * q_table[state, action])


@misplaced_bracket.also
def _(q_table, state, action, reward, next_state, terminated, eta, gamma):
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] += eta * (target - (1 if terminated else gamma) * q_table[state, action])


@UPDATE_Q_TABLE.mistake
def moves_away(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The cell moves away from its target. The error has the wrong sign."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state, action] -= eta * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def future_from_current_state(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The future is read from the row of the state just left. It belongs to the state that the step
    led to."""
    target = td_target(reward, q_table[state], gamma, terminated)
    q_table[state, action] += eta * (target - q_table[state, action])


@future_from_current_state.also
def _(q_table, state, action, reward, next_state, terminated, eta, gamma):
    ahead = 0.0 if terminated else q_table[state].max()
    error = reward + gamma * ahead - q_table[state][action]
    q_table[state][action] = q_table[state][action] + eta * error


@UPDATE_Q_TABLE.mistake
def same_action_next(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The next state is read at the action just taken. Q-learning looks at the whole next row and
    takes its best value."""
    target = td_target(reward, q_table[next_state, [action]], gamma, terminated)
    q_table[state, action] += eta * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def state_for_row(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """This uses the number of the next state where the values in that state's row are needed."""
    target = td_target(reward, next_state, gamma, terminated)
    q_table[state, action] += eta * (target - q_table[state, action])


@state_for_row.also
def _(q_table, state, action, reward, next_state, terminated, eta, gamma):
    target = reward if terminated else reward + gamma * np.max(next_state)
    q_table[state, action] += eta * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def flag_and_gamma_swapped(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """`gamma` and `terminated` reach `td_target` in the wrong order. Compare the call with its
    `def` line."""
    target = td_target(reward, q_table[next_state], terminated, gamma)
    q_table[state, action] += eta * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def best_of_whole_table(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """This takes the best value in the whole table, not in the next state's row."""
    target = td_target(reward, q_table.ravel(), gamma, terminated)
    q_table[state, action] += eta * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def whole_row_written(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """Every action in the row changes. The step says something only about the action that was
    taken."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state] += eta * (target - q_table[state])


@whole_row_written.also
def _(q_table, state, action, reward, next_state, terminated, eta, gamma):
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state] += eta * (target - q_table[state, action])


@whole_row_written.also
def _(q_table, state, action, reward, next_state, terminated, eta, gamma):
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[state] = q_table[state, action] + eta * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake
def wrong_row_written(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """This changes the next state's row. The step is evidence about the state in which the action
    was taken."""
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[next_state, action] += eta * (target - q_table[next_state, action])


@wrong_row_written.also
def _(q_table, state, action, reward, next_state, terminated, eta, gamma):
    target = td_target(reward, q_table[next_state], gamma, terminated)
    q_table[next_state, action] = q_table[state, action] + eta * (target - q_table[state, action])


@wrong_row_written.also
def _(q_table, state, action, reward, next_state, terminated, eta, gamma):
    target = td_target(reward, q_table[state], gamma, terminated)
    q_table[next_state, action] += eta * (target - q_table[next_state, action])


@UPDATE_Q_TABLE.mistake
def eta_gamma_swapped(q_table, state, action, reward, next_state, terminated, eta, gamma):
    """The learning rate and the discount are swapped."""
    target = td_target(reward, q_table[next_state], eta, terminated)
    q_table[state, action] += gamma * (target - q_table[state, action])


@UPDATE_Q_TABLE.mistake(says=TWO_ACTIONS, fails_only="actions")
def two_actions(q_table, state, action, reward, next_state, terminated, eta, gamma):
    target = td_target(reward, q_table[next_state, :2], gamma, terminated)
    q_table[state, action] += eta * (target - q_table[state, action])
