"""What only a shared host can tell us: the account, data kept in its scripts, and its error pages."""

from typing import TypedDict

from msgspec import Struct

from blocks.records import Metadata, Status
from blocks.snapshot import Snapshot


class PageRule(TypedDict):
    """What `render/snapshot.js` does on a page where the selector `when` matches."""

    when: str
    reveal: str  # a selector for what the host's scripts would have shown
    variables: dict[str, str]  # name -> JavaScript pattern; group 1 of each match in a script is recorded


PAGE_RULES: list[PageRule] = []


class Hosted(Struct, frozen=True):
    snapshot: Snapshot  # with any content that the host keeps in script data added as elements
    site: str
    body: int | None = None  # the element that the host declares to be the post's body
    metadata: Metadata = Metadata()  # outranks what the page declares
    status: Status = "ok"
    error: str | None = None


def scrub(text: str) -> str:
    """Removes personal tokens from a URL, or from every link in a longer text or JSON."""
    return text


def site_of(url: str) -> str:
    """The site that a URL alone names."""
    return url.split("/")[2] if "//" in url else ""


def read_host(snapshot: Snapshot) -> Hosted:
    return Hosted(snapshot, site_of(snapshot.url))
