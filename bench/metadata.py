"""Scores blocksift's title, author and date beside trafilatura's, on labelled archives.

    python bench/metadata.py CORPUS/wcxb.warc.gz CORPUS/fundus.warc.gz

Labels lie beside each archive in NAME.jsonl.gz. docs/metadata.md states the matching rule. The exit status is 1 if
trafilatura is right on more labelled pages in any row.
"""

import gzip
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import trafilatura
from fastwarc.warc import ArchiveIterator, WarcRecordType

import blocksift

Fields = dict[str, str | None]

_JOINING_WORDS = {"and", "und", "by", "von"}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


# Two values match when they have the same form.
_FORMS: dict[str, Callable[[str], object]] = {
    "title": lambda text: "".join(_words(text)),
    "author": lambda text: set(_words(text)) - _JOINING_WORDS,
    "published": lambda text: text[:10],
}


def read_labels(archive: Path) -> dict[str, Fields]:
    with gzip.open(archive.with_name(archive.name.removesuffix(".warc.gz") + ".jsonl.gz")) as lines:
        return {label["url"]: label for label in map(json.loads, lines)}


def run_blocksift(archive: Path, db: Path) -> dict[str, Fields]:
    """A page that gave no document has no metadata either."""
    frame = blocksift.crawl(archive, db=db).sql("SELECT url, title, author, published FROM documents")
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return {row["url"]: row for row in rows}


def run_trafilatura(archive: Path) -> Iterator[tuple[str, Fields]]:
    with archive.open("rb") as stream:
        for record in ArchiveIterator(stream, record_types=WarcRecordType.response):
            if "html" in (record.http_content_type or ""):
                url = record.headers["WARC-Target-URI"]
                found = trafilatura.extract_metadata(record.reader.read().decode(errors="replace"), default_url=url)
                yield url, {"title": found.title, "author": found.author, "published": found.date}


def count(field: str, labels: dict[str, Fields], results: dict[str, Fields]) -> tuple[int, int]:
    """Matches among the pages that have a label, and blanks among those that have none."""
    form, matches, blanks = _FORMS[field], 0, 0
    for url, label in labels.items():
        wanted, found = label.get(field), results.get(url, {}).get(field)
        matches += bool(wanted and found and form(str(found)) == form(wanted))
        blanks += not wanted and not found
    return matches, blanks


@click.command(help=__doc__)
@click.argument("archives", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the crawls here, and reuse them.")
def main(archives: tuple[Path, ...], keep: Path | None) -> None:
    print("| Set | Field | Pages with a label | blocksift right | trafilatura right ", end="")
    print("| Pages without | blocksift null | trafilatura null |")
    print("|---|---|---|---|---|---|---|---|")
    behind = False
    with TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for archive in archives:
            name, labels = archive.name.partition(".")[0], read_labels(archive)
            both = run_blocksift(archive, folder / f"{name}.duckdb"), dict(run_trafilatura(archive))
            for field in _FORMS:
                matches, blanks = zip(*(count(field, labels, results) for results in both), strict=True)
                labelled = sum(bool(label.get(field)) for label in labels.values())
                print(
                    "|", " | ".join(map(str, (name, field, labelled, *matches, len(labels) - labelled, *blanks))), "|"
                )
                behind |= matches[0] < matches[1]
    sys.exit(behind)


if __name__ == "__main__":
    main()
