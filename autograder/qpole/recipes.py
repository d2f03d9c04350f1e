"""Recipes worth naming. Lesson 10's solution explains this one."""

from qpole.recipe import Recipe

BEST = Recipe(
    num_bins=(1, 1, 2, 3),  # ignore the cart; lean left or right; swing left, hardly, or right
    ranges=((-2.4, 2.4), (-3.0, 3.0), (-0.5, 0.5), (-0.6, 0.6)),
    initial_values=(0.0, 0.0),  # no noise to unlearn
    epsilon_start=0.0,  # a fall is punished, and that alone makes it try the other action
    eta=0.3,
    mirror=True,  # every step teaches two rows
)
