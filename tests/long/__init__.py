"""Runs that take too long for CI. docs/benchmarks.md has their commands and results."""
