"""What a reader saw in a file, as plain data. `render/files` writes it; users' stores hold it, so only add to it."""

from msgspec import Struct

from blocks.nodes.lines import plain, table_text
from blocks.nodes.node import Kind, Nest, Row, TextRun


class Placement(Struct, frozen=True, array_like=True, gc=False):
    """Where a passage is printed, in points from its page's top left corner."""

    page: int  # from 1
    left: float
    top: float
    right: float
    bottom: float
    font_size: float  # of most of its text
    bold: bool = False
    lines: int = 1
    end: float = 0  # the right edge of its last line
    parts: tuple[tuple[float, float, str], ...] = ()  # of a single line with wide gaps: each one's edges and text
    sideways: bool = False


class Passage(Struct, frozen=True, omit_defaults=True, gc=False):
    """One block of a file, as its reader grouped it. `Node` describes the fields that both have."""

    kind: Kind
    runs: tuple[TextRun, ...] = ()
    nesting: tuple[Nest, ...] = ()
    level: int = 0
    cells: tuple[Row, ...] = ()
    header_rows: int = 0  # 0 if the table has no header
    marker: str = ""  # of a PDF's list item, as it is printed
    place: Placement | None = None  # only in a PDF

    @property
    def text(self) -> str:
        return table_text(self.cells) if self.cells else plain(self.runs)


class FilePage(Struct, frozen=True, omit_defaults=True):
    width: float
    height: float
    pictured: bool = False  # mostly a picture, or text that is drawn and cannot be read as characters
    error: str | None = None  # why it could not be read


class FileProperties(Struct, frozen=True, omit_defaults=True):
    """What a file declares about itself."""

    title: str | None = None
    author: str | None = None
    created: str | None = None
    language: str | None = None


class FileContent(Struct, frozen=True, omit_defaults=True):
    media_type: str
    passages: list[Passage]  # in reading order
    properties: FileProperties = FileProperties()
    pages: list[FilePage] = []  # only in a PDF
    has_pictures: bool = False  # of a file without pages
    damaged_parts: tuple[str, ...] = ()  # the names, in an Office or EPUB file, of those that could not be read in full
