"""A dataset that many workers write. A partition is one Parquet file in every table, for a group of whole sites.

A partition is named by a digest of all that it follows from, so writing it twice changes nothing. Workers write into
`.work/`, and the tables change only when the driver publishes the whole set.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from posixpath import basename, dirname

import msgspec
from msgspec import Struct

from blocks.errors import BlocksiftError
from store.cluster import run_log
from store.cluster.shards import accounted_for
from store.cluster.volume import Volume
from store.database.connections import explained, read
from store.export import locks
from store.export.card import CARD, Counts, card_text, count_documents, is_sealed
from store.export.folders import check_replaceable, link_or_copy, replacing
from store.export.formats import export
from store.export.manifest import CLUSTER, MANIFEST, PARTITION_FILE, Manifest
from store.export.ownership import not_ours
from store.location import PUBLISHING, VISIBLE, WORK
from store.schema import EXPORTED, SCHEMA_VERSION
from store.stored import KnownPage

STAGED = f"{WORK}/staged"
RECEIPTS = f"{WORK}/receipts/{SCHEMA_VERSION}"  # a partition with other columns has none here, and is written again
EXPORTED_FILE = re.compile(r"part-\d+\.parquet")  # as an export from a database names them
UNSPLIT_MB = 1e9  # a second attempt might split a table elsewhere, and leave a file of the first behind


class Receipt(Struct, frozen=True):
    """Written last: the partition is complete."""

    rows: dict[str, int]  # by table
    pages: dict[int, KnownPage]  # by id, those that the site pass or new choices changed
    counts: Counts = Counts()  # for the card; `write` fills it in
    run: int = 0  # that wrote it
    changes: dict[str, int] = {}  # that this run found
    skipped: dict[str, int] = {}  # documents, by their `skip_reason`


@contextmanager
def reserve(volume: Volume, replace: bool = False) -> Iterator[None]:
    """Refuses a dataset that the crawl would damage, and keeps other runs out. An object store has no locks."""
    with ExitStack() as stack:
        if isinstance(volume.location, Path):
            stack.enter_context(locks.crawling(volume.location, volume.location / WORK))
        with explained(f"read {volume.location}"):
            _check_dataset(volume, replace)
        yield


def finished(volume: Volume, names: Collection[str]) -> set[str]:
    """Those of the partitions that need not be written again."""
    files = {*_published(volume), *_staged(volume)}
    receipts = set(map(basename, volume.names(RECEIPTS)))
    return {name for name in names if name in receipts and files.issuperset(_files([name]))}


def write(volume: Volume, name: str, database: Path, receipt: Receipt) -> None:
    """Stages all that is in the database as one partition."""
    exported = database.with_name("export")
    export(database, exported, shard_mb=UNSPLIT_MB)
    for table, target in zip(EXPORTED, _files([name]), strict=True):
        (file,) = (exported / table).glob(f"{VISIBLE}.parquet")
        volume.write(f"{STAGED}/{target}", file)
    with read(database) as connection:
        counts = count_documents(connection, "FROM documents")
    volume.write(f"{RECEIPTS}/{name}", msgspec.msgpack.encode(msgspec.structs.replace(receipt, counts=counts)))


def publish(volume: Volume, names: Collection[str], run: int = 0) -> Receipt:
    """Makes these finished partitions the dataset, writes its card, and returns the sum of their receipts."""
    receipts = [msgspec.msgpack.decode(volume.read(f"{RECEIPTS}/{name}"), type=Receipt) for name in names]
    total = Receipt(
        {table: sum(receipt.rows[table] for receipt in receipts) for table in EXPORTED},
        {key: page for receipt in receipts for key, page in receipt.pages.items()},
        sum((receipt.counts for receipt in receipts), Counts()),
        run,
        sum((Counter(receipt.changes) for receipt in receipts if receipt.run == run), Counter[str]()),
        sum((Counter(receipt.skipped) for receipt in receipts), Counter[str]()),
    )
    is_ours = not volume.has(CARD) or is_sealed(volume.read(CARD).decode(errors="replace"))
    card = card_text(total.rows, total.counts).encode() if is_ours else None
    if isinstance(volume.location, Path):
        _publish_by_swap(volume, volume.location, _files(names), card)
    else:
        _publish_by_moves(volume, _files(names), card)
    current = {f"{RECEIPTS}/{name}" for name in names}
    for file in {*volume.names(STAGED), *volume.names(dirname(RECEIPTS))} - current:
        volume.delete(file)
    return total


def _publish_by_swap(volume: Volume, out: Path, files: list[str], card: bytes | None) -> None:
    staged = _staged(volume)
    origin = Manifest(database=CLUSTER, choices=run_log.choices(volume))
    with locks.writing(out), replacing(out, EXPORTED, origin) as draft:
        for file in files:
            link_or_copy(out / STAGED / file if file in staged else out / file, draft / file)
        if card:
            (draft / CARD).write_bytes(card)


def _publish_by_moves(volume: Volume, files: list[str], card: bytes | None) -> None:
    """An object store changes one file at a time, so a marker keeps our readers away until the last has moved."""
    stale, new = _published(volume).difference(files), _staged(volume).intersection(files)
    if stale or new:
        volume.write(PUBLISHING, b"")
    for file in stale:  # first, so that no page is ever in two files
        volume.delete(file)
    for manifest in filter(volume.has, (f"{table}/{MANIFEST}" for table in EXPORTED)):  # of an export that was replaced
        volume.delete(manifest)
    for file in new:
        volume.move(f"{STAGED}/{file}", file)
    if card:
        volume.write(CARD, card)
    if volume.has(PUBLISHING):
        volume.delete(PUBLISHING)


def _check_dataset(volume: Volume, replace: bool) -> None:
    out, published = volume.location, _published(volume)
    if isinstance(out, Path):
        check_replaceable(out, EXPORTED)
    others = sorted(file for file in published if not PARTITION_FILE.fullmatch(file.partition("/")[2]))
    if foreign := [file for file in others if not EXPORTED_FILE.fullmatch(file.partition("/")[2])]:
        raise BlocksiftError(f"{out} holds {foreign[0]}, which is not ours: move it, or change --out")
    if replace or not published:
        return
    if others:
        raise not_ours(f"{out} was written from a database, not by a crawl on Ray")
    documents = [file for file in published if file.startswith("documents/")]
    if lost := set(volume.read_column(documents, "page_id")) - accounted_for(volume):
        raise not_ours(f"{WORK}/ in {out} lacks {len(lost):,} of the dataset's documents, so a crawl would lose them")


def _files(names: Collection[str]) -> list[str]:
    return [f"{table}/part-{name}.parquet" for name in names for table in EXPORTED]


def _published(volume: Volume) -> set[str]:
    return {file for table in EXPORTED for file in volume.names(table) if "/." not in file}


def _staged(volume: Volume) -> set[str]:
    return {file.removeprefix(f"{STAGED}/") for file in volume.names(STAGED)}
