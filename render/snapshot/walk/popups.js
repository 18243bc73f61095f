// Footnotes that show only while their mark is pointed at or pressed.

import { isVisible, nameOf } from "../dom.js";
import { cornerOf, inFlow } from "./boxes.js";
import { MAX_LINK } from "./elements.js";
import { readFormula } from "./formulas.js";

const MARK = /^[[(（【]?\s*(\p{Lo}?\d{1,3}|[a-z]|[*†‡§]{1,3})\s*[\])）】]?$/iu;
const NOTE_NAME = /foot-?note|side-?note|margin-?note|noteref|fnref|\bfn\b/i;
const POPUP_NAME = /note|tool-?tip|pop-?(over|up)/i;
const POINTERS = ["popovertarget", "aria-describedby", "aria-controls", "aria-details"];
const NOTE_ATTRIBUTE = /^(data-([\w-]+-)?(content|text|title|(foot)?note|(tool)?tip)|title)$/;
const UNREAD = "script, style, template, button, annotation, [role=doc-backlink]";
const MARKED_PART = /<(a|sup|sub)(\s[^<>]*)?>([^]*?)<\/\1>/gi;
const HREF = /\shref\s*=\s*(?:"([^"]*)|'([^']*)|(\S+))/i;
const MIN_NOTE_CHARACTERS = 4;
const MAX_NOTE_CHARACTERS = 4000;
const MAX_MARKUP_CHARACTERS = 8 * MAX_NOTE_CHARACTERS;

const describe = (element) => `${nameOf(element)} ${element.getAttribute("role")} ${element.getAttribute("epub:type")}`;

// A note is a list of parts: `{ text }`, with a `tag` if it is a link, a formula, or raised or lowered.
function partsOf(node, without) {
  if (node.nodeType === 3) return [{ text: node.data }];
  if (node.nodeType !== 1 || node === without) return [];
  const tag = node.localName;
  const formula = readFormula(node, tag, node.getAttribute("class"));
  if (formula) return [{ tag: "math", text: formula.tex.trim() }];
  const isRead = (child) => !child.matches?.(UNREAD) || child.matches('script[type^="math/tex"]');
  const parts = [...node.childNodes].filter(isRead).flatMap((child) => partsOf(child, without));
  if (node.matches('a[href^="#"]') && /^\s*[↩↑^]/.test(textOf(parts))) return [];
  if (node.matches("a[href], sup, sub")) return [{ tag, href: node.getAttribute("href"), text: textOf(parts) }];
  return node.matches("p, div, li, br") ? [{ text: " " }, ...parts, { text: " " }] : parts;
}

const textOf = (parts) => parts.map(({ text }) => text).join("");

// The parser of subtitles knows all of HTML's character references, and no page's policy forbids it.
const decoded = (reference) => new VTTCue(0, 0, reference).getCueAsHTML().textContent.replace("\u00a0", " ");

const withoutMarkup = (html) =>
  html
    .replace(/<\/?(p|div|li|br)\b[^<>]*>/gi, " ")
    .replace(/<\/?[a-z][^<>]*>/gi, "")
    .replace(/&#?\w+;/g, decoded);

// Read with patterns, since a page's policy may forbid scripts to parse markup.
function partsOfMarkup(html) {
  const parts = [];
  let done = 0;
  for (const { 0: whole, 1: tag, 2: attributes, 3: inner, index } of html.matchAll(MARKED_PART)) {
    const href = attributes?.match(HREF)?.slice(1).find(Boolean);
    parts.push(
      { text: withoutMarkup(html.slice(done, index)) },
      { tag: tag.toLowerCase(), href: href && withoutMarkup(href), text: withoutMarkup(inner) },
    );
    done = index + whole.length;
  }
  return [...parts, { text: withoutMarkup(html.slice(done)) }];
}

function trimmed(parts) {
  const [first, last] = [parts.findIndex(({ text }) => text.trim()), parts.findLastIndex(({ text }) => text.trim())];
  if (first < 0) return [];
  parts[first].text = parts[first].text.trimStart();
  parts[last].text = parts[last].text.trimEnd();
  return parts.slice(first, last + 1).filter(({ text }) => text);
}

// The element that the mark points to: null if there is none, and undefined if it points nowhere.
function targetOf(elements) {
  for (const element of elements) {
    const link = element.getAttribute("href")?.replace(/^(#|javascript:.*)$/, "");
    const id = link ? link.split("#")[1] : POINTERS.map((name) => element.getAttribute(name)).find(Boolean);
    if (link || id) return (id && element.getRootNode().getElementById(id)) || null;
  }
  return undefined;
}

// The note of a mark such as a raised "1": its closed target, a closed pop-up in or after it, or one of its attributes.
function readPopup(mark, isNamed) {
  const elements = [mark, ...mark.querySelectorAll("*")];
  const isNote = (element) => element.textContent.trim().length >= MIN_NOTE_CHARACTERS && !isVisible(element);
  const inner = elements.slice(1).find((each) => !each.matches(UNREAD) && isNote(each));
  const shown = (textOf(partsOf(mark, inner)) || mark.querySelector("button")?.textContent || "").trim();
  if (shown ? !MARK.test(shown) : !isNamed) return null;
  // A plain number that links to something closed is a pager's or a tab's.
  const isPlain = !isNamed && /^\w+$/.test(shown);
  if ((isPlain && !elements.some((each) => each.matches("sup, [popovertarget]"))) || !isVisible(mark)) return null;
  const target = targetOf(elements);
  if (target) return isNote(target) ? { shown, holder: target, parts: partsOf(target) } : null;
  const holder = inner ?? (mark.nextSibling?.textContent.trim() === "" ? mark.nextElementSibling : mark.nextSibling);
  if (holder?.nodeType === 1 && POPUP_NAME.test(`${describe(mark)} ${describe(holder)}`) && isNote(holder))
    return { shown, holder, parts: partsOf(holder) };
  // The title of an exponent, or of a link to another page, is no note.
  const mayHold = !isPlain || elements.some((each) => each.matches("a, button"));
  if (target === null || !mayHold) return null;
  const values = elements.flatMap((each) => [...each.attributes].filter(({ name }) => NOTE_ATTRIBUTE.test(name)));
  const notes = values.map(({ value }) => partsOfMarkup(value.slice(0, MAX_MARKUP_CHARACTERS)));
  const parts = notes.sort((a, b) => textOf(b).length - textOf(a).length)[0] ?? [];
  return textOf(parts).length >= MIN_NOTE_CHARACTERS ? { shown, parts } : null;
}

// If the element is the mark of a pop-up note, adds the note in its place, with the mark as an attribute, and says so.
export function addPopupNote(pass, { element, tag, attrs, outer, frame }, nth) {
  const isNamed = NOTE_NAME.test(`${attrs.class} ${attrs.role} ${attrs["epub:type"]}`);
  const isControl = tag === "a" || tag === "button";
  const mayBeMark =
    isNamed ||
    tag === "sup" ||
    (isControl &&
      (attrs.popovertarget || attrs.href?.startsWith("#") || element.firstElementChild?.localName === "sup"));
  const note = mayBeMark && readPopup(element, isNamed);
  if (!note || textOf(note.parts).length > MAX_NOTE_CHARACTERS) return false;
  if (note.holder) pass.popups.add(note.holder);
  const [look, box, children] = [{ ...inFlow(outer.look), folded: true }, cornerOf(outer.box), []];
  const index = pass.rows.add("span", outer.index, look, box, nth, { "blocksift-note": note.shown }, children);
  for (const { tag, href, text } of trimmed(note.parts)) {
    const link = href && href.length <= MAX_LINK ? { href: frame.resolve(href) } : {};
    children.push(tag ? pass.rows.add(tag, index, look, box, children.length + 1, link, [text]) : text);
  }
  return true;
}
