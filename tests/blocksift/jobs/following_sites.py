"""Sites of linked pages, for the tests of following and refreshing."""

import blocksift
from tests.blocksift.sites import paragraphs

CHOSEN = {"keep": "main", "drop": "nav, aside, h1"}  # so that the tests hold whatever the model makes of plain pages


def page(name, *links, body=None, extra=""):
    menu = "".join(link if link.startswith("<") else f'<a href="{link}">See more</a>' for link in links)
    text = "".join(f"<p>{text}</p>" for text in paragraphs(name)) if body is None else body
    return f"<!doctype html><title>On {name}</title><nav>{menu}</nav><h1>On {name}</h1><main>{text}</main>{extra}"


def crawl(folder, sources, **options):
    return blocksift.crawl(sources, folder / "crawl.duckdb", **CHOSEN | options)


def statuses(done, site):
    return {row.url.removeprefix(site.origin): row.status for row in done.pages().itertuples()}
