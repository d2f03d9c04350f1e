"""nbgrader's gradebook, what qpole keeps in it, and the scores that follow."""
