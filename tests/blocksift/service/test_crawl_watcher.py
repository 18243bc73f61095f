"""The service beside a crawl that is still teaching it."""

import duckdb

from tests.blocksift.service.running import running
from tests.blocksift.sites import PLEA, article, product_page, run


def test_it_sees_what_a_later_crawl_learns_and_goes_on_while_the_database_is_held(new_server, tmp_path):
    site = new_server()
    first, *more, fresh = (site.page(article(name)) for name in ("alder", "beech", "cedar", "damson", "elder"))
    assert run(tmp_path, "crawl", first).returncode == 0
    with running(tmp_path, "--allow-private", "--timeout", "600", "--db", "crawl.duckdb") as service:
        assert PLEA in service.get(fresh).json["text"]
        crawl = run(tmp_path, "crawl", *more)
        assert crawl.returncode == 0 and "waiting" not in crawl.stderr
        assert PLEA not in service.get(fresh).json["text"]
        document = service.get(fresh).json
        assert "Copyright" not in document["text"]
        assert run(tmp_path, "rules", "add", document["site"], "--keep", "footer").returncode == 0
        assert "Copyright" in service.get(fresh).json["text"]
        assert run(tmp_path, "fields", "add", document["site"], "heading", "h1").returncode == 0
        lantern = service.get(site.page(product_page("Storm lantern", "$48.00"))).json
        assert lantern["fields"] == {"heading": "Storm lantern"}
        assert (lantern["product"]["price"], lantern["product"]["currency"]) == (48, "USD")
        with duckdb.connect(tmp_path / "crawl.duckdb") as writer:
            writer.execute("DELETE FROM impurities")
            assert PLEA not in service.get(fresh).json["text"]
        assert PLEA in service.get(fresh).json["text"]
        (tmp_path / "crawl.duckdb").unlink()
        assert service.get(fresh).code == 200 and "still applies" in service.log.read_text()
