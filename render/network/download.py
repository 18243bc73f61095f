"""Fetches files with Python's HTTP client, which is far cheaper than a tab, through a proxy of its own."""

import aiohttp
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError
from yarl import URL

from blocks import urls
from render.network.address import Permit
from render.network.exchange import HttpRequest, Reply
from render.network.identity import user_agent
from render.network.proxy import Proxy

MAX_HEADER_BYTES = 256 * 1024  # as in Chromium
MAX_CONNECTIONS = 4  # each takes three file descriptors
_NETWORK_ERRORS = (aiohttp.ClientError, ProxyError, ProxyConnectionError, ProxyTimeoutError, OSError, EOFError)
_WANTS_ANOTHER_PROTOCOL = (421, 426, 505)


class Client:
    """Serves one visitor at a time, and keeps its connections open for the next."""

    def __init__(self, users_proxy: str | None) -> None:
        self._proxy = Proxy(users_proxy)
        self._session: aiohttp.ClientSession | None = None

    async def begin(self, permit: Permit) -> None:
        """Starts a visit, which has no cookies but those that are set in its course."""
        self._session = self._session or aiohttp.ClientSession(
            connector=ProxyConnector.from_url(await self._proxy.start(), rdns=True, limit=MAX_CONNECTIONS),
            cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),  # as a browser: also from IP addresses
            timeout=aiohttp.ClientTimeout(),
            max_field_size=MAX_HEADER_BYTES,
        )
        self._session.cookie_jar.clear()
        self._proxy.begin(permit)

    async def close(self) -> None:
        self._proxy.close()
        if self._session:
            await self._session.close()

    async def get(self, request: HttpRequest) -> Reply | None:
        """Follows no redirect. Raises PageError if no connection can be made.

        Returns None if the server was reached but not understood. This client speaks only HTTP/1.1, with fewer ciphers
        than the browser has, and cannot complete a certificate chain.
        """
        assert self._session
        headers = {"User-Agent": user_agent(), **{name.title(): value for name, value in request.headers.items()}}
        try:
            address = URL(urls.normalize(request.url) or request.url, encoded=True)  # spelled as the browser would
            async with self._session.get(address, headers=headers, allow_redirects=False, ssl=request.verify) as answer:
                if answer.status in _WANTS_ANOTHER_PROTOCOL:
                    return None
                body, limit = bytearray(), request.limit_bytes
                while answer.status < 300 and len(body) < limit and (chunk := await answer.content.readany()):
                    body += chunk
                fields = [(name.lower(), value) for name, value in answer.headers.items()]
                return Reply(request.url, answer.status, fields, bytes(body[:limit]))
        except (*_NETWORK_ERRORS, ValueError) as error:
            if failure := self._proxy.failures.get(urls.endpoint(request.url)):
                raise failure from error
            return None
