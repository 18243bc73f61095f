"""Values that a user names by example or by selector, read from every page of a template."""
