"""A page's links: what they are, which of them lead to the same page, and which must not be followed."""
