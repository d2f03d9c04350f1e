"""Lesson 11: known mistakes."""

from collections.abc import Callable

import numpy as np

from qpole.checks.exercise import Evidence, Exercise
from qpole.checks.values import close
from qpole.exercises.planning import (
    ACTION_VALUES,
    EVALUATE_POLICY,
    IMPROVE_POLICY,
    LEARN_FROM_STEPS,
    POLICY_ITERATION,
    SLIPPERY_CORRIDOR,
    VALUE_ITERATION,
)
from qpole.reference import action_values, evaluate_policy, improve_policy, update_q_table

ONE_SWEEP = (
    "This stops after one sweep. Is the `return` reached too early? Or are the old and the new "
    "values one array with two names, so that nothing seems to change? Use `.copy()`."
)
SIGNED_CHANGE = (
    "This is right when values rise, but not when rewards are negative and values fall. A fall is "
    "a change too: does your test for stopping use the absolute size of each change?"
)
LAST_STATE_DECIDES = (
    "The sweeps stop as soon as one state has settled. They must go on until the largest change "
    "in any state is tiny."
)
STOPS_TOO_SOON = (
    "The values are close, but not close enough. Keep sweeping until no value changes by 1e-8 or "
    "more, and do not round the result."
)
TOO_FEW_SWEEPS = (
    "This is right when the values settle quickly, but not with a discount close to 1. No fixed "
    "number of sweeps suits every model: go on until no value changes by 1e-8 or more."
)


def _nearly_right(exercise: Exercise) -> Callable[[Evidence], bool]:
    """Recognises values that are always within about 2% of the right ones."""

    def is_near(case, seen):
        right = exercise.expected(case)["value"]
        return close(seen.get("value"), right, slack=0.05 + 0.02 * np.abs(right).max())

    return lambda evidence: all(
        is_near(case, seen) and not seen["changed"] for case, seen in evidence
    )


def _gives_dictionaries(evidence: Evidence) -> bool:
    return all(isinstance(seen.get("value"), dict) for _, seen in evidence)


@SLIPPERY_CORRIDOR.mistake(recognised_by=_gives_dictionaries)
def dictionary(length, slip):
    """This returns a dictionary. The later exercises expect nested lists, like `hill`."""
    return {state: [[], []] for state in range(length + 1)}


@SLIPPERY_CORRIDOR.mistake
def no_wall(length, slip):
    """Moving left from state 0 leads to state -1, which Python reads as the last state. The wall
    keeps the agent in state 0."""
    mdp = []
    for state in range(length):
        at_exit = state + 1 == length
        left, right = (state - 1, 0, False), (state + 1, int(at_exit), at_exit)
        mdp.append([[(1 - slip, *left), (slip, *right)], [(1 - slip, *right), (slip, *left)]])
    return mdp + [[[(1, length, 0, True)]] * 2]


@SLIPPERY_CORRIDOR.mistake
def directions_swapped(length, slip):
    """Each action usually moves the wrong way. Action 0 is left and action 1 is right, and the
    chosen move has probability 1 - slip."""
    mdp = []
    for state in range(length):
        at_exit = state + 1 == length
        left, right = (max(state - 1, 0), 0, False), (state + 1, int(at_exit), at_exit)
        mdp.append([[(slip, *left), (1 - slip, *right)], [(slip, *right), (1 - slip, *left)]])
    return mdp + [[[(1, length, 0, True)]] * 2]


@SLIPPERY_CORRIDOR.mistake
def slip_stays(length, slip):
    """A slip leaves the agent where it is. In this corridor, a slip moves it the opposite way."""
    mdp = []
    for state in range(length):
        at_exit = state + 1 == length
        left, right = (max(state - 1, 0), 0, False), (state + 1, int(at_exit), at_exit)
        mdp.append(
            [
                [(1 - slip, *left), (slip, state, 0, False)],
                [(1 - slip, *right), (slip, state, 0, False)],
            ]
        )
    return mdp + [[[(1, length, 0, True)]] * 2]


@SLIPPERY_CORRIDOR.mistake
def lucky_slip_unpaid(length, slip):
    """An agent that chooses left can slip into the exit. That also earns 1 and ends the episode:
    what counts is where it arrives."""
    mdp = []
    for state in range(length):
        at_exit = state + 1 == length
        left, right = (max(state - 1, 0), 0, False), (state + 1, int(at_exit), at_exit)
        mdp.append(
            [[(1 - slip, *left), (slip, state + 1, 0, False)], [(1 - slip, *right), (slip, *left)]]
        )
    return mdp + [[[(1, length, 0, True)]] * 2]


@SLIPPERY_CORRIDOR.mistake
def never_terminates(length, slip):
    """The step into the exit earns its reward, but is not marked as terminated."""
    mdp = []
    for state in range(length):
        at_exit = state + 1 == length
        left, right = (max(state - 1, 0), 0, False), (state + 1, int(at_exit), False)
        mdp.append([[(1 - slip, *left), (slip, *right)], [(1 - slip, *right), (slip, *left)]])
    return mdp + [[[(1, length, 0, True)]] * 2]


@SLIPPERY_CORRIDOR.mistake
def no_exit_state(length, slip):
    """The exit has no entry. It is state `length`, so the model has `length + 1` states."""
    mdp = []
    for state in range(length):
        at_exit = state + 1 == length
        left, right = (max(state - 1, 0), 0, False), (state + 1, int(at_exit), at_exit)
        mdp.append([[(1 - slip, *left), (slip, *right)], [(1 - slip, *right), (slip, *left)]])
    return mdp


@SLIPPERY_CORRIDOR.mistake
def exit_pays_again(length, slip):
    """The exit's own actions earn 1. The reward is for arriving there, and nothing is earned
    afterwards."""
    mdp = []
    for state in range(length):
        at_exit = state + 1 == length
        left, right = (max(state - 1, 0), 0, False), (state + 1, int(at_exit), at_exit)
        mdp.append([[(1 - slip, *left), (slip, *right)], [(1 - slip, *right), (slip, *left)]])
    return mdp + [[[(1, length, 1, True)]] * 2]


@SLIPPERY_CORRIDOR.mistake
def reward_before_state(length, slip):
    """The reward and the next state have changed places. An outcome is (probability, next_state,
    reward, terminated)."""
    mdp = []
    for state in range(length):
        at_exit = state + 1 == length
        left, right = (0, max(state - 1, 0), False), (int(at_exit), state + 1, at_exit)
        mdp.append([[(1 - slip, *left), (slip, *right)], [(1 - slip, *right), (slip, *left)]])
    return mdp + [[[(1, 0, length, True)]] * 2]


@ACTION_VALUES.mistake
def future_after_end(mdp, state, values, gamma):
    """This adds the next state's value even when the outcome is terminated. Nothing follows the end
    of an episode."""
    return [
        sum(p * (r + gamma * values[s]) for p, s, r, ended in outcomes) for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def last_reward_lost(mdp, state, values, gamma):
    """A terminated outcome is left out altogether. It has no future, but its reward still
    counts."""
    return [
        sum(p * (r + gamma * values[s]) for p, s, r, ended in outcomes if not ended)
        for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def unweighted(mdp, state, values, gamma):
    """The probabilities are not used. A likely outcome must count for more than a rare one."""
    return [
        sum(r + gamma * values[s] * (not ended) for p, s, r, ended in outcomes)
        for outcomes in mdp[state]
    ]


@unweighted.also
def _(mdp, state, values, gamma):
    return [
        sum(r + gamma * values[s] * (not ended) for p, s, r, ended in outcomes) / len(outcomes)
        for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def half_weighted(mdp, state, values, gamma):
    """The probability multiplies only one part of the outcome. Put brackets around the reward and
    the discounted value together."""
    return [
        sum(p * r + gamma * values[s] * (not ended) for p, s, r, ended in outcomes)
        for outcomes in mdp[state]
    ]


@half_weighted.also
def _(mdp, state, values, gamma):
    return [
        sum(r + p * gamma * values[s] * (not ended) for p, s, r, ended in outcomes)
        for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def averaged_twice(mdp, state, values, gamma):
    """This also divides by the number of outcomes. The probabilities add up to 1, so the weighted
    sum is already the average."""
    return [
        sum(p * (r + gamma * values[s] * (not ended)) for p, s, r, ended in outcomes)
        / len(outcomes)
        for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def no_discount(mdp, state, values, gamma):
    """The next state's value counts in full. It lies one step away, so it is discounted once."""
    return [
        sum(p * (r + values[s] * (not ended)) for p, s, r, ended in outcomes)
        for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def reward_discounted(mdp, state, values, gamma):
    """The reward is discounted too. It arrives now, so only the next state's value is
    discounted."""
    return [
        sum(p * gamma * (r + values[s] * (not ended)) for p, s, r, ended in outcomes)
        for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def own_value(mdp, state, values, gamma):
    """This looks up the value of `state`. The future starts from the outcome's next state."""
    return [
        sum(p * (r + gamma * values[state] * (not ended)) for p, s, r, ended in outcomes)
        for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def last_outcome_only(mdp, state, values, gamma):
    """Only each action's last outcome counts. Add to the total with `+=`, where `=` replaces it."""
    return [
        sum(p * (r + gamma * values[s] * (not ended)) for p, s, r, ended in outcomes[-1:])
        for outcomes in mdp[state]
    ]


@ACTION_VALUES.mistake
def total_carried_over(mdp, state, values, gamma):
    """Each action's total includes those of the actions before it. Start again from 0 for each
    action."""
    return np.cumsum(
        [
            sum(p * (r + gamma * values[s] * (not ended)) for p, s, r, ended in outcomes)
            for outcomes in mdp[state]
        ]
    )


@EVALUATE_POLICY.mistake
def best_action(mdp, policy, gamma):
    """This takes the best action in each state. The agent follows `policy`, good or bad, so average
    with its probabilities."""
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = max(action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


@EVALUATE_POLICY.mistake
def equal_weights(mdp, policy, gamma):
    """Every action counts equally here. Weight each by its probability in `policy[state]`."""
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = np.mean(action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


@EVALUATE_POLICY.mistake
def likeliest_action(mdp, policy, gamma):
    """Only the policy's most likely action counts. The others are taken too, each with its own
    probability."""
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = action_values(mdp, state, values, gamma)[np.argmax(policy[state])]
        if np.abs(values - before).max() < 1e-8:
            return values


@EVALUATE_POLICY.mistake(says=ONE_SWEEP)
def one_sweep(mdp, policy, gamma):
    values = np.zeros(len(mdp))
    while True:
        before = values
        for state in range(len(mdp)):
            values[state] = np.dot(policy[state], action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


@one_sweep.also
def _(mdp, policy, gamma):
    values = np.zeros(len(mdp))
    return [
        np.dot(policy[state], action_values(mdp, state, values, gamma)) for state in range(len(mdp))
    ]


@EVALUATE_POLICY.mistake(says=SIGNED_CHANGE, fails_only="costs")
def signed_change(mdp, policy, gamma):
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = np.dot(policy[state], action_values(mdp, state, values, gamma))
        if (values - before).max() < 1e-8:
            return values


@EVALUATE_POLICY.mistake(says=LAST_STATE_DECIDES)
def one_state_decides(mdp, policy, gamma):
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = np.dot(policy[state], action_values(mdp, state, values, gamma))
        if np.abs(values - before)[-1] < 1e-8:
            return values


@one_state_decides.also
def _(mdp, policy, gamma):
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = np.dot(policy[state], action_values(mdp, state, values, gamma))
        if np.abs(values - before).min() < 1e-8:
            return values


@EVALUATE_POLICY.mistake(says=TOO_FEW_SWEEPS, fails_only="slow")
def too_few_sweeps(mdp, policy, gamma):
    values = np.zeros(len(mdp))
    for _ in range(100):
        values = [
            np.dot(policy[state], action_values(mdp, state, values, gamma))
            for state in range(len(mdp))
        ]
    return values


@EVALUATE_POLICY.mistake(says=STOPS_TOO_SOON, recognised_by=_nearly_right(EVALUATE_POLICY))
def stops_too_soon(mdp, policy, gamma):
    values, before = np.zeros(len(mdp)), np.inf
    while np.abs(values - before).max() > 1e-3:
        before = values
        values = np.array(
            [
                np.dot(policy[state], action_values(mdp, state, values, gamma))
                for state in range(len(mdp))
            ]
        )
    return values


@IMPROVE_POLICY.mistake
def actions_for_table(mdp, values, gamma):
    """These are the right actions, but a policy here is a table. Each state needs a row with one
    probability per action."""
    rows = np.array([action_values(mdp, state, values, gamma) for state in range(len(mdp))])
    return rows.argmax(axis=1)


@IMPROVE_POLICY.mistake
def values_for_probabilities(mdp, values, gamma):
    """This returns the action values. Turn each row into probabilities: 1 for its best action, and
    0 for the others."""
    rows = np.array([action_values(mdp, state, values, gamma) for state in range(len(mdp))])
    return rows


@IMPROVE_POLICY.mistake
def worst_action(mdp, values, gamma):
    """This chooses the action of lowest value. Greedy means highest."""
    rows = np.array([action_values(mdp, state, values, gamma) for state in range(len(mdp))])
    return np.eye(len(mdp[0]))[rows.argmin(axis=1)]


@IMPROVE_POLICY.mistake
def ties_all_certain(mdp, values, gamma):
    """When actions tie, each of them gets probability 1. Choose one, or share the 1 among them."""
    rows = np.array([action_values(mdp, state, values, gamma) for state in range(len(mdp))])
    return (rows == rows.max(axis=1, keepdims=True)).astype(float)


@IMPROVE_POLICY.mistake
def best_starts_at_zero(mdp, values, gamma):
    """When every action's value is negative, this chooses action 0. Does your search for the best
    start from a value of 0?"""
    rows = np.array([action_values(mdp, state, values, gamma) for state in range(len(mdp))])
    return np.eye(len(mdp[0]))[rows.clip(0).argmax(axis=1)]


@POLICY_ITERATION.mistake
def last_policy_only(mdp, policy, gamma):
    """This returns one policy. Return the list of all of them, from the given one to the last."""
    policies = [policy]
    while True:
        better = improve_policy(mdp, evaluate_policy(mdp, policies[-1], gamma), gamma)
        if np.array_equal(better, policies[-1]):
            return better
        policies.append(better)


@POLICY_ITERATION.mistake
def first_policy_missing(mdp, policy, gamma):
    """The list must begin with the policy that you were given."""
    policies = [policy]
    while True:
        better = improve_policy(mdp, evaluate_policy(mdp, policies[-1], gamma), gamma)
        if np.array_equal(better, policies[-1]):
            return policies[1:]
        policies.append(better)


@first_policy_missing.also
def _(mdp, policy, gamma):
    policies = [policy]
    while True:
        better = improve_policy(mdp, evaluate_policy(mdp, policies[-1], gamma), gamma)
        if np.array_equal(better, policies[-1]):
            return policies[1:] + [better]
        policies.append(better)


@POLICY_ITERATION.mistake
def one_round(mdp, policy, gamma):
    """The policy is improved only once. The new policy has new values, which may show a better one
    again. Does each round evaluate the newest policy?"""
    return [policy, improve_policy(mdp, evaluate_policy(mdp, policy, gamma), gamma)]


@POLICY_ITERATION.mistake
def stops_on_any_state(mdp, policy, gamma):
    """This stops as soon as one state gains nothing. Stop only when no state gains."""
    policies, values = [policy], evaluate_policy(mdp, policy, gamma)
    while True:
        better = improve_policy(mdp, values, gamma)
        before, values = values, evaluate_policy(mdp, better, gamma)
        if np.subtract(values, before).min() < 1e-6:
            return policies
        policies.append(better)


@VALUE_ITERATION.mistake
def mean_for_max(mdp, gamma):
    """This averages over the actions, which gives the values of a random policy. The best agent
    takes the best action."""
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = np.mean(action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


@VALUE_ITERATION.mistake
def min_for_max(mdp, gamma):
    """This takes the worst action in each state. The best agent takes the largest value."""
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = min(action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


@VALUE_ITERATION.mistake
def never_negative(mdp, gamma):
    """No value can fall below 0 here. When every action has a cost, even the best has a negative
    value. Does your maximum start from 0, or from the old value?"""
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = max(0, *action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


@VALUE_ITERATION.mistake(says=ONE_SWEEP)
def one_sweep(mdp, gamma):
    values = np.zeros(len(mdp))
    while True:
        before = values
        for state in range(len(mdp)):
            values[state] = max(action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


@one_sweep.also
def _(mdp, gamma):
    values = np.zeros(len(mdp))
    return [max(action_values(mdp, state, values, gamma)) for state in range(len(mdp))]


@VALUE_ITERATION.mistake(says=SIGNED_CHANGE, fails_only="costs")
def signed_change(mdp, gamma):
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = max(action_values(mdp, state, values, gamma))
        if (values - before).max() < 1e-8:
            return values


@VALUE_ITERATION.mistake(says=LAST_STATE_DECIDES)
def one_state_decides(mdp, gamma):
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = max(action_values(mdp, state, values, gamma))
        if np.abs(values - before)[-1] < 1e-8:
            return values


@VALUE_ITERATION.mistake(says=TOO_FEW_SWEEPS, fails_only="slow")
def too_few_sweeps(mdp, gamma):
    values = np.zeros(len(mdp))
    for _ in range(100):
        values = [max(action_values(mdp, state, values, gamma)) for state in range(len(mdp))]
    return values


@VALUE_ITERATION.mistake(says=STOPS_TOO_SOON, recognised_by=_nearly_right(VALUE_ITERATION))
def stops_too_soon(mdp, gamma):
    values, before = np.zeros(len(mdp)), np.inf
    while np.abs(values - before).max() > 1e-3:
        before = values
        values = np.array(
            [max(action_values(mdp, state, values, gamma)) for state in range(len(mdp))]
        )
    return values


@LEARN_FROM_STEPS.mistake
def one_count_for_all(steps, shape, gamma, eta, decay):
    """n counts all the steps so far. Each cell needs its own count, or a cell that is first tried
    late can hardly learn."""
    q_table, visits = np.zeros(shape), np.zeros(shape)
    for state, action, reward, next_state, terminated in steps:
        visits += 1
        rate = eta / visits[state, action] ** decay
        update_q_table(q_table, state, action, reward, next_state, terminated, rate, gamma)
    return q_table


@LEARN_FROM_STEPS.mistake
def one_count_per_state(steps, shape, gamma, eta, decay):
    """n counts the visits to the state. Each action in that state needs its own count."""
    q_table, visits = np.zeros(shape), np.zeros(shape)
    for state, action, reward, next_state, terminated in steps:
        visits[state] += 1
        rate = eta / visits[state, action] ** decay
        update_q_table(q_table, state, action, reward, next_state, terminated, rate, gamma)
    return q_table


@LEARN_FROM_STEPS.mistake
def count_from_two(steps, shape, gamma, eta, decay):
    """n is 2 in a cell's first update. It should be 1, so that the first rate is `eta` itself."""
    q_table, visits = np.zeros(shape), np.ones(shape)
    for state, action, reward, next_state, terminated in steps:
        visits[state, action] += 1
        rate = eta / visits[state, action] ** decay
        update_q_table(q_table, state, action, reward, next_state, terminated, rate, gamma)
    return q_table


@LEARN_FROM_STEPS.mistake
def constant_rate(steps, shape, gamma, eta, decay):
    """The learning rate never shrinks. Is the count kept, and is the new rate passed to the
    update?"""
    q_table, visits = np.zeros(shape), np.zeros(shape)
    for state, action, reward, next_state, terminated in steps:
        visits[state, action] += 1
        rate = eta / visits[state, action] ** decay
        update_q_table(q_table, state, action, reward, next_state, terminated, eta, gamma)
    return q_table


@LEARN_FROM_STEPS.mistake
def eta_in_the_power(steps, shape, gamma, eta, decay):
    """`eta` is raised to the power `decay` as well. Only n is."""
    q_table, visits = np.zeros(shape), np.zeros(shape)
    for state, action, reward, next_state, terminated in steps:
        visits[state, action] += 1
        rate = (eta / visits[state, action]) ** decay
        update_q_table(q_table, state, action, reward, next_state, terminated, rate, gamma)
    return q_table


@LEARN_FROM_STEPS.mistake
def rate_compounds(steps, shape, gamma, eta, decay):
    """Each new rate is made from the previous one. Keep `eta` as it is, and give the rate a name of
    its own."""
    q_table, visits = np.zeros(shape), np.zeros(shape)
    for state, action, reward, next_state, terminated in steps:
        visits[state, action] += 1
        eta = eta / visits[state, action] ** decay
        update_q_table(q_table, state, action, reward, next_state, terminated, eta, gamma)
    return q_table


@LEARN_FROM_STEPS.mistake
def rate_and_gamma_swapped(steps, shape, gamma, eta, decay):
    """The rate and the discount have changed places. `update_q_table` takes eta first, and then
    gamma."""
    q_table, visits = np.zeros(shape), np.zeros(shape)
    for state, action, reward, next_state, terminated in steps:
        visits[state, action] += 1
        rate = eta / visits[state, action] ** decay
        update_q_table(q_table, state, action, reward, next_state, terminated, gamma, rate)
    return q_table
