"""The check engine: a probe runs a piece and returns plain data, and a judge reads that data."""
