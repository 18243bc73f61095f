"""Takes over a folder of Markdown files from schema 1, whose manifest has no digests to show which were edited."""

from collections.abc import Callable, Container
from pathlib import Path

from store.export.folders import link_or_copy
from store.export.manifest import EXPORTED_NAME, MANIFEST, Manifest, Written, digest_of, id_in_name
from store.location import VISIBLE

EARLIER = ".before-upgrade"  # keeps the files that were replaced


def with_digests(folder: Path, manifest: Manifest) -> dict[str, Written]:
    """The manifest's files. Schema 1 wrote its manifest last, so a file that is newer than that has been edited."""
    if manifest.schema != 1:
        return manifest.files
    exported_ns = (folder / MANIFEST).stat().st_mtime_ns
    return {
        name: Written([digest])
        for name in manifest.files
        if (digest := digest_of(folder / name)) and (folder / name).stat().st_mtime_ns <= exported_ns
    }


def keep_copies(folder: Path, manifest: Manifest, names: list[str], notify: Callable[[str], None]) -> None:
    """Of the files that are about to change, since copying a folder resets the times that `with_digests` goes by."""
    present = [name for name in names if manifest.schema == 1 and (folder / name).is_file()]
    for name in present:
        copy = folder / EARLIER / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists():
            link_or_copy(folder / name, copy)
    if present:
        notify(f"The files that an older blocksift wrote, and that were replaced, are kept in {folder / EARLIER}.")


def erase_copies(folder: Path, ids: Container[int]) -> None:
    for copy in (folder / EARLIER).glob(f"*/{VISIBLE}.md"):
        if EXPORTED_NAME.fullmatch(f"{copy.parent.name}/{copy.name}") and id_in_name(copy.name) in ids:
            copy.unlink()
