import os
import time
from contextlib import closing

import pytest

from blocks.errors import BlocksiftError
from blocksift.pipeline.worker_task import prepare_worker
from blocksift.pipeline.workers import WorkerDied, Workers
from tests.blocksift.sites import alive, descendants, dies_unless_told, until


def test_a_death_costs_only_the_call_that_caused_it():
    with closing(Workers(2)) as workers:
        before, fatal, after = workers.submit(abs, -1), workers.submit(os._exit, 7), workers.submit(print, "noise")
        with pytest.raises(WorkerDied, match="status 7"):
            fatal.result()
        assert (before.result(), after.result(), workers.submit(abs, -2).result()) == (1, None, 2)


def test_a_page_that_keeps_killing_its_worker_is_handed_its_failure():
    with closing(Workers(1)) as workers:
        assert workers.submit_page(dies_unless_told).result() == "the analysis process ended with status 9"


def test_a_fault_of_the_machine_is_one_line(tmp_path, capfd):
    with closing(Workers(1)) as workers, pytest.raises(BlocksiftError, match="cannot run: No such file"):
        workers.submit(os.stat, tmp_path / "absent").result()
    assert not capfd.readouterr().err


def test_closing_ends_a_busy_worker():
    others = descendants()
    with closing(Workers(1)) as workers:
        busy = workers.submit(time.sleep, 1000)
        until(lambda: descendants() - others)
        ours = descendants() - others
    assert not alive(ours)
    assert isinstance(busy.exception(), BlocksiftError)


def test_a_warm_worker_has_neither_pandas_nor_duckdb():
    with closing(Workers(1)) as workers:
        workers.submit(prepare_worker).result()
        assert workers.submit(eval, "len(__import__('pyarrow').array([1], 'int64'))").result() == 1
        modules = workers.submit(eval, "set(__import__('sys').modules)").result()
    assert "pyarrow" in modules and not modules & {"pandas", "duckdb", "playwright"}
