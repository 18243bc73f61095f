"""The options for fetching and rendering pages. Importable without Playwright."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from blocks.errors import BlocksiftError

Scripts = Literal[True, False, None]

PROXY_SCHEMES = ("http", "socks5", "socks5h")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[^\r\n\0]*")


@dataclass(frozen=True, slots=True)
class Steps:
    """What a user has a page do before it is read, as CSS selectors."""

    click: tuple[str, ...] = ()
    wait_for: tuple[str, ...] = ()

    def __add__(self, other: "Steps") -> "Steps":
        return Steps(self.click + other.click, self.wait_for + other.wait_for)


NO_STEPS = Steps()


@dataclass(frozen=True, slots=True)
class Screenshot:
    whole_page: bool = True  # or only its first screen
    quality: int = 80  # of the JPEG
    viewport: tuple[int, int] | None = None  # the page is laid out again at this size, once it has been read


@dataclass(frozen=True, slots=True)
class Extras:
    """What is asked of one visit besides its capture."""

    pause_s: float = 0  # between a live page's arrival and the usual wait for its content
    markup: bool = False  # the document's HTML, as its scripts have left it
    screenshot: Screenshot | None = None
    reads_data: bool = False  # a feed, JSON or other data that is text becomes a page, and is not `not_html`
    owner: str | None = None  # in a shared browser, the pages of one owner may follow each other in a tab


NO_EXTRAS = Extras()


@dataclass(frozen=True, slots=True)
class RenderOptions:
    """The fields that can hold credentials stay out of the `repr`."""

    scripts: Scripts = None  # None: on for live pages, off for saved ones
    timeout_s: float = 30
    concurrency: int | None = None  # None: fitted to the machine
    per_host: int = 2
    delay_s: float | None = None  # between starts on one host. None: as the host answers, and none on loopback
    ignore_robots: bool = False
    allow_private: bool = False
    proxy: str | None = field(default=None, repr=False)  # scheme://[user:password@]host:port
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    storage_state: str | os.PathLike[str] | None = None  # a file that Playwright saved
    screenshots: bool = False  # load images and fonts and draw every page, as `Renderer.screenshot` always does
    shared: bool = False  # the pages are different people's, and none may meet a trace of another
    click: tuple[str, ...] = ()
    wait_for: tuple[str, ...] = ()
    site_steps: Mapping[str, Steps] = field(default_factory=dict)  # from the sites' rules

    def steps_for(self, site: str) -> Steps:
        return Steps(self.click, self.wait_for) + self.site_steps.get(site, NO_STEPS)

    def __post_init__(self) -> None:
        if self.scripts is False and (self.click or self.wait_for):
            raise BlocksiftError("--click and --wait-for need a page's scripts: leave out --scripts off")
        if not 0 < self.timeout_s < math.inf:
            raise BlocksiftError("the timeout must be a number of seconds above 0")
        if self.delay_s is not None and not 0 <= self.delay_s < math.inf:
            raise BlocksiftError("the delay must be a number of seconds, 0 or more")
        if self.per_host < 1 or (self.concurrency is not None and self.concurrency < 1):
            raise BlocksiftError("the number of pages at once must be at least 1")
        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
                raise BlocksiftError("a header must be one line of the form 'Name: value'")
        if self.proxy is not None and not _is_proxy(self.proxy):
            raise BlocksiftError("the proxy must look like http://[USER:PASSWORD@]HOST:PORT or socks5://HOST:PORT")


def _is_proxy(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in PROXY_SCHEMES and bool(parts.hostname and parts.port)
    except ValueError:
        return False
