// The steps that bring a page to the state in which its snapshot is taken.

import { ask, Interruption } from "./ask.js";
import { nextEvent, nextTask } from "./events.js";
import { pendingScripts, pendingStyle } from "./loading.js";
import { isFull, saysSomething } from "./prose.js";

const STYLE_MS = 4000;
const MAX_REFRESH_S = 10;
const PROMPT_REFRESH_S = 1;

let hasRefreshed = false;

export async function parsed(plan) {
  let blocker = null;
  let since = 0;
  while (document.readyState === "loading") {
    if (document.all.length > plan.maxElements) throw new Interruption("TooManyElements");
    const next =
      pendingStyle() ??
      pendingScripts().findLast((script) => !script.async && !script.defer && script.type !== "module")?.src;
    if (next !== blocker) [blocker, since] = [next, performance.now()];
    if (blocker && performance.now() - since > plan.stallMs)
      throw new Interruption("Stalled", { url: blocker, isScript: !pendingStyle() });
    await nextEvent();
  }
  await nextTask();
  // Judging the page before its stylesheets are in would compute every style twice.
  const stylesEnd = performance.now() + Math.min(plan.budgetMs, STYLE_MS);
  while (pendingStyle() && performance.now() < stylesEnd) await nextEvent();
}

// A <meta> refresh is a redirect if it is prompt, or if the page only announces it. Any other page is read as it is.
export function followRefresh() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.content ?? "";
  const [, seconds, link] = /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content) ?? [];
  const delay = Number(seconds);
  const address = delay <= MAX_REFRESH_S ? URL.parse(link, document.baseURI) : null;
  if (!address?.protocol.startsWith("http") || address.href === location.href || hasRefreshed) return;
  if (isFull() || (delay > PROMPT_REFRESH_S && saysSomething())) return;
  hasRefreshed = true;
  ask("hold", "never");
  location.replace(address);
  throw new Interruption("Moving");
}

// Brings the page to the state that a reader would find it in a moment later.
export function finishOff() {
  // An image that was not fetched gets the look of a broken one only if the process knew its address when it was parsed,
  // from an earlier page or from reading ahead. By now it knows them all, and this has each choose its look again.
  for (const image of document.images) if (!(image.alt || image.complete)) image.setAttribute("sizes", image.sizes);
  // An inline image that is not loaded shrinks to its alternative text, whatever size it declares.
  const shrunk = [...document.images].filter(
    (image) => image.alt && !image.naturalWidth && getComputedStyle(image).display === "inline",
  );
  for (const image of shrunk) image.style.display = "inline-block";
  finishAnimations();
}

// Returns whether any was still running.
export function finishAnimations() {
  const running = document
    .getAnimations()
    .filter(({ playState, playbackRate }) => playState !== "finished" && playbackRate)
    .filter(({ effect }) => Number.isFinite(effect?.getComputedTiming().endTime));
  for (const animation of running) animation.finish();
  return running.length > 0;
}
