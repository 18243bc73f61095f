"""Trains the classifier of repeats."""
