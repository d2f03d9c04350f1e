"""Each lesson's ungraded questions: predictions, and sums to work by hand."""
