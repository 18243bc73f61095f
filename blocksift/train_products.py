"""Trains the rankers of a product's values: `python -m blocksift.train_products FOLDER SET... --out FILE`."""

import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from fastwarc.warc import ArchiveIterator

from blocks.hosts import read_host, site_of
from blocks.layout import lay_out
from blocks.metadata import read_metadata
from blocks.products.reader import shop_page
from blocks.snapshot import unpack
from blocks.stages import Capture, Product
from blocksift.train import Notify, ranker_command, read_captures, read_labels
from scoring.methods import score_page
from scoring.model.page_model import shipped_model
from scoring.training.fit_products import ProductExample, fit_product_rankers

UNSTYLED = "-unstyled"  # ends the name of a set's copy without stylesheets


class ProductLabel(msgspec.Struct):
    url: str
    site: str = ""
    type: str = "product"
    product: Product | None = None


def read_product_examples(
    folder: Path, sets: Sequence[str], cache: Path, notify: Notify
) -> Iterator[tuple[ProductExample, Capture]]:
    """A set whose labels have values is also read without its stylesheets, as many archives have their pages."""
    for name in sets:
        labels = read_labels(folder / f"{name}.jsonl.gz", ProductLabel)
        archives = {name: folder / f"{name}.warc.gz"}
        if any(label.product for label in labels):
            archives[name + UNSTYLED] = _without_stylesheets(archives[name], cache / f"{name}{UNSTYLED}.warc")
        for source, archive in archives.items():
            captures = read_captures(archive, cache, notify)
            for label in labels:
                if (
                    (capture := captures.get(label.url))
                    and capture.snapshots
                    and (each := _example(source, label, capture))
                ):
                    yield each, capture


def _example(source: str, label: ProductLabel, capture: Capture) -> ProductExample | None:
    layout = lay_out(read_host(unpack(capture.snapshots[0])).snapshot)
    metadata = read_metadata(layout.tree.snapshot, layout.nodes)
    page_type = score_page(layout, metadata, shipped_model()).page_type
    site = (label.site or site_of(label.url)).removeprefix("www.")
    if not (page := shop_page(layout, page_type)):
        return None
    return ProductExample(source, site, page, metadata, page_type, label.type == "product", label.product)


def _without_stylesheets(archive: Path, copy: Path) -> Path:
    copy.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(archive) as records, copy.open("wb") as out:
        for record in ArchiveIterator(records):
            if record.http_content_type != "text/css":
                record.write(out)
    return copy


@ranker_command("blocksift.train_products corpus/ shops kinds --out blocks/products/ranker.json")
def main(folder: Path, sets: Sequence[str], cache: Path, notify: Notify) -> object:
    """Trains on each set's labels: a page's `product`, or else its `type` and what its own markup declares."""
    return fit_product_rankers([example for example, _ in read_product_examples(folder, sets, cache, notify)])[-1]


if __name__ == "__main__":
    main()
