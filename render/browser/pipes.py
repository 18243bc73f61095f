"""Our end of the pipes that `launcher.py` connects: a Unix socket in a private folder, or a named pipe on Windows.

No page can reach either, no other user can write to them, and they stop listening once the launcher has connected.
"""

import asyncio
import json
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import msgspec

from render.browser.cdp import Message
from render.browser.launcher import PIPE_NAMES
from render.status import TOO_LARGE
from render.target import PageError

MAX_MESSAGE_BYTES = 100 << 20  # at a longer one Chromium stops reading its pipe
MAX_SOCKET_FOLDER_BYTES = 64  # of a temporary folder, so that a socket's whole path fits in the 104 that macOS allows


class MessagePipe(asyncio.Protocol):
    """JSON messages, each ended by a NUL. Before them comes the pipe's name, which is answered by a NUL."""

    _transport: asyncio.Transport

    def __init__(self, on_named: Callable[[str, "MessagePipe"], None]) -> None:
        self.on_message: Callable[[Message], None] = lambda message: None
        self.on_close: Callable[[], None] = lambda: None
        self._on_named: Callable[[str, MessagePipe], None] | None = on_named
        self._unfinished: list[bytes] = []

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.on_close()

    def data_received(self, data: bytes) -> None:
        *endings, rest = data.split(b"\0")
        for ending in endings:
            text, self._unfinished = b"".join([*self._unfinished, ending]), []
            if on_named := self._on_named:
                self._on_named = None
                on_named(text.decode(errors="replace"), self)
                self._transport.write(b"\0")
            elif message := _decoded(text):
                self.on_message(message)
        if rest:
            self._unfinished.append(rest)

    def write(self, message: Message) -> None:
        text = _encoded(message) + b"\0"
        if len(text) > MAX_MESSAGE_BYTES:
            raise PageError("too_large", TOO_LARGE)
        if not self._transport.is_closing():
            self._transport.write(text)

    def close(self) -> None:
        self._transport.abort()


def _decoded(text: bytes) -> Message | None:
    """A page's strings may hold lone surrogates, which msgspec refuses. None if Chromium sent no JSON at all."""
    for decode in (msgspec.json.decode, json.loads):
        try:
            return cast(Message, decode(text))
        except (ValueError, RecursionError):
            continue
    return None


def _encoded(message: Message) -> bytes:
    try:
        return msgspec.json.encode(message)
    except UnicodeEncodeError:
        return json.dumps(message).encode()


class PipeListener:
    """Accepts one launcher's pipes. `on_connected` gets them in the order of `PIPE_NAMES`."""

    def __init__(self, on_connected: Callable[..., None]) -> None:
        self._on_connected = on_connected
        self._pipes: dict[str, MessagePipe] = {}
        self._servers: list[asyncio.Server] = []

    async def start(self, private_folder: str) -> str:
        """Returns the address for the launcher."""
        loop, name = asyncio.get_running_loop(), secrets.token_hex(4)
        if sys.platform == "win32":
            address = rf"\\.\pipe\{Path(private_folder).name}-{name}"
            self._servers = await cast(Any, loop).start_serving_pipe(lambda: MessagePipe(self._add), address)
        else:
            address = str(Path(private_folder, name))
            self._servers = [await loop.create_unix_server(lambda: MessagePipe(self._add), address)]
        return address

    def _add(self, name: str, pipe: MessagePipe) -> None:
        self._pipes[name] = pipe
        if all(each in self._pipes for each in PIPE_NAMES):
            self._stop_listening()
            self._on_connected(*(self._pipes[each] for each in PIPE_NAMES))

    def _stop_listening(self) -> None:
        while self._servers:
            self._servers.pop().close()

    def close(self) -> None:
        self._stop_listening()
        for pipe in self._pipes.values():
            pipe.close()
