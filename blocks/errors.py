"""The one exception for failures that a user can act on."""


class BlocksiftError(Exception):
    """An expected failure. Its message is one line that names the cause and, where there is one, the remedy."""
