"""Lets an MCP client cancel its call over HTTP, where the SDK's stateless server ignores `notifications/cancelled`.

A request's id is chosen by its client, so the id alone could name another caller's call. Each client therefore gets a
session id that cannot be guessed, and sends it back with every message. Nothing is kept for it between calls.
"""

import asyncio
import secrets

import msgspec
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from blocksift.service.limits import replaying
from blocksift.service.responses import json_response

MCP_PATH = "/mcp"
SESSION_HEADER = "mcp-session-id"
_CANCELLED = {"code": -32800, "message": "Request cancelled"}

_CallKey = tuple[str, int | str | None]  # the session, and the request's id


class _RpcParameters(msgspec.Struct, rename="camel"):
    request_id: int | str | None = None


class _RpcMessage(msgspec.Struct):
    method: str = ""
    id: int | str | None = None
    params: _RpcParameters | None = None


class McpCancellation:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._calls: dict[_CallKey, asyncio.Future[None]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] != MCP_PATH:
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        body, session = await request.body(), request.headers.get(SESSION_HEADER)
        message, receive = _decoded(body), replaying(body, receive)
        if message.method == "initialize":
            send = _naming_a_session(send)
        elif session and message.method == "tools/call":
            return await self._run_call((session, message.id), scope, receive, send)
        elif session and message.method == "notifications/cancelled" and message.params:
            self._cancel((session, message.params.request_id))
        return await self._app(scope, receive, send)

    def _cancel(self, key: _CallKey) -> None:
        if call := self._calls.pop(key, None):
            call.cancel()

    async def _run_call(self, key: _CallKey, scope: Scope, receive: Receive, send: Send) -> None:
        async def answer(message: Message) -> None:
            self._calls.pop(key, None)  # it is too late to cancel an answer that has begun
            await send(message)

        call = self._calls[key] = asyncio.ensure_future(self._app(scope, receive, answer))
        try:
            await asyncio.wait((call,))
        finally:
            self._calls.pop(key, None)
            call.cancel()
        if call.cancelled():
            return await json_response({"jsonrpc": "2.0", "id": key[1], "error": _CANCELLED})(scope, receive, send)
        return call.result()


def _decoded(body: bytes) -> _RpcMessage:
    try:
        return msgspec.json.decode(body, type=_RpcMessage)
    except (ValueError, RecursionError):
        return _RpcMessage()  # the SDK says what is wrong with it


def _naming_a_session(send: Send) -> Send:
    async def with_header(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)[SESSION_HEADER] = secrets.token_urlsafe(16)
        await send(message)

    return with_header
