"""Lesson 12: known mistakes."""

import numpy as np

from qpole.exercises.prediction import (
    ALL_RETURNS,
    MONTE_CARLO_UPDATE,
    N_STEP_RETURN,
    TD_ERROR,
    TD_LAMBDA_UPDATE,
    TD_ZERO_UPDATE,
)
from qpole.reference import all_returns, td_error

NOT_IN_PLACE = (
    "The caller's `values` did not change. Change its entries, as in `values[state] += ...` or "
    "`values += ...`. A copy, or `values = values + ...`, makes a new array that the caller never "
    "sees."
)
LAST_STEP_SKIPPED = (
    "The last step is not learned from. It has no next state, but it has a reward, which is often "
    "the only one."
)


@ALL_RETURNS.mistake
def left_reversed(rewards, gamma):
    """These are the right returns, with the last step first. Reverse the list."""
    returns, future = [], 0
    for reward in rewards[::-1]:
        future = reward + gamma * future
        returns.append(future)
    return returns


@ALL_RETURNS.mistake
def past_for_future(rewards, gamma):
    """Each entry adds up the rewards before its step. A return adds up those from its step onwards,
    so work from the end."""
    returns, future = [], 0
    for reward in rewards:
        future = reward + gamma * future
        returns.append(future)
    return returns


@past_for_future.also
def _(rewards, gamma):
    returns, future = [], 0
    for reward in rewards:
        future = reward + gamma * future
        returns.append(future)
    return returns[::-1]


@ALL_RETURNS.mistake
def first_return_only(rewards, gamma):
    """This is the return from the first step alone. Return a list, with one return for each
    step."""
    returns, future = [], 0
    for reward in rewards[::-1]:
        future = reward + gamma * future
        returns.append(future)
    return future


@ALL_RETURNS.mistake
def undiscounted(rewards, gamma):
    """These are plain sums. Each further step of delay should bring a factor of gamma."""
    returns, future = [], 0
    for reward in rewards[::-1]:
        future = reward + future
        returns.append(future)
    return returns[::-1]


@ALL_RETURNS.mistake
def own_reward_discounted(rewards, gamma):
    """A step's own reward is discounted too. It arrives at once, so it counts in full."""
    returns, future = [], 0
    for reward in rewards[::-1]:
        future = gamma * (reward + future)
        returns.append(future)
    return returns[::-1]


@ALL_RETURNS.mistake
def own_reward_missing(rewards, gamma):
    """Each return leaves out its own step's reward. `rewards[t]` is the first reward of the return
    from step t."""
    returns, future = [], 0
    for reward in rewards[::-1]:
        returns.append(future)
        future = reward + gamma * future
    return returns[::-1]


@ALL_RETURNS.mistake
def discounted_from_the_start(rewards, gamma):
    """The discount counts from the start of the episode. In the return from step t, it counts from
    t."""
    returns, future = [], 0
    for reward in rewards[::-1]:
        future = reward + gamma * future
        returns.append(future)
    return [gamma**t * future for t, future in enumerate(returns[::-1])]


@ALL_RETURNS.mistake
def zero_on_the_end(rewards, gamma):
    """The list ends with the 0 that follows the last step. Return one entry per reward."""
    returns = [0]
    for reward in rewards[::-1]:
        returns.insert(0, reward + gamma * returns[0])
    return returns


@MONTE_CARLO_UPDATE.mistake(says=NOT_IN_PLACE)
def not_in_place(values, states, rewards, eta, gamma):
    values, returns = values.copy(), all_returns(rewards, gamma)
    for t, state in enumerate(states):
        values[state] += eta * (returns[t] - values[state])


@MONTE_CARLO_UPDATE.mistake
def one_return_for_all(values, states, rewards, eta, gamma):
    """Every state moves towards the return of the whole episode. A state's target counts only the
    rewards from its own step onwards."""
    returns = all_returns(rewards, gamma)
    for t, state in enumerate(states):
        values[state] += eta * (returns[0] - values[state])


@MONTE_CARLO_UPDATE.mistake
def reward_for_return(values, states, rewards, eta, gamma):
    """The target here is one reward. It should be the return: that reward and all the later ones,
    discounted."""
    returns = all_returns(rewards, gamma)
    for t, state in enumerate(states):
        values[state] += eta * (rewards[t] - values[state])


@MONTE_CARLO_UPDATE.mistake
def first_visits_only(values, states, rewards, eta, gamma):
    """Only the first visit to each state is used. That is also a Monte Carlo method, but this
    exercise asks for every visit."""
    returns = all_returns(rewards, gamma)
    for t, state in enumerate(states):
        if state not in states[:t]:
            values[state] += eta * (returns[t] - values[state])


@MONTE_CARLO_UPDATE.mistake
def target_added(values, states, rewards, eta, gamma):
    """This adds a share of the return itself, so the values grow without limit. Add a share of the
    error: the return minus the present value."""
    returns = all_returns(rewards, gamma)
    for t, state in enumerate(states):
        values[state] += eta * returns[t]


@MONTE_CARLO_UPDATE.mistake
def old_value_lost(values, states, rewards, eta, gamma):
    """The value is replaced by the change. Add the change to it, with `+=`."""
    returns = all_returns(rewards, gamma)
    for t, state in enumerate(states):
        values[state] = eta * (returns[t] - values[state])


@MONTE_CARLO_UPDATE.mistake
def all_at_once(values, states, rewards, eta, gamma):
    """A state that is visited twice is updated only once. Indexing an array with a list of states
    does not repeat an update, so use a loop."""
    values[states] += eta * (np.array(all_returns(rewards, gamma)) - values[states])


@MONTE_CARLO_UPDATE.mistake
def weights_swapped(values, states, rewards, eta, gamma):
    """The two weights have changed places. The old value keeps the share 1 - eta, and the return
    gets the share eta."""
    for state, target in zip(states, all_returns(rewards, gamma)):
        values[state] = eta * values[state] + (1 - eta) * target


@TD_ERROR.mistake
def target_only(values, states, rewards, t, gamma):
    """This is the target. The error is the target minus the value of the state that was left."""
    future = values[states[t + 1]] if t + 1 < len(states) else 0
    return rewards[t] + gamma * future


@TD_ERROR.mistake
def sign_reversed(values, states, rewards, t, gamma):
    """The sign is reversed. The error is the target minus the estimate, so it is positive when a
    step goes better than expected."""
    future = values[states[t + 1]] if t + 1 < len(states) else 0
    return values[states[t]] - rewards[t] - gamma * future


@TD_ERROR.mistake
def no_discount(values, states, rewards, t, gamma):
    """The next state's value counts in full. It lies one step away, so it is discounted once."""
    future = values[states[t + 1]] if t + 1 < len(states) else 0
    return rewards[t] + future - values[states[t]]


@TD_ERROR.mistake
def both_discounted(values, states, rewards, t, gamma):
    """The value of the state that was left is discounted too. Only the next state's value is."""
    future = values[states[t + 1]] if t + 1 < len(states) else 0
    return rewards[t] + gamma * (future - values[states[t]])


@TD_ERROR.mistake
def past_the_end(values, states, rewards, t, gamma):
    """On the last step, this looks for a next state, and there is none. The future is then worth
    0."""
    future = values[states[t + 1]]
    return rewards[t] + gamma * future - values[states[t]]


@TD_ERROR.mistake
def future_after_end(values, states, rewards, t, gamma):
    """The last step is given a future. The episode has terminated, so that future is worth 0."""
    future = values[states[t + 1]] if t + 1 < len(states) else values[states[t]]
    return rewards[t] + gamma * future - values[states[t]]


@TD_ERROR.mistake
def last_error_is_reward(values, states, rewards, t, gamma):
    """On the last step, this returns the reward alone. That is the target: the estimate must still
    be subtracted."""
    if t + 1 == len(states):
        return rewards[t]
    future = values[states[t + 1]]
    return rewards[t] + gamma * future - values[states[t]]


@TD_ERROR.mistake
def step_for_state(values, states, rewards, t, gamma):
    """This indexes `values` with the step's number. It has one entry per state, so look up
    `states[t]` first."""
    future = values[t + 1] if t + 1 < len(states) else 0
    return rewards[t] + gamma * future - values[t]


@TD_ZERO_UPDATE.mistake(says=NOT_IN_PLACE)
def not_in_place(values, states, rewards, eta, gamma):
    values = values.copy()
    for t in range(len(states)):
        values[states[t]] += eta * td_error(values, states, rewards, t, gamma)


@TD_ZERO_UPDATE.mistake(says=LAST_STEP_SKIPPED)
def last_step_skipped(values, states, rewards, eta, gamma):
    for t in range(len(states) - 1):
        values[states[t]] += eta * td_error(values, states, rewards, t, gamma)


@TD_ZERO_UPDATE.mistake
def stale_errors(values, states, rewards, eta, gamma):
    """All the errors come from the values as they were before the episode. Each step should use the
    values that the earlier steps have left."""
    before = values.copy()
    for t in range(len(states)):
        values[states[t]] += eta * td_error(before, states, rewards, t, gamma)


@TD_ZERO_UPDATE.mistake
def backwards(values, states, rewards, eta, gamma):
    """The steps are used from last to first. That needs the whole episode, and TD learns while the
    episode runs, so go in order."""
    for t in reversed(range(len(states))):
        values[states[t]] += eta * td_error(values, states, rewards, t, gamma)


@TD_ZERO_UPDATE.mistake
def subtracted_twice(values, states, rewards, eta, gamma):
    """The estimate is subtracted twice. The TD error already is the target minus the estimate."""
    for t in range(len(states)):
        values[states[t]] += eta * (td_error(values, states, rewards, t, gamma) - values[states[t]])


@TD_ZERO_UPDATE.mistake
def old_value_lost(values, states, rewards, eta, gamma):
    """The value is replaced by the change. Add the change to it, with `+=`."""
    for t in range(len(states)):
        values[states[t]] = eta * td_error(values, states, rewards, t, gamma)


@N_STEP_RETURN.mistake
def no_estimate(values, states, rewards, t, n, gamma):
    """This has the rewards, but nothing for what comes after them. Unless the episode has ended,
    add the discounted value of the state reached."""
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    return total


@N_STEP_RETURN.mistake
def estimate_misdiscounted(values, states, rewards, t, n, gamma):
    """The estimate has the wrong discount. Its state is n steps away, so it is multiplied by gamma
    to the power n."""
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    if end < len(states):
        total += gamma * values[states[end]]
    return total


@estimate_misdiscounted.also
def _(values, states, rewards, t, n, gamma):
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    if end < len(states):
        total += values[states[end]]
    return total


@estimate_misdiscounted.also
def _(values, states, rewards, t, n, gamma):
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    if end < len(states):
        total += gamma ** (n - 1) * values[states[end]]
    return total


@estimate_misdiscounted.also
def _(values, states, rewards, t, n, gamma):
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    if end < len(states):
        total += gamma ** (n + 1) * values[states[end]]
    return total


@N_STEP_RETURN.mistake
def discounted_from_the_start(values, states, rewards, t, n, gamma):
    """The discount counts from the start of the episode. It should count from step t, whose reward
    is not discounted."""
    end = min(t + n, len(states))
    total = sum(gamma**k * rewards[k] for k in range(t, end))
    if end < len(states):
        total += gamma**n * values[states[end]]
    return total


@discounted_from_the_start.also
def _(values, states, rewards, t, n, gamma):
    end = min(t + n, len(states))
    total = sum(gamma**k * rewards[k] for k in range(t, end))
    if end < len(states):
        total += gamma**end * values[states[end]]
    return total


@N_STEP_RETURN.mistake
def rewards_undiscounted(values, states, rewards, t, n, gamma):
    """The rewards all count in full. Each further step of delay should bring a factor of gamma."""
    end = min(t + n, len(states))
    total = sum(rewards[k] for k in range(t, end))
    if end < len(states):
        total += gamma**n * values[states[end]]
    return total


@N_STEP_RETURN.mistake
def estimate_one_early(values, states, rewards, t, n, gamma):
    """The estimate comes from one step too early. After n steps from step t, the agent is in
    `states[t + n]`."""
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    if end < len(states):
        total += gamma**n * values[states[end - 1]]
    return total


@N_STEP_RETURN.mistake
def estimate_after_end(values, states, rewards, t, n, gamma):
    """An estimate is added even when the episode has ended. Nothing follows the last reward."""
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    total += gamma**n * values[states[min(end, len(states) - 1)]]
    return total


@estimate_after_end.also
def _(values, states, rewards, t, n, gamma):
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    total += gamma ** (end - t) * values[states[min(end, len(states) - 1)]]
    return total


@N_STEP_RETURN.mistake
def last_state_not_estimated(values, states, rewards, t, n, gamma):
    """When the n steps reach the last entry of `states`, the estimate is left out. That state is
    not the end: one more step follows it."""
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, end))
    if end < len(states) - 1:
        total += gamma**n * values[states[end]]
    return total


@N_STEP_RETURN.mistake
def one_reward_too_many(values, states, rewards, t, n, gamma):
    """This uses n + 1 rewards. The n rewards are at positions t to t + n - 1."""
    end = min(t + n, len(states))
    total = sum(gamma ** (k - t) * rewards[k] for k in range(t, min(end + 1, len(states))))
    if end < len(states):
        total += gamma**n * values[states[end]]
    return total


@N_STEP_RETURN.mistake
def rewards_start_late(values, states, rewards, t, n, gamma):
    """The rewards start one step late. The formula's first reward, R with index t + 1, is stored in
    `rewards[t]`."""
    end = min(t + n, len(states))
    total = sum(gamma**k * r for k, r in enumerate(rewards[t + 1 : t + n + 1]))
    if end < len(states):
        total += gamma**n * values[states[end]]
    return total


@N_STEP_RETURN.mistake
def one_past_the_end(values, states, rewards, t, n, gamma):
    """When the episode ends after exactly n steps, this looks for a state, and there is none. The
    last position in `states` is `len(states) - 1`."""
    total = sum(gamma**k * reward for k, reward in enumerate(rewards[t : t + n]))
    return total + (gamma**n * values[states[t + n]] if t + n <= len(states) else 0)


@N_STEP_RETURN.mistake
def n_as_a_position(values, states, rewards, t, n, gamma):
    """The rewards stop at position n. `n` counts steps from t, so they stop at t + n."""
    total = sum(gamma**k * reward for k, reward in enumerate(rewards[t:n]))
    return total + (gamma**n * values[states[t + n]] if t + n < len(states) else 0)


@TD_LAMBDA_UPDATE.mistake(says=NOT_IN_PLACE)
def not_in_place(values, states, rewards, eta, gamma, lam):
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces *= gamma * lam
        traces[state] += 1
        values = values + eta * td_error(values, states, rewards, t, gamma) * traces


@TD_LAMBDA_UPDATE.mistake(says=LAST_STEP_SKIPPED)
def last_step_skipped(values, states, rewards, eta, gamma, lam):
    traces = np.zeros(len(values))
    for t, state in enumerate(states[:-1]):
        traces *= gamma * lam
        traces[state] += 1
        values += eta * td_error(values, states, rewards, t, gamma) * traces


@TD_LAMBDA_UPDATE.mistake
def fades_without_gamma(values, states, rewards, eta, gamma, lam):
    """The traces fade by lambda alone. A later reward is also discounted, so they fade by gamma
    times lambda."""
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces *= lam
        traces[state] += 1
        values += eta * td_error(values, states, rewards, t, gamma) * traces


@TD_LAMBDA_UPDATE.mistake
def never_fades(values, states, rewards, eta, gamma, lam):
    """Lambda does not make the traces fade. Multiply all of them by gamma times lambda at every
    step."""
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces[state] += 1
        values += eta * td_error(values, states, rewards, t, gamma) * traces


@never_fades.also
def _(values, states, rewards, eta, gamma, lam):
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces *= gamma
        traces[state] += 1
        values += eta * td_error(values, states, rewards, t, gamma) * traces


@TD_LAMBDA_UPDATE.mistake
def fades_too_soon(values, states, rewards, eta, gamma, lam):
    """The present state's trace fades before it is used. Fade first, and then add 1."""
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces[state] += 1
        traces *= gamma * lam
        values += eta * td_error(values, states, rewards, t, gamma) * traces


@TD_LAMBDA_UPDATE.mistake
def replacing_traces(values, states, rewards, eta, gamma, lam):
    """A visit sets the trace to 1. That is a useful variant, called a replacing trace, but this
    exercise adds 1 to what is left."""
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces *= gamma * lam
        traces[state] = 1
        values += eta * td_error(values, states, rewards, t, gamma) * traces


@TD_LAMBDA_UPDATE.mistake
def present_state_only(values, states, rewards, eta, gamma, lam):
    """Only the present state's value moves. The error should reach every state, in proportion to
    its trace."""
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces *= gamma * lam
        traces[state] += 1
        values[state] += eta * td_error(values, states, rewards, t, gamma) * traces[state]


@TD_LAMBDA_UPDATE.mistake
def traces_forgotten(values, states, rewards, eta, gamma, lam):
    """The earlier states get no share of the error. Are the traces set to zero inside the loop, or
    not used at all?"""
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces = np.zeros(len(values))
        traces[state] += 1
        values += eta * td_error(values, states, rewards, t, gamma) * traces


@TD_LAMBDA_UPDATE.mistake
def error_recomputed(values, states, rewards, eta, gamma, lam):
    """The error is worked out again after some values have moved. A step has one error: compute it
    once, before the loop over the states."""
    traces = np.zeros(len(values))
    for t, state in enumerate(states):
        traces *= gamma * lam
        traces[state] += 1
        for other in range(len(values)):
            values[other] += eta * td_error(values, states, rewards, t, gamma) * traces[other]
