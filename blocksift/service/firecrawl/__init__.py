"""Firecrawl's v2 API, written from its documentation and from what its clients send."""
