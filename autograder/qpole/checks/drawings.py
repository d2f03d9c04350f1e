"""Small pictures of an answer beside the expected one.

They are HTML in the page's own text colour, so they suit any theme and cost no plotting library.
"""

import math

import numpy as np

PLAIN = "padding:2px 10px"
BOXED = f"{PLAIN};outline:2px solid #d55e00;outline-offset:-2px;font-weight:bold"
MAX_ROWS = 8


def table_pair(before: np.ndarray, theirs: np.ndarray, ours: np.ndarray, row_name: str) -> str:
    """Both tables after an update, with each changed cell boxed."""
    moved = ~np.isclose(theirs, before) | ~np.isclose(ours, before)
    rows = range(len(before)) if len(before) <= MAX_ROWS else np.flatnonzero(moved.any(axis=1))

    def table(title: str, after: np.ndarray) -> str:
        head = "".join(f"<th>action {action}</th>" for action in range(before.shape[1]))
        body = "".join(
            f"<tr><th>{row_name} {row}</th>"
            + "".join(
                f'<td style="{PLAIN if math.isclose(old, new) else BOXED}">{new:.4g}</td>'
                for old, new in zip(before[row], after[row])
            )
            + "</tr>"
            for row in rows[:MAX_ROWS]
        )
        style = "display:inline-table;margin:0 2em 0.5em 0"
        return f'<table style="{style}"><tr><th>{title}</th>{head}</tr>{body}</table>'

    pair = table("Yours", theirs) + table("Expected", ours)
    return f"<div>{pair}<div>A box marks a cell that changed.</div></div>"


def edges_pair(low: float, high: float, theirs: list[float], ours: list[float]) -> str:
    """Both sets of edges as ticks on the range from `low` to `high`."""
    theirs = [edge for edge in theirs[:40] if math.isfinite(edge)]
    left, right = min([low, *theirs]), max([high, *theirs])

    def x(value: float) -> float:
        return round(110 + 400 * (value - left) / (right - left), 1)

    def line(title: str, edges: list[float], y: int) -> str:
        ticks = "".join(
            f'<path d="M{x(edge)} {y - 10}v20" stroke="currentColor" stroke-width="2"/>'
            f'<text x="{x(edge)}" y="{y + 24}" text-anchor="middle">{edge:.3g}</text>'
            for edge in edges
        )
        span = f'<path d="M{x(low)} {y}H{x(high)}" stroke="#56b4e9" stroke-width="8"/>'
        return f'<text x="0" y="{y + 4}">{title}</text>{span}{ticks}'

    return (
        '<svg viewBox="0 0 540 100" width="540" style="max-width:100%" role="img" '
        'fill="currentColor" font-size="13" '
        f'aria-label="Your edges above the expected ones, on the range {low:g} to {high:g}">'
        f"{line('Yours', theirs, 14)}{line('Expected', ours, 66)}</svg>"
    )
