"""Records that are the rows of a data table, which is a single node."""

from collections import Counter
from collections.abc import Iterable, Sequence

from blocks.metadata.locales import PageLocale
from blocks.nodes.lines import plain
from blocks.nodes.node import Cell, TextRun
from blocks.records.authors import name_in
from blocks.records.record import Field, ItemNodes, PostNodes
from blocks.records.regions import Regions
from blocks.records.stamps import locate_date, to_iso
from blocks.text import length
from blocks.tree import absolute_link

_MIN_ROWS = 3
_MOST = 0.7
_MAX_HEADER_LENGTH = 80
_MIN_BODY_LENGTH = 25


def row_items(regions: Regions, nodes: Iterable[int]) -> list[list[ItemNodes]]:
    """For each table among the nodes in which most rows link to a page, those rows."""
    runs = []
    for index in nodes:
        rows = regions.nodes[index].cells
        links = [max((run for cell in row for run in cell), key=_title_length, default=TextRun("")) for row in rows]
        labels = Counter(link.text for link in links)
        items = []
        for row, link in zip(rows, links, strict=True):
            if _title_length(link):
                # A label that many rows have, such as "Download", is no title.
                shared = 2 * labels[link.text] > len(rows)
                cells = [
                    " ".join(plain([run for run in cell if run is not link]).split()) for cell in dict.fromkeys(row)
                ]
                title = cells.pop(cells.index(max(cells, key=len))) if shared else " ".join(link.text.split())
                url = absolute_link(regions.tree.snapshot.base, link.link or "")
                items.append(
                    ItemNodes(index, index + 1, Field(index, title), url, [], cells="\t".join(filter(None, cells)))
                )
        if len({item.url for item in items}) >= max(_MIN_ROWS, _MOST * len(rows)):
            runs.append(items)
    return runs


def _title_length(run: TextRun) -> int:
    return len(run.text) if run.link is not None and any(map(str.isalpha, run.text)) else 0


def row_posts(regions: Regions, index: int, locale: PageLocale) -> list[PostNodes]:
    """The posts in a table. Each begins at a row with a date, and its text is its longest cell without one."""
    groups: list[list[Cell]] = []
    for row in regions.nodes[index].cells:
        if any(_date_in(cell, locale) for cell in row):
            groups.append([])
        if groups:
            groups[-1] += [cell for cell in dict.fromkeys(row) if cell]
    posts = [post for cells in groups if (post := _post(cells, index, locale))]
    said = sum(length(plain(post.excerpt)) for post in posts)
    return posts if len(posts) >= max(2, _MOST * len(groups)) and said >= _MIN_BODY_LENGTH * len(posts) else []


def _date_in(cell: Cell, locale: PageLocale) -> tuple[int, int] | None:
    text = plain(cell)
    return locate_date(text, locale) if length(text) <= _MAX_HEADER_LENGTH else None


def _post(cells: Sequence[Cell], index: int, locale: PageLocale) -> PostNodes | None:
    dated, span = next((cell, span) for cell in cells if (span := _date_in(cell, locale)))
    others = [cell for cell in cells if cell is not dated]
    if not others:
        return None
    # A short answer is still the text, so the last cell counts for more.
    body = max(others, key=lambda cell: length(plain(cell)) + _MIN_BODY_LENGTH * (cell is others[-1]))
    names = (name_in(cell, span if cell is dated else (0, 0)) for cell in cells if cell is not body)
    author = next(filter(None, names), None)
    if author is None or all(run.link is not None for run in body):
        return None
    shown = plain(dated)[span[0] : span[1]]
    date = Field(index, to_iso(shown, locale) or shown)
    return PostNodes(index, index + 1, [index], Field(index, author), date, excerpt=body)
