// The page's timers and clocks. Instead of waiting for a timer, `hurry` moves the clocks forward and runs it.

import { apply, construct, ownKeys, Proxy, performance, realDate, realNow } from "./builtins.js";

const FRAME_MS = 16;
const LOOP_DEPTH = 2; // timers that set timers are loops from this depth on...
const LOOP_STEP_MS = 500; // ...and are hurried in strides, since animations would cost hundreds of turns
const PROMPT_MS = 100; // what a timer does sooner than this is part of the page as the reader finds it

const { setTimeout: later, setInterval: every, clearTimeout: cancel, eval: evaluate, reportError } = window;
const { floor } = Math;

export const clock = {
  skewMs: 0, // how far it is ahead
  depth: 0, // how many timers, each set by the last, led to the code that runs now
  newestTimer: 0,
  longestDelay: 0, // of the timers that have run
  // Until the reader has noted what the page shows on arrival, its timers and observers wait. Frames have no reader.
  arrivedAt: window === top ? null : 0,
};
/** @type {Record<string, any>} */
const timers = { __proto__: null };
const overdue = [];
let stopped = false;

export const now = () => realNow() + clock.skewMs;
performance.now = now;
Date.now = () => realDate() + floor(clock.skewMs);
window.Date = new Proxy(Date, {
  construct: (type, args, heir) => construct(type, args.length ? args : [realDate() + clock.skewMs], heir),
});
Date.prototype.constructor = Date;

function arm(timer, link) {
  timer.depth = link;
  timer.due = now() + (link >= LOOP_DEPTH && timer.delay < LOOP_STEP_MS ? LOOP_STEP_MS : timer.delay);
}

function fire(id) {
  const timer = timers[id];
  if (!timer) return;
  clock.depth = timer.depth + 1;
  if (timer.delay > clock.longestDelay) clock.longestDelay = timer.delay;
  if (timer.repeats) arm(timer, clock.depth);
  else forget(id);
  try {
    if (typeof timer.action === "function") apply(timer.action, window, timer.args);
    else evaluate(`${timer.action}`);
  } catch (error) {
    reportError(error);
  }
}

function schedule(repeats, action, delay, args) {
  if (stopped) return 0;
  const timer = { repeats, action, args, delay: delay > 0 ? +delay : 0 };
  const id = (repeats ? every : later)(() => {
    if (clock.arrivedAt !== null || timer.delay <= PROMPT_MS) fire(id);
    else if (!repeats) overdue[overdue.length] = id;
    clock.depth = 0;
  }, timer.delay);
  clock.newestTimer = id;
  arm(timer, clock.depth);
  timers[id] = timer;
  return id;
}

function forget(id) {
  if (timers[id]) cancel(id);
  delete timers[id];
}

// Runs the first timer of those newer than `after`, unless that would put the clocks over `maxSkewMs` ahead.
export function hurry({ maxSkewMs, after, skipsLoops }) {
  let first;
  for (const id in timers) {
    if (skipsLoops && (timers[id].repeats || timers[id].depth > LOOP_DEPTH)) continue;
    if (+id <= after || (clock.arrivedAt === null && (timers[id].delay > PROMPT_MS || timers[id].depth >= LOOP_DEPTH)))
      continue;
    if (!first || timers[id].due < timers[first].due) first = id;
  }
  if (!first || timers[first].due > realNow() + maxSkewMs) return false;
  if (timers[first].due > now()) clock.skewMs += timers[first].due - now();
  fire(first);
  return true;
}

export const soon = (action) => schedule(false, action, 0, []);
window.setTimeout = (action, delay, ...args) => schedule(false, action, delay, args);
window.setInterval = (action, delay, ...args) => schedule(true, action, delay, args);
window.clearTimeout =
  window.clearInterval =
  window.cancelAnimationFrame =
  window.cancelIdleCallback =
  window.webkitCancelAnimationFrame =
    forget;
window.requestAnimationFrame = window.webkitRequestAnimationFrame = (action) =>
  schedule(false, () => action(now()), FRAME_MS, []);
window.requestIdleCallback = (action) =>
  soon(() => {
    const end = realNow() + FRAME_MS;
    action({ didTimeout: false, timeRemaining: () => (end > realNow() ? end - realNow() : 0) });
  });

export function releaseTimers() {
  clock.arrivedAt = now();
  for (let i = 0; i < overdue.length; i++)
    later(() => {
      fire(overdue[i]);
      clock.depth = 0;
    }, 0);
}

export function stopTimers() {
  stopped = true;
  for (const id in timers) forget(id);
}

export const hasTimers = () => ownKeys(timers).length > 0;
