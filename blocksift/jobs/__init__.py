"""One crawl, run here or on Ray: frontier, page pass, site pass and export."""
