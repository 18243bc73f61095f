import asyncio
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from playwright.async_api import async_playwright

import blocksift
from render.browser.install import find_browser
from tests.blocksift.sites import PLEA, alive, article, descendants, paragraphs, run, until


@pytest.fixture(scope="module")
def extractor():
    with blocksift.Extractor(keep=".story") as shared:
        yield shared


def test_a_url_a_file_and_html_give_the_same_text(extractor, server, tmp_path):
    html = article("ash")
    (tmp_path / "ash.html").write_text(html)
    documents = [extractor.extract(source) for source in (server.page(html), tmp_path / "ash.html")]
    documents += [extractor.extract(html=html, url="https://a.test/x")]
    assert {document.text for document in documents} == {"\n".join([*paragraphs("ash"), PLEA])}
    assert documents[-1].site == "a.test" and PLEA in documents[-1]._repr_html_()


def test_many_gives_one_result_for_each_input_with_failures_as_values(extractor, server, tmp_path):
    (tmp_path / "secret.txt").write_text("a secret")
    good = server.page(article("ash"))
    inputs = [good, good, f"{server.origin}/missing", "", None, str(tmp_path / "secret.txt"), tmp_path / "absent.html"]
    results = list(extractor.extract_many(iter(inputs)))
    assert sorted(getattr(result, "status", "ok") for result in results) == ["gone", *["invalid_url"] * 4, "ok", "ok"]
    assert "a secret" not in repr(results)


def test_a_string_never_opens_a_file_and_a_path_is_never_a_url(extractor, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ash.html").write_text(article("ash"))
    names = ["ash.html", "./ash.html", str(tmp_path / "ash.html"), (tmp_path / "ash.html").as_uri(), "-", "."]
    for name in names:
        with pytest.raises(blocksift.BlocksiftError):
            extractor.extract(name)
    assert [result.status for result in extractor.extract_many(names)] == ["invalid_url"] * len(names)
    with pytest.raises(blocksift.BlocksiftError, match=r"Path\('ash.html'\)"):
        extractor.extract("ash.html")
    for name in (server.page(article("ash")).removeprefix("http://"), "-"):
        with pytest.raises(blocksift.BlocksiftError, match="cannot read"):
            extractor.extract(Path(name))
    assert extractor.extract(Path("ash.html")).title == "On ash"


FORKING = """
import multiprocessing, sys, blocksift

def inherited(url):
    try:
        return extractor.extract(url).title
    except blocksift.BlocksiftError as error:
        extractor.close()
        return str(error)

def own(url):
    return blocksift.extract(url).title

url = sys.argv[1]
extractor = blocksift.Extractor()
list(extractor.extract_many([url]))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(inherited, [url]), pool.apply(own, [url]), extractor.extract(url).title, sep="\\n")
    extractor.close()
    print("closed")
"""


def test_an_inherited_extractor_raises_and_closing_waits_for_no_forked_process(server, tmp_path):
    done = run(tmp_path, FORKING, server.page(article("ash")), command=[sys.executable, "-c"])
    refusal, *rest = done.stdout.splitlines()
    assert "make an extractor in each process" in refusal
    assert (done.returncode, rest) == (0, ["On ash", "On ash", "closed"])


def test_an_empty_cell_among_a_crawls_sources_is_named(tmp_path):
    with pytest.raises(blocksift.BlocksiftError, match="nan is neither a URL nor a path"):
        blocksift.crawl(["https://a.test/", float("nan")], tmp_path / "db")


def test_many_streams_and_can_be_left_early(extractor, server):
    release = threading.Event()
    slow, quick = server.page(lambda handler: release.wait()), server.page(article("ash"))
    for result in extractor.extract_many([slow, quick]):
        assert result.url == quick
        break
    release.set()
    assert extractor.extract(quick).title == "On ash"


def test_a_failure_is_raised_with_its_status(extractor, server):
    with pytest.raises(blocksift.BlocksiftError) as caught:
        extractor.extract(f"{server.origin}/missing")
    failure = pickle.loads(pickle.dumps(caught.value))
    assert (failure.status, failure.http_status) == ("gone", 404)
    with pytest.raises(blocksift.BlocksiftError, match="html="):
        extractor.extract(article("ash"))


@pytest.mark.parametrize(
    "options", [{"method": "best"}, {"keep": "p["}, {"scripts": "off"}, {"timeout": 0}, {"db": "absent.duckdb"}]
)
def test_a_bad_option_is_refused_at_once(options):
    with pytest.raises(blocksift.BlocksiftError):
        blocksift.Extractor(**options)
    with pytest.raises(TypeError, match="the options are method"):
        blocksift.Extractor(methd="model")


def test_both_forms_work_inside_a_loop_and_end_their_processes(server, tmp_path, caplog):
    urls = [server.page(article(name)) for name in ("ash", "birch")]
    others, ours = descendants(), set()

    async def main():
        blocksift.crawl(urls, tmp_path / "db")
        async with blocksift.AsyncExtractor(db=tmp_path / "db") as extractor:
            [cleaned] = [result async for result in extractor.extract_many([server.page(article("cedar"))])]
            foreign = await extractor.extract(urls[0], site="another")
            ours.update(descendants() - others)
        return cleaned, foreign

    with ThreadPoolExecutor() as thread:  # pytest-playwright may have a loop running on this one
        cleaned, foreign = thread.submit(asyncio.run, main()).result()
    assert paragraphs("cedar")[-1] in cleaned.text and PLEA not in cleaned.text
    assert PLEA in foreign.text and "no impurities of a site named 'another'" in caplog.text
    assert ours
    until(lambda: not alive(ours))


def test_a_users_own_async_page_is_extracted_and_left_open(renderers, server):
    url = server.page(article("ash"))

    async def main():
        async with async_playwright() as playwright:
            page = await (await playwright.chromium.launch(executable_path=find_browser())).new_page()
            await page.goto(url)
            await page.evaluate("document.querySelector('.story p:last-child').textContent = 'As the user left it.'")
            with pytest.raises(TypeError, match="extract_async"):
                blocksift.extract(page=page)
            return await blocksift.extract_async(page=page, keep=".story"), await page.title()

    document, title = renderers.run(main())
    assert document.text == "\n".join([*paragraphs("ash"), "As the user left it."])
    assert (document.url, title, len(server.hits(url))) == (url, "On ash", 1)


def test_a_script_needs_no_guard_and_no_close(server, tmp_path):
    (tmp_path / "script.py").write_text(
        "import blocksift, psutil\n"
        f"results = blocksift.Extractor().extract_many([{server.page(article('ash'))!r}] * 3)\n"
        "print(next(results).title)\n"
        "print(*(child.pid for child in psutil.Process().children(recursive=True)))\n"
    )
    done = run(tmp_path, "script.py", command=[sys.executable])
    title, pids = done.stdout.splitlines()
    assert (done.returncode, title) == (0, "On ash") and "Traceback" not in done.stderr
    until(lambda: not alive(process for process in psutil.process_iter() if str(process.pid) in pids.split()))
