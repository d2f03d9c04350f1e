"""Lesson 15: quiz questions."""

from typing import Any

import numpy as np

from qpole.checks.cases import Call
from qpole.checks.quiz import Problem, quiz_on
from qpole.exercises.dqn import (
    BATCH_TARGETS,
    DQN_AGENT,
    FORWARD_PASS,
    LOSS_GRADIENTS,
    REPLAY_MEMORY,
)
from qpole.exercises.quizzes._numbers import Rng, different, floats, listed, pick, rows_of, whole
from qpole.reference import DQNSettings


@quiz_on(FORWARD_PASS)
def forward(rng: Rng) -> Problem:
    (w1, b1, w2), (x, b2) = rows_of(rng, 3, 2, 5), different(rng, 2, -4, 4)
    network = [[w1], b1, [[w] for w in w2], [b2]]
    return Problem(
        "A network has one input, these two hidden units with a ReLU, and one action value, whose "
        f"bias is {b2}. What is the value for the input {x}?",
        lambda forward_pass: forward_pass([*map(floats, network)], floats([[x]]))[1][0, 0],
        [["Unit", "Weight in", "Bias", "Weight out"], *zip((1, 2), w1, b1, w2)],
        ["no-relu", "bias-forgotten", "bias-after-relu"],
    )


@quiz_on(LOSS_GRADIENTS)
def gradient(rng: Rng) -> Problem:
    [w1], [w2] = different(rng, 1, 1, 3), different(rng, 1, -3, 3)
    inputs, targets = [whole(rng, 1, 3), whole(rng, -3, -1)], different(rng, 2, -8, 8)
    network = [[[w1]], [0], [[w2]], [0]]

    def slope(gradients: Any) -> float:
        return gradients(
            [*map(floats, network)], floats([inputs]).T, np.array([0, 0]), floats(targets)
        )[0][0, 0]

    return Problem(
        f"A network with one action computes Q = v × ReLU(w × x), with w = {w1} and v = {w2}. A "
        f"batch has the two inputs {listed(inputs)}, with the targets {listed(targets)}. The loss "
        "is the mean of ½ (Q − target)² over the batch. What is its gradient with respect to w?",
        slope,
        mistakes=["sign-reversed", "not-averaged", "relu-forgotten", "relu-not-its-slope"],
    )


@quiz_on(BATCH_TARGETS)
def targets(rng: Rng) -> Problem:
    rows, rewards = rows_of(rng, 3, 2, 12, 2), different(rng, 3, -5, 5)
    ended = np.arange(3) == whole(rng, 0, 2)
    return Problem(
        "A batch has these three transitions. With γ = 0.5, what are their targets, from the top?",
        Call(rewards=floats(rewards), next_values=floats(rows), gamma=0.5, terminated=ended),
        [
            ["Reward", "Next values", "Terminated?"],
            *zip(rewards, rows, np.where(ended, "yes", "no").tolist()),
        ],
        [
            "max-of-whole-batch",
            "future-after-end",
            "flag-reversed",
            "last-reward-lost",
            "argmax-for-max",
            "no-discount",
        ],
    )


@quiz_on(REPLAY_MEMORY)
def memory(rng: Rng) -> Problem:
    capacity = whole(rng, 3, 4)
    rewards = different(rng, capacity + whole(rng, 2, 3), -6, 9)

    def mean_reward(piece: Any) -> float:
        replay = piece(capacity, None)
        for reward in rewards:
            replay.add((reward,))
        return np.mean(replay.transitions)

    return Problem(
        f"An empty replay memory has a capacity of {capacity}. It is given transitions with the "
        f"rewards {listed(rewards)}, in that order. Then one transition is drawn from it. What is "
        "the expected value of its reward?",
        mean_reward,
        mistakes=["never-forgets", "forgets-the-newest", "one-too-few", "one-too-many"],
    )


@quiz_on(DQN_AGENT)
def two_networks(rng: Rng) -> Problem:
    (online, frozen), eta = rows_of(rng, 2, 2, 12, 2), pick(rng, 0.1, 0.2)
    action, [reward] = whole(rng, 0, 1), different(rng, 1, -5, 5)
    settings = DQNSettings(scale=(1.0,), num_hidden=1, eta=eta, gamma=0.5, batch_size=1)

    def new_value(piece: Any) -> float:
        agent = piece(settings, 2, np.random.default_rng(0))
        agent.network, agent.target_network = (
            [np.zeros((1, 1)), np.zeros(1), np.zeros((1, 2)), floats(row)]
            for row in (online, frozen)
        )
        agent.update_q_function(floats([1]), action, reward, floats([2]), False)
        return agent.network[3][action]

    return Problem(
        "In a DQN whose hidden units are all off, the values are just the last biases, in every "
        f"state. They are {online} in the network, and {frozen} in the target network. A batch "
        f"holds one transition: action {action}, counted from 0, earned {reward}, and the episode "
        f"went on. The loss is ½ (Q − target)². With η = {eta} and γ = 0.5, what is the network's "
        "value for that action after one gradient step?",
        new_value,
        mistakes=[
            "targets-from-network",
            "climbs-the-loss",
            "no-learning-rate",
            "twice-too-large",
            "no-discount",
        ],
    )
