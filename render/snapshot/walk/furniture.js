// What is on show but is no part of the text: controls, ruby readings, gutters, anchor signs, a code block's language.

import { COPY } from "blocksift:phrases";
import { isOutOfFlow } from "./boxes.js";

export const SKIPPED = new Set(
  "head script style template link meta title canvas map source track select textarea datalist option progress meter rt rp rtc noframes noembed colgroup".split(
    " ",
  ),
);
export const GUTTER =
  /gutter|line[-_]?n(um|o)|linenum|ln-num|blob-num|line-index|pre-numbering|crayon-nums|\blnt?\b|\bgl\b/i;
export const COPY_LABEL = new RegExp(`^${COPY}$`, "iu");
const COPY_CONTROL = /(copy|clipboard)[-_]?(button|btn)(\s|$)/i;
export const ANCHOR_SIGN = /^[\s\u200b]*(#|¶|§|◆|🔗|⚓|\uf0c1|)[\s\u200b\p{Variation_Selector}]*$/u;
const LANGUAGE_LABEL = /(^|[\s_-])lang(uage)?([_-]label)?$/;
const BRACKETED = /^\s*\[[^\d\]]{1,30}\]\s*$/;
export const HEADING = /^h[1-6]$/;

// Such as "[edit]": a link in brackets that follows a heading's own words.
function isHeadingControl(element) {
  const beside = HEADING.test(element.parentNode.localName)
    ? element.previousSibling
    : HEADING.test(element.previousElementSibling?.localName);
  return Boolean(beside) && BRACKETED.test(element.textContent) && element.querySelector("a[href]") !== null;
}

export function isFurniture(element, tag, attrs, css, inCode) {
  if (tag === "a" && attrs.href?.includes("#") && ANCHOR_SIGN.test(element.textContent))
    return !element.querySelector("img");
  const name = attrs.class;
  if (name && LANGUAGE_LABEL.test(name) && element.nextElementSibling?.localName === "pre" && isOutOfFlow(css.position))
    return true;
  if (tag === "span" && name && !inCode && isHeadingControl(element)) return true;
  if (tag === "button" || attrs.role === "button" || (name && /copy|clipboard/i.test(name))) {
    if ((inCode && tag === "button") || COPY_LABEL.test(element.textContent.trim())) return true;
    if (
      tag !== "pre" &&
      !element.firstElementChild &&
      COPY_CONTROL.test(name) &&
      !/[\p{L}\p{N}]/u.test(element.textContent)
    )
      return true; // only a sign
  }
  if ((name && GUTTER.test(name)) || (inCode && css.userSelect === "none")) {
    return /^[\d\s.:|]*$/.test(element.textContent) && (inCode || !element.querySelector("img"));
  }
  // A gutter with no telling name: a cell that only counts, beside a cell of code.
  if (tag === "td" && element.nextElementSibling?.querySelector(":scope > pre, :scope > * > pre")) {
    return /^\s*1\s*2[\d\s]*$/.test(element.textContent);
  }
  return false;
}

// The fragment that leads to a heading that has no id: its permalink's, or that of an empty anchor in or before it.
export function anchorOf(heading) {
  const named = heading.querySelector("[id], a[name]") ?? heading.previousElementSibling;
  if (
    named &&
    (heading.contains(named)
      ? named.localName === "a" || !named.textContent || named.textContent === heading.textContent
      : named.matches("a, span") && !named.firstChild)
  ) {
    const name = named.getAttribute("id") ?? named.getAttribute("name");
    if (name && !heading.querySelector('a[href^="#"]')) return name;
  }
  const links = [...heading.querySelectorAll('a[href^="#"]')];
  return links
    .find((link) => ANCHOR_SIGN.test(link.textContent) || link.textContent.trim() === heading.textContent.trim())
    ?.getAttribute("href")
    .slice(1);
}
