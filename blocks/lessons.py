"""What impurity learning is given for a site, and what it gives back."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from msgspec import Struct

from blocks.nodes.node import Kind

# In place of an impurity's hash: the node is no impurity itself, and goes with the header or footer that it stands in.
ENCLOSED = 0


class Item(Struct, frozen=True, array_like=True, gc=False):
    """A selected node, as impurity learning sees it."""

    node_id: int
    kind: Kind
    hash: int
    text: str  # an image's URL
    linked: bool = False
    look: str = ""  # see `blocks.look`


class SitePage(Struct, frozen=True):
    """A page's selected nodes in reading order."""

    url: str
    published: str | None
    title: str | None
    canonical_url: str | None
    items: list[Item]


class PageSource(Protocol):
    """The pages of one site, to be read a few at a time. A page's name is a digest of its `SitePage`."""

    @property
    def names(self) -> Sequence[int]:
        """In the order of learning."""

    def expect(self, names: Iterable[int]) -> None:
        """These are likely to be read, which is quicker if they are fetched together."""

    def read(self, names: Sequence[int]) -> Iterable[tuple[int, SitePage]]:
        """In the order of learning. It may leave out a page that has no items."""


class NodeHash(Struct, frozen=True, gc=False):
    """A node that a site's table still remembers."""

    hash: int
    pages: int
    counter: int  # pages since it was last seen


class Impurity(Struct, frozen=True):
    hash: int
    kind: Kind
    text: str
    pages: int
    counter: int  # pages since it was last seen
    retired: bool
    evidence: str = "repetition"  # why it is taken to be about the publisher


class Lesson(Struct, frozen=True):
    """What a site's pages teach."""

    impurities: list[Impurity] = []
    node_hashes: list[NodeHash] = []
    removals: dict[str, dict[int, int]] = {}  # url -> node id -> `Impurity.hash` or ENCLOSED; none for a clean page
    # What saves work the next time: the names of the stored notes that still hold, and the new notes.
    kept_notes: set[int] = set()
    added_notes: dict[int, bytes] = {}
