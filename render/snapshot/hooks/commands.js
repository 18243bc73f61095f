// The hooks run in the page's own world before its scripts. They keep account of what may yet change the page, and
// stand in for what a drawn, scrolled window would do. They call no method of an array or string once the page runs,
// since pages overwrite those. The reader sends them these commands, as events on `performance`.

import { apply, CustomEvent, dispatch, listen, performance, realNow } from "./builtins.js";
import { sightings } from "./observers.js";
import {
  failures,
  forgetRepeats,
  hasAskedForData,
  isRestless,
  requests,
  sockets,
  workState,
  writes,
} from "./requests.js";
import { departure } from "./restraints.js";
import { listensToWindow, nameScrollers } from "./scrollers.js";
import { clock, hasTimers, hurry, releaseTimers, stopTimers } from "./timers.js";

const { stop } = window;

function sight() {
  for (let i = 0; i < sightings.length; i++) sightings[i]();
}

function freeze() {
  stopTimers();
  departure.hold = "always";
}

const COMMANDS = {
  __proto__: null,
  hurry,
  sight,
  nameScrollers,
  freeze,
  hold(when) {
    departure.hold = when;
  },
  press({ isLoggedIn, allowedWrites }) {
    departure.pressing = true;
    writes.areRefused = isLoggedIn;
    writes.allowed = isLoggedIn && allowedWrites === "POST" ? "any" : allowedWrites; // the browser refuses them all
    writes.withheld = false;
  },
  pressed() {
    writes.allowed = "any";
  },
  arrive() {
    releaseTimers();
    sight();
  },
  act() {
    clock.depth = 0;
    forgetRepeats();
  },
  retire() {
    freeze();
    apply(stop, window, []);
    window.name = "";
  },
};

listen(performance, "blocksift-ask", ({ detail: { command, argument } }) => {
  const ran = COMMANDS[command]?.(argument) === true;
  const detail = {
    ran,
    requests,
    failures,
    work: workState(),
    hasSocket: sockets.open > 0,
    skewMs: clock.skewMs,
    newestTimer: clock.newestTimer,
    leaving: departure.begun,
    realMs: realNow(),
    askedForData: hasAskedForData(),
    refusals: writes.refusals,
    withheld: writes.withheld,
    restless: isRestless(),
    stirring: isRestless() || hasTimers(),
    scrolls: listensToWindow(),
    sights: sightings.length > 0,
  };
  departure.begun = false;
  dispatch(performance, new CustomEvent("blocksift-answer", { detail }));
});
