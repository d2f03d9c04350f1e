"""Marking a saved notebook: find the answers in it, run them in another process, judge them here."""
