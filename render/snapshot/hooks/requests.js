// Keeps account of the page's requests. One whose answer nobody reads is a beacon, and cannot change the page.

import {
  add,
  apply,
  defineProperty,
  dispatch,
  Event,
  has,
  listen,
  Response,
  realDate,
  realNow,
  unbound,
  WeakSet,
  Worker,
  watchNew,
  wrap,
  XMLHttpRequest,
} from "./builtins.js";
import { clock, soon } from "./timers.js";

const MAX_REPEATS = 2; // a request that has been made more often than this is polling
const SAFE_METHOD = /^(GET|HEAD)$/i;
const POST = /^POST$/i;
const CACHE_BUSTER = /^([^]*?\?(?:[^]*?[&=])?)(?:0\.\d{6,}|(\d{10})(?:\d{3})?)(&[^]*|)$/;

Navigator.prototype.sendBeacon = () => true;
export const requests = { __proto__: null };
export const failures = [];
// Once the browser refuses all but GET and HEAD, a write that fails is counted here, and is no fault of the server's.
// During a press, a write is withheld here and never answered, unless its method is `allowed`: "any", "POST" or "none".
// `withheld` says that the page waits for such an answer.
export const writes = { areRefused: false, refusals: 0, allowed: "any", withheld: false };
let requestCount = 0;
let timesMade = { __proto__: null };
const then = unbound(Promise.prototype.then);
const parse = URL.parse;
const exec = unbound(RegExp.prototype.exec);

const isWithheld = (method = "GET") =>
  writes.allowed !== "any" && !exec(SAFE_METHOD, method) && !(writes.allowed === "POST" && exec(POST, method));

// Stands in for `begin`.
function noteWithheld() {
  writes.withheld = true;
  return () => {};
}

// An address less the random number or present time with which a page defeats caches.
function withoutCacheBuster(url) {
  const parts = exec(CACHE_BUSTER, url);
  const ageS = parts?.[2] ? realDate() / 1000 - parts[2] : 0;
  return parts && ageS > -60 && ageS < 60 ? parts[1] + parts[3] : url;
}

// Returns the function to call when the request ends. `body` tells requests to one address apart.
function begin(address, body, method = "GET") {
  const id = requestCount++;
  const url = parse(address, document.baseURI)?.href ?? "";
  const key = `${withoutCacheBuster(url)} ${body}`;
  if (typeof body === "string") timesMade[key] = (timesMade[key] ?? 0) + 1;
  const polls = typeof body === "string" && timesMade[key] > MAX_REPEATS;
  requests[id] = { url, since: realNow(), polls };
  return (failed) => {
    if (failed && writes.areRefused && !exec(SAFE_METHOD, method)) writes.refusals++;
    else if (failed && parse(url)?.host === location.host) failures[failures.length] = url;
    delete requests[id];
    clock.depth = 0;
    dispatch(document, new Event("blocksift-answered"));
  };
}

function whenRead(promise, start) {
  let end;
  // Hiding `constructor` makes `await` call our `then`.
  defineProperty(promise, "constructor", { value: undefined });
  defineProperty(promise, "then", {
    value(onAnswer, onError) {
      if (typeof onAnswer === "function" && !end) {
        end = start();
        then(
          promise,
          (answer) => end(answer instanceof Response && answer.status >= 500),
          (error) => end(error?.name === "TypeError"),
        );
      }
      return then(promise, onAnswer, onError);
    },
  });
  return promise;
}
wrap(window, "fetch", (fetch, self, args) => {
  const method = args[1]?.method ?? args[0]?.method;
  const withholds = isWithheld(method);
  const promise = withholds ? new Promise(() => {}) : apply(fetch, self, args);
  if (args[1]?.keepalive || args[1]?.mode === "no-cors") return promise;
  const body = args[1]?.body ?? (args[0]?.method === "POST" ? null : "");
  return whenRead(promise, withholds ? noteWithheld : () => begin(args[0]?.url ?? args[0], body, method));
});
for (const name of ["text", "json", "arrayBuffer", "blob"]) {
  wrap(Response.prototype, name, (read, self, args) => whenRead(apply(read, self, args), () => begin(self.url)));
}
wrap(ReadableStreamDefaultReader.prototype, "read", (read, self, args) =>
  whenRead(apply(read, self, args), () => begin("")),
);

const OPENED_WITH = Symbol();
const heard = new WeakSet();
wrap(XMLHttpRequest.prototype, "open", (open, self, args) => {
  self[OPENED_WITH] = args;
  return apply(open, self, args);
});
wrap(XMLHttpRequest.prototype, "send", (send, self, args) => {
  const withholds = isWithheld(self[OPENED_WITH]?.[0]);
  if (!withholds) apply(send, self, args);
  else if (self[OPENED_WITH][2] === false) noteWithheld(); // a synchronous one needs no listener
  soon(() => {
    const read = self.onload || self.onloadend || self.onreadystatechange || has(heard, self);
    if (!read || self.readyState % 4 === 0) return;
    if (withholds) return noteWithheld();
    const end = begin(self[OPENED_WITH]?.[1], args[0] ?? "", self[OPENED_WITH]?.[0]);
    listen(self, "error", () => end(true));
    listen(self, "loadend", () => end(self.status >= 500));
  });
});

wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
  if (self instanceof XMLHttpRequest || (self instanceof Worker && args[0] === "message")) add(heard, self);
  return apply(original, self, args);
});

// Sockets and workers may bring text at any time.
let restless = false;
export const sockets = { open: 0 };
for (const name of ["WebSocket", "EventSource"])
  watchNew(name, (socket) => {
    restless = true;
    sockets.open++;
    listen(socket, name === "WebSocket" ? "close" : "error", () => sockets.open--, { once: true });
  });
// When the page last had to do with a worker, and those that were started or spoken to since one last spoke.
const work = { at: null, silent: [] };
const terminated = new WeakSet();
function noteWork(silent) {
  restless = true;
  work.at = realNow();
  if (silent) work.silent[work.silent.length] = silent;
  else work.silent = [];
}
wrap(Worker.prototype, "postMessage", (post, self, args) => {
  if (args[1]) add(heard, self); // it may be handed a port to answer on
  noteWork(self);
  return apply(post, self, args);
});
wrap(Worker.prototype, "terminate", (terminate, self, args) => {
  apply(terminate, self, args);
  add(terminated, self);
});
watchNew("Worker", (worker) => {
  noteWork(worker);
  listen(worker, "message", () => noteWork(null));
  listen(worker, "error", () => noteWork(null));
});
const owesAnswer = (worker) => !has(terminated, worker) && (worker.onmessage || has(heard, worker));
const some = unbound(Array.prototype.some);
export const workState = () => ({ at: work.at, isAnswered: !some(work.silent, owesAnswer) });
export const isRestless = () => restless;
export const hasAskedForData = () => requestCount > 0 || restless;

// What a scroll or a press asks for again is no polling.
export function forgetRepeats() {
  timesMade = { __proto__: null };
}
