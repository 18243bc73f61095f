"""One page's way from capture to document. `sift` is all of it: `analyse`, the costly part, and then `decide`.

Everything here is pure, so it runs alike in a thread, in a worker process or on a cluster.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from types import MappingProxyType

import msgspec
from msgspec.structs import asdict, replace

from blocks.changes import content_hash
from blocks.fields.field_reader import read_fields
from blocks.files.analysis import analyse_file, is_file
from blocks.hosts import Hosted, read_host, site_of
from blocks.impurities import Impurity
from blocks.incomplete import joined
from blocks.layout import lay_out
from blocks.look import with_looks
from blocks.metadata import read_metadata
from blocks.metadata.declared import declared_json
from blocks.products.reader import read_product, shipped_rankers, shop_page
from blocks.records.finder import read_records
from blocks.records.opening_post import with_opening_post
from blocks.selectors import match
from blocks.snapshot import Element, Snapshot, Style, pack, unpack
from blocks.stages import (
    Analysis,
    BlockVerdict,
    Capture,
    Choices,
    Method,
    Outcome,
    Part,
    Rule,
    Status,
    Verdict,
)
from blocks.walls import diagnose
from blocks.walls.paywall import teaser
from blocks.writers.document import build_document
from blocksift.pipeline.paging import join_parts
from scoring.decision import THRESHOLD, judge_blocks, judge_nodes
from scoring.impurity.classifier import shipped_classifier
from scoring.impurity.learning import recognise
from scoring.impurity.outline import Outline, outline
from scoring.impurity.wording import Wording
from scoring.methods import score_page
from scoring.model.model_file import load_model
from scoring.model.page_model import Model, shipped_model
from scoring.product_rule import PRICE, with_product

# If impurities were more of the chosen text than this, they may have drawn the method away from the article.
_MISLEADING_SHARE = 0.5
KEPT_PARTS = 64
ERROR_CHARACTERS = 500  # an exception may quote the whole page
NO_REMOVALS: Mapping[int, int] = MappingProxyType({})


def sift(
    capture: Capture, choices: Choices, analysis: Analysis | None = None, removals: Mapping[int, int] = NO_REMOVALS
) -> Outcome:
    """Analyses the page, unless its `analysis` is at hand, and decides it. The page's faults become its status."""
    model = load_model(choices.model, choices.model_digest) if choices.model else shipped_model()
    try:
        return decide(capture, analysis or analyse(capture, model), choices, removals, model)
    except Exception as error:  # noqa: BLE001
        return crashed(capture, f"analysis failed: {error!r}"[:ERROR_CHARACTERS])


def sift_or_record(capture: Capture, choices: Choices, failure: str | None = None) -> Outcome:
    """`sift` as a task for `Workers.submit_page`."""
    return crashed(capture, failure) if failure else sift(capture, choices)


def analyse(capture: Capture, model: Model | None = None) -> Analysis | None:
    """Without a `model`, the shipped one scores the page."""
    if not capture.snapshots:
        return None
    model, response = model or shipped_model(), (capture.status, capture.error, capture.http_status)
    analyse_part = _analyse_shared_part if len(capture.snapshots) > 1 else _analyse_part
    return join_parts([analyse_part(packed, *response, model) for packed in capture.snapshots])


def _analyse_part(packed: bytes, status: Status, error: str | None, http_status: int | None, model: Model) -> Analysis:
    stored = unpack(packed)
    if stored.file:
        return analyse_file(stored, stored.file)
    hosted = read_host(stored)
    snapshot = hosted.snapshot
    layout = lay_out(snapshot)
    told = {name: value for name, value in asdict(hosted.metadata).items() if value}
    metadata = replace(read_metadata(snapshot, layout.nodes), **told)
    if hosted.status != "ok":
        status, error = hosted.status, hosted.error
    elif hosted.body is None and (wall := diagnose(snapshot, layout.nodes, http_status)):
        status, error = wall
    scores = score_page(layout, metadata, model, hosted.body)
    product = None
    if hosted.body is None and layout.nodes and (shop := shop_page(layout, scores.page_type)):
        findings = read_product(shop, metadata, scores.page_type, shipped_rankers())
        if findings.is_product:
            product, scores = findings.product, with_product(shop, findings, scores)
    paywall = teaser(snapshot, layout.nodes, scores.nodes["model"]) if hosted.body is None else None
    records, size = read_records(layout, metadata, scores), (snapshot.width, snapshot.height)
    return Analysis(
        status,
        error,
        hosted.site,
        with_opening_post(metadata, records),
        size,
        with_looks(layout),
        layout.blocks,
        scores,
        [Part(0, snapshot.base, snapshot.url)],
        joined(hosted.incomplete, paywall),
        records=records,
        declared=declared_json(snapshot),
        product=product,
        form_fields=snapshot.form_fields,
    )


# Where every page of a thread is listed, each holds the later ones as its parts.
_analyse_shared_part = lru_cache(KEPT_PARTS)(_analyse_part)


def decide(
    capture: Capture,
    analysis: Analysis | None,
    choices: Choices,
    removals: Mapping[int, int] = NO_REMOVALS,
    model: Model | None = None,
) -> Outcome:
    """`removals` maps the ids of nodes that are impurities to those impurities' hashes."""
    if analysis is None:
        return Outcome(capture, capture.status, capture.error, capture.site or site_of(capture.url) or None)
    site = capture.site or analysis.site
    if analysis.status != "ok":
        rejected = _rejected(analysis, f"the page is {analysis.status}")
        return Outcome(capture, analysis.status, analysis.error, site, analysis, *rejected)
    forced, matched = _apply_selectors(capture, analysis, choices, choices.rule_for(site))
    scores = analysis.scores.nodes[choices.method]
    chosen = sum(len(node.text) for node, score in zip(analysis.nodes, scores, strict=True) if score > THRESHOLD)
    misled = sum(len(analysis.nodes[index].text) for index in removals) > _MISLEADING_SHARE * chosen
    second_look = (
        dict(_look_again(capture, analysis, choices.method, removals, model or shipped_model())) if misled else {}
    )
    verdicts = judge_nodes(analysis, "model" if is_file(analysis) else choices.method, forced, removals, second_look)
    if is_file(analysis):  # two editions of a report share most of their text, and none of it is an impurity
        verdicts = [replace(verdict, selected=False) for verdict in verdicts]
    block_verdicts = judge_blocks(analysis, verdicts)
    document = build_document(capture, analysis, verdicts, site) if any(each.kept for each in verdicts) else None
    if document:
        document = replace(document, hash=content_hash(document.title, document.markdown))
        if fields := choices.fields_for(site):
            hosted, _ = next(read_parts(capture, analysis))
            document = replace(document, fields=read_fields(hosted.snapshot, fields))
    status: Status = "ok" if document else "empty"
    return Outcome(capture, status, None, site, analysis, verdicts, block_verdicts, document, frozenset(matched))


def without_impurities(outcome: Outcome, choices: Choices, impurities: Sequence[Impurity]) -> Outcome:
    """Applies to one new page what its site has taught."""
    if (analysis := outcome.analysis) is None:
        return outcome
    removals = recognise(analysis.nodes, selected_ids(outcome), analysis.metadata, impurities, choices.impurity)
    return sift(outcome.capture, choices, analysis, removals) if removals else outcome


def as_part_of(outcome: Outcome, url: str) -> Outcome:
    """The outcome of a page whose text is already in the document of `url`. It has no document and teaches nothing."""
    if not (outcome.document and outcome.analysis):
        return outcome
    verdicts, blocks = _rejected(outcome.analysis, "the page is a part of another document")
    return replace(
        outcome, status="joined", error=f"a part of {url}", verdicts=verdicts, block_verdicts=blocks, document=None
    )


def matched_selectors(outcome: Outcome) -> frozenset[str] | None:
    """None for a page that the selectors were never tried on."""
    return outcome.matched if outcome.analysis and outcome.analysis.status == "ok" else None


def crashed(capture: Capture, error: str) -> Outcome:
    return Outcome(capture, "crashed", error, capture.site or site_of(capture.final_url or capture.url) or None)


def _rejected(analysis: Analysis, reason: str) -> tuple[list[Verdict], list[BlockVerdict]]:
    verdicts = [Verdict(0.0, role, False, False, reason) for role in analysis.scores.roles]
    return verdicts, judge_blocks(analysis, verdicts)


def read_parts(capture: Capture, analysis: Analysis) -> Iterator[tuple[Hosted, range]]:
    """Each part's snapshot, with the ids of its nodes."""
    stops = [*(part.start for part in analysis.parts[1:]), len(analysis.nodes)]
    for packed, part, stop in zip(capture.snapshots, analysis.parts, stops, strict=False):
        yield read_host(unpack(packed)), range(part.start, stop)


def _apply_selectors(
    capture: Capture, analysis: Analysis, choices: Choices, rule: Rule | None
) -> tuple[dict[int, bool], set[str]]:
    """Whether each node that a selector covers is kept, and the selectors that match an element."""
    forced: dict[int, bool] = {}
    matched: set[str] = set()
    for hosted, ids in read_parts(capture, analysis) if choices.keep or choices.drop or rule else ():
        verdicts, matching = match(hosted.snapshot, choices.keep, choices.drop, rule)
        forced |= {index: kept for index in ids if (kept := verdicts[analysis.nodes[index].element]) is not None}
        matched |= matching
    return forced, matched


def _look_again(
    capture: Capture, analysis: Analysis, method: Method, impure: Collection[int], model: Model
) -> Iterator[tuple[int, float]]:
    """The nodes that the method chooses on the page without its impurities, with their scores."""
    for hosted, ids in read_parts(capture, analysis):
        layout = lay_out(hosted.snapshot, without={index - ids.start for index in impure})
        scores = score_page(layout, analysis.metadata, model, hosted.body)
        rest = (index for index in ids if index not in impure)
        for index, score, role in zip(rest, scores.nodes[method], scores.roles, strict=True):
            # With so little left, a rule would otherwise choose the page's menus and footer.
            if score > THRESHOLD and role in ("content", "other"):
                yield index, score


def outline_of(outcome: Outcome, wording: Wording | None = None) -> Outline | None:
    """What the page teaches its site, if anything. `wording` stands in for that of the shipped classifier."""
    if not (outcome.analysis and (selected := selected_ids(outcome))):
        return None
    return outline(outcome.analysis.nodes, selected, outcome.analysis.metadata, wording or shipped_classifier().wording)


def selected_ids(outcome: Outcome) -> list[int]:
    """The nodes that can be impurities. A price is none, however many of the shop's products share it.

    Nor is the picture of a listing's item: it is a preview of the item's own page, which must not lose it as a repeat.
    """
    analysis = outcome.analysis
    items = analysis.records.items if analysis and analysis.scores.page_type in ("listing", "collection") else []
    previews = {item.image for item in items}
    return [
        index
        for index, verdict in enumerate(outcome.verdicts)
        if verdict.selected and verdict.reason != PRICE and index not in previews
    ]


@cache
def warm_up() -> None:
    """Analyses a page of one line, which loads the model and whatever else the first real page would wait for."""
    children: list[list[int | str]] = [[1], [2], ["Warm."]]
    elements = [
        Element(tag, at - 1, 0, 0, 0, 99, 20, 1, {}, children[at]) for at, tag in enumerate(("html", "body", "p"))
    ]
    url = "https://example.com/"
    styles = [Style("block", "static", "visible", 16, 400, "rgb(0, 0, 0)")]
    snapshot = Snapshot(url, url, elements, styles, 99, 20, language="en")  # or the language identifier is loaded too
    analyse(Capture(url, "ok", datetime.now(UTC), url, snapshots=(pack(msgspec.json.encode(snapshot).decode()),)))
