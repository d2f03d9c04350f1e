"""The pages that people read: feedback, and the report."""
