"""Cuts a snapshot into nodes: paragraphs, headings, list items, images, tables, code and formulas."""
