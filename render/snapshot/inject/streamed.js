// React streams the late parts of a page into hidden elements at its end. Where no script runs, this moves each to the
// place that a template holds for it, as the page's script would.

import { AROUND_CONTENT } from "../selectors.js";

const PLACE_ID = /^(.*)([BP]):([\da-f]+)$/; // a prefix; a boundary with a fallback, or a bare placeholder; a number
const STARTS = /^(\$[?~!]?|&)$/;
const ENDS = /^\/[$&]$/;

// Comments enclose a boundary, and those within its fallback.
function removeFallback(template) {
  for (let depth = 0, node = template.nextSibling; node; node = template.nextSibling) {
    if (node.nodeType === Node.COMMENT_NODE) depth += Number(STARTS.test(node.data)) - Number(ENDS.test(node.data));
    if (depth < 0) return;
    node.remove();
  }
}

// Returns the gap of a page that ends before all its segments have come.
export function placeStreamedSegments() {
  const waiting = [];
  for (const template of document.querySelectorAll('template[id*=":"]')) {
    const [, prefix, kind, number] = PLACE_ID.exec(template.id) ?? [];
    if (!kind) continue;
    const segment = document.getElementById(`${prefix}S:${number}`);
    if (segment) {
      if (kind === "B") removeFallback(template);
      template.replaceWith(...segment.childNodes);
      segment.remove();
    } else waiting.push(template);
  }
  const isMissed = (template) => template.isConnected && !template.closest(`${AROUND_CONTENT}, header, [hidden]`);
  return waiting.some(isMissed) ? [{ cause: "part", detail: "a streamed part of the page is missing" }] : [];
}
