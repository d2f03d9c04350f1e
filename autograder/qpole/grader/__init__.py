"""Marking a saved notebook: run it in a worker process, and judge its answers outside it."""
