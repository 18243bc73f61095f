"""Runs each guide's commands on a small site of our own, and compares what they print with what the guide shows."""

import gzip
import json
from datetime import UTC, datetime

import pytest

from blocksift.cli.commands import cli
from tests.blocksift.service.running import running
from tests.blocksift.sites import PLEA, article, paragraphs
from tests.docs.examples import examples, replay
from tests.render.sources.archives.samples import response

pytestmark = pytest.mark.browser

EXAMPLE = "https://example.com"
POSTS = {
    "家里的茶叶该怎么存": "茶叶怕四样东西：潮气、光线、高温和异味。存茶的罐子要干净，盖子要严实，绿茶最好放进冰箱。",
    "泡绿茶的水温": "水烧开以后，先倒进一只空的公道杯，等上两分钟，大约就是八十度。芽叶越嫩，越该多等一会儿。",
    "用盖碗不烫手": "水不要倒满，到碗沿往外翻的地方就停。拇指和中指捏住碗沿，食指轻轻按在盖钮上，出汤要快。",
}
SIGN_OFF = "喜欢这篇文章，请点个“在看”，并分享给朋友；长按二维码关注我们。"


def section(name, heading=""):
    return (heading and f'<h2 id="{name}">{heading}</h2>') + "".join(f"<p>{text}</p>" for text in paragraphs(name))


def manual_page(title, *sections):
    return f"""<!doctype html><html lang="en"><title>{title}</title><nav><a href="/docs/">Contents</a></nav>
        <main><h1>{title}</h1>{"".join(sections)}<p>{PLEA}</p></main>"""


def test_a_site_becomes_chunks_and_stays_fresh(new_server, tmp_path):
    site, names = new_server(), ("install", "settings", "plugins")
    contents = "".join(f'<li><a href="{name}">{name.title()}</a>' for name in names)
    site.route("/docs/", manual_page("Welcome", section("welcome"), f"<ul>{contents}</ul>"))
    for name in names:
        site.route(f"/docs/{name}", manual_page(name.title(), section(name)))
    install = ("Install", section("install"), section("windows", "On Windows"))
    site.route("/docs/install", manual_page(*install))
    first, later = examples("guides/site-to-chunks.md", "console")
    replay(first, tmp_path, {EXAMPLE: site.origin})

    site.route("/docs/install", manual_page(*install, section("macos", "On macOS")))
    del site.routes["/docs/plugins"]
    replay(later, tmp_path, {EXAMPLE: site.origin, "2025-01-31T09:00": datetime.now(UTC).isoformat()})


def test_a_list_and_an_archive_become_a_corpus(new_server, tmp_path):
    site = new_server()
    reserved = article("yew", head='<meta name="robots" content="noai">')
    urls = [site.page(article("oak")), site.page(article("ash")), site.page(reserved), f"{site.origin}/missing"]
    (tmp_path / "urls.txt").write_text("\n".join(urls))
    archived = [response(f"https://archived.test/{name}", article(name).encode()) for name in ("elm", "oak")]
    (tmp_path / "pages.warc.gz").write_bytes(b"".join(map(gzip.compress, archived)))
    replay("".join(examples("guides/training-corpus.md", "console")), tmp_path, {})


def test_saved_wechat_posts_become_an_archive(tmp_path):
    for day, (title, text) in enumerate(POSTS.items(), 1):
        (files := tmp_path / f"saved/{day}_files").mkdir(parents=True)
        (files / "photo.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><circle r="{day}"/></svg>')
        (tmp_path / f"saved/{day}.html").write_text(
            f"""<!doctype html><meta charset="utf-8"><body id="activity-detail"><h1 id="activity-name">{title}</h1>
            <a id="js_name">茶事小记</a> <em id="publish_time">2025-03-0{day} 08:00</em><div id="js_content">
            <img src="{day}_files/photo.svg" width="600" height="400"><p>{text}</p><p>{SIGN_OFF}</p></div>""",
            encoding="utf-8",
        )
    replay("".join(examples("guides/wechat-archive.md", "console")), tmp_path, {})


def test_a_shop_becomes_a_table(new_server, tmp_path):
    site = new_server()
    site.route("/", f'<title>Trees</title>{section("trees")}<a href="/oak">Oak</a> <a href="/ash">Ash</a>')
    for name, price, height in (("oak", "24.50", 80), ("ash", "19.00", 65)):
        offer = f"<h1>Young {name}</h1><p>£{price}</p><button>Add to cart</button><p>Height: {height} cm</p>"
        site.route(f"/{name}", f"<meta charset=utf-8><title>Young {name}</title><div>{offer}</div>{section(name)}")
    local = {EXAMPLE: site.origin, "example.com": site.origin.removeprefix("http://")}
    replay("".join(examples("guides/shop-table.md", "console")), tmp_path, local)


def test_an_agent_reads_a_page(new_server, tmp_path):
    site = new_server()
    site.route("/article", article("oak"))
    with running(tmp_path, "--allow-private") as service:
        transcript = "".join(examples("guides/agent-reader.md", "console"))
        replay(transcript, tmp_path, {EXAMPLE: site.origin, "localhost:8000": service.origin})
    configured = json.loads(examples("guides/agent-reader.md", "json")[0])["mcpServers"]["blocksift"]
    assert configured["args"][0] in cli.commands
