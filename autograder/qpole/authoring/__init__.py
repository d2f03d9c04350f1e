"""Making notebooks and handouts from what an author writes, and proving their checks."""
