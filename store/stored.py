"""The records in which pages go into the store and come back out."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
import zstandard
from msgspec import Struct

from blocks.links.link import Folder, Follow
from blocks.snapshot import STORED_LEVEL
from blocks.stages import Analysis, Capture, Redirect, Source, Status, Validators

# A capture's merit.
NOT_MODIFIED, FAILED, RENDERED, HAS_CONTENT = -1, 0, 1, 2


class Basis(Struct, frozen=True):
    """The analysis code and the user's choices behind a page's rows. When either changes, the page is decided again."""

    analyser: str
    choices: str
    rules: dict[str, str] = {}  # by site: each bears only on that site's pages
    fields: dict[str, str] = {}  # likewise, a digest of each site's fields


class StoredPage(Struct, frozen=True):
    """A page that is about to be decided: newly fetched, or read back from the store."""

    capture: Capture
    round: str | None = None  # the refresh or retry that last visited it
    fetched: bool = True
    changed: bool = True  # whether its site must be learned again
    analysis: bytes | None = None  # packed, and still valid
    removals: dict[int, int] = {}
    part_of: str | None = None  # the listed page whose document holds this one as a further part


class KnownPage(Struct, frozen=True, gc=False):
    """What a crawl needs to know of a stored page to decide whether to fetch it again."""

    status: Status
    grouped_as: str | None = None  # the site that the URL list gave it
    round: str | None = None
    incomplete: str | None = None
    fetched_at: datetime | None = None
    url: str = ""
    source: Source | None = None
    has_links: bool = True  # schema 1 kept none
    validators: str | None = None  # packed, and only if they cover its whole document
    stale: str | None = None  # as in `documents`


class Deletion(Struct, frozen=True, array_like=True, gc=False):
    """An answer which says that a site no longer has a page. It does not replace a capture that has content."""

    status: Status
    error: str | None
    final_url: str | None
    http_status: int | None
    fetched_at: datetime


class Start(Struct, frozen=True):
    """A page whose links a crawl has followed, and that a refresh follows again."""

    url: str
    site: str | None
    listed: bool
    follow: Follow
    folders: tuple[Folder, ...] = ()  # its scope, once a crawl has set it


class Gist(Struct, frozen=True, array_like=True, gc=False):
    """Enough of a page's content to tell an edit from a notice that stands in its place."""

    text: int  # a digest, less numbers
    length: int
    title: int  # a digest
    final_url: str
    redirect: Redirect | None = None
    is_live: bool = False  # whether it has just come from the site


class Check(Struct, frozen=True, array_like=True, gc=False):
    """The latest fetch of a page, where that left the stored document in place."""

    checked_at: datetime
    stale: str | None = None  # why it could not confirm the document
    found: int | None = None  # a digest of the suspect content that the site has shown instead
    found_at: datetime | None = None  # when it first did


class Quality(Struct, frozen=True, gc=False):
    """What two captures of one page are compared by."""

    merit: int
    incomplete: str | None
    fetched_at: datetime | None
    gist: Gist | None = None
    failure: str | None = None  # `STATUS: error`, if it has no content


class PageRows(Struct, frozen=True):
    """A decided page, ready for insertion."""

    page_id: int
    site: str | None
    round: str | None
    fetched: bool
    changed: bool
    merit: int
    batches: dict[str, bytes]  # table -> rows, as `arrow.write_batch` gives them
    incomplete: str | None = None
    fetched_at: datetime | None = None
    url: str = ""
    source: Source | None = None
    validators: str | None = None
    deletion: Deletion | None = None
    gist: Gist | None = None
    failure: str | None = None
    check: Check | None = None  # of later fetches, where a cluster's shards have been compared already

    @property
    def quality(self) -> Quality:
        return Quality(self.merit, self.incomplete, self.fetched_at, self.gist, self.failure)


def pack_validators(validators: Validators | None) -> str | None:
    return msgspec.json.encode(validators).decode() if validators else None


def unpack_validators(packed: str | None) -> Validators | None:
    return msgspec.json.decode(packed, type=Validators) if packed else None


def pack_analysis(analysis: Analysis, snapshots: Sequence[bytes]) -> bytes:
    """Most of its text is in the snapshots, so they serve as the dictionary."""
    compressor = zstandard.ZstdCompressor(STORED_LEVEL, _dictionary(snapshots))
    return compressor.compress(msgspec.msgpack.encode(analysis))


def unpack_analysis(packed: bytes, snapshots: Sequence[bytes]) -> Analysis:
    """Also reads those of schemas 1 and 2, which used no dictionary."""
    return msgspec.msgpack.decode(zstandard.ZstdDecompressor(_dictionary(snapshots)).decompress(packed), type=Analysis)


def _dictionary(snapshots: Sequence[bytes]) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(b"".join(map(zstandard.decompress, snapshots)), zstandard.DICT_TYPE_RAWCONTENT)


def pack_removals(removals: dict[int, int]) -> str | None:
    """Equal removals give equal text, so that SQL can compare them."""
    return msgspec.json.encode(sorted(removals.items())).decode() if removals else None


def unpack_removals(packed: str | None) -> dict[int, int]:
    return dict(msgspec.json.decode(packed)) if packed else {}
