"""The lessons' figures and films. Each function draws one, from the student's own data."""

from qpole.display import with_progress
from qpole.pictures.approximation import heat_maps, network_diagram, tilings
from qpole.pictures.cartpole import (
    bins_over_data,
    cartpole_diagram,
    policy_maps,
    row_visits,
    values_by_experience,
)
from qpole.pictures.charts import bands, histograms, lines
from qpole.pictures.comparisons import differences, intervals, seed_dots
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
    "heat_maps",
    "histograms",
    "intervals",
    "lines",
    "live_curve",
    "network_diagram",
    "parts_and_signs",
    "patient_charts",
    "policy_maps",
    "row_visits",
    "seed_dots",
    "target_backups",
    "tilings",
    "transitions",
    "value_grids",
    "values_and_arrows",
    "values_by_experience",
    "with_progress",
]
