"""Makes a target of each page in the archives of a run."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from blocks import incomplete
from render.sources.archives.captures import best_by_address, captures, find, follow_redirects, ranked
from render.sources.archives.index_entries import ArchiveRecord
from render.sources.archives.page_filter import PageSelector, has_page_type
from render.sources.archives.wacz import Package, is_wacz, read_wacz
from render.sources.archives.warc import index, read_payload
from render.sources.archives.warc_files import WarcFile, warc_file
from render.sources.written_urls import address_key, failed_target
from render.status import HTML_TYPES
from render.target import PageError, Resource, SavedPage, Target, public_url

MAX_CAPTURES_TRIED = 3


def archive_targets(paths: Iterable[Path], notify: Callable[[str], None]) -> list[Target]:
    """One target for each archived page, from its best capture in any of the files."""
    packages = [read_wacz(path) if is_wacz(path) else Package([warc_file(path)], []) for path in paths]
    files = list(dict.fromkeys(file for package in packages for file in package.files))
    for file in files:
        if (found := index(file)).damage:
            notify(f"{file} is {found.damage}; reading the {len(found.records):,} whole captures before that")
    records = captures(files)
    listed, unread = _listed_pages(packages, records)
    with_list = {file.path for package in packages if package.pages for file in package.files}
    selector = PageSelector(records)
    pages, others = list[ArchiveRecord](), list[ArchiveRecord]()
    for record in records:
        if not has_page_type(record):
            is_page = False
        elif record.file.path in with_list:
            is_page = address_key(record.url) in listed
        else:
            is_page = selector.is_page(record)
        (pages if is_page else others).append(record)
    by_url = ranked(pages, public_url)
    left_out = {public_url(record.url) for record in others if record.succeeded and record.media_type in HTML_TYPES}
    if count := len(left_out - by_url.keys()):
        notify(f"archived frames and data requests are not pages, and get no row: {count:,} of type HTML")
    # A file that holds only pages has nothing to offer to the pages of another.
    shared = tuple({record.file: None for record in others if record.succeeded or record.location})
    return [*(_target(url, group, shared) for url, group in by_url.items()), *unread]


def _listed_pages(packages: Sequence[Package], records: Sequence[ArchiveRecord]) -> tuple[set[str], list[Target]]:
    """The address keys of the pages that WACZ packages list, and a failed target for each that cannot be read."""
    listed, unread = set[str](), list[Target]()
    urls = [url for package in packages for url in package.pages]
    by_address = best_by_address(records) if urls else {}
    for url in urls:
        record = follow_redirects(url, by_address.get)
        if record is None:
            unread.append(failed_target(url, "network_error", "the archive lists this page, but has no capture of it"))
        elif not has_page_type(record):
            unread.append(failed_target(url, "not_html", f"the archived response is {record.media_type or 'no page'}"))
        else:
            listed.add(address_key(record.url))
    return listed, unread


def _target(url: str, best_first: list[ArchiveRecord], shared: tuple[WarcFile, ...]) -> Target:
    best, *rest = best_first
    spares = [each for each in rest if each.succeeded and not each.missing and each.request.method == "GET"]
    tried = (best, *spares)[:MAX_CAPTURES_TRIED]
    # The answer to a form is a page only for want of another, and must not displace one that is stored.
    archived_at = best.date if best.request.method == "GET" else None
    return Target(url, open=partial(_open_best, tried, shared), archived_at=archived_at)


def _open_best(best_first: tuple[ArchiveRecord, ...], shared: tuple[WarcFile, ...]) -> SavedPage:
    """Some damage shows only when a body is decoded. An older capture that is whole is then the better one."""
    for record in best_first if len(best_first) > 1 else ():
        with suppress(PageError):
            if not (page := _open(record, shared)).incomplete:
                return page
    return _open(best_first[0], shared)


def _open(record: ArchiveRecord, shared: tuple[WarcFile, ...]) -> SavedPage:
    if record.revisit_of:
        raise PageError("network_error", "the archive only refers to an earlier capture: add the file that holds it")
    resource, headers, missing = read_payload(record)
    headers.pop("set-cookie", None)
    return SavedPage(
        url=record.url,
        page=Resource(resource.content_type or "text/html", resource.body),
        find=partial(find, record.file, shared),
        http_status=record.http_status,
        fetched_at=record.date,
        headers=headers | dict(record.own_headers),
        incomplete=incomplete.reason("archive", missing) if missing else None,
    )
