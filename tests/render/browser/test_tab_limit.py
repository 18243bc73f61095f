"""The number of tabs follows the processor's idle time, both ways."""

import asyncio

import pytest

from render.browser import tab_limit
from render.browser.tab_limit import IdleMeter, TabLimit


@pytest.fixture
def idle_for(monkeypatch):
    monkeypatch.setattr(tab_limit, "GROW_EVERY_S", 0)
    return lambda share: monkeypatch.setattr(IdleMeter, "read", lambda _: share)


def grow(renderers, room, asks=200):
    """Wants room so many times, and returns how often it was made."""
    wishes, made = iter(range(1, asks)), []
    renderers.run(asyncio.wait_for(room.grow(lambda: bool(next(wishes, 0)), lambda: made.append(1)), 10))
    return len(made)


def test_tabs_are_added_only_while_the_processor_is_idle(renderers, idle_for):
    room = TabLimit(None)
    first = room.limit
    for share in (0.0, tab_limit.FULL_IDLE_SHARE):
        idle_for(share)
        assert (grow(renderers, room), room.limit) == (0, first)
    idle_for(0.9)
    assert (grow(renderers, room), room.limit) == (room.most - first, room.most)


def test_tabs_added_in_a_lull_go_again_once_the_processor_is_full(renderers, idle_for):
    room = TabLimit(None)
    first = room.limit
    idle_for(0.9)
    grow(renderers, room)
    room.shrink()
    assert room.limit == room.most
    idle_for(0.0)
    for _ in range(room.most):
        room.shrink()
    assert room.limit == first


@pytest.mark.parametrize("share", [0.0, 0.9])
def test_a_chosen_number_stays(renderers, idle_for, share):
    room = TabLimit(3)
    idle_for(share)
    grow(renderers, room)
    room.shrink()
    assert (room.limit, room.most, room.most_saved) == (3, 3, 3)
