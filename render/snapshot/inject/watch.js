// Runs in our isolated world before the page's first script, to note which scripts and stylesheets have ended,
// and which text the page came with.

globalThis.ended = new WeakSet();
performance.setResourceTimingBufferSize(5000);  // an entry there is how a module is known to have ended
for (const type of ["load", "error"]) document.addEventListener(type, (event) => ended.add(event.target), true);
for (const early of document.querySelectorAll("link[href], iframe[src], frame[src]")) {
  if (early.sheet || performance.getEntriesByName(early.href ?? early.src).length) ended.add(early);
}
if (document.readyState !== "loading") ended.add(document);
document.addEventListener("DOMContentLoaded", () => ended.add(document));

// `served` gets each text that came in the response: what the parser has made, and not a script that ran meanwhile.
(() => {
  const scripted = new Set();
  const hasFetched = () => performance.getEntriesByType("resource").some(({ initiatorType }) => /^(fetch|xml)/.test(initiatorType));
  const observer = new MutationObserver((records) => {
    if (!document.currentScript && !hasFetched()) return;
    for (const { type, target, addedNodes } of records) for (const node of type === "childList" ? addedNodes : [target]) scripted.add(node);
  });
  function note() {
    observer.disconnect();
    globalThis.served = new Set();
    const isScripted = (node) => scripted.size && node && (scripted.has(node) || isScripted(node.parentNode));
    for (const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
      const text = walker.currentNode.data.trim();
      if (text && !isScripted(walker.currentNode)) served.add(text);
    }
    for (const code of document.querySelectorAll("code, pre")) {
      if (![...code.childNodes].some(isScripted)) served.add(code.textContent.trim());
    }
  }
  if (document.readyState !== "loading") return note();
  observer.observe(document, { childList: true, characterData: true, subtree: true });
  document.addEventListener("readystatechange", note, { once: true });
})();
