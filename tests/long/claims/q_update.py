"""Lesson 03."""

import numpy as np

from qpole.reference import make_q_table, update_q_table
from tests.rehearsal import defined_by

LESSON = "03_q_update"
DOOR = 0.25 / (1 - 0.75 * 0.9)  # solves q = 0.25 + 0.75 * 0.9 * q


def optimal_values(step, states, actions):
    """Q* by value iteration, for a task in which nothing is random."""
    values = np.zeros((max(states) + 2, actions))
    for _ in range(200):
        for state in states:
            for action in range(actions):
                following, reward, ended = step(state, action)
                values[state, action] = reward + (0 if ended else 0.9 * values[following].max())
    return values[states]


def wandered(step, start, shape, episodes, seed):
    rng = np.random.default_rng(seed)
    table = make_q_table(*shape, rng)
    for _ in range(episodes):
        state, ended = start, False
        while not ended:
            action = int(rng.integers(shape[1]))
            following, reward, ended = step(state, action)
            update_q_table(table, state, action, reward, following, ended, 0.5, 0.9)
            state = following
    return table


def claim_twenty_walks(seeds):
    """One cell changes in the first walk. After 20, every estimate is within 0.01 of V*."""
    lesson = defined_by(LESSON)
    exact = optimal_values(lesson.corridor_step, list(range(5)), 2)
    error = np.abs(lesson.snapshots["after walk 20"] - exact.max(axis=1)).max()
    changed = np.count_nonzero(lesson.tables["after walk 1"])
    holds = changed == 1 and error < 0.01 and np.allclose(exact[[4, 2], 0], [0.81, 0.6561])
    return holds, f"{changed} cell; then off by {error:.4f}"


def claim_the_stiff_door(seeds):
    """The estimate keeps jumping around 0.77, and on average it is right. A smaller η learns more
    slowly, but jumps less."""
    door = defined_by(LESSON).try_the_door
    fast, slow = (np.array([door(eta, seed) for seed in seeds[:1000]]) for eta in (0.5, 0.1))
    means, spreads = [np.array([f(fast[:, -1]), f(slow[:, -1])]) for f in (np.mean, np.std)]
    jumping = np.mean((fast[:, -50:].min(axis=1) < DOOR) & (fast[:, -50:].max(axis=1) > DOOR))
    holds = (
        round(DOOR, 2) == 0.77
        and all(abs(means - DOOR) < 0.015)
        and spreads[1] < spreads[0] / 2
        and slow[:, 20].mean() < fast[:, 20].mean() - 0.2
        and jumping > 0.99
    )
    return holds, f"means {means.round(3)}, deviations {spreads.round(3)}, {jumping:.0%} jump"


def claim_a_shrinking_rate_settles(seeds):
    """To settle exactly, η must shrink over time."""
    errors = []
    for seed in seeds[:20]:
        table = np.zeros((6, 2))
        for n, opens in enumerate(np.random.default_rng(seed).random(20_000) < 0.25):
            update_q_table(table, 4, 1, float(opens), 4, opens, 5 / (n + 5), 0.9)
        errors.append(abs(table[4, 1] - DOOR))
    return max(errors) < 0.015, f"off by at most {max(errors):.4f} after 20,000 tries"


def claim_the_wanderer_learns_the_optimal_values(seeds):
    """The table matches Q* to three decimal places, and right is better than left everywhere."""
    step = defined_by(LESSON).corridor_step
    exact = optimal_values(step, list(range(5)), 2)
    error = max(np.abs(wandered(step, 0, (6, 2), 200, s)[:5] - exact).max() for s in seeds[:50])
    return error < 5e-4 and all(exact[:, 1] > exact[:, 0]), f"off by at most {error:.0e}"


def claim_the_rooms_arrows(seeds):
    """Every arrow is on a shortest route."""
    step, states = defined_by(LESSON).room_step, [0, 1, 2, 4, 5, 6, 8, 9, 10, 11]
    exact = optimal_values(step, states, 4)
    error = max(
        np.abs(wandered(step, 8, (12, 4), 1000, seed)[states] - exact).max() for seed in seeds[:30]
    )
    return error < 0.005, f"off by at most {error:.0e}; the closest actions differ by 0.066"
