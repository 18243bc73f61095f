"""The export, as the command and the Python interface both run it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from blocks.errors import BlocksiftError
from blocks.writers.chunk_record import CHUNK_CHARACTERS
from blocksift.jobs.summary import Progress
from blocksift.option_table import Source
from blocksift.settings import check_choice, read_options
from store.database.invocation import read_invocation
from store.export import formats, markdown_folder
from store.export.images import ImageFolder
from store.export.subset import Dedupe, Subset, read_time, selected_images
from store.location import Location

DATASET = Path("dataset")


@dataclass(frozen=True)
class Export:
    """What the user asked for. The fields are the flags of `blocksift export`."""

    db: Location
    out: Location | None = None
    form: formats.Format = "parquet"
    where: str | None = None
    dedupe: Dedupe | None = None
    since: str | date | None = None
    shard_mb: float | None = None
    replace: bool = False
    chunk_size: int | None = None
    images: bool = False
    images_from: Sequence[Source] = ()
    fetching: Mapping[str, Any] = field(default_factory=dict, repr=False)  # options that override the crawl's
    all: bool = False


class Exported(Struct, frozen=True):
    out: Location
    documents: int
    images: int = 0  # the links that lead to a saved file
    failed_images: int = 0


def run_export(job: Export, progress: Progress) -> Exported:
    _check(job)
    since = None if job.since is None else read_time(job.since)
    out = job.out or DATASET
    if since and job.form != "markdown" and (not job.out or _is_crawls_dataset(job, progress)):
        raise BlocksiftError(f"--since would replace all of {out} by what has changed: name another folder with --out")
    notify: Callable[[str], None] = cache(progress.note)  # the files may be written twice
    size = CHUNK_CHARACTERS if job.chunk_size is None else job.chunk_size

    subset = Subset(job.where, job.dedupe, since, content_only=job.form in ("markdown", "chunks") and not job.all)

    def write() -> int:
        options = job.shard_mb, notify, job.replace, since, size, subset.content_only
        return formats.export(job.db, out, job.form, job.where, job.dedupe, *options)

    # Writing first refuses a folder that is not ours before any download, and leaves a usable export meanwhile.
    documents = write()
    return Exported(out, documents, *(_add_images(job, out, subset, write, progress) if job.images else ()))


def _check(job: Export) -> None:
    check_choice("format", job.form, get_args(formats.Format))
    check_choice("dedupe", job.dedupe, (*get_args(Dedupe), None))
    check_choice("images", job.images, (True, False))
    check_choice("all", job.all, (True, False))
    read_options(job.fetching)
    if job.chunk_size is not None and job.form != "chunks":
        raise BlocksiftError("--chunk-size is for --format chunks")
    if job.images and job.form != "markdown":
        raise BlocksiftError("--images is for --format markdown")
    if not job.images and (job.images_from or _given(job.fetching)):
        raise BlocksiftError("the options for getting images apply only with --images")
    for source in job.images_from:
        if not Path(source).exists():
            raise BlocksiftError(f"there is no {source} to take images from")


def _is_crawls_dataset(job: Export, progress: Progress) -> bool:
    """Whether the export would take the place of the tables that the database's last crawl wrote."""
    if not (job.form == "parquet" and isinstance(job.out, Path) and isinstance(job.db, Path) and job.db.is_file()):
        return False
    last = read_invocation(job.db, progress.note).out
    return bool(last and Path(last).resolve() == job.out.resolve())


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value != {}}


def _add_images(
    job: Export, out: Location, subset: Subset, write: Callable[[], int], progress: Progress
) -> tuple[int, int]:
    """The database is closed while images are fetched, so that a crawl can go on."""
    from blocksift.jobs.image_fetching import ImageFetch  # brings Playwright

    invocation = read_invocation(job.db, progress.note)
    invocation = replace(
        invocation, saved_sources=[*invocation.saved_sources, *(str(Path(x)) for x in job.images_from)]
    )
    options = read_options({**invocation.options, "storage_state": None, **_given(job.fetching)}).render
    folder = ImageFolder(Path(str(out), markdown_folder.FOLDER))
    saved_before = len(folder.names)
    fetch = ImageFetch(list(selected_images(job.db, subset, progress.note)), folder, progress)
    try:
        fetch.run(invocation, options)
    finally:
        if len(folder.names) > saved_before:
            write()
    for remark in fetch.remarks():
        progress.note(remark)
    return len(fetch.links) - len(fetch.failures), len(fetch.failures)
