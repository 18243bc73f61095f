// Takes the snapshot. The result has the shape of `blocks.snapshot.Snapshot`.

import { HOST_RULES, MAX_ELEMENTS } from "blocksift:settings";
import { baseOf } from "../dom.js";
import { readDeclared } from "./declared.js";
import { openDetails, reveal, undo } from "./edits.js";
import { forgetSnapshot } from "./memory.js";
import { notePressedPanels } from "./panels.js";
import { revealHidden } from "./reveal.js";
import { walkPage } from "./walk.js";

const MAX_WALKS = 3;

// JSON spells NULs and lone surrogates as escapes, which makes them easy to remove in one place.
const wellFormed = (json) =>
  json.replace(/\\(?:\\|u0000|ud[89a-f]\w\w)/g, (found) =>
    found.length === 2 ? found : found === "\\u0000" ? "" : "\ufffd",
  );

// The snapshot as JSON, or null if the page has too many elements.
// `savedUrl` stands in for the location of a saved page. With `leaveOpen`, what was opened to be read stays open.
export function takeSnapshot(savedUrl, leaveOpen = false) {
  const url = savedUrl ?? location.href;
  if (!document.documentElement) return JSON.stringify({ url, base: url, elements: [], styles: [] });
  if (document.getElementsByTagName("*").length > MAX_ELEMENTS) return null;
  const base = baseOf(url);
  const rules = HOST_RULES.filter((rule) => document.querySelector(rule.when));
  try {
    openDetails(document);
    notePressedPanels();
    for (const rule of rules) if (rule.reveal) document.querySelectorAll(rule.reveal).forEach(reveal);
    let pass = walkPage();
    for (let walks = 1; walks < MAX_WALKS && revealHidden([...pass.hidden], pass.seen); walks++) pass = walkPage();
    const obscured = pass.findObscured();
    const { elements, styles } = (obscured.length ? walkPage(obscured) : pass).rows;
    if (elements.length > MAX_ELEMENTS) return null;
    const { scrollWidth: width, scrollHeight: height } = document.scrollingElement ?? document.documentElement;
    return wellFormed(JSON.stringify({ url, base, width, height, elements, styles, ...readDeclared(rules) }));
  } finally {
    for (const step of undo.splice(0).reverse()) if (!leaveOpen) step();
    forgetSnapshot();
  }
}
