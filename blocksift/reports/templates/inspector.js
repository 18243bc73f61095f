// Outlines the page, writes the document, and keeps both in step with the panel.

const data = JSON.parse(document.getElementById("data").textContent);
const $ = (selector) => document.querySelector(selector);
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
const MAX_LAYER = 2 ** 30;

const spotOf = new WeakMap();
let view, spots, nodeSpots, rows;
let shown = null, pinned = null;

function nodeVerdict(view, id) {
  const [score, role, kept, reason, seenOn] = view.nodes[id];
  return { score, role, reason, seenOn, state: kept ? "kept" : seenOn === null ? "dropped" : "impurity" };
}

// A block has the reason of the greater part of its text, so a node with that reason tells whether it is an impurity.
function blockVerdict(view, block, id) {
  const [score, role, , reason] = view.blocks[id];
  const typical = view.nodes.slice(block.start, block.stop).findIndex((node) => node[3] === reason);
  return { ...nodeVerdict(view, block.start + typical), score, role };
}

function place(element, [x, y, width, height]) {
  const [across, down] = [100 / data.width, 100 / data.height];
  Object.assign(element.style, { left: `${x * across}%`, top: `${y * down}%`, width: `${width * across}%`, height: `${height * down}%` });
}

function findSpots() {
  spots = [];
  nodeSpots = [];
  data.blocks.forEach((block, blockId) => {
    const { start, stop, box } = block;
    const whole = { ...blockVerdict(view, block, blockId), block, blockId, start, stop, box, odd: [] };
    spots.push(whole);
    for (let id = start; id < stop; id++) {
      const verdict = nodeVerdict(view, id);
      nodeSpots[id] = whole;
      if (verdict.state === whole.state && verdict.seenOn === whole.seenOn) continue;
      nodeSpots[id] = { ...verdict, block, blockId, start: id, stop: id + 1, box: data.nodes[id][2], odd: [], parent: whole };
      whole.odd.push(nodeSpots[id]);
      spots.push(nodeSpots[id]);
    }
  });
}

function outline(spot) {
  const button = (spot.outline = make("button", spot.state));
  place(button, spot.box);
  // The smaller lies on top. A node can share its box with its whole block, and must not cover that.
  const area = spot.box[2] * spot.box[3], covers = spot.parent && area >= spot.parent.box[2] * spot.parent.box[3];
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

function row([, text], id) {
  const element = make("div", nodeVerdict(view, id).state);
  element.dir = "auto";
  if (id in view.html) element.innerHTML = view.html[id]; // written by blocks.writers.html: none of it is the page's markup
  else element.textContent = text;
  spotOf.set(element, nodeSpots[id]);
  return element;
}

function fillWith(holder, children) {
  holder.replaceChildren();
  for (const child of children) holder.append(child);
}

function chooseMethod() {
  view = data.methods[$("#methods :checked").value];
  const before = pinned;
  findSpots();
  fillWith($("#outlines"), spots.map(outline));
  fillWith($("#text"), (rows = data.nodes.map(row)));
  spots[0].outline.tabIndex = 0;
  const blocks = (state) => spots.filter((spot) => !spot.parent && spot.state === state).length;
  const impurities = view.nodes.filter((node) => node[4] !== null).length;
  $(".key.kept").textContent = `${counted(blocks("kept"), "block")} kept`;
  $(".key.dropped").textContent = `${blocks("dropped").toLocaleString("en")} dropped`;
  $(".key.impurity").textContent = counted(impurities, "impurity", "impurities");
  $(".key.impurity").hidden = !impurities;
  $("#length").textContent = blocks("kept") || view.characters ? counted(view.characters, "character") : "Nothing was kept";
  const same = before && nodeSpots[before.start];
  pin(before?.parent ? same : same?.parent ?? same);
}

function show(spot) {
  if (shown) rows.slice(shown.start, shown.stop).forEach((row) => row.classList.remove("current"));
  shown = spot;
  $("#cursor").hidden = !spot;
  $("#pin").textContent = pinned ? "Pinned. Esc lets go." : "Click a block to pin it.";
  if (!spot) return $("#details").replaceChildren(make("p", "faint", "Point at a block, or at the document, to see why it was kept or dropped. Tab and the arrow keys go through the blocks too."));
  place($("#cursor"), spot.box);
  rows.slice(spot.start, spot.stop).forEach((row) => row.classList.add("current"));
  $("#details").replaceChildren(...describe(spot, data, view, pin));
}

function pin(spot) {
  pinned = spot;
  show(spot);
}

function listen(holder, counterpart) {
  const at = (event) => spotOf.get(event.target.closest(`#${holder.id} > *`));
  holder.onpointerover = (event) => {
    const spot = at(event);
    if (spot && spot !== shown && !pinned) show(spot);
  };
  holder.onclick = (event) => {
    const spot = at(event);
    if (!spot) return pin(null);
    pinned = spot === pinned ? null : spot;
    show(spot);
    counterpart(spot).scrollIntoView({ block: "nearest" });
  };
}

listen($("#outlines"), (spot) => rows[spot.start]);
listen($("#text"), () => $("#cursor"));
$("#outlines").addEventListener("focusin", ({ target }) => {
  $("#outlines [tabindex='0']").tabIndex = -1;
  target.tabIndex = 0;
  if (target.matches(":focus-visible")) pinned = null;
  if (!pinned) show(spotOf.get(target));
});
$("#outlines").onkeydown = (event) => {
  if (!(event.key in STEPS)) return;
  event.preventDefault();
  const reachable = spots.filter((spot) => !spot.outline.hidden);
  pinned = null;
  reachable[reachable.indexOf(spotOf.get(event.target)) + STEPS[event.key]]?.outline.focus();
};
document.addEventListener("keydown", (event) => event.key === "Escape" && pin(null));
$("#methods").onchange = chooseMethod;
$("#everything").onchange = ({ target }) => $("#text").classList.toggle("everything", target.checked);

fillWith($("#records"), data.records.map(outlineRecord));
$(".key.record").hidden = !data.records.length;
$(".key.record span").textContent = counted(data.records.length, "record");
$("#outlined").onchange = ({ target }) => ($("#records").hidden = !target.checked);

// The drawing lies under the screenshot, and shows where a very long page outruns that.
function chooseBackdrop() {
  const picture = $("#picture"), redrawn = $("#redrawn").checked;
  if (picture) picture.hidden = redrawn;
  const needed = redrawn || picture.naturalHeight < data.height;
  if (needed && !$("#sketch").firstChild) drawSketches($("#sketch"), data.sketches, data.width);
}
$("#redrawn").onchange = window.onload = chooseBackdrop;

Object.assign($("#sheet").style, { aspectRatio: `${data.width} / ${data.height}`, maxWidth: `${data.width}px` });
new ResizeObserver(([{ contentRect }]) => ($("#canvas").style.scale = contentRect.width / data.width)).observe($("#sheet"));
chooseMethod();
