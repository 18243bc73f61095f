// Reads one element: its attributes, its children, its box and its font.

import { openDetails } from "./edits.js";
import { CJK_CHARACTER } from "./text.js";

const MAX_ATTRIBUTE = 200;
export const MAX_LINK = 2000;
const WORD_GAP_PX = 4;
const UNWANTED_ATTRIBUTE =
  /^(style|on.*|(data-)?(src|srcset|sizes)|target|tabindex|loading|decoding|data-v-.*|xmlns.*|blocksift-(?!frame|label).*)$/;
const UNEVEN = /[\t\n\r\f]| {2}/;
export const MONOSPACE = /mono|courier|consolas|menlo|monaco/i;
// Their padding frames a part of a word, as in "<code>Future</code>s".
export const WITHIN_WORDS = new Set(["code", "kbd", "tt", "samp", "mark", "sup", "sub"]);
export const CELLS = new Set(["td", "th", "tr"]);

export function readAttributes(element, frame) {
  const attrs = {};
  if (!element.hasAttributes()) return attrs;
  for (const name of element.getAttributeNames()) {
    if (name !== "class" && UNWANTED_ATTRIBUTE.test(name)) continue;
    const value = element.getAttribute(name) ?? "";
    if (name === "href") {
      if (value.length <= MAX_LINK) attrs.href = frame.resolve(value);
    } else if (value.length <= MAX_ATTRIBUTE || name === "class" || name === "alt") attrs[name] = value;
  }
  return attrs;
}

// Elements, and text as strings. Each DOM node that a script touches costs a wrapper, so a leaf is read in one go.
export function displayedChildren(element, tag) {
  const children = [];
  const take = (child) => {
    const type = child.nodeType;
    if (type === 1) children.push(child);
    else if (type === 3) children.push(child.data);
  };
  const shadow = element.shadowRoot;
  if (shadow) openDetails(shadow);
  if (tag === "slot" && element.assignedNodes?.().length) element.assignedNodes().forEach(take);
  else if (shadow || element.firstElementChild) {
    for (let child = (shadow ?? element).firstChild; child; child = child.nextSibling) take(child);
  } else {
    const text = element.textContent;
    if (text) children.push(text);
  }
  return tag === "details" && !element.open ? children.filter((child) => child.localName === "summary") : children;
}

// A source line break at either end stays one, since it vanishes between Chinese characters and a space does not.
export const collapse = (text) =>
  UNEVEN.test(text) ? text.replace(/[ \t\f]{2,}|[\t\f]/g, " ").replace(/ ?[\n\r][ \n\r]*/g, "\n") : text;

// Reading computed style is most of the cost, so fonts are read only where there is text to set in them.
export function readFont(css, look) {
  look.fontSize = Math.round(parseFloat(css.fontSize) * 10) / 10 || 0;
  look.fontWeight = parseInt(css.fontWeight, 10) || 400;
  look.color = css.webkitTextFillColor;
  look.italic = css.fontStyle !== "normal";
  look.struck ||= css.textDecorationLine.includes("line-through");
  look.family = css.fontFamily;
  look.monospace = MONOSPACE.test(look.family);
  const whiteSpace = css.whiteSpaceCollapse;
  look.whiteSpace = whiteSpace === "break-spaces" ? "preserve" : whiteSpace;
  look.align = css.textAlign.replace("-webkit-", "");
}

// "sup" or "sub" if style alone raises or lowers this inline element, or else null.
export function shiftOf({ css, look, outer }) {
  const align = css.verticalAlign;
  if (align === "super" || align === "sub") return align.slice(0, 3);
  if (align === "baseline" && look.position !== "relative") return null;
  const size = parseFloat(css.fontSize);
  if (size > 0.9 * outer.look.fontSize) return null;
  const lift = /top$/.test(align)
    ? size
    : (parseFloat(align) || 0) - (look.position === "relative" ? parseFloat(css.top) || 0 : 0);
  return Math.abs(lift) < size / 4 ? null : lift > 0 ? "sup" : "sub";
}

// Whether margins and padding alone keep two words apart, as they do a badge and a name. `edges` are the sides of the
// inline elements that lie between the two characters.
export function areApart(last, next, edges) {
  if (/[\s([{“‘（「《/]/.test(last) || /[\s.,;:!?)\]}”’，。；：！？、）」》/]/.test(next)) return false;
  const isBetweenElements = edges[0][1] !== edges.at(-1)[1];
  let gap = 0;
  for (const [{ css, tag }, side] of edges) {
    if (isBetweenElements || !WITHIN_WORDS.has(tag))
      gap += parseFloat(css[`margin${side}`]) + parseFloat(css[`padding${side}`]);
  }
  // Chinese and Japanese have no spaces, and often give a link or a stressed word a little room.
  return gap >= (!isBetweenElements && CJK_CHARACTER.test(last + next) ? 2 : 1) * WORD_GAP_PX;
}

export function enterFrame(element, box) {
  const inner = element.contentDocument;
  if (!inner?.documentElement || !inner.defaultView) return null;
  openDetails(inner);
  const resolve = (link) => (inner.baseURI.startsWith("http") ? URL.parse(link, inner.baseURI)?.href : null) ?? link;
  return describeFrame(inner.defaultView, box.x, box.y, resolve);
}

// A window whose top left corner lies at (x, y) of the page. `page` is the area that scrolling down brings into view.
export function describeFrame(view, x, y, resolve) {
  const left = x - view.scrollX;
  const top = y - view.scrollY;
  const width = view.innerWidth;
  return { view, x, y, left, top, width, resolve, page: { x: left, y: top, width, height: Infinity } };
}
