"""The training loop, compiled, for several agents at once.

One agent's steps must wait for each other. Each agent here has a lane, and every stage of a step is
done for all the lanes together, so the processor always has independent work. The state index
is restated, because `digitize` allocates a list.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numba
import numpy as np

from qpole.experiments.compiled import UNCHECKED, advance_given, inner_loop, reset, sources_digest
from qpole.experiments.streams import Stream, stream_of
from qpole.reference import decide_action, shape_reward, update_q_table, update_streak
from qpole.reference.options import initial_table, paid_reward, scheduled_epsilon

LANES = 16
TEST_EPISODES = 100
IDLE, NEW, TRAINING, TESTING, FINISHED = range(5)
LANE = np.dtype(
    [("epsilon", float), ("is_between_episodes", bool)]
    + [(name, np.int64) for name in ("phase", "episodes", "streak", "tests", "tested_steps")]
    + [(name, np.int64) for name in ("steps", "row", "mirrored_row")]
    + [(name, np.uintp) for name in ("agent_rng", "env_rng")],  # the generators' addresses
    align=True,
)
# What a step works out for each lane. Rows of one record let the compiler use vector instructions.
MOTION = np.dtype(
    [("state", float, (4, LANES)), ("cos", float, LANES), ("sin", float, LANES)]
    + [(name, np.int64, LANES) for name in ("action", "fallen", "row", "mirrored_row")]
)


@inner_loop
def row_of(state: Any, sign: float, recipe: Any, edges: np.ndarray) -> int:
    """The table's row for `state`, or with `sign` -1 for its mirror image."""
    row = 0
    for variable in range(3, -1, -1):
        size, observed = recipe.num_bins[variable], _observed(sign * state[variable])
        row = row * size + np.searchsorted(edges[variable, : size - 1], observed, side="right")
    return row


@inner_loop
def find_rows(motion: Any, rows: np.ndarray, sign: float, recipe: Any, edges: np.ndarray) -> None:
    """`row_of` for every lane. The bins are equal, so only a value at an edge needs a search."""
    is_at_an_edge = False
    for i in range(LANES):
        rows[i] = 0
    for variable in range(3, -1, -1):
        size, low = recipe.num_bins[variable], recipe.ranges[variable, 0]
        scale, margin = recipe.bins_per_unit[variable], recipe.rounding_margin[variable]
        for i in range(LANES if size > 1 else 0):
            place = (_observed(sign * motion.state[variable, i]) - low) * scale
            place = min(size - 0.5, max(0.5, place))
            rows[i] = rows[i] * size + int(place)
            is_at_an_edge |= abs(place - np.rint(place)) <= margin
    for i in range(LANES if is_at_an_edge else 0):
        rows[i] = row_of(_state_of(motion, i), sign, recipe, edges)


@inner_loop
def _observed(value: float) -> Any:
    return np.float64(np.float32(value))  # Gymnasium reports single precision


@inner_loop
def _state_of(motion: Any, i: int) -> Any:
    return motion.state[0, i], motion.state[1, i], motion.state[2, i], motion.state[3, i]


@inner_loop
def _put(motion: Any, i: int, state: Any) -> None:
    motion.state[0, i], motion.state[1, i], motion.state[2, i], motion.state[3, i] = state


@inner_loop
def _move(motion: Any, recipe: Any, edges: np.ndarray) -> None:
    for i in range(LANES):
        state, action = _state_of(motion, i), motion.action[i]
        state, motion.fallen[i] = advance_given(state, action, motion.cos[i], motion.sin[i])
        _put(motion, i, state)
    find_rows(motion, motion.row, 1.0, recipe, edges)
    if recipe.mirror:
        find_rows(motion, motion.mirrored_row, -1.0, recipe, edges)


@inner_loop
def _learn(lane: Any, table: np.ndarray, motion: Any, i: int, done: bool, recipe: Any) -> None:
    shaped = shape_reward(lane.steps, done, recipe.success_steps)
    reward = paid_reward(shaped, recipe.success_reward, recipe.failure_reward)
    ended = motion.fallen[i] != 0 and not recipe.value_after_fall
    action, eta, gamma = motion.action[i], recipe.eta, recipe.gamma
    update_q_table(table, lane.row, action, reward, motion.row[i], ended, eta, gamma)
    if recipe.mirror:
        here, there = lane.mirrored_row, motion.mirrored_row[i]
        update_q_table(table, here, 1 - action, reward, there, ended, eta, gamma)


@inner_loop
def _between_episodes(
    lane: Any, table: np.ndarray, lengths: np.ndarray, rng: Any, recipe: Any
) -> None:
    """Record the episode that has ended, if any, and decide what the lane does next."""
    if lane.phase == NEW:
        low, high = recipe.initial_values[0], recipe.initial_values[1]
        for row in range(len(table)):
            for action in range(2):
                table[row, action] = initial_table(rng.random(), low, high)
        lane.episodes = lane.streak = lane.tests = lane.tested_steps = 0
    elif lane.phase == TRAINING:
        lengths[lane.episodes] = lane.steps
        lane.streak = update_streak(lane.streak, lane.steps, recipe.success_steps)
        lane.episodes += 1
    else:
        lane.tests += 1
        lane.tested_steps += lane.steps
    lane.steps = 0
    if lane.episodes < recipe.max_episodes and lane.streak < recipe.streak_goal:
        lane.phase = TRAINING
        lane.epsilon = scheduled_epsilon(
            recipe.epsilon_schedule, lane.episodes, recipe.epsilon_start, recipe.epsilon_halflife
        )
    elif recipe.evaluate_steps and lane.tests < TEST_EPISODES:
        lane.phase, lane.epsilon = TESTING, 0.0
    else:
        lane.phase = FINISHED


def _compiled(sources: str) -> Any:
    @numba.njit(cache=True, nogil=True, **UNCHECKED)
    def play(
        settings: np.ndarray,
        edges: np.ndarray,
        stop: np.ndarray,
        lanes: np.ndarray,
        motions: np.ndarray,
        tables: np.ndarray,
        lengths: np.ndarray,
        stream: Stream,
    ) -> None:
        """Step every lane that has an agent, until one of them has finished."""
        _version = sources
        if tables.shape[2] != 2:  # never so, but it lets the compiler unroll the loops over actions
            return
        recipe, motion, finished = settings[0], motions[0], False
        next_double, next_uint32, _ = stream
        while not finished and not stop[0]:
            for i in range(len(lanes)):
                lane = lanes[i]
                if lane.phase != IDLE:
                    rng: Any = Stream(next_double, next_uint32, lane.agent_rng)
                    if lane.is_between_episodes:
                        lane.is_between_episodes = False
                        _between_episodes(lane, tables[i], lengths[i], rng, recipe)
                        state = reset(Stream(next_double, next_uint32, lane.env_rng))
                        _put(motion, i, state)
                        lane.row = row_of(state, 1.0, recipe, edges)
                        lane.mirrored_row = row_of(state, -1.0, recipe, edges)
                        finished |= lane.phase == FINISHED
                    motion.action[i] = decide_action(tables[i][lane.row], lane.epsilon, rng)
                    angle = motion.state[2, i]
                    motion.cos[i], motion.sin[i] = math.cos(angle), math.sin(angle)
            _move(motion, recipe, edges)
            for i in range(len(lanes)):
                lane = lanes[i]
                is_training = lane.phase == TRAINING
                lane.steps += 1
                limit = recipe.max_steps if is_training else recipe.evaluate_steps
                lane.is_between_episodes = done = motion.fallen[i] != 0 or lane.steps == limit
                if is_training:
                    _learn(lane, tables[i], motion, i, done, recipe)
                lane.row, lane.mirrored_row = motion.row[i], motion.mirrored_row[i]

    return play


_play = _compiled(sources_digest())


def trained(
    seeds: Iterator[tuple[int, int]], shared: tuple[np.ndarray, ...], width: int
) -> Iterator[tuple[int, tuple[list[int], bool, float]]]:
    """Train an agent for each numbered seed, `width` at a time.

    Yield its number, with its episodes' lengths, whether it was solved, and its tests' mean.
    """
    [recipe], _, stop = shared
    lanes, streak_goal = np.zeros(width, LANE), int(recipe["streak_goal"])
    tables = np.empty((width, math.prod(recipe["num_bins"]), 2))
    lengths = np.empty((width, recipe["max_episodes"]), np.int64)
    generators = [(np.random.PCG64(0), np.random.PCG64(0)) for _ in lanes]
    for lane, pair in zip(lanes, generators):
        lane["agent_rng"], lane["env_rng"] = (stream_of(one).address for one in pair)
    motions = np.zeros(1, MOTION)
    motions["state"] = np.nan  # so that a lane with no agent is never at an edge
    arguments = (*shared, lanes, motions, tables, lengths, stream_of(generators[0][0]))
    play = _play.compile(tuple(map(numba.typeof, arguments)))  # so types are worked out only once
    phase, between, episodes = lanes["phase"], lanes["is_between_episodes"], lanes["episodes"]
    streak, tested_steps = lanes["streak"], lanes["tested_steps"]
    numbers: dict[int, int] = {}  # of the seed in each busy lane

    def fill(i: int) -> None:
        phase[i] = IDLE
        for numbers[i], seed in islice(seeds, 1):
            generators[i][0].state = generators[i][1].state = np.random.PCG64(seed).state
            phase[i], between[i] = NEW, True

    for i in range(width):
        fill(i)
    while numbers and not stop[0]:
        play(*arguments)
        for i in [i for i, now in enumerate(phase.tolist()) if now == FINISHED]:
            played = lengths[i, : episodes[i]].tolist()
            yield (
                numbers.pop(i),
                (played, streak[i] >= streak_goal, tested_steps[i] / TEST_EPISODES),
            )
            fill(i)
