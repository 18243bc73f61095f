"""What is asked of a shared host's page in the browser, and what comes of it."""

from typing import TypedDict

from msgspec import Struct

from blocks.snapshot import Snapshot
from blocks.stages import Metadata, Status


class PageRule(TypedDict):
    """What `render/snapshot/walk` does on a page where the selector `when` matches."""

    when: str
    reveal: str  # a selector for what the host's scripts would have shown
    variables: dict[str, str]  # name -> JavaScript pattern; group 1 of each match in a script is recorded


class Hosted(Struct, frozen=True):
    snapshot: Snapshot  # with any content that the host keeps in script data added as elements
    site: str
    body: int | None = None  # the element that the host declares to be the post's body
    metadata: Metadata = Metadata()  # outranks what the page declares
    status: Status = "ok"
    error: str | None = None
    incomplete: str | None = None
