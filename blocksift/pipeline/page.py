"""One page's way from capture to document: `analyse` does the costly part once, and `decide` the cheap part."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from importlib.resources import files
from types import MappingProxyType

import xxhash
from msgspec.structs import asdict, replace

from blocks.data import Analysis, BlockVerdict, Capture, Choices, Metadata, Method, Outcome, Part, Verdict
from blocks.hosts import Hosted, read_host, site_of
from blocks.layout import lay_out
from blocks.lessons import Item, SitePage
from blocks.look import with_looks
from blocks.metadata import read_metadata
from blocks.metadata.declared import declared_json
from blocks.records.reading import read_records
from blocks.selectors import compile_selector, match
from blocks.snapshot import unpack
from blocks.walls import diagnose
from blocks.writers.document import build_document
from blocksift.pipeline.paging import join_parts
from scoring.decision import THRESHOLD, judge_blocks, judge_nodes
from scoring.methods import score_page
from scoring.model.stages import Model, shipped_model

# If impurities were more of the chosen text than this, they may have drawn the method away from the article.
_MISLEADING_SHARE = 0.5


def analyse(capture: Capture, model: Model | None = None) -> Analysis | None:
    """`model` stands in for the shipped one, to measure it on sites that it has not seen."""
    if not capture.snapshots:
        return None
    model = model or shipped_model()
    return join_parts([_analyse_part(capture, read_host(unpack(packed)), model) for packed in capture.snapshots])


def _analyse_part(capture: Capture, hosted: Hosted, model: Model) -> Analysis:
    snapshot = hosted.snapshot
    layout = lay_out(snapshot)
    told = {name: value for name, value in asdict(hosted.metadata).items() if value}
    metadata = replace(read_metadata(snapshot, layout.nodes), **told)
    status, error = capture.status, capture.error
    if hosted.status != "ok":
        status, error = hosted.status, hosted.error
    elif hosted.body is None and (wall := diagnose(snapshot, layout.nodes, capture.http_status)):
        status, error = wall
    scores = score_page(layout, metadata, model, hosted.body)
    size = snapshot.width, snapshot.height
    return Analysis(
        status,
        error,
        hosted.site,
        metadata,
        size,
        with_looks(layout),
        layout.blocks,
        scores,
        [Part(0, snapshot.base)],
        hosted.incomplete,
        records=read_records(layout, metadata, scores),
        declared=declared_json(snapshot),
    )


def decide(
    capture: Capture,
    analysis: Analysis | None,
    choices: Choices,
    removals: Mapping[int, int] = MappingProxyType({}),
    model: Model | None = None,
) -> Outcome:
    """`removals` maps the ids of nodes that are impurities to those impurities' hashes."""
    if analysis is None:
        return Outcome(capture, capture.status, capture.error, capture.site or site_of(capture.url) or None)
    site = capture.site or analysis.site
    if analysis.status != "ok":
        return Outcome(capture, analysis.status, analysis.error, site, analysis, *_rejected(analysis))
    forced = dict(_forced(capture, analysis, choices)) if choices.keep or choices.drop else {}
    scores = analysis.scores.nodes[choices.method]
    chosen = sum(len(node.text) for node, score in zip(analysis.nodes, scores, strict=True) if score > THRESHOLD)
    misled = sum(len(analysis.nodes[index].text) for index in removals) > _MISLEADING_SHARE * chosen
    second_look = (
        dict(_look_again(capture, analysis, choices.method, removals, model or shipped_model())) if misled else {}
    )
    verdicts = judge_nodes(analysis, choices.method, forced, removals, second_look)
    block_verdicts = judge_blocks(analysis, verdicts)
    if not any(verdict.kept for verdict in verdicts):
        return Outcome(capture, "empty", None, site, analysis, verdicts, block_verdicts)
    document = build_document(capture, analysis, verdicts, site)
    return Outcome(capture, "ok", None, site, analysis, verdicts, block_verdicts, document)


def _rejected(analysis: Analysis) -> tuple[list[Verdict], list[BlockVerdict]]:
    reason = f"the page is {analysis.status}"
    verdicts = [Verdict(0.0, role, False, False, reason) for role in analysis.scores.roles]
    return verdicts, judge_blocks(analysis, verdicts)


def read_parts(capture: Capture, analysis: Analysis) -> Iterator[tuple[Hosted, range]]:
    """Each part's snapshot, with the ids of its nodes."""
    stops = [*(part.start for part in analysis.parts[1:]), len(analysis.nodes)]
    for packed, part, stop in zip(capture.snapshots, analysis.parts, stops, strict=False):
        yield read_host(unpack(packed)), range(part.start, stop)


def _forced(capture: Capture, analysis: Analysis, choices: Choices) -> Iterator[tuple[int, bool]]:
    for hosted, ids in read_parts(capture, analysis):
        verdicts = match(hosted.snapshot, choices.keep, choices.drop)
        for index in ids:
            if (verdict := verdicts[analysis.nodes[index].element]) is not None:
                yield index, verdict


def _look_again(
    capture: Capture, analysis: Analysis, method: Method, impure: Collection[int], model: Model
) -> Iterator[tuple[int, float]]:
    """The nodes that the method chooses on the page without its impurities, with their scores."""
    for hosted, ids in read_parts(capture, analysis):
        layout = lay_out(hosted.snapshot, without={index - ids.start for index in impure})
        scores = score_page(layout, analysis.metadata, model, hosted.body)
        rest = (index for index in ids if index not in impure)
        for index, score, role in zip(rest, scores.nodes[method], scores.roles, strict=True):
            # With so little left, a rule would settle for the page's frame.
            if score > THRESHOLD and role in ("content", "other"):
                yield index, score


def site_page(outcome: Outcome) -> SitePage:
    """What the page teaches its site."""
    analysis = outcome.analysis
    metadata = analysis.metadata if analysis else Metadata()
    items = [
        Item(index, node.kind, node.hash, node.image or node.text, node.linked, node.look)
        for index, (node, verdict) in enumerate(zip(analysis.nodes if analysis else (), outcome.verdicts, strict=True))
        if verdict.selected
    ]
    page_type = analysis.scores.page_type if analysis else "article"
    return SitePage(outcome.capture.url, metadata.published, metadata.title, metadata.canonical_url, page_type, items)


def check(choices: Choices) -> None:
    for selector in (*choices.keep, *choices.drop):
        compile_selector(selector)


@cache
def analyser_digest() -> str:
    """Changes with the model and with the code that makes an analysis."""
    digest = xxhash.xxh3_64()
    pending = [files("blocks"), files("scoring"), files("blocksift.pipeline")]
    while pending:
        path = pending.pop()
        if path.is_dir():
            pending += sorted(path.iterdir(), key=lambda child: child.name)
        elif path.name.endswith((".py", ".npz")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
