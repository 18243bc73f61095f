"""Which of a site's documents are no content pages: duplicates, indexes and utilities."""
