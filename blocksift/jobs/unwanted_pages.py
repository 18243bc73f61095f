"""Finds all that is stored of the pages which the user wants forgotten."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from blocks.errors import BlocksiftError
from blocks.snapshot import unpack
from blocks.urls import is_web_url, normalize, page_key
from blocksift.jobs.storage import Storage
from render.sources.saved import saved_target
from render.sources.written_urls import url_target
from store.database.query import joined_pages
from store.schema import page_id
from store.stored import KnownPage


class Unwanted(NamedTuple):
    ids: set[int]  # of whole pages
    shortened: dict[int, list[bytes]]  # the snapshots that are left to each page which holds an unwanted part
    pages: int  # with the parts that are no stored page


def find_unwanted(names: Sequence[str], storage: Storage) -> Unwanted:
    """A name is a stored URL, a saved page's path, the URL of an article's part, or another spelling of a URL.

    With an article go the listed pages that were joined to it, which would otherwise bring its text back.
    A page that is already forgotten may be named again, which finishes a `forget` that was interrupted.
    """
    stored = storage.known_pages()
    urls = {name: url_of(name) for name in names}
    found = stored_ids(urls, stored)
    ids = {key for keys in found.values() for key in keys}
    keys = {_key(url) for url in (*found, *(stored[key].url for key in ids))}
    hosts = sorted({url.split("/")[2] for url in (*found, *(stored[key].url for key in ids)) if "//" in url})
    joined = joined_pages(storage.path)
    parts_of_articles: set[str] = set()
    cut: set[str] = set()
    shortened = {}
    for key, (first, *further) in storage.paged_captures(hosts):
        parts = [(_key(unpack(snapshot).url), snapshot) for snapshot in further]
        if key in ids and key not in joined:
            parts_of_articles.update(part for part, _ in parts)
        if unwanted := keys.intersection(part for part, _ in parts):
            cut |= unwanted
            shortened[key] = [first, *(snapshot for part, snapshot in parts if part not in keys)]
    unlisted = [url for url, keys in found.items() if not keys]
    parts_only = [url for url in unlisted if _key(url) in cut]
    forgotten = storage.forgotten_ids()
    if missing := [url for url in unlisted if url not in parts_only and page_id(url) not in forgotten]:
        raise BlocksiftError(f"{storage.path} has no page {missing[0]}, so nothing was forgotten")
    ids.update(key for key, url in joined.items() if _key(url) in parts_of_articles)
    return Unwanted(ids, {key: left for key, left in shortened.items() if key not in ids}, len(ids) + len(parts_only))


def url_of(name: str) -> str:
    """Of a saved page's path, or of a URL as the user wrote it."""
    return saved_target(Path(name)).url if os.path.isfile(name) else url_target(name).url  # noqa: PTH113


def stored_ids(urls: Mapping[str, str], stored: Mapping[int, KnownPage]) -> dict[str, list[int]]:
    """For the URL of each name, the page that is stored under either, or else those of its other spellings."""
    found = {url: [key for key in map(page_id, (name, url)) if key in stored][:1] for name, url in urls.items()}
    if unknown := {_key(url): url for url, ids in found.items() if not ids}:
        for key, page in stored.items():
            if url := unknown.get(_key(page.url)):
                found[url].append(key)
    return found


def _key(url: str) -> str:
    return page_key(normal) if is_web_url(url) and (normal := normalize(url)) else url
