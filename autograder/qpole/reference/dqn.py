"""Lesson 15: a deep Q-network, in NumPy."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from qpole.reference.exploration import decide_action

__all__ = [
    "DQNAgent",
    "DQNSettings",
    "Network",
    "ReplayMemory",
    "batch_targets",
    "forward_pass",
    "loss_gradients",
    "make_network",
]

Network = list[np.ndarray]  # [w1, b1, w2, b2]


@dataclass(frozen=True)
class DQNSettings:
    """How a DQN agent sees, explores and learns. The defaults are for CartPole."""

    scale: tuple[float, ...] = (2.4, 3.0, 0.21, 2.0)  # each variable is divided by its entry
    num_hidden: int = 32
    eta: float = 0.1  # learning rate
    gamma: float = 0.9  # discount
    epsilon: float = 0.1  # the chance of exploring, in every episode
    capacity: int = 10_000  # transitions that the memory holds
    batch_size: int = 32
    copy_every: int = 100  # steps between copies to the target network


def make_network(
    num_inputs: int, num_hidden: int, num_actions: int, rng: np.random.Generator
) -> Network:
    """Return a network with random weights, whose values start near zero."""
    w1 = rng.normal(0, 1 / np.sqrt(num_inputs), (num_inputs, num_hidden))
    w2 = rng.normal(0, 0.3 / np.sqrt(num_hidden), (num_hidden, num_actions))
    return [w1, np.zeros(num_hidden), w2, np.zeros(num_actions)]


def forward_pass(network: Network, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the hidden layer and the action values, each with a row per row of `inputs`."""
    w1, b1, w2, b2 = network
    hidden = np.maximum(inputs @ w1 + b1, 0)
    return hidden, hidden @ w2 + b2


def loss_gradients(
    network: Network, inputs: np.ndarray, actions: np.ndarray, targets: np.ndarray
) -> list[np.ndarray]:
    """Return the gradients of the loss with respect to w1, b1, w2 and b2."""
    hidden, values = forward_pass(network, inputs)
    rows = np.arange(len(inputs))
    d_values = np.zeros(values.shape)
    d_values[rows, actions] = (values[rows, actions] - targets) / len(inputs)
    d_sums = (d_values @ network[2].T) * (hidden > 0)
    return [inputs.T @ d_sums, d_sums.sum(axis=0), hidden.T @ d_values, d_values.sum(axis=0)]


def batch_targets(
    rewards: np.ndarray, next_values: np.ndarray, gamma: float, terminated: np.ndarray
) -> np.ndarray:
    """Return the Q-learning target of each transition in a batch."""
    return np.where(terminated, rewards, rewards + gamma * next_values.max(axis=1))


class ReplayMemory:
    """Holds the most recent transitions, and draws batches from them."""

    def __init__(self, capacity: int, rng: np.random.Generator) -> None:
        """Start empty."""
        self.capacity = capacity
        self.rng = rng
        self.transitions: list[Any] = []

    def add(self, transition: tuple) -> None:
        """Store `transition`. If the memory was full, forget the oldest one."""
        self.transitions.append(transition)
        if len(self.transitions) > self.capacity:
            del self.transitions[0]

    def sample(self, size: int) -> list[tuple]:
        """Return a list of `size` stored transitions, each drawn evenly and independently."""
        positions = self.rng.integers(len(self.transitions), size=size)
        return [self.transitions[position] for position in positions]


class DQNAgent:
    """A Q-learning agent with a network, a replay memory and a target network."""

    def __init__(self, settings: DQNSettings, num_actions: int, rng: np.random.Generator) -> None:
        self.settings = settings
        self.rng = rng
        self.scale = np.array(settings.scale)
        self.network = make_network(len(self.scale), settings.num_hidden, num_actions, rng)
        self.target_network = [np.array(part) for part in self.network]
        self.memory = ReplayMemory(settings.capacity, rng)
        self.steps = 0

    def get_action(self, observation: np.ndarray, episode: int) -> int:
        """Return an epsilon-greedy action, by the values of `self.network`."""
        _, values = forward_pass(self.network, np.array([observation / self.scale]))
        return decide_action(values[0], self.settings.epsilon, self.rng)

    def update_q_function(
        self,
        observation: np.ndarray,
        action: int,
        reward: float,
        next_observation: np.ndarray,
        terminated: bool,
    ) -> None:
        """Remember this step, learn from one batch, and renew the target network when due."""
        here, there = observation / self.scale, next_observation / self.scale
        self.memory.add((here, action, reward, there, terminated))

        batch = self.memory.sample(self.settings.batch_size)
        inputs, actions, rewards, next_inputs, ended = map(np.array, zip(*batch))
        _, next_values = forward_pass(self.target_network, next_inputs)
        targets = batch_targets(rewards, next_values, self.settings.gamma, ended)
        gradients = loss_gradients(self.network, inputs, actions, targets)
        for part, gradient in zip(self.network, gradients):
            part -= self.settings.eta * gradient

        self.steps += 1
        if self.steps % self.settings.copy_every == 0:
            self.target_network = [part.copy() for part in self.network]
