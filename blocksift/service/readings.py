"""A page in parts that suit a model's context, and the memory that spares a second fetch for the later parts."""

import re
import secrets
import time
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from blocks import urls
from blocks.document_tree import Branch, Leaf
from blocks.links.actions import is_action
from blocks.links.link import Link
from blocks.nodes.node import TextRun
from blocks.stages import Document
from blocks.text import tidy
from blocks.writers.markdown import escape, to_markdown

CHUNKS_PER_PART = 4  # parts are filled with smaller chunks, so that none is nearly empty
GAP = "\n\n"
KEEP_S = 15 * 60
MAX_KEPT_CHARACTERS = 16_000_000


@dataclass(frozen=True, slots=True)
class TextPart:
    markdown: str
    headings: list[tuple[str, ...]]  # the path of each section in it


@dataclass(frozen=True, slots=True)
class PagedText:
    """One fetch of a page. Whoever has its `id` may read it, so that cannot be guessed."""

    asked_url: str
    url: str
    title: str | None
    incomplete: str | None
    parts: list[TextPart]
    author: str | None = None
    published: str | None = None
    has_links: bool = False
    id: str = field(default_factory=lambda: secrets.token_urlsafe(16))

    @property
    def characters(self) -> int:
        return sum(len(part.markdown) for part in self.parts)


def reading_of(asked_url: str, document: Document, links: list[Link] | None, part_characters: int) -> PagedText:
    """The body, and after it the readers' comments and any `links`."""
    size = part_characters // CHUNKS_PER_PART
    pieces = [TextPart(document.markdown, [])]
    after = [*_section("Comments", _comments(document), size), *_link_section(document.url, links or [], size)]
    if sum(len(piece.markdown) + len(GAP) for piece in after) + len(document.markdown) > part_characters:
        pieces = [TextPart(chunk.markdown, [tuple(chunk.headings)]) for chunk in document.chunks(size)] or pieces
    parts, about = _pack(pieces + after, part_characters), (document.author, document.published)
    return PagedText(asked_url, document.url, document.title, document.incomplete, parts, *about, links is not None)


def links_alone(asked_url: str, url: str, links: list[Link], part_characters: int) -> PagedText:
    """For a page that has no main content, such as one that is only a menu."""
    pieces = [
        TextPart("The page has no main content.", []),
        *_link_section(url, links, part_characters // CHUNKS_PER_PART),
    ]
    return PagedText(asked_url, url, None, None, _pack(pieces, part_characters), has_links=True)


def link_line(url: str, text: str) -> str:
    link = Leaf("paragraph", text, runs=(TextRun(text, link=url),))
    return f"- {to_markdown(Branch('document', [link])).strip() if text else f'<{url}>'}"


def _comments(document: Document) -> Iterator[str]:
    """In a thread the posts are the body, and there are no comments."""
    if not (document.comments and document.posts):
        yield from map(escape, document.comments)
        return
    for post in document.posts:
        answered = None if post.parent is None else document.posts[post.parent].author
        who = " → ".join(filter(None, (f"**{escape(post.author or 'Anonymous')}**", answered and escape(answered))))
        yield " · ".join(filter(None, (who, post.date and escape(post.date)))) + GAP + post.markdown


def _link_section(url: str, links: list[Link], size: int) -> Iterator[TextPart]:
    """Each other page once, those of the page's own site first."""
    texts: dict[str, str] = {}
    for link in links:
        if urls.is_web_url(link.target) and not (link.is_sitemap or is_action(link, logged_in=False)):
            texts[urls.page_url(link.target)] = texts.get(urls.page_url(link.target)) or tidy(link.text)
    texts.pop(urls.page_url(url), None)
    ordered = sorted(texts, key=lambda target: not urls.same_site(target, url))
    return _section("Links", filter(None, ["\n".join(link_line(target, texts[target]) for target in ordered)]), size)


def _section(heading: str, texts: Iterable[str], size: int) -> Iterator[TextPart]:
    """A text of more than `size` characters is cut, between its lines if it can be."""
    cuts = (cut for text in texts for cut in re.findall(rf"(?s).{{1,{size}}}(?:\n|\Z)|.{{{size}}}", text))
    for number, cut in enumerate(cuts):
        yield TextPart(cut if number else f"## {heading}{GAP}{cut}", [(heading,)])


def _pack(pieces: list[TextPart], part_characters: int) -> list[TextPart]:
    groups: list[list[TextPart]] = []
    room = -1
    for piece in pieces:
        if len(piece.markdown) > room:
            groups.append([])
            room = part_characters
        groups[-1].append(piece)
        room -= len(piece.markdown) + len(GAP)
    return [
        TextPart(
            GAP.join(piece.markdown.strip("\n") for piece in group),
            list(dict.fromkeys(path for piece in group for path in piece.headings if path)),
        )
        for group in groups
    ]


class RecentPages:
    """The recent readings of long pages. The least recently used go first."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, tuple[PagedText, float]] = OrderedDict()  # by id, with the time of its last use
        self._characters = 0

    def keep(self, reading: PagedText) -> None:
        if self._kept.pop(reading.id, None) is None:
            self._characters += reading.characters
        self._forget_old()
        self._kept[reading.id] = reading, time.monotonic()

    def find(self, asked_url: str, reading_id: str) -> PagedText | None:
        reading, used_at = self._kept.get(reading_id, (None, 0))
        is_fresh = time.monotonic() - used_at < KEEP_S
        return reading if reading and is_fresh and asked_url in (reading.asked_url, reading.url) else None

    def latest(self, asked_url: str) -> PagedText | None:
        """Only for a server with one caller: with more, it would give one caller's page to another."""
        return next(filter(None, (self.find(asked_url, each) for each in reversed(self._kept))), None)

    def _forget_old(self) -> None:
        while self._kept:
            oldest, used_at = next(iter(self._kept.values()))
            if self._characters <= MAX_KEPT_CHARACTERS and time.monotonic() - used_at < KEEP_S:
                return
            self._characters -= self._kept.pop(oldest.id)[0].characters
