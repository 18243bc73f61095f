"""Scores blocksift's title, author and date by cross-validation over sites, beside trafilatura's.

    python bench/metadata.py CORPUS wcxb fundus blogs daniel docs docs-more

Each set is NAME.warc.gz with its labels in NAME.jsonl.gz. docs/benchmarks.md has the matching rule. The exit status
is 1 if trafilatura is right on more labelled pages in any row.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import click
import trafilatura
from fastwarc.warc import ArchiveIterator, WarcRecordType
from msgspec.structs import asdict

from blocks.records.opening_post import with_opening_post
from blocks.stages import Capture, Metadata
from blocksift.pipeline.page import analyse
from blocksift.train import CACHE, read_sets
from blocksift.train_metadata import read_pages
from scoring.training.fit_ranker import FIELDS, agrees, fit_rankers

Fields = dict[str, str | None]


def as_in_a_crawl(capture: Capture, chosen: Fields) -> Fields:
    """A page that gives no document has no metadata, and a thread has that of its opening post."""
    analysis = analyse(capture)
    if analysis is None or analysis.status != "ok":
        return {}
    return asdict(with_opening_post(Metadata(**chosen), analysis.records))


def run_trafilatura(archive: Path) -> Iterator[tuple[str, Fields]]:
    with archive.open("rb") as stream:
        for record in ArchiveIterator(stream, record_types=WarcRecordType.response):
            if "html" in (record.http_content_type or ""):
                url = record.headers["WARC-Target-URI"]
                found = trafilatura.extract_metadata(record.reader.read().decode(errors="replace"), default_url=url)
                yield url, {"title": found.title, "author": found.author, "published": found.date}


def count(field: str, labels: dict[str, Fields], results: dict[str, Fields]) -> tuple[int, int]:
    """Matches among the pages that have a label, and blanks among those that have none."""
    right = [url for url, label in labels.items() if agrees(field, results.get(url, {}).get(field), label[field])]
    matches = sum(bool(labels[url][field]) for url in right)
    return matches, len(right) - matches


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sets", nargs=-1, required=True)
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), default=CACHE, show_default=True)
def main(folder: Path, sets: tuple[str, ...], cache: Path) -> None:
    pages = list(read_pages(folder, read_sets(folder, cache, lambda message: click.echo(message, err=True), sets)))
    _, held_out = fit_rankers([page for page, _ in pages])
    print("| Set | Field | Pages with a label | blocksift right | trafilatura right ", end="")
    print("| Pages without | blocksift null | trafilatura null |")
    print("|---|---|---|---|---|---|---|---|")
    behind = False
    for name in sets:
        own = [(*pair, chosen) for pair, chosen in zip(pages, held_out, strict=True) if pair[0].source == name]
        ours = {capture.url: as_in_a_crawl(capture, chosen) for _, capture, chosen in own}
        theirs = dict(run_trafilatura(folder / f"{name}.warc.gz"))
        for field in FIELDS:
            if labels := {capture.url: page.labels for page, capture, _ in own if field in page.labels}:
                matches, blanks = zip(count(field, labels, ours), count(field, labels, theirs), strict=True)
                labelled = sum(bool(label[field]) for label in labels.values())
                row = name, field, labelled, *matches, len(labels) - labelled, *blanks
                print("|", " | ".join(map(str, row)), "|", flush=True)
                behind |= matches[0] < matches[1]
    sys.exit(behind)


if __name__ == "__main__":
    main()
