"""A crawl under a real limit of 256 open files."""

import resource
import subprocess
import sys

import pytest

from render.network import proxy
from render.network.open_files import FileBudget
from tests.blocksift.sites import CHOSEN, COMMAND, article
from tests.store.samples import ask

LIMIT = 256
PAGES, HOSTS = 8, 40


def limited(command, flags, folder):
    shell = ["sh", "-c", f'ulimit {flags} {LIMIT} && exec "$@"', "sh"]
    return subprocess.run([*shell, *command], cwd=folder, capture_output=True, text=True, timeout=300, check=False)


def test_a_soft_limit_is_raised(tmp_path):
    if 0 < resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 4096:
        pytest.skip("the hard limit is low")
    raising = "import sys; from render.network.open_files import file_budget; file_budget()"
    code = f"{raising}; print(len([open(sys.executable) for _ in range(999)]))"
    assert limited([sys.executable, "-c", code], "-Sn", tmp_path).stdout == "999\n"


@pytest.mark.browser
def test_under_a_hard_limit_pages_that_load_from_many_hosts_come_whole(new_server, tmp_path):
    site = new_server()
    port = site.server_address[1]
    site.route("/count.js", "loaded.textContent = `Scripts loaded: ${++count}.`", "text/javascript")
    scripts = "".join(f"<script defer src=//cdn{n}.localhost:{port}/count.js></script>" for n in range(HOSTS))
    extra = f"<p id=loaded></p><script>count = 0</script>{scripts}"
    urls = [
        site.page(article(f"tree{n}", extra=extra)).replace("127.0.0.1", f"site{n}.localhost") for n in range(PAGES)
    ]
    flags = ["--allow-private", "--concurrency", str(PAGES), "--impurity", "off", "--timeout", "120", "--db", "db"]
    done = limited([*COMMAND, "crawl", *urls, *CHOSEN, *flags], "-n", tmp_path)
    assert done.returncode == 0 and "open files" not in done.stderr, done.stderr
    whole = f"SELECT count(*) FROM documents WHERE contains(text, 'Scripts loaded: {HOSTS}.')"
    assert ask(tmp_path / "db", whole) == [(PAGES,)]


@pytest.mark.parametrize("is_slow", [True, False])
def test_a_document_says_if_making_room_has_cost_an_answer(capture, new_server, monkeypatch, is_slow):
    monkeypatch.setattr(proxy, "file_budget", lambda: FileBudget(tabs=1, tab_connections=4, clients=2, callers=2))
    monkeypatch.setattr(proxy, "QUIET_S", 0.2)
    monkeypatch.setattr(proxy, "PATIENT_QUIET_S", 2)
    site = new_server()

    def data(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nAccess-Control-Allow-Origin: *\r\nContent-Length: 8\r\n\r\nSlow")
        if is_slow:
            site.closing.wait(3)
        handler.wfile.write(b" end")

    site.route("/data", data)
    asking = f"fetch(`//api${{n}}.localhost:{site.server_address[1]}/data`).then((r) => r.text())"
    script = f"for (let n = 0; n < 6; n++) {asking}.then((text) => late.append(text))"
    item = capture(site.page(article("oak", extra=f"<p id=late></p><script>{script}</script>")), allow_private=True)
    assert item.status == "ok" and ("limit of open files" in (item.incomplete or "")) == is_slow
