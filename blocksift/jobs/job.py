"""The crawl: sources to the browser, captures to the workers, rows to the store, then the site pass and the export."""

import asyncio
import shlex
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import aclosing, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from blocks.data import Capture, Choices
from blocksift import __version__
from blocksift.jobs.frontier import Agenda
from blocksift.jobs.site_pass import settle
from blocksift.jobs.summary import Progress, Summary
from blocksift.loop import LoopThread
from blocksift.options import Source, as_flags
from blocksift.pipeline import stages
from blocksift.pipeline.flow import results
from blocksift.pipeline.workers import WorkerDied, Workers
from render.options import RenderOptions
from render.sources.feeds import expand
from render.sources.targets import read_sources
from render.target import Target
from store.data import PageRows, StoredPage
from store.database.connections import BusyError
from store.database.writer import Store, open_store
from store.export.formats import check_destination, export

# Pages reach the database this often, or more rarely where that keeps the intake to its share of the time.
INTAKE_EVERY_S = 4
INTAKE_AT_LEAST_EVERY_S = 60
INTAKE_SHARE = 0.02


def run_crawl(
    sources: Iterable[Source],
    db: Path,
    out: Path | None,
    choices: Choices,
    options: RenderOptions,
    progress: Progress,
    *,
    retry_failed: bool = False,
    refresh: bool = False,
) -> Summary:
    started_at = datetime.now(UTC)
    if out:
        check_destination(out)
    with closing(Workers()) as workers:
        basis = workers.submit(stages.warm_up_rows, choices)
        targets = read_sources(sources, progress.note)
        with open_store(db, progress.note) as store:
            if lapsed := _lapsed(store, choices):
                progress.note(f"The last run had {lapsed}. This one has not, so every stored page is decided again.")
            agenda = Agenda(*store.standing(), options, retry_failed, refresh)
            fetched = 0
            if due := agenda.due(targets):
                with _taken_in_after(store), closing(LoopThread()) as loop:
                    fetching = loop.submit(_fetch(due, agenda, store, workers, choices, progress))
                    basis.result()  # an installation that cannot analyse fails here, and not once for each page
                    fetched = _take_in_until(fetching, store, progress)
            if agenda.superseded:
                store.forget(agenda.superseded)
            if regrouped := agenda.regrouped():
                store.regroup(regrouped)
            settle(store, workers, choices, basis.result(), progress)
            if out:
                progress.begin("Exporting", 0)
                export(db, out, notify=progress.note)
            store.record_run(started_at, fetched, msgspec.json.encode(choices).decode(), __version__)
            statuses = agenda.statuses(store.standing()[0])
            documents, impurities = store.count("documents", "impurities")
    seconds = (datetime.now(UTC) - started_at).total_seconds()
    return Summary(statuses, fetched, store.turned_away, documents, impurities, seconds, db, out)


def _lapsed(store: Store, choices: Choices) -> str:
    """The last run's flags that this one lacks: whoever only meant to add pages would not notice their loss."""
    earlier = msgspec.json.decode(store.last_choices() or "{}", type=Choices)
    present = set(as_flags(choices))
    return " ".join(shlex.join(flag) for flag in as_flags(earlier) if flag not in present)


async def _fetch(
    targets: list[Target], agenda: Agenda, store: Store, workers: Workers, choices: Choices, progress: Progress
) -> int:
    """Puts a page's rows in the spool for each target, and returns how many."""
    from render.renderer import Renderer  # a run that only rescores needs no browser

    async def step(capture: Capture) -> tuple[PageRows, stages.Trail]:
        return await rows_of(StoredPage(capture, agenda.round), choices, workers)

    async with Renderer(agenda.options, progress.note) as renderer:
        if any(target.maybe_feed for target in targets):
            targets = agenda.expanded(targets, await expand(targets, renderer.download))
        progress.begin("Fetching", len(targets))
        async with aclosing(results(renderer, targets, step)) as pages:
            async for rows in pages:
                store.spool.put(rows)
                progress.advance()
    return len(targets)


async def rows_of(page: StoredPage, choices: Choices, workers: Workers) -> tuple[PageRows, stages.Trail]:
    """A page that keeps killing its worker is recorded as crashed."""
    try:
        return await asyncio.wrap_future(workers.submit(stages.to_rows, page, choices))
    except WorkerDied as death:
        return await asyncio.wrap_future(workers.submit(stages.to_rows, page, choices, str(death)))


@contextmanager
def _taken_in_after(store: Store) -> Iterator[None]:
    """After Ctrl-C too, unless that means waiting: whoever stops a crawl often wants to look at it next."""
    try:
        yield
    except KeyboardInterrupt:
        with suppress(BusyError):
            store.take_in(wait=False)
        raise
    store.take_in()


def _take_in_until(fetching: Future[int], store: Store, progress: Progress) -> int:
    """Keeps the database close behind the browser, without ever making the browser wait for a reader."""
    pause_s: float = INTAKE_EVERY_S
    told = False
    while not wait([fetching], pause_s).done:
        started = time.monotonic()
        try:
            store.take_in(wait=False)
        except BusyError as busy:
            if not told:
                progress.note(f"{busy}; meanwhile finished pages wait safely in {store.spool.folder}")
            told = True
        pause_s = min(max(INTAKE_EVERY_S, (time.monotonic() - started) / INTAKE_SHARE), INTAKE_AT_LEAST_EVERY_S)
    return fetching.result()
