"""The scripts that run in a page: `hooks/` watches it from within, `inject/` waits for it, and `walk/` reads it."""
