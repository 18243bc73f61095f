"""Trains the classifier of repeats: `python -m blocksift.train_repeats FOLDER --out FILE`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from blocks.errors import BlocksiftError
from blocks.impurities import PageHeader
from blocks.stages import Choices, Outcome
from blocksift.pipeline.page import selected_ids, sift
from blocksift.train import CACHE, Notify, read_captures, read_labels, write_whole
from scoring.training.repeats.fit_classifier import fit_classifier
from scoring.training.repeats.labelled_sites import LabelledPage, LabelledSite, LineLabels, label_page
from scoring.training.repeats.written_sites import written_lines


def decided_pages(labels_file: Path, cache: Path, notify: Notify) -> Iterator[tuple[LineLabels, Outcome]]:
    """The pages of a set whose lines are labelled, each with its outcome before any impurity is removed."""
    if labels := [label for label in read_labels(labels_file, LineLabels) if label.lines]:
        archive = labels_file.with_name(labels_file.name.replace(".jsonl.", ".warc."))
        captures = read_captures(archive, cache, notify)
        yield from ((label, sift(captures[label.url], Choices())) for label in labels if label.url in captures)


def labelled_sites(pages: Iterable[tuple[LineLabels, Outcome]]) -> list[LabelledSite]:
    sites: defaultdict[str, list[LabelledPage]] = defaultdict(list)
    for label, outcome in pages:
        if (analysis := outcome.analysis) and outcome.site and (selected := selected_ids(outcome)):
            sites[outcome.site].append(label_page(label, analysis.metadata, analysis.nodes, selected))
    return [
        LabelledSite(name, sorted(found, key=lambda page: PageHeader.of(page.url, page.metadata).order()))
        for name, found in sorted(sites.items())
    ]


@click.command(epilog="Example: python -m blocksift.train_repeats corpus/ --out scoring/impurity/classifier.npz")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True)
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), default=CACHE, show_default=True)
def main(folder: Path, out: Path, cache: Path) -> None:
    """Trains on the written lines, and on each NAME.warc.gz in FOLDER whose NAME.jsonl.gz has labelled `lines`."""

    def notify(message: str) -> None:
        click.echo(message, err=True)

    try:
        files = sorted(folder.glob("*.jsonl.gz"))
        sites = labelled_sites(page for file in files for page in decided_pages(file, cache, notify))
    except BlocksiftError as error:
        raise click.ClickException(str(error)) from None
    if not sites:
        raise click.ClickException(f"{folder} has no NAME.jsonl.gz whose lines have `url` and `lines`")
    notify(f"fitting to {len(sites):,} sites")
    write_whole(out, fit_classifier(sites, written_lines()).to_bytes())


if __name__ == "__main__":
    main()
