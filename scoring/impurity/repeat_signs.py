"""What the classifier is told about each line that may be an impurity: named columns, in families of evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blocks.layout import Floats, Ints
from scoring.impurity.node_keys import Keys
from scoring.impurity.outline import LOOK, Records, Shape, Trait

Flags = NDArray[np.bool_]
Columns = Iterator[tuple[str, NDArray[Any]]]

MAX_PAGES = 30  # more pages than this say no more
MIN_VARIANT_PLEA = -1
PARAGRAPH_LENGTH = 100
NOTICEABLE = 32  # a step in `LOOK`

# What its site says of a line.
SEEN = np.dtype(
    [
        *[(name, "u1") for name in Keys._fields],  # the pages that repeat each of its keys, up to MAX_PAGES; or 0
        ("site_pages", "u1"),  # likewise
        ("share", "<f2"),  # of the pages of its period
        ("elsewhere", "<f2"),  # the share of the pages that have it outside their content
        ("slot", "<f2"),  # the share of the text at its path that repeats
    ]
)


@dataclass(frozen=True, slots=True)
class Lines:
    """The selected nodes of some pages, in reading order."""

    records: Records  # of LINE
    seen: Records  # of SEEN
    lengths: Ints
    pages: Ints  # ascending

    def __getitem__(self, places: slice | Ints) -> "Lines":
        return Lines(self.records[places], self.seen[places], self.lengths[places], self.pages[places])

    def has(self, trait: Trait) -> Flags:
        return np.asarray(self.records["traits"] & trait > 0)

    def shaped(self, *shapes: Shape) -> Flags:
        return np.asarray(np.isin(np.arange(len(Shape)), shapes)[self.records["shape"]])

    @property
    def repeated(self) -> Flags:
        """Word for word, or but for its numbers."""
        return np.asarray(self.seen["letters"] > 0)

    @property
    def recurring(self) -> Flags:
        """It is repeated, or else it opens or ends as a line of other pages does, and reads like a plea."""
        varies = (self.seen["opening"] | self.seen["ending"] > 0) & (self.records["plea"] > MIN_VARIANT_PLEA)
        return np.asarray(self.repeated | varies)

    @property
    def worded(self) -> Flags:
        return ~self.shaped(Shape.IMAGE, Shape.SIGN, Shape.NUMBER, Shape.DATA)

    @property
    def own(self) -> Flags:
        """The page's own text. One-off links and images do not count, since a footer has those too."""
        return (self.worded & ~self.recurring & ~self.has(Trait.LINKED)) | self.shaped(Shape.DATA)


class Spans:
    """A stretch of lines for each candidate."""

    def __init__(self, start: Ints, stop: Ints) -> None:
        self.start, self.stop = start, stop

    def sum(self, values: NDArray[np.generic]) -> Floats:
        totals = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        return np.asarray(totals[self.stop] - totals[self.start])

    def mean(self, values: NDArray[np.generic], weights: NDArray[np.generic]) -> Floats:
        return self.sum(np.multiply(values, weights, dtype=np.float64)) / (self.sum(weights) + 1e-3)


def spans_around(rows: Ints, begins: Flags) -> Spans:
    """The stretch that each row is in, where a new one begins at each flag."""
    bounds = np.append(np.flatnonzero(begins), len(begins))
    at = np.searchsorted(bounds, rows, "right")
    return Spans(bounds[at - 1], bounds[at])


def changes(values: NDArray[np.generic]) -> Flags:
    """Where a value differs from the one before it, and at the first."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]


class Signs:
    def __init__(self, lines: Lines) -> None:
        self.lines, recurring = lines, lines.recurring
        self.rows = rows = np.flatnonzero(recurring & ~lines.shaped(Shape.DATA))
        self._recurring = recurring
        self._text = lines.worded
        self._plea, self._fact = (np.clip(lines.records[name].astype(np.float32), -6, 6) for name in ("plea", "fact"))
        self._own = lines.own
        self._own_lengths = lines.lengths * self._own
        new_page = changes(lines.pages)
        self._page = spans_around(rows, new_page)
        # A run of repeats reaches from one line of the page's own to the next. A section of it begins at a heading.
        self.run = spans_around(rows, new_page | changes(self._own))
        styled = changes(lines.records["rules"]) | lines.shaped(Shape.HEADING)
        self.section = spans_around(rows, new_page | changes(self._own) | styled)

    def columns(self) -> dict[str, Floats]:
        """Each has an entry for each of `rows`."""
        families = {
            "repetition": self._repetition(),
            "wording": self._wording(),
            "form": self._form(),
            "place": self._place(),
            "look": self._look(),
            "neighbours": self._neighbours(),
        }
        return {f"{family}.{name}": values for family, columns in families.items() for name, values in columns}

    def _repetition(self) -> Columns:
        seen = self.lines.seen[self.rows]
        for name in ("exact", "letters", "opening", "ending", "site_pages"):
            yield name, np.log1p(seen[name], dtype=np.float64)
        yield "share", seen["share"]
        yield "elsewhere", seen["elsewhere"]
        yield "slot", seen["slot"]
        yield "verbatim", seen["exact"] / np.maximum(seen["letters"], 1)
        keys = self.lines.records["letters"][self.rows] + self.lines.pages[self.rows]
        _, ids, counts = np.unique(keys, return_inverse=True, return_counts=True)
        yield "on_the_page", np.log(np.minimum(counts[ids], 8))

    def _wording(self) -> Columns:
        records, text = self.lines.records[self.rows], self._text[self.rows]
        yield "plea", self._plea[self.rows]
        yield "least_plea", np.clip(records["least_plea"], -6, 6)
        yield "fact", self._fact[self.rows]
        yield "known", records["known"] * text

    def _form(self) -> Columns:
        records = self.lines.records[self.rows]
        yield "length", np.log1p(self.lines.lengths[self.rows])
        yield "title_terms", np.minimum(np.bitwise_count(records["title_terms"]), 3)
        yield from ((shape.name.lower(), records["shape"] == shape) for shape in Shape if shape != Shape.DATA)
        yield from ((str(trait.name).lower(), records["traits"] & trait > 0) for trait in Trait)

    def _place(self) -> Columns:
        rows, page, own = self.rows, self._page, self._own_lengths
        total = page.sum(own)
        yield "own_share", total / (page.sum(self.lines.lengths) + 1)
        for name, side in (("before", Spans(page.start, rows)), ("after", Spans(rows + 1, page.stop))):
            length = side.sum(own)
            yield f"length_{name}", np.log1p(length / PARAGRAPH_LENGTH)
            yield f"share_{name}", length / (total + 1)
            yield f"nothing_{name}", length == 0
            yield f"lines_{name}", np.log1p(side.stop - side.start)
        inside = np.minimum(Spans(page.start, rows).sum(own), Spans(rows + 1, page.stop).sum(own))
        yield "inside", np.log1p(inside / PARAGRAPH_LENGTH)

    def _look(self) -> Columns:
        """Against the look of the page's own text."""
        records, weights = self.lines.records, self._own_lengths * self._text
        has_body = self._page.sum(weights) > 0
        for name, values in zip(LOOK, records["look"].T, strict=True):
            steps = (values[self.rows] - self._page.mean(values, weights)) / NOTICEABLE
            yield name, np.clip(steps, -1.5, 1.5) * has_body
        yield (
            "ruled_off",
            np.minimum(abs(records["rules"][self.rows] - self._page.mean(records["rules"], weights)), 1) * has_body,
        )
        yield (
            "rule_in_run",
            records["rules"][self.rows] != records["rules"][np.maximum(self.run.start - 1, self._page.start)],
        )

    def _neighbours(self) -> Columns:
        lines, rows, page = self.lines, self.rows, self._page
        weights = self._text * self._recurring * np.sqrt(np.minimum(lines.lengths, 2 * PARAGRAPH_LENGTH))
        images, links = lines.shaped(Shape.IMAGE), lines.has(Trait.LINKED)
        pleas = (self._plea > 0) & self._text & self._recurring
        for name, span in (("run", self.run), ("section", self.section)):
            yield f"{name}_lines", np.log(span.stop - span.start)
            yield f"{name}_length", np.log1p(span.sum(lines.lengths))
            yield f"{name}_plea", span.mean(self._plea, weights)
            yield f"{name}_fact", span.mean(self._fact, weights)
            yield f"{name}_pleas", np.log1p(span.sum(pleas))
            yield f"{name}_images", np.minimum(span.sum(images & self._recurring), 2)
            yield f"{name}_links", span.sum(links) / (span.stop - span.start)
        yield "pleas_above", np.minimum(Spans(self.run.start, rows).sum(pleas), 2)
        yield "pleas_below", np.minimum(Spans(rows + 1, self.run.stop).sum(pleas), 2)
        yield "first_plea", self._plea[self.section.start]
        for name, step in (("above", -1), ("below", 1)):
            other = np.clip(rows + step, page.start, page.stop - 1)
            exists = other != rows
            yield f"{name}_own", self._own[other] * exists
            yield f"{name}_plea", self._plea[other] * exists
            yield f"{name}_heading", np.isin(lines.records["shape"][other], (Shape.HEADING, Shape.LEAD)) * exists
            yield f"{name}_link", links[other] * exists
            yield f"{name}_repeated_image", (images & self._recurring)[other] * exists
            yield f"{name}_own_image", (images & ~self._recurring)[other] * exists
            yield f"{name}_data", (lines.records["shape"][other] == Shape.DATA) * exists
