"""`forget` leaves nothing of a page: in the database's bytes, in an article that it was part of, or in an export."""

import base64
import re
from contextlib import suppress

import pytest
import zstandard
from pyarrow import parquet

import blocksift
from tests.blocksift.jobs.following_sites import CHOSEN, page
from tests.blocksift.sites import paragraphs
from tests.store.samples import ask

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
ZSTD_FRAME = re.compile(re.escape(b"\x28\xb5\x2f\xfd"))
ERASE = "store.cluster.shards.erase"


def holds(data, word):
    """Also inside compressed frames, at any depth."""
    for found in ZSTD_FRAME.finditer(data):
        with suppress(zstandard.ZstdError):
            if holds(zstandard.ZstdDecompressor().decompressobj().decompress(data[found.start() :]), word):
                return True
    return word in data


def holders(folder, word):
    files = [file for file in folder.rglob("*") if file.is_file()]
    tables = [file for file in files if file.suffix == ".parquet" and word in str(parquet.read_table(file).to_pylist())]
    return {
        str(file.relative_to(folder)) for file in files if file in tables or holds(file.read_bytes(), word.encode())
    }


def text(name):
    return "".join(f"<p>{line}</p>" for line in paragraphs(name))


@pytest.fixture
def urls(server):
    """An article of three parts, and two other pages with an image each and one in common."""
    for number, name in enumerate(("alder", "quokka", "willow"), 1):
        onward = f'<nav><a rel="next" href="/story?page={number + 1}">Next page</a></nav>' * (number < 3)
        server.route("/story" + f"?page={number}" * (number > 1), page("trees", body=text(name), extra=onward))
    for number, name in enumerate(("a", "b", "both")):
        server.route(f"/{name}.png", lambda handler, end=bytes(number): handler.reply(PNG + end, "image/png"))
    for path, name in (("a", "wombat"), ("b", "hazel")):
        images = "".join(f'<img src="/{image}.png" width="600" height="400">' for image in (path, "both"))
        server.route(f"/{path}", page(path, body=text(name) + images))
    return [f"{server.origin}/{path}" for path in ("story", "a", "b")]


@pytest.mark.parametrize("ray", [None, "local"])
def test_nothing_is_left(tmp_path, urls, ray):
    out = tmp_path / "dataset"
    if ray:
        pytest.importorskip("ray")
    place = {"ray": ray} if ray else {"db": tmp_path / "crawl.duckdb"}
    stored = blocksift.crawl(urls, out=out, impurity="off", **place, **CHOSEN)
    stored.export(out, format="markdown", images=True, allow_private=True)
    stored.export(out, format="chunks", chunk_size=300)
    stored.export(out, format="jsonl", where="url NOT LIKE '%/b'")
    assert holders(tmp_path, "quokka") and len(list(out.glob("markdown/images/*.png"))) == 3
    [(before,)] = ask(place.get("db", out), "SELECT now()::VARCHAR")

    assert stored.forget([urls[1], f"{urls[0]}?page=2"]) == 2
    assert holders(tmp_path, "quokka") == holders(tmp_path, "wombat") == set()
    assert (
        len(list(out.glob("markdown/images/*.png"))) == 2
        and "a.png" not in (out / "markdown/images/.addresses").read_text()
    )
    assert ask(place.get("db", out), "SELECT text FROM documents WHERE url LIKE '%story'") == [
        ("\n".join(paragraphs("alder") + paragraphs("willow")),)
    ]
    assert len((out / "jsonl/part-0.jsonl").read_text().splitlines()) == 1
    assert max(map(len, parquet.read_table(out / "chunks")["markdown"].to_pylist())) <= 300

    stored.export(tmp_path / "updates", since=before)
    assert ask(tmp_path / "updates", "SELECT url, gone_at IS NULL FROM documents ORDER BY url") == [
        (urls[1], False),
        (urls[0], True),
    ]
    if not ray:
        with pytest.raises(blocksift.BlocksiftError, match="export from its database"):
            blocksift.Crawl(out).export(tmp_path / "updates", since=before)


@pytest.mark.parametrize(("ray", "step"), [(None, "store.database.writer.Store.compact"), ("local", ERASE)])
def test_an_interrupted_forget_is_finished_by_the_same_command(tmp_path, monkeypatch, ray, step):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    if ray:
        pytest.importorskip("ray")
    out, files = tmp_path / "stored/dataset", [tmp_path / "a.html", tmp_path / "b.html"]
    for file, name in zip(files, ("wombat", "hazel"), strict=True):
        file.write_text(page(name))
    stored = blocksift.crawl(files, out=out, **{"ray": ray} if ray else {"db": out.with_name("db")}, **CHOSEN)
    stored.export(out, format="markdown")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(step, interrupt)
        stored.forget(str(files[0]))
    assert holders(out.parent, "wombat")
    assert stored.forget(str(files[0])) == 0
    assert not holders(out.parent, "wombat") and len(stored.documents()) == 1
