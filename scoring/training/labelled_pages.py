"""Turns labelled snapshots into examples: each page itself, and now and then an altered copy."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from msgspec import Struct, field

from blocks.layout import lay_out
from blocks.metadata import read_metadata
from blocks.snapshot import Snapshot
from blocks.stages import PageType
from scoring.features.page_features import read_features
from scoring.training.examples import Example, text_of
from scoring.training.labels import f1, label_nodes
from scoring.training.short_copies import short_copies
from scoring.training.variants import misnamed, stripped

_COPIED_PAGES_A_SITE = 2
_MIN_F1_TO_ALTER = 0.9
_MISNAMED_SHARE = 0.12


class Label(Struct, frozen=True):
    """One line of `NAME.jsonl.gz`, for a page in `NAME.warc.gz`."""

    url: str
    text: str | None = None  # the main content
    lines: list[str] = field(name="with", default_factory=list)  # or else some lines of it
    site: str = ""
    type: PageType = "article"
    n: int = 4  # F1 counts runs of this many tokens

    @property
    def teaches(self) -> bool:
        return self.text is not None or bool(self.lines)


def make_examples(source: str, pages: Iterable[tuple[Label, Snapshot]]) -> Iterator[Example]:
    seen: Counter[str] = Counter()
    for label, snapshot in pages:
        seen[label.site] += 1
        yield from _examples_of(source, label, snapshot, seen[label.site] <= _COPIED_PAGES_A_SITE)


def _examples_of(source: str, label: Label, snapshot: Snapshot, with_copies: bool) -> Iterator[Example]:
    layout, reference = lay_out(snapshot), label.text or ""
    if not layout.nodes:
        return
    metadata, texts = read_metadata(snapshot, layout.nodes), [node.text for node in layout.nodes]
    features, labels = read_features(layout, metadata), label_nodes(texts, reference)
    if label.text is None:
        known = (label_nodes(texts, "\n".join(label.lines)) > 0).astype(np.float64)
        yield Example(source, label.site, features, [], "", label.n, label.type, known, 1, complete=False)
        return
    reachable = f1(text_of(layout.nodes, labels), reference, label.n)
    page = Example(source, label.site, features, layout.nodes, reference, label.n, label.type, labels, reachable)
    yield page
    if not with_copies:
        return

    rng = random.Random(label.url)
    snapshots = [stripped(snapshot)] if features["box.styled"][0] else []
    if reachable > _MIN_F1_TO_ALTER and rng.random() < _MISNAMED_SHARE:
        snapshots.append(misnamed(snapshot, features, labels, rng))
    copies = []
    for copy in map(lay_out, snapshots):
        found = [node.text for node in copy.nodes]
        copies.append((copy, labels if found == texts else label_nodes(found, reference)))
    if reachable > _MIN_F1_TO_ALTER and label.type == "article":
        copies += short_copies(layout, features, labels, rng)
    for copy, own in copies:
        yield replace(page, features=read_features(copy, metadata), nodes=[], labels=own, altered=True)
