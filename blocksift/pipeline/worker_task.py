"""What a crawl's worker does with one page: it decides the page, and makes the rows that the store keeps of it."""

import msgspec
import xxhash
from msgspec import Struct

from blocks.fields.field_reader import read_fields
from blocks.hosts import read_host
from blocks.snapshot import unpack
from blocks.stages import Choices, Outcome, Status
from blocksift import __version__
from blocksift.pipeline.page import as_part_of, crashed, matched_selectors, outline_of, sift, warm_up
from blocksift.pipeline.paging import PartFacts, part_facts
from blocksift.pipeline.source_digest import analyser_digest, learner_digest
from scoring.impurity.classifier import shipped_classifier
from scoring.impurity.outline import pack_outline
from scoring.skipping.page_profile import profile_of
from scoring.skipping.page_signs import pack_profile
from store.database.rows import page_rows
from store.stored import Basis, PageRows, StoredPage, unpack_analysis

FieldsJson = dict[int, str | None]  # `documents.fields` by page id


class Decided(Struct, frozen=True):
    rows: PageRows
    status: Status
    grouped_as: str | None
    matched: frozenset[str] | None  # the selectors that match on the page, or None if it could not be read


def decide_page(page: StoredPage, choices: Choices, failure: str | None = None) -> tuple[Decided, PartFacts]:
    """With a `failure`, the page is recorded as crashed without being looked at."""
    outcome = crashed(page.capture, failure) if failure else _outcome(page, choices)
    outline, profile = outline_of(outcome), profile_of(outcome)
    rows = page_rows(
        page, outcome, basis(choices), outline and pack_outline(outline), pack_profile(profile) if profile else None
    )
    return Decided(rows, outcome.status, page.capture.site, matched_selectors(outcome)), part_facts(outcome)


def _outcome(page: StoredPage, choices: Choices) -> Outcome:
    analysis = unpack_analysis(page.analysis, page.capture.snapshots) if page.analysis else None
    outcome = sift(page.capture, choices, analysis, page.removals)
    return as_part_of(outcome, page.part_of) if page.part_of else outcome


def read_stored_fields(pages: list[tuple[int, str, bytes]], choices: Choices, failure: str | None = None) -> FieldsJson:
    """From each page's id, site and first snapshot. After a `failure` all are left to `decide_page`."""
    found: FieldsJson = {}
    for key, site, packed in () if failure else pages:
        fields = choices.fields_for(site)
        values = read_fields(read_host(unpack(packed)).snapshot, fields) if fields else None
        found[key] = msgspec.json.encode(values).decode() if values else None
    return found


def prepare_worker() -> None:
    """Called in a worker, this loads all that `decide_page` needs, while the browser is still starting."""
    warm_up()
    shipped_classifier()
    learner_digest()


def basis(choices: Choices) -> Basis:
    """What a page's rows depend on. The impurity mode is left out, as it reaches a page through its removals."""
    chosen = [f"{__version__} {learner_digest()}", choices.method, choices.keep, choices.drop]
    rules = {rule.site: msgspec.json.encode([rule.keep, rule.drop]).decode() for rule in choices.rules}
    sites = {field.site for field in choices.fields}
    fields = {site: xxhash.xxh3_64_hexdigest(msgspec.json.encode(choices.fields_for(site))) for site in sites}
    return Basis(analyser_digest() + (choices.model_digest or ""), msgspec.json.encode(chosen).decode(), rules, fields)
