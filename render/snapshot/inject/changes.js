// Records how the page changes after arrival, so that prose which was on show can be put back before the snapshot.

import { GATE } from "blocksift:phrases";
import { textNodes } from "../dom.js";
import { weigh } from "../length.js";
import { POLL_MS, wake } from "./events.js";
import { FULL_LENGTH, isShown, ownLength, proseRuns, setStyle } from "./prose.js";

const MIN_LOST_LENGTH = 60;
export const MIN_ADDED_LENGTH = 80;
const MIN_RETAINED_SHARE = 0.7;
const CHUNK_LETTERS = 20;
const MIN_CLIPPED_PX = 40;
const MAX_GATE_LENGTH = 800;
const GATE_WORDS = new RegExp(GATE, "iu");
const TEX = /\$.*\$|\\[([]/s; // a typesetter replaces it with a formula

const letters = (text) => text.replace(/[^\p{L}]+/gu, "").toLowerCase();
const textOf = (nodes) => nodes.map((node) => node.textContent.trim()).join("");
// Whether new text is only a wall, or a remnant, where prose of this length stood.
const isWallOrRemnant = (text, lostLength) =>
  lostLength >= Math.max(FULL_LENGTH, 2 * weigh(text)) ||
  (weigh(text) < Math.min(MAX_GATE_LENGTH, 2 * lostLength) && GATE_WORDS.test(text));
const linkedSheets = () => [...document.styleSheets].filter((sheet) => sheet.href).length;

export class Changes {
  shown = new Map(); // each text node that has been on show, with its text then
  log = []; // { record, batch } for each change to the tree; a batch is what one task did
  added = new Set();
  restyled = new Set();
  grown = []; // the elements that have gained prose, in order
  rewritten = []; // the targets of changes that took text away, in order
  #unread = [];
  #batch = 0;
  #waking = 0; // a timer: new prose is noted while it is on show, but not at each of an animation's steps
  #sheets = linkedSheets();
  #observer = new MutationObserver((records) => {
    this.#take(records);
    if (this.#unread.length && !this.#waking)
      this.#waking = setTimeout(() => {
        this.#waking = 0;
        wake();
      }, POLL_MS);
  });

  constructor() {
    this.note(document.body);
    this.#observer.observe(document, {
      childList: true,
      characterData: true,
      subtree: true,
      attributeFilter: ["class", "style", "hidden"],
    });
  }

  note(root) {
    for (const run of proseRuns(root)) if (!this.shown.has(run)) this.shown.set(run, run.data);
  }

  // Forgets all but the first so many runs of prose: the later ones were another page's, or a pop-up's.
  forgetProse(count) {
    this.update();
    for (const run of [...this.shown.keys()].slice(count)) this.shown.delete(run);
  }

  // Notes the prose that has come since the last call, and says whether the tree has changed.
  update() {
    this.#take(this.#observer.takeRecords());
    const nodes = this.#unread.splice(0);
    for (const node of new Set(nodes)) {
      if (!node.isConnected || !node.parentElement) continue;
      const before = this.shown.size;
      this.note(node);
      if (this.shown.size > before && weigh(node.textContent) >= MIN_ADDED_LENGTH) this.grown.push(node.parentElement);
    }
    return nodes.length > 0;
  }

  #take(records) {
    this.#batch++;
    for (const record of records) {
      if (record.type === "attributes") this.restyled.add(record.target);
      else if (record.type === "characterData") {
        this.#unread.push(record.target);
        this.rewritten.push(record.target.parentElement);
      } else {
        this.log.push({ record, batch: this.#batch });
        for (const node of record.addedNodes) {
          this.added.add(node);
          this.#unread.push(node);
        }
        if (record.removedNodes.length) this.rewritten.push(record.target);
      }
    }
  }

  // Puts back the prose that was removed, cut short or hidden, except inside the elements of `rebuilt`.
  restore(rebuilt) {
    this.#take(this.#observer.takeRecords());
    this.#observer.disconnect();
    if (!this.log.length && !this.restyled.size && !this.rewritten.length) return;
    const gone = [...this.shown].filter(
      ([run, text]) => !(run.isConnected && run.data === text && isShown(run.parentElement)),
    );
    if (gone.length) {
      const isOnShow = this.#matcher(new Set(gone.map(([run]) => run)));
      const lost = new Map(gone.filter(([, text]) => !TEX.test(text) && !isOnShow(text)));
      this.#reinsert(lost, rebuilt, isOnShow);
      for (const [run, text] of lost) if (run.data !== text && ownLength(text) >= MIN_LOST_LENGTH) rewrite(run, text);
      this.#unhide(lost);
    }
    for (const element of this.restyled)
      if (this.#clipsProse(element)) setStyle(element, { height: "auto", "max-height": "none" });
  }

  // A test of whether a text is still on show, in whatever nodes: frameworks and highlighters make them anew.
  #matcher(gone) {
    const whole = new Set();
    const chunks = new Set();
    let fresh = "";
    for (const node of document.body ? textNodes(document.body) : []) {
      if (!node.data.trim() || !isShown(node.parentElement)) continue;
      whole.add(node.data.trim());
      if (gone.has(node) || !this.shown.has(node) || this.#isNew(node)) fresh += letters(node.data);
    }
    for (let at = 0; at + CHUNK_LETTERS <= fresh.length; at++) chunks.add(fresh.slice(at, at + CHUNK_LETTERS));
    return (text) => {
      if (whole.has(text.trim())) return true;
      const sought = letters(text);
      const count = Math.floor(sought.length / CHUNK_LETTERS);
      if (!count) return fresh.includes(sought);
      let found = 0;
      for (let at = 0; at < count; at++)
        if (chunks.has(sought.slice(at * CHUNK_LETTERS, (at + 1) * CHUNK_LETTERS))) found++;
      return found >= MIN_RETAINED_SHARE * count;
    };
  }

  #isNew(node) {
    while (node && !this.added.has(node)) node = node.parentNode;
    return Boolean(node);
  }

  // A wall, or far less text, that took the place of prose goes again. Any other replacement stays beside it.
  #reinsert(lost, rebuilt, isOnShow) {
    const removals = new Map();
    for (const entry of this.log) for (const node of entry.record.removedNodes) removals.set(node, entry);
    // What each parent lost in each batch. A run may have left within a node that was then removed in its turn.
    const losses = new Map();
    for (const [run, text] of lost) {
      const entries = [];
      const passed = new Set();
      for (let node = run; node && !passed.has(node); node = node.parentNode ?? removals.get(node)?.record.target) {
        passed.add(node);
        if (!node.parentNode && removals.has(node)) entries.push(removals.get(node));
      }
      if (!passed.has(document) || rebuilt.some((element) => passed.has(element))) {
        lost.delete(run);
        continue;
      }
      for (const { record, batch } of entries) {
        const batches = losses.get(record.target) ?? losses.set(record.target, new Map()).get(record.target);
        batches.set(batch, (batches.get(batch) ?? 0) + ownLength(text));
      }
    }
    const affected = this.log.filter(({ record, batch }) => losses.get(record.target)?.get(batch) >= MIN_LOST_LENGTH);
    for (const batch of [...Map.groupBy(affected, (entry) => entry.batch).values()].reverse()) {
      for (const [parent, entries] of Map.groupBy(batch, (entry) => entry.record.target)) {
        const records = entries.map((entry) => entry.record).reverse();
        const added = records.flatMap((record) => [...record.addedNodes]);
        const replacement = added.filter((node) => node.parentNode === parent);
        if (isWallOrRemnant(textOf(added), losses.get(parent).get(entries[0].batch))) {
          // A scroll handler may have put up the same wall again and again.
          const texts = new Set(added.map((node) => node.textContent));
          for (const node of [...parent.childNodes])
            if (this.added.has(node) && texts.has(node.textContent)) node.remove();
          records.forEach(undoRecord);
        } else if (parent !== document && parent !== document.documentElement) {
          for (const record of records) insertBeside(record, replacement[0], isOnShow);
        }
      }
    }
  }

  #unhide(lost) {
    // A stylesheet that came late hides what was never meant to be seen.
    const lateSheet = linkedSheets() !== this.#sheets;
    const hiders = new Map();
    for (const [run, text] of lost) {
      for (
        let element = run.parentElement;
        element?.isConnected && !isShown(element);
        element = element.parentElement
      ) {
        hiders.set(element, (hiders.get(element) ?? 0) + ownLength(text));
      }
    }
    const outermost = [...hiders.keys()].filter((element) => !hiders.has(element.parentElement));
    const wanted = new Set(
      outermost.filter(
        (element) =>
          hiders.get(element) >= MIN_LOST_LENGTH &&
          (!lateSheet || this.restyled.has(element)) &&
          getComputedStyle(element).position !== "fixed",
      ),
    );
    for (const element of [...hiders.keys()].reverse()) {
      let root = element;
      while (hiders.has(root.parentElement)) root = root.parentElement;
      if (!wanted.has(root)) continue;
      element.removeAttribute("hidden");
      const css = getComputedStyle(element);
      setStyle(element, { transition: "none", animation: "none", visibility: "visible", opacity: "1" });
      if (css.display === "none") setStyle(element, { display: "revert" });
      if (css.position === "absolute") setStyle(element, { position: "static" });
    }
  }

  #clipsProse(element) {
    if (!element.isConnected || element.textContent.length < FULL_LENGTH / 3 || this.#isNew(element)) return false;
    if (
      !/hidden|clip/.test(getComputedStyle(element).overflowY) ||
      element.scrollHeight < element.clientHeight + MIN_CLIPPED_PX
    )
      return false;
    return textNodes(element).some((node) => this.shown.has(node));
  }
}

const childOrNull = (parent, node) => (node?.parentNode === parent ? node : null);

function rewrite(run, old) {
  const isRemnant = letters(old).includes(letters(run.data)) || isWallOrRemnant(run.data, weigh(old));
  if (!isRemnant) run.after(document.createElement("br"), run.data);
  run.data = old;
}

function undoRecord({ target, addedNodes, removedNodes, nextSibling }) {
  for (const node of addedNodes) if (node.parentNode === target) node.remove();
  const next = childOrNull(target, nextSibling);
  for (const node of removedNodes) if (node !== next && !node.contains(target)) target.insertBefore(node, next);
}

// Keeps the old beside the new, less what the new says again. A splash screen stays out, and nothing is covered.
function insertBeside({ target, removedNodes, nextSibling }, replacement, isOnShow) {
  const next = childOrNull(target, nextSibling) ?? childOrNull(target, replacement);
  for (const node of [...removedNodes]) {
    if (node.parentNode || node.contains(target)) continue;
    for (const text of textNodes(node))
      if (text.data.trim() && isOnShow(text.data) && (text === node || text.parentNode.childNodes.length === 1))
        text.data = "";
    target.insertBefore(node, next);
    const position = node instanceof Element ? getComputedStyle(node).position : "static";
    if (position === "fixed") node.remove();
    else if (position === "absolute") setStyle(node, { position: "static" });
  }
}
