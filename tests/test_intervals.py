"""Intervals for shares and differences, and the score card that is made from them."""

import numpy as np
import pytest

from qpole.errors import UserError
from qpole.experiments.intervals import Interval, difference, percent_interval
from qpole.experiments.score_card import card_for, measure
from qpole.recipes import BEST


def percent(count, n):
    return percent_interval(np.arange(n) < count)


def test_a_shares_interval_is_wilsons():
    assert percent(50, 100) == pytest.approx((50, 40.38, 59.62), abs=0.01)
    assert percent(0, 10) == pytest.approx((0, 0, 27.75), abs=0.01)
    assert all(percent(n, n).high == 100 and percent(0, n).low == 0 for n in range(1, 700))


def test_margins_add_in_squares_on_each_side():
    assert difference((162, 154, 170), (150, 144, 156)) == (12, 2, 22)
    assert difference((10, 7, 15), (0, -12, 4)) == (10, 5, 23)
    assert f"{Interval(1.26, 0, 2):.1f}; {Interval(1.26, 0, 2)}" == "1.3 (0.0 to 2.0); 1 (0 to 2)"


def test_the_interval_on_a_difference_holds_the_truth_95_times_in_100():
    counts = np.random.default_rng(0).binomial(300, (0.8, 0.7), (3000, 2))
    held = [difference(percent(a, 300), percent(b, 300)).includes(10) for a, b in counts]
    assert np.mean(held) == pytest.approx(0.95, abs=0.012)


@pytest.mark.parametrize(
    ("speed", "steady", "met", "near"),
    [
        ((16, 15, 16), 600, 10, ["16 episodes"]),
        ((17, 16, 18), 600, 9, ["16 episodes"]),
        ((15, 14, 15), 600, 10, []),
        ((13, 13, 13), 582, 10, ["97%"]),  # exactly 97%
        ((121, 110, 130), 330, 2, ["120 episodes", "55%"]),
    ],
)
def test_the_card_warns_of_each_threshold_in_an_interval(speed, steady, met, near):
    credit, card = card_for(Interval(*speed), percent(steady, 600))
    warned = [line.split("includes ")[1].split(":")[0] for line in card.split("\n")[6:]]
    assert (credit, warned) == (met / 10, near)


@pytest.mark.parametrize(
    ("own", "graded", "met"),
    [
        ((16, 583), ((17, 16, 18), 578), 10),  # both just missed, by chance
        ((16, 583), ((18, 17, 19), 560), 8),  # both clearly missed
        ((17, 578), ((17, 16, 18), 578), 8),  # neither card met them
        ((17, 578), ((16, 16, 17), 583), 10),
    ],
)
def test_chance_alone_does_not_take_a_threshold_from_a_student(own, graded, met):
    seen = Interval(own[0], own[0] - 1, own[0] + 1), percent(own[1], 600)
    credit, card = card_for(Interval(*graded[0]), percent(graded[1], 600), seen)
    assert credit == met / 10 and card.count("[x]") == met


def test_too_few_seeds_are_refused_in_words():
    with pytest.raises(UserError, match="at least 8 seeds, and this has 5"):
        measure(BEST, range(5))
    speed, steady = measure(BEST, range(8))
    assert speed.includes(13) and steady.estimate == 100
