// Finds the controls in the content that would bring text: by their role and state, or failing that by their look.

import {
  AFTER_MORE,
  AGREEMENT,
  BEFORE_MORE,
  CONSENT,
  MORE,
  NEXT_VIEW,
  PAGING_NEXT,
  PAGING_PAGE,
  PREVIOUS,
} from "blocksift:phrases";
import { nameOf, textNodes, words } from "../dom.js";
import { AROUND_CONTENT, CONTAINER_LENGTH, isShown, ownLength } from "./prose.js";

/**
 * @typedef {object} Control
 * @property {any} element
 * @property {string} kind "more" adds to the text, "disclosure" opens a panel, "tab" exchanges one, "next" turns a page
 *   or a slide, and "chosen" is the user's
 * @property {string} [label]
 * @property {Element} [bar] it and the controls that belong with it, whose changes are no content
 * @property {boolean} [isDeclared] its state says that it is closed
 * @property {boolean} [isGuess] only its look speaks for it
 * @property {boolean} [isPromising] a reader would miss what it holds
 * @property {boolean} [isLabel] it stands for a heading
 * @property {boolean} [isNumber] of a pager that has no arrow
 * @property {Element} [twin] a control like it, which stays for as long as the page does
 * @property {Element[]} [strip] a tab's fellows
 * @property {Element} [selected] the one of those that is open
 */

const MAX_LABEL_LENGTH = 50;
const MAX_QUESTION_LENGTH = 200;
const MAX_TABS = 20;
const NEAR_LEVELS = 3;
const WIDE_PX = 400;
const MORE_WORDS = new RegExp(MORE, "iu");
const whole = (pattern) => new RegExp(`^[^\\p{L}]*${pattern}[^\\p{L}]*$`, "iu");
const MORE_LABEL = whole(`${BEFORE_MORE}?${MORE}${AFTER_MORE}?`);
const NEXT_LABEL = whole(PAGING_NEXT);
const NEXT_VIEW_LABEL = whole(NEXT_VIEW);
const PAGE_WORD = new RegExp(PAGING_PAGE, "iu");
const PREVIOUS_WORDS = new RegExp(`${PREVIOUS}|^[<‹←❮]$`, "iu");
const CONSENT_WORDS = new RegExp(CONSENT, "iu");
const AGREEMENT_LABEL = new RegExp(`^[^\\p{L}]*${AGREEMENT}[^/]*$`, "iu");
const QUESTION = /[?？؟][^\p{L}\p{N}]*$/u;

const CONTROLS = "button, a, [role=button], [onclick], input[type=button]";
const BUTTONS = `button, [role=button], [onclick], input[type=button], a:not([href]), a[href^="#"], a[href^="javascript:" i]`;
const HEADINGS = "h2, h3, h4, h5, h6, dt, [role=heading]";
const TAB = "[role=tab]:is([aria-selected], :not([aria-expanded]))"; // some accordions use the role too
const PAGER = "[class*=pagin i], [class*=pager i], [aria-label*=pagin i]";
const MENU = `[aria-haspopup]:not([aria-haspopup=false]), input:not([type=button]), [role=combobox], [role^=menu], [role=tree] *,
  [role=toolbar] *, [role=search] *, [role=banner] *, [role=contentinfo] *, [data-toggle=dropdown], [data-bs-toggle=dropdown]`;
const FIELDS = "textarea, input:not([type=search], [type=hidden], [type=button], [type=checkbox])";
const MORE_NAME = /(load|show|read|view|see)[-_]?more/i;
const NEXT_NAME = /(^|[\s_-])next([-_]?(btn|button|page))?(\s|$)/i;
const TAB_NAME = /(^|[\s_-])tabs?(list|bar|s?[\s_-]|$)/i;
const PANEL_NAME = /accordion|collaps|faq|expand/i;
const CURRENT_NAME = /(^|[\s_-])(active|selected|current|cur|on)(\s|$)/i;
const CAROUSEL = ".swiper, .slick-slider, .splide, [class*=carousel i]"; // the walk reads these as they are

export const labelOf = (element) =>
  words(element) || element.getAttribute("value") || element.ariaLabel || element.getAttribute("title") || "";

function ancestors(element, count) {
  return element && element !== document.body && count ? [element, ...ancestors(element.parentElement, count - 1)] : [];
}

const looksPressable = (element) => element.matches(CONTROLS) || getComputedStyle(element).cursor === "pointer";
const isCurrent = (element) =>
  element.matches("[aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false])") ||
  CURRENT_NAME.test(element.getAttribute("class"));
const isClosed = (element) => !isShown(element) || element.clientHeight === 0;
const hasText = (element) => Boolean(element) && ownLength(words(element)) > 0;
const panelOf = (control) => document.getElementById(control.getAttribute("aria-controls"));

// The walk opens a panel that is only hidden, without a press.
function hasPanelInPage(control) {
  if (panelOf(control)) return hasText(panelOf(control));
  return ancestors(control, NEAR_LEVELS).some(
    ({ nextElementSibling: next }) => next && !next.matches("script, style") && hasText(next) && isClosed(next),
  );
}

function* moreButtons(root) {
  const named = root.querySelectorAll("input[type=button], [class*=more i], [id*=more i]");
  const found = [...named].filter((element) =>
    element.matches("input")
      ? MORE_LABEL.test(element.value)
      : MORE_NAME.test(nameOf(element)) && element.matches(BUTTONS) && !element.hasAttribute("aria-expanded"),
  );
  for (const node of MORE_WORDS.test(root.textContent) ? textNodes(root) : []) {
    if (node.data.trim().length > MAX_LABEL_LENGTH || !MORE_WORDS.test(node.data)) continue;
    const control = node.parentElement.closest(CONTROLS) ?? node.parentElement;
    if (MORE_LABEL.test(words(control))) found.push(control);
  }
  for (const element of found) {
    if (element.ariaExpanded === "true" || element.closest("summary, label")) continue;
    const isPromising = MORE_LABEL.test(labelOf(element));
    if (labelOf(element).length <= MAX_LABEL_LENGTH)
      yield { element, kind: "more", isPromising, isGuess: !isPromising };
  }
}

const isHeading = (element) => Boolean(element.closest(HEADINGS) || element.querySelector(HEADINGS));
const isHeadline = (element) => isHeading(element) || QUESTION.test(words(element));

const isRow = (element) => element.offsetWidth >= WIDE_PX && words(element) !== "";

function* disclosures(root) {
  for (const element of root.querySelectorAll(`[aria-expanded=false]:not(${TAB}), details:not([open]) > summary`)) {
    if (element.matches(MENU) || MORE_LABEL.test(words(element))) continue;
    if (element.localName === "summary") {
      if (ownLength(words(element.parentElement).replace(words(element), ""))) continue;
      if (!element.parentElement.querySelector("img")) yield { element, kind: "disclosure" };
    } else yield { element, kind: "disclosure", isDeclared: true, isPromising: isHeadline(element) || isRow(element) };
  }
}

// Questions or headings that can be pressed, and follow each other with nothing between them.
function* bareHeadlines(root) {
  const rows = new Set();
  for (const element of root.querySelectorAll(
    `${HEADINGS}, ${BUTTONS}, [class*=pointer], [style*=pointer], [class*=question i], [class*=faq i] > *, [class*=accordion i] > *`,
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
    const control = element.querySelector(BUTTONS) ?? element;
    if (
      !element.querySelector("a[href], [aria-expanded], summary, input") &&
      labelOf(control).length > label.length / 2
    )
      rows.add(control);
  }
  const itemOf = (element) => ancestors(element, 2 * NEAR_LEVELS).find((at) => twinOf(at, element));
  const twinOf = (item, element) =>
    [...(item.parentElement?.children ?? [])]
      .filter((other) => other !== item && other.localName === item.localName)
      .map((other) => [...rows].find((row) => other.contains(row) && row.localName === element.localName))
      .find(Boolean);
  for (const element of rows) {
    const item = itemOf(element);
    if (!item || item.querySelector("img") || hasPanelInPage(element)) continue;
    const next = item.nextElementSibling;
    const standsAlone = item !== element || !next || !hasText(next) || rows.has(next) || element === [...rows].at(-1);
    if (standsAlone && words(item).length <= words(element).length + NEAR_LEVELS)
      yield { element, kind: "disclosure", isGuess: true, twin: twinOf(item, element) };
  }
}

// Buttons that look like an accordion's: several, each as wide as the text, and with an arrow beside its label.
function* arrowRows(root) {
  const rows = [
    ...root.querySelectorAll("button:not([aria-expanded], [role], [aria-pressed]):has(svg, i:empty)"),
  ].filter((button) => isRow(button) && /left|start/.test(getComputedStyle(button).textAlign) && !button.matches(MENU));
  for (const element of rows.length > 1 ? rows : [])
    if (!hasPanelInPage(element)) yield { element, kind: "disclosure", isGuess: true };
}

// Each strip of tabs, as its tabs.
function stripsIn(root) {
  const declared = Map.groupBy(root.querySelectorAll(TAB), (tab) => tab.closest("[role=tablist]") ?? tab.parentElement);
  const strips = [...declared.values()];
  const named = [...root.querySelectorAll("[class*=tab i]")].filter((each) =>
    TAB_NAME.test(each.getAttribute("class")),
  );
  for (const strip of new Set(named.flatMap((element) => [element, element.parentElement]))) {
    if (strip.childElementCount < 2 || strip.childElementCount > MAX_TABS || strip.querySelector("[role=tab]"))
      continue;
    const items = [...strip.children].filter((item) => item.localName === strip.firstElementChild.localName);
    if (items.length < 2 || items.some((item) => item.textContent.trim().length > MAX_LABEL_LENGTH)) continue;
    const tabs = items.map((item) => item.querySelector(CONTROLS) ?? item);
    if (tabs.filter(isSelected).length === 1 && tabs.some(looksPressable)) strips.push(tabs);
  }
  return strips;
}

const isSelected = (tab) =>
  isCurrent(tab) || (!tab.matches("[role=tab]") && tab.parentElement.matches("li") && isCurrent(tab.parentElement));

function hasPanelsInPage(tabs) {
  const strip = ancestors(tabs[0], 2 * NEAR_LEVELS).find((at) => at.contains(tabs.at(-1)));
  return ancestors(strip, NEAR_LEVELS).some((at) => {
    const near = [...at.parentElement.children].flatMap((sibling) => [sibling, ...sibling.children]);
    const closed = near.filter(
      (each) => !each.matches("script, style") && !isShown(each) && isShown(each.parentElement),
    );
    return closed.filter(hasText).length >= tabs.length - 1;
  });
}

// From the last strip, since one that lies in another's panel must be done before that panel goes.
function* tabs(root) {
  for (const strip of stripsIn(root).reverse()) {
    const selected = strip.find(isSelected);
    for (const element of strip) {
      if (element === selected || (panelOf(element) && isClosed(panelOf(element)) && hasText(panelOf(element))))
        continue;
      const isDeclared = element.matches("[role=tab]");
      if (!labelOf(element) || element.closest(CAROUSEL)) continue;
      yield { element, kind: "tab", strip, selected, isGuess: !isDeclared, isPromising: isDeclared };
    }
  }
}

const numbersIn = (bar) =>
  [...textNodes(bar)].filter((node) => /^\s*\d{1,4}\s*$/.test(node.data)).map((node) => node.parentElement);

// The box of a pager's numbers and arrows.
function barOf(element) {
  const near = ancestors(element, NEAR_LEVELS + 1).filter(
    (at) => at.textContent.length < CONTAINER_LENGTH && !at.querySelector("table, h1, h2, h3, img"),
  );
  return near.findLast((at) => at.matches(`${PAGER}, nav, [role=tablist]`)) ?? element;
}

function* pagers(root) {
  const withArrow = new Set();
  for (const element of [
    ...root.querySelectorAll(`${BUTTONS}, [class*=next i], :is(${PAGER}) :is(li, span)`),
  ].reverse()) {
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
    const control = element.querySelector(CONTROLS) ?? element.closest(CONTROLS) ?? element;
    const isSure = namesView || bar.matches(PAGER) || (bar !== element && numbersIn(bar).length > 1);
    if (!isSure && (isArrow || !standsInPager(element))) continue;
    withArrow.add(bar);
    yield { element: control, kind: "next", bar, isGuess: !isSure };
  }
  for (const bar of root.querySelectorAll(PAGER)) {
    if (
      bar.textContent.length > CONTAINER_LENGTH ||
      [...withArrow].some((other) => other.contains(bar) || bar.contains(other))
    )
      continue;
    const numbers = numbersIn(bar);
    const current = numbers.findIndex((number) => ancestors(number, 2).some(isCurrent) || !looksPressable(number));
    for (const number of numbers.slice(Math.max(current, 0) + 1))
      yield { element: number.closest(CONTROLS) ?? number, kind: "next", bar, isNumber: true };
  }
}

// A bare "Next" may also send off a step of a form.
function standsInPager(element) {
  const near = ancestors(element, NEAR_LEVELS);
  if (near.some((at) => at.querySelector(FIELDS))) return false;
  const bar = near.findLast((at) => at.textContent.length < CONTAINER_LENGTH) ?? element;
  const others = [...(bar === element ? element.parentElement : bar).querySelectorAll(BUTTONS)];
  return others.some((other) => /^\d+$/.test(words(other)) || PREVIOUS_WORDS.test(labelOf(other)));
}

function leavesPage(control) {
  const link = control.closest("a[href]")?.getAttribute("href").trim();
  return link !== undefined && !/^(#(?![/!])|javascript:)/i.test(link);
}

const isDisabled = (element) =>
  ancestors(element, 2).some((at) => at.matches(":disabled, [aria-disabled=true], .disabled"));

// A banner is known by its name, or by lying over the page.
const isInBanner = ({ element, kind }) =>
  ancestors(element, Infinity).some(
    (at) =>
      (CONSENT_WORDS.test(nameOf(at)) || (kind !== "next" && getComputedStyle(at).position === "fixed")) &&
      !at.querySelector("h1, main"),
  );

/** @param {Control} control */
function liesInContent({ element, kind, bar }, isInContent) {
  // The controls of a pager or a strip of tabs are navigation, but what counts is where that stands.
  const frame = kind === "next" || kind === "tab" ? (bar ?? element).closest("nav, aside, [role=navigation]") : null;
  const isOwnFrame =
    frame?.textContent.trim().length < CONTAINER_LENGTH &&
    !frame.querySelector('a[href]:not([href^="#"], [href^="javascript:" i])');
  const place = isOwnFrame ? frame.parentElement : element;
  if (kind === "more") return isInContent(place);
  if (place.closest(AROUND_CONTENT)) return false;
  if (place.closest("main, [role=main], article")) return true;
  return !place.closest("header") && (isInContent(place) || isRow(place));
}

// Why pressing it might be an act of the user's, or null.
/** @param {Control} control */
export function objectionTo({ element, kind, label, isDeclared, isGuess }) {
  const isSafeInForm = isDeclared || (kind === "tab" && !isGuess);
  if (element.form && element.type !== "button" && !isSafeInForm) return "it would submit a form";
  if (kind === "tab" || (kind === "disclosure" && isHeadline(element))) return null;
  const beside = (kind === "next" && !isGuess ? [] : ancestors(element, Infinity))
    .flatMap((at) => [at, at.previousElementSibling, at.nextElementSibling])
    .filter((other) => other && other.textContent.length < CONTAINER_LENGTH);
  const mayConsent = AGREEMENT_LABEL.test(label) || beside.some((other) => CONSENT_WORDS.test(other.textContent));
  return mayConsent ? "it might give consent" : null;
}

// The controls within `root` in the order in which to press them, less those that `isSpent`.
export function* pressables(root, isInContent, isSpent) {
  /** @type {((root: Element) => Iterable<Control>)[]} */
  const finders = [moreButtons, disclosures, bareHeadlines, arrowRows, turners];
  for (const find of finders) {
    for (const control of find(root)) {
      const { element, kind } = control;
      if (!(element instanceof HTMLElement) || leavesPage(element) || isDisabled(element) || !isShown(element))
        continue;
      control.label = labelOf(element);
      if (isSpent(control) || !liesInContent(control, isInContent) || isInBanner(control)) continue;
      if (control.isDeclared && hasPanelInPage(element)) continue;
      if (kind === "tab" && !panelOf(element) && hasPanelsInPage(control.strip)) continue;
      control.isLabel = kind === "disclosure" && (control.isPromising || control.isGuess) && !isHeading(element);
      yield { bar: kind === "tab" ? barOf(element) : element, ...control };
    }
  }
}

// Tabs and pagers. Whichever comes later may lie within what the other exchanges, and so goes first.
function* turners(root) {
  const [strips, arrows] = [[...tabs(root)], [...pagers(root)]];
  const follows = (a, b) => a.element.compareDocumentPosition(b.element) & Node.DOCUMENT_POSITION_PRECEDING;
  while (strips.length || arrows.length)
    yield (arrows.length && (!strips.length || follows(arrows[0], strips[0])) ? arrows : strips).shift();
}
