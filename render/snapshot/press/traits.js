// Small questions about an element that may be a control.

import { words } from "../dom.js";
import { isShown, ownLength } from "../inject/prose.js";
import { BUTTON_OR_LINK } from "../selectors.js";

export const MAX_LABEL_LENGTH = 50;
export const NEAR_LEVELS = 3;
const MAX_QUOTED = 60;
const WIDE_PX = 400;
export const whole = (pattern) => new RegExp(`^[^\\p{L}]*${pattern}[^\\p{L}]*$`, "iu");
export const QUESTION = /[?？؟][^\p{L}\p{N}]*$/u;

export const HEADINGS = "h2, h3, h4, h5, h6, dt, [role=heading]";
export const TAB = "[role=tab]:is([aria-selected], :not([aria-expanded]))"; // some accordions use the role too
export const TAB_NAME = /(^|[\s_-])tabs?(list|bar|s?[\s_-]|$)/i;
const CURRENT_NAME = /(^|[\s_-])(active|selected|current|cur|on)(\s|$)/i;
export const CAROUSEL = ".swiper, .slick-slider, .splide, [class*=carousel i]"; // the walk reads these as they are

export const labelOf = (element) =>
  words(element) || element.getAttribute("value") || element.ariaLabel || element.getAttribute("title") || "";
export const quoted = (label) => `"${label.slice(0, MAX_QUOTED).toWellFormed()}"`;

export function ancestors(element, count) {
  return element && element !== element.ownerDocument.body && count
    ? [element, ...ancestors(element.parentElement, count - 1)]
    : [];
}

export const looksPressable = (element) =>
  element.matches(BUTTON_OR_LINK) || getComputedStyle(element).cursor === "pointer";
export const isCurrent = (element) =>
  element.matches("[aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false])") ||
  CURRENT_NAME.test(element.getAttribute("class"));
const isClosed = (element) => !isShown(element) || element.clientHeight === 0;
export const hasText = (element) => Boolean(element) && ownLength(words(element)) > 0;
export const panelOf = (control) => control.getRootNode().getElementById?.(control.getAttribute("aria-controls"));

// The walk opens a panel that is only hidden, without a press.
export function hasPanelInPage(control) {
  if (panelOf(control)) return hasText(panelOf(control));
  return ancestors(control, NEAR_LEVELS).some(
    ({ nextElementSibling: next }) => next && !next.matches("script, style") && hasText(next) && isClosed(next),
  );
}

export const isHeading = (element) => Boolean(element.closest(HEADINGS) || element.querySelector(HEADINGS));
export const isHeadline = (element) => isHeading(element) || QUESTION.test(words(element));

export const isRow = (element) => element.offsetWidth >= WIDE_PX && words(element) !== "";
