"""What differs on Windows, with a stand-in for each of its behaviours."""

import asyncio
import io
import nturl2path
import os
import shutil
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import duckdb
import psutil
import pytest

import blocksift
from blocks.hosts import site_of
from blocks.links.link import unpack_links
from blocksift import shell_words
from blocksift.cli import running
from blocksift.service.firecrawl.job_folder import RECORD_FILE, JobFolder
from blocksift.service.firecrawl.request_bodies import BatchBody
from render import child_process
from render.browser import cleanup
from render.browser.chromium import Chromium
from render.files import reading
from render.sources import saved, targets
from render.target import Resource, SavedPage, Target
from store import renaming
from store.export import images, markdown_folder, swap
from tests.blocksift.sites import article
from tests.store.database.test_compaction import PAGES, compacts, wasteful  # noqa: F401
from tests.store.samples import fill, outcome


@pytest.fixture
def on_windows(monkeypatch):
    """Only the given modules are told so: the libraries would look for what Linux lacks."""

    def tell(*modules):
        for module in modules:
            monkeypatch.setattr(module, "sys", SimpleNamespace(**vars(sys) | {"platform": "win32"}))

    return tell


@pytest.fixture
def unmovable_open_files(monkeypatch):
    """A file that this process has open cannot be replaced or moved, and neither can its folders."""

    def refusing(rename):
        def checked(source, target):
            opened = [Path(file.path) for file in psutil.Process().open_files()]
            if any(file.is_relative_to(Path(each).resolve()) for file in opened for each in (source, target)):
                error = PermissionError(13, "Access is denied")
                error.winerror = 5
                raise error
            return rename(source, target)

        return checked

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr(swap, "_can_exchange", lambda _: False)
    monkeypatch.setattr(renaming, "PATIENCE_S", 0)


class NotebookLoop(asyncio.SelectorEventLoop):
    async def subprocess_exec(self, *arguments, **options):
        raise NotImplementedError


@pytest.mark.browser
def test_pages_are_read_where_the_default_loop_cannot_start_a_process(server, monkeypatch):
    monkeypatch.setattr(asyncio, "ProactorEventLoop", type("Able", (asyncio.SelectorEventLoop,), {}), raising=False)
    monkeypatch.setattr(asyncio, "new_event_loop", NotebookLoop)
    url = server.page(article("ash"))

    async def cell():
        assert blocksift.extract(url).title == "On ash"
        async with blocksift.AsyncExtractor() as extractor:
            assert (await extractor.extract(url)).title == "On ash"
            assert [each.title async for each in extractor.extract_many([url])] == ["On ash"]
            assert (await extractor.map_site(url, visits=1)).pages[0].url == url

    def notebook():
        with asyncio.Runner(loop_factory=NotebookLoop) as runner:
            runner.run(cell())

    with ThreadPoolExecutor(1) as thread:  # the main one may be inside Playwright's loop
        thread.submit(notebook).result()


@pytest.mark.slow
def test_a_store_is_compacted_though_an_open_file_cannot_be_replaced(wasteful, unmovable_open_files):  # noqa: F811
    remarks = []
    with wasteful.open("rb"):
        assert not compacts(wasteful, remarks.append) and "open in another program" in remarks[0]
    assert compacts(wasteful) and len(blocksift.Crawl(wasteful).documents()) == PAGES


@pytest.mark.slow
def test_what_is_written_while_the_store_is_closed_for_that_is_kept(wasteful, unmovable_open_files, monkeypatch):  # noqa: F811
    def move_late(source, target, **options):
        with duckdb.connect(target) as other:
            other.execute("CREATE TABLE mine AS SELECT 1 AS one")
        renaming.move(source, target, **options)

    monkeypatch.setattr("store.database.connections.move", move_late)
    assert not compacts(wasteful, lambda remark: None)
    assert blocksift.Crawl(wasteful).sql("FROM mine").one.tolist() == [1]


def test_an_export_leaves_a_dataset_whole_while_a_reader_has_a_file_open(tmp_path, unmovable_open_files):
    crawl, out = blocksift.Crawl(fill(tmp_path / "db", outcome("https://a.test/1", "One."))), tmp_path / "out"
    crawl.export(out)
    fill(tmp_path / "db", outcome("https://a.test/2", "Two."))
    with next(out.glob("pages/*.parquet")).open("rb"), pytest.raises(blocksift.BlocksiftError, match="pages is open"):
        crawl.export(out)
    assert len(blocksift.Crawl(out).documents()) == 1 and not (out / ".staging").exists()
    assert crawl.export(out) == 2 and len(blocksift.Crawl(out).pages()) == 2


def test_a_file_that_a_virus_scanner_soon_closes_is_waited_for(tmp_path, unmovable_open_files, monkeypatch):
    monkeypatch.setattr(renaming, "PATIENCE_S", 600)
    with (tmp_path / "draft").open("w") as scanned:
        monkeypatch.setattr(renaming, "time", SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: scanned.close()))
        renaming.move(tmp_path / "draft", tmp_path / "file")
    assert [file.name for file in tmp_path.iterdir()] == ["file"]


def test_the_index_of_images_and_a_jobs_record_are_waited_for_too(tmp_path, unmovable_open_files, monkeypatch):
    monkeypatch.setattr(renaming, "PATIENCE_S", 600)
    monkeypatch.setattr(renaming, "time", SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: scanned.close()))
    folder = images.ImageFolder(tmp_path)
    assert folder.save("https://a.test/1.svg", b'<svg xmlns="http://www.w3.org/2000/svg"/>')
    with (folder.path / images.INDEX).open() as scanned:
        folder.keep_only([])
    assert not (folder.path / images.INDEX).read_bytes()
    job = JobFolder.create(tmp_path / "job", BatchBody(urls=("https://a.test/",)))
    with (job.path / RECORD_FILE).open() as scanned:
        job.stop("cancelled")
    assert JobFolder.load(job.path).record.status == "cancelled"


def test_the_id_of_a_browser_that_has_ended_is_never_killed(on_windows, monkeypatch):
    def open_process(access, inherited, pid):
        if pid == 1:
            raise OSError("no such process")
        held.append(pid)

    def reports():
        yield from ('"folder"', "1", "2")
        assert held == [2]  # at once, so that no other process can get the id meanwhile
        yield "null"

    held = []
    monkeypatch.setitem(sys.modules, "_winapi", SimpleNamespace(OpenProcess=open_process, SYNCHRONIZE=0))
    monkeypatch.setattr(sys, "stdin", reports())
    on_windows(cleanup)
    assert cleanup.read_reports() == ["folder", 2]


def test_ctrl_c_reaches_no_child(on_windows, monkeypatch):
    on_windows(child_process)
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **options: options)
    assert child_process.start_child("any", {})["creationflags"] == 512
    monkeypatch.setattr(asyncio, "get_running_loop", lambda: SimpleNamespace(create_future=lambda: None))
    assert Chromium(False, None)._cleanup["creationflags"] == 512


def test_a_file_readers_memory_includes_the_python_that_a_virtual_environment_starts(on_windows):
    on_windows(reading)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as real:
        stub = SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=0), children=lambda: [psutil.Process(real.pid)])
        assert reading._memory_bytes(stub) > 0


def test_printed_commands_are_quoted_for_powershell(on_windows):
    on_windows(shell_words)
    words = ["--db", r"C:\crawls\a.duckdb", r"D:\My crawl", "https://a.test/?a&b", '[x="$(y)”"]', "#id", ""]
    quoted = r'--db C:\crawls\a.duckdb "D:\My crawl" "https://a.test/?a&b" "[x=""`$(y)`”""]" "#id" ""'
    assert shell_words.join(words) == quoted
    assert shell_words.with_variable("Cookie: ", "HEADER_COOKIE") == '"Cookie: $env:HEADER_COOKIE"'


def test_only_sources_are_taken_for_patterns_of_files(on_windows, tmp_path, monkeypatch):
    for name in ("a.html", "b.html"):
        (tmp_path / name).write_text("<p>Saved.")
    monkeypatch.chdir(tmp_path)
    on_windows(targets)
    assert [each.url[-6:] for each in targets.read_sources(["*.html"], print)] == ["a.html", "b.html"]
    fill(tmp_path / "crawl.duckdb")
    output = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(running, "signal", SimpleNamespace(signal=lambda *_: None, SIGTERM=None))
    monkeypatch.setattr(running, "gc", SimpleNamespace(freeze=lambda: None))
    monkeypatch.setattr("blocksift.cli.commands.signal.signal", lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["blocksift", "sql", "--format", "csv", "SELECT '$HOME\n茶' AS x"])
    monkeypatch.setattr(sys, "stdout", output)
    with pytest.raises(SystemExit):
        running.run(None)
    assert output.buffer.getvalue().decode() == 'x\n"$HOME\n茶"\n'


def test_a_share_keeps_its_host(on_windows, monkeypatch):
    on_windows(saved)
    monkeypatch.setattr(urllib.request, "url2pathname", nturl2path.url2pathname)
    for path in map(PureWindowsPath, (r"\\nas\pages\茶 a.html", r"C:\pages\a.html")):
        assert PureWindowsPath(str(saved.path_of(path.as_uri()))) == path
    assert site_of("file://nas/pages/a.html") == "file://nas/pages"


def test_a_page_on_a_share_finds_its_neighbours(capture, text_of):
    page = b'<link rel="stylesheet" href="a.css"><a href="b.html">Shown</a><p>Hidden'
    files = {"file://nas/pages/a.css": Resource("text/css", b"p { display: none }")}
    url = "file://nas/pages/a.html"
    read = capture(Target(url, open=lambda: SavedPage(url, Resource("text/html", page), files.get)))
    assert text_of(read) == "Shown" and unpack_links(read.links)[0].target == "file://nas/pages/b.html"


def test_a_saved_page_cannot_make_us_look_at_another_share(monkeypatch):
    class Watched(PureWindowsPath):
        def resolve(self):
            looked_at.append(self.drive)
            return Watched("C:/elsewhere")

    looked_at, root = [], Watched("C:/pages")
    monkeypatch.setattr(saved, "Path", Watched)
    for url in ("file:////other.test/share/a.css", "file:///%5C%5Cother.test%5Cshare%5Ca.css"):
        assert saved._find(None, root, root / "a.html", None, url) is None
    assert set(looked_at) == {"C:"}


def test_markdown_paths_fit_in_260_characters(on_windows, tmp_path):
    on_windows(markdown_folder)
    long = outcome("https://a.test/1", "One.", site="site" * 30, title="𠮷" * 9 + "word " * 30)
    crawl = blocksift.Crawl(fill(tmp_path / "db", long, outcome("https://a.test/2", "Two.")))
    crawl.export(tmp_path / "out", format="markdown")
    short, cut = sorted(tmp_path.glob("out/markdown/*/*.md"))
    assert 250 < len(str(cut).encode("utf-16-le")) / 2 < 260 and short.name.startswith("a-title-")


def test_the_browser_may_be_named_without_a_folder(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name.lower().endswith("chrome") and rf"C:\bin\{name}.EXE")
    monkeypatch.setenv("BLOCKSIFT_BROWSER", "chrome")
    assert blocksift.find_browser() == r"C:\bin\chrome.EXE"
