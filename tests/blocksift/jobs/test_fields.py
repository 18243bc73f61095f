import json

import pytest

import blocksift
from blocksift.jobs.field_examples import read_examples
from tests.blocksift.sites import product_page, run
from tests.store.samples import ask

HEIGHTS = {"oak": "80 cm", "ash": "65 cm", "elm": "120 cm"}


def publish(site, name, height):
    return site.route(f"/{name}", product_page(name, "$48.00", f"<p><b>Height:</b> {height}</p>" if height else ""))


def heights(source):
    rows = ask(source, "SELECT url, fields FROM documents")
    return {url.rpartition("/")[2]: fields and json.loads(fields)["height"] for url, fields in rows}


@pytest.mark.parametrize("ray", [None, pytest.param("local", marks=pytest.mark.slow)])
def test_products_are_read_and_fields_are_learned_kept_and_missed(ray, new_server, tmp_path, caplog):
    site, out = new_server(), tmp_path / "out"
    where = {"out": out, "ray": ray} if ray else {"out": out, "db": tmp_path / "crawl.duckdb"}
    urls = [publish(site, *each) for each in HEIGHTS.items()]
    crawl = blocksift.crawl(urls, **where)
    (count,) = crawl.learn_fields([{"url": urls[0], "height": "80 cm", "girth": "9 feet"}])
    assert (count.name, count.found, count.pages) == ("height", 3, 3) and crawl.fields() == [count]
    assert f"girth: '9 feet' is not on {urls[0]}" in caplog.text
    assert heights(out) == HEIGHTS
    assert ask(out, "SELECT product.price, product.currency FROM documents") == [(48, "USD")] * 3
    if ray:
        return

    fir = publish(site, "fir", "30 cm")
    assert blocksift.extract(fir, db=crawl.db).fields == {"height": "30 cm"}
    publish(site, "elm", None)
    blocksift.crawl([*urls, fir], refresh=True, defaults=True, **where)
    assert heights(out) == HEIGHTS | {"elm": None, "fir": "30 cm"}
    assert "height is no longer found on 1 of the 3 pages" in caplog.text

    assert crawl.add_field(fir, "menu", "nav a, h2").found == 4
    assert run(tmp_path, "inspect", fir, "--db", "crawl.duckdb", "-o", "page.html").returncode == 0
    assert '"name":"height"' in (tmp_path / "page.html").read_text().replace(" ", "")
    crawl.remove_fields(fir, "height")
    assert ask(out, "SELECT DISTINCT fields FROM documents") == [('{"menu":["Wickworks","Description"]}',)]
    with pytest.raises(blocksift.BlocksiftError, match="has no field height"):
        crawl.remove_fields(fir, "height")


def test_rows_with_one_url_are_a_list(tmp_path):
    (tmp_path / "a.csv").write_text("\ufeffURL;tag;price\nu;x;1,50\nu;y;\n")
    assert read_examples(tmp_path / "a.csv") == {"u": {"tag": ["x", "y"], "price": ["1,50"]}}


@pytest.mark.parametrize(
    ("text", "error"),
    [("", "have 0"), ("page,a\nu,1", "lacks a url"), ("url,a,a\nu,1,2", "two columns"), ("url,a\nu,1,50", "too many")],
)
def test_bad_examples_are_refused(text, error, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(blocksift.BlocksiftError, match=error):
        read_examples(tmp_path / "a.csv")


def test_a_spreadsheets_unicode_text_is_read_and_a_local_encoding_is_refused_with_advice(tmp_path):
    text, path = "url\t城市\t\r\nu\t北京\t\r\n\t\t\r\n", tmp_path / "a.csv"
    path.write_bytes(text.encode("utf-16"))
    assert read_examples(path) == {"u": {"城市": ["北京"]}}
    path.write_bytes(text.encode("gbk"))
    with pytest.raises(blocksift.BlocksiftError, match='save it as "CSV UTF-8"'):
        read_examples(path)
