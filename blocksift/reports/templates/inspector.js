// Outlines the page, writes the document, and keeps both in step with the panel.

import { counted, describe, excerpt, HEADINGS, nodeVerdict } from "./details.js";
import { $, make } from "./dom.js";
import { drawSketches } from "./sketch.js";

export const data = JSON.parse(document.getElementById("data").textContent);
const MAX_LAYER = 2 ** 30;

export const spotOf = new WeakMap();
// A spot is what the panel can explain: a node, or a block of several. Only some have an outline of their own.
let view;
let outlined;
let blockSpots;
let nodeSpots;
let rows;
let shown = null;
let pinned = null;

export const current = () => ({ pinned, nodeSpots, outlined, rows });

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

function outlineRecord({ kind, box }) {
  const element = make("div", kind);
  place(element, box);
  return element;
}

function outlineField({ name, box }) {
  const element = outlineRecord({ kind: "field", box });
  element.dataset.name = name;
  return element;
}

function row([, text], id) {
  const element = make("div", nodeVerdict(view, id).state);
  Object.assign(element, { dir: "auto", tabIndex: -1 });
  // Written by blocks.writers.html: none of it is the page's markup.
  const author = id in view.authors ? `<div class="author">${view.authors[id]}</div>` : "";
  if (id in view.html) element.innerHTML = author + view.html[id];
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
  const before = pinned ?? shown;
  const focused = document.activeElement.closest("#outlines, #text, #details");
  const top = $("#document .scroller").getBoundingClientRect().top;
  const topRow =
    $("#document .scroller").scrollTop && rows.findIndex((row) => row.getBoundingClientRect().bottom > top);
  view = data.methods[$("#methods :checked").value];
  findSpots();
  fillWith($("#outlines"), outlined.map(outline));
  rows = data.nodes.map(row);
  fillWith($("#text"), rows);
  for (const id of view.in_posts) rows[id].classList.add("in-post");
  writeLegend();
  pin(before && (before.nodes ? blockSpots[before.blockId] : nodeSpots[before.start]));
  if (pinned) rows[pinned.start].scrollIntoView({ block: "center" });
  else if (topRow > 0)
    rows
      .slice(topRow)
      .find((row) => row.checkVisibility())
      ?.scrollIntoView();
  if (pinned && focused) focusOn(pinned, focused);
}

function mark(spot, name, on) {
  if (spot) for (const row of rows.slice(spot.start, spot.stop)) row.classList.toggle(name, on);
}

function show(spot) {
  mark(shown, "current", false);
  shown = spot;
  mark(shown, "current", true);
  $("#cursor").hidden = !spot;
  $("#pin").textContent = pinned ? "Esc unpins." : "Click to pin.";
  if (!spot) return $("#details").replaceChildren($("#help").content.cloneNode(true));
  place($("#cursor"), spot.box);
  $("#details").replaceChildren(...describe(spot, data, view, (other) => goTo(other, $("#text"))));
}

// Each pane is one stop for the Tab key, at the pinned spot.
export function pin(spot) {
  mark(pinned, "pinned", false);
  pinned = spot;
  mark(pinned, "pinned", true);
  for (const stop of document.querySelectorAll(":is(#outlines, #text) > [tabindex='0']")) stop.tabIndex = -1;
  outlineOf(spot ?? outlined[0]).tabIndex = 0;
  rows[(spot ?? nodeSpots.find(({ start }) => start in view.html) ?? nodeSpots[0]).start].tabIndex = 0;
  show(spot);
}

export function focusOn(spot, pane) {
  (pane === $("#outlines") ? outlineOf(spot) : rows[spot.start]).focus({ preventScroll: true });
}

// Pins a spot and scrolls to it in both panes. The focus goes to `pane`, if one is given.
export function goTo(spot, pane) {
  if (!spot) return;
  pin(spot);
  for (const element of [rows[spot.start], $("#cursor")]) element.scrollIntoView({ block: "nearest" });
  if (pane) focusOn(spot, pane);
}

// On the page, the pointer means the node under it, or else the block.
function spotAt({ target, clientX, clientY, type, detail }) {
  const spot = spotOf.get(target.closest(":is(#outlines, #text) > *"));
  if (!spot?.nodes || (type === "click" && !detail)) return spot;
  const sheet = $("#sheet").getBoundingClientRect();
  const scale = data.width / sheet.width;
  const [x, y] = [(clientX - sheet.left) * scale, (clientY - sheet.top) * scale];
  const under = spot.nodes.filter(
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
    if (spot) (pane === $("#text") ? $("#cursor") : rows[spot.start]).scrollIntoView({ block: "nearest" });
  };
}
$("#methods").onchange = chooseMethod;
$("#everything").onchange = ({ target }) => $("#text").classList.toggle("everything", target.checked);

fillWith($("#records"), [...data.records.map(outlineRecord), ...data.fields.map(outlineField)]);
$(".key.record").hidden = !data.records.length;
$(".key.record span").textContent = counted(data.records.length, "record");
$("#outlined").onchange = ({ target }) => ($("#records").hidden = !target.checked);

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
