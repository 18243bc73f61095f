"""The records in which pages go into the store and come back out."""

import msgspec
import zstandard
from msgspec import Struct

from blocks.data import Analysis, Capture


class Basis(Struct, frozen=True):
    """What a page's rows follow from, besides its capture. When either part changes, the page is decided again."""

    analyser: str
    choices: str


class StoredPage(Struct, frozen=True):
    """A page on its way to a decision: fresh from the browser, or back from the store."""

    capture: Capture
    round: str | None = None  # the refresh or retry that last visited it
    fetched: bool = True
    changed: bool = True  # whether its site must be learned again
    analysis: bytes | None = None  # packed, and still valid
    removals: dict[int, int] = {}


class PageRows(Struct, frozen=True):
    """A decided page, ready for insertion."""

    page_id: int
    site: str | None
    round: str | None
    fetched: bool
    changed: bool
    merit: int
    batches: dict[str, bytes]  # table -> a serialised Arrow record batch


def pack_analysis(analysis: Analysis) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(analysis), 1)


def unpack_analysis(packed: bytes) -> Analysis:
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=Analysis)


def pack_removals(removals: dict[int, int]) -> str | None:
    """Equal removals give equal text, so that SQL can compare them."""
    return msgspec.json.encode(sorted(removals.items())).decode() if removals else None


def unpack_removals(packed: str | None) -> dict[int, int]:
    return dict(msgspec.json.decode(packed)) if packed else {}
