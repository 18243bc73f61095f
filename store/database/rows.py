"""Turns records into Arrow batches."""

from collections.abc import Mapping, Sequence
from datetime import UTC
from functools import cache
from itertools import zip_longest
from operator import attrgetter
from typing import Any

import msgspec
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from blocks.changes import is_as_served
from blocks.incomplete import joined
from blocks.links.in_document import link_rows
from blocks.snapshot import repack
from blocks.stages import Analysis, Capture, Outcome
from store.arrow import arrow_schema, write_batch
from store.refetch import gist_of
from store.schema import BOX, page_id
from store.stored import (
    FAILED,
    HAS_CONTENT,
    NOT_MODIFIED,
    RENDERED,
    Basis,
    Deletion,
    Gist,
    PageRows,
    StoredPage,
    pack_analysis,
    pack_removals,
    pack_validators,
)

Columns = dict[str, Sequence[Any]]

MOVED_FOR_GOOD = (301, 308)
LINK_COLUMNS = ("target", "text", "in_content")


def outcome_batches(outcome: Outcome) -> dict[str, pa.RecordBatch]:
    """A page's rows in `pages` and, where it has any, in `documents`, `blocks`, `nodes` and `links`."""
    capture, analysis, document = outcome.capture, outcome.analysis, outcome.document
    key = {"page_id": page_id(capture.url), "url": capture.url, "site": outcome.site}
    page = asdict(capture) | key | {"status": outcome.status, "error": outcome.error, "parts": len(capture.snapshots)}
    batches = {"pages": _row("pages", _described(analysis) | page)}
    if analysis and outcome.verdicts:
        batches["blocks"] = _batch("blocks", _block_columns(outcome, analysis), key)
        batches["nodes"] = _batch("nodes", _node_columns(outcome, analysis), key)
    if links := link_rows(outcome):
        batches["links"] = _batch("links", dict(zip(LINK_COLUMNS, zip(*links, strict=True), strict=True)), key)
    if document:
        date = document.date.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        lists = {name: list(map(astuple, getattr(document, name))) for name in ("images", "posts", "items")}
        stored = {
            "date": date,
            "changed_at": None,
            "gone_at": None,
            "stale": None,
            "skip_reason": None,  # the site pass gives it
            "duplicate_of": None,
            "checked_at": capture.fetched_at,
            "product": document.product and astuple(document.product),
            "fields": document.fields and msgspec.json.encode(document.fields).decode(),
            "opt_out": document.opt_out or None,
        }
        batches["documents"] = _row("documents", asdict(document) | key | lists | stored)
    return batches


def page_rows(
    page: StoredPage, outcome: Outcome, basis: Basis, outline: bytes | None = None, profile: bytes | None = None
) -> PageRows:
    """All that the store keeps of a page: the rows that users read, the capture, and the ledger's entry."""
    capture, analysis = page.capture, outcome.analysis
    identifier, merit = page_id(capture.url), _merit(outcome)
    batches = outcome_batches(outcome)
    if page.analysis is None:
        snapshots = list(map(repack, capture.snapshots)) if analysis else capture.snapshots
        cached = pack_analysis(analysis, snapshots) if analysis else None
        stored = {"snapshots": snapshots, "analysis": cached, "opt_out": capture.opt_out or None}
        key = {"page_id": identifier, "validators": pack_validators(capture.validators)}
        batches["captures"] = _row("captures", asdict(capture) | stored | key)
    incomplete = part_urls = None
    if analysis and merit == HAS_CONTENT:
        document = outcome.document
        incomplete = document.incomplete if document else joined(capture.incomplete, analysis.incomplete)
        part_urls = [part.url for part in analysis.parts]
    validators = None
    if capture.validators and is_as_served(outcome):
        # From here on it matters only whether there was any such text.
        validators = pack_validators(replace(capture.validators, added_texts=capture.validators.added_texts[:1]))
    gist = _gist(outcome) if merit == HAS_CONTENT else None
    failure = None if merit == HAS_CONTENT else ": ".join(filter(None, (outcome.status, outcome.error)))
    entry = {
        "validators": validators,
        "rule": basis.rules.get(outcome.site or ""),
        "site_fields": basis.fields.get(outcome.site or ""),
        "page_id": identifier,
        "grouped_as": capture.site,
        "removals": pack_removals(page.removals),
        "settled": True,
        "round": page.round,
        "merit": merit,
        "incomplete": incomplete,
        "part_urls": part_urls,
        "part_of": page.part_of,
        "serial": None,  # the intake gives it
        "gist": gist and msgspec.json.encode(gist).decode(),
        "outline": outline,
        "profile": profile,
    }
    batches["ledger"] = _row("ledger", entry | asdict(basis))
    written = {table: write_batch(batch) for table, batch in batches.items()}
    known = incomplete, capture.fetched_at, capture.url, capture.source, validators, _deletion(outcome), gist, failure
    return PageRows(identifier, outcome.site, page.round, page.fetched, page.changed, merit, written, *known)


def unmodified_rows(capture: Capture, round_name: str | None) -> PageRows:
    """For a page that the server says is as stored. They replace nothing, and only note the visit."""
    identifier = page_id(capture.url)
    return PageRows(identifier, None, round_name, True, False, NOT_MODIFIED, {}, fetched_at=capture.fetched_at)


def _gist(outcome: Outcome) -> Gist | None:
    """With the model's choice too, so that a narrower selector of the user's does not look like a loss of text."""
    capture, analysis = outcome.capture, outcome.analysis
    if not analysis:
        return None
    judged = zip_longest(analysis.nodes, outcome.verdicts, analysis.scores.nodes.get("model", ()))
    content = (node for node, verdict, score in judged if (verdict and verdict.selected) or (score or 0) > 0.5)
    gist = gist_of(map(attrgetter("text", "hash"), content), analysis.metadata.title, capture.final_url or capture.url)
    return replace(gist, redirect=capture.redirect, is_live=capture.source != "saved")


def _deletion(outcome: Outcome) -> Deletion | None:
    capture = outcome.capture
    if outcome.status == "gone" or (outcome.status == "redirected" and capture.http_status in MOVED_FOR_GOOD):
        return Deletion(outcome.status, outcome.error, capture.final_url, capture.http_status, capture.fetched_at)
    return None


def _merit(outcome: Outcome) -> int:
    if outcome.status in ("ok", "joined"):
        return HAS_CONTENT
    return RENDERED if outcome.capture.status == "ok" and outcome.status in ("empty", "crashed") else FAILED


def _described(analysis: Analysis | None) -> dict[str, Any]:
    if analysis is None:
        return dict.fromkeys(("title", "published", "canonical_url", "page_type", "width", "height"))
    width, height = analysis.size
    return asdict(analysis.metadata) | {"page_type": analysis.scores.page_type, "width": width, "height": height}


def _block_columns(outcome: Outcome, analysis: Analysis) -> Columns:
    texts = [node.text for node in analysis.nodes]
    return {
        **_fields(analysis.blocks, "blocks"),
        **_fields(outcome.block_verdicts, "blocks"),
        **_boxes([block.box for block in analysis.blocks]),
        "block_id": range(len(analysis.blocks)),
        "text": ["\n".join(filter(None, texts[block.start : block.stop])) for block in analysis.blocks],
    }


def _node_columns(outcome: Outcome, analysis: Analysis) -> Columns:
    block_ids: list[int | None] = [None] * len(analysis.nodes)
    for index, block in enumerate(analysis.blocks):
        block_ids[block.start : block.stop] = [index] * (block.stop - block.start)
    record_ids = analysis.records.of_nodes(len(analysis.nodes))
    return {
        **_fields(analysis.nodes, "nodes"),
        **_fields(outcome.verdicts, "nodes"),
        **_boxes([node.box for node in analysis.nodes]),
        "node_id": range(len(analysis.nodes)),
        "block_id": block_ids,
        "linked": [node.linked for node in analysis.nodes],
        "record_id": record_ids,
        "run_id": [None if at is None else analysis.records.records[at].run for at in record_ids],
    }


def _fields(records: Sequence[Struct], table: str) -> Columns:
    """The table's columns that the records have as fields."""
    names = set(_names(table)).intersection(records[0].__struct_fields__)
    return {name: list(map(attrgetter(name), records)) for name in names}


def _boxes(boxes: list[tuple[int, int, int, int]]) -> Columns:
    return {name: values for (name, _, _), values in zip(BOX, zip(*boxes, strict=True), strict=True)}


def _row(table: str, values: Mapping[str, Any]) -> pa.RecordBatch:
    return _batch(table, {name: [value] for name, value in values.items()}, {})


def _batch(table: str, columns: Columns, constants: Mapping[str, Any]) -> pa.RecordBatch:
    count = len(next(iter(columns.values())))
    values = [[constants[name]] * count if name in constants else columns[name] for name in _names(table)]
    # Each call of `pa.array` costs more than a page's values do, so all columns go through one.
    return pa.RecordBatch.from_struct_array(pa.array(list(zip(*values, strict=True)), _row_type(table)))


@cache
def _names(table: str) -> list[str]:
    return list(arrow_schema(table).names)


@cache
def _row_type(table: str) -> pa.DataType:
    return pa.struct(arrow_schema(table))
