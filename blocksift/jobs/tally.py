"""Counts what a run has done, for its summary."""

from collections import Counter
from datetime import UTC, datetime

from blocks.links.link import Follow, unpack_links
from blocks.stages import Status
from blocks.urls import page_key
from blocksift.jobs.executor import RunTotals
from blocksift.jobs.following.scope import Scope, start_folder
from blocksift.jobs.frontier import Frontier, may_mend
from blocksift.jobs.storage import Storage
from blocksift.jobs.summary import Changes, Summary
from store.location import Location


def summarise(
    frontier: Frontier, totals: RunTotals, storage: Storage, started_at: datetime, out: Location | None
) -> Summary:
    """Counts the run's pages, or the whole store if none was listed."""
    statuses: Counter[Status] = Counter()
    stale: Counter[str] = Counter()
    incomplete = mendable = visited = 0
    for page in filter(None, map(totals.pages.get, frontier.page_ids() if frontier.listed else totals.pages)):
        statuses[page.status] += 1
        incomplete += bool(page.incomplete)
        mendable += may_mend(page)
        if page.status == "ok" and page.stale:
            stale[page.stale.partition(":")[0]] += 1
        elif page.status == "ok":
            visited += page.round == frontier.policy.round
    return Summary(
        statuses=dict(sorted(statuses.items(), key=lambda pair: (-pair[1], pair[0]))),
        fetched=frontier.due,
        kept_earlier=totals.kept_earlier,
        documents=totals.documents,
        impurities=totals.impurities,
        seconds=(datetime.now(UTC) - started_at).total_seconds(),
        db=storage.path,
        out=out,
        incomplete=incomplete,
        may_mend=mendable,
        unfollowed=frontier.unfollowed(),
        could_follow=_could_follow(frontier, totals, storage),
        changes=_changes(totals, visited) if frontier.policy.refresh else None,
        skipped=dict(sorted(totals.skipped.items())),
        stale=dict(sorted(stale.items(), key=lambda pair: (-pair[1], pair[0]))),
    )


def _changes(totals: RunTotals, visited: int) -> Changes:
    added, changed, gone = (totals.changes.get(kind, 0) for kind in ("added", "changed", "gone"))
    return Changes(added, changed, max(0, visited - added - changed), gone)


def _could_follow(frontier: Frontier, totals: RunTotals, storage: Storage) -> int:
    """After a crawl of one live page, how many others `--follow` would take from its links."""
    if frontier.reads_links or len(frontier.listed) != 1:
        return 0
    for key, leads in storage.leads(list(frontier.listed)).items():
        if leads.final_url and totals.pages[key].source != "saved":
            links = unpack_links(leads.links)
            scope = Scope(Follow())
            scope.add(start_folder(totals.pages[key].url, leads.final_url, leads.site, links))
            pages = {page_key(link.target) for link in links if scope.holds(link.target)}
            return len(pages - {page_key(leads.final_url)})
    return 0
