"""The links of a rendered page. They are read apart from the snapshot, which leaves out whatever is hidden."""

from collections.abc import Iterable

import msgspec
import zstandard
from msgspec import Struct

from blocks.errors import BlocksiftError

MAX_PAGES = 10_000


class Link(Struct, frozen=True, array_like=True, gc=False):
    target: str  # absolute, with no fragment other than a route
    text: str = ""
    acts: bool = False  # its markup says that it sends another method than GET, or asks for confirmation
    downloads: bool = False
    is_control: bool = False  # its markup is that of a command, without saying so: `rel=nofollow`, `class=danger`
    is_sitemap: bool = False  # it is a `<link rel=sitemap>`


class Folder(Struct, frozen=True):
    """The part of a site that a start page stands for."""

    site: str
    path: str  # unescaped, with its final slash

    def holds(self, other: "Folder") -> bool:
        return f"{other.site}/".startswith(f"{self.site}/") and other.path.startswith(self.path)


class Follow(Struct, frozen=True):
    """How far the links of a start page are followed."""

    depth: int | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_pages: int = MAX_PAGES  # of one site

    def __post_init__(self) -> None:
        if not (self.depth is None or (isinstance(self.depth, int) and self.depth >= 0)):
            raise BlocksiftError("the depth must be a whole number, 0 or more")
        if not (isinstance(self.max_pages, int) and self.max_pages >= 1):
            raise BlocksiftError("the most pages of a site must be a whole number, 1 or more")
        if not all(isinstance(glob, str) and glob.strip() for glob in self.include + self.exclude):
            raise BlocksiftError("what is included or excluded must be a pattern such as '/docs/*'")


def pack_links(links: Iterable[Link]) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(list(links)), 1)


def unpack_links(packed: bytes | None) -> list[Link]:
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=list[Link]) if packed else []
