"""Which waiting page gets the tab that has come free."""

import asyncio

import pytest

from render.browser.pool import YIELD_EVERY, Pool
from render.browser.tab import Kind
from render.options import RenderOptions

pytestmark = pytest.mark.browser


def order_of_visits(renderers, queues):
    """Each queue is a string of hosts, which one task visits in turn. There is one tab."""
    order = []

    async def work_through(pool, hosts):
        for host in hosts:
            tab = await pool.borrow(Kind(live=False, scripts=False, draws=False), host)
            tab.cached_hosts.add(host)
            order.append(host)
            await asyncio.sleep(0)
            pool.put_back(tab)

    async def run():
        pool = Pool(RenderOptions(concurrency=1), lambda _: None)
        try:
            await asyncio.gather(*(work_through(pool, hosts) for hosts in queues))
        finally:
            await pool.close()

    renderers.run(run())
    return "".join(order)


def test_a_free_tab_goes_to_a_page_whose_assets_it_has(renderers):
    assert order_of_visits(renderers, ["a", "b", "c", "a", "b", "c"]) == "aabbcc"


def test_a_long_site_keeps_no_other_page_waiting_for_long(renderers):
    order = order_of_visits(renderers, ["a" * 500, "a" * 500, "b", "c"])
    assert max(order.index("b"), order.index("c")) < 4 * YIELD_EVERY
