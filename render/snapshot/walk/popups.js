// Footnotes that show only while their mark is pointed at or pressed.

import { isVisible, nameOf } from "../dom.js";
import { cornerOf, inFlow } from "./boxes.js";

const MARK = /^[[(（【]?\s*(\p{Lo}?\d{1,3}|[a-z]|[*†‡§]{1,3})\s*[\])）】]?$/iu;
const NOTE_NAME = /foot-?note|side-?note|margin-?note|noteref|fnref|\bfn\b/i;
const POPUP_NAME = /note|tool-?tip|pop-?(over|up)/i;
const POINTERS = ["popovertarget", "aria-describedby", "aria-controls", "aria-details"];
const NOTE_ATTRIBUTE = /^(data-([\w-]+-)?(content|text|title|(foot)?note|(tool)?tip)|title)$/;
const UNREAD = "script, style, template, button, annotation, [role=doc-backlink]";
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };
const MIN_NOTE_CHARACTERS = 4;
const MAX_NOTE_CHARACTERS = 4000;

const describe = (element) => `${nameOf(element)} ${element.getAttribute("role")} ${element.getAttribute("epub:type")}`;

function wordsOf(node, without) {
  if (node.nodeType === 3) return node.data;
  if (node.nodeType !== 1 || node === without) return "";
  const parts = [...node.childNodes].filter((child) => !child.matches?.(UNREAD));
  const words = parts.map((child) => wordsOf(child, without)).join("");
  if (node.matches('a[href^="#"]') && /^\s*[↩↑^]/.test(words)) return "";
  return node.matches("p, div, li, br") ? ` ${words} ` : words;
}

const withoutMarkup = (html) =>
  html
    .replace(/<\/?(p|div|li|br)\b[^<>]*>/gi, " ")
    .replace(/<\/?[a-z][^<>]*>/gi, "")
    .replace(/&(\w+);/g, (entity, name) => (Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : entity))
    .replace(/&#(\d{2,5}|x[\da-f]{2,4});/gi, (_, code) => String.fromCodePoint(Number(`0${code}`)));

// The element that the mark points to: null if there is none, and undefined if it points nowhere.
function targetOf(parts) {
  for (const part of parts) {
    const link = part.getAttribute("href")?.replace(/^(#|javascript:.*)$/, "");
    const id = link ? link.split("#")[1] : POINTERS.map((name) => part.getAttribute(name)).find(Boolean);
    if (link || id) return (id && part.getRootNode().getElementById(id)) || null;
  }
  return undefined;
}

// The note of a mark such as a raised "1": its closed target, a closed pop-up in or after it, or one of its attributes.
function readPopup(mark, isNamed) {
  const parts = [mark, ...mark.querySelectorAll("*")];
  const isNote = (element) => element.textContent.trim().length >= MIN_NOTE_CHARACTERS && !isVisible(element);
  const inner = parts.slice(1).find((part) => !part.matches(UNREAD) && isNote(part));
  const shown = (wordsOf(mark, inner) || mark.querySelector("button")?.textContent || "").trim();
  if (shown ? !MARK.test(shown) : !isNamed) return null;
  // A plain number that links to something closed is a pager's or a tab's.
  const isPlain = !isNamed && /^\w+$/.test(shown);
  if ((isPlain && !parts.some((part) => part.matches("sup, [popovertarget]"))) || !isVisible(mark)) return null;
  const target = targetOf(parts);
  if (target) return isNote(target) ? { shown, holder: target, text: wordsOf(target) } : null;
  const holder = inner ?? (mark.nextSibling?.textContent.trim() === "" ? mark.nextElementSibling : mark.nextSibling);
  if (holder?.nodeType === 1 && POPUP_NAME.test(`${describe(mark)} ${describe(holder)}`) && isNote(holder))
    return { shown, holder, text: wordsOf(holder) };
  // The title of an exponent, or of a link to another page, is no note.
  const mayHold = !isPlain || parts.some((part) => part.matches("a, button"));
  if (target === null || !mayHold) return null;
  const values = parts.flatMap((part) => [...part.attributes].filter(({ name }) => NOTE_ATTRIBUTE.test(name)));
  const text = values.map(({ value }) => withoutMarkup(value)).sort((a, b) => b.length - a.length)[0];
  return text?.length >= MIN_NOTE_CHARACTERS ? { shown, text } : null;
}

// If the element is the mark of a pop-up note, adds the note in its place, with the mark as an attribute, and says so.
export function addPopupNote(pass, { element, tag, attrs, outer }, nth) {
  const isNamed = NOTE_NAME.test(`${attrs.class} ${attrs.role} ${attrs["epub:type"]}`);
  const isControl = tag === "a" || tag === "button";
  const mayBeMark =
    isNamed ||
    tag === "sup" ||
    (isControl &&
      (attrs.popovertarget || attrs.href?.startsWith("#") || element.firstElementChild?.localName === "sup"));
  const note = mayBeMark && readPopup(element, isNamed);
  if (!note || note.text.length > MAX_NOTE_CHARACTERS) return false;
  if (note.holder) pass.popups.add(note.holder);
  const folded = { ...inFlow(outer.look), folded: true };
  pass.rows.add("span", outer.index, folded, cornerOf(outer.box), nth, { "blocksift-note": note.shown }, [note.text]);
  return true;
}
