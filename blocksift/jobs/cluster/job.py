"""The crawl on a cluster. The driver plans from lists and indexes; pages pass only between actors and the dataset."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from blocks.data import Choices, Status
from blocks.errors import BlocksiftError
from blocksift.jobs.cluster.fetching import Fetcher, Unit
from blocksift.jobs.cluster.plan import fetch_units, site_groups
from blocksift.jobs.cluster.sites import Group, Settler
from blocksift.jobs.frontier import Agenda
from blocksift.jobs.summary import Progress, Summary
from blocksift.loop import LoopThread
from blocksift.options import Source
from blocksift.pipeline import stages
from render.network.address import origin
from render.options import RenderOptions
from render.renderer import Renderer
from render.sources.feeds import expand
from render.sources.targets import read_sources
from render.target import Target
from store.cluster import parts, shards
from store.cluster.volume import WORK, Volume
from store.database.connections import explained
from store.location import Location
from store.schema import page_id

RUNS = f"{WORK}/runs"
UNIT_RETRIES = 100  # a unit goes on from where it was, and gives up a deadly page after a few
GROUP_RETRIES = 30  # Ray spends several on a lost node before it declares that dead
COUNT_EVERY_S = 10


def run_on_cluster(
    sources: Iterable[Source],
    address: str,
    out: Location,
    choices: Choices,
    options: RenderOptions,
    progress: Progress,
    *,
    retry_failed: bool = False,
    refresh: bool = False,
) -> Summary:
    if not find_spec("ray"):
        raise BlocksiftError("a cluster needs Ray: pip install 'blocksift[ray]'")
    from blocksift.jobs.cluster import runtime

    started_at, run = datetime.now(UTC), uuid4().hex
    if options.storage_state:
        options = replace(options, storage_state=Path(options.storage_state).expanduser().absolute())
    targets = read_sources(sources, progress.note)
    volume = Volume(out.absolute() if isinstance(out, Path) else out)
    with explained(f"write to {out}"), ExitStack() as stack:
        connect = cache(lambda: stack.enter_context(runtime.connected(address)))  # a finished job needs no cluster
        note: Callable[[str], None] = cache(progress.note)  # every actor has the same warnings
        parts.check_dataset(volume)
        stack.enter_context(_alone_in(out))
        entries = shards.standing(volume)
        if not targets and not entries:
            raise BlocksiftError(f"there is no crawl in {out} to go on with: name a source")
        agenda = Agenda(_standing(entries), len(volume.names(RUNS)), options, retry_failed, refresh)
        folder = f"{shards.SHARDS}/{run}"
        if due := _due(targets, agenda, progress):
            connect()
            units = [Unit(f"{folder}/{at}", unit) for at, unit in enumerate(fetch_units(due, runtime.capacity()[0]))]
            fetcher = partial(Fetcher, volume.location, choices, options, agenda.round)
            progress.begin("Fetching", len(due))
            with _counting(volume, folder, len(due), progress):
                for remarks in runtime.spread(fetcher, units, UNIT_RETRIES):
                    for remark in remarks:
                        note(remark)
        if agenda.superseded:
            shards.withdraw(volume, agenda.superseded)
        entries = shards.standing(volume)

        basis = stages.basis(choices)
        groups = site_groups(entries.values(), [basis, choices.impurity])
        complete = parts.keep_only(volume, groups)
        if work := [Group(part, group) for part, group in groups.items() if part not in complete]:
            connect()
            progress.begin("Learning and exporting", len(work))
            for remarks in runtime.spread(partial(Settler, volume.location, choices, basis), work, GROUP_RETRIES):
                progress.advance()
                for remark in remarks:
                    note(remark)
        total = parts.seal(volume, groups)
        volume.write(f"{RUNS}/{run}", b"")
    statuses = agenda.statuses(_standing(entries) | {key: (now, None, None) for key, now in total.statuses.items()})
    kept = sum(not (entries[page_id(target.url)].shard or "").startswith(folder) for target in due)
    seconds = (datetime.now(UTC) - started_at).total_seconds()
    return Summary(statuses, len(due), kept, total.rows["documents"], total.rows["impurities"], seconds, out, out)


def _standing(entries: dict[int, shards.Entry]) -> dict[int, tuple[Status, str | None, str | None]]:
    return {key: (entry.status, entry.grouped_as, entry.round) for key, entry in entries.items()}


def _due(targets: list[Target], agenda: Agenda, progress: Progress) -> list[Target]:
    """A page that the list has moved to another site is fetched again, as its site decides where its rows go."""

    async def expanded(due: list[Target]) -> list[Target]:
        async with Renderer(agenda.options, progress.note) as renderer:
            pages = await expand(due, renderer.download)
        # The renderers of the actors never see the feeds, nor so the consent that listing them gave to their sites.
        listed = {_origin(target) for target in targets if target.listed} - {None}
        return [replace(page, listed=True) if _origin(page) in listed else page for page in pages]

    due = agenda.due(targets)
    if any(target.maybe_feed for target in due):
        with closing(LoopThread()) as loop:
            due = agenda.expanded(due, loop.run(expanded(due)))
    moved = agenda.regrouped().keys() - {page_id(target.url) for target in due}
    return due + [target for target in targets if page_id(target.url) in moved]


def _origin(target: Target) -> str | None:
    with suppress(ValueError):
        return origin(target.request_url) if target.request_url else None
    return None


@contextmanager
def _alone_in(out: Location) -> Iterator[None]:
    """Keeps a second job out of a folder. An object store has no locks."""
    with ExitStack() as stack:
        if isinstance(out, Path):
            (out / WORK).mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(out / WORK / "lock", blocking=False))
            except Timeout:
                raise BlocksiftError(f"another crawl is using {out}: wait for it, or change --out") from None
        yield


@contextmanager
def _counting(volume: Volume, folder: str, total: int, progress: Progress) -> Iterator[None]:
    """A unit may take days, so progress is read from the shards."""
    over = threading.Event()

    def count() -> None:
        told = 0
        while not over.wait(COUNT_EVERY_S):
            with suppress(OSError):
                for _ in range(min(shards.count_pages(volume.names(folder)), total) - told):
                    told += 1
                    progress.advance()

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        over.set()
        counter.join()
