"""`--scripts auto` spares a host's pages their scripts only where that changes no document."""

import blocksift
from tests.blocksift.sites import article, run
from tests.store.samples import ask

DOSE = "Take two tablets with water every morning, and never more than six in one day."
NAMES = [f"{first}{second}" for first in ("oak", "elm", "ash") for second in "abcdefg"]
SCRIPT = '<script src="/site.js" defer></script>'
ADD_DOSE = f"document.querySelector('.story').insertAdjacentHTML('beforeend', '<p>{DOSE}</p>')"
OPTIONS = {"scripts": "auto", "keep": ".story", "drop": "nav, footer, h1", "impurity": "off", "per_host": 1}


def publish(site, script="", **extras):
    site.route("/site.js", f"document.documentElement.className = 'js'; {script}", "text/javascript")
    return [site.route(f"/{name}", article(name, head=SCRIPT, extra=extras.get(name, ""))) for name in NAMES]


def names_where(db, condition):
    rows = ask(db, f"SELECT url FROM pages LEFT JOIN documents USING (url) WHERE {condition}")
    return {url.rpartition("/")[2] for (url,) in rows}


def test_most_pages_are_spared_and_those_that_may_differ_are_not(tmp_path, new_server):
    unlike = {
        "elma": '<div id="dose"></div>',
        "elmb": "<p>Loading…</p>",
        "elmc": "<script>console.log('new')</script>",
        "elmd": '<p>Take <span class="dose"></span> a day.</p>',
        "elme": "<button>Show more</button>",
    }
    (tmp_path / "urls.txt").write_text("\n".join(publish(new_server(), **unlike)))
    for way in ("auto", "on"):
        flags = ["--scripts", way, "--per-host", 1, "--db", f"{way}.duckdb", "--out", way]
        assert run(tmp_path, "crawl", "urls.txt", *flags).returncode == 0
    spared = names_where(tmp_path / "auto", "NOT scripts")
    assert len(spared) >= len(NAMES) / 2 and spared.isdisjoint([*unlike, *NAMES[:4]])
    documents = "SELECT url, title, markdown, published FROM documents ORDER BY url"
    assert ask(tmp_path / "auto", documents) == ask(tmp_path / "on", documents)
    assert names_where(tmp_path / "on", "scripts") == set(NAMES)


def test_a_difference_in_the_sample_has_the_whole_host_read_again(tmp_path, new_server):
    db, later = tmp_path / "crawl.duckdb", set(NAMES[7:])
    urls = publish(new_server(), f"if (!location.pathname.startsWith('/oak')) {ADD_DOSE}")
    blocksift.crawl(urls[:7], db, **OPTIONS)
    assert names_where(db, "NOT scripts")
    summary = blocksift.crawl(urls, db, **OPTIONS).summary
    assert names_where(db, f"contains(text, '{DOSE}')") == later and not names_where(db, "NOT scripts")
    assert summary.statuses == {"ok": len(NAMES)}

    blocksift.crawl(urls, fresh := tmp_path / "fresh.duckdb", **OPTIONS)
    assert names_where(fresh, f"contains(text, '{DOSE}')") == later and not names_where(fresh, "NOT scripts")
    assert ask(fresh, "FROM changes") == [] and blocksift.crawl(urls, fresh, **OPTIONS).summary.fetched == 0


def test_a_host_whose_pages_each_make_a_request_is_never_trusted(tmp_path, new_server):
    site = new_server()
    urls = publish(site, f"fetch(location.pathname + '.json').then((reply) => reply.ok && {ADD_DOSE})")[:8]
    site.route(f"/{NAMES[6]}.json", "{}", "application/json")
    blocksift.crawl(urls, db := tmp_path / "crawl.duckdb", **OPTIONS)
    assert names_where(db, f"contains(text, '{DOSE}')") == {NAMES[6]} and not names_where(db, "NOT scripts")


def test_links_that_scripts_add_are_followed(tmp_path, new_server):
    site = new_server()
    link = "document.querySelector('nav').innerHTML += `<a href='${location.pathname}-notes'>Notes</a>`"
    publish(site, f"if (/^.(elm|ash).$/.test(location.pathname)) {link}")
    site.route("/", article("home", extra="".join(f'<a href="/{name}">{name}</a> ' for name in NAMES)))
    blocksift.crawl(f"{site.origin}/", db := tmp_path / "crawl.duckdb", follow=True, **OPTIONS)
    assert names_where(db, "url LIKE '%-notes'") == {f"{name}-notes" for name in NAMES[7:]}


def test_a_document_that_cannot_be_taken_back_is_read_with_scripts(new_server):
    urls = publish(new_server(), f"if (location.pathname === '/{NAMES[6]}') {ADD_DOSE}")[:7]
    with blocksift.Extractor(**OPTIONS) as extractor:
        assert [document.url for document in extractor.extract_many(urls) if DOSE in document.text] == urls[6:]


def test_a_page_that_has_no_script_needs_no_likeness_to_the_others(tmp_path, new_server):
    site = new_server()
    urls = [site.route(f"/{name}", article(name, extra=f'<div id="{name}"></div>')) for name in NAMES[:7]]
    blocksift.crawl(urls, db := tmp_path / "crawl.duckdb", **OPTIONS)
    assert names_where(db, "NOT scripts") == set(NAMES[4:7])
