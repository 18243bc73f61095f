"""Parquet, JSON Lines and Markdown files."""
