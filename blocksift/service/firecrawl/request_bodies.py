"""What Firecrawl's clients send. An option is applied, or cannot change the result, or is refused by its name."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from blocks.links.link import MAX_PAGES
from blocks.selectors import compile_selector
from blocksift.jobs.following.map_request import MAX_SEARCH_CHARACTERS, SitemapUse
from blocksift.service.error_body import ServiceError
from blocksift.service.payloads import Name, as_invalid_request
from render.options import Extras, Screenshot

MAX_TAGS = 100
MAX_PATTERNS = 100
MAX_DELAY_S = 60
MAX_MAP_LINKS = 100_000
MAX_VIEWPORT_PX = 3840
WAIT_SHARE = 0.7  # of a page's time, the most that `waitFor` may take

FORMATS = ("markdown", "html", "rawHtml", "links", "screenshot")
# Nothing is cached, blocked or billed, and a certificate that is not valid is an error that says so.
WITHOUT_EFFECT = {
    "auditMetadata", "blockAds", "deduplicateSimilarURLs", "fastMode", "ignoreCache", "integration", "maxAge", "origin",
    "skipTlsVerification", "storeInCache",
}  # fmt: skip
# These are accepted while they are switched off or empty.
LACKING = {
    "actions", "allowExternalLinks", "appendToId", "checkPromptInjection", "domainTools", "headers", "ignoreRobotsTxt",
    "location", "lockdown", "minAge", "mobile", "profile", "prompt", "redactPII", "robotsUserAgent", "threatProtection",
    "useMock", "webhook",
}  # fmt: skip
# n8n and LibreChat still send these. Each has its present name, and that option's values for false and true.
OLDER_SWITCHES: dict[str, tuple[str, tuple[object, object]]] = {
    "ignoreSitemap": ("sitemap", ("include", "skip")),
    "parsePDF": ("parsers", ([], ["pdf"])),
}

Positive = Annotated[int, Meta(ge=1, lt=2**53)]
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Tags = Annotated[tuple[Name, ...], Meta(max_length=MAX_TAGS)]
Patterns = Annotated[tuple[Annotated[str, Meta(max_length=500)], ...], Meta(max_length=MAX_PATTERNS)]


class _Body(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pass


Body = TypeVar("Body", bound=_Body)


class Viewport(_Body, frozen=True):
    width: Annotated[int, Meta(ge=1, le=MAX_VIEWPORT_PX)]
    height: Annotated[int, Meta(ge=1, le=MAX_VIEWPORT_PX)]


class FormatOption(_Body, frozen=True):
    type: str
    full_page: bool = False
    quality: Annotated[int, Meta(ge=1, le=100)] = Screenshot().quality
    viewport: Viewport | None = None

    def screenshot(self) -> Screenshot:
        size = (self.viewport.width, self.viewport.height) if self.viewport else None
        return Screenshot(self.full_page, self.quality, size)


class PdfParser(_Body, frozen=True):
    type: Literal["pdf"]
    mode: Literal["auto", "fast"] = "auto"


class ScrapeOptions(_Body, frozen=True, kw_only=True):
    formats: Annotated[tuple[str | FormatOption, ...], Meta(max_length=len(FORMATS) * 2)] = ()
    only_main_content: bool = True
    include_tags: Tags = ()
    exclude_tags: Tags = ()
    wait_for: Count = 0  # in milliseconds, like `timeout`
    timeout: Positive | None = None
    parsers: tuple[Literal["pdf"] | PdfParser, ...] = ("pdf",)
    proxy: Literal["auto", "basic"] = "auto"
    remove_base64_images: bool = True
    zero_data_retention: bool = False

    @property
    def timeout_s(self) -> float | None:
        return self.timeout and self.timeout / 1000

    @property
    def wants_only_text(self) -> bool:
        return not any(map(self.format, ("rawHtml", "links", "screenshot")))

    def format(self, name: str) -> FormatOption | None:
        asked = (FormatOption(each) if isinstance(each, str) else each for each in self.formats or ["markdown"])
        return next((each for each in asked if each.type == name), None)

    def extras(self, owner: str | None = None, reads_data: bool = True) -> Extras:
        picture = self.format("screenshot")
        screenshot = picture.screenshot() if picture else None
        return Extras(
            self.wait_for / 1000, bool(self.format("rawHtml")), screenshot, reads_data=reads_data, owner=owner
        )

    def check(self, timeout_s: float) -> None:
        if not self.remove_base64_images:
            raise unsupported("removeBase64Images: false")
        if self.wait_for / 1000 > timeout_s * WAIT_SHARE:
            most = f"{1000 * timeout_s * WAIT_SHARE:.0f} ms"
            raise ServiceError("invalid_request", f"waitFor is at most {most} when a page has {timeout_s:g} s")
        with as_invalid_request():
            for selector in (*self.include_tags, *self.exclude_tags):
                compile_selector(selector)


class ScrapeBody(ScrapeOptions, frozen=True, kw_only=True):
    url: str


class BatchBody(ScrapeOptions, frozen=True, kw_only=True):
    urls: Annotated[tuple[str, ...], Meta(min_length=1, max_length=MAX_PAGES)]
    ignore_invalid_urls: bool = field(default=True, name="ignoreInvalidURLs")
    max_concurrency: Positive | None = None


class CrawlBody(_Body, frozen=True, kw_only=True):
    url: str
    limit: Annotated[int, Meta(ge=1, le=MAX_PAGES)] = MAX_PAGES
    include_paths: Patterns = ()
    exclude_paths: Patterns = ()
    regex_on_full_url: bool = field(default=False, name="regexOnFullURL")
    max_discovery_depth: Count | None = None
    sitemap: SitemapUse = "include"
    ignore_query_parameters: bool = False
    crawl_entire_domain: bool = False
    allow_subdomains: bool = False
    delay: Annotated[float, Meta(ge=0, le=MAX_DELAY_S)] = 0
    max_concurrency: Positive | None = None
    scrape_options: ScrapeOptions = ScrapeOptions()
    zero_data_retention: bool = False


class MapBody(_Body, frozen=True, kw_only=True):
    url: str
    search: Annotated[str, Meta(max_length=MAX_SEARCH_CHARACTERS)] = ""
    sitemap: SitemapUse = "include"
    include_subdomains: bool = True
    ignore_query_parameters: bool = True
    limit: Annotated[int, Meta(ge=1, le=MAX_MAP_LINKS)] = 5000
    timeout: Positive | None = None


def read_body(json: bytes, kind: type[Body]) -> Body:
    """Lax about types, since the forms of some clients give numbers as text."""
    with as_invalid_request():
        return msgspec.convert(_effective(msgspec.json.decode(json, type=dict[str, Any])), kind, strict=False)


def unsupported(name: str) -> ServiceError:
    return ServiceError("invalid_request", f"blocksift does not support {name}: leave it out")


def _effective(fields: dict[str, Any]) -> dict[str, Any]:
    if lacking := sorted(name for name in fields.keys() & LACKING if fields[name]):
        raise unsupported(", ".join(lacking))
    if isinstance(formats := fields.get("formats"), list):
        for name in (each.get("type") if isinstance(each, dict) else each for each in formats):
            if name not in FORMATS:
                raise unsupported(f"the format {name!r:.50}")
    for older, (name, values) in OLDER_SWITCHES.items():
        if isinstance(switch := fields.pop(older, None), bool):
            fields.setdefault(name, values[switch])
        elif switch is not None:
            raise ServiceError("invalid_request", f"{older} is true or false")
    return dict(_given({name: value for name, value in fields.items() if name not in WITHOUT_EFFECT | LACKING}))


def _given(value: Any) -> Any:
    """Without the fields that are null."""
    if isinstance(value, dict):
        inner = {name: each for name, each in value.items() if each is not None}
        return {
            name: _effective(each) if name == "scrapeOptions" and isinstance(each, dict) else _given(each)
            for name, each in inner.items()
        }
    return list(map(_given, value)) if isinstance(value, list) else value
