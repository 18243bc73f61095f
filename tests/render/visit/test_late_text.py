"""Text that a full page keeps out of a script's reach, or brings long after the rest."""

import json

import pytest

from tests.render.visit.test_arrival import LINES, OTHER, page, paragraphs
from tests.render.visit.test_waiting import slowly

FILL = f"out.textContent = '{OTHER[0]}'"


def closed(tag, inner, light=""):
    return f"<{tag}>\n<template shadowrootmode=closed>{inner}</template>{light}</{tag}>"


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize(
    "host",
    [
        closed("div", f"<p>One.</p>{closed('span', 'Two.')}"),
        closed("x-note", "<p>One.</p><slot></slot>", "<p>Two.</p>"),
    ],
)
def test_a_closed_shadow_root_in_the_html_is_read(capture_live, text_of, host, scripts):
    item = capture_live(page("", after=host), scripts=scripts)
    assert (text_of(item).partition("August.")[2].replace(" ", ""), item.incomplete) == ("One.Two.", None)


@pytest.mark.parametrize("box", ["<div id=out></div>", "<p id=out>Loading…</p>"])
@pytest.mark.parametrize("delay_ms", [6000, 25000])
def test_a_late_timer_fills_an_empty_box(capture_live, text_of, box, delay_ms):
    item = capture_live(page(f"setInterval(() => {{}}, 900); setTimeout(() => {FILL}, {delay_ms})", after=box))
    assert (OTHER[0] in text_of(item), item.incomplete) == (True, None)


def test_a_box_that_says_loading_is_given_longer(capture_live, text_of):
    assert OTHER[0] in text_of(capture_live(page(f"setTimeout(() => {FILL}, 60000)", after="<p id=out>Loading…")))


@pytest.mark.parametrize(
    ("box", "delay_s", "has_text", "gap"),
    [
        ("Loading…", 0.5, True, None),
        ("Loading…", 6, False, "wait: a socket was open, and the content was still loading"),
        ("", 6, False, None),
    ],
)
def test_a_socket_is_awaited_while_the_content_says_loading(capture, new_server, text_of, box, delay_s, has_text, gap):
    site = new_server()
    site.route("/events", slowly("data: 1\n\n", "text/event-stream", delay_s))
    item = capture(site.page(page(f"new EventSource('/events').onmessage = () => {FILL}", after=f"<p id=out>{box}")))
    assert (OTHER[0] in text_of(item), item.incomplete) == (has_text, gap)


def test_a_late_timer_is_not_run_for_an_advertisement(capture_live, text_of):
    html = page(f"setTimeout(() => {FILL}, 8000)", after="<div id=out class=ad-slot></div>")
    assert OTHER[0] not in text_of(capture_live(html))


def with_worker(source):
    start = f"new Worker(URL.createObjectURL(new Blob([{json.dumps(source)}])))"
    return page(f"{start}.onmessage = () => {FILL}", after="<div id=out></div>")


def test_text_from_a_worker_is_awaited(capture_live, text_of):
    item = capture_live(with_worker("setTimeout(() => postMessage(1), 500)"))
    assert (OTHER[0] in text_of(item), item.incomplete) == (True, None)


@pytest.mark.parametrize("then", ["postMessage(1)", "terminate()"])
def test_a_second_worker_does_not_end_the_wait_for_the_first(capture_live, text_of, then):
    second = f"<script>new Worker(URL.createObjectURL(new Blob([]))).{then}</script>"
    assert OTHER[0] in text_of(capture_live(with_worker("setTimeout(() => postMessage(1), 900)") + second))


def test_a_silent_worker_leaves_the_page_incomplete(capture_live):
    assert capture_live(with_worker("")).incomplete == "wait: a worker had not answered"


@pytest.mark.parametrize(
    ("then", "gap"),
    [
        ("w.postMessage(1)", None),
        ("w.onmessage = () => {}; w.terminate()", None),
        ("w.addEventListener('message', () => {})", "wait: a worker had not answered"),
    ],
)
def test_only_a_running_worker_that_is_listened_to_owes_an_answer(capture_live, then, gap):
    script = f"const w = new Worker(URL.createObjectURL(new Blob([]))); {then}"
    assert capture_live(page(script, after="<div id=out></div>")).incomplete == gap


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("way", ["tag", "header"])
def test_a_full_page_with_a_prompt_refresh_is_always_read(capture_all, new_server, text_of, way, scripts):
    site = new_server()
    refresh = f"0;url={site.route('/elsewhere', '<p>Elsewhere')}"
    tag, headers = (
        (f"<meta http-equiv=refresh content='{refresh}'>", {}) if way == "tag" else ("", {"Refresh": refresh})
    )
    urls = [site.route(f"/{n}", tag + paragraphs(LINES), headers=headers) for n in range(6)]
    assert {text_of(item) for item in capture_all(urls, scripts=scripts)} == {"".join(LINES)}
    assert not site.hits("/elsewhere")
