"""Fetches a file with Python's HTTP client, which is far cheaper than a tab, through a proxy of its own."""

import aiohttp
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError

from render.network.exchange import Reply, Request
from render.network.identity import user_agent
from render.network.proxy import Proxy

MAX_HEADER_BYTES = 256 * 1024  # as in Chromium
_NETWORK_ERRORS = (aiohttp.ClientError, ProxyError, ProxyConnectionError, ProxyTimeoutError, OSError, EOFError)
_WANTS_ANOTHER_PROTOCOL = (421, 426, 505)


class Client:
    """For one file. It keeps the cookies that are set on the way there."""

    def __init__(self, users_proxy: str | None, verify: bool) -> None:
        self._users_proxy, self._verify = users_proxy, verify
        self._cookies = aiohttp.CookieJar()

    async def get(self, request: Request) -> Reply | None:
        """Follows no redirect. Raises PageError if no connection can be made.

        Returns None if the server was reached but not understood. This client speaks only HTTP/1.1, with fewer ciphers
        than the browser has, and cannot complete a certificate chain.
        """
        proxy = Proxy(self._users_proxy)
        proxy.begin(request.permit)
        headers = {"User-Agent": user_agent(), **{name.title(): value for name, value in request.headers.items()}}
        try:
            connector = ProxyConnector.from_url(await proxy.start(), rdns=True, ssl=self._verify)
            async with (
                aiohttp.ClientSession(
                    connector=connector,
                    cookie_jar=self._cookies,
                    timeout=aiohttp.ClientTimeout(),
                    max_field_size=MAX_HEADER_BYTES,
                ) as session,
                session.get(request.url, headers=headers, allow_redirects=False) as response,
            ):
                if response.status in _WANTS_ANOTHER_PROTOCOL:
                    return None
                body, limit = bytearray(), request.limit_bytes
                while response.status < 300 and len(body) < limit and (chunk := await response.content.readany()):
                    body += chunk
                fields = {name.lower(): value for name, value in response.headers.items()}
                return Reply(request.url, response.status, fields, bytes(body[:limit]))
        except (*_NETWORK_ERRORS, ValueError) as error:
            if proxy.failures:
                raise next(iter(proxy.failures.values())) from error
            return None
        finally:
            proxy.close()
