"""What a response or a network error means for its page. Pure."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from render.target import MAX_PAGE_BYTES, PageError

TOO_LARGE = f"the page is over the limit of {MAX_PAGE_BYTES >> 20} MB"
HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
TEXT_TYPES = frozenset({"text/plain", "text/markdown", "text/x-markdown"})
REDIRECTS = frozenset({301, 302, 303, 307, 308})
SLOW_DOWN = frozenset({429, 503})
MAY_BE_WALL = frozenset({401, 403, *SLOW_DOWN})  # their pages are kept, for analysis to recognise a challenge

# Text that is for programs: JSON, XML, feeds, CSV and source code. A stream of events has no end.
_DATA_TYPE = re.compile(r"text/(?!html|event-stream).+|application/(?!xhtml)(.*[+-])?((nd)?jsonl?|xml|yaml|javascript)")
_GONE = frozenset({404, 410})
_NO_CONTENT = frozenset({204, 205})
_TRANSIENT = frozenset({408, 500, 502, 504, 520, 521, 522, 523, 524, *SLOW_DOWN})
_WALL_HEADERS = {"cf-mitigated": ("challenge",), "x-amzn-waf-action": ("challenge", "captcha")}
_LASTING_NET_ERRORS = ("CERT", "SSL", "REDIRECT", "INVALID", "DECODING", "HEADERS")


class PassingError(PageError):
    """A fault that may be over by the next try."""


def judge_response(code: int, headers: Mapping[str, str], reads_data: bool = False) -> PageError | None:
    """What is wrong with a final response, going by its status and headers, whose names are in lower case."""
    if any(headers.get(name) in values for name, values in _WALL_HEADERS.items()):
        return PageError("blocked", f"HTTP {code} with a bot challenge")
    if code in _NO_CONTENT:
        return PageError("empty", f"HTTP {code}")
    if error := judge_code(code):
        return error
    if reads_data and is_data(media_type(headers)):
        return PageError("too_large", TOO_LARGE) if is_too_large(headers) else None
    if not (is_html(headers) or media_type(headers) in TEXT_TYPES):
        return PageError("not_html", f"the response is {media_type(headers) or 'a download'}")
    if headers.get("content-disposition", "").lower().startswith("attachment"):
        return PageError("not_html", "the response is a download")
    return PageError("too_large", TOO_LARGE) if is_too_large(headers) else None


def is_too_large(headers: Mapping[str, str]) -> bool:
    length = headers.get("content-length", "")
    return length.isdecimal() and int(length) > MAX_PAGE_BYTES


def is_sound(code: int) -> bool:
    """Whether an answer shows a host that is well and does not object to the crawl."""
    return code < 400 or code in _GONE


def judge_code(code: int) -> PageError | None:
    if code < 300:
        return None
    kind = PassingError if code in _TRANSIENT else PageError
    return kind("gone" if code in _GONE else "http_error", f"HTTP {code}")


def media_type(headers: Mapping[str, str]) -> str:
    return bare_type(headers.get("content-type", ""))


def bare_type(content_type: str) -> str:
    """The media type, without parameters such as the charset."""
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def is_data(media_type: str) -> bool:
    return media_type not in TEXT_TYPES and bool(_DATA_TYPE.fullmatch(media_type))


def is_html(headers: Mapping[str, str]) -> bool:
    """A response of no stated type counts: the browser will sniff it."""
    return (media_type(headers) or "text/html") in HTML_TYPES


def judge_net_error(name: str) -> PageError:
    """The meaning of one of Chromium's errors, such as net::ERR_CONNECTION_RESET."""
    if "UNSAFE" in name or "UNKNOWN_URL_SCHEME" in name:
        return PageError("refused", f"the page leads to a port or scheme that is not for web pages ({name})")
    if "INVALID_URL" in name:
        return PageError("invalid_url", "the browser does not accept this URL")
    lasting = any(word in name for word in _LASTING_NET_ERRORS)
    return (PageError if lasting else PassingError)("network_error", name)


def retry_after_s(value: str | None, now: datetime) -> float | None:
    """The wait that a Retry-After header asks for, in seconds or by a date."""
    try:
        if value is None or value.strip().isdecimal():
            return float(value) if value else None
        until = parsedate_to_datetime(value)
        return max(0, math.ceil((until.replace(tzinfo=until.tzinfo or UTC) - now).total_seconds()))
    except (ValueError, OverflowError):
        return None
