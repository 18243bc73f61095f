"""Who a request says it is from: the user agent, and the user's own headers and login."""

import json
import os
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from blocks.errors import BlocksiftError
from blocks.urls import host, registrable_domain

AGENT = "blocksift"
_ANONYMOUS_HEADERS = {"accept", "accept-language", "cache-control", "dnt", "from", "referer", "user-agent"}


@cache
def user_agent(browser_agent: str = "Mozilla/5.0") -> str:
    """The browser's own, which pages read to choose their scripts, with our name after it."""
    return f"{browser_agent} {AGENT}/{version('blocksift')}"


def may_authorise(header_names: Iterable[str]) -> bool:
    """A site may read a credential from a header of any name, so only a few are known to be none."""
    return any(name.lower() not in _ANONYMOUS_HEADERS for name in header_names)


class _Cookie(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    name: str
    value: str
    domain: str
    path: str
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: str | None = None


class _StoredItem(msgspec.Struct, frozen=True):
    name: str
    value: str


class _Origin(msgspec.Struct, frozen=True, rename="camel"):
    origin: str
    local_storage: list[_StoredItem] = []


class Login(msgspec.Struct, frozen=True):
    """A Playwright storage state. Every page starts from it afresh."""

    cookies: list[_Cookie] = []
    origins: list[_Origin] = []

    def __bool__(self) -> bool:
        return bool(self.cookies or self.origins)

    def site_for(self, url: str) -> str | None:
        """The site of a page, if this holds a login for it."""
        if not self:
            return None
        site = registrable_domain(host(url))
        return site if self.of(site) else None

    def of(self, site: str | None) -> "Login":
        """The part that belongs to one site."""
        if not site:
            return Login()
        cookies = [each for each in self.cookies if registrable_domain(each.domain.lstrip(".").strip("[]")) == site]
        return Login(cookies, [each for each in self.origins if registrable_domain(host(each.origin)) == site])

    def cookie_parameters(self) -> list[dict[str, Any]]:
        return [msgspec.to_builtins(cookie) for cookie in self.cookies]

    def storage_script(self) -> str:
        """JavaScript that gives a new document its own origin's entries."""
        entries = {site.origin: [(entry.name, entry.value) for entry in site.local_storage] for site in self.origins}
        return f"for (const [name, value] of {json.dumps(entries)}[origin] ?? []) localStorage.setItem(name, value);"


def read_login(path: str | os.PathLike[str] | None) -> Login:
    if path is None:
        return Login()
    try:
        return msgspec.json.decode(Path(path).read_text("utf-8-sig"), type=Login)
    except OSError as error:
        raise BlocksiftError(f"cannot read the storage state {path}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BlocksiftError(f"{path} is no Playwright storage state: {error}") from error
