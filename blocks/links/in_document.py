"""Which of a page's links are in its document."""

from collections.abc import Iterator
from itertools import chain

from blocks import urls
from blocks.links.link import unpack_links
from blocks.stages import Outcome


def link_rows(outcome: Outcome) -> list[tuple[str, str, bool]]:
    """Each other page that this one links to: its URL, the first link's text, and whether the document links to it."""
    in_content = set(_content_links(outcome))
    own = outcome.capture.final_url if outcome.status != "redirected" else None
    texts: dict[str, str] = {}
    for link in unpack_links(outcome.capture.links):
        if not link.is_sitemap:
            target = urls.page_url(link.target)
            texts[target] = texts.get(target) or link.text
    texts.pop(urls.page_url(own or outcome.capture.url), None)
    return [(target, text, urls.page_key(target) in in_content) for target, text in texts.items()]


def _content_links(outcome: Outcome) -> Iterator[str]:
    if not (analysis := outcome.analysis):
        return
    for index, (node, verdict) in enumerate(zip(analysis.nodes, outcome.verdicts, strict=False)):
        if verdict.kept:
            for run in chain(node.runs, *chain(*node.cells)):
                if run.link and (url := urls.join(analysis.base_of(index), run.link)):
                    yield urls.page_key(url)
                    if "#" in url:  # a route may end in a heading's id, which the page's list of links leaves out
                        yield urls.page_key(url.rpartition("?id=")[0] or url)
