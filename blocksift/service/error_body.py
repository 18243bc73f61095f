"""Why a request or a page got no document, in the one form that every answer of the service uses."""

from typing import Literal

from msgspec import Struct

from blocks.stages import Status
from blocksift.api.failure import PageFailure

RequestStatus = Literal[
    "invalid_request", "unauthorized", "forbidden", "not_found", "method_not_allowed", "request_timeout",
    "request_too_large", "unsupported_encoding", "busy", "internal_error", "unavailable",
]  # fmt: skip

# A page's own HTTP status is never passed on: its 404 or 401 would be taken for the service's.
HTTP_CODES: dict[Status | RequestStatus, int] = {
    "invalid_request": 400,
    "invalid_url": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "refused": 403,
    "robots": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "request_timeout": 408,
    "request_too_large": 413,
    "unsupported_encoding": 415,
    "broken": 422,
    "empty": 422,
    "encrypted": 422,
    "not_html": 422,
    "scanned": 422,
    "too_large": 422,
    "busy": 429,
    "internal_error": 500,
    "blocked": 502,
    "crashed": 502,
    "gone": 502,
    "http_error": 502,
    "network_error": 502,
    "unavailable": 503,
    "timeout": 504,
}


class Problem(Struct, frozen=True):
    """What went wrong. `url` is the page's, and `http_status` is what its site answered."""

    status: Status | RequestStatus
    message: str
    url: str | None = None
    http_status: int | None = None


class Failure(Struct, frozen=True):
    """Stands in place of a document."""

    error: Problem


class ServiceError(Exception):
    def __init__(
        self, status: Status | RequestStatus, message: str, url: str | None = None, http_status: int | None = None
    ) -> None:
        super().__init__(f"{status}: {message}")
        self.failure = Failure(Problem(status, message, url, http_status))
        self.http_code = HTTP_CODES.get(status, HTTP_CODES["http_error"])


def page_error(page: PageFailure) -> ServiceError:
    return ServiceError(page.status, page.error or f"the page is {page.status}", page.url, page.http_status)
