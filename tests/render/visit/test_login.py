"""A login reaches the top-level pages of its own site, and nothing else."""

import json

import psutil
import pytest


def whoami(handler):
    origin = handler.headers.get("Origin", "*")
    shared = {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Credentials": "true"}
    script = "<script>document.body.append(localStorage.token ?? '')</script>"
    handler.reply(f"<p>Account of {handler.headers.get('Cookie', 'nobody')}.</p>{script}", headers=shared)


@pytest.fixture
def sites(new_server, tmp_path):
    """A site with a login, another without one, and the options that carry the login."""
    home, other = new_server("127.0.0.71"), new_server("127.0.0.72")
    home.route("/me", whoami)
    cookie = {"name": "id", "value": "secret", "domain": "127.0.0.71", "path": "/", "secure": True, "sameSite": "None"}
    origin = {"origin": home.origin, "localStorage": [{"name": "token", "value": "secret"}]}
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": [origin]}))
    return home, other, {"storage_state": tmp_path / "state.json", "allow_private": True}


def test_another_site_frames_and_fetches_as_a_stranger(capture, sites, text_of):
    home, other, options = sites
    me = f"{home.origin}/me"
    fetch = f"fetch('{me}', {{ credentials: 'include' }}).then((r) => r.text()).then((t) => document.title = t)"
    framing = other.page(f"<iframe width=800 height=400 src={me}></iframe><script>{fetch}</script>")
    ways = [
        framing,
        home.page("", status=302, headers={"Location": framing}),
        home.page(f"<script>location = '{framing}'</script>"),
    ]
    assert text_of(capture(me, **options)) == "Account of id=secret.secret"
    assert [text_of(capture(url, **options)) for url in ways] == ["Account of nobody."] * 3
    assert [request.headers["Cookie"] for request in home.hits("/me")][1:] == [None] * 6


def test_a_redirect_to_the_site_is_logged_in_and_a_sign_on_keeps_its_state(capture, sites, text_of):
    home, other, options = sites
    back = other.page("", status=302, headers={"Location": f"{home.origin}/me"})
    start = home.page("", status=302, headers={"Location": back, "Set-Cookie": "state=1"})
    assert text_of(capture(back, **options)) == "Account of id=secret.secret"
    item = capture(start, **options)
    assert "id=secret" in text_of(item) and "state=1" in text_of(item) and item.final_url == f"{home.origin}/me"


def test_a_loop_between_sites_ends(capture, sites):
    home, other, options = sites
    other.route("/loop", "", status=302, headers={"Location": f"{home.origin}/loop"})
    url = home.route("/loop", "", status=302, headers={"Location": f"{other.origin}/loop"})
    assert capture(url, **options).status == "network_error"


def test_with_a_login_each_site_has_its_own_process(capture, sites):
    home, _, options = sites
    assert capture(f"{home.origin}/me", **options).status == "ok"
    commands = [child.cmdline() for child in psutil.Process().children(recursive=True) if child.status() != "zombie"]
    isolated = [command for command in commands if "--site-per-process" in " ".join(command)]
    assert isolated and not any("--disable-site-isolation-trials" in " ".join(command) for command in isolated)
