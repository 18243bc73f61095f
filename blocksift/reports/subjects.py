"""The page to inspect, decided by each method: fresh from the browser, or out of a store."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from blocks.errors import BlocksiftError
from blocks.impurities import Impurity
from blocks.stages import Analysis, Capture, Choices, Method, Outcome, Verdict
from blocksift.api.failure import failure_of
from blocksift.jobs.remembering import described
from blocksift.pipeline.page import matched_selectors, sift, without_impurities
from blocksift.reports import command_lines
from blocksift.settings import SelectorUse, Settings
from render.renderer import Renderer
from render.sources.saved import saved_target
from render.sources.targets import read_sources, url_target
from store.database.inspection import DecidedPage, read_page
from store.database.invocation import Invocation
from store.stored import unpack_analysis

Notify = Callable[[str], None]

METHODS: tuple[Method, ...] = get_args(Method)


class Subject(Struct, frozen=True):
    capture: Capture
    analysis: Analysis
    choices: Choices  # its method is the one shown first
    verdicts: dict[Method, list[Verdict]]
    command: list[str]  # the arguments that decide this page again, less the choices and the run's options
    invocation: Invocation
    origin: str  # where the verdicts come from, for the reader
    impurities: Sequence[Impurity] = ()
    picture: bytes | None = None
    rule_arguments: Sequence[str] = ()  # name the page's site and its store to `blocksift rules`
    notice: str | None = None  # why the page as a whole gave no document, is no longer there, or is skipped


def from_browser(source: str, settings: Settings, notify: Notify) -> Subject:
    targets = read_sources([source], notify)
    if len(targets) != 1:
        raise BlocksiftError(f"{source} holds {len(targets):,} pages: crawl it, then inspect one of them with --db")

    async def shoot() -> tuple[Capture, bytes | None]:
        async with Renderer(settings.render, notify) as renderer:
            return await renderer.screenshot(targets[0])

    capture, picture = asyncio.run(shoot())
    choices = settings.choices()
    outcome = _tried(capture, choices, None, settings, notify)
    analysis = _readable(outcome)
    command = ["extract", targets[0].url if targets[0].request_url else source]
    origin = "Rendered on its own. Impurities show with --db, after a crawl."
    verdicts = _by_each_method(capture, analysis, choices, ())
    invocation, notice = described(settings.render), _notice(outcome)
    return Subject(capture, analysis, choices, verdicts, command, invocation, origin, picture=picture, notice=notice)


def from_store(source: str, db: Path, settings: Settings, notify: Notify) -> Subject:
    """The choices that were given take the place of the crawl's own."""
    stored = read_page(db, [source, url_target(source).url, saved_target(Path(source)).url], notify)
    capture = stored.page.capture
    try:
        cached = unpack_analysis(stored.page.analysis, capture.snapshots) if stored.page.analysis else None
    except msgspec.DecodeError:
        cached = None
    if stored.status == "joined":
        raise BlocksiftError(f"{capture.url} is {stored.error}: inspect that page, which shows all the parts")
    choices = settings.choices(stored.choices)
    other_model = choices.model_digest != stored.choices.model_digest
    cached = None if other_model else cached
    as_stored = Outcome(capture, stored.status, stored.error, stored.site, cached or sift(capture, choices).analysis)
    analysis = _readable(as_stored)
    _tried(capture, choices, analysis, settings, notify)
    verdicts = _by_each_method(capture, analysis, choices, stored.impurities)
    if other_model:
        origin = f"A trial of another model. {db} is unchanged."
    elif not cached:
        origin = f"Analysed anew, as another release scored {db}. `blocksift crawl` brings it up to date."
    elif replace(choices, method=stored.choices.method) == stored.choices:
        verdicts[stored.choices.method] = stored.verdicts
        origin = f"As stored in {db} (method: {stored.choices.method})."
    else:
        if choices.impurity == stored.choices.impurity:  # what was learned on this very page, retired ones included
            own = replace(choices, method=stored.choices.method)
            verdicts[own.method] = sift(capture, own, analysis, stored.page.removals).verdicts
        origin = f"A trial of other choices. {db} is unchanged."
    if stored.learning:
        origin += " This site's impurities are still to be learned."
    places = command_lines.location_flags(db, stored.invocation)
    if not stored.invocation.out:
        origin += " If the crawl has a dataset, add its --out to a copied command."
    command = ["crawl", *places, "--defaults"]  # the choices that follow it are then the only ones
    rule = [stored.site, *places] if stored.site else []
    notice = _notice(replace(as_stored, analysis=analysis)) or _skip_notice(stored)
    return Subject(
        capture, analysis, choices, verdicts, command, stored.invocation, origin, stored.impurities, None, rule, notice
    )


def _tried(
    capture: Capture, choices: Choices, analysis: Analysis | None, settings: Settings, notify: Notify
) -> Outcome:
    """Decides the page, and remarks on the given selectors that match nothing."""
    outcome, selectors = sift(capture, choices, analysis), SelectorUse()
    selectors.add(matched_selectors(outcome))
    for remark in selectors.remarks(settings):
        notify(remark)
    return outcome


def _readable(outcome: Outcome) -> Analysis:
    """Whatever the browser showed can be inspected: a page that gave no document most needs a look."""
    if not outcome.analysis:
        raise failure_of(outcome)
    return outcome.analysis


def _notice(outcome: Outcome) -> str | None:
    analysis = _readable(outcome)
    status = outcome.status + (f" ({outcome.error})" if outcome.error else "")
    if analysis.status != "ok":
        return f"This page gives no document: its status is {status}. No selector or method changes that."
    if outcome.status not in ("ok", "empty"):
        return f"This page's status is now {status}. This is how it was on {outcome.capture.fetched_at:%Y-%m-%d}."
    if not analysis.nodes:
        return "The browser found no text or image on this page. If it loads late, try --wait-for with a selector."
    return None


def _skip_notice(stored: DecidedPage) -> str | None:
    if not stored.skip_reason:
        return None
    reason = stored.skip_reason + (f" of {stored.duplicate_of}" if stored.duplicate_of else "")
    return f"This document is skipped ({reason}): chunks and Markdown have it only with --all."


def _by_each_method(
    capture: Capture, analysis: Analysis, choices: Choices, impurities: Sequence[Impurity]
) -> dict[Method, list[Verdict]]:
    verdicts = {}
    for method in METHODS:
        chosen = replace(choices, method=method)
        outcome = sift(capture, chosen, analysis)
        if impurities:
            outcome = without_impurities(outcome, chosen, impurities)
        _readable(outcome)
        verdicts[method] = outcome.verdicts
    return verdicts
