"""The scripts that run in a page: `inject/` waits for its content, and `walk/` reads it."""
