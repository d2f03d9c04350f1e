"""Lesson 09: known mistakes."""

import numpy as np

from qpole.exercises.debugging import CHANGED_ROWS


@CHANGED_ROWS.mistake
def counts_cells(before, after):
    """This counts cells. A row in which two cells changed is still one row."""
    return int((before != after).sum())


@CHANGED_ROWS.mistake
def counts_columns(before, after):
    """This counts columns. To get one answer per row, reduce across the actions."""
    return int((before != after).any(axis=0).sum())


@CHANGED_ROWS.mistake
def needs_every_cell(before, after):
    """A row counts here only if all of its cells changed. One is enough."""
    return int((before != after).all(axis=1).sum())


@CHANGED_ROWS.mistake
def changes_cancel(before, after):
    """A rise in one cell and a fall in another cancel out here. Compare cell by cell."""
    return int(((after - before).sum(axis=1) != 0).sum())


@changes_cancel.also
def _(before, after):
    return int((after.sum(axis=1) != before.sum(axis=1)).sum())


@CHANGED_ROWS.mistake
def small_changes_missed(before, after):
    """Very small changes are missed. Any difference at all shows that training was there."""
    return int((~np.isclose(before, after)).any(axis=1).sum())
