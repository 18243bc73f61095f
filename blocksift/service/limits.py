"""Bounds what a connection can hold of the service, and stops the work for one that has been dropped."""

import asyncio
import gzip
import zlib
from collections.abc import Awaitable, Callable
from io import BytesIO

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from blocksift.service.error_body import ServiceError
from blocksift.service.responses import refusal_for

MAX_BODY_BYTES = 10 << 20
MAX_HELD_BYTES = 128 << 20  # the bodies of all the requests in progress
MAX_CONNECTIONS = 768
TRANSFER_S = 30  # for a request's head, for its body, and for taking the answer
GZIP_MAGIC = b"\x1f\x8b"


class RequestLimits:
    """ASGI middleware. It reads the whole body, and then runs the application for as long as the caller stays."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._held_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        body = bytearray()
        try:
            await self._read_into(body, scope, receive)
            if _is_gzipped(body, Headers(scope=scope)):
                unzipped = await asyncio.to_thread(_unzipped, bytes(body))
                self._held_bytes -= len(body)
                body.clear()
                self._append(body, unzipped)
        except ServiceError as error:
            await refusal_for(scope["path"], error)(scope, receive, send)
        except ClientDisconnect:
            pass
        else:
            await self._run(bytes(body), scope, receive, send)
        finally:
            self._held_bytes -= len(body)

    async def _read_into(self, body: bytearray, scope: Scope, receive: Receive) -> None:
        _check_size(int(Headers(scope=scope).get("content-length", 0)))
        try:
            async with asyncio.timeout(TRANSFER_S):
                async for piece in Request(scope, receive).stream():
                    self._append(body, piece)
        except TimeoutError:
            raise ServiceError("request_timeout", f"the body did not arrive within {TRANSFER_S} s") from None

    def _append(self, body: bytearray, piece: bytes) -> None:
        _check_size(len(body) + len(piece))
        if self._held_bytes + len(piece) > MAX_HELD_BYTES:
            raise ServiceError("busy", "too many large requests are in progress: try again later")
        self._held_bytes += len(piece)
        body += piece

    async def _run(self, body: bytes, scope: Scope, receive: Receive, send: Send) -> None:
        ended = asyncio.ensure_future(receive())  # when the caller leaves, or the answer is complete
        is_answered = False

        async def answer(message: Message) -> None:
            nonlocal is_answered
            is_answered = True
            await send(message)

        work = asyncio.ensure_future(self._app(scope, replaying(body, lambda: asyncio.shield(ended)), answer))
        try:
            await asyncio.wait((work, ended), return_when=asyncio.FIRST_COMPLETED)
        finally:
            if not is_answered:
                work.cancel()
            ended.cancel()
            await asyncio.wait((work,))
        if not work.cancelled():
            work.result()


def replaying(body: bytes, afterwards: Callable[[], Awaitable[Message]]) -> Receive:
    """Gives an application a body that has already been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await afterwards()

    return receive


def _is_gzipped(body: bytearray, headers: Headers) -> bool:
    """A .gz file is often sent without the header, and neither JSON nor HTML starts as one does."""
    encoding = ",".join(headers.getlist("content-encoding")).lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise ServiceError("unsupported_encoding", "send the body as it is, or with 'Content-Encoding: gzip'")
    return "gzip" in encoding or body.startswith(GZIP_MAGIC)


def _unzipped(body: bytes) -> bytes:
    """It stops just past the limit."""
    try:
        return gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ServiceError("invalid_request", f"the body is not valid gzip: {error}") from error


def _check_size(size_bytes: int) -> None:
    if size_bytes > MAX_BODY_BYTES:
        raise ServiceError("request_too_large", f"a request's body is at most {MAX_BODY_BYTES >> 20} MB")


class TimedProtocol(H11Protocol):
    """Drops a connection that never finishes a request's head, or never takes its answer. Uvicorn waits for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._check = self.loop.call_later(TRANSFER_S, self._drop_if_stalled, None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._check.cancel()
        super().connection_lost(exc)

    def _drop_if_stalled(self, last_answered: object) -> None:
        is_idle = self.cycle is None or self.cycle.response_complete
        if is_idle and self.cycle is last_answered:
            self.transport.abort()
        else:
            self._check = self.loop.call_later(TRANSFER_S, self._drop_if_stalled, self.cycle if is_idle else None)
