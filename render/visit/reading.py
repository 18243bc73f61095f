"""Waits for a document to settle and takes its snapshot, in an isolated world."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress

import msgspec

from blocks.hosts import scrub
from blocks.snapshot import pack
from render.browser.cdp import CommandError, Message
from render.snapshot.scripts import MAX_ELEMENTS, WORLD, reader_script, walk_function
from render.status import TOO_LARGE
from render.target import MAX_PAGE_BYTES, PageError

MAX_FOREIGN_FRAMES = 20
MAX_SETTLE_S = 15
SETTLE_SHARE = 0.7  # of the time that is left, so that the snapshot still fits in
_IS_WANTED = "function () { return this.foreignSnapshot === null; }"

Send = Callable[..., Awaitable[Message]]


class Plan(msgspec.Struct, frozen=True, rename="camel"):
    """What `settle.js` is told."""

    scripts: bool = False  # the page's run, so there is something to wait for
    live: bool = False
    images: bool = False  # they are loaded, and waited for
    budget_ms: float = 0  # for late content
    stall_ms: float = 0  # for one script or stylesheet that holds up the parser
    hasty: bool = False  # another site's script gets less time than that
    needs_full: bool = False
    doubts_charset: bool = False
    max_elements: int = MAX_ELEMENTS
    max_bytes: int = MAX_PAGE_BYTES


async def read(send: Send, frame_id: str, plan: Plan | None, url: str | None = None) -> str:
    """The snapshot's JSON, or a word from `settle.js` to act on. Without a plan the page is read untouched.

    Raises CommandError if the document goes away meanwhile.
    """
    if plan and plan.scripts:
        # A tab's scripts for new documents run only once something has entered the page's own world.
        await send("Runtime.evaluate", expression="0")
    world = await _world(send, frame_id)
    call = f"reader.read({msgspec.json.encode(plan).decode()}, {json.dumps(url)})"
    result = await _evaluate(send, world, f'Object.hasOwn(globalThis, "reader") ? {call} : "missing"')
    if result == "missing":
        result = await _evaluate(send, world, f"{reader_script()}\n{call}")
    if result == "frames":
        await _read_foreign_frames(send, frame_id, world)
        result = await _evaluate(send, world, f"reader.walk({json.dumps(url)})")
    word, _, detail = result[:200].partition(" ")
    if word == "too_large":
        raise PageError("too_large", f"the page is over the limit of {MAX_ELEMENTS:,} elements")
    if word == "too_heavy":
        raise PageError("too_large", TOO_LARGE)
    if word == "not_html":
        raise PageError("not_html", f"the response is {detail}")
    return result


class Reading(msgspec.Struct, frozen=True):
    snapshot: str  # as JSON
    incomplete: str | None = None


async def read_saved(send: Send, frame_id: str, url: str, *, scripts: bool, timeout_s: float) -> Reading:
    """Reads a page that has no network, and so can move nowhere. `url` stands in for its location."""
    budget_ms = 1000 * min(MAX_SETTLE_S, timeout_s * SETTLE_SHARE)
    plan = Plan(scripts=scripts, budget_ms=budget_ms, stall_ms=1000 * timeout_s)
    while True:
        with suppress(CommandError):
            result = await read(send, frame_id, plan, url)
            if is_snapshot(result):
                return Reading(result)
        await asyncio.sleep(0.05)  # the page tried to leave, and is being stopped


async def leave_open(send: Send) -> None:
    """Opens again what the snapshot opened, so that a picture has the same layout."""
    frame_id = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    await _evaluate(send, await _world(send, frame_id), f"void ({walk_function()})(null, true)")


def is_snapshot(result: str) -> bool:
    return result.startswith("{")


def packed(snapshot: str) -> tuple[bytes, ...]:
    return (pack(scrub(snapshot)),)


async def _world(send: Send, frame_id: str) -> int:
    world: int = (await send("Page.createIsolatedWorld", frameId=frame_id, worldName=WORLD))["executionContextId"]
    return world


async def _evaluate(send: Send, world: int, source: str) -> str:
    reply = await send("Runtime.evaluate", expression=source, contextId=world, awaitPromise=True, returnByValue=True)
    if details := reply.get("exceptionDetails"):
        cause = details.get("exception", {}).get("description", details["text"]).partition("\n")[0]
        raise PageError("crashed", f"the page could not be read: {cause}")
    return str(reply["result"].get("value"))


async def _read_foreign_frames(send: Send, frame_id: str, world: int) -> None:
    """Walks each content frame of another origin from inside, and leaves the result on its element for the walker."""
    frames = _descendants((await send("Page.getFrameTree"))["frameTree"])
    children = [frame for frame in frames if frame["parentId"] == frame_id and "unreachableUrl" not in frame]
    for frame in children[:MAX_FOREIGN_FRAMES]:
        with suppress(CommandError, PageError):  # a frame that fails costs only itself
            owner = await send("DOM.getFrameOwner", frameId=frame["id"])
            element = await send("DOM.resolveNode", backendNodeId=owner["backendNodeId"], executionContextId=world)
            on_element = {"objectId": element["object"]["objectId"], "returnByValue": True}
            wanted = await send("Runtime.callFunctionOn", functionDeclaration=_IS_WANTED, **on_element)
            if wanted["result"].get("value"):
                inner = await read(send, frame["id"], None)
                if is_snapshot(inner):
                    attach = f"function () {{ this.foreignSnapshot = JSON.parse({json.dumps(inner)}); }}"
                    await send("Runtime.callFunctionOn", functionDeclaration=attach, **on_element)


def _descendants(tree: Message) -> Iterator[Message]:
    for child in tree.get("childFrames", []):
        yield child["frame"]
        yield from _descendants(child)
