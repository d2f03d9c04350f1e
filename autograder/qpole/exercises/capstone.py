"""Lesson 10: cases and hints."""

from dataclasses import fields
from math import prod
from typing import Any

from qpole import reference
from qpole.checks.cases import Behaviour, Case, Mismatch
from qpole.checks.exercise import PUBLIC_SEED, Evidence, Exercise, Mistake
from qpole.recipe import Recipe

FIXED = ("max_steps", "max_episodes", "success_steps", "streak_goal")
MAX_ROWS = 100_000


class _Rules(Case):
    def describe(self, name: str) -> str:
        return name

    def observe(self, piece: Any, seen: Behaviour) -> None:
        if piece is None:
            raise NotImplementedError
        seen["type"] = type(piece).__name__
        if isinstance(piece, Recipe):
            seen["recipe"] = {field.name: getattr(piece, field.name) for field in fields(Recipe)}

    def compare(self, seen: Behaviour, right: Behaviour) -> Mismatch | None:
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


def _score(seen: Behaviour, seed: int) -> tuple[float, str]:
    from qpole.experiments.score_card import score_card

    return score_card(Recipe(**seen["recipe"]), seed, None if seed == PUBLIC_SEED else PUBLIC_SEED)


def _changes_the_task(evidence: Evidence) -> bool:
    recipes = [seen["recipe"] for _, seen in evidence if "recipe" in seen]
    return any(recipe[name] != getattr(Recipe, name) for recipe in recipes for name in FIXED)


MY_RECIPE = Exercise(
    reference.my_recipe,
    lambda rng: [_Rules()],
    id="my_recipe",
    origin="qpole.recipes.BEST",
    mistakes=[
        Mistake(
            "changes-the-task",
            "This changes the task or the stop rule. A recipe may change only how the agent "
            "learns. Start from `Recipe()`: even `Recipe.book()` changes `success_steps`.",
            [Recipe(streak_goal=1)],
            recognised_by=_changes_the_task,
        ),
    ],
    score=_score,
    hints=(
        "How many numbers does the agent have to learn, and how many does it really need?",
        "A small table fills quickly. The pole falls long before the cart reaches the end of the "
        "track, and one bin makes the agent ignore a variable. The task is also symmetric.",
        "Ignore the cart, keep an edge at angle zero, and see how few bins the pole needs. "
        "Then try mirroring, a table of zeros and less exploration, one at a time.",
    ),
)
