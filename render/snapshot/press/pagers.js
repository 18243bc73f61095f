// Finds the controls that turn to the next page or slide.

import { NEXT_VIEW, PAGING_NEXT, PAGING_PAGE, PREVIOUS } from "blocksift:phrases";
import { nameOf, textNodes, words } from "../dom.js";
import { CONTAINER_LENGTH } from "../inject/prose.js";
import { BUTTON_OR_LINK, IN_PAGE_BUTTON } from "../selectors.js";
import {
  ancestors,
  CAROUSEL,
  isCurrent,
  labelOf,
  looksPressable,
  MAX_LABEL_LENGTH,
  NEAR_LEVELS,
  whole,
} from "./traits.js";

const NEXT_LABEL = whole(PAGING_NEXT);
const NEXT_VIEW_LABEL = whole(NEXT_VIEW);
const PAGE_WORD = new RegExp(PAGING_PAGE, "iu");
const PREVIOUS_WORDS = new RegExp(`${PREVIOUS}|^[<‹←❮]$`, "iu");
const PAGER = "[class*=pagin i], [class*=pager i], [aria-label*=pagin i]";
const FIELDS = "textarea, input:not([type=search], [type=hidden], [type=button], [type=checkbox])";
const NEXT_NAME = /(^|[\s_-])next([-_]?(btn|button|page))?(\s|$)/i;

const numbersIn = (bar) =>
  [...textNodes(bar)].filter((node) => /^\s*\d{1,4}\s*$/.test(node.data)).map((node) => node.parentElement);

// The box of a pager's numbers and arrows.
export function barOf(element) {
  const near = ancestors(element, NEAR_LEVELS + 1).filter(
    (at) => at.textContent.length < CONTAINER_LENGTH && !at.querySelector("table, h1, h2, h3, img"),
  );
  return near.findLast((at) => at.matches(`${PAGER}, nav, [role=tablist]`)) ?? element;
}

export function* pagers(root) {
  const withArrow = new Set();
  const bars = root.querySelectorAll(PAGER);
  const items = bars.length || root.closest?.(PAGER) ? `, :is(${PAGER}) :is(li, span)` : ""; // slow to match
  for (const element of [...root.querySelectorAll(`${IN_PAGE_BUTTON}, [class*=next i]${items}`)].reverse()) {
    const text = element.textContent.trim();
    if (text.length > MAX_LABEL_LENGTH) continue;
    const labels = [text, element.getAttribute("value"), element.ariaLabel, element.getAttribute("title")].filter(
      Boolean,
    );
    const namesView = labels.some(
      (each) => NEXT_VIEW_LABEL.test(each) || (NEXT_LABEL.test(each) && PAGE_WORD.test(each)),
    );
    const isArrow = /^[>›→❯]$/.test(text) || (!/\p{L}/u.test(text) && NEXT_NAME.test(nameOf(element)));
    if (!(namesView || isArrow || labels.some((each) => NEXT_LABEL.test(each))) || element.closest(CAROUSEL)) continue;
    const bar = barOf(element);
    const control = element.querySelector(BUTTON_OR_LINK) ?? element.closest(BUTTON_OR_LINK) ?? element;
    const isSure = namesView || bar.matches(PAGER) || (bar !== element && numbersIn(bar).length > 1);
    if (!isSure && (isArrow || !standsInPager(element))) continue;
    withArrow.add(bar);
    yield { element: control, kind: "next", bar, isGuess: !isSure };
  }
  for (const bar of bars) {
    if (
      bar.textContent.length > CONTAINER_LENGTH ||
      [...withArrow].some((other) => other.contains(bar) || bar.contains(other))
    )
      continue;
    const numbers = numbersIn(bar);
    const current = numbers.findIndex((number) => ancestors(number, 2).some(isCurrent) || !looksPressable(number));
    for (const number of numbers.slice(Math.max(current, 0) + 1))
      yield { element: number.closest(BUTTON_OR_LINK) ?? number, kind: "next", bar, isNumber: true };
  }
}

// A bare "Next" may also send off a step of a form.
function standsInPager(element) {
  const near = ancestors(element, NEAR_LEVELS);
  if (near.some((at) => at.querySelector(FIELDS))) return false;
  const bar = near.findLast((at) => at.textContent.length < CONTAINER_LENGTH) ?? element;
  const others = [...(bar === element ? element.parentNode : bar).querySelectorAll(IN_PAGE_BUTTON)];
  return others.some((other) => /^\d+$/.test(words(other)) || PREVIOUS_WORDS.test(labelOf(other)));
}
