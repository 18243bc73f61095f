"""Trains the model from captured pages and their reference texts."""
