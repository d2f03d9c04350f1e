"""Lesson 13."""

from functools import cache

import numpy as np

from qpole.experiments.mazes import DETOUR, MAZE, SHORTCUT, episode_lengths, goals_reached
from qpole.experiments.warehouse import FloorPlan, Warehouse
from qpole.reference import DynaQ, plan_with_bonus, train_courier

BLOCKED = (*DETOUR[:3], "########.", *DETOUR[4:])


class WithBonus(DynaQ):
    def __init__(self, rng, kappa):
        super().__init__((54, 4), 0, rng, 1.0)
        self.kappa, self.waited = kappa, np.zeros((54, 4))

    def learn(self, state, action, *outcome):
        super().learn(state, action, *outcome)
        self.waited += 1
        self.waited[state, action] = 0
        plan_with_bonus(self.q_table, self.model, self.waited, self.kappa, 10, 1, 0.95, self.rng)


@cache
def lengths(seeds, planning_steps):
    agents = [DynaQ((54, 4), planning_steps, np.random.default_rng(seed)) for seed in seeds[:60]]
    return np.array([episode_lengths(agent, MAZE, 40) for agent in agents])


@cache
def goals(seeds, kappa):
    """The goals of each of 24 runs, in each 1,000 steps. No `kappa` means plain Dyna-Q."""
    rngs = map(np.random.default_rng, seeds[:24])
    agents = [WithBonus(rng, kappa) if kappa else DynaQ((54, 4), 10, rng, 1.0) for rng in rngs]
    totals = np.array([goals_reached(agent, (DETOUR, 3000), (SHORTCUT, 3000)) for agent in agents])
    return np.diff(totals[:, 999::1000], prepend=0)


def claim_episodes_needed_as_in_figure_8_2(seeds):
    """About 25 episodes with no planning, and about three with 50. Even 5 give most of the gain."""
    none, five, fifty = (1 + np.argmax(np.median(lengths(seeds, n), 0) <= 25) for n in (0, 5, 50))
    return 20 <= none <= 30 and five <= 7 and 2 <= fifty <= 4, f"{none}, {five} and {fifty}"


def claim_the_first_episode_is_a_random_walk(seeds):
    """On average, the first episode is equally long for every number of planning steps."""
    none, fifty = (lengths(seeds, n)[:, 0] for n in (0, 50))
    error = np.sqrt((none.var() + fifty.var()) / len(none))
    measured = f"{none.mean():.0f} and {fifty.mean():.0f}, with a standard error of {error:.0f}"
    return abs(none.mean() - fifty.mean()) < 3 * error, measured


def claim_planning_trades_steps_for_updates(seeds):
    """Planning saves real steps. 50 planning steps cost far more computing than they save."""
    none, fifty = (np.median(lengths(seeds, n).sum(axis=1)) for n in (0, 50))
    return fifty < none / 2 and 52 * fifty > 3 * 2 * none, f"{none:.0f} and {fifty:.0f} real steps"


def claim_random_actions_lengthen_the_route(seeds):
    """The curves stay a little above 14, mainly because one action in ten is random."""
    late, greedy = np.median(lengths(seeds, 50)[:, 20:]), []
    for seed in seeds[:20]:
        agent = DynaQ((54, 4), 50, np.random.default_rng(seed))
        episode_lengths(agent, MAZE, 30)
        agent.epsilon = 0
        greedy.append(episode_lengths(agent, MAZE, 1)[0])
    return 14 < late < 19 and np.median(greedy) == 14, f"{late}; greedy, {np.median(greedy)}"


def claim_planning_spreads_the_reward_as_in_figure_8_3(seeds):
    """After two episodes, two cells have arrows without planning. With planning, most cells do."""
    cells = {0: [], 50: []}
    for n, found in cells.items():
        for seed in seeds[:20]:
            agent = DynaQ((54, 4), n, np.random.default_rng(seed))
            episode_lengths(agent, MAZE, 2)
            found.append(np.count_nonzero(agent.q_table.max(axis=1)))
    none, fifty = map(np.median, cells.values())
    return none == 2 and fifty > 23, f"{none} and {fifty} of 46 cells"


def claim_only_the_bonus_finds_the_shortcut_as_in_figure_8_5(seeds):
    """Dyna-Q's line keeps its slope. With a small bonus, the line becomes steeper."""
    # The long route allows at most 63 goals in 1,000 steps.
    plain, curious = (np.mean(goals(seeds, kappa)[:, -1] > 63) for kappa in (0, 0.001))
    return plain < 0.2 and curious > 0.8, f"found in {plain:.0%} and {curious:.0%} of the runs"


def claim_a_large_bonus_seldom_finishes(seeds):
    """The agent keeps testing old actions, and seldom finishes."""
    large, plain = (np.median(goals(seeds, kappa).sum(axis=1)) for kappa in (0.01, 0))
    return large < plain / 10, f"{large} goals against {plain}"


def claim_a_closed_gap_is_noticed(seeds):
    """Plain Dyna-Q soon learns that its old route is blocked."""
    noticed = []
    for seed in seeds[:24]:
        agent = DynaQ((54, 4), 10, np.random.default_rng(seed), 1.0)
        goals_reached(agent, (DETOUR, 3000))
        goals_reached(agent, (BLOCKED, 100))
        noticed.append(agent.model.get((36, 3)) == (0, 36, False))  # up, from below the old gap
    return np.mean(noticed) > 0.8, f"within 100 steps in {np.mean(noticed):.0%} of the runs"


def dyna_courier(env, steps, rng):
    def row(observation):
        return int(np.ravel_multi_index(observation, (4, 4, 2)))

    agent, state = DynaQ((32, 4), 10, rng, 1.0), row(env.reset()[0])
    for _ in range(steps):
        action = agent.act(state)
        observation, reward, terminated, truncated, _ = env.step(action)
        agent.learn(state, action, reward, row(observation), terminated)
        state = row(env.reset()[0] if terminated or truncated else observation)
    return lambda observation: agent.q_table[row(observation)].argmax()


def claim_planning_helps_a_courier_with_few_steps(seeds):
    """After 200 steps, the median share rose from under 0.2 to over 0.8. Later both are 1."""

    def quartiles(train, budget):
        policies = {
            s: train(Warehouse(s, budget), budget, np.random.default_rng(s)) for s in seeds[:60]
        }
        shares = [FloorPlan(seed).share_delivered(policy) for seed, policy in policies.items()]
        return np.percentile(shares, [25, 50, 75]).round(2)

    plain, dyna = quartiles(train_courier, 200), quartiles(dyna_courier, 200)
    later = [quartiles(train, 1000)[1] for train in (train_courier, dyna_courier)]
    clear = dyna[1] - plain[1] > max(np.ptp(plain), np.ptp(dyna))
    holds = plain[1] < 0.2 and dyna[1] > 0.8 and clear and later == [1, 1]
    return holds, f"quartiles {plain} and {dyna}; after 1,000 steps, medians {np.array(later)}"
