"""A page in parts that suit a model's context, and the memory that spares a second fetch for the later parts."""

import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from blocks.stages import Document
from blocks.writers.chunk_record import Chunk

CHUNKS_PER_PART = 4  # parts are filled with smaller chunks, so that none is nearly empty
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
    id: str = field(default_factory=lambda: secrets.token_urlsafe(16))

    @property
    def characters(self) -> int:
        return sum(len(part.markdown) for part in self.parts)


def reading_of(asked_url: str, document: Document, part_characters: int) -> PagedText:
    parts = [TextPart(document.markdown, [])]
    if len(document.markdown) > part_characters:
        parts = _pack(document.chunks(part_characters // CHUNKS_PER_PART), part_characters) or parts
    return PagedText(asked_url, document.url, document.title, document.incomplete, parts)


def _pack(chunks: list[Chunk], part_characters: int) -> list[TextPart]:
    groups: list[list[Chunk]] = []
    room = 0
    for chunk in chunks:
        if len(chunk.markdown) > room:
            groups.append([])
            room = part_characters
        groups[-1].append(chunk)
        room -= len(chunk.markdown) + len("\n\n")
    return [
        TextPart(
            "\n\n".join(chunk.markdown.strip("\n") for chunk in group),
            list(dict.fromkeys(tuple(chunk.headings) for chunk in group if chunk.headings)),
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
