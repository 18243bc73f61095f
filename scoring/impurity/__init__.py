"""Learns what a site repeats inside its content."""
