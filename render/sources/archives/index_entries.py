"""What the index of an archive keeps of its records."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from render.sources.archives.warc_files import WarcFile

NOT_MODIFIED = 304


class ArchivedRequest(Struct, frozen=True, gc=False):
    """What an archive tells of why a URL was fetched."""

    method: str = "GET"
    destination: str = ""  # as in `Sec-Fetch-Dest`: "document", "iframe", "script", "empty" and so on
    accepts_html: bool | None = None  # whether `Accept` names HTML; None without that header
    referrer: str = ""
    agent: str = ""


class Reference(Struct, frozen=True, gc=False):
    """How a revisit names the earlier capture that holds its body."""

    url: str
    date: datetime | None
    not_modified: bool  # the server answered 304, so the body is that of the capture before


class ArchiveRecord(Struct, frozen=True, gc=False):
    """One capture of a URL, less its body."""

    file: WarcFile
    offset: int
    url: str
    date: datetime | None
    media_type: str
    digest: str | None
    http_status: int | None = None
    location: str | None = None  # of a redirect
    revisit_of: Reference | None = None
    missing: str | None = None  # why the body is known to lack bytes
    segmented_id: str | None = None  # its record ID, if continuation records hold the rest
    continuations: tuple[tuple[WarcFile, int], ...] = ()
    is_data: bool = False  # its body is JSON, a script or a picture, although its type is that of a page
    request: ArchivedRequest = ArchivedRequest()
    own_headers: tuple[tuple[str, str], ...] = ()  # of a revisit: its opt-out headers, which replace the original's

    @property
    def succeeded(self) -> bool:
        return self.http_status is None or 200 <= self.http_status < 300


class Segment(NamedTuple):
    """A continuation record."""

    origin_id: str
    number: int
    is_last: bool
    file: WarcFile
    offset: int
