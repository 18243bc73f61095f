"""The crawl on a Ray cluster. Only `runtime` imports Ray."""
