"""Marking a saved notebook: find its answers, run them in another process, judge them here."""
