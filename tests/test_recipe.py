import dataclasses

import numpy as np
import pytest

from qpole import Recipe


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("num_bins", (6, 6, 0, 6)),
        ("num_bins", (6, 6, 6)),
        ("num_bins", (6.5, 6, 6, 6)),
        ("num_bins", 6),
        ("num_bins", (1000,) * 4),
        ("ranges", ((1, -1),) * 4),
        ("ranges", (2.4, 3.0, 0.5, 2.0)),
        ("ranges", ((0, np.inf),) * 4),
        ("eta", 0),
        ("eta", 1.5),
        ("eta", "0.5"),
        ("gamma", float("nan")),
        ("gamma", -0.1),
        ("epsilon_start", 2),
        ("max_steps", 0),
        ("max_episodes", True),
        ("success_steps", 201),
        ("streak_goal", -1),
        ("initial_values", (1, 0)),
        ("epsilon_schedule", "cosine"),
        ("epsilon_halflife", 0),
        ("mirror", "no"),
    ],
)
def test_an_impossible_value_is_refused_by_name(field, value):
    with pytest.raises(ValueError, match=field):
        Recipe(**{field: value})


def test_a_recipe_is_frozen_and_the_same_whatever_it_was_made_from():
    recipe = Recipe(num_bins=np.array([6] * 4), ranges=[list(pair) for pair in Recipe().ranges])
    assert {recipe} == {Recipe()}
    with pytest.raises(dataclasses.FrozenInstanceError):
        recipe.eta = 0.1
