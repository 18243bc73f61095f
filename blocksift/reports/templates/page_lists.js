// The pages behind a count. They come as data, and only those that are asked for are drawn.

import { $, counted, make } from "./dom.js";

const { pages, notes, queries } = JSON.parse($("#lists").textContent);
const INLINE_ROWS = 10;
const ROWS_AT_ONCE = 100;
const TAGS = { same: "span", removed: "del", added: "ins" };
const TROUBLES = ["failed", "incomplete", "stale", "lacking"];

const number = (count) => count.toLocaleString("en");

function readable(url) {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}

// Each page once, with all that these topics say of it. Trouble comes first.
function select({ topics, kind, cause, site }) {
  const found = new Map();
  for (const topic of topics.toReversed()) {
    for (const [place, ...note] of notes[topic]) {
      const [url, ownSite, title, characters, confidence, command] = pages[place];
      const [ownKind, ownCause, detail, edits] = note;
      if ((kind ?? ownKind) !== ownKind || (cause ?? ownCause) !== ownCause || (site ?? ownSite) !== ownSite) continue;
      if (!found.has(place)) found.set(place, { url: readable(url), title, characters, confidence, command, said: [] });
      const shown = topic === "skipped" ? readable(detail) : detail; // which names the original of a copy
      found.get(place).said.push({ topic, kind: ownKind, detail: shown, edits });
    }
  }
  return [...found.values()];
}

function copyable(command) {
  const code = Object.assign(make("code", "clipped", command), { title: command });
  return make("div", "command", code, make("button", "", "Copy"));
}

function editsOf(edits) {
  const remark = (text) => make("p", "faint", text);
  if (!edits) return remark("Too many pages changed to compare them all. Its earlier text is in the table changes.");
  const holder = make("div", "edits");
  for (const passage of edits.passages) {
    const texts = passage.map(([mark, text]) => make(TAGS[mark], "", text));
    holder.append(Object.assign(make("p", "", ...texts), { dir: "auto" }));
  }
  if (!edits.passages.length) holder.append(remark("Its text is the same: its title or its opt-outs changed."));
  if (!edits.whole) holder.append(remark("This is cut short. Its whole earlier text is in the table changes."));
  return holder;
}

function labelOf({ topic, kind }) {
  const bad = TROUBLES.includes(topic) || kind === "gone";
  return make("bdi", bad ? "kind bad" : "kind", topic === "lacking" ? `no ${kind}` : kind);
}

// A note with no detail is only a label before the page's name.
function rowOf({ url, title, characters, confidence, command, said }) {
  const labels = said.filter(({ topic, detail }) => topic !== "read" && !detail).map(labelOf);
  const name = make("div", "", ...labels, title ? make("bdi", "name", title) : "", " ", make("bdi", "url", url));
  const facts = characters === null ? "" : `${counted(characters, "character")} · confidence ${confidence.toFixed(2)}`;
  const row = make("div", "page", make("div", "heading", name, make("span", "faint", facts)));
  for (const note of said) {
    if (note.detail) row.append(make("div", "note", labelOf(note), make("bdi", "", note.detail)));
    if (note.topic === "changes" && note.kind === "changed") row.append(editsOf(note.edits));
  }
  if (command) row.append(copyable(command));
  return row;
}

// Adds `count` rows from `start` on, and a button for the next.
function rowsOf(found, start, count) {
  const rows = found.slice(start, start + count).map(rowOf);
  const left = found.length - start - rows.length;
  if (!left) return rows;
  const label = left > ROWS_AT_ONCE ? `Show ${ROWS_AT_ONCE} more of ${number(left)}` : `Show ${left} more`;
  const more = make("button", "more", label);
  more.onclick = () => {
    const next = rowsOf(found, start + count, ROWS_AT_ONCE);
    more.replaceWith(...next);
    Object.assign(next[0], { tabIndex: -1 }).focus({ preventScroll: true });
  };
  return [...rows, more];
}

function restOf({ topics, total }, held) {
  const bound = held < total ? `This file holds ${number(held)} of these ${number(total)} pages. ` : "";
  return make("div", "rest", make("p", "faint", `${bound}All of this kind, as a table:`), copyable(queries[topics[0]]));
}

let opened;

export function searchList() {
  const { list, held } = opened;
  const wanted = readable($("dialog input").value.trim()).toLowerCase();
  const texts = ({ url, title, said }) => [url, title, ...said.flatMap(({ kind, detail }) => [kind, detail])];
  const found = held.filter((page) => texts(page).join("\n").toLowerCase().includes(wanted));
  const [rows, rest] = [rowsOf(found, 0, ROWS_AT_ONCE), restOf(list, held.length)];
  $("#list").replaceChildren(...(held.length < list.total ? [rest, ...rows] : [...rows, rest]));
  $("#list").scrollTop = 0;
  $("dialog output").value =
    `${found.length < list.total ? `${number(found.length)} of ` : ""}${counted(list.total, "page")}`;
}

export function openList(list) {
  opened = { list, held: select(list) };
  $("#list-title").textContent = list.title;
  $("dialog input").value = "";
  $("dialog").showModal();
  searchList();
}

// Only the backdrop is the dialog itself: its children cover the rest.
$("dialog").onclick = ({ target }) => {
  if (target.matches("dialog, #close")) $("dialog").close();
};
// Esc would first only empty the search field.
$("dialog").onkeydown = ({ key, isComposing }) => {
  if (key === "Escape" && !isComposing) $("dialog").close();
};

if ($("#latest")) {
  const list = JSON.parse($("#latest").dataset.list);
  const held = select(list);
  $("#latest").append(...rowsOf(held, 0, INLINE_ROWS), held.length < list.total ? restOf(list, held.length) : "");
}
