"""Trains the model from a folder of archives and labels: `python -m blocksift.train FOLDER --out FILE`."""

import gzip
import json
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import click
import msgspec
import xxhash

import scoring
from blocks.errors import BlocksiftError
from blocks.hosts import read_host, site_of
from blocks.snapshot import unpack
from blocks.stages import Capture
from blocksift.loop import LoopThread
from render.options import RenderOptions
from render.renderer import Renderer
from render.snapshot.scripts import reader_script
from render.sources.targets import read_sources
from scoring.model.page_model import Model
from scoring.training.examples import Example
from scoring.training.fit import fit
from scoring.training.labelled_pages import Label, make_examples
from scoring.training.validate import FOLDS, calibrated, cross_validate

CACHE = Path(".cache/captures")
_TIMEOUT_S = 120  # a busy machine must not change what is learned

Notify = Callable[[str], None]
RankerTrainer = Callable[[Path, Sequence[str], Path, Notify], object]  # folder, sets and cache to weights
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class LabelledSet:
    name: str
    labels: list[Label]
    captures: dict[str, Capture]


def read_sets(folder: Path, cache: Path, notify: Notify, only: Collection[str] = ()) -> list[LabelledSet]:
    """Every set that has reference texts or lines, or else the sets named in `only`."""
    sets = []
    for path in sorted(folder.glob("*.jsonl.gz")):
        name = path.name.removesuffix(".jsonl.gz")
        labels = [
            msgspec.structs.replace(label, site=label.site or site_of(label.url))
            for label in read_labels(path, Label)
            if label.teaches or name in only
        ]
        if labels and (name in only or not only):
            sets.append(LabelledSet(name, labels, read_captures(folder / f"{name}.warc.gz", cache, notify)))
    if not sets:
        raise BlocksiftError(f"{folder} has no NAME.jsonl.gz whose lines have `url` and `text`")
    return sets


def read_labels(path: Path, kind: type[T]) -> list[T]:
    try:
        return msgspec.json.Decoder(kind).decode_lines(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, msgspec.DecodeError) as error:
        raise BlocksiftError(f"{path} cannot be read as labels: {error}") from None


def read_captures(archive: Path, cache: Path, notify: Notify) -> dict[str, Capture]:
    """Rendering is the slow part, so it is kept until the archive or the snapshot script changes."""
    if not archive.is_file():
        raise BlocksiftError(f"{archive} is missing: each label file needs its archive")
    digest = xxhash.xxh3_64(archive.read_bytes() + reader_script().encode()).hexdigest()

    async def capture_all() -> list[Capture]:
        async with Renderer(RenderOptions(timeout_s=_TIMEOUT_S), notify) as renderer:
            return [capture async for capture in renderer.captures(read_sources([archive], notify))]

    def render() -> bytes:
        notify(f"rendering {archive.name}")
        with closing(LoopThread()) as loop:
            return msgspec.msgpack.encode(loop.submit(capture_all()).result())

    packed = _kept(cache / f"{archive.name}-{digest}.msgpack", render)
    return {capture.url: capture for capture in msgspec.msgpack.decode(packed, type=list[Capture])}


def read_examples(sets: list[LabelledSet]) -> Iterator[Example]:
    for labelled in sets:
        captures = ((label, labelled.captures.get(label.url)) for label in labelled.labels if label.teaches)
        pages = ((label, read_host(unpack(c.snapshots[0])).snapshot) for label, c in captures if c and c.snapshots)
        yield from make_examples(labelled.name, pages)


def cached_fit(cache: Path, blind_to: Collection[str], examples: list[Example]) -> Model:
    """A model is kept until its examples or the code that fits it change, so the benchmarks can share it."""
    digest = xxhash.xxh3_64(repr(blind_to).encode())
    for package in ("features", "model", "training"):
        for path in sorted((Path(scoring.__file__).parent / package).glob("*.py")):
            digest.update(path.read_bytes())
    for example in examples:
        digest.update(f"{example.source} {example.site} {example.page_type} {example.reachable_f1}".encode())
        for values in (example.labels, example.features.table.values, example.features.typical.tokens):
            digest.update(values.tobytes())
    return Model.from_bytes(
        _kept(cache / f"model-{digest.hexdigest()}.npz", lambda: fit(examples, blind_to).to_bytes())
    )


def _kept(path: Path, make: Callable[[], bytes]) -> bytes:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, make())
    return path.read_bytes()


def write_whole(path: Path, data: bytes) -> None:
    """A process that reads the file meanwhile never sees half of it."""
    part = path.with_suffix(f".{os.getpid()}.part")
    part.write_bytes(data)
    part.replace(path)


def ranker_command(example: str) -> Callable[[RankerTrainer], click.Command]:
    """Makes a function that trains rankers the command `FOLDER SET... --out FILE`."""

    def command(train: RankerTrainer) -> click.Command:
        @click.command(help=train.__doc__, epilog=f"Example: python -m {example}")
        @click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
        @click.argument("sets", nargs=-1, required=True)
        @click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="For the weights.")
        @click.option("--cache", type=click.Path(file_okay=False, path_type=Path), default=CACHE, show_default=True)
        def run(folder: Path, sets: tuple[str, ...], out: Path, cache: Path) -> None:
            try:
                weights = train(folder, sets, cache, partial(click.echo, err=True))
                write_whole(out, f"{json.dumps(weights, ensure_ascii=False, indent=0)}\n".encode())
            except (BlocksiftError, OSError) as error:
                raise click.ClickException(str(error)) from None
            click.echo(f"the weights are in {out}", err=True)

        return run

    return command


@click.command(epilog="Example: python -m blocksift.train corpus/ --out mine.npz")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file for --model.")
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), default=CACHE, show_default=True)
def main(folder: Path, out: Path, cache: Path) -> None:
    """Trains on each NAME.warc.gz in FOLDER that has labels in NAME.jsonl.gz. The same input gives the same model."""

    def notify(message: str) -> None:
        click.echo(message, err=True)

    if not os.access(out.parent, os.W_OK):  # before the training, which takes long
        raise click.BadParameter(f"{out.parent} is no folder that can be written to", param_hint="--out")
    try:
        examples = list(read_examples(read_sets(folder, cache, notify)))
        _, trials = cross_validate(examples, partial(cached_fit, cache, ()), notify)
    except BlocksiftError as error:
        raise click.ClickException(str(error)) from None
    notify(f"fitting to all {sum(not example.altered for example in examples):,} pages")
    write_whole(out, calibrated(cached_fit(cache, (), examples), trials).to_bytes())
    for name in dict.fromkeys(trial.source for trial in trials):
        scores = [trial.f1 for trial in trials if trial.source == name]
        click.echo(f"{name}\t{sum(scores) / len(scores):.4f}")
    notify(f"mean F1 by {FOLDS}-fold cross-validation over sites; the model is in {out}")


if __name__ == "__main__":
    main()
