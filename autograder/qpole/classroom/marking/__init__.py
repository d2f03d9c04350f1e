"""Marking written answers by question: the page that markers get, and the marks that come back."""
