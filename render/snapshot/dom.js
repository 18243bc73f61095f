// Helpers for the DOM, shared by the waiting, the pressing and the walk.

export const XHTML = "http://www.w3.org/1999/xhtml";

export const nameOf = (element) => `${element.getAttribute("class") || ""} ${element.getAttribute("id") || ""}`;
export const styleOf = (element, part) => element.ownerDocument.defaultView.getComputedStyle(element, part);
export const scriptsAreOff = () => matchMedia("(scripting: none)").matches;
export const isVisible = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
export const isDataRequest = ({ initiatorType }) => /^(fetch|xml)/.test(initiatorType);
export const baseOf = (url) =>
  URL.parse(document.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
// The element that holds a shadow tree or a frame's document, if that is within this document.
export const hostOf = (tree) => (tree === document ? null : (tree.host ?? tree.defaultView?.frameElement));

// An element's text on one line, with what its slots show.
export function words(element) {
  const slots = element.getRootNode().host ? [element, ...element.querySelectorAll("slot")] : [];
  const slotted = slots.flatMap((slot) => slot.assignedNodes?.({ flatten: true }) ?? []);
  const texts = [element, ...slotted.filter((node) => !element.contains(node))].map((node) => node.textContent);
  return texts.join("").replace(/\s+/g, " ").trim();
}

/** @returns {Generator<Text>} */
export function* textNodes(root) {
  if (root.nodeType === Node.TEXT_NODE) yield root;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) yield/** @type {Text} */ (walker.currentNode);
}

// Not by `children`, which in a form may be a field of that name.
export function firstChildren(element, most) {
  const children = [];
  for (let child = element.firstElementChild; child && children.length < most; child = child.nextElementSibling)
    children.push(child);
  return children;
}

// The document, and the shadow trees and frames of its own origin within it.
export function* treesOf(root) {
  yield root;
  for (const element of root.querySelectorAll("*")) {
    const inner = element.shadowRoot ?? element.contentDocument;
    if (inner?.querySelectorAll) yield* treesOf(inner);
  }
}
