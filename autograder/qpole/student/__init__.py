"""What a student calls: checks and hints in a notebook, and the commands around them."""
