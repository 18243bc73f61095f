"""Hands a large saved file to the browser over loopback.

As a DevTools message it would be copied several times in each process, and hold up every other tab meanwhile.
"""

import asyncio
import secrets
from collections.abc import Mapping
from contextlib import suppress

from render.network.proxy import CHUNK_BYTES


class FileServer:
    """Serves each file once, at an address that no page can see or guess."""

    def __init__(self) -> None:
        self._authority = ""
        self._responses: dict[bytes, tuple[bytes, bytes]] = {}
        self._server: asyncio.Server | None = None

    async def start(self) -> str:
        """Starts listening, and returns its host and port."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self._authority = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self._authority

    def close(self) -> None:
        self._responses.clear()
        if self._server:
            self._server.close()

    def offer(self, fields: Mapping[str, str], body: bytes) -> str:
        """The URL at which this response can be collected."""
        path = f"/{secrets.token_urlsafe()}"
        lines = [f"{name}: {' '.join(value.split())}" for name, value in fields.items()]
        head = "\r\n".join(["HTTP/1.1 200 OK", *lines, f"Content-Length: {len(body)}", "Connection: close", "", ""])
        self._responses[path.encode()] = head.encode(errors="replace"), body
        return f"http://{self._authority}{path}"

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
            path = (await reader.readuntil(b"\r\n\r\n")).partition(b" ")[2].partition(b" ")[0]
            for part in self._responses.pop(path, ()):
                view = memoryview(part)
                for start in range(0, len(view), CHUNK_BYTES):
                    writer.write(view[start : start + CHUNK_BYTES])
                    await writer.drain()
        writer.close()
