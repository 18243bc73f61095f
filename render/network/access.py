"""The crawl's standing with each host: consent, robots.txt and pace, and downloads made under them."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from render.network.address import Permit, endpoint
from render.network.consent import Consent
from render.network.identity import user_agent
from render.network.pace import Pace, Paces, host_key
from render.network.robots import MAX_BYTES as MAX_ROBOTS_BYTES
from render.network.robots import Robots
from render.options import RenderOptions
from render.target import MAX_PAGE_BYTES

if TYPE_CHECKING:
    from render.network.download import Reply

MAX_DOWNLOADS = 24


class Network:
    def __init__(self, options: RenderOptions) -> None:
        self.consent = Consent(options)
        self._options = options
        self._robots = Robots()
        self._paces = Paces(options)
        self._downloads = asyncio.Semaphore(MAX_DOWNLOADS)

    def pace(self, url: str) -> Pace:
        return self._paces.of(host_key(url), endpoint(url)[0])

    async def check_robots(self, permit: Permit, url: str) -> None:
        """Raises PageError if the URL's site forbids it or cannot be asked."""
        if not self._options.ignore_robots:
            fetch = partial(self._fetch_robots, permit)
            crawl_delay_s = await self._robots.check(url, fetch, private=endpoint(url)[0] in permit.hosts)
            self.pace(url).crawl_delay_s = crawl_delay_s

    async def _fetch_robots(self, permit: Permit, url: str) -> tuple[int, bytes]:
        # Browsers mend incomplete certificate chains and Python does not, which would bar such sites outright. The
        # browser checks the certificate for the page itself; here it matters only if the user's headers are sent.
        reply = await self.fetch(url, permit, MAX_ROBOTS_BYTES, verify=bool(self._options.headers))
        return reply.code, reply.body

    async def fetch(
        self, url: str, permit: Permit, limit_bytes: int = MAX_PAGE_BYTES + 1, verify: bool = True
    ) -> "Reply":
        from render.network.download import fetch  # its HTTP client is slow to import, and saved pages need none

        def headers_for(hop: str) -> Mapping[str, str]:
            own = {name.title(): value for name, value in self.consent.headers(url, hop).items()}
            return {"User-Agent": user_agent(), **own}

        async with self._downloads:
            return await fetch(url, permit, self._options, headers_for, limit_bytes, verify)

    async def close(self) -> None:
        await self._robots.close()
