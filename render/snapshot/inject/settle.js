// Brings a page to the state in which its snapshot is taken. Each result is one of the types in `render.visit.results`.

const STYLE_MS = 4000;
const MAX_REFRESH_S = 10;
const PROMPT_REFRESH_S = 1;

let page = null, lists = [];

async function parsed(plan) {
  let blocker = null, since = 0;
  while (document.readyState === "loading") {
    if (document.all.length > plan.maxElements) throw new Interruption("TooManyElements");
    const next = pendingStyle() ?? pendingScripts().findLast((script) => !script.async && !script.defer && script.type !== "module")?.src;
    if (next !== blocker) [blocker, since] = [next, performance.now()];
    if (blocker && performance.now() - since > plan.stallMs) throw new Interruption("Stalled", { url: blocker, isScript: !pendingStyle() });
    await nextEvent();
  }
  await nextTask();
  // Judging the page before its stylesheets are in would compute every style twice.
  const stylesEnd = performance.now() + Math.min(plan.budgetMs, STYLE_MS);
  while (pendingStyle() && performance.now() < stylesEnd) await nextEvent();
}

// A <meta> refresh is a redirect if it is prompt, or if the page only announces it. Any other page is the reader's to read.
function followRefresh() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.content ?? "";
  const [, delay, link] = /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content) ?? [];
  const address = delay <= MAX_REFRESH_S ? URL.parse(link, document.baseURI) : null;
  if (!address?.protocol.startsWith("http") || address.href === location.href || globalThis.refreshed) return;
  if (isFull() || (delay > PROMPT_REFRESH_S && saysSomething())) return;
  globalThis.refreshed = true;
  ask("hold", "never");
  location.replace(address);
  throw new Interruption("Moving");
}

// Brings the page to the state that a reader would find it in a moment later.
function finishOff() {
  // An inline image that is not loaded shrinks to its alternative text, whatever size it declares.
  const shrunk = [...document.images].filter((image) => image.alt && !image.naturalWidth && getComputedStyle(image).display === "inline");
  for (const image of shrunk) image.style.display = "inline-block";
  for (const animation of document.getAnimations()) {
    if (animation.playbackRate && Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
  }
}

// Waits for the page's content. It is called again for as long as the browser reports new `scripts` in flight.
async function settle(plan, scripts) {
  if (!page) {
    if (!/^(text\/html|application\/xhtml\+xml)$/.test(document.contentType)) throw new Interruption("NotHtml", { mediaType: document.contentType });
    if (plan.scripts) await parsed(plan);
    if (document.all.length > plan.maxElements) throw new Interruption("TooManyElements");
    if (performance.getEntriesByType("navigation")[0]?.decodedBodySize > plan.maxBytes) throw new Interruption("TooManyBytes");
    if (plan.live) followRefresh();
    if (!plan.scripts) return;
    page = new LivePage(plan);
  }
  await page.arrive();
  const size = page.largest;
  page.scripts = scripts;
  await page.wait();
  if (scripts.length && page.largest === size) return;
  if (plan.live) followRefresh();
  if (!lists.length) lists = await scrollThrough(page);
  if (await pressMore(page)) for (const list of lists) list.rows = await readRows(page, list.scroller, list.element);
}

function take(plan, url) {
  if (plan) {
    if (!plan.scripts) standInForFrames();
    finishOff();
    page?.finish(lists);
  }
  const gaps = page ? [...page.givenUp, ...page.gaps] : [];
  [page, lists] = [null, []];
  return foreignFrames().length ? { type: "HasForeignFrames", gaps } : snapshot(plan, url, gaps);
}

function snapshot(plan, url, gaps) {
  const json = walk(url);
  if (json === "too_large") return { type: "TooManyElements" };
  const addedTexts = plan?.listsAddedTexts ? readAddedTexts() : null;
  return { type: "Taken", json, gaps, links: readLinks(url), addedTexts, unloadedFrames: unloadedFrames(url) };
}

async function resultOf(work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
    page = error.result.type === "Moving" ? page : null;
    return error.result;
  }
}

const reader = {
  // Without a plan the page is read untouched. One with scripts may have some in flight that only the browser knows of.
  read: (plan, url, scripts) => resultOf(async () => {
    if (plan) await settle(plan, scripts);
    return page && document.scripts.length ? { type: "Settled" } : take(plan, url);
  }),
  take: (plan, url) => resultOf(() => take(plan, url)),
  snapshot,
  foreignFrames,
};
