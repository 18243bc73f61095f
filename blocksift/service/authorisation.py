"""Who may call: with a token, whoever has it; without one, a program of this machine and not a web page."""

import hmac
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from blocks import urls
from blocksift.service.error_body import ServiceError
from blocksift.service.responses import refusal_for
from render.network.address import is_loopback

TOKEN_VARIABLE = "BLOCKSIFT_TOKEN"
OPEN_PATH = "/health"  # for a supervisor, which has no token


@dataclass(frozen=True)
class AccessControl:
    """ASGI middleware. It runs before any of a request's body is read."""

    app: ASGIApp
    token: str | None = field(repr=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope), scope["path"]) if scope["type"] == "http" else None
        await (refusal_for(scope["path"], refusal) if refusal else self.app)(scope, receive, send)

    def _refusal(self, headers: Headers, path: str) -> ServiceError | None:
        if self.token:  # no web page has it, and a reverse proxy may pass on any Host
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_valid = scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), self.token.encode())
            if not is_valid and path != OPEN_PATH:
                return ServiceError("unauthorized", "send the service's token as 'Authorization: Bearer TOKEN'")
        # A site can point its own name at loopback, which makes its pages same-origin with the service.
        elif not _is_local(f"http://{headers.get('host', '')}"):
            return ServiceError("forbidden", f"without {TOKEN_VARIABLE}, Host must be localhost or a loopback address")
        # A browser sends no Origin for an image or a frame, but does say whose page asks for it.
        elif not all(map(_is_local, headers.getlist("origin"))) or headers.get("sec-fetch-site") == "cross-site":
            return ServiceError("forbidden", "the pages of other sites may not call this service")
        return None


def _is_local(origin: str) -> bool:
    return urls.is_web_url(origin) and "@" not in origin and is_loopback(urls.host(origin))
