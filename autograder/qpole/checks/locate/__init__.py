"""Finding the line of a fault, by trying small edits on a copy of the student's code.

program.py reads and copies the code, if reach.py allows, and scope.py learns what its names hold.
pitfalls.py, expressions.py, calls.py, statements.py and transplants.py make edits, and proposals.py
ranks them. trials.py runs them under restraints.py, search.py chooses among them, and naming.py and
report.py word the result.
"""

from qpole.checks.locate.report import located

__all__ = ["located"]
