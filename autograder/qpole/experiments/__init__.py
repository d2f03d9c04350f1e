"""Many training runs at once, and the small worlds that lessons experiment in."""
