import pytest

from blocksift.jobs.frontier import Agenda
from render.options import RenderOptions
from render.target import Target
from store.schema import page_id

STORED = {
    "ok": ("ok", None, None),
    "slow": ("timeout", None, None),
    "barred": ("robots", None, None),
    "private": ("refused", None, None),
    "refreshed": ("ok", None, "refresh 2"),
    "retried": ("timeout", None, "retry 2"),
}


@pytest.mark.parametrize(
    ("finished", "options", "flags", "due"),
    [
        (1, {}, {}, "new"),
        (1, {"ignore_robots": True}, {}, "barred new"),
        (1, {"allow_private": True}, {}, "private new"),
        (1, {}, {"retry_failed": True}, "slow barred private new"),
        (2, {}, {"retry_failed": True}, "slow barred private retried new"),
        (1, {}, {"refresh": True}, "ok slow barred private retried new"),
        (2, {}, {"refresh": True}, "ok slow barred private refreshed retried new"),
    ],
)
def test_what_is_due(finished, options, flags, due):
    agenda = Agenda({page_id(url): row for url, row in STORED.items()}, finished, RenderOptions(**options), **flags)
    assert [target.url for target in agenda.due(map(Target, [*STORED, "new"]))] == due.split()
