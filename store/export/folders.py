"""Replaces an export's folders of shards, and never what a user has put there."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from blocks.errors import BlocksiftError
from store.export.manifest import MANIFEST, Manifest, Written, read_manifest, write_manifest_beside
from store.export.swap import drafting, swap_in


def check_replaceable(out: Path, names: Iterable[str]) -> None:
    """A user's visible file among the shards would be read as one of them, so it cannot be carried over."""
    for folder in (out / name for name in names):
        ours = read_manifest(folder).files
        foreign = [folder] if folder.is_file() else [folder / name for name in _visible(folder) if name not in ours]
        if foreign:
            raise BlocksiftError(f"an export would delete {foreign[0]}, which is not ours: move it, or change --out")


@contextmanager
def replacing(
    out: Path, names: Sequence[str], origin: Manifest, describe: Callable[[Path, str], Written] = lambda *_: Written()
) -> Iterator[Path]:
    """A place in which to write the folders `names`. If all goes well, all that is there replaces its like in `out`.

    The caller holds the write lock. A shard that has not changed can be put there with `link_or_copy`.
    `describe` gives the manifest's entry for a path within that place.
    """
    with drafting(out) as draft:
        for name in names:
            (draft / name).mkdir()
        yield draft
        check_replaceable(out, names)
        for name in names:
            files = {file: describe(draft, f"{name}/{file}") for file in _visible(draft / name)}
            _carry_hidden(out / name, draft / name)
            write_manifest_beside(draft / name, replace(origin, files=files))
        swap_in(out, draft)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # not every file system has hard links
        shutil.copy2(source, target)


def _carry_hidden(old: Path, new: Path) -> None:
    """Takes along what is not ours: the user's dotfiles, and hidden folders such as `.git`."""
    if old.is_dir():
        ours = [*read_manifest(old).files, MANIFEST]
        shutil.copytree(
            old,
            new,
            symlinks=True,
            ignore=lambda folder, _: ours if Path(folder) == old else (),
            copy_function=link_or_copy,
            dirs_exist_ok=True,
        )


def _visible(folder: Path) -> list[str]:
    """The files at any depth that are neither hidden nor in a hidden folder."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name).relative_to(folder).as_posix() for name in names if not name.startswith(".")]
    return sorted(found)
