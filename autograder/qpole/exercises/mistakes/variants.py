"""Lesson 08: known mistakes."""

import numpy as np

from qpole.exercises.mistakes import sarsa_episodes  # noqa: F401 (it adds the mistakes in the loop)
from qpole.exercises.mistakes.q_update import (
    FUTURE_AFTER_END,
    LAST_REWARD_LOST,
    NO_DISCOUNT,
    TWO_ACTIONS,
)
from qpole.exercises.variants import DOUBLE_Q_TARGET, EXPECTED_SARSA_TARGET, SARSA_TARGET


@SARSA_TARGET.mistake(says=LAST_REWARD_LOST)
def last_reward_lost(reward, next_values, next_action, gamma, terminated):
    return 0.0 if terminated else reward + gamma * next_values[next_action]


@SARSA_TARGET.mistake(says=FUTURE_AFTER_END)
def future_after_end(reward, next_values, next_action, gamma, terminated):
    return reward + gamma * next_values[next_action]


@SARSA_TARGET.mistake(says=NO_DISCOUNT)
def no_discount(reward, next_values, next_action, gamma, terminated):
    return reward if terminated else reward + next_values[next_action]


@SARSA_TARGET.mistake
def still_q_learning(reward, next_values, next_action, gamma, terminated):
    """This takes the best next value, which is Q-learning's target. SARSA uses the action that will
    really be taken."""
    return reward if terminated else reward + gamma * max(next_values)


@SARSA_TARGET.mistake
def action_for_value(reward, next_values, next_action, gamma, terminated):
    """This uses the number of the next action where its value belongs."""
    return reward if terminated else reward + gamma * next_action


@EXPECTED_SARSA_TARGET.mistake(says=LAST_REWARD_LOST)
def last_reward_lost(reward, next_values, epsilon, gamma, terminated):
    if terminated:
        return 0.0
    expected = (1 - epsilon) * max(next_values) + epsilon * np.mean(next_values)
    return reward + gamma * expected


@EXPECTED_SARSA_TARGET.mistake(says=FUTURE_AFTER_END)
def future_after_end(reward, next_values, epsilon, gamma, terminated):
    return reward + gamma * ((1 - epsilon) * max(next_values) + epsilon * np.mean(next_values))


@EXPECTED_SARSA_TARGET.mistake(says=NO_DISCOUNT)
def no_discount(reward, next_values, epsilon, gamma, terminated):
    if terminated:
        return reward
    expected = (1 - epsilon) * max(next_values) + epsilon * np.mean(next_values)
    return reward + expected


@EXPECTED_SARSA_TARGET.mistake
def still_q_learning(reward, next_values, epsilon, gamma, terminated):
    """This takes the best next value, and leaves out the chance that the agent explores."""
    if terminated:
        return reward
    expected = max(next_values)
    return reward + gamma * expected


@EXPECTED_SARSA_TARGET.mistake
def plain_mean(reward, next_values, epsilon, gamma, terminated):
    """This treats every next action as equally likely. That is so only when exploring."""
    if terminated:
        return reward
    expected = np.mean(next_values)
    return reward + gamma * expected


@EXPECTED_SARSA_TARGET.mistake
def weights_swapped(reward, next_values, epsilon, gamma, terminated):
    """The weights are swapped. Epsilon is the chance of exploring, not of exploiting."""
    if terminated:
        return reward
    expected = epsilon * max(next_values) + (1 - epsilon) * np.mean(next_values)
    return reward + gamma * expected


@EXPECTED_SARSA_TARGET.mistake
def epsilon_not_shared(reward, next_values, epsilon, gamma, terminated):
    """Each action gets too large a part of epsilon, so the exploring chances add up to more than
    epsilon. All the actions share it equally."""
    expected = (1 - epsilon) * max(next_values) + epsilon * np.sum(next_values)
    return reward if terminated else reward + gamma * expected


@EXPECTED_SARSA_TARGET.mistake
def best_left_out(reward, next_values, epsilon, gamma, terminated):
    """The exploring share leaves out the best action. An exploring agent picks among all actions,
    the best included."""
    expected = (1 - epsilon) * max(next_values) + epsilon * np.mean(np.sort(next_values)[:-1])
    return reward if terminated else reward + gamma * expected


@best_left_out.also
def _(reward, next_values, epsilon, gamma, terminated):
    others = np.sum(np.sort(next_values)[:-1]) / len(next_values)
    expected = (1 - epsilon) * max(next_values) + epsilon * others
    return reward if terminated else reward + gamma * expected


@EXPECTED_SARSA_TARGET.mistake(says=TWO_ACTIONS, fails_only="actions")
def two_actions(reward, next_values, epsilon, gamma, terminated):
    expected = (1 - epsilon) * max(next_values) + epsilon * np.sum(next_values) / 2
    return reward if terminated else reward + gamma * expected


@DOUBLE_Q_TARGET.mistake(says=LAST_REWARD_LOST)
def last_reward_lost(reward, chooser, scorer, gamma, terminated):
    return 0.0 if terminated else reward + gamma * scorer[chooser.argmax()]


@DOUBLE_Q_TARGET.mistake(says=FUTURE_AFTER_END)
def future_after_end(reward, chooser, scorer, gamma, terminated):
    return reward + gamma * scorer[chooser.argmax()]


@DOUBLE_Q_TARGET.mistake(says=NO_DISCOUNT)
def no_discount(reward, chooser, scorer, gamma, terminated):
    return reward if terminated else reward + scorer[chooser.argmax()]


@DOUBLE_Q_TARGET.mistake
def one_table(reward, chooser, scorer, gamma, terminated):
    """One row both picks the action and scores it, which brings the bias back."""
    return reward if terminated else reward + gamma * max(scorer)


@one_table.also
def _(reward, chooser, scorer, gamma, terminated):
    return reward if terminated else reward + gamma * max(chooser)


@DOUBLE_Q_TARGET.mistake
def roles_swapped(reward, chooser, scorer, gamma, terminated):
    """The two rows have each other's jobs: `scorer` picks the action, and `chooser` scores it."""
    return reward if terminated else reward + gamma * chooser[scorer.argmax()]


@DOUBLE_Q_TARGET.mistake
def value_as_index(reward, chooser, scorer, gamma, terminated):
    """This uses the chooser's best value where the position of that value belongs."""
    return reward if terminated else reward + gamma * scorer[max(chooser)]


@DOUBLE_Q_TARGET.mistake
def tables_averaged(reward, chooser, scorer, gamma, terminated):
    """This averages the two rows. Their jobs should stay apart: one picks, one scores."""
    return reward if terminated else reward + gamma * max(chooser + scorer) / 2


@tables_averaged.also
def _(reward, chooser, scorer, gamma, terminated):
    return reward if terminated else reward + gamma * (max(chooser) + max(scorer)) / 2
