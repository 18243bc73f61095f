// Defines `reader` in our isolated world. Each result is one of the types in `render.visit.results`.

import { treesOf } from "./dom.js";
import { Interruption } from "./inject/ask.js";
import { standInForFrames } from "./inject/frames.js";
import { readLinks } from "./inject/links.js";
import { foreignFrames } from "./inject/loading.js";
import { isFull } from "./inject/prose.js";
import { readRows, scrollThrough } from "./inject/scroll.js";
import { readAddedTexts } from "./inject/served.js";
import { finishOff, followRefresh, parsed } from "./inject/settle.js";
import { hasClosedRoots } from "./inject/shadows.js";
import { placeStreamedSegments } from "./inject/streamed.js";
import { LivePage } from "./inject/wait.js";
import { watched } from "./inject/watched.js";
import { unopenedWithin, unopenedWithoutScripts } from "./press/unopened.js";
import { takeSnapshot } from "./walk/snapshot.js";

let page = null;
let lists = [];

// Waits for the page's content. It is called again for as long as the browser reports new `scripts` in flight.
async function settle(plan, scripts) {
  if (!page) {
    if (!/^(text\/html|application\/xhtml\+xml)$/.test(document.contentType))
      throw new Interruption("NotHtml", { mediaType: document.contentType });
    if (!plan.listsAddedTexts) watched.ignoreServed?.();
    if (plan.scripts) await parsed(plan);
    if (document.all.length > plan.maxElements) throw new Interruption("TooManyElements");
    if (performance.getEntriesByType("navigation")[0]?.decodedBodySize > plan.maxBytes)
      throw new Interruption("TooManyBytes");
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
  if (!plan.loggedIn) return press();
  await page.awaitSelectors(false);
  if (page.presser.next()) throw new Interruption("AboutToPress");
}

async function press() {
  await page.awaitSelectors(true);
  if (await page.presser.pressAll())
    for (const list of lists) list.rows = await readRows(page, list.scroller, list.element);
}

function take(plan, url) {
  const gaps = [];
  if (plan) {
    if (!plan.scripts) {
      gaps.push(...placeStreamedSegments(), ...unopenedWithoutScripts());
      standInForFrames();
    }
    finishOff();
    page?.finish(lists);
  }
  if (page) gaps.push(...page.givenUp, ...page.gaps);
  [page, lists] = [null, []];
  const closedRoots = Boolean(plan?.live) && hasClosedRoots(); // a saved page's are opened in its markup
  if (closedRoots || foreignFrames().length) return { type: "HasSealedParts", closedRoots, gaps };
  return snapshot(plan, url, gaps);
}

function snapshot(plan, url, gaps = []) {
  const json = takeSnapshot(url);
  if (json === null) return { type: "TooManyElements" };
  const trees = [...treesOf(document)];
  const addedTexts = plan?.listsAddedTexts ? readAddedTexts(trees) : null;
  return { type: "Taken", json, gaps: [...gaps, ...unopenedWithin(trees)], links: readLinks(trees, url), addedTexts };
}

async function resultOf(work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
    if (!["Moving", "AboutToPress"].includes(error.result.type)) page = null;
    return error.result;
  }
}

globalThis.reader = {
  // Without a plan the page is read untouched. One with scripts may have some in flight that only the browser knows of.
  read: (plan, url, scripts) =>
    resultOf(async () => {
      if (plan) await settle(plan, scripts);
      return page && document.scripts.length ? { type: "Settled" } : take(plan, url);
    }),
  press: () => resultOf(() => press().then(() => ({ type: "Settled" }))),
  take: (plan, url) => resultOf(() => take(plan, url)),
  snapshot,
  foreignFrames,
  // A refresh inside <noscript> leads to a plea to turn scripts on.
  mayRefresh: () => !isFull() && !document.querySelector("meta[http-equiv=refresh i]")?.closest("noscript"),
  leaveOpen: () => void takeSnapshot(null, true),
};
