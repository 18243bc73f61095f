"""The parts of the soak runs."""
