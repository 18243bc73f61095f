"""One page, from capture to document."""
