"""Reads PDF, Office and EPUB files, each in a process of its own. It is to a file what the browser is to a page."""
