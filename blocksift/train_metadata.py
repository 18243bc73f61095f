"""Trains the ranker of titles, authors and dates: `python -m blocksift.train_metadata FOLDER SET... --out FILE`."""

import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from blocks.errors import BlocksiftError
from blocks.hosts import read_host
from blocks.layout import lay_out
from blocks.snapshot import unpack
from blocks.stages import Capture
from blocksift.train import LabelledSet, Notify, ranker_command, read_sets
from scoring.training.fit_ranker import FIELDS, MetadataPage, agrees, fit_rankers
from scoring.training.softmax import FOLDS


def read_pages(folder: Path, sets: list[LabelledSet]) -> Iterator[tuple[MetadataPage, Capture]]:
    for labelled in sets:
        lines = gzip.decompress((folder / f"{labelled.name}.jsonl.gz").read_bytes()).splitlines()
        rows = {row["url"]: row for row in map(json.loads, filter(bytes.strip, lines))}
        for label in labelled.labels:
            if (capture := labelled.captures.get(label.url)) and capture.snapshots:
                snapshot, row = read_host(unpack(capture.snapshots[0])).snapshot, rows[label.url]
                wanted = {field: row[field] for field in FIELDS if field in row}
                yield MetadataPage(labelled.name, label.site, wanted, snapshot, lay_out(snapshot).nodes), capture


@ranker_command("blocksift.train_metadata corpus/ news blogs --out blocks/metadata/ranker.json")
def main(folder: Path, sets: Sequence[str], cache: Path, notify: Notify) -> object:
    """Trains on the `title`, `author` and `published` of each set's labels, where null means that a page gives none."""
    labelled = read_sets(folder, cache, notify, sets)
    if missing := set(sets) - {each.name for each in labelled}:
        raise BlocksiftError(f"{folder} has no labels for {', '.join(sorted(missing))}")
    pages = [page for page, _ in read_pages(folder, labelled)]
    weights, held_out = fit_rankers(pages)
    for name in sets:
        own = [(page.labels, found) for page, found in zip(pages, held_out, strict=True) if page.source == name]
        for field in FIELDS:
            if right := [agrees(field, found[field], labels[field]) for labels, found in own if labels.get(field)]:
                click.echo(f"{name}\t{field}\t{sum(right) / len(right):.3f}")
    notify(f"shares right by {FOLDS}-fold cross-validation over sites")
    return weights


if __name__ == "__main__":
    main()
