"""Writes the service's HTTP answers."""

import re
from collections.abc import Mapping
from string import punctuation
from typing import Any
from urllib.parse import quote

import msgspec
from starlette.responses import Response

from blocks.stages import Document
from blocksift.api.document_text import formatted, json_fields
from blocksift.service.error_body import ServiceError
from blocksift.service.payloads import ExtractRequest, Format

MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "markdown": "text/markdown",
    "text": "text/plain",
    "html": "text/html",
}
INCOMPLETE_HEADER = "Blocksift-Incomplete"
MAX_HEADER_CHARACTERS = 500
# No cache on the way may keep one caller's page, and no browser may run it as the service's own.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "X-Content-Type-Options": "nosniff",
}
_ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
FIRECRAWL_PATHS = ("/v0/", "/v1/", "/v2/")
_FIRECRAWL_CODES = {502: 500, 504: 408}  # its clients ask again after a 502, which the site would feel
_BY_ACCEPT: tuple[Format, ...] = ("json", "markdown", "text")  # not HTML, which a browser asks for whatever it opens
_QUALITY = re.compile(r"\bq=([01](?:\.\d*)?)")


def json_response(content: object, code: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), code, {**_HEADERS, **(headers or {})}, MEDIA_TYPES["json"])


def error_response(error: ServiceError, headers: Mapping[str, str] | None = None) -> Response:
    return json_response(error.failure, error.http_code, headers or _ERROR_HEADERS.get(error.http_code))


def refusal_for(path: str, error: ServiceError, headers: Mapping[str, str] | None = None) -> Response:
    """An error in the form that the callers of this path expect."""
    if not path.startswith(FIRECRAWL_PATHS):
        return error_response(error, headers)
    problem, code = error.failure.error, _FIRECRAWL_CODES.get(error.http_code, error.http_code)
    body = {"success": False, "code": problem.status.upper(), "error": problem.message}
    return json_response(body, code, headers or _ERROR_HEADERS.get(code))


def extract_response(request: ExtractRequest, accept: str, results: list[Document | ServiceError]) -> Response:
    if request.urls:
        return json_response({"results": [_as_json(result, request.chunk_size) for result in results]})
    [result] = results
    if isinstance(result, ServiceError):
        return error_response(result)
    headers = {}
    if result.incomplete:
        headers[INCOMPLETE_HEADER] = quote(result.incomplete[:MAX_HEADER_CHARACTERS], safe=f" {punctuation}")
    form = request.format or accepted_format(accept)
    if form == "json" or request.chunk_size:
        return json_response(_as_json(result, request.chunk_size), headers=headers)
    return Response(formatted(result, form).rstrip("\n") + "\n", 200, _HEADERS | headers, MEDIA_TYPES[form])


def accepted_format(accept: str) -> Format:
    """The format with the highest quality, and among equals the first. JSON if the header names none of ours."""
    qualities: dict[Format, float] = {}
    for entry in accept.lower().split(","):
        media_type, _, parameters = entry.partition(";")
        quality = float(found[1]) if (found := _QUALITY.search(parameters)) else 1
        qualities |= {form: quality for form in _BY_ACCEPT if quality and MEDIA_TYPES[form] == media_type.strip()}
    return max(qualities, key=qualities.__getitem__, default="json")


def _as_json(result: Document | ServiceError, chunk_size: int | None) -> Any:
    if isinstance(result, ServiceError):
        return result.failure
    return json_fields(result) | ({"chunks": result.chunks(chunk_size)} if chunk_size else {})
