"""`--click` and `--wait-for`, as options and in a site's rule."""

import pytest
from click.testing import CliRunner

import blocksift
from blocksift.cli.commands import cli
from tests.render.visit.test_arrival import OTHER, page

OLDER = f"""const entries = {OTHER[:3]};
    b.onclick = () => {{ if (entries.length) out.innerHTML = `<p>${{entries.shift()}}</p>` }}"""
DIARY = page(OLDER, after="<div id=out></div><span id=b class=older>Earlier</span>")
LATE = f"<p class=late>{OTHER[0]}</p>"


def test_a_chosen_control_is_pressed_while_it_brings_text(capture_live, text_of):
    assert OTHER[0] not in text_of(capture_live(DIARY))
    item = capture_live(DIARY, click=(".older", ".absent"))
    assert ("".join(OTHER[:3]) in text_of(item), item.incomplete) == (True, None)


def test_a_chosen_control_neither_leaves_nor_submits(capture, new_server):
    site = new_server()
    url = site.page(
        page("", after="<a class=go href=/away>On</a><form action=/away><button class=go>Send</button></form>")
    )
    assert (capture(url, click=(".go",)).status, site.hits("/away")) == ("ok", [])


@pytest.mark.parametrize(
    "script",
    [
        f"setTimeout(() => a.insertAdjacentHTML('beforeend', '{LATE}'), 50000)",
        f"setTimeout(() => {{ b.hidden = false }}, 20000); b.onclick = () => {{ b.outerHTML = '{LATE}' }}",
    ],
)
def test_an_element_is_waited_for(capture_live, text_of, script):
    item = capture_live(page(script, after="<span id=b hidden>Open</span>"), click=("#b",), wait_for=(".late",))
    assert (OTHER[0] in text_of(item), item.incomplete) == (True, None)


def test_with_a_login_a_page_may_post_while_it_is_waited_for(capture, new_server, text_of):
    site = new_server()
    site.route("/rest", LATE)
    load = "fetch('/rest', { method: 'POST' }).then((r) => r.text()).then((t) => a.insertAdjacentHTML('beforeend', t))"
    url = site.page(page(f"setTimeout(() => {load}, 50000)"))
    assert OTHER[0] in text_of(capture(url, wait_for=(".late",), headers={"Cookie": "id=secret"}))


def test_an_element_that_never_comes_leaves_the_page_incomplete(capture_live):
    assert capture_live(DIARY, wait_for=(".late",), timeout_s=3).incomplete == "wait: .late did not appear"


@pytest.mark.parametrize("options", [{"click": "p >"}, {"wait_for": "p", "scripts": False}])
def test_steps_that_cannot_be_taken_are_refused(options):
    with pytest.raises(blocksift.BlocksiftError):
        blocksift.Extractor(**options)


def test_a_rule_has_its_site_pressed(server, tmp_path):
    url, db = server.page(DIARY), tmp_path / "crawl.duckdb"
    added = CliRunner().invoke(cli, ["rules", "add", url, "--click", ".older", "--wait-for", "h1", "--db", str(db)])
    assert "--click .older --wait-for h1" in added.output
    assert OTHER[2] in blocksift.extract(url, db=db).text
    assert OTHER[2] in blocksift.crawl(url, db=db, out=None).documents().text[0]
