"""An export belongs to its database, and a folder to one crawl at a time."""

import shutil

import pytest

from blocks.errors import BlocksiftError
from blocks.stages import Choices
from store.choices import read_choices
from store.database.connections import ignore
from store.database.writer import open_store
from store.export.formats import export, reserve
from tests.store.samples import LATER, WHEN, ask, contents, failure, fill, outcome

pytestmark = pytest.mark.slow

FORMATS = ("parquet", "jsonl", "markdown")


@pytest.fixture
def db(tmp_path):
    return fill(tmp_path / "crawl.duckdb", outcome("u:1", "One."), outcome("u:2", "Two."), failure("u:3"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "it's [out]"


@pytest.mark.parametrize("form", FORMATS)
def test_another_database_is_refused_even_if_it_has_the_same_pages(db, out, form):
    export(db, out, form)
    before = contents(out)
    other = fill(db.with_name("other"), outcome("u:1", "Uno."), outcome("u:2", "Dos."))
    with pytest.raises(BlocksiftError, match=r"another database.*--replace"):
        export(other, out, form)
    assert contents(out) == before
    assert export(other, out, form, replace=True) == export(other, out, form) == 2
    assert any(b"Uno." in content for content in contents(out).values())


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "news", [outcome("u:4", "Four."), outcome("u:1", "Revised.", when=LATER), outcome("u:3", "Up.")]
)
def test_a_copy_that_has_fallen_behind_is_refused(db, out, form, news):
    copy = shutil.copy(db, db.with_name("copy"))
    export(fill(db, news), out, form)
    fill(copy, outcome("u:5", "Five."), failure("u:3", when=LATER))
    with pytest.raises(BlocksiftError, match="lacks 1 of the documents"):
        export(copy, out, form)


@pytest.mark.parametrize("form", FORMATS)
def test_a_database_may_move_grow_and_take_an_earlier_whole_capture(db, out, form):
    export(fill(db, outcome("u:4", "Fo", when=LATER, incomplete="archive: cut")), out, form)
    moved = fill(db.rename(db.with_name("moved")), outcome("u:4", "Four.", when=WHEN), outcome("u:1", "I.", when=LATER))
    assert export(moved, out, form, where="url = 'u:1'") == 1
    assert export(moved, out, form) == 3


def test_a_dataset_exports_in_its_databases_name_but_a_selection_cannot_shrink_the_whole(db, out, tmp_path):
    export(db, out)
    export(out, tmp_path / "few", where="url = 'u:1'")
    with pytest.raises(BlocksiftError, match="lacks 1 of"):
        export(tmp_path / "few", out)
    assert export(db, tmp_path / "few") == 2


def test_a_crawl_is_refused_before_its_database_exists(db, out):
    export(db, out)
    db.unlink()
    with pytest.raises(BlocksiftError, match="another database"), reserve(db, out):
        pass
    assert not db.exists()
    with reserve(db, out, replace=True):
        assert len(ask(out, "FROM documents")) == 2


def test_a_damaged_dataset_is_replaced_only_on_request(db, out):
    export(db, out)
    (out / "documents/part-0.parquet").write_text("torn")
    with pytest.raises(BlocksiftError, match=r"cannot be read.*--replace"):
        export(db, out)
    assert export(db, out, replace=True) == 2


def test_a_crawl_keeps_other_runs_out_of_its_folder_but_not_its_own_export(db, out):
    other = fill(db.with_name("other"), outcome("u:9", "Nine."))
    with reserve(db, out):
        with pytest.raises(BlocksiftError, match="another crawl is using"), reserve(other, out, replace=True):
            pass
        with pytest.raises(BlocksiftError, match="another crawl is using"):
            export(other, out, replace=True)
        assert export(db, out) == 2
    assert export(other, out, replace=True) == 1


def test_a_crawl_that_writes_nothing_leaves_no_folder(db, out):
    with reserve(db, out):
        assert out.is_dir()
    assert not out.exists()


def test_choices_stay_from_the_start_of_a_run_and_go_with_its_dataset(db, out):
    chosen = Choices("visual", "off", (), (".private",))
    with pytest.raises(KeyboardInterrupt), open_store(db, ignore) as store:
        assert store.choices() == Choices()
        store.save_choices(chosen)
        raise KeyboardInterrupt
    export(db, out)
    assert read_choices(db) == read_choices(out) == chosen


@pytest.mark.parametrize("inside", [False, True], ids=["new", "with the manifest inside, as schema 3 had it"])
def test_only_shards_have_bytes_in_their_folder_since_polars_reads_all_that_do(db, out, inside):
    export(db, out, "parquet")
    if inside:
        for manifest in out.glob(".blocksift-*"):
            manifest.replace(out / manifest.name.removeprefix(".blocksift-") / ".blocksift")
    with pytest.raises(BlocksiftError, match="another database"):
        export(fill(db.with_name("other"), outcome("u:1", "Uno."), outcome("u:2", "Dos.")), out, "parquet")
    assert export(db, out, "parquet") == 2
    assert {file.suffix for file in out.glob("*/*") if file.stat().st_size} == {".parquet"}


def test_a_manifest_does_not_claim_a_folder_that_the_user_put_in_place_of_ours(db, out):
    export(db, out, "jsonl")
    [shard] = (out / "jsonl").glob("part-*")
    shutil.rmtree(shard.parent)
    shard.parent.mkdir()
    shard.write_text("mine")
    with pytest.raises(BlocksiftError, match="not ours"):
        export(db, out, "jsonl", replace=True)
