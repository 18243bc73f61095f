// Runs in our isolated world from a document's first moment, to note which scripts and stylesheets have ended.

globalThis.ended = new WeakSet();
for (const type of ["load", "error"]) document.addEventListener(type, (event) => ended.add(event.target), true);
document.addEventListener("DOMContentLoaded", () => ended.add(document));
