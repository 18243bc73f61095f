// What kind of text this is: a sentence, a paragraph, or data for the page's scripts.

import { COPYRIGHT, LOADING, REQUIREMENT } from "blocksift:phrases";
import { CJK } from "blocksift:settings";
import { reaches } from "../length.js";

export const SENTENCE_CHARACTERS = 40;
export const INKED = /[^ \t\n\r\f]/;
export const PARAGRAPH_CHARACTERS = 80;
export const CJK_CHARACTER = new RegExp(`[${CJK}]`, "u");
const SENTENCE_END = /[^.\s][.!?。！？]\s*$/;
const STAND_IN = new RegExp(`${LOADING}|${REQUIREMENT}|${COPYRIGHT}`, "iu");
// What JSON, markup, scripts and encoded bytes are full of, and prose is not.
const DATA_SIGNS = /["'\]}]\s*:\s*["'[{\d]|[{}]|<\/?\w+|\\["nu/]|%[\dA-F]{2}|&\w+[=;]|[\w+/=]{40}/g;
const CHARACTERS_PER_DATA_SIGN = 100;

export const isParagraph = (text) => reaches(text, PARAGRAPH_CHARACTERS + 1);

export function proseLength(element) {
  let length = element.textContent.replace(/\s+/g, "").length;
  for (const part of element.querySelectorAll("a, script, style, noscript, select, svg")) {
    length -= part.textContent.replace(/\s+/g, "").length;
  }
  return length;
}

// Whether the element keeps data for the page's scripts. Code that is marked as such is meant for readers.
export function holdsData(element) {
  const signs = (text) => text.match(DATA_SIGNS)?.length ?? 0;
  const text = element.textContent;
  let count = element.matches("pre, code") ? 0 : signs(text);
  if (count)
    for (const part of element.querySelectorAll(
      ":is(pre, code, script, style, noscript, math, [class*=code], [class*=math i]):not(pre *, code *)",
    ))
      count -= signs(part.textContent);
  return count > 2 && count * CHARACTERS_PER_DATA_SIGN > proseLength(element);
}

export function noteProse(seen, text) {
  const length = text.trim().length;
  seen.prose += length;
  if (isParagraph(text)) seen.paragraphs += length;
  seen.sentence ||= SENTENCE_END.test(text) && !STAND_IN.test(text);
}
