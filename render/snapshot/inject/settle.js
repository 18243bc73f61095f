// Waits, in our isolated world, until the page's content has settled. A page that shows real text is "full" and
// gets little patience; one that shows only its frame gets much. Timers cost no waiting: `hooks.js` hurries them.

const POLL_MS = 20;
const FULL_LENGTH = 400;  // characters of prose, a Chinese one counting as three
const MIN_PROSE_RUN = 25;
const MIN_GROWTH = 20;
const MAX_HURRIED = 300;
const MAX_SCROLL_ROUNDS = 4;
const MAX_SCROLL_STOPS = 6;
const CONTENT_FRAME_PX = [400, 120];
const MAX_REFRESH_S = 10;
// How long after the text last grew each thing is still waited for. `timers` is in the page's hurried time.
const PATIENCE_MS = {
  full: { timers: 3000, ownRequest: 3000, foreignRequest: 1000, ownScript: 2000, foreignScript: 0, frame: 1500, stir: 0 },
  thin: { timers: 10000, ownRequest: 10000, foreignRequest: 10000, ownScript: 10000, foreignScript: 6000, frame: 6000, stir: 1500 },
};
const STYLE_MS = 4000;
const IMAGES_MS = 5000;
const FOREIGN_BLOCKER_MS = 3000;
const [ASK, HOLD] = [0, -1];
const CHROME = "nav, header, footer, aside, a, script, style, noscript, template, dialog, select, svg";
const SHELLS = "main, [role=main], article, #app, #root, #__next, #__nuxt, #content, [aria-busy=true]";
const RUNNABLE = /^(|module|.*(java|ecma)script)$/i;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const nextTask = () => scheduler.postTask(() => {});
const hasEnded = (thing) => globalThis.ended?.has(thing) ?? true;

function ask(command) {
  let answer = "[0,0,0]";
  performance.addEventListener("blocksift-answer", (event) => { answer = event.detail; }, { once: true });
  performance.dispatchEvent(new CustomEvent("blocksift-ask", { detail: command }));
  const [now, own, foreign, ran, stirring, leaving, scrolls] = JSON.parse(answer);
  return { now, own, foreign, ran, stirring, leaving, scrolls };
}

function isOwn(url) {
  const site = (address) => (/[a-z]$/.test(address.hostname) ? address.hostname.split(".").slice(-2).join() : address.host);
  const address = URL.parse(url);
  return !address?.host || site(address) === site(location);
}

function isFull() {
  if (!document.body) return false;
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  let length = 0;
  while (length < FULL_LENGTH && texts.nextNode()) {
    const text = texts.currentNode.data.trim();
    const run = text.length + 2 * (text.match(/[\u2e80-\ud7ff]/g)?.length ?? 0);
    const parent = texts.currentNode.parentElement;
    if (run >= MIN_PROSE_RUN && !parent.closest(CHROME) && parent.checkVisibility()) length += run;
  }
  const shell = document.querySelector(SHELLS);
  return length >= FULL_LENGTH && !(shell && shell.textContent.trim().length < MIN_PROSE_RUN && !shell.querySelector("img"));
}

function pendingScripts() {
  const loading = document.readyState !== "complete";
  return [...document.scripts].filter((script) =>
    script.src && (loading || script.async) && !hasEnded(script) && !script.noModule && RUNNABLE.test(script.type));
}

function pendingStyle() {
  if (document.readyState === "complete") return null;
  for (const link of document.querySelectorAll("link[rel=stylesheet i][href]:not([disabled], [media=print], [href=''])")) {
    if (!hasEnded(link)) return link.href;
  }
  for (const style of document.querySelectorAll("style")) {
    const rule = style.sheet?.cssRules[0];
    if (rule instanceof CSSImportRule && !rule.styleSheet && !hasEnded(style)) return URL.parse(rule.href, document.baseURI)?.href;
  }
  return null;
}

// Frames large enough to hold content. Players ask for the full screen, and hold none.
function contentFrames(root = document) {
  return [...root.querySelectorAll("frame, iframe:not([allowfullscreen], [allow*=fullscreen])")].filter((frame) =>
    frame.localName === "frame" || (frame.offsetWidth >= CONTENT_FRAME_PX[0] && frame.offsetHeight >= CONTENT_FRAME_PX[1]));
}

function isFrameLoading(frame) {
  const inner = frame.contentDocument;
  if (!inner) return !hasEnded(frame);
  return inner.readyState !== "complete" || (inner.URL === "about:blank" && /^http/.test(frame.src) && !hasEnded(frame));
}

// Resolves with null once the document is parsed, or with the verdict that ends the wait.
async function parsed(plan) {
  let blocker = null, since = 0;
  while (document.readyState === "loading") {
    if (document.all.length > plan.maxElements) return "too_large";
    const next = pendingStyle() ?? pendingScripts().findLast((script) => !script.async && !script.defer && script.type !== "module")?.src;
    if (next !== blocker) [blocker, since] = [next, performance.now()];
    const hasty = plan.hasty && blocker && !isOwn(blocker) && !pendingStyle();
    if (blocker && performance.now() - since > (hasty ? FOREIGN_BLOCKER_MS : plan.stallMs)) return `${hasty ? "slow" : "stalled"} ${blocker}`;
    await new Promise((resolve) => {
      document.addEventListener("readystatechange", resolve, { once: true });
      setTimeout(resolve, 5 * POLL_MS);
    });
  }
  await nextTask();
  return null;
}

function isAwaiting(state, patience, quietMs) {
  const within = (kind) => quietMs < patience[kind];
  // Deferred scripts hold back DOMContentLoaded, and with it the page's own start.
  const scriptKind = (script) => (isOwn(script.src) ? (script.async ? "ownScript" : "ownRequest") : script.async ? "foreignScript" : "foreignRequest");
  return (state.own && within("ownRequest")) || (state.foreign && within("foreignRequest"))
    || pendingScripts().some((script) => within(scriptKind(script)))
    || (within("frame") && window.length > 0 && contentFrames().some(isFrameLoading));
}

const isAwaitingImages = () => document.fonts.status === "loading" || [...document.images].some((image) => !image.complete);

async function scrollThrough() {
  const height = document.scrollingElement?.scrollHeight ?? 0;
  const step = Math.max(innerHeight, height / MAX_SCROLL_STOPS);
  for (let top = step; top < height + step; top += step) await scrollWindow(top);
}

async function scrollWindow(top) {
  scrollTo({ top, behavior: "instant" });
  // The browser would send this with its next frame.
  document.dispatchEvent(new Event("scroll", { bubbles: true }));
  await nextTask();
}

function followRefresh() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.content ?? "";
  const [, delay, link] = /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content) ?? [];
  const address = delay <= MAX_REFRESH_S ? URL.parse(link, document.baseURI) : null;
  if (!address?.protocol.startsWith("http") || address.href === location.href || globalThis.refreshed) return false;
  globalThis.refreshed = true;
  location.replace(address);
  return true;
}

async function quiet(plan) {
  const end = performance.now() + plan.budgetMs;
  const size = () => (document.body?.textContent.length ?? 0) + window.length * MIN_GROWTH;
  // Judging the page before its stylesheets are in would compute every style twice.
  const stylesEnd = Math.min(end, performance.now() + STYLE_MS);
  while (pendingStyle() && performance.now() < stylesEnd) await sleep(POLL_MS);
  let changed = false, largest = size(), full = isFull();
  let grewAt = performance.now(), grewAtPageTime = ask(ASK).now;
  let hurried = 0, scrollRounds = 0, scrolledAtSize = -1, announced = false;
  const observer = new MutationObserver(() => { changed = true; });
  observer.observe(document, { childList: true, characterData: true, subtree: true });
  try {
    while (performance.now() < end) {
      const state = ask(full ? HOLD : ASK);
      if (state.leaving) return "moving";
      if (changed) {
        changed = false;
        if (document.all.length > plan.maxElements) return "too_large";
        const current = size();
        if (current >= largest + MIN_GROWTH) [largest, grewAt, grewAtPageTime] = [current, performance.now(), state.now];
        full = isFull();
      }
      const patience = PATIENCE_MS[full ? "full" : "thin"], quietMs = performance.now() - grewAt;
      if (isAwaiting(state, patience, quietMs) || (plan.images && quietMs < IMAGES_MS && isAwaitingImages())) {
        await sleep(POLL_MS);
        continue;
      }
      if (!announced && document.readyState !== "complete") {
        // What still loads is not worth waiting for, but the page's own start may hang on these events.
        announced = true;
        await sleep(POLL_MS);
        if (!hasEnded(document)) document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
        if (document.readyState !== "complete") dispatchEvent(new Event("load"));
        continue;
      }
      const step = hurried < MAX_HURRIED ? ask(grewAtPageTime + patience.timers) : state;
      if (step.leaving) return "moving";
      if (step.ran) {
        hurried++;
        await nextTask();
      } else if (state.scrolls && scrolledAtSize < largest && scrollRounds++ < MAX_SCROLL_ROUNDS) {
        scrolledAtSize = largest;
        await scrollThrough();
        grewAtPageTime = Math.max(grewAtPageTime, ask(ASK).now - patience.timers + 1000);
      } else if (quietMs < patience.stir && (state.stirring || document.querySelector("script[type=module]"))) {
        await sleep(POLL_MS);
      } else {
        await nextTask();
        if (!changed && !isAwaiting(ask(ASK), patience, quietMs)) break;
        if (quietMs > patience.stir && size() < largest + MIN_GROWTH && !ask(ASK).own) break;
      }
    }
    return null;
  } finally {
    observer.disconnect();
    if (scrollRounds) await scrollWindow(0);
  }
}

// Whether the bytes are UTF-8 beyond plain ASCII although the page was read as something else.
async function isMisread() {
  if (document.characterSet.startsWith("UTF-") || !/[^\0-\x7f\xa0]/.test(document.documentElement.textContent)) return false;
  try {
    const bytes = await (await fetch(location.href, { cache: "force-cache", signal: AbortSignal.timeout(5000) })).arrayBuffer();
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).length < bytes.byteLength;
  } catch {
    return false;
  }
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

// Resolves with null when the snapshot can be taken, or with a word for `render.visit.reading` to act on.
async function settle(plan) {
  if (!/^(text\/html|application\/xhtml\+xml)$/.test(document.contentType)) return `not_html ${document.contentType}`;
  const verdict = plan.scripts ? await parsed(plan) : null;
  if (verdict) return verdict;
  if (document.all.length > plan.maxElements) return "too_large";
  if (performance.getEntriesByType("navigation")[0]?.decodedBodySize > plan.maxBytes) return "too_heavy";
  if (plan.live && plan.doubtsCharset && (await isMisread())) return "misread";
  const late = plan.scripts ? await quiet(plan) : null;
  if (late) return late;
  if (plan.live && document.querySelector("meta[http-equiv=refresh i]") && !isFull() && followRefresh()) return "moving";
  if (plan.needsFull && !isFull()) return "thin";
  if (!plan.scripts) standInForFrames();
  finishOff();
  return null;
}

// Marks the content frames that only a walk from inside can read.
function noteForeignFrames() {
  const foreign = window.length ? contentFrames().filter((frame) => !frame.contentDocument) : [];
  for (const frame of foreign) frame.foreignSnapshot = null;
  return foreign.length ? "frames" : null;
}
