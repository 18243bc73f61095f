"""Sites of linked pages, for the tests of following and refreshing."""

from xxhash import xxh3_64_hexdigest

import blocksift
from blocksift.jobs.summary import Changes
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
        tagged(site, f"/{name}", page(name, *names, body=text, extra=f"<aside>Visitor {views}</aside>"))


# Each page, and why it is stale after `make_trouble`.
TROUBLED = {
    "oak": None,
    "elm": "http_error",
    "ash": "shrunk",
    "fir": "redirected",
    "yew": "same_text",
    "box": "same_text",
}


def make_trouble(site):
    site.route("/elm", "", status=403)
    site.route("/ash", page("waiting", body="<p>Many people are here now, so we let them in a few at a time.</p>"))
    site.route("/fir", lambda handler: handler.reply("", status=302, headers={"Location": "/oak"}))
    for name in ("yew", "box"):
        site.route(f"/{name}", page("hold"))


def assert_nothing_was_lost(done, before, site):
    after = done.documents()
    causes = {url: stale.partition(":")[0] for url, stale in after.set_index("url").stale.dropna().items()}
    assert causes == {f"{site.origin}/{name}": cause for name, cause in TROUBLED.items() if cause}
    assert list(after.text) == list(before.text) and (after.checked_at > before.checked_at).all()
    assert done.summary.stale == {"same_text": 2, "http_error": 1, "redirected": 1, "shrunk": 1}
    assert done.summary.changes == Changes(0, 0, 1, 0) and not done.summary.confirmed_nothing


SKIPPED = {"/": "index", "/tag/oak": "index", "/oak?print=1": "/oak", "/oak?action=edit": "utility"}


def publish_blog(site):
    """Returns its front page."""

    def whole(name):
        return f'<h2><a href="/{name}">On {name}</a></h2>' + "".join(f"<p>{text}</p>" for text in paragraphs(name))

    for path in ("/oak", "/oak?print=1"):
        site.route(path, page("oak", *SKIPPED))
    site.route("/elm", page("elm"))
    site.route("/tag/oak", page("a tag", body=whole("oak")))
    rules = "<p>Be kind to the other authors</p><p>Name your sources</p><p>Copy nothing from elsewhere</p>" * 3
    site.route("/oak?action=edit", page("editing", body=f"{rules}<textarea>Text</textarea>"))
    return site.route("/", page("trees", body=whole("oak") + whole("elm")))


def skip_reasons(done, site):
    """Each skipped path, with its original's path or else its reason."""
    found = done.sql("SELECT url, coalesce(duplicate_of, skip_reason) FROM documents WHERE skip_reason IS NOT NULL")
    return {url.removeprefix(site.origin): why.removeprefix(site.origin) for url, why in found.itertuples(index=False)}
