import json
import random

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from blocks.errors import BlocksiftError
from blocks.records.record import Item, Post
from store.arrow import arrow_schema
from store.database import connections
from store.export import formats
from store.export.formats import export
from store.export.markdown_folder import safe_name
from store.schema import EXPORTED
from tests.store.samples import ask, contents, failure, fill, outcome


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return fill(
        tmp_path_factory.mktemp("export") / "crawl.duckdb",
        outcome("https://a.test/1", "One.", title='../../"Up": a\ntitle', published="2024-01-02T03:04:05+08:00"),
        outcome("https://a.test/2", "二。", site="../b", title="长" * 300),
        failure("https://a.test/3"),
    )


@pytest.fixture
def out(tmp_path):
    return tmp_path / "site=x" / "it's [out]"


def test_parquet_has_the_declared_schemas_and_serves_the_same_views(db, out):
    assert export(db, out) == 2
    for table in EXPORTED:
        [file] = (out / table).glob("*.parquet")
        assert pq.read_schema(file).equals(arrow_schema(table))
    assert pq.read_metadata(out / "nodes/part-0.parquet").row_group(0).column(0).compression == "ZSTD"
    assert sorted(pd.read_parquet(out / "documents").text) == ["One.", "二。"]
    for relation in (*EXPORTED, "site_stats", "block_stats"):
        assert ask(out, f"FROM {relation} ORDER BY ALL") == ask(db, f"FROM {relation} ORDER BY ALL")
    assert "| `pages` | 3 |" in (out / "README.md").read_text()


def test_a_condition_narrows_every_table_and_replaces_the_old_export(db, out):
    export(db, out)
    assert export(db, out, where="text LIKE 'One%' -- a remark") == 1
    for table in ("documents", "pages", "blocks", "nodes"):
        assert ask(out, f"SELECT DISTINCT url FROM {table}") == [("https://a.test/1",)]
    assert export(db, out, where="url IN (SELECT url FROM pages WHERE documents.url = url AND status = 'gone')") == 0
    assert ask(out, "FROM documents") == []


def test_a_failed_export_leaves_the_old_one(db, out, monkeypatch):
    export(db, out)
    before = contents(out)
    for where in ("nonsense > 1", "true; SELECT 1", "text::INT > 0", ""):
        with pytest.raises(BlocksiftError, match="condition"):
            export(db, out, where=where)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(formats, "write_card", full)
    with pytest.raises(BlocksiftError, match="No space left"):
        export(db, out, where="false")
    assert contents(out) == before


def test_an_export_never_deletes_a_users_work(db, out):
    export(db, out)
    (out / "notes.txt").write_text("mine")
    card = "Licence: CC0\n" + (out / "README.md").read_text()
    (out / "README.md").write_text(card)
    export(db, out)
    assert [(out / name).read_text() for name in ("notes.txt", "README.md")] == ["mine", card]
    (out / "pages/mine.parquet").write_text("mine")
    with pytest.raises(BlocksiftError, match=r"mine\.parquet"):
        export(db, out)
    with pytest.raises(BlocksiftError, match="its own source"):
        export(out, out, where="false")


def test_a_large_export_is_cut_into_shards_and_a_smaller_one_leaves_none_behind(db, out, tmp_path):
    many = fill(tmp_path / "many", *(outcome(f"u:{n}", *["Text."] * 3) for n in range(2)))
    with connections.write(many) as connection:
        connection.execute("INSERT INTO documents SELECT documents.* FROM documents, range(5000)")
    export(many, out, shard_mb=0.0001)
    assert len(list(out.glob("documents/*.parquet"))) > 1
    assert ask(out, "SELECT count(*) FROM documents") == [(10_002,)]
    export(db, out, replace=True)
    assert ask(out, "SELECT count(*) FROM documents") == [(2,)]


def test_json_lines_and_markdown_lie_beside_the_parquet(db, out):
    export(db, out)
    export(out, out, "jsonl")
    export(db, out, "markdown")
    lines = [json.loads(line) for file in out.glob("jsonl/*.jsonl") for line in file.read_text().splitlines()]
    assert sorted((line["text"], line["comments"]) for line in lines) == [("One.", ["Nice"]), ("二。", ["Nice"])]
    first, second = sorted(out.parent.rglob("markdown/*/*.md"))
    assert (first.parent.name, second.parent.name) == ("a.test", "b")
    assert first.name.startswith("2024-01-02-")
    assert first.read_text().startswith('---\ntitle: "../../\\"Up\\": a\\ntitle"\nurl: "https://a.test/1"\n')
    assert second.read_text().endswith("---\n\n二。\n")
    assert len(ask(out, "FROM documents")) == 2


def test_every_format_says_what_is_incomplete_or_opted_out(tmp_path):
    db = fill(
        tmp_path / "db",
        outcome("u:1", "One.", incomplete="paywall: a teaser", opt_out=["noai", "noindex"]),
        outcome("u:2", "Two.", opt_out=["noai"], posts=[Post("Ann", None, "Hi", "Hi", 0)]),
        outcome("u:3", "Three.", opt_out=[], items=[Item("Tea", None, "Green", None)]),
    )
    for form in ("parquet", "jsonl", "markdown"):
        export(db, tmp_path, form)
    assert ask(tmp_path, "SELECT opt_out, posts[1].author, items[1].title FROM documents ORDER BY url") == [
        (["noai", "noindex"], None, None),
        (["noai"], "Ann", None),
        (None, None, "Tea"),
    ]
    assert ask(tmp_path, "SELECT incomplete FROM site_stats") == [(1,)]
    card = (tmp_path / "README.md").read_text()
    assert "(`incomplete`) | 1 |" in card and "(`opt_out`) | 2 |\n| with `noai` | 2 |\n| with `noindex` | 1 |" in card
    lines = map(json.loads, (tmp_path / "jsonl/part-0.jsonl").read_text().splitlines())
    assert [line["opt_out"] for line in lines if line["incomplete"]] == [["noai", "noindex"]]
    texts = [file.read_text() for file in tmp_path.glob("markdown/*/*.md")]
    assert sum('incomplete: "paywall: a teaser"\nopt_out: ["noai","noindex"]\n---' in text for text in texts) == 1


def test_hidden_files_among_the_shards_are_kept(db, out):
    export(db, out)
    mine = [out / "documents/.gitattributes", out / "nodes/.cache/index", out / "pages/notes/.keep"]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    export(db, out, where="false")
    assert [file.read_text() for file in mine] == ["mine"] * 3
    assert ask(out, "FROM documents") == []


def test_an_accounts_folder_ends_in_its_name_whatever_the_condition(tmp_path):
    pages = [outcome(f"https://a.test/{number}", "One.", site="a.test/MzA3==") for number in range(3)]
    names = ["茶记", "茶记", "An old name"]
    pages = [
        replace(page, document=replace(page.document, site_name=name)) for page, name in zip(pages, names, strict=True)
    ]
    export(fill(tmp_path / "db", *pages), tmp_path, "markdown", where="url LIKE '%2'")
    assert [file.parent.name for file in tmp_path.glob("markdown/*/*.md")] == ["a.test-mza3-茶记"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(max_size=300) | st.sampled_from(["..", "CON", "nul.txt", "-rf", "a/../b", "c:\\x"]))
def test_a_safe_name_is_one_visible_segment(text):
    name = safe_name(text)
    assert 0 < len(name.encode()) <= 121
    assert name[0] not in ".-" and not set(name) & set('/\\:*?"<>| \n\0')
    assert name.split(".")[0] not in ("con", "nul")


@pytest.mark.parametrize(
    ("letters", "gap"), [([f"w{n}" for n in range(999)], " "), ("天地玄黄宇宙洪荒日月盈昃辰宿列张", "")]
)
def test_duplicates_give_way_to_the_earliest(tmp_path, letters, gap):
    words, others = (random.Random(seed).choices(letters, k=400) for seed in (1, 2))
    db = fill(
        tmp_path / "db",
        outcome("u:copy", gap.join(words), published="2024-02-01"),
        outcome("u:original", gap.join(words), published="2024-01-01"),
        outcome("u:edited", gap.join(words[:200] + others[:3] + words[203:])),
        outcome("u:half", gap.join(words[:200] + others[200:])),
        outcome("u:pictures", ""),
        outcome("u:other-pictures", ""),
    )
    kept = {"u:original", "u:half", "u:pictures", "u:other-pictures"}
    for dedupe, expected in (("exact", kept | {"u:edited"}), ("near", kept)):
        export(db, tmp_path / "out", dedupe=dedupe)
        assert {url for (url,) in ask(tmp_path / "out", "SELECT url FROM documents")} == expected
