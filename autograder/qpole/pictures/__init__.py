"""The lessons' figures and films. Each function draws one, from the student's own data."""

from qpole.pictures.cartpole import bins_over_data, cartpole_diagram, policy_maps, row_visits
from qpole.pictures.charts import bands, histograms, intervals, lines
from qpole.pictures.films import film
from qpole.pictures.grids import value_grids
from qpole.pictures.sliders import explorer
from qpole.pictures.training import live_curve, patient_charts
from qpole.pictures.worlds import cliff_routes

__all__ = [
    "bands",
    "bins_over_data",
    "cartpole_diagram",
    "cliff_routes",
    "explorer",
    "film",
    "histograms",
    "intervals",
    "lines",
    "live_curve",
    "patient_charts",
    "policy_maps",
    "row_visits",
    "value_grids",
]
