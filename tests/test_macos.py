"""What differs on macOS: on exFAT and on shares, a file's attributes stand beside it in `._NAME`."""

import blocksift
from blocksift.service.firecrawl.job_folder import JobFolder
from blocksift.service.firecrawl.request_bodies import BatchBody
from store.cluster.volume import Volume
from store.database.spool import Spool
from tests.store.samples import fill, outcome, rows_of


def add_attribute_files(folder):
    for path in list(folder.rglob("*")):
        path.with_name(f"._{path.name}").write_bytes(b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X")
    (folder / ".DS_Store").write_bytes(b"\x00\x00\x00\x01Bud1")


def test_a_dataset_is_read_and_replaced(tmp_path):
    crawl, out = blocksift.Crawl(fill(tmp_path / "db", outcome("https://a.test/1", "One."))), tmp_path / "out"
    crawl.export(out)
    crawl.export(out, format="markdown")
    add_attribute_files(out)
    assert len(blocksift.Crawl(out).documents()) == 1
    fill(tmp_path / "db", outcome("https://a.test/2", "Two."))
    assert crawl.export(out) == crawl.export(out, format="markdown") == len(blocksift.Crawl(out).documents()) == 2


def test_a_spool_a_job_and_a_clusters_folder_list_only_their_own_files(tmp_path):
    spool, volume = Spool(tmp_path / "db"), Volume(tmp_path)
    spool.put(rows_of(outcome("https://a.test/1", "One.")))
    volume.write(".work/runs/1", b"")
    job = JobFolder.create(tmp_path / "job", BatchBody(urls=("https://a.test/",)))
    job.add_document(1, {})
    add_attribute_files(tmp_path)
    assert JobFolder.load(job.path).finished_keys() == {1}
    assert len(spool.files()) == 1 and volume.names(".work/runs") == [".work/runs/1"]
