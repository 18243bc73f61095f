"""A site's content pages, each once: in the store, the summary and the exports."""

from datetime import UTC, datetime
from importlib.util import find_spec

import pandas as pd
import pytest

import blocksift
from tests.blocksift.jobs.following_sites import CHOSEN, SKIPPED, crawl, page, publish_blog, skip_reasons
from tests.blocksift.sites import run


def chunked(done, folder, **options):
    done.export(folder, format="chunks", **options)
    return pd.read_parquet(folder / "chunks")


def test_a_blog_gives_its_posts(tmp_path, new_server):
    site = new_server()
    done = crawl(tmp_path, publish_blog(site), follow=True)
    posts = {f"{site.origin}/{name}" for name in ("oak", "elm")}
    assert skip_reasons(done, site) == SKIPPED
    assert done.summary.skipped == {"duplicate": 1, "index": 2, "utility": 1}

    chunks = chunked(done, tmp_path / "chunks")
    assert set(chunks.url) == posts and set(chunks.title) == {"On oak", "On elm"}
    assert {"published", "language", "page_type"} < set(chunks.columns)
    assert chunked(done, tmp_path / "all", all=True).url.nunique() == done.export(tmp_path / "j", format="jsonl") == 6
    said = run(tmp_path, "export", "--format", "markdown").stderr
    assert "1 duplicate, 2 index, 1 utility" in said and len(list(tmp_path.glob("dataset/markdown/*/*.md"))) == 2
    done.export(tmp_path / "near", dedupe="near")
    kept = set(pd.read_parquet(tmp_path / "near/documents").url)
    assert posts < kept and not kept & {f"{site.origin}/tag/oak", f"{site.origin}/oak?print=1"}

    # Listing a page, or forgetting its original, brings it back, and an index that is kept in step hears of that.
    since = datetime.now(UTC)
    crawl(tmp_path, f"{site.origin}/tag/oak")
    done.forget(f"{site.origin}/oak")
    news = chunked(done, tmp_path / "news", since=since)
    assert f"{site.origin}/tag/oak" in set(news.dropna(subset="id").url)
    assert not skip_reasons(done, site).keys() & {"/tag/oak", "/oak?print=1"}
    assert f"{site.origin}/oak?print=1" in set(news.dropna(subset="id").url)


@pytest.mark.skipif(not find_spec("ray"), reason="needs the extra blocksift[ray]")
def test_on_ray_the_same_pages_are_skipped(tmp_path, new_server):
    site = new_server()
    done = blocksift.crawl(publish_blog(site), out=tmp_path / "spread", ray="local", follow=True, **CHOSEN)
    assert skip_reasons(done, site) == SKIPPED and done.summary.skipped == {"duplicate": 1, "index": 2, "utility": 1}
    assert done.export(tmp_path / "chunks", format="chunks") == 2


def test_the_pages_of_a_sitemap_can_be_skipped(tmp_path, new_server):
    site = new_server()
    urls = [site.route(path, page("oak")) for path in ("/oak", "/trees/oak", "/trees/old/oak")]
    sitemap = site.route("/map.xml", f"<urlset>{''.join(f'<url><loc>{u}</loc></url>' for u in urls)}</urlset>")
    assert skip_reasons(crawl(tmp_path, [sitemap, urls[2]]), site) == {"/trees/oak": "/oak"}
    assert skip_reasons(crawl(tmp_path, [], refresh=True), site) == {"/trees/oak": "/oak"}
