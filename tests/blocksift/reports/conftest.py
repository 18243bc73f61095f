import pytest
from playwright.sync_api import expect

import blocksift
from tests.blocksift.sites import PATIENCE_S, article

expect.set_options(timeout=30_000)


@pytest.fixture
def show(page):
    """Opens a file, and afterwards holds that it asked for nothing, and that nothing in it failed or was refused."""
    complaints = []
    page.set_default_timeout(PATIENCE_S * 1000)
    page.on("request", lambda request: request.is_navigation_request() or complaints.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def opened(path):
        page.goto(path.as_uri())
        return page

    yield opened
    assert [each for each in complaints if not each.startswith("data:")] == []
    assert page.evaluate("window.broken") is None


@pytest.fixture(scope="module")
def crawled(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    urls = [server.route(f"/inspected/{name}", article(name)) for name in ("ash", "birch", "cedar")]
    urls.append(f"{server.origin}/inspected/missing")
    blocksift.crawl(urls, folder / "crawl.duckdb", folder / "dataset")
    return folder, urls
