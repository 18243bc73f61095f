"""Small sites of our own. A page is written as lines: `#` heading, `!` image, `>` link, `-` list item, ` code."""

import random

from msgspec import Struct
from msgspec.structs import replace

from blocks.impurities import Impurity, PageHeader
from blocks.look import Look
from blocks.nodes.node import Node, TextRun
from blocks.stages import Metadata
from blocks.text import identity
from scoring.impurity import learning
from scoring.impurity.classifier import shipped_classifier
from scoring.impurity.outline import outline


class Styled(str):
    """A line in another look than the body's."""

    def __new__(cls, line, **fields):
        styled = super().__new__(cls, line)
        styled.look = str(Look(**fields))
        return styled


KINDS = {"#": "heading", "!": "image", "`": "code", "-": "list_item"}
PLEA = "Enjoyed the walk? Follow us for a new route every Friday."
PLEA_ZH = "喜欢这条路线吗？长按识别二维码，每周五收到新路线。"
SIGN_OFF = Styled("The Lantern is an independent weekly, written by the river and paid for by its readers.", size=13.0)
ASIDE = Styled("The old mill has stood by the river since the flood.", size=13.0)
QR = "!https://img.example/qr.png"


def words(seed, count):
    rng = random.Random(str(seed))
    return " ".join("".join(rng.choices("bcdfghklmnprstvaeiou", k=rng.randint(4, 8))) for _ in range(count))


def prose(seed, paragraphs=3):
    return [words((seed, index), 25) + "." for index in range(paragraphs)]


def chinese(seed, paragraphs=3):
    rng = random.Random(str(seed))
    return ["".join(chr(rng.randrange(0x5400, 0x5A00)) for _ in range(60)) + "。" for _ in range(paragraphs)]


class Page(Struct, frozen=True):
    url: str
    nodes: list[Node]
    title: str | None
    published: str | None = None
    canonical_url: str | None = None
    language: str | None = None

    @property
    def metadata(self):
        return Metadata(self.title, None, self.published, self.language, self.canonical_url)


def node(line):
    body, kind = line.lstrip("#!`>-"), KINDS.get(line[0], "paragraph")
    text, image = ("", body) if kind == "image" else (body, None)
    runs = (TextRun(text, link="/" if line[0] == ">" else None),)
    return Node(kind, text, identity(body), 0, (0, 0, 0, 0), runs, image=image, look=getattr(line, "look", ""))


def text_of(node):
    return node.image or node.text


def page(name, lines, **fields):
    return replace(
        Page(f"https://site.example/post-{name}", list(map(node, lines)), words(("title", name), 4)), **fields
    )


def site(count, write, **fields):
    return [page(f"{number:04}", write(number), **fields) for number in range(count)]


def learn(pages, mode):
    wording = shipped_classifier().wording
    outlines = (outline(one.nodes, range(len(one.nodes)), one.metadata, wording) for one in pages)
    return learning.learn(zip((PageHeader.of(one.url, one.metadata) for one in pages), outlines, strict=True), mode)


def rows_of(learned, pages):
    """The impurities, as the store would give them."""
    nodes = {one.url: one.nodes for one in pages}
    found = ((row, nodes[row.url][row.node_id]) for row in learned.findings)
    return [Impurity(r.hash, n.kind, text_of(n), r.pages, r.counter, r.retired, r.evidence) for r, n in found]


def recognise(one, rows, mode):
    return learning.recognise(one.nodes, range(len(one.nodes)), one.metadata, rows, mode)


def removed(learned, one):
    return [text_of(one.nodes[at]) for at in sorted(learned.removals.get(one.url, {}))]


def all_removed(pages, mode="guarded"):
    learned = learn(pages, mode)
    return [removed(learned, one) for one in pages]
