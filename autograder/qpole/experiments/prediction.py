"""The random walk of lesson 12, and its exact values."""

import numpy as np

Episode = tuple[list[int], list[float]]  # the states that were left, and the reward for each


class RandomWalk:
    """States in a row. Each step goes left or right with equal chance, until it leaves the row.

    Leaving on the right earns 1, leaving on the left earns `left_reward`, and other steps earn 0.
    """

    def __init__(self, size: int, left_reward: float) -> None:
        self.size, self.left_reward = size, float(left_reward)
        self.exact = np.linspace(left_reward, 1, size + 2)[1:-1]  # with no discount

    def episodes(self, count: int, seed: int, start: int | None = None) -> list[Episode]:
        """`count` walks from `start`, which is the middle state unless you give one."""
        rng = np.random.default_rng(seed)
        return [self._walk(self.size // 2 if start is None else start, rng) for _ in range(count)]

    def error(self, values: np.ndarray) -> float:
        """The root mean square distance of `values` from the exact ones."""
        return float(np.sqrt(np.mean((values - self.exact) ** 2)))

    def _walk(self, state: int, rng: np.random.Generator) -> Episode:
        states = []
        while 0 <= state < self.size:
            states.append(state)
            state += 1 if rng.random() < 0.5 else -1
        return states, [0.0] * (len(states) - 1) + [self.left_reward if state < 0 else 1.0]
