"""Sends a job's progress to the log."""

from blocksift.messages import logger


class Logged:
    def note(self, message: str) -> None:
        logger.warning(message)

    def begin(self, phase: str, total: int) -> None:
        logger.info("%s: %d", phase, total)

    def advance(self) -> None:
        """A line for each page would drown the log."""

    def resize(self, total: int) -> None:
        """As above."""
