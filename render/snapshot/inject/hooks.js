// Runs in the page's own world before its scripts. It keeps account of what may yet change the page, and stands
// in for what a drawn, scrolled window would do. It holds on to the built-ins that it needs and calls no method
// of an array or string later, since pages overwrite those. `settle.js` talks to it through events on `performance`.

(() => {
  const FRAME_MS = 16;
  const FREE_LINKS = 2;  // timers that set timers are loops from this depth on...
  const LOOP_STEP_MS = 500;  // ...and are hurried in strides, since animations would cost hundreds of turns

  const { apply, construct, defineProperty, ownKeys } = Reflect;
  const unbound = (method) => (self, ...args) => apply(method, self, args);
  const listen = unbound(EventTarget.prototype.addEventListener);
  const dispatch = unbound(EventTarget.prototype.dispatchEvent);
  const then = unbound(Promise.prototype.then);
  const { setTimeout: later, setInterval: every, clearTimeout: cancel, stop, eval: evaluate, reportError } = window;
  const { CustomEvent, Proxy, URL, performance: line, navigation } = window;
  const realNow = line.now.bind(line);
  const realDate = Date.now, floor = Math.floor;
  const wrap = (owner, name, around) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: around });
  };
  const watchNew = (name, made) => {
    window[name] = new Proxy(window[name], {
      construct(type, args, heir) {
        const object = construct(type, args, heir);
        made(object, args);
        return object;
      },
    });
  };

  // Timers. Instead of waiting for one, `hurry` moves the page's clocks forward and runs it.
  let timers = { __proto__: null };
  let skewMs = 0, depth = 0, retired = false, held = false, leaving = false, restless = false, scrolls = false;
  const now = () => realNow() + skewMs;
  line.now = now;
  Date.now = () => realDate() + floor(skewMs);
  window.Date = new Proxy(Date, {
    construct: (type, args, heir) => construct(type, args.length ? args : [realDate() + skewMs], heir),
  });
  Date.prototype.constructor = Date;

  function arm(timer, link) {
    timer.depth = link;
    timer.due = now() + (link >= FREE_LINKS && timer.delay < LOOP_STEP_MS ? LOOP_STEP_MS : timer.delay);
  }

  function fire(id) {
    const timer = timers[id];
    if (!timer) return;
    depth = timer.depth + 1;
    if (timer.repeats) arm(timer, depth);
    else forget(id);
    try {
      if (typeof timer.action === "function") apply(timer.action, window, timer.args);
      else evaluate(`${timer.action}`);
    } catch (error) {
      reportError(error);
    }
  }

  function schedule(repeats, action, delay, args) {
    if (retired) return 0;
    const timer = { repeats, action, args, delay: delay > 0 ? +delay : 0 };
    const id = (repeats ? every : later)(() => { fire(id); depth = 0; }, timer.delay);
    arm(timer, depth);
    timers[id] = timer;
    return id;
  }

  function forget(id) {
    if (timers[id]) cancel(id);
    delete timers[id];
  }

  function hurry(untilMs) {
    let first;
    for (const id in timers) if (!first || timers[id].due < timers[first].due) first = id;
    if (!first || timers[first].due > untilMs) return false;
    if (timers[first].due > now()) skewMs += timers[first].due - now();
    fire(first);
    return true;
  }

  const soon = (action) => schedule(false, action, 0, []);
  window.setTimeout = (action, delay, ...args) => schedule(false, action, delay, args);
  window.setInterval = (action, delay, ...args) => schedule(true, action, delay, args);
  window.clearTimeout = window.clearInterval = window.cancelAnimationFrame = window.cancelIdleCallback =
    window.webkitCancelAnimationFrame = forget;
  window.requestAnimationFrame = window.webkitRequestAnimationFrame = (action) =>
    schedule(false, () => action(now()), FRAME_MS, []);
  window.requestIdleCallback = (action) => soon(() => {
    const end = realNow() + FRAME_MS;
    action({ didTimeout: false, timeRemaining: () => (end > realNow() ? end - realNow() : 0) });
  });

  // Observers report only when a frame is drawn, and none is. Everything is reported once, as if in view.
  function reportOnce(name, describe) {
    const callbacks = new WeakMap();
    const remember = callbacks.set.bind(callbacks), recall = callbacks.get.bind(callbacks);
    const prototype = window[name].prototype;
    watchNew(name, (observer, args) => remember(observer, { callback: args[0], entries: [], targets: new Watched() }));
    prototype.observe = function (target) {
      const state = recall(this);
      if (!state || has(state.targets, target)) return;
      add(state.targets, target);
      state.entries[state.entries.length] = target;
      if (state.entries.length > 1) return;
      soon(() => {
        const targets = state.entries, entries = [];
        state.entries = [];
        for (let i = 0; i < targets.length; i++) {
          if (has(state.targets, targets[i])) entries[entries.length] = describe(targets[i]);
        }
        if (entries.length) apply(state.callback, this, [entries, this]);
      });
    };
    prototype.unobserve = function (target) { if (recall(this)) remove(recall(this).targets, target); };
    prototype.disconnect = function () { if (recall(this)) recall(this).targets = new Watched(); };
  }
  const Watched = WeakSet;
  const has = unbound(WeakSet.prototype.has), add = unbound(WeakSet.prototype.add);
  const remove = unbound(WeakSet.prototype.delete), boxOf = unbound(Element.prototype.getBoundingClientRect);
  reportOnce("IntersectionObserver", (target) => ({
    target, time: now(), isIntersecting: true, isVisible: true, intersectionRatio: 1, rootBounds: null,
    get boundingClientRect() { return boxOf(target); },
    get intersectionRect() { return boxOf(target); },
  }));
  reportOnce("ResizeObserver", (target) => {
    const contentRect = boxOf(target), size = [{ inlineSize: contentRect.width, blockSize: contentRect.height }];
    return { target, contentRect, borderBoxSize: size, contentBoxSize: size, devicePixelContentBoxSize: size };
  });

  // Requests. One whose answer nobody reads is a beacon, and cannot change the page.
  Navigator.prototype.sendBeacon = () => true;
  const awaited = { own: 0, foreign: 0 };
  const parse = URL.parse;
  function begin(url) {
    const kind = parse(url, document.baseURI)?.host === location.host ? "own" : "foreign";
    let open = true;
    awaited[kind]++;
    return () => { if (open) awaited[kind]--; open = false; depth = 0; };
  }

  function whenRead(promise, url) {
    // `await` calls `then` only on a promise that is not plainly native.
    defineProperty(promise, "constructor", { value: undefined });
    defineProperty(promise, "then", {
      value(onAnswer, onError) {
        if (typeof onAnswer === "function") {
          const end = begin(url);
          then(promise, end, end);
        }
        return then(promise, onAnswer, onError);
      },
    });
    return promise;
  }
  wrap(window, "fetch", (fetch, self, args) => {
    const promise = apply(fetch, self, args);
    return args[1]?.keepalive || args[1]?.mode === "no-cors" ? promise : whenRead(promise, args[0]?.url ?? args[0]);
  });
  for (const name of ["text", "json", "arrayBuffer", "blob"]) {
    wrap(Response.prototype, name, (read, self, args) => whenRead(apply(read, self, args), self.url));
  }
  wrap(ReadableStreamDefaultReader.prototype, "read", (read, self, args) => whenRead(apply(read, self, args), ""));

  const ADDRESS = Symbol(), heard = new Watched();
  wrap(XMLHttpRequest.prototype, "open", (open, self, args) => {
    self[ADDRESS] = args[1];
    return apply(open, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (send, self, args) => {
    apply(send, self, args);
    soon(() => {
      const read = self.onload || self.onloadend || self.onreadystatechange || has(heard, self);
      if (read && self.readyState % 4) listen(self, "loadend", begin(self[ADDRESS]));
    });
  });
  const Request = XMLHttpRequest;
  wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
    if (args[0] === "scroll") scrolls = true;
    else if (self instanceof Request) add(heard, self);
    return apply(original, self, args);
  });
  for (const name of ["WebSocket", "EventSource", "Worker"]) watchNew(name, () => { restless = true; });

  // The page stays readable, stays put, and leaves nothing behind that could serve or outlive the next one.
  wrap(Element.prototype, "attachShadow", (attach, self, args) => apply(attach, self, [{ ...args[0], mode: "open" }]));
  window.print = window.close = history.back = history.forward = history.go = () => {};
  window.open = () => null;
  delete Navigator.prototype.serviceWorker;
  delete window.SharedWorker;
  for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"]) {
    listen(window, type, (event) => event.stopImmediatePropagation(), true);
  }
  if (navigation) {
    listen(navigation, "navigate", (event) => {
      if (event.destination.sameDocument) return;
      if (held) event.preventDefault();
      else leaving = true;
    });
  }

  function retire() {
    retired = held = true;
    for (const id in timers) forget(id);
    apply(stop, window, []);
    window.name = "";
  }

  // A command is a number: the page time up to which one timer may be hurried, or one of these.
  const ASK = 0, HOLD = -1, RETIRE = -2;
  listen(line, "blocksift-ask", ({ detail: command }) => {
    if (command === HOLD) held = true;
    if (command === RETIRE) retire();
    const ran = command > ASK && hurry(command);
    const waiting = restless || ownKeys(timers).length > 0;
    const detail = `[${now()},${awaited.own},${awaited.foreign},${ran},${waiting},${leaving},${scrolls || !!window.onscroll}]`;
    leaving = false;
    dispatch(line, new CustomEvent("blocksift-answer", { detail }));
  });
})();
