"""Fetches a file that needs no browser, such as robots.txt or a sitemap, through a guard of its own."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

import aiohttp
from aiohttp_socks import ProxyConnectionError, ProxyConnector, ProxyError, ProxyTimeoutError

from render.network.address import DEFAULT_PORTS, Permit
from render.network.proxy import Guard
from render.options import RenderOptions
from render.status import REDIRECTS, PassingError
from render.target import PageError

MAX_REDIRECTS = 5
MAX_HEADER_BYTES = 256 * 1024  # as in Chromium
_NETWORK_ERRORS = (aiohttp.ClientError, ProxyError, ProxyConnectionError, ProxyTimeoutError, OSError, EOFError)


@dataclass(frozen=True, slots=True)
class Reply:
    code: int  # still a redirect if there were too many
    headers: dict[str, str]  # names in lower case
    body: bytes  # cut at the limit


async def fetch(
    url: str,
    permit: Permit,
    options: RenderOptions,
    headers_for: Callable[[str], Mapping[str, str]],
    limit_bytes: int,
    verify: bool,
) -> Reply:
    """Raises PageError if no answer comes. `headers_for` is asked again at each redirect."""
    guard = Guard(options.proxy)
    guard.begin(permit)
    try:
        async with asyncio.timeout(options.timeout_s):
            connector = ProxyConnector.from_url(await guard.start(), rdns=True, ssl=verify)
            async with aiohttp.ClientSession(
                connector=connector, timeout=aiohttp.ClientTimeout(), max_field_size=MAX_HEADER_BYTES
            ) as session:
                for _ in range(MAX_REDIRECTS + 1):
                    reply = await _get(session, url, headers_for(url), limit_bytes)
                    if reply.code not in REDIRECTS or "location" not in reply.headers:
                        break
                    url = urljoin(url, reply.headers["location"])
                return reply
    except TimeoutError as error:
        raise PageError("timeout", f"no answer within {options.timeout_s:g} s") from error
    except aiohttp.ClientSSLError as error:
        raise PageError("network_error", f"no secure connection: {error.os_error}") from error
    except _NETWORK_ERRORS as error:
        unexplained = PassingError("network_error", f"the connection failed ({type(error).__name__})")
        raise next(iter(guard.failures.values()), unexplained) from error
    except ValueError as error:
        raise PageError("network_error", "the address, or one that it redirects to, is malformed") from error
    finally:
        guard.close()


async def _get(session: aiohttp.ClientSession, url: str, headers: Mapping[str, str], limit_bytes: int) -> Reply:
    if urlsplit(url).scheme not in DEFAULT_PORTS:
        raise PageError("refused", "only http and https are fetched")
    async with session.get(url, headers=headers, allow_redirects=False) as response:
        body = bytearray()
        while response.status < 300 and len(body) < limit_bytes and (chunk := await response.content.readany()):
            body += chunk
        fields = {name.lower(): value for name, value in response.headers.items()}
        return Reply(response.status, fields, bytes(body[:limit_bytes]))
