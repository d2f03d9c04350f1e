"""Every empirical claim in the lessons, with the experiment that could refute it."""
