// Shows what a reader would get to see: closed panels, and a body that waits for a script.

import { isVisible, nameOf, scriptsAreOff, styleOf, XHTML } from "../dom.js";
import { NOT_CONTENT } from "../selectors.js";
import { folded, force, OVERLAY, reveal, revealed } from "./edits.js";
import { perSnapshot } from "./memory.js";
import { closedPanels } from "./panels.js";
import { ENTRANCE, mayHaveScripts } from "./sight.js";
import { holdsData, isParagraph, PARAGRAPH_CHARACTERS, proseLength } from "./text.js";

const PHRASES = "p, span, a, b, i, em, strong, small, font, li, td";
const LITTLE_PROSE = 250;
const BODY_PARAGRAPHS = 4;

const laidOut = perSnapshot(new Set());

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
  // The segments that React streamed, in a copy that has lost the templates which `inject/streamed.js` goes by.
  const streamed = hidden.filter((element) => element.matches('[hidden][id^="S:"]'));
  if (streamed.length) return streamed;
  const candidates = hidden.filter(
    (element) =>
      isParagraph(element.textContent) &&
      !element.closest(NOT_CONTENT) &&
      !OVERLAY.test(nameOf(element)) &&
      !holdsData(element),
  );
  for (const siblings of Map.groupBy(candidates, (element) => element.parentNode).values()) {
    const paragraphs = siblings.flatMap((element) =>
      element.localName === "p" ? [element] : [...element.querySelectorAll("p")],
    );
    if (
      paragraphs.length < BODY_PARAGRAPHS ||
      siblings.some((element) => element.querySelector("input[type=checkbox]"))
    )
      continue;
    const length = paragraphs.reduce((sum, paragraph) => sum + proseLength(paragraph), 0);
    if (length > BODY_PARAGRAPHS * LITTLE_PROSE && length > 2 * seen.paragraphs) return siblings;
  }
  return [];
}

// What a theme hides only until its first script puts the class `js` on the root, in place of `no-js`.
function awaitingScripts(hidden) {
  const root = document.documentElement;
  if (!root.classList.contains("no-js") || !scriptsAreOff()) return [];
  const hasStandIn = (element) => element.parentNode.querySelector(":scope > noscript, :scope > .no-js");
  const candidates = hidden.filter(
    (element) =>
      !element.closest(`${NOT_CONTENT}, a, button, aside`) &&
      !element.querySelector("button, select, input") &&
      proseLength(element) > 0 &&
      !OVERLAY.test(nameOf(element)) &&
      !isVisible(element) &&
      !hasStandIn(element),
  );
  if (!candidates.length) return [];
  const names = root.getAttribute("class");
  root.classList.replace("no-js", "js");
  const shown = candidates.filter(isVisible);
  root.setAttribute("class", names);
  return shown;
}

// Returns whether the page changed, and so must be walked again.
export function revealHidden(hidden, seen) {
  const body = unrevealedBody(hidden, seen);
  const entering = hidden.filter(
    (element) =>
      element.matches(ENTRANCE) &&
      styleOf(element).visibility === "hidden" &&
      mayHaveScripts() &&
      !element.closest(NOT_CONTENT),
  );
  const wanted = [...closedPanels(hidden), ...entering, ...(body ? [body] : unscriptedBody(hidden, seen))];
  const before = revealed.size + laidOut.size;
  for (const element of wanted) {
    reveal(element);
    if (!element.matches("html, body")) folded.add(element);
  }
  awaitingScripts(hidden).forEach(reveal);
  // The browser puts off laying these out until they come near the window.
  for (const element of seen.lazy) {
    if (element.namespaceURI === XHTML) force(element, { "content-visibility": "visible" });
    laidOut.add(element);
  }
  return revealed.size + laidOut.size > before;
}
