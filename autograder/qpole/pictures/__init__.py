"""The lessons' figures and films. Each function draws one, from the student's own data."""

from qpole.pictures.cartpole import (
    bins_over_data,
    cartpole_diagram,
    policy_maps,
    row_visits,
    values_by_experience,
)
from qpole.pictures.charts import bands, histograms, intervals, lines
from qpole.pictures.comparisons import differences
from qpole.pictures.diagrams import agent_loop, backup_diagrams, values_and_arrows
from qpole.pictures.films import film
from qpole.pictures.grids import value_grids
from qpole.pictures.methods import parts_and_signs, target_backups, transitions
from qpole.pictures.sliders import explorer
from qpole.pictures.training import live_curve, patient_charts
from qpole.pictures.worlds import cliff_routes, cliff_values, gamble_diagram

__all__ = [
    "agent_loop",
    "backup_diagrams",
    "bands",
    "bins_over_data",
    "cartpole_diagram",
    "cliff_routes",
    "cliff_values",
    "differences",
    "explorer",
    "film",
    "gamble_diagram",
    "histograms",
    "intervals",
    "lines",
    "live_curve",
    "parts_and_signs",
    "patient_charts",
    "policy_maps",
    "row_visits",
    "target_backups",
    "transitions",
    "value_grids",
    "values_and_arrows",
    "values_by_experience",
]
