"""The records in which pages go into the store and come back out."""

from collections.abc import Sequence
from datetime import datetime

import msgspec
import zstandard
from msgspec import Struct

from blocks.links.link import Follow
from blocks.snapshot import STORED_LEVEL
from blocks.stages import Analysis, Capture, Source, Status, Validators

# A capture's merit.
NOT_MODIFIED, FAILED, RENDERED, HAS_CONTENT = -1, 0, 1, 2


class Basis(Struct, frozen=True):
    """The analysis code and the user's choices behind a page's rows. When either changes, the page is decided again."""

    analyser: str
    choices: str
    rules: dict[str, str] = {}  # by site: each bears only on that site's pages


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


class Quality(Struct, frozen=True, gc=False):
    """What two captures of one page are compared by."""

    merit: int
    incomplete: str | None
    fetched_at: datetime | None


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

    @property
    def quality(self) -> Quality:
        return Quality(self.merit, self.incomplete, self.fetched_at)


def is_better(new: Quality, old: Quality) -> bool:
    """Content beats a failure, then a whole capture an incomplete one, then the later the earlier.

    So the order of runs does not matter. Only between equals, as when an archive is read again, does `new` win.
    """

    def rank(quality: Quality) -> tuple[int, bool, float]:
        return quality.merit, not quality.incomplete, quality.fetched_at.timestamp() if quality.fetched_at else 0

    return rank(new) >= rank(old)


def latest_deletion(old: Deletion | None, new: Deletion | None, fetch: Quality, best: Quality) -> Deletion | None:
    """The deletion that holds after a fetch: the latest, unless the page has been seen since."""
    latest = max(filter(None, (new, old)), key=lambda deletion: deletion.fetched_at, default=None)
    seen = [each.fetched_at for each in (fetch, best) if each.merit > FAILED and each.fetched_at]
    return latest if latest and all(time < latest.fetched_at for time in seen) else None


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
