// Waits for what may still add text to a page. Timers cost no waiting, since `hooks/timers.js` moves the clock and runs them.

import { Presser } from "../press/presser.js";
import { ask, Interruption } from "./ask.js";
import { Changes } from "./changes.js";
import { nextEvent, nextTask, POLL_MS, sleep } from "./events.js";
import { contentFrames, hasEnded, isAwaitingImages, isFrameLoading, pendingScripts } from "./loading.js";
import { isFull, isInContent, isShown, saysSomething } from "./prose.js";
import { rebuildList } from "./scroll.js";
import { Article } from "./sequel.js";
import { saysLoading, vacancies } from "./vacancies.js";

const MIN_GROWTH = 20;
const MAX_HURRIED = 300;
const PROMPT_MS = 100;
const REACTION_MS = 3000; // of page time, for the timers that a scroll or a press has set
const AWAITED_TIMERS_MS = 120_000; // of page time, for an element that the user waits for, or that says "Loading"
// While the content has an empty place: page time for timers that do not loop, and real time for the answer of a
// socket or worker, and for what a worker may send after that.
const VACANCY_MS = { timers: 30_000, answer: 3000, afterAnswer: 300 };
const IMAGES_MS = 5000;
// A "full" page shows real text, and a "thin" one only its frame. `timers` is page time since the text last grew, and
// `horizon` is page time in all. The others are real time: for each request, script or frame, and for a socket or worker.
const PATIENCE_MS = {
  full: { timers: 5000, horizon: 10000, request: 5000, frame: 3000, stir: 0 },
  thin: { timers: 10000, horizon: 20000, request: 10000, frame: 6000, stir: 1500 },
};

const hostOf = (url) => URL.parse(url)?.host || location.host;

// A page whose scripts run, from its arrival to its snapshot.
export class LivePage {
  changes = null;
  largest = 0; // the most text that it has held
  gaps = []; // why text may be missing
  scripts = []; // the addresses of those that the browser has reported in flight
  #plan;
  #end;
  #full = false;
  #article = null;
  #arrival = []; // its prose when it became full
  #grewAt = performance.now();
  #grewAtSkewMs = 0;
  #firstSeen = new Map();
  #givenUp = new Set();
  #arrived = false;
  #announced = false;
  #workAwaitedAt = null;
  #absent; // the selectors that the user waits for, and that have yet to match

  constructor(plan) {
    this.#plan = plan;
    this.#absent = [...plan.waitFor];
    this.isLoggedIn = plan.loggedIn;
    this.#end = performance.now() + plan.budgetMs;
    this.presser = new Presser(this, plan.click);
  }

  isOutOfTime = () => performance.now() >= this.#end;
  isInContent = (element) => isInContent(element, this.#arrival);
  grewInContent = (since) => [...new Set(this.changes.grown.slice(since))].some(this.isInContent);
  hasSequel = () => this.changes.added.size > 0 && this.#article?.sequels(this.changes.added).length > 0;
  missed = (cause, detail) => void this.gaps.push({ cause, detail });

  // Runs what the page does at once, notes what a reader then finds, and lets the rest of its timers go. A page that
  // tries to leave interrupts this, and it is called again if the page stays.
  async arrive() {
    if (this.#arrived) return;
    if (isFull()) ask("hold", "always");
    for (let count = 0; count < MAX_HURRIED && ask("hurry", { maxSkewMs: PROMPT_MS, after: 0 }).ran; count++)
      await nextTask();
    this.changes ??= new Changes();
    this.#look(true, 0);
    this.#arrived = true;
    ask("arrive");
  }

  // Does something that a reader might, and returns the terms on which `wait` awaits the page's reaction.
  act(action, withinMs = REACTION_MS) {
    const { newestTimer, skewMs } = ask("act");
    action();
    return { after: newestTimer, maxSkewMs: skewMs + withinMs };
  }

  // Returns once nothing is on its way and no timer is due. Given a `reaction`, only the timers that it set are run.
  async wait(reaction) {
    let hurried = 0;
    let grownBeforeHorizon = null;
    while (true) {
      const state = ask();
      this.#look(this.changes.update(), state.skewMs);
      const patience = PATIENCE_MS[this.#full ? "full" : "thin"];
      const quietMs = performance.now() - this.#grewAt;
      const awaited = this.#awaited(state, patience);
      if (this.isOutOfTime()) {
        if (awaited) this.missed("bound", `the time for late content ran out while ${hostOf(awaited)} was awaited`);
        return;
      }
      if (awaited) await nextEvent();
      else if (this.#plan.images && quietMs < IMAGES_MS && isAwaitingImages()) await sleep(POLL_MS);
      else if (!this.#announced && document.readyState !== "complete") await this.#announceLoad();
      else {
        const maxSkewMs = Math.min(this.#grewAtSkewMs + patience.timers, patience.horizon);
        if (state.skewMs < patience.horizon - patience.timers / 2 && hurried < MAX_HURRIED / 2)
          grownBeforeHorizon = this.changes.grown.length;
        const ran = hurried < MAX_HURRIED && ask("hurry", reaction ?? { maxSkewMs, after: 0 }).ran;
        hurried += ran;
        const stirs = !ran && quietMs < patience.stir && !reaction && state.stirring;
        await (stirs ? sleep(POLL_MS) : nextTask());
        if (ran || stirs) continue;
        const size = this.largest;
        const last = ask();
        this.#look(this.changes.update(), last.skewMs);
        if (this.largest > size || this.#awaited(last, patience)) continue;
        if (
          !reaction &&
          last.stirring &&
          grownBeforeHorizon !== null &&
          this.grewInContent(grownBeforeHorizon) &&
          last.skewMs >= patience.horizon / 2
        ) {
          this.missed("bound", `timers were still adding text after ${patience.horizon / 1000} s`);
        }
        if (reaction || hurried++ >= MAX_HURRIED || !(await this.#mayFillVacancy(last))) return;
        grownBeforeHorizon = null;
      }
    }
  }

  // Gives a late timer, a socket or a worker its turn, if the content has a place for its text. Returns whether it did.
  async #mayFillVacancy(state) {
    const { stirring, hasSocket, work, realMs } = state;
    const places = stirring ? vacancies(this.isInContent) : [];
    if (!places.length) return false;
    const isLoading = places.some(saysLoading);
    const maxSkewMs = isLoading ? AWAITED_TIMERS_MS : VACANCY_MS.timers;
    if (ask("hurry", { maxSkewMs, after: 0, skipsLoops: true }).ran) return true;
    const awaitsSocket = hasSocket && isLoading; // many a finished page has a socket and an empty box
    if (work.at === null && !awaitsSocket) return false;
    this.#workAwaitedAt ??= realMs;
    const isDue = awaitsSocket || !work.isAnswered || realMs - work.at < VACANCY_MS.afterAnswer;
    if (isDue && realMs - this.#workAwaitedAt < VACANCY_MS.answer) {
      await sleep(POLL_MS);
      return true;
    }
    if (!work.isAnswered) this.missed("wait", "a worker had not answered");
    else if (awaitsSocket) this.missed("wait", "a socket was open, and the content was still loading");
    return false;
  }

  // What one of the user's selectors matches.
  select(selector) {
    try {
      return [...document.querySelectorAll(selector)];
    } catch {
      this.missed("unopened", `the browser does not know the selector ${selector}`);
      return [];
    }
  }

  // Presses the user's controls as they appear, until all that the user waits for has been on show. Unless it
  // `mayPress`, it returns at the first such control.
  async awaitSelectors(mayPress) {
    while (true) {
      this.#absent = this.#absent.filter((selector) => !this.select(selector).some(isShown));
      if (!mayPress && this.presser.nextChosen()) return;
      if (await this.presser.pressAll(() => this.presser.nextChosen())) continue;
      if (!this.#absent.length || this.isOutOfTime()) break;
      const { ran } = ask("hurry", { maxSkewMs: AWAITED_TIMERS_MS, after: 0 });
      await (ran ? nextTask() : sleep(POLL_MS));
      await this.wait(this.act(() => {}));
    }
    for (const selector of this.#absent.splice(0)) this.missed("wait", `${selector} did not appear`);
  }

  // Leaves the page as it was on arrival, plus what has been added to it.
  finish(lists) {
    const { failures, refusals } = ask("freeze");
    for (const url of new Set(failures)) this.missed("part", `a request for ${URL.parse(url).pathname} failed`);
    if (refusals && !this.gaps.some(({ cause }) => cause === "login"))
      this.missed("login", "a request other than a GET came after a press");
    this.presser.finish();
    this.changes.restore(lists.map((list) => list.element));
    lists.forEach(rebuildList);
    if (this.changes.added.size) this.#article?.removeSequels(this.changes.added);
  }

  #look(changed, skewMs) {
    if (changed) {
      if (document.all.length > this.#plan.maxElements) throw new Interruption("TooManyElements");
      const size = (document.body?.textContent.length ?? 0) + window.length * MIN_GROWTH;
      if (size >= this.largest + MIN_GROWTH)
        [this.largest, this.#grewAt, this.#grewAtSkewMs] = [size, performance.now(), skewMs];
    }
    if (this.#full) return;
    this.#full = isFull();
    if (this.#full) {
      if (this.changes.restyled.size) this.changes.note(document.body);
      this.#article = new Article();
      this.#arrival = [...this.changes.shown.keys()];
    }
    if (changed || this.#full) ask("hold", this.#full ? "always" : saysSomething() ? "once seen" : "never");
  }

  // The address of something in flight that is still worth waiting for. Those that are overdue are recorded as gaps.
  #awaited(state, patience) {
    const ageOf = (thing) =>
      performance.now() - (this.#firstSeen.get(thing) ?? this.#firstSeen.set(thing, performance.now()).get(thing));
    const requests = Object.values(state.requests).filter(({ polls }) => !(polls && this.#full));
    // Markup cannot tell a slow script from one that was never asked for, so only those that the browser
    // reports in flight are recorded as gaps.
    const inFlight = [
      ...requests.map(({ url, since }) => ({
        url,
        leftMs: patience.request - (state.realMs - since),
        kind: "a request to",
      })),
      ...pendingScripts().map(({ src }) => ({ url: src, leftMs: patience.request - ageOf(src), kind: null })),
      ...this.scripts
        .filter((url) => !performance.getEntriesByName(url).length)
        .map((url) => ({ url, leftMs: patience.request - ageOf(url), kind: "a script from" })),
      ...(window.length ? contentFrames().filter(isFrameLoading) : []).map((frame) => ({
        url: frame.src,
        leftMs: patience.frame - ageOf(frame),
        kind: this.isInContent(frame) && "a frame from",
      })),
    ];
    this.#givenUp = new Set(
      inFlight.filter(({ leftMs, kind }) => leftMs <= 0 && kind).map(({ url, kind }) => `${kind} ${hostOf(url)}`),
    );
    const first = inFlight.find(({ leftMs }) => leftMs > 0);
    return first ? first.url || location.href : null;
  }

  get givenUp() {
    return [...this.#givenUp].map((what) => ({ cause: "wait", detail: `${what} had not ended` }));
  }

  // What still loads is not worth waiting for, but the page's own start may hang on these events.
  async #announceLoad() {
    this.#announced = true;
    await Promise.race([sleep(POLL_MS), new Promise((resolve) => addEventListener("load", resolve)).then(nextTask)]);
    if (!hasEnded(document)) document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
    if (document.readyState !== "complete") dispatchEvent(new Event("load"));
  }
}
