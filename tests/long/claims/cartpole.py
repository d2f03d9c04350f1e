"""Lesson 01."""

import gymnasium as gym
import numpy as np

from qpole.reference import lean_policy, run_episode

ENV = gym.make("CartPole-v1", max_episode_steps=200)


def lengths(policy, seeds):
    return np.array([run_episode(ENV, policy, seed) for seed in seeds])


def claim_pushing_right(seeds):
    """A push to the right tips the pole to the left. It falls in 8 steps; the cart moves 10 cm."""
    ends = []
    for seed in [0, *seeds[:200]]:  # the lesson shows seed 0
        start = ENV.reset(seed=seed)[0][0]
        steps = run_episode(ENV, lambda _: 1, seed)
        position, _, angle, _ = ENV.unwrapped.state
        ends.append((steps, position - start, angle))
    steps, moved, angles = np.transpose(ends)
    holds = steps[0] == 8 and abs(moved[0] - 0.1) < 0.015 and all(angles < 0)
    return holds, f"seed 0: {steps[0]:.0f} steps, {moved[0]:.3f} m; {np.mean(angles < 0):.0%} left"


def claim_the_observation_is_markov(seeds):
    """These four numbers and the push decide the next four numbers exactly."""
    gaps, other = [], gym.make("CartPole-v1").unwrapped
    for seed in seeds[:100]:
        ENV.reset(seed=seed)
        for action in np.random.default_rng(seed).integers(2, size=5):
            observation = ENV.step(action)[0]
        other.reset(seed=0)
        other.state = observation.astype(float)
        gaps.append(np.abs(ENV.step(1)[0] - other.step(1)[0]).max())
    return max(gaps) < 1e-6, f"a copy with no past differs by at most {max(gaps):.0e}"


def claim_the_baselines(seeds):
    """The coin lasts a little over 20 steps. Leaning lasts about 42, and falls every time."""
    rng = np.random.default_rng(seeds[0])
    coin = lengths(lambda _: int(rng.integers(2)), seeds[:1000])
    lean = lengths(lean_policy, seeds[:1000])
    holds = 20 < coin.mean() < 25 and abs(lean.mean() - 42) < 1.5 and lean.max() < 85
    return holds, f"coin {coin.mean():.1f}; lean {lean.mean():.1f}, at most {lean.max()}"


def claim_the_swings_grow(seeds):
    """The pole overshoots, further each time."""
    angles, growing = [], []
    for seed in seeds[:300]:
        angles.clear()
        run_episode(ENV, lambda o: angles.append(o[2]) or lean_policy(o), seed)
        swings = np.split(angles, np.flatnonzero(np.diff(np.sign(angles))) + 1)
        peaks = [np.abs(swing).max() for swing in swings[1:-1]]  # the whole swings
        growing.append(all(np.diff(peaks) > 0))
    return np.mean(growing) > 0.95, f"every swing is wider in {np.mean(growing):.0%} of episodes"


def claim_angular_velocity_helps(seeds):
    """Angle plus some angular velocity would brake. Its sign alone also lasts far longer."""
    mixed = [
        lengths(lambda o, k=k: int(o[2] + k * o[3] > 0), seeds[:40]).mean() for k in (0.05, 0.3, 1)
    ]
    alone = lengths(lambda o: int(o[3] > 0), seeds[:100]).mean()
    return min(mixed) > 190 and alone > 150, f"mixed {np.round(mixed)}, alone {alone:.0f}"
