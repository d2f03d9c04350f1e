"""Working with nbgrader's own commands and buttons."""
