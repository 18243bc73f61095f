// Finds the tabs that are not selected.

import { isShown } from "../inject/prose.js";
import { BUTTON_OR_LINK } from "../selectors.js";
import {
  ancestors,
  CAROUSEL,
  hasText,
  isCurrent,
  labelOf,
  looksPressable,
  MAX_LABEL_LENGTH,
  NEAR_LEVELS,
  panelOf,
  TAB,
  TAB_NAME,
} from "./traits.js";

const MAX_TABS = 20;

// Each strip of tabs, as its tabs.
const declaredStrips = (root) => [
  ...Map.groupBy(root.querySelectorAll(TAB), (tab) => tab.closest("[role=tablist]") ?? tab.parentElement).values(),
];

function namedStrips(root) {
  const strips = [];
  const named = [...root.querySelectorAll("[class*=tab i]")].filter((each) =>
    TAB_NAME.test(each.getAttribute("class")),
  );
  for (const strip of new Set(named.flatMap((element) => [element, element.parentElement]))) {
    if (strip.childElementCount < 2 || strip.childElementCount > MAX_TABS || strip.querySelector("[role=tab]"))
      continue;
    const items = [...strip.children].filter((item) => item.localName === strip.firstElementChild.localName);
    if (items.length < 2 || items.some((item) => item.textContent.trim().length > MAX_LABEL_LENGTH)) continue;
    const tabs = items.map((item) => item.querySelector(BUTTON_OR_LINK) ?? item);
    if (tabs.filter(isSelected).length === 1 && tabs.some(looksPressable)) strips.push(tabs);
  }
  return strips;
}

const isSelected = (tab) =>
  isCurrent(tab) || (!tab.matches("[role=tab]") && tab.parentElement.matches("li") && isCurrent(tab.parentElement));

export function hasPanelsInPage(tabs) {
  const strip = ancestors(tabs[0], 2 * NEAR_LEVELS).find((at) => at.contains(tabs.at(-1)));
  return ancestors(strip, NEAR_LEVELS).some((at) => {
    const near = [...at.parentNode.children].flatMap((sibling) => [sibling, ...sibling.children]);
    const closed = near.filter(
      (each) => !each.matches("script, style") && !isShown(each) && isShown(each.parentElement),
    );
    return closed.filter(hasText).length >= tabs.length - 1;
  });
}

// From the last strip, since one that lies in another's panel must be done before that panel goes.
function* tabsIn(strips) {
  for (const strip of strips.reverse()) {
    const selected = strip.find(isSelected);
    for (const element of strip) {
      const panel = panelOf(element);
      if (element === selected || (hasText(panel) && !(selected && panel === panelOf(selected)))) continue;
      const isDeclared = element.matches("[role=tab]");
      if (!labelOf(element) || element.closest(CAROUSEL)) continue;
      yield {
        element,
        kind: "tab",
        strip,
        selected,
        isGuess: !isDeclared,
        isPromising: element.hasAttribute("aria-controls"),
      };
    }
  }
}

export const declaredTabs = (root) => tabsIn(declaredStrips(root));
export const allTabs = (root) => tabsIn([...declaredStrips(root), ...namedStrips(root)]);
