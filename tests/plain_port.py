"""The book's recipe, ported plainly: it shares no code with qpole, and recomputes its edges."""

import gymnasium as gym
import numpy as np


def book_lengths(seed, max_episodes=1000):
    def row(observation):
        limits = (2.4, 3.0, 0.5, 2.0)
        digits = [np.digitize(x, np.linspace(-r, r, 7)[1:-1]) for x, r in zip(observation, limits)]
        return sum(digit * 6**place for place, digit in enumerate(digits))

    env, rng = gym.make("CartPole-v1", max_episode_steps=200), np.random.default_rng(seed)
    table, lengths, streak = rng.uniform(0, 1, (1296, 2)), [], 0
    while len(lengths) < max_episodes and streak < 10:
        here, _ = env.reset(seed=None if lengths else seed)
        for step in range(200):
            explores = rng.random() < 0.5 / (len(lengths) + 1)
            action = rng.integers(2) if explores else np.argmax(table[row(here)])
            there, _, fell, timed_out, _ = env.step(action)
            reward = (-1 if step < 195 else 1) if fell or timed_out else 0
            cell = (row(here), action)
            table[cell] += 0.5 * (reward + 0.99 * np.max(table[row(there)]) - table[cell])
            here = there
            if fell or timed_out:
                break
        streak = streak + 1 if reward == 1 else 0
        lengths.append(step + 1)
    return lengths
