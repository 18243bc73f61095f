// Shows what a reader would get to see: closed panels, and a body that waits for a script. All of it is undone.

const NOT_CONTENT = "nav, body > header, footer, dialog, [role=navigation], [role=banner], [role=menu], [role=dialog]";
const PHRASES = "p, span, a, b, i, em, strong, small, font, li, td";
const OVERLAY = /cookie|consent|modal|dialog|popup|privacy|onetrust|gdpr/i;
const SENTENCE_END = /[^.\s][.!?。！？]\s*$/;
const STAND_IN = /javascript|browser|loading|please wait|cookie|©|copyright|rights reserved|加载|浏览器|版权/i;
const XHTML = "http://www.w3.org/1999/xhtml";
const LITTLE_PROSE = 250;
const PARAGRAPH_CHARACTERS = 80;
const BODY_PARAGRAPHS = 4;
const OPEN_DISPLAYS = { span: "inline", li: "list-item", tr: "table-row", tbody: "table-row-group", table: "table" };
// What JSON, markup, scripts and encoded bytes are full of, and prose is not.
const DATA_SIGNS = /["'\]}]\s*:\s*["'[{\d]|[{}]|<\/?\w+|\\["nu/]|%[\dA-F]{2}|&\w+[=;]|[\w+/=]{40}/g;
const CHARACTERS_PER_DATA_SIGN = 100;

const undo = [];
const revealed = new Set();
const folded = new Set(); // those of the revealed elements that a reader does not see on arrival
const openedDetails = new Set();
const laidOut = new Set();

function override(element, name, value) {
  const old = element.getAttribute(name);
  undo.push(() => (old === null ? element.removeAttribute(name) : element.setAttribute(name, old)));
  if (value === null) element.removeAttribute(name);
  else element.setAttribute(name, value);
}

// Through the style object, since a page's Content-Security-Policy may forbid setting the attribute.
function force(element, declarations) {
  const style = Reflect.get(HTMLElement.prototype, "style", element);
  const [old, had] = [style.cssText, element.hasAttribute("style")];
  undo.push(() => {
    style.cssText = old;
    if (!had && element.hasAttribute("style")) element.removeAttribute("style");
  });
  for (const [name, value] of Object.entries(declarations)) style.setProperty(name, value, "important");
}

function reveal(element) {
  if (revealed.has(element) || element.namespaceURI !== XHTML) return;
  revealed.add(element);
  const css = styleOf(element);
  const shown = { transition: "none", animation: "none", visibility: "visible", opacity: "1", "content-visibility": "visible" };
  if (css.display === "none") shown.display = OPEN_DISPLAYS[element.localName] ?? "block";
  if (css.overflowY !== "visible") Object.assign(shown, { height: "auto", "max-height": "none", overflow: "visible" });
  force(element, shown);
}

function openDetails(root) {
  for (const details of root.querySelectorAll("details:not([open])")) {
    if (details.closest(NOT_CONTENT)) continue;
    // Details that share a name close each other.
    if (details.hasAttribute("name")) override(details, "name", null);
    override(details, "open", "");
    openedDetails.add(details);
  }
}

function proseLength(element) {
  let length = element.textContent.replace(/\s+/g, "").length;
  for (const part of element.querySelectorAll("a, script, style, noscript, select, svg")) {
    length -= part.textContent.replace(/\s+/g, "").length;
  }
  return length;
}

// Whether the element keeps data for the page's scripts. Code that is marked as such is meant for readers.
function holdsData(element) {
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

const isParagraph = (text) => text.length > PARAGRAPH_CHARACTERS / (cjk.test(text) ? 3 : 1);
const nameOf = (element) => `${element.getAttribute("class") || ""} ${element.getAttribute("id") || ""}`;

function noteProse(seen, text) {
  const length = text.trim().length;
  seen.prose += length;
  if (isParagraph(text)) seen.paragraphs += length;
  seen.sentence ||= SENTENCE_END.test(text) && !STAND_IN.test(text);
}

// The page shows next to no prose while one hidden element holds a lot: its script never ran.
function unrevealedBody(hidden, seen) {
  if (seen.prose > 8 * LITTLE_PROSE) return null;
  let [best, most] = [null, 0];
  for (const element of hidden) {
    if (element.matches("html, body")) return element;
    if (
      element.textContent.length <= most ||
      element.matches(PHRASES) ||
      element.matches(NOT_CONTENT) ||
      OVERLAY.test(nameOf(element))
    )
      continue;
    const length = proseLength(element);
    if (length > most && !holdsData(element)) [best, most] = [element, length];
  }
  if (!best) return null;
  const paragraphs = best.querySelectorAll("p, br").length;
  const isArticle = most > BODY_PARAGRAPHS * LITTLE_PROSE && paragraphs >= BODY_PARAGRAPHS;
  const holdsPage = !seen.headline && best.querySelector("h1") !== null && most > 2 * seen.prose;
  // A short page that says something of its own is complete, and what it hides is hidden on purpose.
  if (seen.sentence && !(isArticle && (holdsPage || scriptsAreOff()))) return null;
  if (holdsPage) return best;
  if (!seen.prose && !seen.headline) return most > PARAGRAPH_CHARACTERS ? best : null;
  return seen.prose < LITTLE_PROSE &&
    most > 4 * seen.prose + LITTLE_PROSE &&
    (paragraphs > 1 || most > BODY_PARAGRAPHS * LITTLE_PROSE)
    ? best
    : null;
}

// With scripts off, the same goes for a run of hidden paragraphs that is far longer than all the prose on show.
function unscriptedBody(hidden, seen) {
  if (!scriptsAreOff()) return [];
  // React streams the parts of a page into hidden elements, which its script then moves into place.
  const streamed = hidden.filter((element) => element.matches('[hidden][id^="S:"]'));
  if (streamed.length) return streamed;
  const candidates = hidden.filter(
    (element) =>
      isParagraph(element.textContent) && !element.closest(NOT_CONTENT) && !OVERLAY.test(nameOf(element)) && !holdsData(element),
  );
  for (const siblings of Map.groupBy(candidates, (element) => element.parentNode).values()) {
    const paragraphs = siblings.flatMap((element) =>
      element.localName === "p" ? [element] : [...element.querySelectorAll("p")],
    );
    if (paragraphs.length < BODY_PARAGRAPHS || siblings.some((element) => element.querySelector("input[type=checkbox]")))
      continue;
    const length = paragraphs.reduce((sum, paragraph) => sum + proseLength(paragraph), 0);
    if (length > BODY_PARAGRAPHS * LITTLE_PROSE && length > 2 * seen.paragraphs) return siblings;
  }
  return [];
}

// Returns whether the page changed, and so must be walked again.
function revealHidden(hidden, seen) {
  const body = unrevealedBody(hidden, seen);
  const entering = hidden.filter(
    (element) =>
      element.matches(ENTRANCE) && styleOf(element).visibility === "hidden" && mayHaveScripts() && !element.closest(NOT_CONTENT),
  );
  const wanted = [...closedPanels(hidden), ...entering, ...(body ? [body] : unscriptedBody(hidden, seen))];
  const before = revealed.size + laidOut.size;
  for (const element of wanted) {
    reveal(element);
    if (!element.matches("html, body")) folded.add(element);
  }
  // The browser puts off laying these out until they come near the window.
  for (const element of seen.lazy) {
    if (element.namespaceURI === XHTML) force(element, { "content-visibility": "visible" });
    laidOut.add(element);
  }
  return revealed.size + laidOut.size > before;
}
