// Finds the controls that add text to the page: "load more" buttons, and the heads of closed panels.

import { AFTER_MORE, BEFORE_MORE, MORE } from "blocksift:phrases";
import { nameOf, textNodes, words } from "../dom.js";
import { ownLength } from "../inject/prose.js";
import { BUTTON_OR_LINK, IN_PAGE_BUTTON } from "../selectors.js";
import {
  ancestors,
  HEADINGS,
  hasPanelInPage,
  hasText,
  isHeadline,
  isRow,
  labelOf,
  looksPressable,
  MAX_LABEL_LENGTH,
  NEAR_LEVELS,
  TAB,
  TAB_NAME,
  whole,
} from "./traits.js";

const MAX_QUESTION_LENGTH = 200;
const MAX_SIGNS = 3; // beside a label, such as a plus
const MORE_WORDS = new RegExp(MORE, "iu");
const MORE_LABEL = whole(`${BEFORE_MORE}?${MORE}${AFTER_MORE}?`);
const MENU = `[aria-haspopup]:not([aria-haspopup=false]), input:not([type=button]), [role=combobox], [role^=menu], [role=tree] *,
  [role=toolbar] *, [role=search] *, [role=banner] *, [role=contentinfo] *, [data-toggle=dropdown], [data-bs-toggle=dropdown]`;
const MORE_NAME = /(load|show|read|view|see)[-_]?more/i;
const PANEL_NAME = /accordion|collaps|faq|expand/i;

export function* moreButtons(root) {
  const named = root.querySelectorAll("input[type=button], [class*=more i], [id*=more i]");
  const found = [...named].filter((element) =>
    element.matches("input")
      ? MORE_LABEL.test(element.value)
      : MORE_NAME.test(nameOf(element)) && element.matches(IN_PAGE_BUTTON) && !element.hasAttribute("aria-expanded"),
  );
  for (const node of MORE_WORDS.test(root.textContent) ? textNodes(root) : []) {
    if (node.data.trim().length > MAX_LABEL_LENGTH || !MORE_WORDS.test(node.data) || !node.parentElement) continue;
    const control = node.parentElement.closest(BUTTON_OR_LINK) ?? node.parentElement;
    const isPlainHeading = control.closest(HEADINGS) && !looksPressable(control); // over links to other articles
    if (!isPlainHeading && MORE_LABEL.test(words(control))) found.push(control);
  }
  for (const element of found) {
    if (element.ariaExpanded === "true" || element.closest("summary, label")) continue;
    const isPromising = MORE_LABEL.test(labelOf(element));
    if (labelOf(element).length <= MAX_LABEL_LENGTH)
      yield { element, kind: "more", isPromising, isGuess: !isPromising };
  }
}

// A wide control that stands alone and names no panel is more often a player or a list of ways to share.
const headsPanel = (element) =>
  isRow(element) &&
  (element.hasAttribute("aria-controls") ||
    [...element.getRootNode().querySelectorAll("[aria-expanded]")].some(
      (other) => other !== element && other.classList[0] === element.classList[0] && isRow(other),
    ));

export function* disclosures(root) {
  for (const element of root.querySelectorAll(`[aria-expanded=false]:not(${TAB}), details:not([open]) > summary`)) {
    if (element.matches(MENU) || MORE_LABEL.test(words(element))) continue;
    const isPromising = words(element).length <= MAX_QUESTION_LENGTH && (isHeadline(element) || headsPanel(element));
    if (element.localName === "summary") {
      if (ownLength(words(element.parentElement).replace(words(element), ""))) continue;
      if (!element.parentElement.querySelector("img")) yield { element, kind: "disclosure" };
    } else yield { element, kind: "disclosure", isDeclared: true, isPromising };
  }
}

// Questions or headings that can be pressed, and follow each other with nothing between them.
export function* bareHeadlines(root) {
  const rows = new Set();
  for (const element of root.querySelectorAll(
    `${HEADINGS}, ${IN_PAGE_BUTTON}, [class*=pointer], [style*=pointer], [class*=question i], [class*=faq i] > *, [class*=accordion i] > *`,
  )) {
    const label = element.textContent.trim();
    if (
      !label ||
      label.length > MAX_QUESTION_LENGTH ||
      element.closest("a[href], summary, label, [aria-expanded], [role=tab]")
    )
      continue;
    const isNamed = () => PANEL_NAME.test(`${nameOf(element)} ${nameOf(element.parentElement)}`);
    if (!(isHeadline(element) || isNamed()) || !looksPressable(element)) continue;
    if (TAB_NAME.test(element.parentElement.getAttribute("class"))) continue;
    const control = element.querySelector(IN_PAGE_BUTTON) ?? element;
    if (
      !element.querySelector("a[href], [aria-expanded], summary, input") &&
      labelOf(control).length > label.length / 2
    )
      rows.add(control);
  }
  // For each parent, those of its children that hold a row, each with that row.
  const runs = new Map();
  for (const row of rows) {
    for (const item of ancestors(row, 2 * NEAR_LEVELS)) {
      const run = runs.get(item.parentElement) ?? runs.set(item.parentElement, new Map()).get(item.parentElement);
      if (!run.has(item)) run.set(item, row);
    }
  }
  const last = [...rows].at(-1);
  for (const element of rows) {
    const item = ancestors(element, 2 * NEAR_LEVELS).find((at) => runs.get(at.parentElement).size > 1);
    if (!item || item.querySelector("img") || words(item).length > words(element).length + MAX_SIGNS) continue;
    const run = runs.get(item.parentElement);
    const twin = run.values().find((row) => row !== element && row.localName === element.localName);
    const next = item.nextElementSibling;
    const standsAlone = item !== element || !hasText(next) || run.has(next) || element === last;
    if (twin && standsAlone && !hasPanelInPage(element)) yield { element, kind: "disclosure", isGuess: true, twin };
  }
}

// Buttons that look like an accordion's: several, each as wide as the text, and with an arrow beside its label.
export function* arrowRows(root) {
  const rows = [
    ...root.querySelectorAll("button:not([aria-expanded], [role], [aria-pressed]):has(svg, i:empty)"),
  ].filter((button) => isRow(button) && /left|start/.test(getComputedStyle(button).textAlign) && !button.matches(MENU));
  for (const element of rows.length > 1 ? rows : [])
    if (!hasPanelInPage(element)) yield { element, kind: "disclosure", isGuess: true };
}
