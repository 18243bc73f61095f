"""The records that pass between stages: capture -> analysis -> outcome for a page, and a lesson for a site."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Status = Literal[
    "ok", "empty", "gone", "http_error", "blocked", "not_html", "robots", "refused",
    "too_large", "timeout", "crashed", "network_error", "invalid_url",
]  # fmt: skip
Method = Literal["model", "density", "visual"]
ImpurityMode = Literal["guarded", "literal", "off"]
Kind = Literal["paragraph", "heading", "list_item", "caption", "image", "table", "code", "formula"]
Role = Literal[
    "content", "title", "byline", "comment", "navigation", "related", "advert", "footer", "dialog", "other"
]  # fmt: skip
PageType = Literal["article", "forum", "documentation", "product", "listing", "collection", "service"]

# Bits of `Run.marks`.
BOLD, ITALIC, CODE, MATH, STRUCK, SUPERSCRIPT, SUBSCRIPT = 1, 2, 4, 8, 16, 32, 64

LINKED_RATIO = 3  # characters inside links for each one outside, in a node that counts as a link


class Capture(Struct, frozen=True):
    """What came of visiting one listed page. Personal tokens are already gone from every field."""

    url: str
    status: Status
    fetched_at: datetime
    final_url: str | None = None
    http_status: int | None = None
    error: str | None = None
    site: str | None = None  # the user's own grouping, if any
    elapsed_ms: int = 0
    snapshots: tuple[bytes, ...] = ()  # packed: the page, then any further parts of a paged article


class Run(Struct, frozen=True, array_like=True, gc=False):
    """A stretch of inline text with one look. A line break is a newline in `text`."""

    text: str
    marks: int = 0
    link: str | None = None  # as the page wrote it


class Nest(Struct, frozen=True, array_like=True, gc=False):
    """One level of list or quotation around a node. The two ids tell neighbours apart."""

    tag: Literal["ul", "ol", "blockquote"]
    container: int
    item: int = 0
    number: int = 0


class Node(Struct, frozen=True, array_like=True, gc=False):
    """The smallest unit that is kept or dropped. Its id is its index in the page's list."""

    kind: Kind
    text: str  # plain text; empty for an image
    hash: int  # identity across pages, a signed 64-bit number: of the text, or of an image's link
    element: int  # the snapshot element that holds it
    box: tuple[int, int, int, int]  # x, y, width, height
    runs: tuple[Run, ...] = ()
    nesting: tuple[Nest, ...] = ()
    level: int = 0  # of a heading
    cells: tuple[tuple[tuple[Run, ...], ...], ...] = ()  # of a table: rows of cells, spans expanded
    language: str | None = None  # of code
    image: str | None = None  # absolute URL
    alt: str | None = None

    @property
    def linked(self) -> bool:
        """Whether it is a link, but for a bullet or a number."""
        balance = sum([len(run.text) if run.link is not None else -LINKED_RATIO * len(run.text) for run in self.runs])
        return balance > 0


class Block(Struct, frozen=True, array_like=True, gc=False):
    """A visual region: the nodes from `start` up to `stop`. Its id is its index in the page's list."""

    start: int
    stop: int
    element: int
    xpath: str
    box: tuple[int, int, int, int]
    display: str
    position: str
    font_size: float
    font_weight: int
    color: str
    text_length: int
    link_count: int
    image_count: int
    text_density: float
    punct_density: float
    link_density: float
    com_density: float
    path_importance: float


class Metadata(Struct, frozen=True):
    """What a page says of itself. Whatever it does not say is None."""

    title: str | None = None
    author: str | None = None
    published: str | None = None  # ISO 8601: a date, or a time with its offset where the page gives one
    language: str | None = None
    canonical_url: str | None = None
    next_page: str | None = None  # the next part of a paged article
    site_name: str | None = None  # the publication's or account's display name


class Scores(Struct, frozen=True):
    """Every method's view of a page, so that changing the method needs no new analysis."""

    nodes: dict[Method, list[float]]  # 0 to 1 for each node; above one half is content
    roles: list[Role]  # for each node
    page_type: PageType
    confidence: float
    comments: list[tuple[int, int]] = []  # each reader comment, as a range of nodes


class Part(Struct, frozen=True, array_like=True):
    """One page of an article. Most articles have one."""

    start: int  # its first node
    base: str  # what its links resolve against


class Analysis(Struct, frozen=True):
    """All that follows from a capture's snapshots alone. A cache: it can always be made again."""

    status: Status  # the capture's, unless the page turns out to be a wall or a deletion notice
    error: str | None
    site: str
    metadata: Metadata
    size: tuple[int, int]  # of the rendered page
    nodes: list[Node]
    blocks: list[Block]
    scores: Scores
    parts: list[Part] = []


class Choices(Struct, frozen=True):
    """The user's say in what is kept."""

    method: Method = "model"
    impurity: ImpurityMode = "guarded"
    keep: tuple[str, ...] = ()  # CSS selectors
    drop: tuple[str, ...] = ()


class Verdict(Struct, frozen=True, array_like=True, gc=False):
    """Why one node is in the document or out of it."""

    score: float
    role: Role
    selected: bool  # chosen before impurities were considered: these nodes teach
    kept: bool
    reason: str
    impurity: int | None = None  # `Impurity.hash` of the impurity that removed it
    thrown_out: bool = False  # by the user's selector or as an impurity: not even a caption or a comment


class BlockVerdict(Struct, frozen=True, array_like=True, gc=False):
    """A block's nodes, summed up by their length."""

    score: float
    role: Role
    kept: bool
    reason: str


class Image(Struct, frozen=True):
    url: str
    alt: str | None = None
    caption: str | None = None


class Document(Struct, frozen=True):
    """The kept nodes of a page, with its metadata."""

    id: str
    url: str
    text: str
    date: datetime  # of the crawl
    markdown: str
    html: str
    title: str | None
    author: str | None
    published: str | None
    language: str | None
    canonical_url: str | None
    next_page: str | None
    site: str
    site_name: str | None
    page_type: PageType
    images: list[Image]
    comments: list[str]
    confidence: float

    def _repr_html_(self) -> str:
        return self.html


class Outcome(Struct, frozen=True):
    """A page, decided. Only an `ok` page has a document."""

    capture: Capture
    status: Status
    error: str | None
    site: str | None
    analysis: Analysis | None = None
    verdicts: list[Verdict] = []
    block_verdicts: list[BlockVerdict] = []
    document: Document | None = None


class Item(Struct, frozen=True, array_like=True, gc=False):
    """A selected node, as impurity learning sees it."""

    node_id: int
    kind: Kind
    hash: int
    text: str  # an image's URL
    linked: bool = False


class SitePage(Struct, frozen=True):
    """A page's selected nodes in reading order."""

    url: str
    published: str | None
    title: str | None
    canonical_url: str | None
    page_type: PageType
    items: list[Item]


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


class Lesson(Struct, frozen=True):
    """What a site's pages teach."""

    impurities: list[Impurity] = []
    node_hashes: list[NodeHash] = []
    removals: dict[str, dict[int, int]] = {}  # url -> node id -> `Impurity.hash`; no entry for a clean page
