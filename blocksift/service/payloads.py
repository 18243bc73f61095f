"""The bodies of /extract. Requests are checked against these records, and the OpenAPI description is made from them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from blocks.errors import BlocksiftError
from blocks.selectors import compile_selector
from blocksift.service.error_body import ServiceError
from blocksift.service.shared_extractor import Order
from render.options import Steps

MAX_URLS = 50
MAX_SELECTORS = 20
MAX_NAME_CHARACTERS = 500
MIN_CHUNK_CHARACTERS = 100
SELECTOR_FIELDS = ("keep", "drop", "click", "wait_for")

Format = Literal["json", "markdown", "text", "html"]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_CHARACTERS)]
Selectors = Name | Annotated[list[Name], Meta(max_length=MAX_SELECTORS)]
Urls = Annotated[list[str], Meta(min_length=1, max_length=MAX_URLS)]
Seconds = Annotated[float, Meta(gt=0)]
ChunkSize = Annotated[int, Meta(ge=MIN_CHUNK_CHARACTERS)]


class Query(Struct, frozen=True, forbid_unknown_fields=True):
    """What can be said in a query string."""

    url: Annotated[str | None, Meta(description="The page; with HTML, the address that it came from.")] = None
    format: Annotated[Format | None, Meta(description="Overrides the Accept header.")] = None
    keep: Annotated[Selectors, Meta(description="CSS selectors for what is always kept.")] = []
    drop: Annotated[Selectors, Meta(description="CSS selectors for what is always dropped.")] = []
    click: Annotated[Selectors, Meta(description="CSS selectors for what is pressed.")] = []
    wait_for: Annotated[Selectors, Meta(description="CSS selectors for what is waited for.")] = []
    timeout: Annotated[Seconds | None, Meta(description="Seconds, up to the operator's limit.")] = None
    chunk_size: Annotated[ChunkSize | None, Meta(description="Adds `chunks` of up to this many characters.")] = None
    site: Annotated[Name | None, Meta(description="The site whose impurities apply, if not the page's own.")] = None


class ExtractRequest(Query, frozen=True, forbid_unknown_fields=True):
    """Give `url`, `urls` or `html`."""

    urls: Annotated[Urls | None, Meta(description="Several pages, answered as `results` in this order.")] = None
    html: Annotated[str | None, Meta(description="A page to be read with no network.")] = None


def read_request(query: Sequence[tuple[str, str]], json: bytes | None = None) -> ExtractRequest:
    """Combines a query string with a JSON body, whose fields win."""
    fields: dict[str, object] = dict(query)
    fields |= {name: [value for key, value in query if key == name] for name in SELECTOR_FIELDS}
    with as_invalid_request():
        fields = msgspec.structs.asdict(msgspec.convert(fields, Query, strict=False))
        if json is not None:
            fields |= msgspec.json.decode(json, type=dict[str, object])
        return msgspec.convert(fields, ExtractRequest)


def order_of(request: ExtractRequest, raw_html: str | bytes | None = None) -> Order:
    html = request.html if raw_html is None else raw_html
    if request.urls and (request.url is not None or html is not None):
        raise ServiceError("invalid_request", "urls comes without url or html")
    urls = request.urls or ([] if request.url is None else [request.url])
    if not urls and html is None:
        raise ServiceError("invalid_request", "give url, urls or html")
    if request.format not in (None, "json") and (request.urls or request.chunk_size):
        raise ServiceError("invalid_request", "urls and chunk_size are answered only as JSON: leave out format")
    given = (getattr(request, name) for name in SELECTOR_FIELDS)
    keep, drop, click, wait_for = ((each,) if isinstance(each, str) else tuple(each) for each in given)
    with as_invalid_request():
        for selector in (*keep, *drop, *click, *wait_for):
            compile_selector(selector)
    return Order(urls, html, keep, drop, request.site, request.timeout, Steps(click, wait_for))


@contextmanager
def as_invalid_request() -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, BlocksiftError, UnicodeError) as error:
        raise ServiceError("invalid_request", str(error)) from error
    except RecursionError as error:
        raise ServiceError("invalid_request", "the request is nested too deeply") from error
