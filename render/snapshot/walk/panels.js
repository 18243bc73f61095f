// Finds the closed panels and tabs that a reader could open. Each needs a control in sight: a name alone would let any
// hidden text in.

import { firstChildren, isVisible, nameOf, styleOf, words, XHTML } from "../dom.js";
import { NOT_CONTENT, OPENER } from "../selectors.js";
import { SLIVER_PX } from "./boxes.js";
import { CAROUSEL_COPY } from "./clipping.js";
import {
  hasOpener,
  holdsControl,
  isInSight,
  labelText,
  MAX_LABEL,
  MAX_PANEL_HEAD,
  MAX_TABS,
  NEAR_LEVELS,
  PANEL,
  saysMore,
} from "./controls.js";
import { folded, force, OVERLAY } from "./edits.js";
import { perSnapshot } from "./memory.js";
import { mayHaveScripts } from "./sight.js";
import { holdsData, proseLength } from "./text.js";

const PANEL_HEAD = /question|title|head|trigger|toggle|label|summary|btn|button/i;
const SLIDE = /carousel[-_]+(item|cell)|slides?(\s|$)/i;
const TAB_NAME = /(^|[\s_-])tabs?([\s_-]|$)/i;
const TAB_STRIP = /tab(?!le)|nav|switch/i;
const MAX_SWITCHES = 200;

// The label of each tab's panel. The walk takes the label out of its strip and puts it before the panel.
export const tabLabels = perSnapshot(new Map());
export const movedLabels = perSnapshot(new Set());
const strips = perSnapshot(new Map()); // the tabs of each set of panels, by its first panel

function controlsById(tree) {
  const controls = new Map();
  for (const control of tree.querySelectorAll(
    '[aria-controls], [data-toggle], [data-bs-toggle], [role=tab], [class*=tab] a[href^="#"]',
  )) {
    for (const name of ["aria-controls", "data-target", "data-bs-target", "href"]) {
      const id = control.getAttribute(name)?.replace(/^#/, "");
      if (id) controls.set(id, [...(controls.get(id) ?? []), control]);
    }
  }
  return controls;
}

const followsTabStrip = (element) => TAB_NAME.test(element?.previousElementSibling?.getAttribute("class") ?? "");

// The panel with those of its siblings that are built like it. In a box right after a strip of tabs, that is all of them.
function twinsOf(panel) {
  if (followsTabStrip(panel.parentElement)) {
    const siblings = firstChildren(panel.parentNode, MAX_TABS);
    if (siblings.includes(panel) && tabsOf(siblings).length === siblings.length) return siblings;
  }
  const kind = (element) => `${element.localName} ${element.getAttribute("role") ?? element.classList[0]}`;
  return firstChildren(panel.parentNode, 3 * MAX_TABS).filter((sibling) => kind(sibling) === kind(panel));
}

// The tabs in the nearest strip beside these panels.
function tabsOf(panels) {
  if (!strips.has(panels[0])) strips.set(panels[0], findTabs(panels));
  return strips.get(panels[0]);
}

function findTabs(panels) {
  const tabsIn = (element) => {
    if (element.textContent.trim().length > MAX_TABS * MAX_LABEL || panels.includes(element)) return [];
    const declared = element.matches("[role=tab]")
      ? element.parentNode.querySelectorAll(":scope > [role=tab]")
      : element.querySelectorAll("[role=tab]");
    if (declared.length) return [...declared].filter(isInSight);
    let strip = element;
    let named = TAB_STRIP.test(nameOf(strip));
    while (strip.childElementCount === 1) {
      strip = strip.firstElementChild;
      named ||= TAB_STRIP.test(nameOf(strip));
    }
    const tabs = firstChildren(strip, MAX_TABS).filter((tab) => labelText(tab).length <= MAX_LABEL && isInSight(tab));
    if (tabs.length > 1 && (named || tabs.every(holdsControl))) return tabs;
    const controls = [...element.querySelectorAll(`${OPENER}, [class*=tab i] > *, [class*=nav i] li`)]
      .slice(0, 3 * MAX_TABS)
      .filter((control) => labelText(control) && isInSight(control));
    const innermost = controls.filter(
      (control) => !controls.some((other) => other !== control && control.contains(other)),
    );
    return innermost.length > 1 ? innermost : [];
  };
  for (
    let first = panels[0], last = panels.at(-1), level = 0;
    first && level <= NEAR_LEVELS;
    first = last = first.parentElement, level++
  ) {
    const before = first.previousElementSibling;
    for (const near of [before, before?.previousElementSibling, last.nextElementSibling]) {
      const tabs = near ? tabsIn(near) : [];
      if (tabs.length) return tabs;
    }
  }
  return [];
}

function labelPanel(panel, tab) {
  if (
    !tab ||
    (tab.nextElementSibling === panel && tab.localName !== "input") ||
    tab.contains(panel) ||
    movedLabels.has(tab) ||
    tabLabels.has(panel)
  )
    return;
  const text = labelText(tab);
  if (!text || text.length > MAX_LABEL) return;
  tabLabels.set(panel, { text, tab });
  movedLabels.add(tab);
}

function followsItsHead(panel) {
  let head = panel.previousElementSibling;
  if (head?.matches("br, input")) head = head.previousElementSibling;
  if (!isInSight(head) || !words(head)) return false;
  const expander = head.matches("[aria-expanded=false]")
    ? head
    : head.querySelector(":scope > [aria-expanded=false], :scope > * > [aria-expanded=false]");
  if (isInSight(expander)) return true;
  const name = nameOf(head);
  if (head.textContent.trim().length > MAX_PANEL_HEAD) return false;
  if (!PANEL.test(`${name} ${nameOf(panel)}`) && !panel.matches("[hidden=until-found], [role=tabpanel]")) return false;
  // A script can make a control of anything. Then only its name, or a heading's tag, says that it is one.
  return (
    holdsControl(head) ||
    (PANEL.test(name) && PANEL_HEAD.test(name)) ||
    (mayHaveScripts() && (PANEL.test(name) || PANEL_HEAD.test(name) || head.matches("h2, h3, h4, h5, h6, dt")))
  );
}

// The rest of a text, with "read more" after it.
function precedesItsControl(panel) {
  const next =
    panel.nextElementSibling ?? (panel.nextSibling?.data.trim() ? null : panel.parentElement?.nextElementSibling);
  return Boolean(next) && /more|rest|full|extra/i.test(nameOf(panel)) && saysMore(next) && holdsControl(next);
}

function mayBePanel(element) {
  if (
    element.namespaceURI !== XHTML ||
    element.closest(NOT_CONTENT) ||
    element.matches("a, [role=tooltip], [role=listbox], form") ||
    OVERLAY.test(nameOf(element))
  )
    return false;
  const holder = (element.querySelector("slot") && element.getRootNode().host) || element; // of the text that it shows
  return proseLength(holder) > holder.textContent.replace(/\s+/g, "").length / 2 && !holdsData(holder);
}

function opensAsTab(panel) {
  const isDeclared = panel.matches("[role=tabpanel]");
  const isNamed = isDeclared || PANEL.test(nameOf(panel));
  if (!isNamed && !followsTabStrip(panel.parentElement)) return false;
  const twins = twinsOf(panel);
  const tabs = isDeclared || twins.some(isInSight) ? tabsOf(twins) : [];
  return isNamed ? tabs.length > 0 : tabs.length === twins.length;
}

// Some carousels hide their other slides instead of moving them aside.
function opensAsSlide(panel) {
  const name = panel.getAttribute("class") ?? "";
  return (
    SLIDE.test(name) &&
    !CAROUSEL_COPY.test(name) &&
    twinsOf(panel).some(isInSight) &&
    hasOpener(panel.parentElement ?? panel)
  );
}

function labelTabs(opened, controlsOf) {
  for (const panel of opened) {
    if (tabLabels.has(panel) || SLIDE.test(panel.getAttribute("class")) || followsItsHead(panel)) continue;
    const twins = twinsOf(panel);
    const tabs = twins.length > 1 ? tabsOf(twins) : [];
    twins.forEach((twin, place) => {
      if (!opened.has(twin) && !isInSight(twin)) return;
      const declared = tabs.find((tab) => controlsOf(twin).some((control) => tab.contains(control)));
      labelPanel(twin, declared ?? (tabs.length === twins.length ? tabs[place] : null));
    });
  }
}

// Tabs and accordions without a script: a label checks a radio button or a checkbox, and the stylesheet does the rest.
// Each is checked in turn, which fires no event, to see what it shows.
function switchedPanels(hidden) {
  const panels = [];
  const inputs = [...document.querySelectorAll("input[type=radio], input[type=checkbox][id]")].filter(
    (input) => !input.checked && !input.closest(NOT_CONTENT),
  );
  const labelOf = (input) => [...input.labels, ...(input.hasAttribute("aria-label") ? [input] : [])].find(isInSight);
  const isOpen = (element) =>
    isVisible(element) && (styleOf(element).overflowY === "visible" || element.offsetHeight > SLIVER_PX);
  for (const input of inputs.slice(0, MAX_SWITCHES)) {
    const holder = input.closest("label") ?? input;
    const strip = holder.parentElement ?? holder;
    const scope = (TAB_NAME.test(strip.getAttribute("class")) && strip.parentElement) || strip;
    const closed = hidden
      .filter((element) => scope.contains(element) && !panels.includes(element))
      .slice(0, 2 * MAX_TABS)
      .filter(mayBePanel);
    const label = closed.length ? labelOf(input) : null;
    if (!label) continue;
    const chosen =
      input.type === "radio"
        ? [...(input.form ?? document).querySelectorAll("input[type=radio]:checked")].find(
            (other) => other.name === input.name,
          )
        : null;
    for (const element of closed) force(element, { transition: "none" });
    const open = closed.flatMap((element) => firstChildren(element.parentNode, 3 * MAX_TABS)).filter(isOpen);
    input.checked = true;
    const shown = closed.filter((element) => isOpen(element) && !open.includes(element));
    const replaced = open.find((element) => !isOpen(element));
    input.checked = false;
    if (chosen) chosen.checked = true;
    panels.push(...shown);
    if (input.type === "radio" && shown.length) {
      labelPanel(shown[0], label);
      if (replaced && chosen) labelPanel(replaced, labelOf(chosen));
    }
  }
  return panels;
}

// What presses have brought, as `press/collected.js` has marked it.
export function notePressedPanels() {
  for (const panel of document.querySelectorAll("[blocksift-opened], [blocksift-tab]")) {
    if (panel.hasAttribute("blocksift-opened")) folded.add(panel);
    const text = panel.getAttribute("blocksift-tab");
    const isItsTab = (tab) => words(tab) === text && !movedLabels.has(tab) && !panel.contains(tab) && isInSight(tab);
    for (let at = panel.parentElement; text && at && !tabLabels.has(panel); at = at.parentElement) {
      const tab = [...at.querySelectorAll("[role=tab], [class*=tab i] > *, button")].find(isItsTab);
      if (!tab) continue;
      tabLabels.set(panel, { text, tab });
      movedLabels.add(tab);
    }
  }
}

export function closedPanels(hidden) {
  const controls = new Map(); // for each tree
  strips.clear();
  const controlsOf = (panel) => {
    if (!panel.hasAttribute("id")) return [];
    const tree = panel.getRootNode();
    if (!controls.has(tree)) controls.set(tree, controlsById(tree));
    return controls.get(tree).get(panel.getAttribute("id")) ?? [];
  };
  const switched = switchedPanels(hidden);
  const hasControl = (panel) =>
    controlsOf(panel).some(isInSight) ||
    followsItsHead(panel) ||
    precedesItsControl(panel) ||
    opensAsTab(panel) ||
    opensAsSlide(panel);
  const opened = hidden.filter((element) => !switched.includes(element) && hasControl(element) && mayBePanel(element));
  labelTabs(new Set(opened), controlsOf);
  return [...switched, ...opened];
}
