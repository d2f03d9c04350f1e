"""Lesson 10."""

from dataclasses import fields
from math import prod
from typing import Any

from qpole.checks.cases import Case, Mismatch, Seen
from qpole.checks.exercise import Exercise, Mistake
from qpole.recipe import Recipe

FIXED = ("max_steps", "max_episodes", "success_steps", "streak_goal")
MAX_ROWS = 100_000


class _Rules(Case):
    def describe(self, name: str) -> str:
        return name

    def observe(self, piece: Any, seen: Seen) -> None:
        if piece is None:
            raise NotImplementedError
        seen["type"] = type(piece).__name__
        if isinstance(piece, Recipe):
            seen["recipe"] = {field.name: getattr(piece, field.name) for field in fields(Recipe)}

    def compare(self, seen: Seen, right: Seen) -> Mismatch | None:
        if "recipe" not in seen:
            return Mismatch("a Recipe", f"a {seen['type']}")
        recipe = Recipe(**seen["recipe"])
        for name in FIXED:
            if getattr(recipe, name) != getattr(Recipe, name):
                return Mismatch(
                    f"{name}={getattr(Recipe, name)}", f"{name}={getattr(recipe, name)}"
                )
        if len(recipe.num_bins) != 4:
            return Mismatch("CartPole's 4 variables", f"{len(recipe.num_bins)} variables")
        if prod(recipe.num_bins) > MAX_ROWS:
            return Mismatch(f"at most {MAX_ROWS:,} rows", f"{prod(recipe.num_bins):,} rows")
        return None


def _score(seen: Seen, seed: int) -> tuple[float, str]:
    from qpole.experiments.score_card import score_card

    return score_card(Recipe(**seen["recipe"]), seed)


my_recipe = Exercise(
    "my_recipe",
    lambda rng: [_Rules()],
    origin="qpole.recipes.BEST",
    score=_score,
    hints=(
        "How many numbers does the agent have to learn, and how many does it really need?",
        "A small table fills quickly. The pole falls long before the cart reaches the end of the "
        "track, and one bin makes the agent ignore a variable. The task is also symmetric.",
        "Ignore the cart, keep an edge at angle zero, and see how few bins the pole can do "
        "with. Then try mirroring, a table of zeros and less exploration, one at a time.",
    ),
    mistakes=[
        Mistake(
            "changes-the-task",
            "This changes the task or the stop rule. A recipe may change only how the agent "
            "learns. Start from `Recipe()`: even `Recipe.book()` changes `success_steps`.",
            {"mirror=True": "streak_goal=1"},
            sign=lambda evidence: any(
                seen["recipe"][name] != getattr(Recipe, name)
                for _, seen in evidence
                if "recipe" in seen
                for name in FIXED
            ),
        ),
    ],
)
