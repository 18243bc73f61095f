// What is drawn rather than written: icons, checkboxes, and the words that a stylesheet puts before or after an element.
//
// An icon becomes an empty element with one attribute. `blocksift-icon` is a label that belongs in the line,
// `blocksift-sign` one that counts only where nothing else is said, as in a table's cell, and `blocksift-task` a checkbox.

import { ICON, PICTURE_NAME } from "blocksift:phrases";
import { nameOf } from "../dom.js";
import { intersect, isInline, PUSH_PX } from "./boxes.js";
import { differs, OPAQUE, over, parseColor } from "./colors.js";
import { paintsOpaquely } from "./covers.js";
import { isClippedAway, MAX_TINY_FONT_PX } from "./sight.js";
import { CJK_CHARACTER } from "./text.js";

export const ICON_FONT = /^[^,]*(icon|symbols|awesome|glyph|icomoon)/i;
const LIGATURE_FONT = /^[^,]*(material|google)[ -](icons|symbols)/i;
const LIGATURE_NAME = /(^|\s)(material-(icons|symbols)|google-symbols)/;
const LIGATURE = /^\s*[a-z\d]*[a-z][a-z\d_]*\s*$/;
export const PRIVATE_USE = /\p{Co}/gu;
const TICK = /(^|[\s#_-])(check(mark)?|tick|yes|done)([\s_-]|$)/i;
const CROSS = /(^|[\s#_-])(times|x|xmark|cross|close|clear|cancel|no)($|\s|[_-](circle|mark|lg|square|icon))/i;
const ICON_NAME = new RegExp(`^[a-z\\d_-]+$|${PICTURE_NAME}`, "u");
const ICON_WORD = new RegExp(ICON, "iu");
const TASK_NAME = /task|todo|to-do|check-?list/i;
const MAX_ICON_LABEL = 40;
const MAX_DRAWN = 200;
const LOOKS_FOR_DRAWN = 2;

// Whether the element's text is only the name of the picture that an icon font draws for it.
export function isLigature(text, attrs, family) {
  if (
    text.length > MAX_ICON_LABEL ||
    !(ICON_FONT.test(family) || LIGATURE_NAME.test(attrs.class)) ||
    !LIGATURE.test(text)
  )
    return false;
  return (
    LIGATURE_FONT.test(family) ||
    LIGATURE_NAME.test(attrs.class) ||
    text.includes("_") ||
    attrs["aria-hidden"] === "true"
  );
}

export function readCheckbox(input) {
  if (input.getAttribute("type") !== "checkbox") return null;
  const item = input.closest("li, td, [role=cell]");
  if (
    !item ||
    !(
      input.disabled ||
      TASK_NAME.test(`${nameOf(input)} ${nameOf(item)} ${nameOf(item.parentElement ?? item)}`) ||
      item.hasAttribute("data-checked")
    )
  )
    return null;
  return item.localName === "li"
    ? { "blocksift-task": input.checked ? "x" : " " }
    : { "blocksift-sign": input.checked ? "✓" : "✗" };
}

// The attribute that says what an icon means, or null. `ligature` is the text that its font turns into a picture.
export function readIcon(element, tag, ligature = "") {
  if (tag !== "svg" && !ligature && !element.hasAttributes()) return null;
  const declared = element.getAttribute("aria-label") ?? element.getAttribute("title");
  const label = (declared ?? (tag === "svg" ? element.querySelector(":scope > title")?.textContent : null))?.trim();
  if (label && label.length <= MAX_ICON_LABEL) {
    const speaks =
      element.getAttribute("aria-hidden") !== "true" &&
      (tag === "svg" ? declared || element.getAttribute("role") === "img" : element.hasAttribute("aria-label"));
    return speaks && !ICON_NAME.test(label) && !ICON_WORD.test(label)
      ? { "blocksift-icon": label }
      : { "blocksift-sign": label };
  }
  const symbol = tag === "svg" ? element.querySelector("use") : null;
  const name = `${element.getAttribute("class")} ${element.getAttribute("data-icon")} ${symbol?.getAttribute("href") ?? symbol?.getAttribute("xlink:href")} ${ligature.trim()}`;
  if (
    !ligature &&
    tag !== "svg" &&
    tag !== "i" &&
    !/icon|\bfa-|\bbi-/.test(name) &&
    !element.parentElement?.matches("td")
  )
    return null;
  const sign = TICK.test(name) ? "✓" : CROSS.test(name) ? "✗" : null;
  return sign && { "blocksift-sign": sign };
}

// Words that are kept for screen readers beside an icon, or in place of one, when nothing else is there to read.
export function readSpokenLabel(element) {
  const label = element.textContent.trim();
  if (!label || label.length > MAX_ICON_LABEL || !element.parentElement?.closest("td, [role=cell], [role=gridcell]"))
    return null;
  return { "blocksift-sign": label, "blocksift-spoken": "" };
}

// The words in a computed `content`. A counter's value cannot be read, and the words around it mean little without it.
function drawnWords(content) {
  if (content.includes("counter")) return "";
  const strings = content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, "").match(/"(?:[^"\\]|\\.)*"|\//g) ?? [];
  const shown = strings.includes("/") ? strings.slice(0, strings.indexOf("/")) : strings;
  const unescaped = (_, code, character) => (code ? String.fromCodePoint(parseInt(code, 16)) : character);
  const words = shown
    .map((string) => string.slice(1, -1).replace(/\\(?:([\da-f]{1,6}) ?|(.))/gi, unescaped))
    .join("")
    .replace(PRIVATE_USE, "");
  const speaks = /[\p{L}\p{N}][^]*[\p{L}\p{N}:：.]|[\p{Sc}%✓✔✗✘✕✅❌]/u.test(words) || CJK_CHARACTER.test(words);
  // One letter over and over is a row of stars in an icon font.
  return speaks && !/^(\p{L})\1+$/u.test(words) && words.length <= MAX_DRAWN ? words : "";
}

// The styles of an element's ::before and ::after that draw words or an opaque layer. Reading them is slow, and elements
// that are named alike are styled alike, so `plain` counts by name those that had nothing, and the rest are skipped.
export function readPseudoElements(state, plain) {
  const { element, tag, attrs, outer, frame } = state;
  const name = `${tag} ${attrs.class} ${Object.keys(attrs).length} ${outer.tag} ${outer.attrs.class}`;
  const looks = plain.get(name) ?? 0;
  if (looks >= (attrs.class ? 1 : LOOKS_FOR_DRAWN)) return null;
  const [before, after] = ["::before", "::after"].map((part) => {
    const css = frame.view.getComputedStyle(element, part);
    const content = css.content;
    if (content === "none" || content === "normal") return null;
    const words = drawnWords(content);
    const isLayer = css.position === "absolute" && paintsOpaquely(css);
    if (!(words || isLayer) || css.display === "none" || css.visibility !== "visible" || css.opacity < OPAQUE / 2)
      return null;
    const ink = over(parseColor(css.color), state.paper);
    const paper = over(parseColor(css.backgroundColor), state.paper);
    const isLegible =
      words &&
      parseFloat(css.fontSize) > MAX_TINY_FONT_PX &&
      differs(ink, paper) &&
      !ICON_FONT.test(css.fontFamily) &&
      !(
        css.position !== "static" &&
        Math.max(...[css.left, css.top].map((offset) => Math.abs(parseFloat(offset)) || 0)) > 5 * PUSH_PX
      ) &&
      !(parseFloat(css.width) <= 1 || parseFloat(css.height) <= 1) &&
      !isClippedAway(css, css.position, state.box) &&
      !/^matrix\(0,/.test(css.transform);
    return { css, words: isLegible ? words : "", isLayer };
  });
  plain.set(name, before || after ? -Infinity : looks + 1);
  return before || after ? { before, after } : null;
}

// Puts the words of ::before and ::after among the children, and returns the layers that they paint over the element.
export function addDrawn(state, children, plainNames) {
  const drawn = readPseudoElements(state, plainNames);
  const layers = [];
  for (const [side, part] of Object.entries(drawn ?? {})) {
    if (!part) continue;
    const { css, words } = part;
    const isAfter = side === "after";
    if (
      part.isLayer &&
      state.look.display !== "inline" &&
      state.look.position !== "static" &&
      css.opacity === "1" &&
      css.transform === "none"
    ) {
      const box = {
        x: state.box.x + parseFloat(css.left),
        y: state.box.y + parseFloat(css.top),
        width: parseFloat(css.width),
        height: parseFloat(css.height),
      };
      const place = isAfter ? Infinity : state.order + 0.5;
      layers.push({
        ...state,
        css,
        outer: state,
        attrs: {},
        look: { ...state.look, position: "absolute" },
        bounds: intersect(box, state.bounds),
        order: place,
        lastOrder: 0,
        length: 0,
      });
    }
    // Over a block of code such a word names its language.
    if (!words || children.some((child) => child.localName === "pre")) continue;
    const isLine =
      !isInline(css.display) &&
      css.float === "none" &&
      !/flex|grid/.test(state.look.display) &&
      !isInline(state.look.display);
    const piece = {
      words: /^[\p{Sc}%]$/u.test(words) || (CJK_CHARACTER.test(words) && !isLine) ? words : ` ${words} `,
      isLine,
      isAfter,
    };
    if (isAfter) children.push(piece);
    else children.unshift(piece);
  }
  return layers;
}
