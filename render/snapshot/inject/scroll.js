// Scrolls the window and the page's own scrollers, and reads the lists that hold only the rows in view.

import { AROUND_CONTENT } from "../selectors.js";
import { ask } from "./ask.js";
import { nextTask } from "./events.js";
import { setStyle } from "./prose.js";

const MAX_SCROLL_ROUNDS = 5;
const MAX_SCROLL_STOPS = 6;
const MAX_SCROLLERS = 4;
const MIN_SCROLLER_PX = 150;
const MIN_LIST_PX = 200;
const MIN_ROWS = 3;
const MAX_LIST_STOPS = 400;
const LIST_STEP = 0.8; // of the height in view
const REDRAW_MS = 600; // of page time: a debounced scroll handler has run by then

const isWindow = (scroller) => scroller === document.scrollingElement;
const heightInView = (scroller) => (isWindow(scroller) ? innerHeight : scroller.clientHeight);

const rowTexts = (element) => [...element.children].map((row) => row.textContent);
const hasOwnText = (element) =>
  [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

function listeningScrollers(state) {
  const found = new Set(document.querySelectorAll("body [onscroll]"));
  const take = (event) => found.add(event.composedPath()[0]);
  addEventListener("blocksift-scroller", take, true);
  ask("nameScrollers");
  removeEventListener("blocksift-scroller", take, true);
  const own = [...found].filter(
    (element) =>
      !isWindow(element) &&
      element.clientHeight >= MIN_SCROLLER_PX &&
      element.scrollHeight > element.clientHeight + MIN_SCROLLER_PX &&
      !element.closest(AROUND_CONTENT),
  );
  return [
    ...(state.scrolls && document.scrollingElement ? [document.scrollingElement] : []),
    ...own.slice(0, MAX_SCROLLERS),
  ];
}

function scrollTo(scroller, top) {
  scroller.scrollTo({ top, behavior: "instant" });
  // The browser would send this with its next frame.
  (isWindow(scroller) ? document : scroller).dispatchEvent(new Event("scroll", { bubbles: isWindow(scroller) }));
}

// Scrolls to the end, again and again while that brings more. Returns the virtual lists that it has read.
export async function scrollThrough(page) {
  const scrollers = listeningScrollers(ask());
  const lists = [];
  let grown = 0;
  let hasGrown = true;
  for (let round = 0; hasGrown && !page.hasSequel(); round++) {
    if (round === MAX_SCROLL_ROUNDS) {
      if (page.grewInContent(grown))
        page.missed("bound", `the page still grew after ${MAX_SCROLL_ROUNDS} scrolls to its end`);
      break;
    }
    // An observer that has already brought more is a sentinel at the end of a list.
    const sights = ask().sights && page.changes.grown.length > grown;
    if (!scrollers.length && !sights) break;
    const size = page.largest;
    grown = page.changes.grown.length;
    const reacting = page.act(() => sights && ask("sight"));
    for (const scroller of [...scrollers]) {
      const list = await scrollToEnd(page, scroller);
      if (list) {
        lists.push(list);
        scrollers.splice(scrollers.indexOf(scroller), 1);
      }
    }
    await page.wait(reacting);
    hasGrown = page.largest > size;
  }
  for (const scroller of scrollers) if (scroller.scrollTop) scroller.scrollTo({ top: 0, behavior: "instant" });
  return lists;
}

async function scrollToEnd(page, scroller) {
  const height = scroller.scrollHeight;
  const step = Math.max(heightInView(scroller), height / MAX_SCROLL_STOPS);
  const first = page.changes.rewritten.length;
  const reacting = page.act(() => {}, REDRAW_MS);
  for (let top = step; top < height + step; top += step) {
    scrollTo(scroller, top);
    await nextTask();
  }
  await page.wait(reacting);
  for (const element of listsAround(page.changes.rewritten.slice(first), scroller)) {
    // Only a virtual list exchanges several rows again when it is scrolled back.
    const atEnd = rowTexts(element);
    await page.wait(page.act(() => scrollTo(scroller, 0), REDRAW_MS));
    const exchanged = atEnd.filter((text, place) => text !== element.children[place]?.textContent).length;
    if (exchanged >= MIN_ROWS && !hasOwnText(element))
      return { element, scroller, rows: await readRows(page, scroller, element) };
    await page.wait(page.act(() => scrollTo(scroller, scroller.scrollHeight), REDRAW_MS));
  }
  return null;
}

// The tall elements of several rows that hold these changes, the most changed first.
function listsAround(changed, scroller) {
  const counts = new Map();
  for (const target of new Set(changed)) {
    /** @type {any} */
    let element = target instanceof Element && target.isConnected && scroller.contains(target) ? target : null;
    while (
      element &&
      element !== scroller &&
      (element.childElementCount < MIN_ROWS || element.offsetHeight < MIN_LIST_PX) &&
      !holdsPlacedRows(element)
    ) {
      element = element.parentElement;
    }
    if (element?.matches("body *") && !element.closest(AROUND_CONTENT))
      counts.set(element, (counts.get(element) ?? 0) + 1);
  }
  // Tall rows whose text was replaced in place are no lists themselves.
  const parents = Map.groupBy(counts.keys(), (element) => element.parentElement);
  const lists = [...parents].flatMap(([parent, children]) => (children.length > 1 ? [parent] : children));
  return lists.sort((a, b) => (counts.get(b) ?? Infinity) - (counts.get(a) ?? Infinity)).slice(0, 2);
}

const holdsPlacedRows = (element) =>
  element.childElementCount >= MIN_ROWS && getComputedStyle(element.lastElementChild).position === "absolute";

// Copies of all the rows, from the top. Each stop overlaps the last, and a row is known again by its text and place.
export async function readRows(page, scroller, list) {
  const rows = [];
  let previous = [];
  await page.wait(page.act(() => scrollTo(scroller, 0), REDRAW_MS));
  for (let stops = 1; ; stops++) {
    const origin = scroller.scrollTop - (isWindow(scroller) ? 0 : scroller.getBoundingClientRect().y);
    const present = [...list.children]
      .filter((row) => row.checkVisibility() && (row.textContent.trim() || row.querySelector("img")))
      .map((row) => ({ row, text: row.textContent, box: row.getBoundingClientRect() }))
      .map(({ row, text, box }) => ({ row, text, x: box.x, y: box.y + origin, height: box.height }))
      .sort((a, b) => a.y - b.y || a.x - b.x);
    const before = Map.groupBy(previous, ({ text }) => text);
    const now = Map.groupBy(present, ({ text }) => text);
    for (const { row, text, x, y, height } of present) {
      const alike = before.get(text) ?? [];
      const isKnown =
        (alike.length === 1 && now.get(text).length === 1) ||
        alike.some((old) => old.x === x && Math.abs(old.y - y) < height / 2);
      if (!isKnown) rows.push(row.cloneNode(true));
    }
    previous = present;
    const top = scroller.scrollTop;
    if (top + heightInView(scroller) >= scroller.scrollHeight - 1) break;
    if (stops === MAX_LIST_STOPS || page.isOutOfTime()) {
      page.missed("bound", `a list was read only up to its row ${rows.length}`);
      break;
    }
    await page.wait(page.act(() => scrollTo(scroller, top + LIST_STEP * heightInView(scroller)), REDRAW_MS));
    if (scroller.scrollTop === top) break;
  }
  scroller.scrollTo({ top: 0, behavior: "instant" });
  return rows;
}

// Lays all of a virtual list's rows out one under the other.
export function rebuildList({ element, scroller, rows }) {
  const inFlow = { position: "static", transform: "none", contain: "none" };
  for (const row of rows) setStyle(row, { ...inFlow, height: "auto" });
  element.replaceChildren(...rows);
  for (let at = element; at && at !== document.body; at = at.parentElement) {
    setStyle(at, { ...inFlow, height: "auto", "max-height": "none", overflow: "visible" });
    if (at === scroller) break;
  }
}
