// The page's tree as it was at some moment. Versions share whatever did not change, so each costs only what did.

import { isShown } from "../inject/prose.js";

const MAX_DEPTH = 520;
const OFF_SCREEN_PX = 5000;

/**
 * `shell` is a copy of the node without its children, and `text` what it shows, without white space.
 * @typedef {{ node: any, shell: any, text: string, children: Version[] }} Version
 */

// Text for screen readers lies in a box of one pixel, or far to the left.
function isOnShow(element) {
  if (!isShown(element)) return false;
  const { width, height, right } = element.getBoundingClientRect();
  return !(width === 1 && height === 1) && right + scrollX > -OFF_SCREEN_PX;
}

export class Versions {
  #inert = document.implementation.createHTMLDocument(); // where a copy loads and runs nothing
  #latest = new WeakMap();
  #stale = new Set(); // the nodes in which something has changed
  #restyled = new Set(); // those in which anything may have been shown or hidden
  #observer = new MutationObserver((records) => this.#note(records));

  constructor() {
    this.#observer.observe(document, { attributes: true, characterData: true, childList: true, subtree: true });
  }

  /** @returns {Version} of the body, as it is now */
  current() {
    this.#note(this.#observer.takeRecords());
    const version = this.#read(document.body, this.#restyled.has(document.documentElement), true, 0);
    this.#stale.clear();
    this.#restyled.clear();
    return version;
  }

  close() {
    this.#observer.disconnect();
  }

  #note(records) {
    for (const { type, target, addedNodes } of records) {
      for (let at = target; at; at = at.parentNode) this.#stale.add(at);
      for (const node of type === "attributes" ? [target, target.nextElementSibling] : addedNodes)
        this.#restyled.add(node);
    }
  }

  #read(node, isRestyled, parentShows, depth) {
    const old = this.#latest.get(node);
    const isText = node.nodeType === Node.TEXT_NODE;
    isRestyled ||= this.#restyled.has(node);
    if (old && !isText && !isRestyled && !this.#stale.has(node)) return old;
    const shows = isText ? parentShows : isOnShow(node);
    const isUnseen = !shows && !isText && isShown(node);
    const children = [];
    for (let child = depth < MAX_DEPTH && node.firstChild; child; child = child.nextSibling) {
      if (child.nodeType === Node.ELEMENT_NODE || child.nodeType === Node.TEXT_NODE)
        children.push(this.#read(child, isRestyled, shows, depth + 1));
    }
    let text = isText && shows ? node.data.replace(/\s+/g, "") : "";
    if (!isUnseen) for (const child of children) text += child.text;
    const shell = this.#inert.importNode(node, false);
    const isSame =
      old?.children.length === children.length &&
      old.text.length === text.length &&
      old.children.every((child, place) => child === children[place]) &&
      old.shell.isEqualNode(shell);
    if (!isSame) this.#latest.set(node, { node, shell, text, children });
    return this.#latest.get(node);
  }
}

// Puts the page's own nodes back as they were in this version.
export function revert({ node, shell, children }) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== shell.data) node.data = shell.data;
    return;
  }
  for (const name of node.getAttributeNames()) if (!shell.hasAttribute(name)) node.removeAttribute(name);
  for (const attribute of shell.attributes)
    if (node.getAttribute(attribute.name) !== attribute.value) node.setAttributeNode(attribute.cloneNode());
  const wanted = new Set(children.map((child) => child.node));
  for (const child of [...node.childNodes]) if (!wanted.has(child)) child.remove();
  let next = node.firstChild;
  for (const child of children) {
    if (child.node === next) next = next.nextSibling;
    else node.insertBefore(child.node, next);
    revert(child);
  }
}
