"""What a cluster's correctness rests on, without a cluster."""

import random
import sys

import pytest

import blocksift
from blocksift.jobs.cluster.plan import fetch_units, site_groups
from render.network.pace import host_key
from render.sources.targets import url_target
from render.target import Target
from store.cluster.shards import SHARDS, Finished, ShardEntry, best_entries, read_rows, withdraw, write_shard
from store.cluster.volume import Volume
from store.stored import PageRows


@pytest.mark.parametrize("actors", [1, 2, 7])
def test_a_host_is_in_one_unit_and_nothing_queues_behind_one(actors):
    chance = random.Random(actors)
    live = [url_target(f"https://host{int(chance.paretovariate(1))}.example/{n}") for n in range(3000)]
    saved = [Target(f"https://host1.example/saved/{n}") for n in range(50)]
    units = fetch_units(live + saved, actors)
    assert sorted(target.url for unit in units for target in unit) == sorted(target.url for target in live + saved)
    assert [target for unit in units[:-actors] for target in unit] == saved
    hosts = [host for unit in units[-actors:] for host in {host_key(target.url) for target in unit}]
    assert len(hosts) == len(set(hosts))


def test_a_site_is_in_one_group_whose_name_follows_from_its_pages_and_settings():
    chance = random.Random(1)
    entries = [ShardEntry(n, 0, "shard", n, 1, f"site{int(chance.paretovariate(1))}") for n in range(5000)]
    groups = site_groups(entries, "settings", {})
    sites = [site for group in groups.values() for site in {entry.site for entry in group}]
    assert len(groups) > 1 and len(sites) == len(set(sites)) and sum(map(len, groups.values())) == len(entries)
    assert site_groups(entries[::-1], "settings", {}).keys() == groups.keys()
    assert not site_groups(entries, "others", {}).keys() & groups.keys()


def test_a_page_in_several_shards_counts_once_and_a_failure_replaces_no_document(tmp_path):
    def page(key, merit, body):
        return Finished(PageRows(key, "site", None, True, True, merit, {"pages": body}), "ok", None)

    volume = Volume(tmp_path)
    write_shard(volume, SHARDS, [page(1, 2, b"old"), page(2, 2, b"good"), page(3, 0, b"feed"), page(4, 2, b"only")])
    write_shard(volume, SHARDS, [page(1, 2, b"new"), page(2, 0, b"failed")])
    withdraw(volume, [3])
    found = sorted((rows.page_id, rows.batches["pages"]) for rows in read_rows(volume, best_entries(volume).values()))
    assert found == [(1, b"new"), (2, b"good"), (4, b"only")]


def test_without_the_extra_the_message_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(blocksift.BlocksiftError, match=r"pip install '\.\[ray\]'"):
        blocksift.crawl([], out=tmp_path / "dataset", ray="local")
    assert not list(tmp_path.iterdir())


def test_credentials_in_a_uri_are_refused_and_not_repeated():
    with pytest.raises(blocksift.BlocksiftError, match="no credentials") as refusal:
        blocksift.Crawl("s3://key:hun/ter2@bucket/dataset?endpoint_override=127.0.0.1:9").documents()
    assert "ter2" not in str(refusal.value)
