"""The crawl's rules for each host (consent, robots.txt and pace), and downloads made under them."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from protego import Protego

from blocks import urls
from blocks.metadata import opt_out
from blocks.stages import Validators
from render.network.address import Permit
from render.network.clients import Clients
from render.network.consent import Consent
from render.network.exchange import HttpRequest, Reply
from render.network.identity import AGENT
from render.network.pace import Pace, Paces
from render.network.robots import MAX_BYTES as MAX_ROBOTS_BYTES
from render.network.robots import Robots, check_allowed, is_allowed
from render.options import RenderOptions
from render.status import REDIRECTS, SLOW_DOWN
from render.target import MAX_PAGE_BYTES, PageError

MAX_BROWSER_DOWNLOADS = 4
MAX_REDIRECTS = 5


class HostAccess:
    def __init__(self, options: RenderOptions, browser_get: Callable[[HttpRequest], Awaitable[Reply]]) -> None:
        self.consent = Consent(options)
        self.clients = Clients(options.proxy)
        self._options, self._browser_get = options, browser_get
        self._robots = Robots()
        self._paces = Paces(options)
        self._browser_downloads = asyncio.Semaphore(MAX_BROWSER_DOWNLOADS)

    def pace(self, url: str) -> Pace:
        return self._paces.of(url)

    async def check_robots(self, permit: Permit, url: str) -> None:
        """Raises PageError if the URL's site forbids it or cannot be asked."""
        if not self._options.ignore_robots:
            check_allowed(await self._rules(permit, url), url)

    async def robots_filter(self, permit: Permit, url: str) -> Callable[[str], bool]:
        if self._options.ignore_robots:
            return lambda _: True
        return partial(is_allowed, await self._rules(permit, url))

    async def sitemaps(self, permit: Permit, url: str, likely: list[str]) -> list[str]:
        """As `Renderer.sitemaps`. Raises PageError if robots.txt cannot be asked."""
        rules = await self._rules(permit, url)
        if rules and (named := list(filter(None, (urls.join(url, link) for link in rules.sitemaps)))):
            return named
        allowed = []
        for sitemap in likely:
            with suppress(PageError):
                await self.check_robots(permit, sitemap)
                allowed.append(sitemap)
        return allowed

    async def _rules(self, permit: Permit, url: str) -> Protego | None:
        """Whatever they are asked for, their Crawl-delay holds from then on."""
        rules = await self._robots.rules(url, partial(self._fetch_robots, permit), urls.host(url) in permit.hosts)
        if not self._options.ignore_robots:
            self.pace(url).crawl_delay_s = (rules and rules.crawl_delay(AGENT)) or 0
        return rules

    async def _fetch_robots(self, permit: Permit, url: str) -> tuple[int, bytes]:
        await self.pace(url).wait_out_pause()
        # The browser checks the certificate for the page itself. Here it matters only if the user's headers are sent.
        reply = await self.fetch(url, permit, MAX_ROBOTS_BYTES, verify=bool(self._options.headers))
        if reply.code in SLOW_DOWN:
            self.pace(url).heed(reply.code, reply.headers, time.monotonic())
        return reply.code, reply.body

    async def fetch(
        self,
        url: str,
        permit: Permit,
        limit_bytes: int = MAX_PAGE_BYTES + 1,
        verify: bool = True,
        referrer: str | None = None,
    ) -> Reply:
        """The answer after redirects, or the last redirect if there are too many. Raises PageError if none comes."""
        hop = url
        try:
            async with self.clients.borrow(url, permit) as client, asyncio.timeout(self._options.timeout_s):
                for _ in range(MAX_REDIRECTS + 1):
                    headers = {**({"Referer": referrer} if referrer else {}), **self.consent.headers(url, hop)}
                    request = HttpRequest(hop, permit, limit_bytes, headers, verify)
                    reply = await client.get(request) or await self._get_with_browser(request)
                    if reply.code not in REDIRECTS or "location" not in reply.headers:
                        break
                    hop = _redirect_target(reply)
                return reply
        except TimeoutError as error:
            raise PageError("timeout", f"no answer within {self._options.timeout_s:g} s") from error

    async def is_unmodified(self, url: str, permit: Permit, validators: Validators) -> bool:
        """Asks with a conditional request, and reads no body. Only a 304 with the stored opt-outs counts."""
        if validators.asks_for_data:
            return False
        conditions = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
        headers = {"Accept": "text/html,*/*;q=0.8", **self.consent.headers(url, validators.url or url)}
        request = HttpRequest(validators.url or url, permit, 0, headers | {k: v for k, v in conditions.items() if v})
        pace, reply = self.pace(url), None
        with suppress(PageError, TimeoutError):  # the visit that follows tells the cause
            async with pace.turn() as asked_at, self.clients.borrow(url, permit) as client:
                reply = await asyncio.wait_for(client.get(request), self._options.timeout_s)
        if reply:
            pace.heed(reply.code, reply.headers, asked_at)
        return bool(reply and reply.code == 304 and opt_out.from_headers(reply.fields) == validators.opt_out)

    async def _get_with_browser(self, request: HttpRequest) -> Reply:
        async with self._browser_downloads:
            return await self._browser_get(request)

    async def close(self) -> None:
        await self._robots.close()
        await self.clients.close()


def _redirect_target(reply: Reply) -> str:
    target = urls.join(reply.url, reply.headers["location"])
    if target is None:
        raise PageError("network_error", "it redirects to a malformed address")
    if not urls.is_web_url(target):
        raise PageError("refused", "only http and https are fetched")
    return target
