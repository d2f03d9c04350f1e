"""Lesson 13: known mistakes."""

from collections.abc import Callable

import numpy as np

from qpole.checks.exercise import Evidence
from qpole.exercises.courier_cases import BUDGET, Deliveries
from qpole.exercises.dyna import (
    DYNA_Q,
    PLAN_FROM_MODEL,
    PLAN_WITH_BONUS,
    RANDOM_ARGMAX,
    TRAIN_COURIER,
)
from qpole.exercises.dyna_cases import Sampling
from qpole.reference import DynaQ, plan_from_model, random_argmax, update_q_table

DRAWN_ONCE = (
    "One draw is used for all the planning steps. Draw again for each step, inside the loop."
)
ONE_STEP = (
    "This makes one update, whatever `planning_steps` is. Is the update inside the loop, and is "
    "there no `return` in it?"
)
RATES_SWAPPED = "`eta` and `gamma` have changed places. `update_q_table` takes eta first."
NEVER_ENDS = (
    "A remembered step that ended the episode is given a future. Pass on the `terminated` that "
    "the model holds."
)


def _misses_a_key(evidence: Evidence) -> bool:
    """Recognises planning that works with one action, and raises KeyError when some are untried."""
    errors = [(case, seen["error"]["type"]) for case, seen in evidence if "error" in seen]
    return bool(errors) and all(
        kind == "KeyError" and (isinstance(case, Sampling) or case.table.shape[1] > 1)
        for case, kind in errors
    )


def _plans_everywhere(evidence: Evidence) -> bool:
    """Recognises updates in every row of the table."""
    return any(np.any(seen["updates"], axis=1).all() for _, seen in evidence if "updates" in seen)


def _draws_once(evidence: Evidence) -> bool:
    """Recognises one cell updated in one long call, and several in many short calls."""
    cells = {
        c.calls: np.count_nonzero(seen["updates"]) for c, seen in evidence if "updates" in seen
    }
    return cells.get(1) == 1 and max(cells.values()) > 1


def _courier_fault(evidence: Evidence) -> str:
    """The first rule that a courier broke, or else the plainest thing wrong with its full runs."""
    if any("error" in seen for _, seen in evidence):
        return "error"
    for _, seen in evidence:
        for run in seen["runs"]:
            if "rule" in run:
                return run["rule"]
    [runs] = [seen["runs"] for case, seen in evidence if isinstance(case, Deliveries)]
    if all(run["steps"] < BUDGET / 4 for run in runs):
        return "few steps"
    if all(len(set(run["actions"])) == 1 for run in runs):
        return "one action"
    if all(run["actions"][0::2] == run["actions"][1::2] for run in runs):
        return "no parcel"
    return "poor"


def _courier_with(fault: str) -> Callable[[Evidence], bool]:
    return lambda evidence: _courier_fault(evidence) == fault


@RANDOM_ARGMAX.mistake
def same_tie_always(values, rng):
    """The same one of the tied positions wins every time. `np.argmax` always gives the first, so
    list all the best positions, and draw one."""
    return np.argmax(values)


@RANDOM_ARGMAX.mistake
def value_for_position(values, rng):
    """This returns the largest value. Return its position."""
    best = np.flatnonzero(values == values.max())
    return values.max()


@RANDOM_ARGMAX.mistake
def place_among_the_best(values, rng):
    """This returns a position in your list of best actions. Return the entry at that position."""
    best = np.flatnonzero(values == values.max())
    return rng.integers(len(best))


@RANDOM_ARGMAX.mistake
def last_tie_left_out(values, rng):
    """The last of the tied positions is never chosen. `rng.integers(n)` already leaves out n, so do
    not subtract 1."""
    best = np.flatnonzero(values == values.max())
    return best[rng.integers(max(len(best) - 1, 1))]


@RANDOM_ARGMAX.mistake
def noise_for_ties(values, rng):
    """Values that are close count as tied, or noise is added that can outweigh a real difference.
    Early in learning, the differences are tiny, so only equal values are ties."""
    best = np.flatnonzero(values > values.max() - 0.01)
    return best[rng.integers(len(best))]


@PLAN_FROM_MODEL.mistake(says=DRAWN_ONCE)
def drawn_once(q_table, model, planning_steps, eta, gamma, rng):
    tried = list(model)
    pair = tried[rng.integers(len(tried))]
    for step in range(planning_steps):
        update_q_table(q_table, *pair, *model[pair], eta, gamma)


@PLAN_FROM_MODEL.mistake(says=ONE_STEP)
def one_step(q_table, model, planning_steps, eta, gamma, rng):
    tried = list(model)
    for step in range(min(planning_steps, 1)):
        pair = tried[rng.integers(len(tried))]
        update_q_table(q_table, *pair, *model[pair], eta, gamma)


@one_step.also
def _(q_table, model, planning_steps, eta, gamma, rng):
    tried = list(model)
    for step in range(1):
        pair = tried[rng.integers(len(tried))]
        update_q_table(q_table, *pair, *model[pair], eta, gamma)


@PLAN_FROM_MODEL.mistake
def some_never_drawn(q_table, model, planning_steps, eta, gamma, rng):
    """Some remembered steps are drawn much less often than others, or never. Each key of the model
    should be equally likely."""
    tried = list(model)
    for step in range(planning_steps):
        pair = tried[-1]
        update_q_table(q_table, *pair, *model[pair], eta, gamma)


@some_never_drawn.also
def _(q_table, model, planning_steps, eta, gamma, rng):
    tried = list(model)
    for step in range(planning_steps):
        pair = tried[0]
        update_q_table(q_table, *pair, *model[pair], eta, gamma)


@PLAN_FROM_MODEL.mistake
def in_order(q_table, model, planning_steps, eta, gamma, rng):
    """This goes through the model in order, so a few planning steps only ever reach its first
    entries. Draw each at random."""
    tried = list(model)
    for step in range(planning_steps):
        pair = tried[step % len(tried)]
        update_q_table(q_table, *pair, *model[pair], eta, gamma)


@PLAN_FROM_MODEL.mistake
def whole_model_each_step(q_table, model, planning_steps, eta, gamma, rng):
    """Each planning step goes through the whole model. One planning step is one update."""
    tried = list(model)
    for step in range(planning_steps):
        for pair in tried:
            update_q_table(q_table, *pair, *model[pair], eta, gamma)


@PLAN_FROM_MODEL.mistake(says=RATES_SWAPPED)
def rates_swapped(q_table, model, planning_steps, eta, gamma, rng):
    tried = list(model)
    for step in range(planning_steps):
        pair = tried[rng.integers(len(tried))]
        update_q_table(q_table, *pair, *model[pair], gamma, eta)


@PLAN_FROM_MODEL.mistake(says=NEVER_ENDS)
def never_ends(q_table, model, planning_steps, eta, gamma, rng):
    tried = list(model)
    for step in range(planning_steps):
        pair = tried[rng.integers(len(tried))]
        update_q_table(q_table, *pair, *model[pair][:2], False, eta, gamma)


@DYNA_Q.mistake
class FirstOfTies(DynaQ):
    """When values tie, `act` always takes the same action, so with a table of zeros the agent keeps
    walking into a wall. Use your `random_argmax`."""

    def act(self, state):
        values = self.q_table[state]
        if self.rng.random() < self.epsilon:
            return self.rng.integers(len(values))
        return np.argmax(values)


@DYNA_Q.mistake
class NeverExplores(DynaQ):
    """`act` is always greedy. With probability `self.epsilon`, it should choose among all the
    actions."""

    def act(self, state):
        values = self.q_table[state]
        return random_argmax(values, self.rng)


@DYNA_Q.mistake
class ExploresTooOften(DynaQ):
    """The test is reversed: `act` explores with probability 1 - epsilon."""

    def act(self, state):
        values = self.q_table[state]
        if self.rng.random() > self.epsilon:
            return self.rng.integers(len(values))
        return random_argmax(values, self.rng)


@DYNA_Q.mistake
class NoRealUpdate(DynaQ):
    """The real step is remembered, but not learned from directly. With no planning steps, this
    agent should still be a Q-learner."""

    def learn(self, state, action, reward, next_state, terminated):
        outcome = (reward, next_state, terminated)
        self.model[state, action] = outcome
        plan_from_model(
            self.q_table, self.model, self.planning_steps, self.eta, self.gamma, self.rng
        )


@DYNA_Q.mistake
class NeverPlans(DynaQ):
    """`learn` updates and remembers, but does not plan. End it by calling `plan_from_model`."""

    def learn(self, state, action, reward, next_state, terminated):
        outcome = (reward, next_state, terminated)
        update_q_table(self.q_table, state, action, *outcome, self.eta, self.gamma)
        self.model[state, action] = outcome


@DYNA_Q.mistake
class KeepsFirstOutcome(DynaQ):
    """The model keeps the first outcome of each action. The newest must replace it, or the agent
    can never notice a change."""

    def learn(self, state, action, reward, next_state, terminated):
        outcome = (reward, next_state, terminated)
        update_q_table(self.q_table, state, action, *outcome, self.eta, self.gamma)
        self.model.setdefault((state, action), outcome)
        plan_from_model(
            self.q_table, self.model, self.planning_steps, self.eta, self.gamma, self.rng
        )


@DYNA_Q.mistake
class PlansOnlyAtTheEnd(DynaQ):
    """`learn` plans only when an episode ends. Dyna-Q plans after every real step."""

    def learn(self, state, action, reward, next_state, terminated):
        outcome = (reward, next_state, terminated)
        update_q_table(self.q_table, state, action, *outcome, self.eta, self.gamma)
        self.model[state, action] = outcome
        if terminated:
            plan_from_model(
                self.q_table, self.model, self.planning_steps, self.eta, self.gamma, self.rng
            )


@DYNA_Q.mistake
class OutcomeOrder(DynaQ):
    """The model's entries are in the wrong order. Each is (reward, next_state, terminated)."""

    def learn(self, state, action, reward, next_state, terminated):
        outcome = (reward, next_state, terminated)
        update_q_table(self.q_table, state, action, *outcome, self.eta, self.gamma)
        self.model[state, action] = (next_state, reward, terminated)
        plan_from_model(
            self.q_table, self.model, self.planning_steps, self.eta, self.gamma, self.rng
        )


@PLAN_WITH_BONUS.mistake
def no_bonus(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    """The bonus never reaches the update. Add it to the reward that you pass on."""
    visited = list({state for state, _ in model})
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, reward, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake
def no_square_root(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    """The bonus grows with the waiting time itself. It should grow with its square root."""
    visited = list({state for state, _ in model})
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = kappa * waited[state, action]
        update_q_table(q_table, state, action, reward + bonus, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake
def kappa_under_the_root(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    """Kappa is inside the square root. Take the root of the waiting time alone, and then
    multiply."""
    visited = list({state for state, _ in model})
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = np.sqrt(kappa * waited[state, action])
        update_q_table(q_table, state, action, reward + bonus, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake
def bonus_replaces_reward(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    """The bonus replaces the remembered reward. It is added to it."""
    visited = list({state for state, _ in model})
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, bonus, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake
def tried_actions_only(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    """Only actions that are in the model are imagined. An action that was never tried needs a bonus
    most of all, so draw from every action."""
    tried = list(model)
    for _ in range(planning_steps):
        state, action = tried[rng.integers(len(tried))]
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, reward + bonus, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake(recognised_by=_misses_a_key)
def untried_not_handled(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    """This looks up an action that the model does not have. For those, imagine a reward of 0 and
    staying in the same state."""
    visited = list({state for state, _ in model})
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model[state, action]
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, reward + bonus, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake(recognised_by=_plans_everywhere)
def unvisited_states(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    """States that the agent has never acted in are updated too. Draw the state from those in the
    model's keys."""
    visited = range(len(q_table))
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, reward + bonus, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake
def untried_ends(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    """An untried action is imagined to end the episode. It should stay in the same state, and not
    be terminated."""
    visited = list({state for state, _ in model})
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model.get((state, action), (0, state, True))
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, reward + bonus, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake(says=DRAWN_ONCE, recognised_by=_draws_once)
def drawn_once(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    visited = list({state for state, _ in model})
    state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
    for _ in range(planning_steps):
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, reward + bonus, next_state, ended, eta, gamma)


@PLAN_WITH_BONUS.mistake(says=RATES_SWAPPED)
def rates_swapped(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    visited = list({state for state, _ in model})
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, reward + bonus, next_state, ended, gamma, eta)


@PLAN_WITH_BONUS.mistake(says=NEVER_ENDS)
def never_ends(q_table, model, waited, kappa, planning_steps, eta, gamma, rng):
    visited = list({state for state, _ in model})
    for _ in range(planning_steps):
        state, action = visited[rng.integers(len(visited))], rng.integers(q_table.shape[1])
        reward, next_state, ended = model.get((state, action), (0, state, False))
        bonus = kappa * np.sqrt(waited[state, action])
        update_q_table(q_table, state, action, reward + bonus, next_state, False, eta, gamma)


@TRAIN_COURIER.mistake(recognised_by=_courier_with("reset"))
def no_reset(env, steps, rng):
    """This takes a step when no episode is running. Reset at the start, and again whenever an
    episode is terminated or truncated."""
    table, (now, _) = np.zeros((4, 4, 2, 4)), env.reset()
    for _ in range(steps):
        action = table[now].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[now][action] = reward + 0.9 * max(table[after]) * (not terminated)
        now = after
    return lambda observation: table[observation].argmax()


@TRAIN_COURIER.mistake(recognised_by=_courier_with("budget"))
def over_budget(env, steps, rng):
    """This goes on after its steps are used up. `steps` counts calls of `env.step` over all the
    episodes together, and its value varies."""
    table, (now, _) = np.zeros((4, 4, 2, 4)), env.reset()
    for _ in range(40 * steps):
        action = table[now].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[now][action] = reward + 0.9 * max(table[after]) * (not terminated)
        now = env.reset()[0] if terminated or truncated else after
    return lambda observation: table[observation].argmax()


@TRAIN_COURIER.mistake(recognised_by=_courier_with("policy"))
def no_policy(env, steps, rng):
    """This must return a policy: a function that takes an observation. Define one inside
    `train_courier`, and return it without calling it."""
    table, (now, _) = np.zeros((4, 4, 2, 4)), env.reset()
    for _ in range(steps):
        action = table[now].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[now][action] = reward + 0.9 * max(table[after]) * (not terminated)
        now = env.reset()[0] if terminated or truncated else after
    return table


@TRAIN_COURIER.mistake(recognised_by=_courier_with("action"))
def not_an_action(env, steps, rng):
    """Something other than 0, 1, 2 or 3 is used as an action. Is it a value, or a whole row, where
    the position of the best value belongs?"""
    table, (now, _) = np.zeros((4, 4, 2, 4)), env.reset()
    for _ in range(steps):
        action = table[now].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[now][action] = reward + 0.9 * max(table[after]) * (not terminated)
        now = env.reset()[0] if terminated or truncated else after
    return lambda observation: table[observation]


@TRAIN_COURIER.mistake(recognised_by=_courier_with("few steps"))
def stops_early(env, steps, rng):
    """Training stops with most of its steps unused. When an episode ends, reset and carry on. Is
    the `return` inside a loop?"""
    table, (now, _) = np.zeros((4, 4, 2, 4)), env.reset()
    for _ in range(steps):
        action = table[now].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[now][action] = reward + 0.9 * max(table[after]) * (not terminated)
        now = after
        if terminated or truncated:
            break
    return lambda observation: table[observation].argmax()


@TRAIN_COURIER.mistake(recognised_by=_courier_with("one action"))
def one_action_everywhere(env, steps, rng):
    """The policy takes the same action everywhere. Does it use the observation that it is given,
    and the table that training changed?"""
    table, (now, _) = np.zeros((4, 4, 2, 4)), env.reset()
    for _ in range(steps):
        action = table[now].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[now][action] = reward + 0.9 * max(table[after]) * (not terminated)
        now = env.reset()[0] if terminated or truncated else after
    return lambda observation: table[now].argmax()


@TRAIN_COURIER.mistake(recognised_by=_courier_with("no parcel"))
def parcel_ignored(env, steps, rng):
    """The policy acts the same with and without the parcel. From one place, the courier must first
    go to the parcel and later to the door, so `carrying` has to be part of the state."""
    table, (now, _) = np.zeros((4, 4, 4)), env.reset()
    for _ in range(steps):
        action = table[now[:2]].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[now[:2]][action] = reward + 0.9 * max(table[after[:2]]) * (not terminated)
        now = env.reset()[0] if terminated or truncated else after
    return lambda observation: table[observation[:2]].argmax()


@TRAIN_COURIER.mistake(recognised_by=_courier_with("poor"))
def learns_too_little(env, steps, rng):
    """This keeps the rules, but its policy seldom delivers. Check that each observation has its own
    row, that the state moves on after each step, and that the target looks at the next state. Then
    try a larger learning rate, and a discount near 0.95."""
    table, (now, _) = np.zeros((4, 4, 2, 4)), env.reset()
    for _ in range(steps):
        action = table[now].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        table[now][action] = reward + 0.9 * max(table[now]) * (not terminated)
        now = env.reset()[0] if terminated or truncated else after
    return lambda observation: table[observation].argmax()
