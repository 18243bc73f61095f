"""A chunk of a document. It is apart from the code that makes one, which is slow to import."""

from msgspec import Struct

from blocks.errors import BlocksiftError

CHUNK_CHARACTERS = 2000


class Chunk(Struct, frozen=True):
    """A part of one section of a document."""

    id: str  # a UUID, the same for as long as the page's URL and the chunk's Markdown are
    url: str
    link: str  # the URL with the section's anchor
    headings: list[str]  # the title, then each heading down to the section's own
    markdown: str
    text: str


def check_size(size: int) -> None:
    if not isinstance(size, int) or isinstance(size, bool) or size < 1:
        raise BlocksiftError(f"a chunk's size must be a whole number of characters above 0, not {size!r}")
