"""Sites of linked pages, for the tests of following and refreshing."""

from xxhash import xxh3_64_hexdigest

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


def tagged(site, path, body, content_type="text/html"):
    def answer(handler):
        tag = f'"{xxh3_64_hexdigest(body.encode())}"'
        unchanged = handler.headers["If-None-Match"] == tag
        handler.reply("" if unchanged else body, content_type, 304 if unchanged else 200, {"ETag": tag})

    return site.route(path, answer)


def publish(site, names, edits=(), views=1, ending=""):
    site.routes.clear()
    for name in names:
        text = "".join(f"<p>{line}</p>" for line in [*paragraphs(name), *["A correction."] * (name in edits), ending])
        body = f"<p>Viewed {views} times</p>{text}"
        tagged(site, f"/{name}", page(name, *names, body=body, extra=f"<aside>Visitor {views}</aside>"))
