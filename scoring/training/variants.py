"""Copies of pages with their names removed or made misleading, so that the model learns to go by the look."""

import random
from zlib import crc32

import numpy as np
from msgspec.structs import replace

from blocks.layout import Floats
from blocks.snapshot import Element, Snapshot
from scoring.features.hints import NAMING_ATTRIBUTES
from scoring.features.page_features import Features

_LANDMARKS = frozenset(("nav", "header", "footer", "aside", "main", "article", "section", "figure", "time"))
_BOILERPLATE_NAMES = (
    "comment", "navigation", "related", "advert", "footer", "dialog", "byline", "share", "sidebar", "signup", "tags",
)  # fmt: skip
_MISNAMED_PARTS = 3
_MAX_MISNAMED_SHARE = 0.5  # of the content


def stripped(snapshot: Snapshot) -> Snapshot:
    """The same look with hashed class names and no landmarks, as many build tools leave a page."""

    def strip(element: Element) -> Element:
        attrs = {name: value for name, value in element.attrs.items() if name not in NAMING_ATTRIBUTES}
        if "class" in element.attrs:
            attrs["class"] = " ".join(f"_1x{crc32(name.encode()):x}" for name in element.attrs["class"].split())
        return replace(element, tag="div" if element.tag in _LANDMARKS else element.tag, attrs=attrs)

    return replace(snapshot, elements=[strip(element) for element in snapshot.elements])


def misnamed(snapshot: Snapshot, features: Features, labels: Floats, rng: random.Random) -> Snapshot:
    """A few parts of the content get class names from the page's boilerplate, which must not get them dropped."""
    structure, elements = features.structure, list(snapshot.elements)
    held, right = structure.below(structure.lengths), structure.below(structure.lengths * labels)
    parts = np.flatnonzero((right > 0.9 * held) & (right < _MAX_MISNAMED_SHARE * right[0])).tolist()
    boilerplate = (held > 0) & (right == 0) & structure.marked(*_BOILERPLATE_NAMES)
    names = [name for index in np.flatnonzero(boilerplate) if (name := elements[index].attrs.get("class"))]
    if parts and names:
        sizes = (np.sqrt(right) * np.minimum(structure.counts, 4))[parts].tolist()
        for index in rng.choices(parts, sizes, k=_MISNAMED_PARTS):
            elements[index] = replace(elements[index], attrs=elements[index].attrs | {"class": rng.choice(names)})
    return replace(snapshot, elements=elements)
