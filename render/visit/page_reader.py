"""Waits for a document to settle and takes its snapshot, in an isolated world."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec

from blocks.hosts.tokens import scrub, scrub_snapshot
from blocks.incomplete import joined, reason
from blocks.links.link import Link, pack_links
from blocks.snapshot import pack
from render.browser.cdp import CommandError, Message
from render.browser.write_guard import WriteGuard
from render.options import NO_STEPS, Steps
from render.snapshot.scripts import MAX_ELEMENTS, WORLD, reader_script
from render.status import TOO_LARGE
from render.target import MAX_PAGE_BYTES, PageError
from render.visit import results
from render.visit.results import Gap, Moving, Stalled

MAX_FOREIGN_FRAMES = 20
MAX_SETTLE_S = 15
SETTLE_SHARE = 0.7  # of the time that is left, so that the snapshot still fits in
_UNREAD_FRAME = Gap("part", "a frame could not be read")

Send = Callable[..., Awaitable[Message]]
Attach = Callable[[str], Awaitable[Send]]  # to a frame that has a process of its own, by its id


class Plan(msgspec.Struct, frozen=True, rename="camel"):
    """What `reader.js` is told."""

    scripts: bool = False  # the page's run, so there is something to wait for
    live: bool = False
    logged_in: bool = False  # then nothing is pressed until the tab's `WriteGuard` is engaged
    images: bool = False  # they are loaded, and waited for
    budget_ms: float = 0  # for late content
    stall_ms: float = 0  # for one script or stylesheet that holds up the parser
    lists_added_texts: bool = False
    click: tuple[str, ...] = ()  # the user's selectors
    wait_for: tuple[str, ...] = ()
    max_elements: int = MAX_ELEMENTS
    max_bytes: int = MAX_PAGE_BYTES


class PageContent(msgspec.Struct, frozen=True):
    snapshot: str  # as JSON
    incomplete: str | None = None
    links: str = "[]"  # as JSON
    added_texts: tuple[str, ...] | None = None  # see `Validators`; None if they are not known


def budget_ms(left_s: float, steps: Steps) -> float:
    """A user who says what to press or wait for also says for how long, by the timeout."""
    return 1000 * min(MAX_SETTLE_S if steps == NO_STEPS else left_s, round(left_s * SETTLE_SHARE, 1))


async def read(
    send: Send,
    frame_id: str,
    plan: Plan | None,
    url: str | None = None,
    attach: Attach | None = None,
    guard: WriteGuard | None = None,
) -> PageContent | Moving | Stalled:
    """Without a plan the page is read untouched. Raises CommandError if the document goes away meanwhile."""
    if plan and plan.scripts:
        # A tab's scripts for new documents run only once something has entered the page's own world.
        _, world_id = await asyncio.gather(send("Runtime.evaluate", expression="0"), _world_id(send, frame_id))
    else:
        world_id = await _world_id(send, frame_id)
    world = _World(send, world_id)
    scripts: list[str] = []
    result = await world.call("read", plan, url, scripts)
    while isinstance(result, results.Settled | results.AboutToPress):
        if guard and isinstance(result, results.AboutToPress):
            guard.engage()
            result = await world.call("press")
            continue
        unseen = [script for script in await _scripts_in_flight(send) if script not in scripts]
        scripts += unseen
        result = await (world.call("read", plan, url, scripts) if unseen else world.call("take", plan, url))
    if isinstance(result, results.HasSealedParts):
        gaps = result.gaps + (await _open_closed_roots(world) if result.closed_roots else [])
        gaps += await _read_foreign_frames(world, attach)
        result = await world.call("snapshot", plan, url, gaps)
    match result:
        case results.Taken(snapshot, gaps, links, added_texts):
            if not (guard and guard.has_held_back):  # the page cannot tell a press that was refused from an idle one
                gaps = [gap for gap in gaps if gap.cause != "login"]
            incomplete = joined(*(reason(gap.cause, gap.detail) for gap in gaps))
            return PageContent(snapshot, incomplete, links, added_texts)
        case Moving() | Stalled():
            return result
        case results.NotHtml(media_type):
            raise PageError("not_html", f"the response is {media_type}")
        case results.TooManyBytes():
            raise PageError("too_large", TOO_LARGE)
    raise PageError("too_large", f"the page is over the limit of {MAX_ELEMENTS:,} elements")


async def read_untouched(
    send: Send, frame_id: str, url: str | None = None, attach: Attach | None = None
) -> PageContent:
    result = await read(send, frame_id, None, url, attach)
    assert isinstance(result, PageContent)  # only a plan has the page waited for
    return result


async def read_saved(send: Send, frame_id: str, url: str, plan: Plan) -> PageContent:
    """Reads a page that has no network, and so can move nowhere. `url` stands in for its location."""
    while True:
        with suppress(CommandError):
            if isinstance(result := await read(send, frame_id, plan, url), PageContent):
                return result
        await asyncio.sleep(0.05)  # the page tried to leave, and is being stopped


async def leave_open(send: Send) -> None:
    """Opens again what the snapshot opened, so that a picture has the same layout."""
    frame_id = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    await _World(send, await _world_id(send, frame_id)).evaluate(f"{reader_script()}\nreader.leaveOpen()")


async def read_markup(send: Send, frame_id: str) -> str:
    """The document as HTML, without what its frames and shadow roots hold."""
    world = _World(send, await _world_id(send, frame_id))
    bounded = f"(html => html.length > {MAX_PAGE_BYTES} ? null : html.toWellFormed())"
    markup: str | None = (await world.evaluate(f"{bounded}(document.documentElement.outerHTML)"))["value"]
    if markup is None:
        raise PageError("too_large", TOO_LARGE)
    return markup


async def may_refresh(send: Send, frame_id: str) -> bool:
    """Whether the page's refresh is a redirect. A page that shows text of its own is read instead."""
    world = _World(send, await _world_id(send, frame_id))
    source = f'if (!Object.hasOwn(globalThis, "reader")) {reader_script()}\nreader.mayRefresh()'
    return bool((await world.evaluate(source))["value"])


def packed(snapshot: str) -> tuple[bytes, ...]:
    return (pack(scrub_snapshot(snapshot)),)


def packed_links(links: str) -> bytes:
    found = msgspec.json.decode(links, type=list[Link])
    return pack_links(_scrubbed(link) if "=" in link.target else link for link in found)


def _scrubbed(link: Link) -> Link:
    return msgspec.structs.replace(link, target=scrub(link.target), text=scrub(link.text))


async def _world_id(send: Send, frame_id: str) -> int:
    world: int = (await send("Page.createIsolatedWorld", frameId=frame_id, worldName=WORLD))["executionContextId"]
    return world


class _World(msgspec.Struct, frozen=True):
    send: Send
    id: int

    async def evaluate(self, source: str, by_value: bool = True) -> Message:
        reply = await self.send(
            "Runtime.evaluate", expression=source, contextId=self.id, awaitPromise=True, returnByValue=by_value
        )
        if details := reply.get("exceptionDetails"):
            cause = details.get("exception", {}).get("description", details["text"]).partition("\n")[0]
            raise PageError("crashed", f"the page could not be read: {cause}")
        value: Message = reply["result"]
        return value

    async def call(self, function: str, *arguments: object) -> results.Result:
        """Calls a function of `reader`, which is sent along if this document does not have it yet."""
        call = f"reader.{function}(...{msgspec.json.encode(arguments).decode()})"
        answer = (await self.evaluate(f'Object.hasOwn(globalThis, "reader") ? {call} : null'))["value"]
        if not answer:
            # V8 keeps compiled code by its source, so the reader is sent apart from the call, whose arguments vary.
            await self.evaluate(reader_script())
            answer = (await self.evaluate(call))["value"]
        result: results.Result = msgspec.convert(answer, results.Result)
        return result


async def _scripts_in_flight(send: Send) -> list[str]:
    """A page cannot list these: nothing in it shows a pending `import()`. An empty script is among them."""
    resources = (await send("Page.getResourceTree"))["frameTree"]["resources"]
    return [
        each["url"]
        for each in resources
        if each["type"] == "Script"
        and each["url"].startswith("http")
        and not (each.get("contentSize") or each.get("failed") or each.get("canceled"))
    ]


async def _open_closed_roots(world: _World) -> list[Gap]:
    """Gives each host its `shadowRoot`, in our world alone."""
    opening = 'function () { Object.defineProperty(this.host, "shadowRoot", { value: this }); }'
    try:
        document = (await world.evaluate("document", by_value=False))["objectId"]
        nodes = [(await world.send("DOM.describeNode", objectId=document, depth=-1, pierce=True))["node"]]
        while nodes:
            node = nodes.pop()
            nodes += [*node.get("children", ()), *node.get("shadowRoots", ())]
            if node.get("shadowRootType") == "closed":
                root = await world.send(
                    "DOM.resolveNode", backendNodeId=node["backendNodeId"], executionContextId=world.id
                )
                await world.send(
                    "Runtime.callFunctionOn", functionDeclaration=opening, objectId=root["object"]["objectId"]
                )
    except CommandError:
        return [Gap("unopened", "a closed shadow root could not be read")]
    return []


async def _read_foreign_frames(world: _World, attach: Attach | None) -> list[Gap]:
    """Walks each content frame of another origin from inside, and leaves the result on its element for the walk."""
    count = (await world.evaluate("(globalThis.framesToRead = reader.foreignFrames()).length"))["value"]
    for place in range(min(count, MAX_FOREIGN_FRAMES)):
        frame = f"framesToRead[{place}]"
        try:
            snapshot, gap = await _read_frame(world, frame, attach)
        except (CommandError, PageError, KeyError):  # a frame that fails costs only itself
            snapshot, gap = None, _UNREAD_FRAME
        left = f"{{ foreignSnapshot: JSON.parse({json.dumps(snapshot)}), gap: {msgspec.json.encode(gap).decode()} }}"
        await world.evaluate(f"void Object.assign({frame}, {left})")
    return [Gap("bound", f"only {MAX_FOREIGN_FRAMES} of {count} frames were read")] * (count > MAX_FOREIGN_FRAMES)


async def _read_frame(world: _World, frame: str, attach: Attach | None) -> tuple[str | None, Gap | None]:
    """The snapshot of the frame that an expression names, and the page's gap if that frame stands in its content."""
    element = (await world.evaluate(frame, by_value=False))["objectId"]
    node = (await world.send("DOM.describeNode", objectId=element))["node"]
    send = await attach(node["frameId"]) if attach and "contentDocument" not in node else world.send
    inside = _World(send, await _world_id(send, node["frameId"]))
    if (await inside.evaluate("location.protocol"))["value"] == "chrome-error:":
        # As with any request, only a failure of a live page's own host counts. Most others are blocked trackers.
        is_own = attach and (await world.evaluate(f"URL.parse({frame}.src)?.host === location.host"))["value"]
        return None, _UNREAD_FRAME if is_own else None
    inner = await read_untouched(send, node["frameId"], attach=attach)
    return inner.snapshot, Gap("unopened", "a frame has text that was not opened") if inner.incomplete else None
