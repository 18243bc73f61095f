// Runs in our isolated world before the page's first script, to note which scripts and stylesheets have ended,
// and which text the page came with.

import { isDataRequest, textNodes } from "./dom.js";
import { watched } from "./inject/watched.js";

const ended = new WeakSet();
watched.ended = ended;
performance.setResourceTimingBufferSize(5000); // an entry there is how a module is known to have ended
for (const type of ["load", "error"]) document.addEventListener(type, (event) => ended.add(event.target), true);
const hasArrived = (url) => performance.getEntriesByName(url).length > 0;
for (const link of document.querySelectorAll("link[href]")) if (link.sheet || hasArrived(link.href)) ended.add(link);
for (const frame of document.querySelectorAll("iframe[src], frame[src]")) if (hasArrived(frame.src)) ended.add(frame);
if (document.readyState !== "loading") ended.add(document);
document.addEventListener("DOMContentLoaded", () => ended.add(document));

// Notes each text that came in the response: what the parser has made, and not a script that ran meanwhile.
function watchServed() {
  const scripted = new Set();
  const hasFetched = () => performance.getEntriesByType("resource").some(isDataRequest);
  const observer = new MutationObserver((records) => {
    if (!document.currentScript && !hasFetched()) return;
    for (const { type, target, addedNodes } of records)
      for (const node of type === "childList" ? addedNodes : [target]) scripted.add(node);
  });
  function note() {
    observer.disconnect();
    const served = new Set();
    watched.served = served;
    const isScripted = (node) => scripted.size && node && (scripted.has(node) || isScripted(node.parentNode));
    for (const node of textNodes(document)) {
      const text = node.data.trim();
      if (text && !isScripted(node)) served.add(text);
    }
    for (const code of document.querySelectorAll("code, pre")) {
      if (![...code.childNodes].some(isScripted)) served.add(code.textContent.trim());
    }
  }
  if (document.readyState !== "loading") return note();
  watched.ignoreServed = () => {
    observer.disconnect();
    document.removeEventListener("readystatechange", note);
    watched.served ??= new Set();
  };
  observer.observe(document, { childList: true, characterData: true, subtree: true });
  document.addEventListener("readystatechange", note, { once: true });
}
watchServed();
