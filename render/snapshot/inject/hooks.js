// Runs in the page's own world before its scripts. It keeps account of what may yet change the page, and stands
// in for what a drawn, scrolled window would do. It holds on to the built-ins that it needs and calls no method
// of an array or string later, since pages overwrite those. `settle.js` sends it commands as events on `performance`.

(() => {
  const FRAME_MS = 16;
  const LOOP_DEPTH = 2;  // timers that set timers are loops from this depth on...
  const LOOP_STEP_MS = 500;  // ...and are hurried in strides, since animations would cost hundreds of turns
  const PROMPT_MS = 100;  // what a timer does sooner than this is part of the page as the reader finds it
  const READING_MS = 900;  // a page that leaves later than this has been seen
  const MAX_REPEATS = 2;  // a request that has been made more often than this is polling

  const { apply, construct, defineProperty, ownKeys } = Reflect;
  const unbound = (method) => (self, ...args) => apply(method, self, args);
  const listen = unbound(EventTarget.prototype.addEventListener);
  const dispatch = unbound(EventTarget.prototype.dispatchEvent);
  const then = unbound(Promise.prototype.then);
  const { setTimeout: later, setInterval: every, clearTimeout: cancel, stop, eval: evaluate, reportError } = window;
  const { CustomEvent, Element, Event, Proxy, URL, performance: line, navigation } = window;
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
  let skewMs = 0, depth = 0, newestTimer = 0, longestDelay = 0;
  let stopped = false, restless = false;
  // Until the reader has noted what the page shows on arrival, its timers and observers wait. Frames have no reader.
  let arrivedAt = window === top ? null : 0;
  const overdue = [];
  const now = () => realNow() + skewMs;
  line.now = now;
  Date.now = () => realDate() + floor(skewMs);
  window.Date = new Proxy(Date, {
    construct: (type, args, heir) => construct(type, args.length ? args : [realDate() + skewMs], heir),
  });
  Date.prototype.constructor = Date;

  function arm(timer, link) {
    timer.depth = link;
    timer.due = now() + (link >= LOOP_DEPTH && timer.delay < LOOP_STEP_MS ? LOOP_STEP_MS : timer.delay);
  }

  function fire(id) {
    const timer = timers[id];
    if (!timer) return;
    depth = timer.depth + 1;
    if (timer.delay > longestDelay) longestDelay = timer.delay;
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
    if (stopped) return 0;
    const timer = { repeats, action, args, delay: delay > 0 ? +delay : 0 };
    const id = (newestTimer = (repeats ? every : later)(() => {
      if (arrivedAt !== null || timer.delay <= PROMPT_MS) fire(id);
      else if (!repeats) overdue[overdue.length] = id;
      depth = 0;
    }, timer.delay));
    arm(timer, depth);
    timers[id] = timer;
    return id;
  }

  function forget(id) {
    if (timers[id]) cancel(id);
    delete timers[id];
  }

  // Runs the first timer of those newer than `after`, unless that would put the clocks over `maxSkewMs` ahead.
  function hurry({ maxSkewMs, after }) {
    let first;
    for (const id in timers) {
      if (+id <= after || (arrivedAt === null && (timers[id].delay > PROMPT_MS || timers[id].depth >= LOOP_DEPTH))) continue;
      if (!first || timers[id].due < timers[first].due) first = id;
    }
    if (!first || timers[first].due > realNow() + maxSkewMs) return false;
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

  // Observers report only when a frame is drawn, and none is. Everything is reported as if in view.
  const sightings = [];  // for each element that is watched for coming into view, a function that reports it again
  function standIn(name, describe) {
    const callbacks = new WeakMap();
    const remember = callbacks.set.bind(callbacks), recall = callbacks.get.bind(callbacks);
    const prototype = window[name].prototype;
    watchNew(name, (observer, args) => remember(observer, { callback: args[0], entries: [], targets: new Watched() }));
    function report(observer, state, target) {
      state.entries[state.entries.length] = target;
      if (state.entries.length > 1) return;
      soon(() => {
        const targets = state.entries, entries = [];
        state.entries = [];
        for (let i = 0; i < targets.length; i++) {
          if (has(state.targets, targets[i])) entries[entries.length] = describe(targets[i]);
        }
        if (entries.length) apply(state.callback, observer, [entries, observer]);
      });
    }
    prototype.observe = function (target) {
      const state = recall(this), isSight = name === "IntersectionObserver";
      if (!state || has(state.targets, target)) return;
      add(state.targets, target);
      if (isSight) sightings[sightings.length] = () => report(this, state, target);
      if (!isSight || arrivedAt !== null) report(this, state, target);
    };
    prototype.unobserve = function (target) { if (recall(this)) remove(recall(this).targets, target); };
    prototype.disconnect = function () { if (recall(this)) recall(this).targets = new Watched(); };
  }
  const Watched = WeakSet;
  const has = unbound(WeakSet.prototype.has), add = unbound(WeakSet.prototype.add);
  const remove = unbound(WeakSet.prototype.delete), boxOf = unbound(Element.prototype.getBoundingClientRect);
  standIn("IntersectionObserver", (target) => ({
    target, time: now(), isIntersecting: true, isVisible: true, intersectionRatio: 1, rootBounds: null,
    get boundingClientRect() { return boxOf(target); },
    get intersectionRect() { return boxOf(target); },
  }));
  standIn("ResizeObserver", (target) => {
    const contentRect = boxOf(target), size = [{ inlineSize: contentRect.width, blockSize: contentRect.height }];
    return { target, contentRect, borderBoxSize: size, contentBoxSize: size, devicePixelContentBoxSize: size };
  });

  // Requests. One whose answer nobody reads is a beacon, and cannot change the page.
  Navigator.prototype.sendBeacon = () => true;
  const requests = { __proto__: null }, failures = [];
  let requestCount = 0, timesMade = { __proto__: null };
  const parse = URL.parse, exec = unbound(RegExp.prototype.exec);
  const CACHE_BUSTER = /^([^]*?\?(?:[^]*?[&=])?)(?:0\.\d{6,}|(\d{10})(?:\d{3})?)(&[^]*|)$/;

  // An address less the random number or present time with which a page defeats caches.
  function withoutCacheBuster(url) {
    const parts = exec(CACHE_BUSTER, url), ageS = parts?.[2] ? realDate() / 1000 - parts[2] : 0;
    return parts && ageS > -60 && ageS < 60 ? parts[1] + parts[3] : url;
  }

  // Returns the function to call when the request ends. `body` tells requests to one address apart.
  function begin(address, body) {
    const id = requestCount++, url = parse(address, document.baseURI)?.href ?? "";
    const key = `${withoutCacheBuster(url)} ${body}`;
    const polls = typeof body === "string" && (timesMade[key] = (timesMade[key] ?? 0) + 1) > MAX_REPEATS;
    requests[id] = { url, since: realNow(), polls };
    return (failed) => {
      if (failed && parse(url)?.host === location.host) failures[failures.length] = url;
      delete requests[id];
      depth = 0;
      dispatch(document, new Event("blocksift-answered"));
    };
  }

  function whenRead(promise, url, body) {
    let end;
    // Hiding `constructor` makes `await` call our `then`.
    defineProperty(promise, "constructor", { value: undefined });
    defineProperty(promise, "then", {
      value(onAnswer, onError) {
        if (typeof onAnswer === "function" && !end) {
          end = begin(url, body);
          then(promise, (answer) => end(answer instanceof Answer && answer.status >= 500), (error) => end(error?.name === "TypeError"));
        }
        return then(promise, onAnswer, onError);
      },
    });
    return promise;
  }
  wrap(window, "fetch", (fetch, self, args) => {
    const promise = apply(fetch, self, args);
    if (args[1]?.keepalive || args[1]?.mode === "no-cors") return promise;
    return whenRead(promise, args[0]?.url ?? args[0], args[1]?.body ?? (args[0]?.method === "POST" ? null : ""));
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
      if (!read || self.readyState % 4 === 0) return;
      const end = begin(self[ADDRESS], args[0] ?? "");
      listen(self, "error", () => end(true));
      listen(self, "loadend", () => end(self.status >= 500));
    });
  });
  const Request = XMLHttpRequest, Answer = Response;

  let scrolls = false;
  const scrollers = [];
  const noteScroller = (target) => {
    if (target instanceof Element && target !== document.body) scrollers[scrollers.length] = target;
    else scrolls = true;
  };
  wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
    if (args[0] === "scroll") noteScroller(self);
    else if (self instanceof Request) add(heard, self);
    return apply(original, self, args);
  });
  const onscroll = Reflect.getOwnPropertyDescriptor(HTMLElement.prototype, "onscroll");
  defineProperty(HTMLElement.prototype, "onscroll", {
    ...onscroll,
    set(listener) {
      noteScroller(this);
      apply(onscroll.set, this, [listener]);
    },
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
  let hold = "never", leaving = false, pressing = false;
  const isHeld = () =>
    hold === "always" || (hold === "once seen" && (longestDelay >= READING_MS || now() - (arrivedAt ?? now()) >= READING_MS));
  if (navigation) {
    listen(navigation, "navigate", (event) => {
      if (event.destination.sameDocument) return;
      if (pressing || isHeld()) event.preventDefault();
      else leaving = true;
    });
  }
  listen(window, "submit", (event) => {
    if (!pressing) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);

  function stopTimers() {
    stopped = true;
    hold = "always";
    for (const id in timers) forget(id);
  }

  const COMMANDS = {
    __proto__: null,
    hurry,
    hold(when) { hold = when; },
    arrive() {
      arrivedAt = now();
      for (let i = 0; i < overdue.length; i++) later(() => { fire(overdue[i]); depth = 0; }, 0);
      COMMANDS.sight();
    },
    sight() { for (let i = 0; i < sightings.length; i++) sightings[i](); },
    act() {
      depth = 0;
      timesMade = { __proto__: null };  // what a scroll or a press asks for again is no polling
    },
    press() { pressing = true; },
    // An element cannot pass between worlds in a message, but an event on it can.
    nameScrollers() {
      for (let i = 0; i < scrollers.length; i++) dispatch(scrollers[i], new Event("blocksift-scroller", { composed: true }));
    },
    stopTimers,
    retire() {
      stopTimers();
      apply(stop, window, []);
      window.name = "";
    },
  };
  listen(line, "blocksift-ask", ({ detail: { command, argument } }) => {
    const ran = COMMANDS[command]?.(argument) === true;
    const detail = {
      ran, skewMs, newestTimer, leaving, requests, failures,
      realMs: realNow(),
      stirring: restless || ownKeys(timers).length > 0,
      scrolls: scrolls || !!window.onscroll || !!document.onscroll,
      sights: sightings.length > 0,
    };
    leaving = false;
    dispatch(line, new CustomEvent("blocksift-answer", { detail }));
  });
})();
