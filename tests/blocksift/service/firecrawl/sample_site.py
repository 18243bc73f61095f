"""A small manual with a sitemap, an index, a copy, a file, a dead link and a page that robots.txt bars."""

import json

from tests.blocksift.sites import article, paragraphs, until
from tests.made_files import docx, paragraph

TOPICS = ["glue", "saws", "planes", "chisels", "oils", "clamps"]


def manual(site):
    """Returns the start page."""
    for topic in TOPICS:
        site.route(f"/docs/{topic}", article(topic, head=f'<meta name="description" content="All about {topic}">'))
    site.route("/docs/glue-again", article("glue"))
    site.route("/docs/unlinked", article("unlinked"))
    site.route("/docs/barred", article("barred"))
    site.route("/about", article("about"))
    site.route("/docs/prices.docx", docx("".join(map(paragraph, paragraphs("prices")))), "application/octet-stream")
    site.route("/robots.txt", "User-agent: *\nDisallow: /docs/barred\n", "text/plain")
    entry = f"<url><loc>{site.origin}/docs/unlinked</loc></url>"
    site.route(
        "/sitemap.xml", f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entry}</urlset>', "text/xml"
    )
    linked = [*TOPICS, "glue-again", "prices.docx", "missing", "barred"]
    links = "".join(f'<p><a href="/docs/{name}">On {name}</a></p>' for name in linked)
    return site.route("/docs/", article("everything", extra=links))


def names(documents):
    return {document["metadata"]["sourceURL"].rpartition("/")[2] for document in documents}


def post(service, path, **fields):
    return service.call("POST", f"/v2/{path}", json.dumps(fields), {"Content-Type": "application/json"})


def start(service, kind, **fields):
    """The path of a new job."""
    reply = post(service, kind, **fields)
    assert reply.code == 200, reply.text
    return f"/v2/{kind}/{reply.json['id']}"


def ended(service, job):
    until(lambda: service.call("GET", job).json["status"] != "scraping")
    return service.call("GET", job).json
