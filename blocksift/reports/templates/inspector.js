// Outlines the page, writes the document, and keeps both in step with the panel.

import { describe, excerpt, HEADINGS, nodeVerdict } from "./details.js";
import { $, counted, make } from "./dom.js";
import { drawSketches } from "./sketch.js";

export const data = JSON.parse(document.getElementById("data").textContent);
const MAX_LAYER = 2 ** 30;
const MARGIN_PX = 40;

export const spotOf = new WeakMap();
// A spot is what the panel can explain: a node, a block of several, or a post or item by its first node.
// Only some have an outline of their own.
let view;
let outlined;
let blockSpots;
let nodeSpots;
let entrySpots;
let rows;
let shown = null;
let pinned = null;
let last = null; // the spot that was pinned last, from which the keys go on

export const current = () => ({ pinned, last, nodeSpots, entrySpots, outlined, rows });

function place(element, [x, y, width, height]) {
  const [across, down] = [100 / data.width, 100 / data.height];
  Object.assign(element.style, {
    left: `${x * across}%`,
    top: `${y * down}%`,
    width: `${width * across}%`,
    height: `${height * down}%`,
  });
}

function findSpots() {
  nodeSpots = [];
  blockSpots = data.blocks.map((block, blockId) => {
    const { start, stop, box } = block;
    const [, role, kept, reason] = view.blocks[blockId];
    for (let id = start; id < stop; id++) {
      nodeSpots[id] = { ...nodeVerdict(view, id), block, blockId, start: id, stop: id + 1, box: data.nodes[id][2] };
    }
    const nodes = nodeSpots.slice(start, stop);
    if (nodes.length === 1) return Object.assign(nodes[0], { box });
    // A block has the verdict of the greater part of its text.
    const { state, seenOn, evidence } = nodes.find(
      (node) => node.reason === reason && (node.state === "kept") === kept,
    );
    const odd = nodes.filter((node) => node.state !== state);
    const whole = { state, seenOn, evidence, role, reason, block, blockId, start, stop, box, nodes, odd };
    for (const node of nodes) node.parent = whole;
    return whole;
  });
  outlined = blockSpots.flatMap((spot) => [spot, ...(spot.odd ?? [])]);
}

export const outlineOf = (spot) => (spot.outline && !spot.outline.hidden ? spot.outline : spot.parent.outline);

function outline(spot) {
  const button = make("button", spot.state);
  spot.outline = button;
  place(button, spot.box);
  // The smaller lies on top. A node can share its box with its whole block, and must not cover that.
  const area = spot.box[2] * spot.box[3];
  const covers = spot.parent && area >= spot.parent.box[2] * spot.parent.box[3];
  button.hidden = Boolean(covers);
  button.style.zIndex = Math.max(MAX_LAYER - area, 0);
  button.tabIndex = -1;
  button.ariaLabel = `${HEADINGS[spot.state]} ${spot.role}: ${excerpt([data.nodes[spot.start]])}`;
  spotOf.set(button, spot);
  return button;
}

function outlineMark({ box, name, start, stop }) {
  const element = make("div", stop === start + 1 && data.nodes[start][0] === "table" ? "row" : "");
  place(element, box);
  if (name) element.dataset.name = name;
  return element;
}

function row([, text], id) {
  const element = make("div", nodeVerdict(view, id).state);
  Object.assign(element, { dir: "auto", tabIndex: -1 });
  // Written by blocks.writers.html: none of it is the page's markup.
  if (id in view.html) element.innerHTML = view.html[id];
  else element.textContent = text;
  element.classList.toggle("unwritten", !(id in view.html));
  spotOf.set(element, nodeSpots[id]);
  return element;
}

function fillWith(holder, children) {
  holder.replaceChildren();
  for (const child of children) holder.append(child);
}

function writeLegend() {
  const count = (state) => nodeSpots.filter((spot) => spot.state === state).length;
  $(".key.kept").textContent = `${counted(count("kept"), "node")} kept`;
  $(".key.dropped").textContent = `${count("dropped").toLocaleString("en")} dropped`;
  $(".key.impurity").textContent = counted(count("impurity"), "impurity", "impurities");
  $(".key.impurity").hidden = $("#next-impurity").hidden = !count("impurity");
  $("#length").textContent = count("kept") ? counted(view.characters, "character") : "Nothing was kept";
}

// Everything is built anew, so the pinned spot, the focus and the place in the document are carried over.
export function chooseMethod() {
  const before = pinned;
  const renewed = (spot) =>
    spot?.entry ? entrySpots[spot.place] : spot && (spot.nodes ? blockSpots[spot.blockId] : nodeSpots[spot.start]);
  const focused = document.activeElement.closest("#outlines, #text, #details");
  const top = $("#document .scroller").getBoundingClientRect().top;
  const topRow =
    $("#document .scroller").scrollTop && rows.findIndex((row) => row.getBoundingClientRect().bottom > top);
  view = data.methods[$("#methods :checked").value];
  findSpots();
  fillWith($("#outlines"), outlined.map(outline));
  entrySpots = data.entries.map((entry, place) => ({ ...nodeSpots[entry.first], box: entry.box, entry, place }));
  rows = data.nodes.map(row);
  fillWith($("#text"), rows);
  for (const id of view.in_posts) rows[id].classList.add("in-post");
  writeLegend();
  const pointed = renewed(shown);
  last = renewed(last);
  pin(renewed(before));
  if (!pinned) show(pointed);
  if (pinned) reveal(pinned);
  else if (topRow > 0)
    rows
      .slice(topRow)
      .find((row) => row.checkVisibility())
      ?.scrollIntoView();
  if (focused) focusOn(focused);
}

function mark(spot, name, on) {
  if (spot) for (const row of rows.slice(spot.start, spot.stop)) row.classList.toggle(name, on);
}

function show(spot) {
  mark(shown, "current", false);
  shown = spot;
  mark(shown, "current", true);
  $("#cursor").hidden = !spot;
  $("#pin").textContent = pinned ? "Esc unpins" : "Click to pin";
  if (!spot) return $("#details").replaceChildren($("#help").content.cloneNode(true));
  place($("#cursor"), spot.box);
  $("#details").replaceChildren(...describe(spot, data, view, (other) => goTo(other, $("#text"))));
}

// Each pane is one stop for the Tab key: at the pinned spot, or else at the shown line that is nearest to the last.
export function pin(spot) {
  mark(pinned, "pinned", false);
  pinned = spot;
  last = spot ?? last;
  mark(pinned, "pinned", true);
  placeStops();
  show(spot);
}

function placeStops() {
  for (const stop of document.querySelectorAll(":is(#outlines, #text) > [tabindex='0']")) stop.tabIndex = -1;
  if (!rows.length) return;
  const isShown = (row) => row.matches(".everything > *, .pinned, :not(.unwritten)");
  const row = rows.slice(last?.start).find(isShown) ?? rows.findLast(isShown);
  for (const stop of [outlineOf(last ?? outlined[0]), row]) if (stop) stop.tabIndex = 0;
}

let movingFocus = false;

// To the pane's stop, without pinning it.
export function focusOn(pane) {
  const stopOf = (holder) => holder.querySelector(":scope > [tabindex='0']");
  movingFocus = true;
  (stopOf(pane) ?? stopOf($("#text")) ?? stopOf($("#outlines")))?.focus({ preventScroll: true });
  movingFocus = false;
}

// A line that was on show only because it was pinned goes, and so do the panel's buttons. The focus must not go too.
export function unpin() {
  const pane = document.activeElement.closest("#outlines, #text, #details");
  pin(null);
  if (pane) focusOn(pane);
}

// Unless it is in view, the middle of the pane shows it, or the start of what is too high for that.
export function scrollTo(target, pane) {
  const scroller = pane.closest(".scroller");
  const [box, frame] = [target.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (box.top >= frame.top && box.bottom <= frame.bottom) return;
  scroller.scrollTop += box.top - frame.top - Math.max((frame.height - box.height) / 2, MARGIN_PX);
}

// The posts or items of one table share a line of the document, and each has a row in it.
function revealLine({ start, entry }) {
  const bare = (text) => text.replace(/\s/g, "");
  const own =
    entry?.text &&
    [...rows[start].querySelectorAll("tr")].find((row) => bare(row.textContent).includes(bare(entry.text)));
  scrollTo(own || rows[start], $("#text"));
}

function reveal(spot) {
  revealLine(spot);
  scrollTo($("#cursor"), $("#outlines"));
}

// Pins a spot and scrolls to it in both panes. The focus goes to `pane`, if one is given.
export function goTo(spot, pane) {
  if (!spot) return;
  pin(spot);
  reveal(spot);
  if (pane) focusOn(pane);
}

// On the page, the pointer means the node or the table's post under it, or else the block.
function spotAt({ target, clientX, clientY, type, detail }) {
  const spot = spotOf.get(target.closest(":is(#outlines, #text) > *"));
  if (!spot || !target.closest("#outlines") || (type === "click" && !detail)) return spot;
  const sheet = $("#sheet").getBoundingClientRect();
  const scale = data.width / sheet.width;
  const [x, y] = [(clientX - sheet.left) * scale, (clientY - sheet.top) * scale];
  const inRows = entrySpots.filter(
    ({ entry, start }) => entry.stop === entry.start + 1 && start >= spot.start && start < spot.stop,
  );
  const under = [...(spot.nodes ?? []), ...inRows].filter(
    ({ box: [left, top, width, height] }) => x >= left && x <= left + width && y >= top && y <= top + height,
  );
  return under.sort((a, b) => a.box[2] * a.box[3] - b.box[2] * b.box[3])[0] ?? spot;
}

for (const pane of [$("#outlines"), $("#text")]) {
  pane.onpointermove = (event) => {
    const spot = !pinned && spotAt(event);
    if (spot && spot !== shown) show(spot);
  };
  pane.onclick = (event) => {
    const spot = spotAt(event);
    pin(spot);
    if (spot && pane === $("#text")) scrollTo($("#cursor"), $("#outlines"));
    else if (spot) revealLine(spot);
  };
  pane.addEventListener("focusin", ({ target }) => {
    const holdsPinned = pinned && [outlineOf(pinned), rows[pinned.start]].includes(target);
    if (!movingFocus && !holdsPinned && target.matches(":focus-visible")) goTo(spotOf.get(target));
  });
}
$("#methods").onchange = chooseMethod;
$("#everything").onchange = ({ target }) => {
  $("#text").classList.toggle("everything", target.checked);
  placeStops();
  if (pinned) revealLine(pinned);
};

const kinds = Object.entries(Object.groupBy(data.entries, ({ kind }) => kind));
const others = data.records.filter(
  ({ start, stop }) => !data.entries.some((each) => each.start === start && each.stop === stop),
);
fillWith($("#fields"), data.fields.map(outlineMark));
for (const [box, holder, marks] of [
  [$("#outlined"), $("#entries"), data.entries],
  [$("#others"), $("#records"), others],
]) {
  fillWith(holder, marks.map(outlineMark));
  box.parentElement.hidden = !marks.length;
  box.onchange = () => (holder.hidden = !box.checked);
}
$(".key.record span").textContent = kinds.map(([kind, entries]) => counted(entries.length, kind)).join(", ");
Object.assign($("#next-entry"), { hidden: !kinds.length, textContent: kinds[0]?.[0] });

// The drawing lies under the screenshot, and shows where a very long page outruns that.
function chooseBackdrop() {
  const picture = $("#picture");
  const redrawn = $("#redrawn").checked;
  if (picture) picture.hidden = redrawn;
  const needed = redrawn || picture.naturalHeight < data.height;
  if (needed && !$("#sketch").firstChild) drawSketches($("#sketch"), data.sketches, data.width);
}
$("#redrawn").onchange = window.onload = chooseBackdrop;

Object.assign($("#sheet").style, { aspectRatio: `${data.width} / ${data.height}`, maxWidth: `${data.width}px` });
new ResizeObserver(([{ contentRect }]) => ($("#canvas").style.scale = contentRect.width / data.width)).observe(
  $("#sheet"),
);
chooseMethod();
