// Sorts and searches the report's lists.

import { copyCommand } from "./copy.js";
import { $, counted } from "./dom.js";
import { openList, searchList } from "./page_lists.js";

const all = (selector, holder = document) => [...holder.querySelectorAll(selector)];
const collator = new Intl.Collator(undefined, { numeric: true });

// A first click puts the worst at the top: the highest of a number, unless its column says otherwise.
function sortBy(header) {
  const { cellIndex } = header;
  const table = header.closest("table");
  const body = table.tBodies[0];
  const first = header.dataset.first ?? "descending";
  const other = first === "descending" ? "ascending" : "descending";
  const order = header.ariaSort === first ? other : first;
  const sign = order === "ascending" ? 1 : -1;
  for (const each of all("th", table)) each.ariaSort = each === header ? order : null;
  const keyed = [...body.rows].map((row) => [
    row,
    row.cells[cellIndex].dataset.value ?? row.cells[cellIndex].textContent,
  ]);
  const compare = header.classList.contains("n") ? (a, b) => a - b : collator.compare;
  keyed.sort(([, a], [, b]) => (a === "") - (b === "") || sign * compare(a, b));
  body.replaceChildren(...keyed.map(([row]) => row));
  table.parentElement.scrollTop = 0;
}

// An entry that holds rows opens on those that match, or shows them all if its own name does.
function search(input) {
  const section = input.closest("section");
  const wanted = input.value.trim().toLowerCase();
  const matches = (holder) => all("bdi", holder).some((name) => name.textContent.toLowerCase().includes(wanted));
  const entries = all("[data-entry]", section);
  for (const entry of entries) {
    const rows = all("tr", entry);
    const named = matches(entry.firstElementChild);
    for (const row of rows) row.hidden = !(named || matches(row));
    entry.hidden = !named && rows.every((row) => row.hidden);
    if (rows.length) entry.open = wanted ? !entry.hidden : entries.length === 1;
  }
  const found = entries.filter((entry) => !entry.hidden).length;
  section.querySelector("output").value =
    wanted && `${found.toLocaleString("en")} of ${counted(entries.length, "site")}`;
}

function openImpurities(id) {
  const input = $("#impurities input");
  const list = document.getElementById(id);
  input.value = "";
  search(input);
  list.open = true;
  list.firstElementChild.focus();
  list.scrollIntoView();
}

document.addEventListener("input", ({ target }) => (target.closest("dialog") ? searchList() : search(target)));
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("th > *")) sortBy(button.parentElement);
  else if (button?.dataset.opens) openImpurities(button.dataset.opens);
  else if (button?.dataset.list) openList(JSON.parse(button.dataset.list));
  else if (button?.matches(".command > *"))
    copyCommand(button, button.previousElementSibling, button.previousElementSibling.textContent);
});
