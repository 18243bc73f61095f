"""PDF, Office and EPUB files: from what a reader saw in one to its nodes."""
