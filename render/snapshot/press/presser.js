// Presses the controls in the content, one after the other, and says where text was left behind.

import { isDataRequest } from "../dom.js";
import { ask } from "../inject/ask.js";
import { MIN_ADDED_LENGTH } from "../inject/changes.js";
import { POLL_MS, sleep } from "../inject/events.js";
import { isShown } from "../inject/prose.js";
import { finishAnimations } from "../inject/settle.js";
import { Collected, OPENED } from "./collected.js";
import { allowedWrites, objectionTo } from "./objections.js";
import { pressables } from "./pressables.js";
import { labelOf, quoted } from "./traits.js";
import { revert, Versions } from "./versions.js";

const MAX_PRESSES = { more: 20, next: 200, chosen: 200, tab: 200, disclosure: 500 };
const MAX_ASKING_PRESSES = 50; // those that make the page ask its server for something
const MAX_NESTING = 6;
const LATE_PANEL_MS = 2000; // for a panel that says "Loading" while nothing is known to be on its way

const requestCount = () => performance.getEntriesByType("resource").filter(isDataRequest).length;
const headline = () => document.querySelector("h1")?.textContent;

// Some libraries act when the button goes down.
function click(element) {
  element.closest("a[target]")?.addEventListener("click", (event) => event.preventDefault(), { once: true });
  const init = { bubbles: true, cancelable: true, composed: true, pointerType: "mouse", isPrimary: true };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"])
    element.dispatchEvent(new PointerEvent(type, init));
  element.dispatchEvent(new PointerEvent("click", { ...init, detail: 1 }));
}

function pathOf(element) {
  const parent = element.parentElement;
  return parent ? `${pathOf(parent)}/${[...parent.childNodes].indexOf(element)}` : "";
}

export class Presser {
  #page;
  #selectors;
  #versions = null; // from the first press on
  #collected = new Collected();
  #identity = null; // the page's address and title before any press
  #opened = []; // what the latest presses brought, outermost first: the controls in there come first
  #views = new Set(); // the numbers of the presses that exchanged a panel or a page
  #spentPlaces = new Set();
  #spentElements = new WeakMap();
  #counts = { more: 0, next: 0, chosen: 0, tab: 0, disclosure: 0, asking: 0, all: 0 };
  #reported = new Set();
  #hasEnded = false;
  #unpressedGuesses = new Map(); // for each kind, why one that has only its look to go by was left alone
  #fruitfulGuesses = new Set(); // the kinds of which another such brought text

  // `selectors` are the user's own controls.
  constructor(page, selectors) {
    this.#page = page;
    this.#selectors = selectors;
  }

  // The user's next control. It is pressed wherever it stands, and whatever it says.
  nextChosen() {
    for (const selector of this.#hasEnded ? [] : this.#selectors) {
      for (const element of this.#page.select(selector)) {
        const control = { element, bar: element, kind: "chosen", label: labelOf(element) };
        if (isShown(element) && !element.matches(":disabled") && !this.#isSpent(control)) return control;
      }
    }
    return null;
  }

  next() {
    if (this.#hasEnded || !document.body) return null;
    finishAnimations(); // a control may be fading in
    const chosen = this.nextChosen();
    if (chosen || this.#page.hasSequel()) return chosen;
    while (true) {
      const roots = this.#opened.at(-1)?.filter((element) => element.isConnected) ?? [document.body];
      for (const root of roots) {
        for (const control of pressables(root, this.#page.isInContent, (each) => this.#isSpent(each))) {
          const objection = objectionTo(control);
          if (!objection) return control;
          this.#spend(control);
          const detail = `${quoted(control.label)} was not pressed, since ${objection}`;
          if (control.isGuess) this.#unpressedGuesses.set(control.kind, detail);
          else if (control.isPromising || control.kind === "next") this.#report("unopened", detail);
        }
      }
      if (!this.#opened.pop()) return null;
    }
  }

  // Presses what `find` gives until it gives no more. Returns whether it pressed anything.
  async pressAll(find = () => this.next()) {
    const before = this.#counts.all;
    for (let control = find(); control; control = find()) {
      const count = this.#counts[control.kind];
      const isOver = this.#page.isOutOfTime() || this.#counts.asking >= MAX_ASKING_PRESSES;
      if (isOver || count >= MAX_PRESSES[control.kind] || this.#opened.length > MAX_NESTING) {
        this.#report("bound", `${quoted(control.label)} was still there after ${count} presses`);
        this.#spend(control);
        this.#hasEnded = isOver;
      } else await this.#press(control);
    }
    return this.#counts.all > before;
  }

  // Puts all that was collected in its place, in a page that no longer runs.
  finish() {
    if (!this.#versions) return;
    for (const [kind, detail] of this.#unpressedGuesses)
      if (this.#fruitfulGuesses.has(kind)) this.#report("unopened", detail);
    this.#versions.close();
    this.#collected.finish();
    const { url, title } = this.#identity;
    if (location.href !== url) history.replaceState(history.state, "", url);
    if (document.title !== title) document.title = title;
  }

  async #press(control) {
    const { element, kind, label, selected } = control;
    const page = this.#page;
    this.#versions ??= new Versions();
    this.#identity ??= { url: location.href, title: document.title };
    this.#counts[kind]++;
    const number = String(++this.#counts.all);
    const around = new Set();
    for (let at = element; at; at = at.parentElement) around.add(at);
    const turns = kind === "next" || kind === "chosen";
    const press = { ...control, number, around, turns, leftLabel: selected && labelOf(selected) };
    const keys = this.#keysOf(control);
    if (selected && control.strip.indexOf(selected) < control.strip.indexOf(element))
      this.#spend({ element: selected, label: press.leftLabel });

    const before = this.#versions.current();
    const start = { url: new URL(location.href), headline: headline(), requests: requestCount() };
    const [prose, height] = [page.changes.shown.size, element.parentElement.scrollHeight];
    const { refusals } = ask("press", { isLoggedIn: page.isLoggedIn, allowedWrites: allowedWrites(control) });
    let after = await this.#react(() => click(element));
    if (this.#hasLeft(control, start, after)) return this.#takeBack(control, keys, before, prose);
    let result = this.#collected.add(before, after, press);
    for (const end = performance.now() + LATE_PANEL_MS; result.isLoading && performance.now() < end; ) {
      const waiting = this.#versions.current();
      await sleep(POLL_MS);
      after = await this.#react(() => {});
      if (after.text !== waiting.text) result = this.#collected.add(waiting, after, { ...press, leftLabel: null });
    }
    if (result.hasPopup && !result.length) {
      const closing = new KeyboardEvent("keydown", { key: "Escape", keyCode: 27, bubbles: true });
      await this.#react(() => (element.ariaExpanded === "true" ? click(element) : element.dispatchEvent(closing)));
      page.changes.forgetProse(prose);
    }
    const state = ask("pressed");
    this.#counts.asking += Number(requestCount() > start.requests);
    this.#judge(control, result, state, after === before);
    if (control.isGuess && result.length) this.#fruitfulGuesses.add(kind);

    if (kind !== "disclosure" && kind !== "more") this.#views.add(number);
    if (result.opened.length && kind !== "next" && kind !== "more" && kind !== "chosen")
      this.#opened.push(result.opened);
    const hasGrown = result.length > 0 || (kind === "more" && element.parentElement?.scrollHeight > height);
    const repeats =
      kind === "chosen"
        ? element.ariaExpanded !== "true" && labelOf(element) === label
        : kind === "more" || (kind === "next" && !control.isNumber);
    if (!(repeats && hasGrown && state.refusals === refusals)) this.#spend(control, keys);
  }

  // Does something, and returns the page's version once it has reacted. No frame is drawn, so no animation would end.
  async #react(action) {
    const reaction = this.#page.act(action);
    await this.#page.wait(reaction);
    if (finishAnimations()) await this.#page.wait(reaction);
    finishAnimations();
    return this.#versions.current();
  }

  #judge({ kind, label, isPromising }, result, state, isUnchanged) {
    // A press that brought text, and whose refused requests had no reader, has lost nothing. The hooks cannot say that
    // of sockets and workers. `render.visit.page_reader` drops this gap if nothing was refused at all.
    const isEmpty = result.length < (kind === "more" ? MIN_ADDED_LENGTH : 1);
    if (this.#page.isLoggedIn && (state.refusals || state.restless || isEmpty))
      this.#report("login", `${quoted(label)} tried to send more than a GET, which is not allowed with a login`);
    if (result.isLoading) this.#report("wait", `what ${quoted(label)} opens was still loading`);
    else if (state.withheld && isEmpty) this.#report("unopened", `${quoted(label)} tried to send more than a GET`);
    else if (isPromising && isUnchanged && kind !== "more")
      this.#report("unopened", `${quoted(label)} did not answer to a press`);
  }

  // Whether the page's own router has put another page in its place.
  #hasLeft({ kind, twin }, start, after) {
    if (twin && !after.text.includes(twin.textContent.replace(/[^\p{L}\p{N}]+$|\s+/gu, "").slice(1))) return true;
    if (location.href === start.url.href) return false;
    const hasNewPath = location.pathname !== start.url.pathname;
    const hasNewHeadline = start.headline !== undefined && headline() !== start.headline;
    if (kind === "next") return hasNewPath && hasNewHeadline; // a slide may have a headline, and a page a path
    return hasNewHeadline || (hasNewPath && (kind === "disclosure" || kind === "tab"));
  }

  // The page's scripts now believe in another page, so nothing more can be pressed.
  #takeBack(control, keys, before, prose) {
    ask("freeze");
    revert(before);
    this.#page.changes.forgetProse(prose);
    this.#spend(control, keys);
    const isLeft = (each) => !each.isPromising || this.#isSpent(each);
    const [left] = pressables(document.body, this.#page.isInContent, isLeft);
    if (left)
      this.#report("unopened", `${quoted(left.label)} was not pressed, since ${quoted(control.label)} led away`);
    if (control.kind === "chosen") this.#report("unopened", `${quoted(control.label)} leads to another page`);
    this.#hasEnded = true;
  }

  // A page may make a control anew, or use it again in its next panel. So it is known by its label and its place too.
  #keysOf(control) {
    const name = this.#nameOf(control);
    return { name, place: `${name} ${control.isNumber ? "" : pathOf(control.element)}` };
  }

  #nameOf({ element, label }) {
    let view = element.closest(`[${OPENED}]`);
    while (view && !this.#views.has(view.getAttribute(OPENED))) view = view.parentElement.closest(`[${OPENED}]`);
    return `${view?.getAttribute(OPENED)} ${label.replace(/[^\p{L}\p{N}]/gu, "")}`;
  }

  #isSpent(control) {
    if (!this.#spentPlaces.size) return false;
    if (this.#spentElements.get(control.element) === this.#nameOf(control)) return true;
    return this.#spentPlaces.has(this.#keysOf(control).place);
  }

  #spend(control, { name, place } = this.#keysOf(control)) {
    this.#spentElements.set(control.element, name);
    this.#spentPlaces.add(place);
    if (control.element.isConnected && control.kind === "chosen")
      this.#spentPlaces.add(this.#keysOf({ ...control, label: labelOf(control.element) }).place);
  }

  // One example of each cause is enough.
  #report(cause, detail) {
    if (!this.#reported.has(cause)) this.#page.missed(cause, detail);
    this.#reported.add(cause);
  }
}
