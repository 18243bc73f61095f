// Moves through the inspector by keyboard: from spot to spot, to the next dropped block, impurity or post, and by search.

import { $ } from "./dom.js";
import { chooseMethod, current, data, focusOn, goTo, scrollTo, spotOf, unpin } from "./inspector.js";

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
const searchable = (text) => (text ?? "").replace(/\s+/g, " ").toLowerCase();

// The first of the spots after the one that was pinned last, or the last before it, going round at the ends.
function following(spots, step) {
  const { last } = current();
  if (spots.includes(last)) return spots.at((spots.indexOf(last) + step) % spots.length);
  const at = last?.start ?? (step > 0 ? -1 : Infinity);
  const passes = (spot) =>
    step > 0 ? spot.start > at || (spot.start === at && last.nodes && !spot.nodes) : spot.start < at;
  return step > 0 ? (spots.find(passes) ?? spots[0]) : (spots.findLast(passes) ?? spots.at(-1));
}

const nextEntry = (step, pane) => goTo(following(current().entrySpots, step), pane);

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

// Marks the words in the pinned line, and shows them: a line can be a table or code that is higher than the pane.
function markFound() {
  const { pinned, rows } = current();
  const words = $("#find").value.trim().split(/\s+/);
  CSS.highlights.delete("found");
  if (!pinned || !words[0]) return;
  const pattern = new RegExp(words.map(RegExp.escape).join("\\s*"), "i");
  const found = pattern.exec(rows[pinned.start].textContent);
  if (!found) return;
  const [range, texts] = [new Range(), document.createTreeWalker(rows[pinned.start], NodeFilter.SHOW_TEXT)];
  let [start, end] = [found.index, found.index + found[0].length];
  while (end > 0) {
    const text = texts.nextNode();
    if (start >= 0 && start < text.length) range.setStart(text, start);
    if (end <= text.length) range.setEnd(text, end);
    [start, end] = [start - text.length, end - text.length];
  }
  CSS.highlights.set("found", new Highlight(range));
  scrollTo(range, $("#text"));
}

// With a step of 0, as while typing, the pinned node stays if it still matches.
function find(step) {
  const { pinned, nodeSpots } = current();
  const wanted = searchable($("#find").value).trim();
  const found = wanted ? nodeSpots.filter(({ start }) => searchable(data.nodes[start][1]).includes(wanted)) : [];
  goTo(!step && found.includes(pinned) ? pinned : following(found, step || 1));
  markFound();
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
  markFound();
}

// The browser's own search leaves what it found selected.
function pinSelection() {
  const { anchorNode, isCollapsed } = getSelection();
  const spot = !isCollapsed && spotOf.get(anchorNode.parentElement?.closest("#text > *"));
  if (spot && spot !== current().pinned) goTo(spot);
}

function actionOf({ key, shiftKey, target }) {
  const step = shiftKey ? -1 : 1;
  const pane = target.closest("#outlines") ?? $("#text");
  if (target === $("#find")) return { Enter: () => find(step), Escape: () => focusOn(pane) }[key];
  if (spotOf.has(target) && key in STEPS) return () => stepFrom(target, STEPS[key]);
  if (spotOf.has(target) && key === "Enter") return () => goTo(spotOf.get(target));
  return {
    escape: unpin,
    "/": () => {
      $("#find").focus();
      $("#find").select();
    },
    d: () => jump("dropped", step, pane),
    i: () => jump("impurity", step, pane),
    k: () => jump("kept", step, pane),
    p: () => nextEntry(step, pane),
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
$("#methods").addEventListener("change", markFound);
document.addEventListener("selectionchange", pinSelection);
$("#find").oninput = () => find(0);
$("#next-dropped").onclick = () => jump("dropped", 1);
$("#next-impurity").onclick = () => jump("impurity", 1);
$("#next-entry").onclick = () => nextEntry(1);
