"""`blocksift serve`: the routes, and the server from its start to its last answer."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import aclosing
from email.message import Message
from pathlib import Path
from types import FrameType

import uvicorn
import webencodings
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from blocks.errors import BlocksiftError
from blocksift import __version__
from blocksift.service.authorisation import TOKEN_VARIABLE, AccessControl
from blocksift.service.error_body import ServiceError
from blocksift.service.firecrawl.endpoints import FirecrawlApi
from blocksift.service.limits import MAX_CONNECTIONS, TRANSFER_S, RequestLimits, TimedProtocol
from blocksift.service.mcp_cancellation import MCP_PATH, McpCancellation
from blocksift.service.openapi import description
from blocksift.service.payloads import order_of, read_request
from blocksift.service.responses import error_response, extract_response, json_response, refusal_for
from blocksift.service.shared_extractor import SharedExtractor
from blocksift.service.tools import mcp_server
from render.files.file_formats import FILE_TYPES, may_be_file
from render.network.address import is_loopback
from render.network.open_files import file_budget
from render.status import HTML_TYPES, media_type

UPLOAD_TYPES = HTML_TYPES | FILE_TYPES | {"application/octet-stream"}


def application(extractor: SharedExtractor, firecrawl: FirecrawlApi, token: str | None) -> Starlette:
    async def extract(http: Request) -> Response:
        body = await http.body() if http.method == "POST" else b""
        html = body if media_type(http.headers) in UPLOAD_TYPES and http.method == "POST" else None
        try:
            request = read_request(http.query_params.multi_items(), body if body and html is None else None)
            results = await extractor.fulfil(order_of(request, _decoded(html, http)))
        except ServiceError as error:
            return error_response(error)
        return await asyncio.to_thread(extract_response, request, http.headers.get("accept", ""), results)

    async def health(http: Request) -> Response:
        return json_response({"status": "ok", "version": __version__, "pages": len(extractor.queue)})

    async def openapi(http: Request) -> Response:
        return json_response(described)

    described = description(needs_token=bool(token))
    tools = mcp_server(extractor, one_caller=False)
    mcp = tools.streamable_http_app(
        streamable_http_path=MCP_PATH,
        json_response=True,  # a stream of events would be cut off at SIGTERM
        stateless_http=True,  # so that a caller leaves nothing behind
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # AccessControl does it
    )
    return Starlette(
        routes=[
            Route("/extract", extract, methods=["GET", "POST"]),
            Route("/health", health),
            Route("/openapi.json", openapi),
            *firecrawl.routes(),
            *mcp.routes,
        ],
        middleware=[Middleware(AccessControl, token), Middleware(RequestLimits), Middleware(McpCancellation)],
        exception_handlers={HTTPException: _no_route, Exception: _fault},
        lifespan=lambda _: tools.session_manager.run(),
    )


def _no_route(http: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = f"{error.detail}: /openapi.json describes this service"
    problem = ServiceError("method_not_allowed" if error.status_code == 405 else "not_found", message)
    return refusal_for(http.url.path, problem, error.headers)


def _fault(http: Request, error: Exception) -> Response:
    return refusal_for(http.url.path, ServiceError("internal_error", "the service failed; its standard error says why"))


def _decoded(html: bytes | None, http: Request) -> str | bytes | None:
    """Without a charset in the header, the browser reads the one that the page declares."""
    header = Message()
    header["content-type"] = http.headers.get("content-type", "")
    encoding = webencodings.lookup(header.get_content_charset(""))
    return webencodings.decode(html, encoding)[0] if html and encoding and not may_be_file(html) else html


async def serve(extractor: SharedExtractor, host: str, port: int, jobs: Path, notify: Callable[[str], None]) -> None:
    """Returns after SIGTERM or Ctrl-C, once the requests in progress have been answered."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    with _listen(host, port, token) as listener:
        address, port = listener.getsockname()[:2]
        firecrawl = FirecrawlApi(extractor, jobs)
        config = uvicorn.Config(
            application(extractor, firecrawl, token),
            http=TimedProtocol,
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,  # a URL may hold a caller's secrets
            proxy_headers=False,
            server_header=False,
            limit_concurrency=min(MAX_CONNECTIONS, file_budget().callers),
            timeout_graceful_shutdown=int(extractor.timeout_s) + TRANSFER_S,
        )
        async with extractor, aclosing(firecrawl):
            await extractor.start()
            firecrawl.start()
            notify(f"Listening on http://{f'[{address}]' if ':' in address else address}:{port}")
            await _Server(config).serve([listener])


def _listen(host: str, port: int, token: str | None) -> socket.socket:
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first
        if not (token or is_loopback(str(address[0]))):
            raise BlocksiftError(
                f"other machines can reach {host}: set {TOKEN_VARIABLE} to a secret for callers to send"
            )
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise BlocksiftError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each body would wait 40 ms behind its head
    return listener


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn would raise the signal again at the end, which would turn an orderly stop into a failure."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True
