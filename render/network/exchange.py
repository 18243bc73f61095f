"""One request that is made outside a tab, such as for robots.txt or a sitemap, and its answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from render.network.address import Permit


@dataclass(frozen=True, slots=True)
class HttpRequest:
    url: str
    permit: Permit
    limit_bytes: int
    headers: Mapping[str, str] = field(repr=False)  # they may hold the user's own
    verify: bool = True  # the server's certificate


@dataclass(frozen=True, slots=True)
class Reply:
    url: str  # that gave this answer
    code: int
    fields: Sequence[tuple[str, str]]  # the header's lines, with names in lower case
    body: bytes  # cut at the limit, and empty unless the code is 2xx

    @property
    def headers(self) -> dict[str, str]:
        return dict(self.fields)
