"""Lesson 05."""

import functools
import time

import gymnasium as gym
import numpy as np

from qpole import Recipe
from qpole.experiments.watching import Recorded
from qpole.pictures.cartpole import NEARLY_FALLEN, rows_met
from qpole.reference import Brain, Environment, bins, digitize, run_episode, state_index

AGENTS = 30
RECIPE = Recipe()


@functools.cache
def runs(seeds, recipe=RECIPE):
    """For each agent: its brain, what it saw while exploring, and what it was trained on."""
    return [trained_and_watched(recipe, seed) for seed in seeds[:AGENTS]]


def trained_and_watched(recipe, seed):
    trainer = Environment(recipe, seed)
    trainer.env = Recorded(trainer.env)
    trainer.run()
    env = Recorded(gym.make("CartPole-v1", max_episode_steps=200))
    for start in range(100):
        run_episode(env, lambda observation: trainer.agent.get_action(observation, 0), start)
    return trainer.agent.brain, env.observations, trainer.env.observations


@functools.cache
def maps(seeds, recipe=RECIPE):
    """The policy maps and the value maps, each indexed by agent, swing and lean."""
    found = []
    for brain, seen, _ in runs(seeds, recipe):
        rows = np.array([brain.digitize_state(observation) for observation in seen])
        squares, values = rows // 36, brain.q_table[rows]
        visits = np.ma.masked_equal(np.bincount(squares, minlength=36), 0)
        sums = [np.bincount(squares, w, 36) for w in (values.argmax(axis=1), values.max(axis=1))]
        found.append([(total / visits).filled(np.nan).reshape(6, 6) for total in sums])
    return np.swapaxes(found, 0, 1)


def places(pick, value_maps):
    return np.transpose([divmod(pick(one), 6) for one in value_maps])


def claim_it_follows_the_swing(seeds):
    """The agent mostly pushes the way of the swing. Some have not learned this in one square."""
    policies = maps(seeds)[0]
    follows = np.array([policies[:, 4, 2] > 0.5, policies[:, 1, 3] < 0.5])
    holds = follows.mean() > 0.85 and follows.any(axis=0).mean() > 0.95
    return holds, f"{follows.all(axis=0).sum()} of {AGENTS} agents do so in both squares"


def claim_lowest_values(seeds):
    """The value is lowest where the pole leans far over, and is swinging further the same way."""
    swing, lean = places(np.nanargmin, maps(seeds)[1])
    there = ((lean == 4) & (swing >= 3)) | ((lean == 1) & (swing <= 2))
    return there.mean() >= 0.9, f"so for {there.sum()} of {AGENTS} agents"


def claim_which_poles_can_be_saved(seeds):
    """A pole that leans far and is swinging back can often be saved. Many of those that
    are swinging further cannot be saved by any push."""
    env, saved = gym.make("CartPole-v1").unwrapped, {True: [], False: []}
    for _, seen, _ in runs(seeds)[:5]:
        for observation in (o for o in seen if abs(o[2]) > NEARLY_FALLEN):
            env.reset(seed=0)
            env.state, push = observation.astype(float), int(observation[2] > 0)
            fell, further = False, True
            while further and not fell:  # pushing towards the lean is the strongest rescue
                after, _, fell, _, _ = env.step(push)
                further = after[2] * after[3] > 0
            saved[bool(observation[2] * observation[3] < 0)].append(not fell)
    back, further = np.mean(saved[True]), np.mean(saved[False])
    holds = back > 0.8 and further < 0.7
    return holds, f"turned back: {back:.0%} of those swinging back, {further:.0%} of the others"


def claim_untrained_rows_look_best(seeds):
    """Nearly fallen rows with no updates hold 0.67 on average. That is above the 0.4 or so of
    well-trained upright rows, and well-trained nearly fallen rows are the lowest."""
    means = []
    for first in range(0, AGENTS, 5):  # the lesson uses five agents
        values, updates, lean = rows_met(runs(seeds)[first : first + 5])
        fallen, trained = lean > NEARLY_FALLEN, updates >= 10
        groups = (fallen & (updates == 0), ~fallen & trained, fallen & trained)
        means.append([values[group].mean() for group in groups])
    overall = np.mean(means, axis=0)
    holds = (np.diff(means) < 0).all() and all(abs(overall[:2] - [0.67, 0.4]) < 0.06)
    return holds, f"means {overall.round(2)}; smallest gap {-np.diff(means).max():.2f}"


def claim_high_edges_come_from_the_start(seeds):
    """A high value at the edge of the map usually means 'seldom tried', not 'good'."""
    random, zeros = (
        np.nanmax(maps(seeds, recipe)[1][:, :, [1, 4]], axis=(1, 2))
        - np.nanmean(maps(seeds, recipe)[1][:, 2:4, 2:4], axis=(1, 2))
        for recipe in (RECIPE, Recipe(initial_values=(0, 0)))
    )
    holds = np.median(random) > 0.08 and np.median(zeros) < 0.03
    return holds, (
        f"the highest outer square is {np.median(random):+.2f} from the centre's mean, "
        f"and {np.median(zeros):+.2f} if the table starts at zero"
    )


def claim_the_maps_are_not_symmetric(seeds):
    """The maps are not symmetric."""
    values = maps(seeds)[1]
    gaps = np.nanmax(np.abs(values - values[:, ::-1, ::-1]), axis=(1, 2))
    return gaps.min() > 0.1, f"each has mirror squares {gaps.min():.2f} or more apart"


def claim_recomputing_edges_is_slow(seeds):
    """Recomputing the edges on each call would give the same answers several times more slowly."""
    rng = np.random.default_rng(seeds[0])
    brain, observations = Brain(RECIPE, 2, rng), rng.normal(size=(5000, 4))
    start = time.process_time()
    kept = [brain.digitize_state(o) for o in observations]
    middle = time.process_time()
    again = [
        state_index(digitize(o, [bins(*ends, 6) for ends in RECIPE.ranges]), RECIPE.num_bins)
        for o in observations
    ]
    ratio = (time.process_time() - middle) / (middle - start)
    return kept == again and ratio > 2, f"{ratio:.1f} times the processor time"
