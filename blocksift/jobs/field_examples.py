"""Reads a user's examples of fields, and learns from them and from the stored pages where each field stands."""

import csv
import io
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from blocks.errors import BlocksiftError
from blocks.fields.field import SiteField
from blocks.fields.place_learner import FieldExample, learn_field, occurrences
from blocks.fields.spots import FieldPage
from blocks.hosts import read_host
from blocks.snapshot import unpack
from blocksift.jobs.storage import Storage
from blocksift.jobs.unwanted_pages import stored_ids, url_of
from store.database.field_queries import like_pages
from store.snapshots import first_snapshots

Examples = str | os.PathLike[str] | Iterable[Mapping[str, object]]
ValuesByUrl = dict[str, dict[str, list[str]]]

MAX_EXAMPLE_PAGES = 1000
_LIKE_PAGES = 40  # for each of a site's examples
_MAX_LIKE_PAGES = 160


def read_examples(examples: Examples) -> ValuesByUrl:
    """Several rows with one URL give a list of values. An empty cell says nothing."""
    rows = _csv_rows(Path(examples)) if isinstance(examples, str | os.PathLike) else examples
    found: ValuesByUrl = {}
    for number, row in enumerate(rows, 1):
        cells = {str(name).strip(): _texts(cell) for name, cell in row.items()}
        urls = [url for name in list(cells) if name.lower() == "url" for url in cells.pop(name)]
        if cells := {name: values for name, values in cells.items() if values}:
            if not urls or "" in cells:
                lacking = "the name of a column" if urls else "a url: the first row must name the columns, one as url"
                raise BlocksiftError(f"example {number} lacks {lacking}")
            for name, values in cells.items():
                own = found.setdefault(urls[0], {}).setdefault(name, [])
                own += [value for value in values if value not in own]
    if not 0 < len(found) <= MAX_EXAMPLE_PAGES:
        raise BlocksiftError(f"give the values of 1 to {MAX_EXAMPLE_PAGES:,} pages: the examples have {len(found):,}")
    return found


def _texts(cell: object) -> list[str]:
    values = cell if isinstance(cell, list | tuple) else [cell]
    return [text for value in values if value is not None and (text := str(value).strip())]


def _csv_rows(path: Path) -> list[dict[str, str]]:
    try:
        text = path.read_text(encoding=json.detect_encoding(path.read_bytes()))
        separator = max(",;\t", key=text.partition("\n")[0].count)
        names, *rows = list(csv.reader(io.StringIO(text), delimiter=separator)) or [[]]
    except UnicodeError:
        raise BlocksiftError(f'{path} is not text in UTF-8: in a spreadsheet, save it as "CSV UTF-8"') from None
    except (OSError, csv.Error) as error:
        raise BlocksiftError(f"{path} cannot be read as CSV: {error}") from None
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise BlocksiftError(f"{path} has two columns named {twice[0]}: give a list's values on several rows")
    for number, row in enumerate(rows, 2):
        if any(row[len(names) :]):
            raise BlocksiftError(
                f"row {number} of {path} has too many cells: put quotes around a value with {separator!r}"
            )
    return [dict(zip(names, row, strict=False)) for row in rows]


def learn_fields(
    examples: ValuesByUrl, storage: Storage, known: Sequence[SiteField]
) -> tuple[list[SiteField], list[str]]:
    """The fields that could be learned, and a remark for each example that was of no use."""
    urls = {name: url_of(name) for name in examples}
    stored = stored_ids(urls, storage.known_pages())
    ids = {name: stored[url][0] for name, url in urls.items() if stored[url]}
    sites: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
    like = like_pages(storage.path, list(ids.values()), _LIKE_PAGES)
    remarks = []
    for url in examples:
        if url in ids and ids[url] in like:
            site, others = like[ids[url]]
            sites[site][url] = others
        else:
            remarks.append(f"{url} is not among the documents of {storage.path}: crawl it first")
    fields = []
    for site, others_by_url in sites.items():
        in_turn = (key for keys in zip(*others_by_url.values(), strict=False) for key in keys)
        others = list(dict.fromkeys(in_turn))[:_MAX_LIKE_PAGES]
        snapshots = first_snapshots(storage.path, list({*others, *map(ids.__getitem__, others_by_url)}))
        pages = {key: FieldPage(read_host(unpack(packed)).snapshot) for key, packed in snapshots.items()}
        for name in dict.fromkeys(name for url in others_by_url for name in examples[url]):
            given = {
                url: FieldExample(pages[ids[url]], examples[url][name])
                for url in others_by_url
                if name in examples[url]
            }
            missing = [
                (url, value)
                for url, (page, values) in given.items()
                for value in values
                if not occurrences(page, value)
            ]
            remarks += [f"{name}: {value!r} is not on {url}" for url, value in missing]
            old = next((field for field in known if (field.site, field.name) == (site, name)), SiteField(site, name))
            if field := learn_field(old, list(given.values()), [pages[key] for key in others]):
                fields.append(field)
            elif not missing:
                remarks.append(f"{name}: its examples on {site} cannot be told from the text around them")
    return fields, remarks
