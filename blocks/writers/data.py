"""A chunk of a document. It is apart from the code that makes one, which is slow to import."""

from msgspec import Struct

CHUNK_CHARACTERS = 2000


class Chunk(Struct, frozen=True):
    """A part of one section of a document."""

    id: str  # a UUID, the same for as long as the page's URL and the chunk's Markdown are
    url: str
    link: str  # the URL with the section's anchor
    headings: list[str]  # the title, then each heading down to the section's own
    markdown: str
    text: str
