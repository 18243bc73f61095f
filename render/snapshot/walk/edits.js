// Changes to the page for the sake of a snapshot. Each is undone afterwards.

import { styleOf, XHTML } from "../dom.js";
import { NOT_CONTENT } from "../selectors.js";
import { perSnapshot } from "./memory.js";

const OPEN_DISPLAYS = { span: "inline", li: "list-item", tr: "table-row", tbody: "table-row-group", table: "table" };
export const OVERLAY = /cookie|consent|modal|dialog|popup|privacy|onetrust|gdpr/i;

export const undo = [];
export const revealed = perSnapshot(new Set());
export const folded = perSnapshot(new Set()); // those of the revealed elements that a reader does not see on arrival
export const openedDetails = perSnapshot(new Set());

function override(element, name, value) {
  const old = element.getAttribute(name);
  undo.push(() => (old === null ? element.removeAttribute(name) : element.setAttribute(name, old)));
  if (value === null) element.removeAttribute(name);
  else element.setAttribute(name, value);
}

// Through the style object, since a page's Content-Security-Policy may forbid setting the attribute.
export function force(element, declarations) {
  const style = Reflect.get(HTMLElement.prototype, "style", element);
  const [old, had] = [style.cssText, element.hasAttribute("style")];
  undo.push(() => {
    style.cssText = old;
    if (!had && element.hasAttribute("style")) element.removeAttribute("style");
  });
  for (const [name, value] of Object.entries(declarations)) style.setProperty(name, value, "important");
}

export function reveal(element) {
  if (revealed.has(element) || element.namespaceURI !== XHTML) return;
  revealed.add(element);
  const css = styleOf(element);
  const shown = {
    transition: "none",
    animation: "none",
    visibility: "visible",
    opacity: "1",
    "content-visibility": "visible",
  };
  if (css.display === "none") shown.display = OPEN_DISPLAYS[element.localName] ?? "block";
  if (css.overflowY !== "visible") Object.assign(shown, { height: "auto", "max-height": "none", overflow: "visible" });
  force(element, shown);
}

export function openDetails(root) {
  for (const details of root.querySelectorAll("details:not([open])")) {
    if (details.closest(NOT_CONTENT)) continue;
    // Details that share a name close each other.
    if (details.hasAttribute("name")) override(details, "name", null);
    override(details, "open", "");
    openedDetails.add(details);
  }
}
