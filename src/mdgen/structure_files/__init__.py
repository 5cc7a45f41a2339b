"""Other programs' structure and trajectory files."""
