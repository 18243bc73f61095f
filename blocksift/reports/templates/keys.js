// Moves through the inspector by keyboard: from spot to spot, to the next dropped block or impurity, and by search.

import { $ } from "./dom.js";
import { chooseMethod, current, data, focusOn, goTo, outlineOf, pin, spotOf } from "./inspector.js";

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
const searchable = (text) => (text ?? "").replace(/\s+/g, " ").toLowerCase();

// The first of the spots after the pinned one, or the last before it, going round at the ends.
function following(spots, step) {
  const { pinned } = current();
  const at = pinned?.start ?? (step > 0 ? -1 : Infinity);
  const passes = (spot) =>
    step > 0 ? spot.start > at || (spot.start === at && pinned.nodes && !spot.nodes) : spot.start < at;
  return step > 0 ? (spots.find(passes) ?? spots[0]) : (spots.findLast(passes) ?? spots.at(-1));
}

function jump(state, step, pane) {
  const spots = state === "impurity" ? current().nodeSpots : current().outlined;
  goTo(
    following(
      spots.filter((spot) => spot.state === state),
      step,
    ),
    pane,
  );
}

// With a step of 0, as while typing, the pinned node stays if it still matches.
function find(step) {
  const { pinned, nodeSpots } = current();
  const wanted = searchable($("#find").value).trim();
  const found = wanted ? nodeSpots.filter(({ start }) => searchable(data.nodes[start][1]).includes(wanted)) : [];
  goTo(!step && found.includes(pinned) ? pinned : following(found, step || 1));
  $("#found").value = wanted && (found.length ? `${found.indexOf(current().pinned) + 1} of ${found.length}` : "none");
}

function stepFrom(element, step) {
  let next = element;
  do next = step > 0 ? next.nextElementSibling : next.previousElementSibling;
  while (next && !next.checkVisibility());
  if (next) goTo(spotOf.get(next), element.parentElement);
}

function nextMethod(step) {
  const radios = [...document.querySelectorAll("#methods input")];
  radios.at((radios.findIndex((radio) => radio.checked) + step) % radios.length).checked = true;
  chooseMethod();
}

// The browser's own search leaves what it found selected.
function pinSelection() {
  const { anchorNode, isCollapsed } = getSelection();
  const spot = !isCollapsed && spotOf.get(anchorNode.parentElement?.closest("#text > *"));
  if (spot && spot !== current().pinned) goTo(spot);
}

function actionOf({ key, shiftKey, target }) {
  const { pinned } = current();
  const step = shiftKey ? -1 : 1;
  const pane = target.closest("#outlines") ?? $("#text");
  if (target === $("#find")) return { Enter: () => find(step), Escape: () => pinned && focusOn(pinned, pane) }[key];
  if (spotOf.has(target) && key in STEPS) return () => stepFrom(target, STEPS[key]);
  if (spotOf.has(target) && key === "Enter") return () => goTo(spotOf.get(target));
  return {
    escape: () => pin(null),
    "/": () => {
      $("#find").focus();
      $("#find").select();
    },
    d: () => jump("dropped", step, pane),
    i: () => jump("impurity", step, pane),
    k: () => jump("kept", step, pane),
    m: () => nextMethod(step),
    c: () => $("#details .remedy button")?.click(),
  }[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
document.addEventListener("focusin", ({ target }) => {
  const { pinned, rows } = current();
  const holdsPinned = pinned && [outlineOf(pinned), rows[pinned.start]].includes(target);
  if (spotOf.has(target) && !holdsPinned && target.matches(":focus-visible")) goTo(spotOf.get(target));
});
document.addEventListener("selectionchange", pinSelection);
$("#find").oninput = () => find(0);
$("#next-dropped").onclick = () => jump("dropped", 1);
$("#next-impurity").onclick = () => jump("impurity", 1);
