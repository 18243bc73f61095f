// Observers report only when a frame is drawn, and none is. These stand in for them, and report all as if in view.

import { add, apply, Element, has, unbound, WeakSet, watchNew } from "./builtins.js";
import { clock, now, soon } from "./timers.js";

const remove = unbound(WeakSet.prototype.delete);
const boxOf = unbound(Element.prototype.getBoundingClientRect);
export const sightings = []; // for each element that is watched for coming into view, a function that reports it again

function standIn(name, describe) {
  const callbacks = new WeakMap();
  const remember = callbacks.set.bind(callbacks);
  const recall = callbacks.get.bind(callbacks);
  const prototype = globalThis[name].prototype;
  watchNew(name, (observer, args) => remember(observer, { callback: args[0], entries: [], targets: new WeakSet() }));
  function report(observer, state, target) {
    state.entries[state.entries.length] = target;
    if (state.entries.length > 1) return;
    soon(() => {
      const targets = state.entries;
      const entries = [];
      state.entries = [];
      for (let i = 0; i < targets.length; i++) {
        if (has(state.targets, targets[i])) entries[entries.length] = describe(targets[i]);
      }
      if (entries.length) apply(state.callback, observer, [entries, observer]);
    });
  }
  prototype.observe = function (target) {
    const state = recall(this);
    const isSight = name === "IntersectionObserver";
    if (!state || has(state.targets, target)) return;
    add(state.targets, target);
    if (isSight) sightings[sightings.length] = () => report(this, state, target);
    if (!isSight || clock.arrivedAt !== null) report(this, state, target);
  };
  prototype.unobserve = function (target) {
    if (recall(this)) remove(recall(this).targets, target);
  };
  prototype.disconnect = function () {
    if (recall(this)) recall(this).targets = new WeakSet();
  };
}

standIn("IntersectionObserver", (target) => ({
  target,
  time: now(),
  isIntersecting: true,
  isVisible: true,
  intersectionRatio: 1,
  rootBounds: null,
  get boundingClientRect() {
    return boxOf(target);
  },
  get intersectionRect() {
    return boxOf(target);
  },
}));
standIn("ResizeObserver", (target) => {
  const contentRect = boxOf(target);
  const size = [{ inlineSize: contentRect.width, blockSize: contentRect.height }];
  return { target, contentRect, borderBoxSize: size, contentBoxSize: size, devicePixelContentBoxSize: size };
});
