"""A run as a Ray job, which brings docmt's code with it and outlives the terminal."""
