"""Markdown with its images, from archives, saved pages and servers on loopback."""

import re
import threading
from base64 import b64decode

import pytest

import blocksift
from store.export.image_types import inert_image
from store.export.images import ImageFolder, image_links
from tests.blocksift.sites import PATIENCE_S, article, run, started, until
from tests.render.sources.archives.samples import SITE, response

PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")
GIF = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


def illustrated(name, *links):
    return article(name, extra="".join(f'<p><img src="{link}" width="600" height="400"></p>' for link in links))


def crawl(folder, *sources, **options):
    return blocksift.crawl(sources, folder / "crawl.duckdb", folder / "dataset", keep=".story", **options)


def shown(out):
    """For each image of each file, in order: its bytes if it is saved, or else its address."""
    return [
        (file.parent / link).read_bytes() if link.startswith("../") else link
        for file in sorted(out.glob("markdown/*/*.md"))
        for link in re.findall(r"^!\[.*?\]\((\S+)\)", file.read_text(), re.M)
    ]


def test_images_are_saved_once_by_content_and_failures_stay_links(new_server, tmp_path):
    site = new_server()
    links = [
        site.route("/a(1).php?x=1", PNG, "text/html"),
        site.route("/same.jpg", PNG, "image/jpeg"),
        site.route("/moved", "", status=302, headers={"Location": site.route("/b", GIF, "image/png")}),
        site.route("/page.png", "<script>alert(1)</script>", "image/png"),
        f"{site.origin}/late.gif",
    ]
    pages = [site.page(illustrated("ash", *links)), site.page(illustrated("birch", links[0]))]
    crawl(tmp_path, *pages, delay=0.3, headers={"X-Key": "hush"})
    site.requests.clear()
    done = run(tmp_path, "export", "--format", "markdown", "--images", "-H", "X-Key: hush")
    assert done.returncode == 0, done.stderr
    assert "3 images saved; 2 stay links" in done.stderr and "404" in done.stderr and "is no image" in done.stderr
    assert shown(tmp_path / "dataset") == [PNG, PNG, GIF, *links[3:], PNG]
    assert sorted(file.suffix for file in tmp_path.glob("dataset/markdown/images/[!.]*")) == [".gif", ".png"]
    assert {(request.headers["Referer"], request.headers["X-Key"]) for request in site.requests} == {(pages[0], "hush")}
    assert len(site.requests) == 6
    assert site.requests[-1].time - site.requests[0].time > 0.6
    assert b"hush" not in (tmp_path / "crawl.duckdb").read_bytes()

    site.route("/late.gif", GIF)
    site.requests.clear()
    for images in (True, False):
        blocksift.Crawl(tmp_path / "crawl.duckdb").export(tmp_path / "dataset", format="markdown", images=images)
        assert shown(tmp_path / "dataset") == [PNG, PNG, GIF, links[3], GIF, PNG]
    assert sorted(request.path for request in site.requests) == ["/late.gif", "/page.png"]


def test_a_killed_export_resumes(new_server, tmp_path):
    site, released = new_server(), threading.Event()
    links = [site.route("/1", PNG), site.route("/2", lambda h: released.wait(PATIENCE_S) and h.reply(GIF))]
    crawled = crawl(tmp_path, site.page(illustrated("ash", *links)), per_host=1)
    with started(tmp_path, "export", "--format", "markdown", "--images"):
        until(lambda: site.hits("/2"))
    released.set()
    crawled.export(tmp_path / "dataset", format="markdown", images=True)
    assert (shown(tmp_path / "dataset"), len(site.hits("/1"))) == ([PNG, GIF], 1)


def test_an_archive_gives_its_images_but_no_consent_to_a_private_address(new_server, tmp_path, caplog):
    site = new_server()
    links = [f"{SITE}/tree.png", site.route("/private.gif", GIF)]
    archive = tmp_path / "pages.warc"
    page = response(f"{site.origin}/ash", illustrated("ash", *links).encode())
    archive.write_bytes(page + response("/tree.png", PNG, "image/png"))
    crawled = crawl(tmp_path, archive)
    crawled.export(tmp_path / "a", format="markdown", images=True)
    assert (shown(tmp_path / "a"), site.requests) == ([PNG, links[1]], [])
    assert "private" in caplog.text
    dataset = blocksift.Crawl(tmp_path / "dataset")
    dataset.export(tmp_path / "b", format="markdown", images=True, images_from=archive, allow_private=True)
    assert shown(tmp_path / "b") == [PNG, GIF]


def test_a_saved_page_gives_the_images_in_its_own_folder(tmp_path):
    (tmp_path / "saved/ash_files").mkdir(parents=True)
    (tmp_path / "saved/ash_files/树 640").write_bytes(PNG)
    (tmp_path / "outside.gif").write_bytes(GIF)
    (tmp_path / "saved/ash.html").write_text(
        '<meta charset="utf-8">' + illustrated("ash", "ash_files/树 640", "../outside.gif"), encoding="utf-8"
    )
    crawl(tmp_path, tmp_path / "saved/ash.html")
    for db in ("crawl.duckdb", "dataset"):
        blocksift.Crawl(tmp_path / db).export(tmp_path / f"{db}.out", format="markdown", images=True)
        assert shown(tmp_path / f"{db}.out") == [PNG, (tmp_path / "outside.gif").as_uri()]


def test_a_crawls_proxy_is_not_bypassed(new_server, tmp_path):
    site, proxy = new_server(), new_server()
    (tmp_path / "ash.html").write_text(illustrated("ash", site.route("/1", PNG)))
    crawled = crawl(tmp_path, tmp_path / "ash.html", proxy=proxy.origin.replace("//", "//me:hush@"), allow_private=True)
    with pytest.raises(blocksift.BlocksiftError, match="--proxy"):
        crawled.export(tmp_path / "out", format="markdown", images=True)
    assert not site.requests and b"hush" not in (tmp_path / "crawl.duckdb").read_bytes()


def test_code_that_shows_an_image_link_is_left_alone(tmp_path):
    folder, line = ImageFolder(tmp_path), "![a \\] b](https://a.test/1.png)"
    folder.save("https://a.test/1.png", PNG)
    code = f"- ````md\n  ```\n  {line}\n  ````\n\nWrite `{line}`.\n\n"
    assert list(image_links(f"{code}> 1. {line}")) == ["https://a.test/1.png"]
    name = ImageFolder(tmp_path).names["https://a.test/1.png"]
    assert folder.relinked(f"{code}> 1. {line}") == f"{code}> 1. ![a \\] b](../images/{name})"


def test_a_drawing_looks_the_same_and_runs_no_script(page, new_server, tmp_path):
    site = new_server()
    drawing = f"""<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"
        viewBox="10 10 100 50" onload="window.broken = 1"><script>window.broken = 1</script>
        <image href="{site.origin}/beacon" width="0" height="0"/>
        <rect x="20" y="20" width="30" height="20" fill="teal"/>
        <foreignObject x="60" y="20" width="40" height="20"><div xmlns="http://www.w3.org/1999/xhtml"
        style="background: red; height: 10px"/></foreignObject></svg>""".encode()
    image = inert_image(drawing)
    (tmp_path / "inert.svg").write_bytes(image.body)
    page.goto((tmp_path / "inert.svg").as_uri())
    assert (image.extension, page.evaluate("window.broken"), site.requests) == ("svg", None, [])
    looks = []
    for body in (drawing, image.body):
        page.goto(site.page(f'<img src="{site.page(body, content_type="image/svg+xml")}">'))
        looks.append(page.locator("img").screenshot())
    assert looks[0] == looks[1]


@pytest.mark.parametrize("body", [b"", b"<html><svg/></html>", b"<svg/>", b"%PDF-1.7", b"MZ\x90\x00"])
def test_other_files_are_no_images(body):
    assert inert_image(body) is None
