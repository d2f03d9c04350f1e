"""Lesson 15: cases and hints."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from qpole import reference
from qpole.checks.cases import (
    Behaviour,
    Call,
    Case,
    Mismatch,
    Piece,
    copies_of,
    draw,
    ramp,
    with_variations,
)
from qpole.checks.chance import NOT_FROM_RNG, TOO_SURPRISING, Choices, surprise
from qpole.checks.exercise import Exercise
from qpole.checks.values import close, plain, shown, shown_call
from qpole.exercises.arrays import ArrayCall
from qpole.reference import DQNSettings, Network

PARTS = ("w1", "b1", "w2", "b2")
# The lesson's example.
_TINY = [
    np.array([[1.0, -1.0], [0.5, 0.25]]),
    np.array([0.0, -0.5]),
    np.array([[0.5, -1.0], [2.0, 3.0]]),
    np.array([0.0, 1.0]),
]


def _network(
    rng: np.random.Generator, inputs: int, hidden: int, actions: int, decimals: int | None
) -> Network:
    shapes = [(inputs, hidden), (hidden,), (hidden, actions), (actions,)]
    return [draw(rng, -1, 1, decimals, *shape) for shape in shapes]


def _network_and_inputs(rng: np.random.Generator, decimals: int | None) -> dict[str, Any]:
    """Sizes all differ, which shows an array that is the wrong way round."""
    batch, variables, hidden, actions = rng.permutation([2, 3, 4, 5]).tolist()
    while True:
        network = _network(rng, variables, hidden, actions, decimals)
        inputs = draw(rng, -2, 2, decimals, batch, variables)
        # At a ReLU's corner, rounding would decide the gradient.
        if np.abs(inputs @ network[0] + network[1]).min() > 1e-3:
            return {"network": network, "inputs": inputs}


def _forward_cases(rng: np.random.Generator) -> list[Call]:
    batches = ([[1.0, 2.0]], [[1.0, 2.0], [-2.0, 1.0]])
    return [
        *(ArrayCall(network=_TINY, inputs=np.array(batch)) for batch in batches),
        *ramp(lambda decimals: ArrayCall(**_network_and_inputs(rng, decimals)), 12),
    ]


FORWARD_PASS = Exercise(
    reference.forward_pass,
    _forward_cases,
    hints=(
        "`inputs` has shape (batch, variables) and `w1` has shape (variables, hidden). In which "
        "order can they be multiplied, and what shape comes out?",
        "Each layer is a matrix product, `@`, plus a bias. Only the hidden layer has a ReLU, "
        "because values may be negative.",
        "Unpack the four arrays. Compute the sums of the hidden layer, and keep the larger of "
        "each sum and 0 with `np.maximum`. Feed that to the second layer. Return both results.",
    ),
)


class _Gradients(ArrayCall):
    """Shows only the first wrong gradient, going backwards, since later ones depend on it."""

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        mismatch, theirs = super().compare(seen, right), seen["value"]
        if mismatch and isinstance(theirs, list) and len(theirs) == len(PARTS):
            for name, got, due in reversed(list(zip(PARTS, theirs, right["value"]))):
                if not close(got, due):
                    return Mismatch(shown(due), shown(got), where=f"the gradient for {name}")
        return mismatch


def _gradient_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        given = _network_and_inputs(rng, decimals)
        batch, actions = len(given["inputs"]), len(given["network"][3])
        return _Gradients(
            **given,
            actions=rng.integers(actions, size=batch),
            targets=draw(rng, -2, 2, decimals, batch),
        )

    fixed = [
        ([[1.0, 2.0]], [0], [0.5]),
        ([[1.0, 2.0], [-2.0, 1.0]], [0, 1], [0.5, 2.0]),
        ([[1.0, 2.0], [-2.0, 1.0]], [1, 1], [0.5, 2.0]),
    ]
    return [
        *(
            _Gradients(network=_TINY, inputs=np.array(x), actions=np.array(a), targets=np.array(y))
            for x, a, y in fixed
        ),
        *ramp(case, 14),
    ]


LOSS_GRADIENTS = Exercise(
    reference.loss_gradients,
    _gradient_cases,
    builds_on=[FORWARD_PASS],
    hints=(
        "Each gradient has the shape of its own array. Which two arrays that you have can be "
        "multiplied to give the shape of `w2`?",
        "Work backwards, one line of the lesson's table at a time. Everything starts from D, "
        "which is zero except at the action that was taken in each row.",
        "Run `forward_pass`. Make D from zeros, and set `[np.arange(n), actions]` to the errors "
        "divided by n. Send it back through `w2` transposed, and multiply by `hidden > 0` to get "
        "E. A weight's gradient is its layer's input, transposed, `@` D or E. A bias's gradient "
        "is D or E summed with `axis=0`.",
    ),
)


def _target_cases(rng: np.random.Generator) -> list[Call]:
    def case(decimals: int | None) -> Call:
        actions = int(rng.integers(2, 6))
        return ArrayCall(
            rewards=draw(rng, -2, 2, decimals, 4),
            next_values=draw(rng, -3, rng.choice([3, -0.1]), decimals, 4, actions),
            gamma=draw(rng, 0.1, 1, decimals),
            terminated=rng.random(4) < 0.3,
        )

    fixed = [
        ([1.0, -1.0], [[4.0, 10.0], [2.0, 5.0]], [False, True]),
        ([0.0], [[-1.0, -4.0]], [False]),
        ([0, 1, -1], [[0.5, 0.25], [0.1, 0.2], [3.0, 1.0]], [False, False, True]),
    ]
    return [
        *(
            ArrayCall(
                rewards=np.array(r), next_values=np.array(v), gamma=0.9, terminated=np.array(t)
            )
            for r, v, t in fixed
        ),
        *with_variations(ramp(case, 16), "gamma"),
    ]


BATCH_TARGETS = Exercise(
    reference.batch_targets,
    _target_cases,
    hints=(
        "Row i of `next_values` belongs to transition i. What did lesson 03 do with one such row?",
        "Each transition has its own best next value and its own `terminated`. An `if` cannot "
        "test a whole array, but `np.where(condition, a, b)` chooses entry by entry.",
        "Take the maximum of each row, with `axis=1`. Discount it and add the rewards. Then use "
        "the reward alone wherever `terminated` is true.",
    ),
)


class _Samples(Case):
    """Fill a memory, and judge its batches by frequency. A transition's reward is its number."""

    BATCHES = 150

    def __init__(self, capacity: int, added: int, size: int, rng: np.random.Generator) -> None:
        self.capacity, self.added, self.size = capacity, added, size
        self.kept = list(range(max(1, added - capacity + 1), added + 1))
        self.seed = int(rng.integers(2**32))

    def describe(self, name: str) -> str:
        return (
            f"{name}(capacity={self.capacity}, rng=rng)\n"
            f".add(transition) for transitions number 1 to {self.added}\n"
            f".sample(size={self.size}), again and again"
        )

    def _batches(self, piece: Piece, seed: int, count: int) -> list[Any]:
        memory = piece(self.capacity, np.random.default_rng(seed))
        other = piece(self.capacity + 1, np.random.default_rng(0))  # two must not share anything
        for number in range(1, self.added + 1):
            memory.add((np.zeros(2), 0, float(number), np.ones(2), False))
            other.add((np.zeros(2), 0, 0.0, np.ones(2), False))
        batches = (memory.sample(self.size) for _ in range(count))
        return [None if batch is None else [int(one[2]) for one in batch] for batch in batches]

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        batches = self._batches(piece, self.seed, self.BATCHES)
        if None in batches:
            seen["sizes"] = None
            return
        drawn = [number for batch in batches for number in batch]
        seen["sizes"] = sorted({len(batch) for batch in batches})
        seen["counts"] = [drawn.count(number) for number in range(self.added + 1)]
        seen["twins"] = sum(len(batch) > 1 and batch[0] == batch[1] for batch in batches)
        seen["from_rng"] = self._batches(piece, self.seed, 30) == batches[:30] and (
            len(set(drawn)) < 2 or self._batches(piece, self.seed + 1, 30) != batches[:30]
        )

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        wanted = f"a list of {self.size} transitions"
        if seen["sizes"] is None:
            return Mismatch(wanted, "None", "no-return")
        if seen["sizes"] != [self.size]:
            return Mismatch(wanted, f"a list of {' or '.join(map(str, seen['sizes']))}")
        drawn = [number for number, count in enumerate(seen["counts"]) if count]
        if drawn != self.kept:
            return Mismatch(f"transitions number {self.kept}", f"transitions number {drawn}")
        chance, total = 1 / len(self.kept), self.BATCHES * self.size
        if any(surprise(seen["counts"][n], total, chance) > TOO_SURPRISING for n in self.kept):
            return Mismatch("each transition about equally often", "some far more than others")
        if self.size > 1 and surprise(seen["twins"], self.BATCHES, chance) > TOO_SURPRISING:
            repeats = "rarely" if seen["twins"] < chance * self.BATCHES else "too often"
            return Mismatch("independent draws", f"a second draw that {repeats} repeats the first")
        return None if seen["from_rng"] else NOT_FROM_RNG

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        return self.compare(seen, right) == self.compare(example, right)


def _memory_cases(rng: np.random.Generator) -> list[Case]:
    sizes = [(5, 3, 2), (3, 3, 2), (3, 4, 2), (3, 8, 3), (4, 2, 5), (1, 3, 2), (4, 9, 1)]
    sizes.append((int(rng.integers(4, 8)), int(rng.integers(9, 30)), int(rng.integers(2, 5))))
    return [_Samples(capacity, added, size, rng) for capacity, added, size in sizes]


REPLAY_MEMORY = Exercise(
    reference.ReplayMemory,
    _memory_cases,
    hints=(
        "If new transitions go on the end of a list, where is the oldest one?",
        "Keep a list. `add` appends, and removes the front entry if the list is now too long. "
        "`sample` draws positions in the list, not the transitions themselves.",
        "`__init__` keeps the capacity, the generator and an empty list. In `sample`, "
        "`rng.integers(n, size=size)` gives `size` positions below n, where n is how many "
        "transitions are stored now. Return a list of the transitions at those positions.",
    ),
)


def _settings(rng: np.random.Generator, variables: int) -> DQNSettings:
    return DQNSettings(
        scale=tuple(rng.permutation([0.5, 2.0, 4.0])[:variables].tolist()),
        num_hidden=4,
        eta=draw(rng, 0.15, 0.3, 2),
        gamma=draw(rng, 0.4, 0.8, 2),
    )


class _Decision(Choices):
    part = "get_action"

    def __init__(self, epsilon: float, draws: int, rng: np.random.Generator) -> None:
        self.settings = replace(_settings(rng, 2), epsilon=epsilon)
        self.episode = int(rng.integers(5, 50))
        while True:
            self.network, self.observation = _network(rng, 2, 4, 5, 1), draw(rng, -4, 4, 1, 2)
            inputs = np.array([self.observation / self.settings.scale, self.observation])
            values, unscaled = reference.forward_pass(self.network, inputs)[1]
            # The best action is clear, and it is another one if the scale is forgotten.
            if np.diff(np.sort(values))[-1] > 0.01 and values.argmax() != unscaled.argmax():
                break
        self.unscaled = unscaled
        super().__init__(values, epsilon, draws, rng)

    def describe(self, name: str) -> str:
        settings = shown_call(
            "DQNSettings", {"scale": self.settings.scale, "epsilon": self.epsilon}
        )
        call = shown_call(self.part, {"observation": self.observation, "episode": self.episode})
        return (
            f"{name}({settings}, num_actions={len(self.values)}, rng=rng)\n"
            f".{call}, again and again\n"
            f"For the scaled observation, self.network gives {shown(plain(self.values.round(3)))}."
        )

    def chooser(self, piece: Piece, rng: np.random.Generator) -> tuple[Callable[[], Any], Any]:
        agent = piece(self.settings, len(self.values), rng)
        w1, b1, w2, b2 = agent.network = [part.copy() for part in self.network]
        agent.target_network = [w1.copy(), b1.copy(), -w2, -b2]  # it prefers the worst action
        return (lambda: agent.get_action(self.observation.copy(), self.episode)), self.values

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        super().observe(piece, seen)
        observation = self.observation.copy()
        agent = piece(self.settings, len(self.values), np.random.default_rng(0))
        action = agent.get_action(observation, self.episode)
        seen["changed"] = not np.array_equal(observation, self.observation)
        if isinstance(action, float):  # Gymnasium refuses 1.0 for 1
            seen["illegal"] = [f"{action}, which is a float"]

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if seen["changed"]:
            return Mismatch("the observation as it was", "a change", "changed-argument")
        return super().compare(seen, right)


class _RecentMemory:
    """Stands in for a replay memory. It leaves nothing to chance: a batch is the latest steps."""

    def __init__(self) -> None:
        self.transitions: list[tuple] = []

    def add(self, transition: tuple) -> None:
        self.transitions.append(transition)

    def sample(self, size: int) -> list[tuple]:
        latest = self.transitions[::-1]
        return [latest[i % len(latest)] for i in range(size)]


class _Training(Case):
    """Give an agent a few steps, and compare both its networks after each."""

    part = "update_q_function"

    def __init__(self, batch_size: int, copy_every: int, rng: np.random.Generator) -> None:
        variables, self.actions = rng.permutation([2, 3]).tolist()
        settings = _settings(rng, variables)
        self.settings = replace(settings, batch_size=batch_size, copy_every=copy_every)
        self.networks = [_network(rng, variables, 4, self.actions, None) for _ in range(2)]
        self.steps = [
            {
                "observation": draw(rng, -1, 1, 2, variables),
                "action": int(rng.integers(self.actions)),
                "reward": draw(rng, -2, 2, 1),
                "next_observation": draw(rng, -1, 1, 2, variables),
                "terminated": number % 3 == 1,
            }
            for number in range(2 * copy_every + 1)
        ]

    def describe(self, name: str) -> str:
        fields = ("scale", "eta", "gamma", "batch_size", "copy_every")
        settings = shown_call("DQNSettings", {f: getattr(self.settings, f) for f in fields})
        return (
            f"{name}({settings}, num_actions={self.actions}, rng=rng), with two different random "
            f"networks, and a memory whose batches are its latest transitions\n"
            f".{self.part}(...), {len(self.steps)} times"
        )

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        agent = piece(self.settings, self.actions, np.random.default_rng(0))
        agent.network, agent.target_network = ([p.copy() for p in one] for one in self.networks)
        agent.memory, seen["after"] = _RecentMemory(), []
        for step in self.steps:
            given = copies_of(step).values()
            agent.update_q_function(*given)
            # The loop uses `next_observation` again, so it must come back as it was.
            kept = all(map(np.array_equal, given, step.values()))
            seen["after"].append([plain(agent.network), plain(agent.target_network), kept])
        seen["shared"] = agent.network[0] is agent.target_network[0]

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        for number, step in enumerate(self.steps):
            (*theirs, kept), (*ours, _) = seen["after"][number], right["after"][number]
            after = f"after call {number + 1}, {shown_call(self.part, step)}"
            if not kept:
                return Mismatch("its arguments as they were", "a change", "changed-argument", after)
            for network, got, due in zip(("network", "target_network"), theirs, ours):
                if not isinstance(got, list) or len(got) != len(PARTS):
                    return Mismatch("four arrays", shown(got), where=f"self.{network} {after}")
                for name, one, other in reversed(list(zip(PARTS, got, due))):
                    if not close(one, other):
                        where = f"{name} of self.{network} {after}"
                        symptom = self._symptom(network, number + 1)
                        return Mismatch(shown(other), shown(one), where=where, symptom=symptom)
        return None

    def _symptom(self, network: str, calls: int) -> str:
        if network == "network":
            if calls == 1:
                return "`self.network` is wrong after the very first step of learning."
            return "The first step of learning is right, but `self.network` goes wrong later."
        if calls % self.settings.copy_every == 0:
            return "A copy is due, but `self.target_network` is not made equal to `self.network`."
        return "`self.target_network` changes at a step where no copy is due."

    def same_fault(self, seen: Behaviour, example: Behaviour, right: Behaviour) -> bool:
        return close(seen["after"], example["after"]) and seen["shared"] == example["shared"]


def _agent_cases(rng: np.random.Generator) -> list[Case]:
    return [
        *(_Decision(0.0, 6, rng) for _ in range(14)),
        _Decision(1.0, 120, rng),
        _Decision(0.4, 400, rng),
        *(_Training(size, every, rng) for size, every in [(1, 2), (3, 2), (2, 3), (4, 1)]),
    ]


DQN_AGENT = Exercise(
    reference.DQNAgent,
    _agent_cases,
    builds_on=[LOSS_GRADIENTS, BATCH_TARGETS],
    supplied=("__init__",),
    hints=(
        "There are two networks. Which one chooses actions, which one gives the next values, and "
        "which one does the gradient change?",
        "`self.network` acts and learns. `self.target_network` only gives the next values. Both "
        "see scaled observations, and `forward_pass` always takes a batch, even a batch of one.",
        "`get_action`: scale, put it in a batch of one, take row 0 of the values, `decide_action`. "
        "`update_q_function`: follow the five steps in order. To change an array inside a list, "
        "use `-=`. To copy a network, call `.copy()` on each of its arrays, not on the list.",
    ),
)
