"""A cluster's dataset, in a folder and at a URI, without a cluster."""

import shutil

import pytest

from blocks.errors import BlocksiftError
from store.cluster import partitions
from store.cluster.shards import SHARDS, Finished, write_shard
from store.cluster.volume import Volume
from store.export.formats import export, reserve
from store.location import Remote
from store.schema import EXPORTED
from tests.store.samples import ask, fill, outcome, rows_of

pytestmark = pytest.mark.slow

FIRST, SECOND, THIRD = ("a" * 32, "b" * 32, "c" * 32)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "dataset"


@pytest.fixture(params=["folder", "uri"])
def volume(request, out):
    return Volume(out if request.param == "folder" else Remote(out.as_uri()))


@pytest.fixture
def stage(volume, tmp_path):
    def stage(name, url, text, **fields):
        page = outcome(url, text, **fields)
        write_shard(volume, SHARDS, [Finished(rows_of(page), "ok", None)])
        receipt = partitions.Receipt(dict.fromkeys(EXPORTED, 1), {})
        partitions.write(volume, name, fill(tmp_path / name / "db", page), receipt)

    return stage


def texts(volume):
    return [text for (text,) in ask(volume.location, "SELECT text FROM documents ORDER BY url")]


def test_the_tables_change_only_when_all_partitions_are_published(volume, stage, out):
    stage(FIRST, "u:1", "One.", opt_out=["noai"])
    stage(SECOND, "u:2", "Two.", opt_out=["noai"], incomplete="wait: a request")
    assert partitions.publish(volume, [FIRST, SECOND]).rows["documents"] == 2
    assert "(`incomplete`) | 1 |" in (card := (out / "README.md").read_text()) and "with `noai` | 2 |" in card

    with partitions.reserve(volume):
        assert partitions.finished(volume, [FIRST, THIRD]) == {FIRST}
        stage(THIRD, "u:2", "Revised.")
        assert partitions.finished(volume, [FIRST, THIRD]) == {FIRST, THIRD}
        assert texts(volume) == ["One.", "Two."]
        partitions.publish(volume, [FIRST, THIRD])
    assert texts(volume) == ["One.", "Revised."]
    assert partitions.finished(volume, [FIRST, SECOND, THIRD]) == {FIRST, THIRD}
    assert volume.names(partitions.STAGED) == []


@pytest.mark.parametrize("volume", ["uri"], indirect=True)
def test_a_half_published_dataset_is_not_read_and_the_next_run_finishes_it(volume, stage, monkeypatch):
    def move_one(name, new_name, move=volume.move):
        move(name, new_name)
        raise KeyboardInterrupt

    stage(FIRST, "u:1", "One.")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(volume, "move", move_one)
        partitions.publish(volume, [FIRST])
    with pytest.raises(BlocksiftError, match="has not finished"):
        texts(volume)
    with partitions.reserve(volume):
        partitions.publish(volume, partitions.finished(volume, [FIRST]))
    assert texts(volume) == ["One."]


def test_a_dataset_without_its_work_folder_is_not_emptied(volume, stage, out):
    stage(FIRST, "u:1", "One.")
    partitions.publish(volume, [FIRST])
    shutil.rmtree(out / ".work")
    with pytest.raises(BlocksiftError, match=r"lacks 1 of.*--replace"), partitions.reserve(volume):
        pass
    with partitions.reserve(volume, replace=True):
        assert texts(volume) == ["One."]


def test_a_cluster_and_a_database_replace_each_others_dataset_only_on_request(volume, stage, out, tmp_path):
    db = fill(tmp_path / "db", outcome("u:1", "Local."))
    export(db, out)
    with pytest.raises(BlocksiftError, match="written from a database"), partitions.reserve(volume):
        pass
    with partitions.reserve(volume, replace=True):
        stage(FIRST, "u:1", "One.")
        partitions.publish(volume, [FIRST])
    assert texts(volume) == ["One."]
    with pytest.raises(BlocksiftError, match="--replace"):
        export(db, out)
    export(db, out, replace=True)
    assert texts(volume) == ["Local."]


def test_a_users_file_is_never_replaced(volume, out):
    (out / "pages").mkdir(parents=True)
    (out / "pages/mine.parquet").write_text("mine")
    with pytest.raises(BlocksiftError, match=r"mine\.parquet"), partitions.reserve(volume, replace=True):
        pass


def test_a_cluster_keeps_a_local_crawl_out(out, tmp_path):
    with (
        partitions.reserve(Volume(out)),
        pytest.raises(BlocksiftError, match="another crawl is using"),
        reserve(tmp_path / "db", out),
    ):
        pass
