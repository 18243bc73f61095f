// Notes which elements the page listens to for scrolling.

import { apply, defineProperty, dispatch, Element, Event, wrap } from "./builtins.js";

let scrolls = false;
const scrollers = [];
const noteScroller = (target) => {
  if (target instanceof Element && target !== document.body) scrollers[scrollers.length] = target;
  else scrolls = true;
};
wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
  if (args[0] === "scroll") noteScroller(self);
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

export const listensToWindow = () => scrolls || !!window.onscroll || !!document.onscroll;

// An element cannot pass between worlds in a message, but an event on it can.
export function nameScrollers() {
  for (let i = 0; i < scrollers.length; i++)
    dispatch(scrollers[i], new Event("blocksift-scroller", { composed: true }));
}
