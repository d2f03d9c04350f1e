"""Lesson 08."""

from dataclasses import replace
from functools import cache

import numpy as np

from qpole import Recipe
from qpole.experiments.cliff import greedy_route, route_counts, route_length, walk_the_cliff
from qpole.experiments.mountain_car import sweep_mountain_car
from qpole.reference import double_q_target
from tests.lesson_code import defined_in

CLIFF = defined_in("08_variants", "train_sarsa", "targets")
GAMBLE = defined_in("08_variants", "LEFT", "gamble_step", "new_table", "train_on_gamble")
CAR = Recipe(num_bins=(12, 12), ranges=((-1.2, 0.6), (-0.07, 0.07)), eta=0.2)
EDGE, RIGHT = np.arange(25, 35), 1  # the squares beside the cliff, and the action along it


@cache
def on_the_cliff(method, seeds):
    """Each seed's greedy route, and the mean reward in the second half of training."""
    if method == "SARSA":
        results = map(CLIFF.train_sarsa, seeds)
    else:
        results = (walk_the_cliff(CLIFF.targets[method], seed) for seed in seeds)
    tables, totals = zip(*results)
    return [greedy_route(table) for table in tables], np.mean(np.array(totals)[:, 200:])


def claim_the_shortest_route_earns_the_least(seeds):
    """Q-learning: 13 steps, and about -50. Both SARSAs: longer, and lose about half as much."""
    routes, reward = on_the_cliff("Q-learning", seeds[:30])
    holds = [*map(route_length, routes)].count(13) >= 28 and -56 < reward < -44
    said = [f"Q-learning {reward:.0f} ({route_counts(routes)})"]
    for method in ("SARSA", "Expected SARSA"):
        routes, own = on_the_cliff(method, seeds[:30])
        holds &= 13 not in map(route_length, routes) and 0.35 < own / reward < 0.65
        said.append(f"{method} {own:.0f} ({route_counts(routes)})")
    return holds, "; ".join(said)


def claim_sarsas_greedy_agent_sometimes_gets_lost(seeds):
    """Sometimes its greedy agent never reaches the goal."""
    lost = [*map(route_length, on_the_cliff("SARSA", seeds[:80])[0])].count(None)
    return 2 <= lost <= 30, f"{lost} of 80"


def claim_a_shrinking_epsilon_does_not_move_the_route(seeds):
    """In the experiment it stays away from the edge. The steps along it still have low values."""
    tables = [CLIFF.train_sarsa(seed, np.linspace(0.1, 0, 400))[0] for seed in seeds[:40]]
    routes = [greedy_route(table) for table in tables]
    too_low = np.mean([(EDGE - 36) - table[EDGE, RIGHT] for table in tables])
    holds = [*map(route_length, routes)].count(13) <= 1 and too_low > 3
    return holds, f"{route_counts(routes)}; the edge's values are {too_low:.1f} too low"


def claim_the_size_of_the_bias(seeds):
    """Over half the noise with two actions, and about 1.8 with 16. Double Q's stays near 0."""
    first, second = np.random.default_rng(seeds[0]).normal(0, 1, (2, 20_000, 16))
    two, sixteen = first[:, :2].max(axis=1).mean(), first.max(axis=1).mean()
    double = np.mean([double_q_target(0, a, b, 1, False) for a, b in zip(first, second)])
    holds = two > 0.5 and 1.7 < sixteen < 1.85 and abs(double) < 0.03
    return holds, f"{two:.2f}, {sixteen:.2f} and {double:.2f}"


def claim_double_q_is_too_low_when_actions_differ(seeds):
    """When the actions really differ, its target is too low on average."""
    rows = np.random.default_rng(seeds[0]).normal([0, -1], 1, (20_000, 2, 2))
    mean = np.mean([double_q_target(0, a, b, 1, False) for a, b in rows])
    return mean < -0.1, f"{mean:.2f}, where the truth is 0"


def claim_q_learning_prefers_the_gamble(seeds):
    """Q-learning prefers going left for a time, and Double Q does not. Neither stays below 5%."""
    single, double = (
        np.mean([GAMBLE.train_on_gamble(two, seed) for seed in seeds[:500]], axis=0)
        for two in (False, True)
    )
    ends = single[250:].mean(), double[250:].mean()
    holds = single.max() > 0.85 and double[10:].max() < 0.5 and 0.045 < ends[1] < ends[0] < 0.2
    return holds, f"peaks {single.max():.0%} and {double.max():.0%}; ends {np.round(ends, 3)}"


def claim_optimism_finds_the_flag(seeds):
    """Every seed finds the flag, even with no exploring. With the low table, almost none does."""
    usual, greedy, low = (
        sweep_mountain_car(replace(CAR, **change), 1500, seeds[:100]).any(axis=1).sum()
        for change in ({}, {"epsilon_start": 0}, {"initial_values": (-200, -200)})
    )
    return usual == greedy == 100 and low <= 5, f"of 100: {usual}, {greedy} and {low}"
