"""Our proxy's connection to a server: direct, or through the user's proxy, whose credentials go nowhere else."""

import asyncio
import re
from base64 import b64encode
from contextlib import suppress
from urllib.parse import unquote

from ada_url import URL
from python_socks import ProxyError
from python_socks.async_.asyncio import Proxy

from blocks import urls
from render.target import PageError

_SEND_BYTES = 64 * 1024
_TLS_HANDSHAKE = b"\x16"
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
_UPGRADE = re.compile(rb"\r\nupgrade:", re.IGNORECASE)
_HEAD_END = b"\r\n\r\n"


class Connection:
    """Passes bytes both ways unchanged."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def receive(self, limit_bytes: int) -> bytes:
        return await self._reader.read(limit_bytes)

    async def send_from(self, client: asyncio.StreamReader) -> None:
        """Sends whatever the client writes, and hangs up when it does."""
        with suppress(OSError, EOFError, asyncio.LimitOverrunError):
            await self._forward(client)
        self.close()

    def close(self) -> None:
        self._writer.close()

    async def _forward(self, client: asyncio.StreamReader) -> None:
        while chunk := await client.read(_SEND_BYTES):
            self._writer.write(chunk)
            await self._writer.drain()


class _HttpProxyConnection(Connection):
    """Tunnels TLS, but sends plain requests with absolute URLs: most HTTP proxies refuse a tunnel to port 80."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, proxy: URL, to: str) -> None:
        super().__init__(reader, writer)
        self._authority = to.encode()
        login = f"{unquote(proxy.username)}:{unquote(proxy.password)}".encode()
        self._credentials = b"Proxy-Authorization: Basic %s\r\n" % b64encode(login) if proxy.username else b""
        self._ready = asyncio.Event()
        self._refusal: str | None = None

    async def receive(self, limit_bytes: int) -> bytes:
        await self._ready.wait()
        if self._refusal:
            raise PageError("network_error", self._refusal)
        chunk = await super().receive(limit_bytes)
        if re.match(rb"HTTP/1\.[01] 407", chunk):
            raise PageError("network_error", "the proxy answered HTTP 407: check its user name and password")
        return chunk

    def close(self) -> None:
        super().close()
        self._ready.set()

    async def _forward(self, client: asyncio.StreamReader) -> None:
        first = await client.readexactly(1)
        if first != _TLS_HANDSHAKE:
            first += await client.readuntil(_HEAD_END)
            if not _UPGRADE.search(first):
                return await self._forward_requests(first, client)
        await self._tunnel()
        self._writer.write(first)
        return await super()._forward(client)

    async def _tunnel(self) -> None:
        self._writer.write(b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (*[self._authority] * 2, self._credentials))
        code = (await self._reader.readuntil(_HEAD_END)).partition(b" ")[2][:3].decode("latin-1")
        if not code.startswith("2"):
            self._refusal = f"the proxy answered HTTP {code}"
            raise ConnectionRefusedError(self._refusal)
        self._ready.set()

    async def _forward_requests(self, head: bytes, client: asyncio.StreamReader) -> None:
        self._ready.set()
        while True:
            line, _, fields = head.partition(b"\r\n")
            line = line.replace(b" ", b" http://" + self._authority.removesuffix(b":80"), 1)
            self._writer.write(line + b"\r\n" + self._credentials + fields)
            if length := _CONTENT_LENGTH.search(head):
                self._writer.write(await client.readexactly(int(length[1])))
            await self._writer.drain()
            head = await client.readuntil(_HEAD_END)


async def direct(address: str, port: int) -> Connection:
    return Connection(*await asyncio.open_connection(address, port))


async def through(proxy_url: str, host: str, port: int) -> Connection:
    try:
        if (proxy := urls.parse(proxy_url)) and proxy.protocol == "http:":
            reader, writer = await asyncio.open_connection(*urls.endpoint(proxy_url))
            return _HttpProxyConnection(reader, writer, proxy, f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        socks = Proxy.from_url(f"socks5:{proxy_url.partition(':')[2]}", rdns=True)
        return Connection(*await asyncio.open_connection(sock=await socks.connect(host, port)))
    except ProxyError as error:
        raise PageError("network_error", f"the proxy refused: {error}") from error
    except OSError as error:
        raise OSError("the proxy does not answer") from error
