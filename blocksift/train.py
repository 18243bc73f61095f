"""Trains the model from a folder of archives and labels: `python -m blocksift.train FOLDER`."""

import gzip
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import click
import msgspec
import xxhash

from blocks.data import Capture, PageType
from blocks.errors import BlocksiftError
from blocks.hosts import read_host, site_of
from blocks.layout import lay_out
from blocks.metadata import read_metadata
from blocks.snapshot import unpack
from blocksift.loop import LoopThread
from render.options import RenderOptions
from render.renderer import Renderer
from render.snapshot.scripts import reader_script
from render.sources.targets import read_sources
from scoring.methods import describe
from scoring.model.stages import MODEL_FILE
from scoring.training.examples import Example, make_example
from scoring.training.fit import fit
from scoring.training.validate import FOLDS, calibrated, cross_validate

CACHE = Path(".cache/captures")
_TIMEOUT_S = 120  # a busy machine must not change what is learned

Notify = Callable[[str], None]


class Label(msgspec.Struct, frozen=True):
    """One line of `NAME.jsonl.gz`, for a page in `NAME.warc.gz`."""

    url: str
    text: str | None = None  # the main content; a set without it is not trained on
    site: str = ""
    type: PageType = "article"
    n: int = 4  # F1 counts runs of this many tokens


@dataclass(frozen=True, slots=True)
class LabelledSet:
    name: str
    labels: list[Label]
    captures: dict[str, Capture]


def read_sets(folder: Path, cache: Path, notify: Notify, only: Collection[str] = ()) -> list[LabelledSet]:
    sets = []
    for path in sorted(folder.glob("*.jsonl.gz")):
        name = path.name.removesuffix(".jsonl.gz")
        try:
            labels = msgspec.json.Decoder(Label).decode_lines(gzip.decompress(path.read_bytes()))
        except (OSError, EOFError, msgspec.DecodeError) as error:
            raise BlocksiftError(f"{path} cannot be read as labels: {error}") from None
        labels = [
            msgspec.structs.replace(label, site=label.site or site_of(label.url))
            for label in labels
            if label.text is not None
        ]
        if labels and (name in only or not only):
            sets.append(LabelledSet(name, labels, _captures(folder / f"{name}.warc.gz", cache, notify)))
    if not sets:
        raise BlocksiftError(f"{folder} has no NAME.jsonl.gz whose lines have `url` and `text`")
    return sets


def _captures(archive: Path, cache: Path, notify: Notify) -> dict[str, Capture]:
    """Rendering is the slow part, so it is kept until the archive or the snapshot script changes."""
    if not archive.is_file():
        raise BlocksiftError(f"{archive} is missing: each label file needs its archive")
    digest = xxhash.xxh3_64(archive.read_bytes() + reader_script().encode()).hexdigest()
    kept = cache / f"{archive.name}-{digest}.msgpack"
    if not kept.exists():
        notify(f"rendering {archive.name}")

        async def render() -> list[Capture]:
            async with Renderer(RenderOptions(timeout_s=_TIMEOUT_S), notify) as renderer:
                return [capture async for capture in renderer.captures(read_sources([archive], notify))]

        cache.mkdir(parents=True, exist_ok=True)
        part = kept.with_suffix(".part")
        with closing(LoopThread()) as loop:
            part.write_bytes(msgspec.msgpack.encode(loop.submit(render()).result()))
        part.replace(kept)
    return {capture.url: capture for capture in msgspec.msgpack.decode(kept.read_bytes(), type=list[Capture])}


def read_examples(sets: list[LabelledSet]) -> Iterator[Example]:
    for labelled in sets:
        for label in labelled.labels:
            capture = labelled.captures.get(label.url)
            if capture is None or not capture.snapshots:
                continue
            layout = lay_out(read_host(unpack(capture.snapshots[0])).snapshot)
            if layout.nodes:
                features = describe(layout, read_metadata(layout.tree.snapshot, layout.nodes))
                yield make_example(
                    labelled.name, label.site, features, layout.nodes, label.text or "", label.n, label.type
                )


@click.command(epilog="Example: python -m blocksift.train corpus/")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: the installed model]")
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), default=CACHE, show_default=True)
def main(folder: Path, out: Path | None, cache: Path) -> None:
    """Trains on each NAME.warc.gz in FOLDER that has labels in NAME.jsonl.gz. The same input gives the same model."""

    def notify(message: str) -> None:
        click.echo(message, err=True)

    try:
        examples = list(read_examples(read_sets(folder, cache, notify)))
        _, trials = cross_validate(examples, True, notify)
    except BlocksiftError as error:
        raise click.ClickException(str(error)) from None
    notify(f"fitting to all {len(examples):,} pages")
    out = out or Path(str(MODEL_FILE))
    out.write_bytes(calibrated(fit(examples), trials).to_bytes())
    for name in dict.fromkeys(example.source for example in examples):
        scores = [trial.f1 for trial, example in zip(trials, examples, strict=True) if example.source == name]
        click.echo(f"{name}\t{sum(scores) / len(scores):.4f}")
    notify(f"mean F1 by {FOLDS}-fold cross-validation over sites; the model is in {out}")


if __name__ == "__main__":
    main()
