"""Taking in rosters and submissions, and finding whose each is."""
