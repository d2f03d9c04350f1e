"""The figures' own arithmetic."""

import numpy as np
import pytest

from qpole import pictures
from qpole.pictures import charts
from qpole.pictures.charts import mean_with_interval, median_with_quartiles


@pytest.mark.parametrize("seeds", [2, 3, 5, 6, 10, 100])
def test_the_band_of_a_mean_holds_the_truth_95_times_in_100(seeds):
    low, _, high = mean_with_interval(np.random.default_rng(0).normal(3, 2, (seeds, 20_000)))
    assert np.mean((low < 3) & (high > 3)) == pytest.approx(0.95, abs=0.006)


def test_the_band_of_a_median_holds_the_middle_half():
    assert median_with_quartiles(np.array([[0], [1], [2], [3], [99]])).tolist() == [[1], [2], [3]]


def test_a_log_axis_has_plain_numbers_at_the_points(monkeypatch):
    shown = []
    monkeypatch.setattr(charts, "show", lambda figure, alt: shown.append(figure))
    pictures.lines({"a": [9, 90, 1500]}, "n", "y", "", x=[1, 4, 16_000], xscale="log", yscale="log")
    (axes,) = shown[0].axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1", "4", "16,000"]
    assert {"10", "30", "1,000"} <= {label.get_text() for label in axes.get_yticklabels()}


def test_any_number_of_routes_can_be_drawn(capsys):
    pictures.cliff_routes({f"seed {seed}": [36, 24] for seed in range(9)})
    assert capsys.readouterr().out.count("never arrives") == 9


def test_a_band_says_what_it_is(capsys):
    pictures.bands({"a": [[1, 2], [3, 4], [5, 9]]}, "x", "y", "Up.", np.arange(2), middle="median")
    assert "Up. Line: the median of 3 seeds. Band: the middle half" in capsys.readouterr().out
    with pytest.raises(ValueError, match="two seeds"):
        pictures.bands({"a": [[1, 2]]}, "x", "y", "Up.")
