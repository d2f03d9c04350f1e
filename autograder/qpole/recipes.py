"""Recipes worth naming. Lesson 10's solution explains this one."""

from qpole.recipe import Recipe

BEST = Recipe(
    num_bins=(1, 1, 2, 3),  # ignore the cart; leaning left or right; swinging left, slowly, right
    initial_values=(0.0, 0.0),  # no noise to unlearn
    epsilon_start=0.0,  # a fall is punished, and that alone makes it try the other action
    mirror=True,  # every step teaches two rows
)
