"""A dataset that many machines write, with its `.work/` folder."""
