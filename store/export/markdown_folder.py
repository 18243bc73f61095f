"""Keeps a folder of Markdown files in step with the documents, a file at a time.

People edit these files and keep their own beside them. So an export replaces or deletes a file only if the manifest's
digest shows that it is still as an export left it.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec
import xxhash
from msgspec.structs import replace

from store.database.connections import Connection, Notify, statement, stream
from store.database.forgetting import forgotten_ids
from store.export.images import ImageFolder
from store.export.manifest import (
    Manifest,
    Written,
    digest_of,
    id_in_name,
    read_manifest,
    write_manifest,
)
from store.export.subset import revised_or_among
from store.export.swap import drafting
from store.older import markdown_files
from store.renaming import move

FOLDER = "markdown"
NAME_BYTES = 120  # file systems allow 255
WINDOWS_PATH_UNITS = 259  # of UTF-16: most programs there open no file with a longer path
WINDOWS_SITE_UNITS = 60
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³])(\.|$)", re.IGNORECASE)
FRONT_MATTER = ("title", "url", "site_name", "author", "published", "language", "date", "incomplete", "opt_out")


def write_markdown(
    connection: Connection, query: str, out: Path, origin: Manifest, notify: Notify, *, only_changes: bool = False
) -> None:
    """The caller holds the write lock. Nothing in the folder changes until every new file has been written aside.

    With `only_changes` the query holds the revised documents, and the files that are there are kept in step too.
    """
    folder = out / FOLDER
    folder.mkdir(exist_ok=True)
    manifest = read_manifest(folder)
    before = markdown_files.with_digests(folder, manifest)
    if only_changes:
        query = revised_or_among(connection, list(map(id_in_name, before)))
    images = ImageFolder(folder)
    with drafting(out) as draft:
        after: dict[str, Written] = {}
        drafts: dict[str, Path] = {}
        for name, content, written in _documents(connection, query, folder, images):
            after[name] = written
            if digest_of(folder / name) not in written.digests:
                drafts[name] = draft / str(len(drafts))
                drafts[name].write_bytes(content)
        stale = [name for name in before if name not in after]
        edited = {name for name in (*drafts, *stale) if _is_edited(folder / name, before.get(name, Written()))}
        for name in edited.intersection(after):
            after[name] = replace(after[name], digests=before.get(name, Written()).digests)
        changing = [name for name in (*drafts, *stale) if name not in edited]
        markdown_files.keep_copies(folder, manifest, changing, notify)
        _erase_forgotten(connection, folder, images, changing)

        # Until the last file has moved, either version of a file is ours.
        either = {
            name: replace(written, digests=[*written.digests, *after.get(name, Written()).digests])
            for name, written in before.items()
        }
        write_manifest(folder, replace(origin, files=after | either))
        for name in changing:
            _move(drafts.get(name), folder / name)
        write_manifest(folder, replace(origin, files=after))
    if edited:
        others = f" and {len(edited) - 1:,} more" if len(edited) > 1 else ""
        notify(f"Edited, and so left alone: {folder / min(edited)}{others}. Delete a file to have it written anew.")


def safe_name(text: str) -> str:
    """One visible path segment that means the same on every file system and in every shell."""
    letters = "".join(c if c == "." or unicodedata.category(c)[0] in "LMN" else " " for c in text.lower())
    name = "-".join(unicodedata.normalize("NFC", letters).split())
    name = name.encode()[:NAME_BYTES].decode(errors="ignore").strip(".-")
    return f"_{name}" if not name or DEVICE_NAME.match(name) else name


def _erase_forgotten(connection: Connection, folder: Path, images: ImageFolder, changing: list[str]) -> None:
    """Deletes the older copies of forgotten pages' files, and the images that no document or other file shows."""
    forgotten = forgotten_ids(connection)
    if forgotten.isdisjoint(map(id_in_name, changing)):
        return
    markdown_files.erase_copies(folder, forgotten)
    staying = {file for file in folder.rglob("*.md") if file.is_file()} - {folder / name for name in changing}
    stored = (markdown for (markdown,) in stream(connection.execute("SELECT coalesce(markdown, '') FROM documents")))
    images.keep_only(chain(stored, (file.read_text(encoding="utf-8", errors="replace") for file in staying)))


def _documents(
    connection: Connection, query: str, folder: Path, images: ImageFolder
) -> Iterator[tuple[str, bytes, Written]]:
    """Each document's path within the folder, its file's content, and its entry in the manifest."""
    names = dict(connection.execute(statement("account_names")).fetchall())
    gone_at = "strftime(make_timestamp(epoch_us(gone_at)), '%Y-%m-%dT%H:%M:%SZ')"
    query = f"FROM ({query}) WHERE markdown IS NOT NULL"  # a row without any only tells of a removal
    # A saved page's `url` is its file, so only this tells where it was published.
    originals = "SELECT page_id, final_url FROM pages WHERE url LIKE 'file:%' AND final_url NOT LIKE 'file:%'"
    columns = f"page_id, site, markdown, {', '.join(FRONT_MATTER)}, {gone_at}, original.final_url"
    connection.execute(f"SELECT {columns} FROM ({query}) LEFT JOIN ({originals}) original USING (page_id)")
    for identifier, site, markdown, *values in stream(connection):
        fields = dict(zip((*FRONT_MATTER, "gone_at", "final_url"), values, strict=True))
        words = f"{(fields['published'] or '')[:10]} {fields['title'] or fields['url'].partition('//')[2]}"
        site_folder = safe_name(f"{site or ''} {names.get(site, '')}")
        header = "".join(f"{name}: {_yaml(value)}\n" for name, value in fields.items() if value)
        content = f"---\n{header}---\n\n{images.relinked(markdown).rstrip()}\n".encode()
        written = Written([xxhash.xxh3_128_hexdigest(content)], fields["date"], fields["incomplete"])
        yield _fitted(folder, site_folder, safe_name(words), f"-{identifier % 2**64:016x}.md"), content, written


def _fitted(folder: Path, site: str, words: str, ending: str) -> str:
    """The path within the folder. On Windows its names are cut to the room that the folder's own path leaves."""
    if sys.platform == "win32":
        room = WINDOWS_PATH_UNITS - _units(f"{folder.absolute()}//{ending}")
        site = _cut(site, min(WINDOWS_SITE_UNITS, room // 2))
        words = _cut(words, room - _units(site))
    return f"{site}/{words}{ending}"


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _cut(name: str, units: int) -> str:
    if _units(name) <= units:
        return name
    return safe_name(name.encode("utf-16-le")[: 2 * max(0, units)].decode("utf-16-le", "ignore"))


def _yaml(value: str | list[str]) -> str:
    """JSON is YAML too, but for some control characters that JSON leaves bare."""
    quoted = msgspec.json.encode(value).decode()
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _is_edited(file: Path, written: Written) -> bool:
    return os.path.lexists(file) and digest_of(file) not in written.digests


def _move(draft: Path | None, file: Path) -> None:
    """Without a draft the file is deleted, and so is its folder if that leaves it empty."""
    if draft:
        file.parent.mkdir(exist_ok=True)
        move(draft, file)
    else:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            file.parent.rmdir()
