"""Writes a page's kept nodes as a document's tree, and that tree as Markdown, HTML and chunks."""
