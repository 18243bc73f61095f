"""The page to inspect, decided by each method: fresh from the browser, or out of a store."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from blocks.data import Analysis, Capture, Choices, Method, Outcome, Verdict
from blocks.errors import BlocksiftError
from blocks.lessons import Impurity
from blocksift.api.extraction import PageFailure
from blocksift.pipeline import stages
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.saved import saved_target
from render.sources.targets import read_sources, url_target
from store.data import unpack_analysis

Notify = Callable[[str], None]

METHODS: tuple[Method, ...] = get_args(Method)


class Subject(Struct, frozen=True):
    capture: Capture
    analysis: Analysis
    choices: Choices  # its method is the one shown first
    verdicts: dict[Method, list[Verdict]]
    command: list[str]  # the arguments that decide this page again, less the choices
    origin: str  # where the verdicts come from, for the reader
    impurities: Sequence[Impurity] = ()
    picture: bytes | None = None


def from_browser(source: str, choices: Choices, options: RenderOptions, notify: Notify) -> Subject:
    targets = read_sources([source], notify)
    if len(targets) != 1:
        raise BlocksiftError(f"{source} holds {len(targets):,} pages: crawl it, then inspect one of them with --db")

    async def shoot() -> tuple[Capture, bytes | None]:
        async with Renderer(options, notify) as renderer:
            return await renderer.screenshot(targets[0])

    capture, picture = asyncio.run(shoot())
    analysis = _readable(stages.sift(capture, choices))
    command = ["extract", targets[0].url if targets[0].request_url else source]
    origin = "Rendered on its own. Impurities show with --db, after a crawl."
    verdicts = _by_each_method(capture, analysis, choices, ())
    return Subject(capture, analysis, choices, verdicts, command, origin, picture=picture)


def from_store(source: str, db: Path, given: Mapping[str, Any], notify: Notify) -> Subject:
    """The choices among the `given` options take the place of the crawl's own."""
    from store.database.inspection import read_page  # brings DuckDB

    stored = read_page(db, [source, url_target(source).url, saved_target(Path(source)).url], notify)
    capture = stored.page.capture
    try:
        cached = unpack_analysis(stored.page.analysis) if stored.page.analysis else None
    except msgspec.DecodeError:
        raise BlocksiftError(f"another release scored {db}: run `blocksift crawl --db {db}` to rescore it") from None
    analysis = _readable(Outcome(capture, stored.status, stored.error, stored.site, cached))
    choices = replace(stored.choices, **{name: given[name] for name in asdict(stored.choices) if name in given})
    verdicts = _by_each_method(capture, analysis, choices, stored.impurities)
    if replace(choices, method=stored.choices.method) == stored.choices:
        verdicts[stored.choices.method] = stored.verdicts
        origin = f"As stored in {db} (method: {stored.choices.method})."
    else:
        if choices.impurity == stored.choices.impurity:  # what was learned on this very page, retired ones included
            own = replace(choices, method=stored.choices.method)
            verdicts[own.method] = stages.sift(capture, own, analysis, stored.page.removals).verdicts
        origin = f"A trial of other choices. {db} is unchanged."
    if stored.learning:
        origin += " This site's impurities are still to be learned."
    return Subject(capture, analysis, choices, verdicts, ["crawl", "--db", str(db)], origin, stored.impurities)


def _readable(outcome: Outcome) -> Analysis:
    """A page of which nothing was kept is no failure here: it is the one that most needs a look."""
    if outcome.status not in ("ok", "empty") or not (outcome.analysis and outcome.analysis.nodes):
        raise PageFailure(outcome.capture.url, outcome.status, outcome.error, outcome.capture.http_status)
    return outcome.analysis


def _by_each_method(
    capture: Capture, analysis: Analysis, choices: Choices, impurities: Sequence[Impurity]
) -> dict[Method, list[Verdict]]:
    verdicts = {}
    for method in METHODS:
        chosen = replace(choices, method=method)
        outcome = stages.sift(capture, chosen, analysis)
        if impurities:
            outcome = stages.without_impurities(outcome, chosen, impurities)
        _readable(outcome)
        verdicts[method] = outcome.verdicts
    return verdicts
