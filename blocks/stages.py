"""What passes between the stages of one page: capture -> analysis -> outcome."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from blocks.document_tree import unpack_tree
from blocks.fields.field import SiteField
from blocks.nodes.node import Node
from blocks.records.record import Item, Post, Records
from blocks.writers.chunk_record import CHUNK_CHARACTERS, Chunk

Status = Literal[
    "ok", "empty", "gone", "http_error", "blocked", "not_html", "robots", "refused",
    "too_large", "timeout", "crashed", "network_error", "invalid_url", "joined", "redirected",
    "scanned", "encrypted", "broken",
]  # fmt: skip
Method = Literal["model", "density", "visual"]
ImpurityMode = Literal["guarded", "literal", "off"]
Role = Literal[
    "content", "title", "byline", "comment", "navigation", "related", "advert", "footer", "dialog", "other"
]  # fmt: skip
# Where a page came from: the user's list, a sitemap or feed of a listed host, any other sitemap or feed, a link, a file
# or archive, or a URL that held a secret.
Source = Literal["listed", "feed", "named", "found", "saved", "secret"]
Redirect = Literal["permanent", "temporary"]  # permanent if every step was an HTTP 301 or 308
SkipReason = Literal["duplicate", "index", "utility"]
PageType = Literal["article", "forum", "documentation", "product", "listing", "collection", "service"]


class Validators(Struct, frozen=True, omit_defaults=True):
    """What lets a server say that a page is as it was (RFC 9110), and what that would not cover."""

    etag: str | None = None
    last_modified: str | None = None
    url: str | None = None  # where the page was, if a redirect to another spelling of its URL led there
    scripts: bool = True  # whether they ran
    added_texts: tuple[str, ...] = ()  # the start of each text on the page that was not in the response
    asks_for_data: bool = True  # False if it made no data request; schema 3 did not look
    opt_out: tuple[str, ...] = ()  # the reservations in the response's headers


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
    incomplete: str | None = None  # see `blocks.incomplete`
    opt_out: tuple[str, ...] = ()  # the reservations in the response's headers
    links: bytes | None = None  # packed: see `blocks.links.link`
    source: Source | None = None  # None in a store of schema 1
    validators: Validators | None = None
    scripts: bool | None = None  # whether they ran; None if that is unknown, or the page was not read
    redirect: Redirect | None = None  # how a live page came to its `final_url`; it is not stored

    @property
    def not_modified(self) -> bool:
        """Whether the server said that the stored capture still holds. This one then has no snapshot."""
        return self.status == "ok" and self.http_status == 304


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
    opt_out: tuple[str, ...] = ()  # the reservations in its meta tags
    media_type: str | None = None  # of what is not HTML


class Scores(Struct, frozen=True):
    """Every method's view of a page, so that changing the method needs no new analysis."""

    nodes: dict[Method, list[float]]  # 0 to 1 for each node; above one half is content
    roles: list[Role]  # for each node
    page_type: PageType
    confidence: float
    comments: list[tuple[int, int]] = []  # each reader comment, as a range of nodes
    reasons: list[str] = []  # for each node, the evidence that counted most in the model's score


class Product(Struct, frozen=True):
    """What a product's page offers. Whatever it does not tell is None."""

    name: str | None = None
    price: float | None = None  # the lowest, where it gives a range
    currency: str | None = None  # ISO 4217
    regular_price: float | None = None  # without the discount, if there is one
    sku: str | None = None
    in_stock: bool | None = None


class Part(Struct, frozen=True, array_like=True):
    """One page of an article. Most articles have one."""

    start: int  # its first node
    base: str  # what its links resolve against
    url: str = ""  # where it was read, after redirects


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
    incomplete: str | None = None  # as far as the page itself shows it
    records: Records = Records()
    declared: str | None = None  # the page's JSON-LD, as a JSON array
    form_fields: int = 0  # as in the snapshot
    product: Product | None = None

    def base_of(self, node: int) -> str:
        """What the links of this node resolve against."""
        return next(part.base for part in reversed(self.parts) if part.start <= node)


class Skip(Struct, frozen=True):
    """Why a document is no content page of its site."""

    reason: SkipReason
    duplicate_of: str | None = None


class Rule(Struct, frozen=True):
    """CSS selectors for the pages of one site."""

    site: str
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    click: tuple[str, ...] = ()
    wait_for: tuple[str, ...] = ()


class Choices(Struct, frozen=True):
    """The user's say in what is kept."""

    method: Method = "model"
    impurity: ImpurityMode = "guarded"
    keep: tuple[str, ...] = ()  # CSS selectors
    drop: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    model: str | None = None  # the absolute path of the user's own
    model_digest: str | None = None  # of that file, when the run began
    fields: tuple[SiteField, ...] = ()

    def fields_for(self, site: str | None) -> list[SiteField]:
        return [field for field in self.fields if field.site == site]

    def rule_for(self, site: str | None) -> Rule | None:
        return next((rule for rule in self.rules if rule.site == site), None)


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
    incomplete: str | None = None
    opt_out: list[str] | None = None
    posts: list[Post] = []
    items: list[Item] = []
    declared: str | None = None  # the page's JSON-LD, as a JSON array
    hash: str | None = None  # of its title and Markdown, less counters
    tree: str = ""  # packed: see `blocks.document_tree`
    media_type: str = "text/html"
    product: Product | None = None
    fields: dict[str, str | list[str] | None] | None = None  # None if its site has none

    def chunks(self, size: int = CHUNK_CHARACTERS) -> list[Chunk]:
        """The document cut along its own structure, into parts of at most `size` characters of Markdown."""
        from blocks.writers.chunks import chunks_of  # slow to import

        return chunks_of(self.url, self.title, unpack_tree(self.tree), size)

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
    matched: frozenset[str] = frozenset()  # the user's selectors that match an element of the page
