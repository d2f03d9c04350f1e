"""Kinds of case for the courier. Any design will do, so only the rules and the results count."""

from collections import Counter
from functools import cached_property

import numpy as np

from qpole.checks.cases import Behaviour, Case, Mismatch, Piece
from qpole.checks.values import plain, shown
from qpole.experiments.warehouse import SIZE, BrokenRule, FloorPlan, Warehouse

BUDGET = 4000
GOOD_SHARE = 0.75  # of the starts
# An agent that learns nine warehouses in ten fails this three times in a million.
NEEDED, TRIES = 3, 9
OBSERVATIONS = list(np.ndindex(SIZE, SIZE, 2))


def _trained(piece: Piece, seed: int, budget: int) -> Behaviour:
    """One run: the action for each of OBSERVATIONS and the steps used, or the rule broken."""
    env = Warehouse(seed, budget)
    try:
        policy = piece(env, budget, np.random.default_rng([seed, 1]))
    except BrokenRule as broken:
        return {"rule": broken.rule, "got": str(broken)}
    if not callable(policy):
        return {"rule": "policy", "got": shown(plain(policy))}
    actions = []
    for observation in OBSERVATIONS:
        # The usual choice counts, so that a rare random one does not decide a verdict.
        choices = [plain(policy(observation)) for _ in range(5)]
        for choice in choices:
            if choice not in (0, 1, 2, 3):
                return {"rule": "action", "got": f"policy({observation}) gave {shown(choice)}"}
        actions.append(int(Counter(choices).most_common(1)[0][0]))
    return {"actions": actions, "steps": env.steps_taken}


class Rules(Case):
    """A short run, which must keep the rules but need not learn."""

    EXPECTED = {
        "reset": "a reset before each episode",
        "budget": "no new episode once the steps are used up",
        "action": "an action: 0, 1, 2 or 3",
        "policy": "a function that takes an observation",
    }

    def __init__(self, budget: int, rng: np.random.Generator) -> None:
        self.budget, self.seed = budget, int(rng.integers(2**31))

    def describe(self, name: str) -> str:
        return f"{name}(Warehouse({self.seed}, {self.budget}), {self.budget}, rng)"

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        seen["runs"] = [_trained(piece, self.seed, self.budget)]

    def expect(self, answer: Piece) -> Behaviour:
        return {}

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        for run in seen["runs"]:
            if "rule" in run:
                slip = "no-return" if run["got"] == "None" else None
                return Mismatch(self.EXPECTED[run["rule"]], run["got"], slip)
        return None


class Deliveries(Rules):
    """Full runs in one new warehouse after another, until the verdict is certain."""

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__(BUDGET, rng)

    @cached_property
    def plans(self) -> list[FloorPlan]:
        return [FloorPlan(self.seed + number) for number in range(TRIES)]

    def describe(self, name: str) -> str:
        return f"{name}(Warehouse(seed, {BUDGET}), {BUDGET}, rng), for seeds from {self.seed}"

    def observe(self, piece: Piece, seen: Behaviour) -> None:
        runs = seen["runs"] = []
        good = 0
        while good < NEEDED and len(runs) - good <= TRIES - NEEDED:
            runs.append(_trained(piece, self.seed + len(runs), BUDGET))
            if "rule" in runs[-1]:
                return
            good += _share(self.plans[len(runs) - 1], runs[-1]) >= GOOD_SHARE

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
        if broken := super().compare(seen, right):
            return broken
        shares = list(map(_share, self.plans, seen["runs"]))
        if sum(share >= GOOD_SHARE for share in shares) >= NEEDED:
            return None
        return Mismatch(
            f"deliveries from at least {GOOD_SHARE:.0%} of the starts, in {NEEDED} warehouses",
            f"deliveries from {', '.join(f'{share:.0%}' for share in shares)} of the starts",
        )


def _share(plan: FloorPlan, run: Behaviour) -> float:
    return plan.share_delivered(dict(zip(OBSERVATIONS, run["actions"])).__getitem__)
