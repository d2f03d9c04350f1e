"""Lesson 14's claims. tests/long/tiles.py measures its CartPole agent at length."""

from dataclasses import replace

import numpy as np

from qpole import Recipe, sweep
from qpole.experiments.tile_sweeps import tile_sweep
from qpole.recipes import BEST
from qpole.reference import Environment, TileAgent, tile_values
from tests.lesson_code import defined_in

WAVE = defined_in("14_tiles", "learners", "moments", "places", "learn_wave")
CAR = defined_in("14_tiles", "car", "car_table", "drive")
POLE = defined_in("14_tiles", "Balancer", "pole", "task", "hidden_cart")


def claim_tilings_start_fast_and_end_well(seeds):
    """The tilings start as quickly as the wide bins, and end about as well as the narrow bins."""
    errors = []
    for learner in WAVE.learners.values():
        learned = np.array([WAVE.learn_wave(*learner, seed) for seed in seeds[:20]])
        error = np.abs(learned - np.sin(WAVE.places)).mean(axis=(0, 2))
        errors.append(error[[WAVE.moments.index(30), -1]])
    wide, narrow, tilings = errors
    holds = tilings[0] <= wide[0] < narrow[0] and tilings[1] < 1.2 * narrow[1] < wide[1] / 3
    return holds, f"after 30 and 1,000 samples: {dict(zip(WAVE.learners, np.round(errors, 3)))}"


def claim_tilings_beat_a_table_on_mountain_car(seeds):
    """The tilings are far ahead. The table has hardly ever seen the flag, if at all."""
    tilings, table = (
        np.array([CAR.drive(TileAgent(settings, 3), seed) for seed in seeds[:8]])
        for settings in (CAR.car, CAR.car_table)
    )
    last, reached = tilings[:, -10:].mean(), np.mean(table < 200)
    return last < 170 and reached < 0.01, f"tilings end at {last:.0f}; table's flags {reached:.1%}"


def claim_the_map_of_steps_to_go(seeds):
    """The estimate is higher at rest on the floor than near -1, and near 0 at the bottom right.
    The estimates are still too low."""
    maps, too_low = [], []
    for seed in seeds[:8]:
        agent = TileAgent(CAR.car, 3)
        lengths = CAR.drive(agent, seed)
        places = np.array([[-0.5, 0], [-1, 0], [0.45, -0.065]])
        maps.append([-tile_values(agent.weights, agent.tiles_of(p)).max() for p in places])
        too_low.append(maps[-1][0] < np.mean(lengths[-10:]))  # episodes start on the floor
    holds = all(too_low) and all(floor > slope and abs(corner) < 1 for floor, slope, corner in maps)
    return holds, f"floor, slope and corner: {np.mean(maps, axis=0).round(1)}"


def claim_the_shape_of_figure_10_2(seeds):
    """Sutton and Barto's Figure 10.2: with no time limit, steps of 0.5/8, 0.2/8 and 0.1/8 learn
    in that order, from very long episodes to between 100 and 200 steps after 500 episodes."""
    curves = [
        np.mean(
            [CAR.drive(TileAgent(replace(CAR.car, eta=eta), 3), s, 500, 10**5) for s in seeds[:2]],
            axis=0,
        )
        for eta in (0.5, 0.2, 0.1)
    ]
    first, early, late = (
        np.mean(np.array(curves)[:, part], axis=1).round()
        for part in (slice(1), slice(100), slice(450, 500))
    )
    holds = min(first) > 700 and early[0] < early[1] < early[2] and all((late > 100) & (late < 200))
    return holds, f"first episode {first}, first 100 {early}, last 50 {late}"


def claim_the_capstone_runs_off(seeds):
    """Lesson 10's best agent runs off the track, on average within 2,000 steps."""
    lasted = np.median(sweep(BEST, seeds[:60], evaluate_steps=10_000).greedy_means)
    return lasted < 2000, f"the median agent lasts {lasted:.0f} steps"


def claim_most_agents_of_the_short_run_pass(seeds):
    """This first run stops after 3. Most agents pass this test."""
    held = tile_sweep(POLE.pole, replace(POLE.task, streak_goal=3), seeds[:100]).held.mean()
    return held > 0.7, f"{held:.0%} of 100 agents last 10,000 steps"


def claim_each_choice_is_needed(seeds):
    """Most agents last 10,000 steps. With 200-step episodes they stop sooner, and far fewer do.
    With the cart hidden or with one tiling, they fail."""
    whole, short, hidden, single = runs = [
        tile_sweep(settings, task, seeds[:count], tests=2)
        for settings, task, count in [
            (POLE.pole, POLE.task, 60),
            (POLE.pole, Recipe(max_episodes=400), 60),
            (POLE.hidden_cart, POLE.task, 30),
            (replace(POLE.pole, num_tilings=1), POLE.task, 30),
        ]
    ]
    holds = (
        whole.held.mean() > 0.9
        and short.held.mean() < 0.6
        and np.median(short.episodes) < np.median(whole.episodes)
        and max(hidden.held.mean(), single.held.mean()) < 0.15
    )
    said = [f"{one.held.mean():.0%} after {np.median(one.episodes):g}" for one in runs]
    return holds, f"the full task, short episodes, cart hidden, one tiling: {', '.join(said)}"


def claim_short_episodes_follow_long_ones(seeds):
    """Expect some short episodes after long ones."""
    curves = tile_sweep(POLE.pole, replace(POLE.task, streak_goal=3), seeds[:100]).lengths
    share = np.mean([any(np.maximum.accumulate(one) > 3 * np.array(one)) for one in curves])
    return share > 0.8, f"{share:.0%} of runs have one under a third of their best so far"


def claim_short_training_hides_slow_failures(seeds):
    """Some failures take longer than 200 steps: the cart drifts off, or the pole falls late."""
    failures = []
    for seed in seeds[:40]:
        trainer = Environment(Recipe(max_episodes=400), seed)
        agent = trainer.agent = POLE.Balancer(POLE.pole, 2)
        trainer.run()
        env = trainer.env.unwrapped
        observation, _ = env.reset()
        for step in range(1, 10_001):
            observation, _, fallen, _, _ = env.step(agent.get_action(observation, 0))
            if fallen:
                failures.append((step > 200, abs(observation[0]) > 2.4))
                break
    late, off_the_track = np.mean(failures, axis=0)
    measured = (
        f"of {len(failures)} failures, {late:.0%} are late, {off_the_track:.0%} off the track"
    )
    return late > 0.8 and 0.25 < off_the_track < 0.95, measured
