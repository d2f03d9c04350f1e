"""General charts. `alt` describes the figure to someone who cannot see it."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from qpole.pictures.canvas import GREY, canvas, line_styles, show

FEW = 16  # a line with no more points than this has a dot at each


def lines(
    series: Mapping[str, Any],
    x_label: str,
    y_label: str,
    alt: str,
    x: Sequence[float] | None = None,
    levels: Sequence[float] = (),
    **axis: Any,
) -> None:
    """One line per series, against `x` or 0, 1, 2, ... `levels` are thin horizontal guides."""
    figure, axes = canvas()
    _draw_levels(axes, levels)
    for (name, values), style in zip(series.items(), line_styles()):
        _draw_line(axes, x, values, label=name, **style)
    _label(axes, x, xlabel=x_label, ylabel=y_label, **axis)
    figure.legend(loc="outside right upper", frameon=False)
    show(figure, alt)


def bands(
    groups: Mapping[str, Any],
    x_label: str,
    y_label: str,
    alt: str,
    x: Sequence[float] | None = None,
    levels: Sequence[float] = (),
    middle: str = "mean",
    **axis: Any,
) -> None:
    """A line and a band per group. A group is a list of curves of one length, one for each seed.

    With `middle="mean"` the band is a 95% confidence interval: how well we know the mean.
    With `middle="median"` it holds the middle half of the seeds: how much single runs differ.
    The figure says which, and how many seeds. The other arguments are those of `lines`.
    """
    summary, meaning = _BANDS[middle]
    figure, axes = canvas(size=(7.5, 3.4))
    _draw_levels(axes, levels)
    for (name, curves), style in zip(groups.items(), line_styles()):
        low, centre, high = summary(np.asarray(curves, dtype=float))
        positions = _draw_line(axes, x, centre, label=name, **style)
        axes.fill_between(positions, low, high, color=style["color"], alpha=0.2, linewidth=0)
    counts = " or ".join(map(str, sorted({len(curves) for curves in groups.values()})))
    caption = f"Line: the {middle} of {counts} seeds. Band: {meaning}."
    axes.set_title(caption, size=9, color=GREY, loc="left")
    _label(axes, x, xlabel=x_label, ylabel=y_label, **axis)
    figure.legend(loc="outside right upper", frameon=False)
    show(figure, f"{alt} {caption}")


def mean_with_interval(curves: np.ndarray) -> np.ndarray:
    """Rows low, mean and high: Student's 95% interval for the mean of each column."""
    freedom = len(curves) - 1
    if freedom < 1:
        raise ValueError("A band needs the curves of at least two seeds.")
    # Beyond the table, a series in 1 / freedom is within 1% of Student's t.
    t = _STUDENTS_T.get(freedom, 1.96 + 2.37 / freedom + 2.82 / freedom**2)
    mean, margin = curves.mean(axis=0), t * curves.std(axis=0, ddof=1) / np.sqrt(len(curves))
    return np.array([mean - margin, mean, mean + margin])


def median_with_quartiles(curves: np.ndarray) -> np.ndarray:
    """Rows low, median and high: the quartiles of each column."""
    return np.percentile(curves, [25, 50, 75], axis=0)


_STUDENTS_T = {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78}
_BANDS = {
    "mean": (mean_with_interval, "its 95% confidence interval"),
    "median": (median_with_quartiles, "the middle half of the seeds"),
}


def _draw_levels(axes: Any, levels: Sequence[float]) -> None:
    for level in levels:
        axes.axhline(level, color=GREY, linewidth=1.2, linestyle=":")


def _draw_line(axes: Any, x: Sequence[float] | None, values: Any, **style: Any) -> Sequence[float]:
    """Draw `values`, with dots if they are few, and return their positions."""
    positions = range(len(values)) if x is None else x
    axes.plot(positions, values, marker="o" if len(values) <= FEW else "", markersize=4, **style)
    return positions


def _label(axes: Any, x: Sequence[float] | None, **axis: Any) -> None:
    axes.set(**axis)
    whole = x is None or all(isinstance(one, Integral) for one in x)
    if axes.get_xscale() == "linear" and whole and "xticks" not in axis:
        axes.locator_params("x", integer=True)
    if axes.get_xscale() == "log" and x is not None and len(x) <= FEW and "xticks" not in axis:
        axes.set_xticks(x, [f"{one:,g}" for one in x])
        axes.set_xticks([], minor=True)
    if axes.get_yscale() == "log":  # plain numbers, where Matplotlib writes a few powers of ten
        axes.yaxis.get_major_locator().set_params(subs=(1, 3))
        axes.yaxis.set(major_formatter="{x:,g}", minor_formatter="")


def draw_histograms(axes: Any, groups: Mapping[str, Any], edges: Any) -> None:
    for (name, values), style in zip(groups.items(), line_styles()):
        counts, _ = np.histogram(values, edges)
        axes.stairs(counts, edges, fill=True, color=style["color"], alpha=0.25)
        axes.stairs(counts, edges, linewidth=1.5, label=name, **style)
    axes.legend(frameon=False)


def histograms(groups: Mapping[str, Any], x_label: str, y_label: str, alt: str) -> None:
    """Each group's distribution, over the same bars."""
    figure, axes = canvas()
    everything = np.concatenate([np.asarray(values, dtype=float) for values in groups.values()])
    width = max(1, round(np.ptp(everything) / 35))  # whole numbers fall evenly into whole bars
    draw_histograms(
        axes, groups, np.arange(everything.min() - 0.5, everything.max() + width, width)
    )
    axes.set(xlabel=x_label, ylabel=y_label)
    show(figure, alt)
