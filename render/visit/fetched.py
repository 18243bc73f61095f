"""Fetches a live page with the HTTP client, so that it can be written into a warm tab as a saved page is.

That spares a navigation, and no tab waits for the network. Only the ordinary case is handled here: an HTML page in
UTF-8 that answers 200. Any other answer is handed to the browser, which goes on from it without asking again.
"""

import asyncio
import time
from dataclasses import dataclass

from blocks import urls
from render.network.access import Network
from render.network.address import Permit
from render.network.exchange import Reply, Request
from render.network.pace import host_key
from render.network.trackers import is_third_party_tracker
from render.status import judge_response, media_type
from render.target import PageError, Resource, SavedPage
from render.visit import markup
from render.visit.offline import MAX_MESSAGE_BYTES, is_plainly_utf8
from render.visit.stylesheets import NeedsBrowserError, SheetCache, SheetLoader

MAX_REMEMBERED_HOSTS = 10_000
_FORBIDDEN = 403  # some servers tell a browser from other clients by its handshake
_OTHER_PROTOCOLS_PORTS = {1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, *range(6665, 6698), 10080}
_PAGE_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


@dataclass(frozen=True, slots=True)
class Fetched:
    reply: Reply | None  # None if the browser must ask for itself
    page: SavedPage | None = None  # None if the browser must go on from the reply
    elapsed_s: float = 0


class Fetcher:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._sheets = SheetCache()
        self._browser_only: set[str] = set()

    def can_fetch(self, url: str) -> bool:
        """A fragment may choose what is shown, and a login in the URL is the browser's to offer."""
        return "#" not in url and urls.without_login(url) == url and host_key(url) not in self._browser_only

    async def fetch(self, url: str, permit: Permit, agent: str, timeout_s: float) -> Fetched:
        """Raises PageError if the server cannot be reached in time."""
        consent, home = self._network.consent, urls.origin(url)

        async def get(address: str, headers: dict[str, str]) -> Reply | None:
            if not _has_web_port(address):
                return None
            headers = {"User-Agent": agent, "Accept-Language": "en-US", **headers, **consent.headers(url, address)}
            request = Request(address, permit, MAX_MESSAGE_BYTES + 1, headers, reads_errors=address == url)
            reply = await client.get(request)
            if reply is None or reply.code == _FORBIDDEN:
                self._leave_to_browser(url)
                return None
            return reply if len(reply.body) <= MAX_MESSAGE_BYTES else None

        async def get_sheet(address: str) -> Reply | None:
            is_mixed = home.startswith("https:") and address.startswith("http:")
            if is_mixed or is_third_party_tracker(urls.host(address), [urls.host(url)]):
                raise PageError("refused", "the browser would not load this stylesheet")
            referrer = url if urls.origin(address) == home else f"{home}/"
            return await get(address, {"Accept": "text/css,*/*;q=0.1", "Referer": referrer})

        async with self._network.clients.borrow(url, permit) as client:
            started = time.monotonic()
            self._network.pace(url).note_request()
            try:
                async with asyncio.timeout(timeout_s):
                    reply, page = await get(url, _PAGE_HEADERS), None
                    if reply and _is_ordinary(reply):
                        sheets = await SheetLoader(reply, get_sheet, self._sheets).load()
                        document = Resource(reply.headers["content-type"], reply.body)
                        page = SavedPage(urls.normalize(url) or url, document, sheets.get, fetched=sheets.keys())
            except NeedsBrowserError:
                pass
            except TimeoutError as error:
                raise PageError("timeout", f"not finished within {timeout_s:g} s") from error
            return Fetched(reply, page, time.monotonic() - started)

    def _leave_to_browser(self, url: str) -> None:
        if len(self._browser_only) >= MAX_REMEMBERED_HOSTS:
            self._browser_only.clear()
        self._browser_only.add(host_key(url))


def _has_web_port(url: str) -> bool:
    """False for any port that the browser might refuse as another protocol's."""
    port = urls.endpoint(url)[1]
    return port in urls.DEFAULT_PORTS.values() or (port > 1023 and port not in _OTHER_PROTOCOLS_PORTS)


def _is_ordinary(reply: Reply) -> bool:
    headers = reply.headers
    return (
        (reply.code, media_type(headers)) == (200, "text/html")
        and judge_response(reply.code, headers) is None
        and headers.keys().isdisjoint(("refresh", "default-style"))
        and "stylesheet" not in headers.get("link", "")
        and is_plainly_utf8(Resource(headers["content-type"], reply.body))
        and not markup.refreshes(reply.body)
    )
