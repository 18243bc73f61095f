// Takes the snapshot. The result has the shape of `blocks.snapshot.Snapshot`.

const MAX_WALKS = 3;

let cjk;  // matches a Chinese or Japanese character

// JSON spells NULs and lone surrogates as escapes, which makes them easy to remove in one place.
const wellFormed = (json) => json.replace(/\\(?:\\|u0000|ud[89a-f]\w\w)/g, (escape) => (escape.length === 2 ? escape : escape === "\\u0000" ? "" : "\ufffd"));

function takeSnapshot(options) {
  cjk = new RegExp(`[${options.cjk}]`, "u");
  const url = options.url ?? location.href;
  if (!document.documentElement) return JSON.stringify({ url, base: url, elements: [], styles: [] });
  if (document.getElementsByTagName("*").length > options.maxElements) return "too_large";
  const base = URL.parse(document.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
  const rules = options.hosts.filter((rule) => document.querySelector(rule.when));
  try {
    openDetails(document);
    for (const rule of rules) if (rule.reveal) document.querySelectorAll(rule.reveal).forEach(reveal);
    let page = walkPage(new Set());
    for (let walks = 1; walks < MAX_WALKS && revealHidden(page.hidden, page.seen); walks++) page = walkPage(new Set());
    // Text that is covered or cast far below the page shows as such only once every box is known.
    const obscured = page.findObscured();
    if (obscured.length) page = walkPage(new Set(obscured));
    if (page.elements.length > options.maxElements) return "too_large";
    const { scrollWidth: width, scrollHeight: height } = document.scrollingElement ?? document.documentElement;
    return wellFormed(JSON.stringify({ url, base, width, height, elements: page.elements, styles: page.styles, ...readDeclared(rules) }));
  } finally {
    while (undo.length && !options.leaveOpen) undo.pop()();
  }
}
