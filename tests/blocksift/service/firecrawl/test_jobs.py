import asyncio
import json
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from filelock import FileLock

from blocks.links.link import Folder, Follow
from blocksift.loop import LoopThread
from blocksift.service.error_body import ServiceError
from blocksift.service.firecrawl import job_board, job_folder
from blocksift.service.firecrawl.job_pages import MAX_TIMEOUTS_IN_A_ROW, ResultKeeper
from blocksift.service.firecrawl.path_scope import PathScope
from blocksift.service.firecrawl.request_bodies import BatchBody, CrawlBody
from blocksift.service.shared_extractor import Order, SharedExtractor
from tests.blocksift.service.firecrawl.sample_site import TOPICS, ended, manual, names, post, start
from tests.blocksift.service.running import OPEN, held_page, running
from tests.blocksift.sites import PATIENCE_S, PLEA, article, paragraphs, until


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """With no selectors of the operator's, which would outrank what a crawl learns."""
    with running(tmp_path_factory.mktemp("plain"), "--allow-private", "--timeout", "120") as started:
        yield started


@pytest.fixture
def loop():
    """Playwright's fixtures leave a loop running in the tests' own thread."""
    with closing(LoopThread()) as thread:
        yield thread


def test_a_crawl_learns_its_site_and_accounts_for_every_page(plain, new_server):
    site = new_server()
    job = start(plain, "crawl", url=manual(site), scrapeOptions={"formats": ["markdown", "rawHtml", "links"]})
    done = ended(plain, job)
    assert done["status"] == "completed" and done["completed"] == done["total"] == len(done["data"])
    assert names(done["data"]) - {""} == {*TOPICS, "unlinked", "prices.docx"}
    assert "1 duplicate page" in done["warning"] and not site.hits("/about")
    assert "2 pages could not be read" in done["warning"]
    [saws] = [page for page in done["data"] if names([page]) == {"saws"}]
    assert paragraphs("saws")[0] in saws["markdown"] and PLEA not in saws["markdown"] and PLEA in saws["rawHtml"]
    assert saws["metadata"]["description"] == "All about saws" and f"{site.origin}/about" in saws["links"]
    errors = plain.call("GET", f"{job}/errors").json
    assert [(each["url"], each["code"]) for each in errors["errors"]] == [(f"{site.origin}/docs/missing", "GONE")]
    assert errors["robotsBlocked"] == [f"{site.origin}/docs/barred"]

    paged, link = [], f"{plain.origin}{job}?limit=3"
    while link:
        part = plain.call("GET", link.removeprefix(plain.origin)).json
        assert len(part["data"]) <= 3
        paged, link = paged + part["data"], part.get("next")
    assert paged == done["data"]
    assert plain.call("DELETE", job).code == 409
    for other in ("/v2/crawl/active", job.replace("crawl", "batch/scrape"), job[:-1]):
        assert plain.call("GET", other).code == 404


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"limit": 1}, {""}),
        ({"sitemap": "only"}, {"", "unlinked"}),
        ({"includePaths": ["^/docs/(saws|oils|unlinked)$"], "excludePaths": ["oil"], "ignoreSitemap": True}, {"saws"}),
        ({"crawlEntireDomain": True, "includePaths": ["about|unlinked"], "maxDiscoveryDepth": 1}, {"about"}),
    ],
)
def test_the_bounds_of_a_crawl(plain, new_server, options, expected):
    assert names(ended(plain, start(plain, "crawl", url=manual(new_server()), **options))["data"]) == expected


def test_a_crawl_says_why_it_is_short(plain, new_server):
    url = manual(new_server())
    assert "limit was reached with 11 links" in ended(plain, start(plain, "crawl", url=url, limit=1))["warning"]
    assert "crawlEntireDomain" in ended(plain, start(plain, "crawl", url=f"{url}saws"))["warning"]


def test_a_crawl_reads_the_data_at_which_it_starts(plain, server):
    url = server.page('{"total": 12345}', content_type="application/json")
    assert "12345" in ended(plain, start(plain, "crawl", url=url, limit=1))["data"][0]["markdown"]


def test_the_whole_page_on_request(plain, new_server):
    url, whole = manual(new_server()), {"onlyMainContent": False}
    [crawled] = ended(plain, start(plain, "crawl", url=url, limit=1, scrapeOptions=whole))["data"]
    assert crawled == post(plain, "scrape", url=url, **whole).json["data"]
    assert "Newsletter" in crawled["markdown"] and "Copyright 2024" in crawled["markdown"]
    assert crawled["markdown"].count("On everything") == 1


def scope(start_url="https://example.com/docs/a", **fields):
    made = PathScope(CrawlBody(url=start_url, **fields), start_url, Follow())
    made.add(Folder("example.com", "/"))
    return made


def test_scope():
    assert scope().holds("https://example.com/docs/a/b") and not scope().holds("https://example.com/docs/b")
    assert scope(allow_subdomains=True).holds("https://blog.example.com/b")
    assert not scope(allow_subdomains=True).holds("https://notexample.com/b")
    assert not scope().holds("https://blog.example.com/docs/a/b")
    one = scope(ignore_query_parameters=True)
    assert [one.holds(f"https://example.com/docs/a/b?{query}") for query in "xyx"] == [True, False, True]
    assert scope(include_paths=("/文档$",)).holds("https://example.com/docs/a/%E6%96%87%E6%A1%A3")
    assert not scope(exclude_paths=(r"\?print",), regex_on_full_url=True).holds("https://example.com/docs/a/b?print")
    assert not scope(include_paths=("(a+)+$",)).holds(f"https://example.com/docs/a/{'a' * 2000}!")  # for ever in `re`


def test_patterns_are_bounded_together():
    assert scope(include_paths=tuple(f"^/docs/a/section-{number}/.*" for number in range(100))).holds(
        "https://example.com/docs/a/section-99/b"
    )
    with pytest.raises(ServiceError, match="excludePaths is too large"):
        scope(exclude_paths=tuple(f"{number}[ab]{{1000}}" for number in range(100)))


def test_a_batch_shows_its_pages_as_they_finish_and_can_be_cancelled(service, new_server):
    site = new_server()
    held, release = held_page(site, article("held"))
    first = site.page(article("first"))
    reply = post(service, "batch/scrape", urls=[first, "not a url", f"{site.origin}/missing", held])
    assert reply.json["invalidURLs"] == ["not a url"]
    job = reply.json["url"].removeprefix(service.origin)
    until(lambda: site.hits(held) and service.call("GET", f"{job}/errors").json["errors"])
    until(lambda: service.call("GET", job).json["data"])
    elsewhere = new_server().page(article("single"))
    assert post(service, "scrape", url=elsewhere).code == 200  # the job has one of the two tabs, and never both
    assert service.call("DELETE", job).json["status"] == "cancelled"
    after = service.call("GET", job).json
    assert (after["status"], after["completed"], after["total"]) == ("cancelled", 1, 3)
    assert after["data"] == [post(service, "scrape", url=first).json["data"]]
    release.set()


def chain(site, length):
    """Pages that each lead to the next. The last is answered only once the event is set."""
    release = threading.Event()
    for number in range(length):
        page = article(f"step {number}", extra=f'<p><a href="/topic-{"x" * (number + 1)}">Further</a></p>')
        site.route(f"/topic-{'x' * number}" if number else "/", page)
    last = f"/topic-{'x' * length}"
    site.route(last, lambda handler: release.wait(PATIENCE_S) and handler.reply(article("last")))
    return last, release


def test_a_cancelled_crawl_gives_the_pages_that_it_has(service, new_server):
    site = new_server()
    last, release = chain(site, 2)
    job = start(service, "crawl", url=f"{site.origin}/")
    until(lambda: site.hits(last))
    during = service.call("GET", job).json
    assert (during["status"], during["completed"], during["total"], during["data"]) == (
        "scraping",
        4,
        5,
        [],
    )  # two are 404
    service.call("DELETE", job)
    until(lambda: len(service.call("GET", job).json["data"]) == 2)
    assert service.call("GET", job).json["status"] == "cancelled"
    release.set()


def test_jobs_outlast_a_stop_and_a_kill_and_then_expire(tmp_path, new_server):
    site, other = new_server(), new_server()
    last, release = chain(site, 2)
    held, release_batch = held_page(other, article("held"))
    first = other.page(article("first"))
    with running(tmp_path, *OPEN) as service:
        crawl, batch = (
            start(service, "crawl", url=f"{site.origin}/"),
            start(service, "batch/scrape", urls=[first, held]),
        )
        until(lambda: site.hits(last) and service.call("GET", batch).json["data"])
        service.process.terminate()
        assert service.process.wait(PATIENCE_S) == 0
    with running(tmp_path, *OPEN) as service:
        until(lambda: len(site.hits(last)) == 2)
    release.set(), release_batch.set()
    with running(tmp_path, *OPEN) as service:
        assert (len(ended(service, crawl)["data"]), len(ended(service, batch)["data"])) == (3, 2)
    assert len(site.hits("/")) == len(other.hits(first)) == 1

    record = tmp_path / "blocksift-jobs" / batch.rpartition("/")[2] / "job.json"
    long_ago = (datetime.now(UTC) - timedelta(hours=25)).isoformat()
    record.write_text(json.dumps(json.loads(record.read_text()) | {"ended_at": long_ago}))
    with running(tmp_path, *OPEN) as service:
        assert service.call("GET", batch).code == 404 and len(service.call("GET", crawl).json["data"]) == 3
        until(lambda: not record.parent.exists())


@pytest.mark.browser
def test_jobs_are_bounded_in_number_and_disk(loop, tmp_path, new_server, monkeypatch):
    site = new_server()
    batch = BatchBody(urls=tuple(site.page(article(topic)) for topic in TOPICS), max_concurrency=1)
    monkeypatch.setattr(job_board, "MAX_UNFINISHED", 1)
    monkeypatch.setattr(job_board, "MAX_TOTAL_BYTES", 10_000)
    monkeypatch.setattr(job_folder, "MAX_JOB_BYTES", 10_000)

    async def run():
        async with SharedExtractor(allow_private=True) as extractor:
            board = job_board.JobBoard(extractor, tmp_path)
            try:
                job = board.add(batch)
                with pytest.raises(ServiceError, match=r"busy.*unfinished"):
                    board.add(batch)
                with pytest.raises(ServiceError, match="unavailable"):
                    job_board.JobBoard(extractor, tmp_path).add(batch)
                while not job.record.ended_at:
                    await asyncio.sleep(0.05)
                await board.await_ending(job)
                with pytest.raises(ServiceError, match=r"busy.*expired"):
                    board.add(batch)
                return job
            finally:
                await board.close()

    job = loop.run(run())
    assert job.record.status == "failed" and "disk" in job.record.error and 0 < len(job.documents) < len(TOPICS)


def test_a_job_that_runs_out_of_time_keeps_its_pages_for_the_next_service(loop, tmp_path):
    job = job_folder.JobFolder.create(tmp_path / str(uuid4()), BatchBody(urls=("http://127.0.0.1/",) * 2))
    job.add_document(0, {"markdown": "Read in time."})
    job.record.created_at -= timedelta(hours=25)
    job.save()

    async def run():
        async with SharedExtractor() as extractor:
            board = job_board.JobBoard(extractor, tmp_path)
            with FileLock(tmp_path / "lock"):  # the service before it has not yet stopped
                board.start()
            try:
                found = board.find(job.id, is_crawl=False)
                while not found.record.ended_at:
                    await asyncio.sleep(0.01)
                return board.find(job.id, is_crawl=False)
            finally:
                await board.close()

    found = loop.run(run())
    assert (found.record.status, len(found.documents), found.errors) == ("failed", 1, [])
    assert "24 hours" in found.record.error


@pytest.mark.browser
def test_a_job_gives_up_on_selectors_that_never_finish(loop, tmp_path):
    body = BatchBody(urls=("http://127.0.0.1/",), exclude_tags=("div" + ":has(div" * 12 + " b" + ")" * 12,))

    async def run():
        job = job_folder.JobFolder.create(tmp_path / "job", body)
        async with SharedExtractor() as extractor:
            [page] = await extractor.fetch(Order([], article("deep", extra="<div>A line" * 150)))
            with closing(ResultKeeper(job, body, await extractor.choices(), extractor.impurities, 0.1)) as keeper:
                for key in range(MAX_TIMEOUTS_IN_A_ROW):
                    assert job.record.status == "scraping"
                    await keeper.keep(key, body.urls[0], page)
        return job.record

    record = loop.run(run())
    assert record.status == "failed" and "excludeTags" in record.error
