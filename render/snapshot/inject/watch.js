// Runs in our isolated world before the page's first script, to note which scripts and stylesheets have ended.

globalThis.ended = new WeakSet();
performance.setResourceTimingBufferSize(5000);  // an entry there is how a module is known to have ended
for (const type of ["load", "error"]) document.addEventListener(type, (event) => ended.add(event.target), true);
for (const early of document.querySelectorAll("link[href], iframe[src], frame[src]")) {
  if (early.sheet || performance.getEntriesByName(early.href ?? early.src).length) ended.add(early);
}
if (document.readyState !== "loading") ended.add(document);
document.addEventListener("DOMContentLoaded", () => ended.add(document));
