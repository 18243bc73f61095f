import pytest

from tests.blocksift.service.running import OPEN, running


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """With two tabs, so that one caller gets the tab of the one before, and a tab that is not freed is missed."""
    with running(tmp_path_factory.mktemp("service"), *OPEN, "--concurrency", "2") as started:
        yield started
