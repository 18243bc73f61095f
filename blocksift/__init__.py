"""The main content of web pages, found by rendered layout and by what a site repeats."""
