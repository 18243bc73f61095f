"""Prints what impurity learning removes and keeps on sites that its classifier has not seen.

    python bench/impurity.py
    python bench/impurity.py --others docs manuals

`repeats`, `wechat` and the written lines are cross-validated: by site, and by line. The other sets teach the
classifier nothing, so they are cleaned with the shipped one. Pages go through the product's own stages.
"""

import argparse
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

import numpy as np
from held_out import SHARED, cleaned, documents_of, score

from blocks.stages import Choices, ImpurityMode, Outcome
from blocksift.pipeline.page import sift
from blocksift.train import CACHE, read_sets
from blocksift.train_repeats import decided_pages, labelled_sites
from scoring.impurity.classifier import Classifier
from scoring.impurity.learning import learn
from scoring.training.examples import fold_of
from scoring.training.repeats.fit_classifier import fit_classifier
from scoring.training.repeats.labelled_sites import Truth
from scoring.training.repeats.written_sites import written_lines, written_sites

SETS = ("repeats", "wechat")
OTHERS = [
    "blogs",
    "docs",
    "docs-more",
    "manuals",
    "threads",
    "threads-more",
    "kinds",
    "daniel",
    "fundus",
    "magic",
    "styled",
    "wcxb",
]
MEASURES = ["impurity_removed", "repeated_content_kept", "content_kept", "impure_images_removed", "content_images_kept"]
FOLDS = 5
SMALL_SITE_PAGES = 5
WRITTEN_SITES = 400

Figures = dict[str, float]


def is_set_aside(site: str) -> bool:
    """No page of these sites was read while the signs, rules and settings were chosen."""
    return zlib.crc32(site.encode()) % 3 == 0


class Trial:
    """The labelled sets, with a classifier for each fold that has not seen it."""

    def __init__(self) -> None:
        pages = {name: list(decided_pages(SHARED / "corpus" / f"{name}.jsonl.gz", CACHE, print)) for name in SETS}
        self._outcomes = {name: {label.url: outcome for label, outcome in found} for name, found in pages.items()}
        self._sites = {name: labelled_sites(found) for name, found in pages.items()}
        self._lines, sites = written_lines(), [site for found in self._sites.values() for site in found]
        self.classifiers = [
            fit_classifier(
                [site for site in sites if fold_of(site.name, FOLDS) != fold],
                [line for line in self._lines if fold_of(line.text, FOLDS) != fold],
            )
            for fold in range(FOLDS)
        ]

    def figures(
        self,
        name: str,
        mode: ImpurityMode = "guarded",
        site_pages: int | None = None,
        only: Callable[[str], bool] | None = None,
        classifier: Classifier | None = None,
    ) -> Figures:
        """`site_pages` cuts each site into small ones. `classifier` stands in for those of the folds."""
        outcomes: dict[str, Outcome] = {}
        for site in self._sites[name]:
            if only is None or only(site.name):
                pages, size = [self._outcomes[name][page.url] for page in site.pages], site_pages or len(site.pages)
                judge = classifier or self.classifiers[fold_of(site.name, FOLDS)]
                for start in range(0, len(pages), size):
                    outcomes |= cleaned(pages[start : start + size], mode, judge)
        return score(SHARED, name, documents_of(outcomes), outcomes.keys() if only else None)[0]

    def written(self) -> Figures:
        """By lines, on sites that put facts and pleas in the same places and looks."""
        lost, total = Counter[int](), Counter[int]()
        for fold, classifier in enumerate(self.classifiers):
            lines = [line for line in self._lines if fold_of(line.text, FOLDS) == fold]
            for site in written_sites(lines, WRITTEN_SITES, FOLDS + fold):
                learned = learn(
                    (page.outlined(classifier.wording) for page in site.pages), "guarded", classifier.network
                )
                for page in site.pages:
                    total.update(page.truths.tolist())
                    lost.update(page.truths[np.array(list(learned.removals.get(page.url, ())), int)].tolist())
        removed = {truth: lost[truth] / total[truth] for truth in Truth}
        return {"impurity_removed": removed[Truth.IMPURITY], "repeated_content_kept": 1 - removed[Truth.REPEATED]}

    def rows(self) -> Iterator[tuple[str, Figures]]:
        for name in SETS:
            yield from ((f"`{name}`, `{mode}`", self.figures(name, mode)) for mode in ("off", "literal", "guarded"))
            yield f"`{name}`, the third set aside", self.figures(name, only=is_set_aside)
            yield f"`{name}`, in sites of {SMALL_SITE_PAGES} pages", self.figures(name, site_pages=SMALL_SITE_PAGES)
        yield "written sites", self.written()


def f1_by_mode(names: Collection[str]) -> Iterator[tuple[str, Figures]]:
    for labelled in read_sets(SHARED / "corpus", CACHE, print, only=names):
        sites = defaultdict(list)
        for label in labelled.labels:
            outcome = sift(labelled.captures[label.url], Choices())
            sites[outcome.site].append(outcome)
        f1 = {}
        for mode in ("off", "guarded"):
            outcomes = {url: outcome for pages in sites.values() for url, outcome in cleaned(pages, mode).items()}
            f1[mode] = score(SHARED, labelled.name, documents_of(outcomes))[0]["f1"]
        yield f"`{labelled.name}`", f1 | {"change": f1["guarded"] - f1["off"]}


def print_table(title: str, columns: list[str], rows: Iterator[tuple[str, Mapping[str, float]]]) -> None:
    print(f"\n| {title} |", " | ".join(name.replace("_", " ").capitalize() for name in columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name, figures in rows:
        print(
            f"| {name} |",
            " | ".join(f"{figures[key]:.4f}" if key in figures else "-" for key in columns),
            "|",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--others", nargs="*", choices=OTHERS, default=OTHERS, help="the other sets to measure")
    others = parser.parse_args().others
    print_table("Held out", MEASURES, Trial().rows())
    if others:
        print_table("F1", ["off", "guarded", "change"], f1_by_mode(others))


if __name__ == "__main__":
    main()
