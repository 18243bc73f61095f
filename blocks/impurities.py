"""What impurity learning is given for a site, and what it gives back."""

from msgspec import Struct

from blocks.nodes.node import Kind
from blocks.stages import Metadata

# In place of an impurity's hash: the node is no impurity itself, and goes with the header or footer that it stands in.
ENCLOSED = 0


class PageHeader(Struct, frozen=True, gc=False):
    url: str
    published: str | None = None
    title: str | None = None
    canonical_url: str | None = None

    @classmethod
    def of(cls, url: str, metadata: Metadata) -> "PageHeader":
        return cls(url, metadata.published, metadata.title, metadata.canonical_url)

    def order(self) -> tuple[bool, str, str]:
        """A site's pages are learned by publication date, undated last, then by URL."""
        return self.published is None, self.published or "", self.url


class NodeHash(Struct, frozen=True, gc=False):
    """A node that a site's table still remembers."""

    hash: int
    pages: int
    counter: int  # pages since it was last seen


class Finding(Struct, frozen=True):
    """An impurity as learning finds it. Learning reads no text, so it names the latest node that went for it."""

    hash: int
    url: str
    node_id: int
    pages: int
    counter: int  # pages since it was last seen
    retired: bool
    evidence: str  # why it is taken to be about the publisher
    removed_from: int  # pages


class Impurity(Struct, frozen=True):
    """A row of the table of impurities, for use on a new page."""

    hash: int
    kind: Kind
    text: str  # an image's URL
    pages: int
    counter: int
    retired: bool
    evidence: str | None = None


class SiteImpurities(Struct, frozen=True):
    """What a site's pages teach."""

    findings: list[Finding] = []
    node_hashes: list[NodeHash] = []
    removals: dict[str, dict[int, int]] = {}  # url -> node id -> `Impurity.hash` or ENCLOSED; none for a clean page
