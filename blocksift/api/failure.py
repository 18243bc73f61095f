"""The error for a page that gave no document."""

from blocks.errors import BlocksiftError
from blocks.stages import Outcome, Status


class PageFailure(BlocksiftError):
    """A page that gave no document. `extract` raises it, and `extract_many` yields it."""

    def __init__(self, url: str, status: Status, error: str | None = None, http_status: int | None = None) -> None:
        super().__init__(url, status, error, http_status)
        self.url, self.status, self.error, self.http_status = url, status, error, http_status

    def __str__(self) -> str:
        return f"{self.url}: {self.status}" + (f" ({self.error})" if self.error else "")


def failure_of(outcome: Outcome) -> PageFailure:
    return PageFailure(outcome.capture.url, outcome.status, outcome.error, outcome.capture.http_status)
