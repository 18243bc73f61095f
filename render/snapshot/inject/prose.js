// How much a page says, and where.

import { COPYRIGHT, LOADING, PASSING_ON, REQUIREMENT } from "blocksift:phrases";
import { isVisible, textNodes } from "../dom.js";
import { reaches, weigh } from "../length.js";
import { AROUND_CONTENT } from "../selectors.js";

export const FULL_LENGTH = 400; // characters of prose, a Chinese one counting as three
const MIN_RUN_LENGTH = 25;
const MIN_NOTICE_LENGTH = 25;
const MAX_PLACEHOLDER_LENGTH = 250;
export const CONTAINER_LENGTH = 200;
const CONTENT_SHARE = 0.3;
const NOT_PROSE = `${AROUND_CONTENT}, header, a, script, style, noscript, template, select, svg`;
const SHELLS = "main, [role=main], article, #app, #root, #__next, #__nuxt, #content, [aria-busy=true]";
const PLACEHOLDER = new RegExp(`${LOADING}|${PASSING_ON}|${REQUIREMENT}|${COPYRIGHT}`, "iu");

export const isShown = (element) => {
  while (element && !element.checkVisibility() && getComputedStyle(element).display === "contents")
    element = element.parentElement;
  return Boolean(element) && isVisible(element);
};

// The runs of prose on show: text nodes of some length, outside the page's menus and links.
export function* proseRuns(root = document.body, shown = isShown) {
  for (const node of root ? textNodes(root) : []) {
    if (!reaches(node.data.trim(), MIN_RUN_LENGTH)) continue;
    if (node.parentElement && !node.parentElement.closest(NOT_PROSE) && shown(node.parentElement)) yield node;
  }
}

// Whether the page shows real text, and not only the frame that its scripts will fill.
export function isFull() {
  let length = 0;
  for (const run of proseRuns(document.body, (element) => element.checkVisibility())) {
    length += weigh(run.data.trim());
    if (length >= FULL_LENGTH) break;
  }
  const shell = document.querySelector(SHELLS);
  return (
    length >= FULL_LENGTH && !(shell && shell.textContent.trim().length < MIN_RUN_LENGTH && !shell.querySelector("img"))
  );
}

// The length of a text less its sentences that only ask the reader to wait, or announce a redirect.
export function ownLength(text) {
  if (text.length > MAX_PLACEHOLDER_LENGTH) return weigh(text);
  return weigh(
    text
      .trim()
      .split(/(?<=[.!?] |[。！？，])/)
      .filter((sentence) => !PLACEHOLDER.test(sentence))
      .join(""),
  );
}

// Whether even a short page, such as a notice, has something to say before it sends the reader elsewhere.
export const saysSomething = () => proseRuns().some((run) => ownLength(run.data) >= MIN_NOTICE_LENGTH);

// Whether an element is part of the main text, and not of a box or a feed beside it. `runs` are the page's on arrival.
export function isInContent(element, runs) {
  if (!element.isConnected || element.closest(AROUND_CONTENT)) return false;
  if (element.closest("article")?.querySelector("h1")) return true;
  let container = element;
  let inside = 0;
  let total = 0;
  while (container.parentElement && container.textContent.trim().length < CONTAINER_LENGTH)
    container = container.parentElement;
  for (const run of runs) {
    total += run.length;
    if (container.contains(run)) inside += run.length;
  }
  return total < FULL_LENGTH || inside >= CONTENT_SHARE * total;
}

export function setStyle(element, declarations) {
  for (const [name, value] of Object.entries(declarations)) element.style?.setProperty(name, value, "important");
}
