"""Writing final scores out, as a plain CSV or for an LMS."""
