// The page stays readable, stays put, and leaves nothing behind that could serve or outlive the next one.

import { apply, Element, listen, wrap } from "./builtins.js";
import { writes } from "./requests.js";
import { clock, now } from "./timers.js";

const READING_MS = 900; // a page that leaves later than this has been seen

wrap(Element.prototype, "attachShadow", (attach, self, args) => apply(attach, self, [{ ...args[0], mode: "open" }]));
window.print = window.close = history.back = history.forward = history.go = () => {};
window.open = () => null;
Reflect.deleteProperty(Navigator.prototype, "serviceWorker");
delete window.SharedWorker;
for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange"]) {
  listen(window, type, (event) => event.stopImmediatePropagation(), true);
}

export const departure = {
  hold: "never", // when it is prevented: "never", "once seen" or "always"
  pressing: false, // a button has been pressed, so the page may neither leave nor submit a form
  begun: false, // since the reader last asked
};
const isHeld = () =>
  departure.hold === "always" ||
  (departure.hold === "once seen" &&
    (clock.longestDelay >= READING_MS || now() - (clock.arrivedAt ?? now()) >= READING_MS));
if (window.navigation) {
  listen(window.navigation, "navigate", (event) => {
    if (event.destination.sameDocument) return;
    if (departure.pressing || isHeld()) event.preventDefault();
    else departure.begun = true;
  });
}
// This fires no event, and its target may be a frame.
wrap(HTMLFormElement.prototype, "submit", (submit, self, args) => {
  if (departure.pressing) writes.withheld = true;
  else apply(submit, self, args);
});
listen(
  window,
  "submit",
  (event) => {
    if (!departure.pressing) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);
