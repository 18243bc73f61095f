"""Whose page gets the next tab."""

import asyncio
import random
from collections import Counter

import pytest

from blocksift.service.queue import Caller, PageQueue


class Pages:
    """Pages that hold their turn until they are ended."""

    def __init__(self, tabs, per_host):
        self.queue, self.tasks, self.running = PageQueue(tabs, per_host), [], {}

    async def ask(self, name, hosts, is_job=False):
        caller = Caller(is_job)
        self.tasks += [asyncio.create_task(self._page(name, caller, host)) for host in hosts]
        await asyncio.sleep(0.001)

    async def _page(self, name, caller, host):
        async with self.queue.turn(caller, host):
            self.running[asyncio.current_task()] = name, host
            try:
                await asyncio.Event().wait()
            finally:
                del self.running[asyncio.current_task()]

    async def end(self, *tasks):
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        await asyncio.sleep(0.001)

    def count(self):
        return Counter(name for name, _ in self.running.values())


def test_large_requests_share_the_tabs_and_leave_some_free(renderers):
    async def check():
        pages = Pages(tabs=8, per_host=2)
        await pages.ask("first", [f"a{n}" for n in range(50)])
        await pages.ask("second", [f"b{n}" for n in range(50)])
        await pages.ask("single", ["c"])
        assert pages.count() == {"first": 6, "second": 1, "single": 1}
        await pages.end(*pages.running)
        assert pages.count() == {"first": 3, "second": 3}
        await pages.end(*pages.tasks)

    renderers.run(check())


@pytest.mark.parametrize("per_host", [1, 2])
def test_a_page_does_not_wait_for_the_whole_of_another_request_to_its_host(renderers, per_host):
    async def check():
        pages = Pages(tabs=8, per_host=per_host)
        await pages.ask("many", ["a"] * 50)
        await pages.ask("single", ["a"])
        for _ in range(3 - per_host):
            await pages.end(next(iter(pages.running)))
        assert pages.count()["single"] == 1
        await pages.end(*pages.tasks)

    renderers.run(check())


def test_a_job_starts_no_page_of_a_host_while_a_request_has_one(renderers):
    async def check():
        pages = Pages(tabs=8, per_host=2)
        await pages.ask("job", ["a"] * 9, is_job=True)
        await pages.ask("single", ["a"])
        await pages.ask("other job", ["b"], is_job=True)
        await pages.end(*pages.tasks[:2])
        assert pages.count() == {"single": 1, "other job": 1}
        await pages.end(pages.tasks[9])
        assert pages.count() == {"job": 2, "other job": 1}
        await pages.end(*pages.tasks)

    renderers.run(check())


def test_the_bounds_hold_and_no_turn_is_lost_whatever_is_cancelled(renderers):
    async def check():
        chance, pages = random.Random(1), Pages(tabs=4, per_host=2)
        for name in range(60):
            await pages.ask(name, chance.choices("abc", k=chance.randint(1, 5)))
            await pages.end(*chance.choices(pages.tasks[-12:], k=4))
            hosts = Counter(host for _, host in pages.running.values())
            assert hosts.total() <= 4 and max(hosts.values(), default=0) <= 2
        await pages.end(*pages.tasks)
        await pages.ask("last", "aabb")
        assert pages.count() == {"last": 3}
        await pages.end(*pages.tasks)

    renderers.run(check())
