"""Experiments with the reference: many training runs at once, and other tasks."""
