"""The check engine. It is given exercises, and knows nothing of what they teach."""

from qpole.checks.cases import Call, Case, Mismatch, TableUpdate, draw
from qpole.checks.exercise import Exercise

__all__ = ["Call", "Case", "Exercise", "Mismatch", "TableUpdate", "draw"]
