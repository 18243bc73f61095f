"""Which of a page's text introduces another page of its site: it stands under a headline that links there."""

import re
from collections.abc import Callable, Sequence

from blocks import urls
from blocks.nodes.node import Node
from blocks.stages import Role
from blocks.text import length

MAX_TEASER_LINES = 3
MIN_HEADLINE_LENGTH = 8

# At the end of an excerpt, before any "Read more".
_ELLIPSIS = re.compile(r"(?:…|\.\.\.)[^.。]{0,24}$")

Resolve = Callable[[int, str], str | None]  # a node's id and one of its links -> the URL, if that is another page


def other_page(link: str, base: str, own_urls: Sequence[str]) -> str | None:
    """Where a link leads, if that is another page on the host of the first of `own_urls`."""
    url = urls.join(base, link)
    if not url or urls.host(url).removeprefix("www.") != urls.host(own_urls[0]).removeprefix("www."):
        return None
    return None if urls.page_key(url) in map(urls.page_key, own_urls) else url


def is_cut_short(text: str) -> bool:
    return bool(_ELLIPSIS.search(text[-32:]))


def teased_pages(
    nodes: Sequence[Node], roles: Sequence[Role], selected: Sequence[bool], resolve: Resolve
) -> list[str | None]:
    """For each node, the page that the latest headline links to. A whole post may follow, with its own headings."""
    teased: list[str | None] = []
    page, has_text = None, False
    for index, (node, role, is_selected) in enumerate(zip(nodes, roles, selected, strict=True)):
        if node.kind == "heading" and node.linked:
            link = next(run.link for run in node.runs if run.link is not None)
            if not (link.startswith("#") and has_text):
                page, has_text = resolve(index, link), False
        elif role == "title" or (node.kind == "heading" and not (is_selected or has_text)):
            page = None
        else:
            has_text = has_text or is_selected
        teased.append(page)
    return teased


def is_one_teaser(nodes: Sequence[Node], roles: Sequence[Role], selected: Sequence[bool], resolve: Resolve) -> bool:
    """Whether the page is a listing of one entry: an excerpt that is cut short, or that ends in the link again."""
    lines = [index for index, node in enumerate(nodes) if selected[index] and node.text and not node.linked]
    if not 0 < len(lines) <= MAX_TEASER_LINES:
        return False
    teased = teased_pages(nodes, roles, selected, resolve)
    if not (page := teased[lines[0]]) or teased[lines[-1]] != page:
        return False
    if length(nodes[teased.index(page)].text) < MIN_HEADLINE_LENGTH:
        return False
    after = lines[-1] + 1
    links = (resolve(after, run.link) for node in nodes[after : after + 1] for run in node.runs if run.link)
    return page in links or any(is_cut_short(nodes[index].text) for index in lines)
