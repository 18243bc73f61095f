"""A page's links: what they are, and which must not be followed."""
