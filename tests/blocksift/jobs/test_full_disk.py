"""A disk that really fills up, under the database, the export and the browser's temporary files."""

import os
import subprocess
from contextlib import suppress

import pytest

from blocks.errors import BlocksiftError
from store.database.connections import create, write
from store.export.formats import export
from tests.blocksift.sites import CHOSEN, article, paragraphs, run
from tests.store.samples import ask

NAMES = ("ash", "birch", "cedar", "elm", "fir")


@pytest.fixture
def disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("d")
    try:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this user cannot mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        while True:
            ballast.write(bytes(1 << 20))


@pytest.mark.parametrize("moment", ["start", "fetch"])
@pytest.mark.parametrize("holding", ["database", "export", "temporary"])
def test_a_full_disk_loses_no_page(new_server, disk, tmp_path, holding, moment):
    places = {name: (disk if name == holding else tmp_path) / name for name in ("database", "export", "temporary")}
    places["temporary"].mkdir()
    site = new_server()
    urls = [site.route(f"/{name}", article(name)) for name in NAMES]
    if moment == "start":
        fill(disk)
    else:
        site.route("/birch", lambda handler: (fill(disk), handler.reply(article("birch"))))

    def crawl():
        options = ["--db", places["database"], "--out", places["export"], "--concurrency", 1, *CHOSEN[2:]]
        return run(tmp_path, "crawl", *urls, *options, env={**os.environ, "TMPDIR": str(places["temporary"])})

    full = crawl()
    assert "Traceback" not in full.stderr
    if full.returncode or holding != "temporary":
        assert full.returncode == 1 and "No space left" in full.stderr.splitlines()[-1]

    (disk / "ballast").unlink()
    site.route("/birch", article("birch"))
    assert crawl().returncode == 0
    texts = ask(places["export"], "SELECT text FROM documents ORDER BY url")
    assert texts == [("\n".join(paragraphs(name)),) for name in NAMES]
    assert list(places["temporary"].iterdir()) == []


def test_an_export_that_fills_the_disk_says_so_in_plain_words(disk, tmp_path):
    db = tmp_path / "crawl.duckdb"
    create(db)
    with write(db) as connection:
        noise = "list_reduce([md5(i || '-' || j) FOR j IN range(300)], lambda a, b: a || b)"
        connection.execute(f"INSERT INTO documents (text) SELECT {noise} FROM range(2000) AS rows(i)")
    fill(disk)
    os.truncate(disk / "ballast", 63 << 20)
    with pytest.raises(BlocksiftError) as raised:
        export(db, disk / "out")
    assert str(raised.value) == f"cannot write to {disk / 'out'}: No space left on device"
