// Tells the text that came in the page's own response from the text that did not. `../watch.js` notes the former.

import { textNodes } from "../dom.js";
import { ask } from "./ask.js";
import { foreignFrames } from "./loading.js";
import { watched } from "./watched.js";

const MAX_ADDED_TEXTS = 1000;
const ADDED_TEXT_CHARACTERS = 40;
const JSONP = /[?&](jsonp?)?(callback|cb|jsonp)=/i;

// An answer that was empty this time may bring text or links the next.
function hasAskedForData() {
  const isData = ({ name }) => JSONP.test(name);
  return ask().askedForData || performance.getEntriesByType("resource").some(isData) || hasOwnFrames();
}

function hasOwnFrames() {
  return [...document.querySelectorAll("iframe")].some((frame) => frame.contentDocument?.URL.startsWith("http"));
}

// The start of each text that a script or a frame has added, or null if they cannot all be told.
export function readAddedTexts(trees) {
  if (foreignFrames().length || hasAskedForData()) return null;
  const added = new Set();
  for (const tree of trees) {
    if (!watched.served && (tree.ownerDocument ?? tree) === document) continue; // no script has run
    for (const node of textNodes(tree)) {
      const text = node.data.trim();
      if (!text || watched.served?.has(text) || !/[\p{L}\p{N}]/u.test(text)) continue;
      if (node.parentElement?.closest("script, style, button")) continue;
      // A highlighter only cuts the code into pieces.
      const code = node.parentElement?.closest("code, pre");
      if (code && watched.served?.has(code.textContent.trim())) continue;
      const start = text.slice(0, ADDED_TEXT_CHARACTERS).toWellFormed();
      if (added.add(start.replace(/\ufffd$/, "")).size > MAX_ADDED_TEXTS) return null;
    }
  }
  return [...added];
}
