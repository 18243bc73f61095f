// Keeps what presses bring. What one press takes off show is copied, and goes back to its place once all are done:
// a page's scripts would trip over the copies.
//
// Attributes say what became of an element, and so pass to its copies. The walk reads them.

import { LOADING } from "blocksift:phrases";
import { isShown, setStyle } from "../inject/prose.js";
import { weigh } from "../length.js";

export const OPENED = "blocksift-opened"; // a press brought it; the value is that press's number
const TAB = "blocksift-tab"; // the label of the tab that shows it
const LABEL = "blocksift-label"; // of a control: it heads what it opened
const SURPLUS = "blocksift-surplus"; // a copy has its text, or it is a pop-up

const MAX_PLACEHOLDER_LENGTH = 40;
const MAX_COUNTER_LETTERS = 20;
const POPUP = "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip]";
const ROOMY = { height: "auto", "max-height": "none", overflow: "visible", "grid-template-rows": "none" };
const LOADING_WORDS = new RegExp(LOADING, "iu");

const isElement = ({ node }) => node.nodeType === Node.ELEMENT_NODE;
const kindOf = ({ shell }) => `${shell.nodeName} ${shell.classList?.[0] ?? ""}`;
const isPlaceholder = ({ text }) => text.length <= MAX_PLACEHOLDER_LENGTH && LOADING_WORDS.test(text);
const leavesOf = (version) => (isElement(version) ? version.children.flatMap(leavesOf) : version.text || []);
const mark = (node, name, value) => (value === null ? node.removeAttribute(name) : node.setAttribute(name, value));

function sharedLength(old, now) {
  const leaves = new Set(leavesOf(now));
  return leavesOf(old).reduce((sum, leaf) => sum + (leaves.has(leaf) ? leaf.length : 0), 0);
}

// Each version that has gone with the one that stands for it now: of the same node, or of a new one of its kind.
function paired(gone, come) {
  const byNode = new Map(come.values().map((version) => [version.node, version]));
  const reused = new Set(gone.values().map((version) => version.node));
  const byKind = Map.groupBy(
    come.values().filter((version) => !reused.has(version.node)),
    kindOf,
  );
  const heirOf = (old) => (old.node.isConnected ? byNode.get(old.node) : byKind.get(kindOf(old))?.shift());
  return [...gone].map((old) => [old, heirOf(old)]).filter(([, heir]) => heir);
}

// The answer that has come in behind the pressed question, as its sibling. It is new, however like the last one it is.
function insertedAnswer(old, now, { kind, around }) {
  const question = kind === "disclosure" && old.children.find((child) => child.text && around.has(child.node));
  if (!question) return null;
  const [before, after] = [old, now].map(({ children }) => {
    const place = children.findIndex((child) => child.text === question.text);
    return place < 0 ? [] : children.slice(place + 1).filter((child) => child.text);
  });
  return after[0] && after[0].text !== before[0]?.text && after[1]?.text === before[0]?.text ? after[0] : null;
}

// Such as "Page 2 of 9", or a clock.
const isCounter = (old, now) =>
  old.text.replace(/\P{L}/gu, "").length <= MAX_COUNTER_LETTERS &&
  /\d\D+\d/.test(old.text) &&
  isLine(now) &&
  now.node.localName !== "tr" &&
  old.text.replace(/\d+/g, "") === now.text.replace(/\d+/g, "");

// Whether its children make up one line or row, and mean nothing apart.
const isLine = ({ node, children }) =>
  node.localName === "tr" ||
  children.some((child) => child.text && (!isElement(child) || getComputedStyle(child.node).display === "inline"));

function isPopup(element, { kind }) {
  const positions = [element, element.firstElementChild ?? element].map((each) => getComputedStyle(each).position);
  if (element.closest(POPUP) || element.querySelector(POPUP)?.textContent === element.textContent) return true;
  return positions.includes("fixed") || (kind === "disclosure" && positions[0] === "absolute");
}

// A copy may owe its visibility to a state that its surroundings have left, and needs room that they did not plan for.
function makeRoom(copy, unclipped) {
  const css = getComputedStyle(copy);
  if (!isShown(copy)) setStyle(copy, { visibility: "visible", opacity: "1" });
  if (css.display === "none") setStyle(copy, { display: "revert" });
  for (let at = copy; at && !unclipped.has(at); at = at.parentElement) {
    unclipped.add(at);
    if (/hidden|clip/.test(getComputedStyle(at).overflowY) && at.scrollHeight > at.clientHeight + 1)
      setStyle(at, { ...ROOMY, "min-height": `${at.offsetHeight}px` });
  }
}

export class Collected {
  #held = new Map(); // for each parent: { copy, key, after }, where `after` is the child that the copy follows
  #heirs = new WeakMap(); // what stands for each node that the page has made anew
  #copies = new Set();

  // Compares the page before and after a press. Returns the elements that it brought, the length of their new text,
  // whether any only says "Loading", and whether a pop-up opened.
  add(before, after, press) {
    const result = { opened: [], length: 0, isLoading: false, hasPopup: false };
    this.#compare(before, after, { ...press, result });
    if (press.isLabel && result.length) mark(this.#heirOf(press.element), LABEL, "");
    return result;
  }

  finish() {
    for (const parent of [...this.#held.keys()]) this.#insertHeld(parent, parent, (node) => node);
    for (const element of document.querySelectorAll(`[${SURPLUS}]`)) element.remove();
    const copies = [...this.#copies].filter((copy) => copy.isConnected);
    const stacked = [...copies, ...copies.map((copy) => copy.nextElementSibling?.closest(`[${OPENED}]`))].filter(
      (element) => element && getComputedStyle(element).position === "absolute",
    );
    for (const copy of copies) setStyle(copy, { animation: "none", transition: "none" });
    for (const element of stacked) setStyle(element, { position: "static", transform: "none", height: "auto" });
    const unclipped = new Set();
    for (const copy of copies) makeRoom(copy, unclipped);
  }

  // The two versions are of one element, or of an element and its heir.
  #compare(old, now, press) {
    this.#inherit(old, now);
    if (old.node === press.bar) return;
    if (old.shell.hasAttribute(SURPLUS)) mark(now.node, SURPLUS, null);
    const answer = insertedAnswer(old, now, press);
    const { gone, come } = this.#differing(old, now, answer);
    const pairs = paired(gone, come);
    const isRun = (versions) => new Set([...versions].map(kindOf)).size < versions.size;
    const areRecords = press.turns && (isRun(gone) || isRun(come));
    const settle = (child, heir) => gone.delete(child) && come.delete(heir);
    for (const [child, heir] of areRecords ? [] : pairs)
      if (isCounter(child, heir) && !press.around.has(child.node)) settle(child, heir);
    const isAlone = [...gone].filter((child) => !press.around.has(child.node)).length === 1;
    for (const [child, heir] of pairs) {
      if (!gone.has(child) || !isElement(child)) continue;
      if (press.around.has(child.node) || (!areRecords && this.#changedInPart(child, heir, old, isAlone, press))) {
        settle(child, heir);
        this.#compare(child, heir, press);
      }
    }
    this.#hold(old, now, gone, press);
    this.#welcome(now, answer ? come.add(answer) : come, press, answer);
  }

  // The children that show text on one side only, but for the `answer`.
  #differing(old, now, answer) {
    const come = new Set(now.children.filter((child) => child.text && child !== answer));
    const gone = new Set(old.children.filter((child) => child.text && !come.delete(child)));
    const byText = Map.groupBy(come, (child) => child.text);
    for (const child of gone) {
      const alike = byText.get(child.text)?.filter((other) => come.has(other)) ?? [];
      const same = alike.find((other) => other.node === child.node) ?? (!child.node.isConnected && alike[0]);
      if (!same) continue;
      gone.delete(child);
      come.delete(same);
      this.#inheritAll(child, same);
    }
    return { gone, come };
  }

  // Whether the change lies within this element, rather than being the exchange of one panel or page for another.
  #changedInPart(old, now, parent, isAlone, { kind, turns, around }) {
    if (kind === "tab") {
      if (old.shell.matches("[role=tabpanel]")) return false;
      if (now.node.querySelector("[role=tabpanel]")) return true;
      if (around.has(parent.node)) return false;
    }
    if (!turns) return sharedLength(old, now) > 0;
    return !isLine(now) && (isAlone || 2 * sharedLength(old, now) > old.text.length);
  }

  #hold(old, now, gone, press) {
    let after = null;
    for (const child of old.children) {
      const node = this.#heirOf(child.node);
      const isHidden = node.parentNode === now.node && !now.children.some((other) => other.node === node && other.text);
      if (node.parentNode === now.node && (isHidden || !gone.has(child))) after = node;
      else for (const entry of this.#held.get(now.node) ?? []) if (entry.after === node) entry.after = after;
      if (!gone.has(child) || !this.#isWorthKeeping(child, now, press)) continue;
      const copy = this.#copy(child);
      if (press.kind === "tab" && !press.result.hasLeftPanel && press.leftLabel) {
        press.result.hasLeftPanel = true;
        if (!copy.hasAttribute(TAB)) mark(copy, TAB, press.leftLabel);
      }
      this.#copies.add(copy);
      this.#entries(now.node).push({ copy, key: `${copy.getAttribute(TAB)} ${child.text}`, after });
      if (isHidden) mark(node, SURPLUS, "");
    }
  }

  // What a "load more" takes away is a teaser, or prose that `changes.js` puts back.
  #isWorthKeeping(version, parent, { kind, turns, around }) {
    const { node, shell, text } = version;
    if (kind === "more" || !isElement(version) || shell.hasAttribute(SURPLUS) || isPlaceholder(version)) return false;
    if (shell.matches(POPUP) || (kind === "chosen" && around.has(node)) || !/[\p{L}\p{N}]/u.test(text)) return false;
    if (turns || kind === "tab" || shell.hasAttribute(OPENED)) return true;
    return !shell.matches("button, [role=button]") && !parent.text.includes(text.replace(/[.…]+$/, ""));
  }

  #welcome(parent, come, press, answer) {
    const { result, kind } = press;
    const entries = this.#entries(parent.node);
    for (const version of come) {
      const { node, text } = version;
      result.isLoading ||= isPlaceholder(version);
      if (!isElement(version)) {
        result.length += weigh(text);
      } else if (kind !== "chosen" && isPopup(node, press)) {
        result.hasPopup = true;
        mark(node, SURPLUS, "");
      } else {
        const label = kind === "tab" && !result.opened.length ? press.label : null;
        if (kind === "tab") mark(node, TAB, label);
        const key = `${node.getAttribute(TAB)} ${text}`;
        const isHere = ({ after }) => version !== answer || this.#heirOf(after) === node.previousSibling;
        const known = entries.findIndex((entry) => entry.key === key && isHere(entry));
        // Tabs are pressed in order, so a panel that shows again is now in its right place.
        if (known >= 0 && kind === "tab") entries.splice(known, 1);
        mark(node, SURPLUS, known >= 0 && kind !== "tab" ? "" : null);
        if (node.hasAttribute(SURPLUS)) continue;
        mark(node, OPENED, press.number);
        result.opened.push(node);
        result.length += weigh(text);
      }
    }
  }

  #copy({ node, shell, children }) {
    const copy = shell.cloneNode(false);
    const copies = new Map(children.map((child) => [child.node, copy.appendChild(this.#copy(child))]));
    this.#insertHeld(node, copy, (child) => copies.get(child));
    return copy;
  }

  // Inserts what is held for `parent` into `target`, which is that element or a copy of it.
  #insertHeld(parent, target, counterpartOf) {
    for (const [after, entries] of Map.groupBy(this.#held.get(parent) ?? [], (entry) => this.#heirOf(entry.after))) {
      const copies = entries.map((entry) => entry.copy);
      if (!after) target.prepend(...copies);
      else if (counterpartOf(after)?.parentNode === target) counterpartOf(after).after(...copies);
      else target.append(...copies);
    }
    this.#held.delete(parent);
  }

  #entries(parent) {
    return this.#held.get(parent) ?? this.#held.set(parent, []).get(parent);
  }

  #heirOf(node) {
    return (node && !node.isConnected && this.#heirs.get(node)?.at(-1)) || node;
  }

  #inherit(old, now) {
    if (old.node === now.node) return;
    const line = this.#heirs.get(old.node) ?? []; // shared by all that have stood in this place
    line.push(now.node);
    this.#heirs.set(old.node, line).set(now.node, line);
    if (this.#held.has(old.node)) this.#held.set(now.node, this.#held.get(old.node)).delete(old.node);
    for (const name of isElement(old) && isElement(now) ? [OPENED, TAB, LABEL] : [])
      mark(now.node, name, old.shell.getAttribute(name));
  }

  #inheritAll(old, now) {
    if (old === now) return;
    this.#inherit(old, now);
    old.children.forEach((child, place) => {
      if (child.text === now.children[place]?.text) this.#inheritAll(child, now.children[place]);
    });
  }
}
