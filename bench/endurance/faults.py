"""The ways in which a generated page fails, and the status that each must end with."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import cycle, islice

from aiohttp import web

from endurance.pages import article

# The request, the page's number, and how many times it has been asked for, this time included.
Answer = Callable[[web.Request, int, int], Awaitable[web.StreamResponse]]

UNLISTED_HOST = "127.0.0.99"
PAGES_PER_COSTLY_SET = 1000
SPIN = "<script>for (;;);</script>"


@dataclass(frozen=True)
class Fault:
    name: str
    status: str
    answer: Answer
    folder: str = "story"


def html(text: str, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    return web.Response(text=text, content_type="text/html", status=status, headers=headers)


def fixed(text: str, status: int = 200, headers: dict[str, str] | None = None) -> Answer:
    async def answer(request: web.Request, number: int, tries: int) -> web.StreamResponse:
        return html(text, status, headers)

    return answer


def article_with(extra: str) -> Answer:
    async def answer(request: web.Request, number: int, tries: int) -> web.StreamResponse:
        return html(article(number, extra))

    return answer


def failing_once(status: int) -> Answer:
    async def answer(request: web.Request, number: int, tries: int) -> web.StreamResponse:
        return html(article(number)) if tries > 1 else html("", status, {"Retry-After": "1"})

    return answer


def redirect(target: str) -> Answer:
    async def answer(request: web.Request, number: int, tries: int) -> web.StreamResponse:
        return html("", 302, {"Location": target.format(number=number, port=request.url.port)})

    return answer


def endless(chunk: bytes, pause_s: float) -> Answer:
    async def answer(request: web.Request, number: int, tries: int) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        await response.write(b"<!doctype html><p>Start<!--")
        while True:
            await response.write(chunk)
            await asyncio.sleep(pause_s)

    return answer


async def pdf(request: web.Request, number: int, tries: int) -> web.StreamResponse:
    return web.Response(body=b"%PDF-1.7", content_type="application/pdf")


async def silent(request: web.Request, number: int, tries: int) -> web.StreamResponse:
    return await asyncio.Future()


async def cut_short(request: web.Request, number: int, tries: int) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/html", "Content-Length": "9999"})
    response.force_close()
    await response.prepare(request)
    await response.write(b"<!doctype html><p>Start")
    return response


SOUND = Fault("sound", "ok", article_with(""))
CHEAP = [
    Fault("404", "gone", fixed("", 404)),
    Fault("410", "gone", fixed("", 410)),
    Fault("deletion notice", "gone", fixed("<p>该内容已被发布者删除")),
    Fault("challenge", "blocked", fixed("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})),
    Fault("500", "http_error", fixed("", 500)),
    Fault("204", "empty", fixed("", 204)),
    Fault("502 once", "ok", failing_once(502)),
    Fault("429 once", "ok", failing_once(429)),
    Fault("PDF", "broken", pdf),
    Fault("download", "not_html", fixed("<p>Text", headers={"Content-Disposition": "attachment"})),
    Fault("barred", "robots", article_with(""), folder="barred"),
    Fault("redirect", "ok", redirect("/moved/{number}")),
    Fault("redirect loop", "network_error", redirect("/story/{number}")),
    Fault("private redirect", "refused", redirect(f"http://{UNLISTED_HOST}:{{port}}/moved/{{number}}")),
    Fault("cut short", "network_error", cut_short),
    Fault("dialogs", "ok", article_with("<script>alert(1); confirm(2); prompt(3)</script>")),
    Fault("popups", "ok", article_with("<script>for (let i = 0; i < 20; i++) open('/about')</script>")),
    Fault("endless unload", "ok", article_with("<script>onpagehide = () => { for (;;); }</script>")),
    Fault("silent frame", "ok", article_with("<iframe width=600 height=300 src=/silent></iframe>")),
    Fault("reload loop", "ok", article_with("<script>setTimeout(() => location.reload(), 500)</script>")),
]
COSTLY = [
    Fault("endless script", "timeout", fixed(SPIN)),
    Fault("hung frame", "timeout", fixed(f"<iframe srcdoc='{SPIN}'></iframe>")),
    Fault("no answer", "timeout", silent),
    Fault("trickle", "timeout", endless(b".", 0.5)),
    Fault("endless response", "too_large", endless(b"." * (1 << 20), 0)),
    Fault("memory bomb", "crashed", fixed("<script>for (const a = []; ; ) a.push(Array(1e7).fill(0.5))</script>")),
]


def plan(pages: int, faulty: int, chance: random.Random) -> list[Fault]:
    """What each page does, by its number."""
    costly = COSTLY * max(1, pages // PAGES_PER_COSTLY_SET)
    faults = [*costly, *islice(cycle(CHEAP), faulty)][:faulty]
    return chance.sample([*faults, *[SOUND] * (pages - faulty)], pages)
