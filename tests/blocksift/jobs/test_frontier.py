import asyncio
from datetime import UTC, datetime

import pytest

from blocksift.jobs.frontier import Frontier, RefetchPolicy
from render.options import RenderOptions
from render.sources.targets import url_target
from render.target import Target
from store.schema import page_id
from store.stored import KnownPage

STORED = {
    "ok": KnownPage("ok"),
    "slow": KnownPage("timeout"),
    "barred": KnownPage("robots"),
    "private": KnownPage("refused"),
    "refreshed": KnownPage("ok", round="refresh 2"),
    "retried": KnownPage("timeout", round="retry 2"),
    "part": KnownPage("joined"),
    "mendable": KnownPage("ok", incomplete="paywall: a teaser; part: part 2 could not be read (timeout)"),
    "paid": KnownPage("ok", incomplete="paywall: a teaser"),
}


@pytest.mark.parametrize(
    ("finished", "options", "flags", "due"),
    [
        (1, {}, {}, "new"),
        (1, {"ignore_robots": True}, {}, "barred new"),
        (1, {"allow_private": True}, {}, "private new"),
        (1, {}, {"retry_failed": True}, "slow barred private mendable new"),
        (2, {}, {"retry_failed": True}, "slow barred private retried mendable new"),
        (1, {}, {"refresh": True}, "ok slow barred private retried part mendable paid new"),
        (2, {}, {"refresh": True}, "ok slow barred private refreshed retried part mendable paid new"),
    ],
)
def test_what_is_due(finished, options, flags, due):
    policy = RefetchPolicy(RenderOptions(**options), finished_runs=finished, **flags)
    frontier = Frontier({page_id(url): page for url, page in STORED.items()}, policy)
    frontier.add(map(Target, [*STORED, "new", "new"]))
    assert [target.url for target in frontier.take()] == due.split()


@pytest.mark.parametrize(
    ("status", "incomplete", "due_years"),
    [("ok", None, [2025]), ("gone", None, [2023, 2025]), ("ok", "archive: cut short", [2023, 2025])],
)
def test_an_archive_is_read_again_if_it_may_be_the_better_capture(status, incomplete, due_years):
    page = KnownPage(status, incomplete=incomplete, fetched_at=datetime(2024, 1, 1, tzinfo=UTC))
    targets = [Target("url", archived_at=datetime(year, 1, 1, tzinfo=UTC)) for year in (2023, 2024, 2025)]
    assert [t.archived_at.year for t in targets if RefetchPolicy(RenderOptions()).is_due(t, page)] == due_years


def test_pages_that_are_added_during_a_run_are_fetched_once(renderers, new_server):
    site = new_server()
    links = {"/a": ["/b", "/c"], "/b": ["/a", "/c"], "/c": ["/d"], "/d": []}
    urls = {path: site.route(path, f"<p>The page {path}.</p>") for path in links}

    async def follow():
        frontier = Frontier({}, RefetchPolicy(RenderOptions()))
        frontier.add([url_target(urls["/a"])])
        async for capture in renderers.get().captures(frontier.batches()):
            await asyncio.sleep(0.05)  # the scheduler has run dry by now
            frontier.add(url_target(urls[path]) for path in links[capture.url.removeprefix(site.origin)])
            frontier.finish(page_id(capture.url))
        return frontier.due

    assert renderers.run(follow()) == len(links)
    assert [len(site.hits(path)) for path in links] == [1] * len(links)
