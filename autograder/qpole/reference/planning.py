"""Lesson 11: planning with a known Markov decision process."""

import numpy as np

from qpole.reference.q_update import update_q_table

__all__ = [
    "MDP",
    "action_values",
    "evaluate_policy",
    "improve_policy",
    "learn_from_steps",
    "policy_iteration",
    "slippery_corridor",
    "value_iteration",
]

# mdp[state][action] lists the outcomes, each (probability, next_state, reward, terminated).
MDP = list[list[list[tuple[float, int, float, bool]]]]


def slippery_corridor(length: int, slip: float) -> MDP:
    """Return the corridor's model: `mdp[state][action]` is a list of outcomes."""

    def outcome(probability: float, position: int) -> tuple[float, int, float, bool]:
        at_exit = position == length
        return probability, max(position, 0), float(at_exit), at_exit

    mdp = []
    for state in range(length):
        left = [outcome(1 - slip, state - 1), outcome(slip, state + 1)]
        right = [outcome(1 - slip, state + 1), outcome(slip, state - 1)]
        mdp.append([left, right])
    stay = [(1.0, length, 0.0, True)]
    return [*mdp, [stay, stay]]


def action_values(mdp: MDP, state: int, values: np.ndarray, gamma: float) -> np.ndarray:
    """Return what each action in `state` is worth, if the next states are worth `values`."""
    row = np.zeros(len(mdp[state]))
    for action, outcomes in enumerate(mdp[state]):
        for probability, next_state, reward, terminated in outcomes:
            future = 0 if terminated else values[next_state]
            row[action] += probability * (reward + gamma * future)
    return row


def evaluate_policy(mdp: MDP, policy: np.ndarray, gamma: float) -> np.ndarray:
    """Return the value of each state to an agent that follows `policy`."""
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = np.dot(policy[state], action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


def improve_policy(mdp: MDP, values: np.ndarray, gamma: float) -> np.ndarray:
    """Return a policy that is greedy for `values`, as a table of probabilities."""
    policy = np.zeros((len(mdp), len(mdp[0])))
    for state in range(len(mdp)):
        policy[state, np.argmax(action_values(mdp, state, values, gamma))] = 1
    return policy


def policy_iteration(mdp: MDP, policy: np.ndarray, gamma: float) -> list[np.ndarray]:
    """Return a list of policies: `policy`, then each improvement, up to an optimal one."""
    policies = [policy]
    values = evaluate_policy(mdp, policy, gamma)
    while True:
        better = improve_policy(mdp, values, gamma)
        better_values = evaluate_policy(mdp, better, gamma)
        if np.subtract(better_values, values).max() < 1e-6:
            return policies
        policies.append(better)
        values = better_values


def value_iteration(mdp: MDP, gamma: float) -> np.ndarray:
    """Return the value of each state to an agent that acts as well as possible."""
    values = np.zeros(len(mdp))
    while True:
        before = values.copy()
        for state in range(len(mdp)):
            values[state] = max(action_values(mdp, state, values, gamma))
        if np.abs(values - before).max() < 1e-8:
            return values


def learn_from_steps(
    steps: list[tuple], shape: tuple[int, int], gamma: float, eta: float, decay: float
) -> np.ndarray:
    """Return the Q table that Q-learning makes from `steps`, with a shrinking learning rate."""
    q_table = np.zeros(shape)
    visits = np.zeros(shape)
    for state, action, reward, next_state, terminated in steps:
        visits[state, action] += 1
        rate = eta / visits[state, action] ** decay
        update_q_table(q_table, state, action, reward, next_state, terminated, rate, gamma)
    return q_table
