"""Writes a page's kept nodes as a document: text, Markdown and HTML."""
