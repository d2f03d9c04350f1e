"""The instructor's side: an nbgrader course, from the LMS's zip to its grade sheet."""
