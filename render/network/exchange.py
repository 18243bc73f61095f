"""One request for a file that is not rendered, such as robots.txt or a sitemap, and its answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from render.network.address import Permit


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    permit: Permit
    limit_bytes: int
    headers: Mapping[str, str] = field(repr=False)  # the user's own


@dataclass(frozen=True, slots=True)
class Reply:
    url: str  # that gave this answer
    code: int
    headers: dict[str, str]  # names in lower case
    body: bytes  # cut at the limit, and empty unless the code is 2xx
