// Controls that are in sight, and that could open something.

import { MORE, MORE_HINT } from "blocksift:phrases";
import { nameOf, styleOf } from "../dom.js";
import { OPENER } from "../selectors.js";
import { isSubstantial } from "./boxes.js";
import { ANCHOR_SIGN, COPY_LABEL } from "./furniture.js";
import { isClippedAway, MIN_OPACITY } from "./sight.js";

export const PANEL =
  /accordion|collaps|tab[-_]?(pane|content|item|body|con\b|box)|tabs?[-_]+panel|tabbed|faq|answer|toggle|spoiler|expand|disclosure/i;
const MORE_WORDS = new RegExp(`^\\W*${MORE}|${MORE_HINT}`, "iu");
const MORE_NAME = /more|expand|unfold|toggle|next|prev|arrow|dots|pagina/i;
export const MAX_TABS = 20;
export const MAX_LABEL = 80;
export const MAX_PANEL_HEAD = 400;
export const NEAR_LEVELS = 3;

export const labelText = (element) =>
  (element.innerText || element.getAttribute("aria-label") || "").replace(/\s+/g, " ").trim();

export function isInSight(element) {
  if (!element?.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  const css = styleOf(element);
  return (
    isSubstantial(box) &&
    box.right + scrollX > 0 &&
    box.bottom + scrollY > 0 &&
    css.opacity >= MIN_OPACITY &&
    !isClippedAway(css, css.position, box)
  );
}

function isControl(element) {
  if (element.matches("a") && ANCHOR_SIGN.test(element.textContent) && element.textContent.trim()) return false;
  return (
    (element.matches(OPENER) || (styleOf(element).cursor === "pointer" && !element.closest("a[href]"))) &&
    isInSight(element)
  );
}

export const holdsControl = (element) =>
  isControl(element) ||
  [element.firstElementChild, ...element.querySelectorAll(OPENER)]
    .slice(0, MAX_TABS)
    .some((inner) => inner && isControl(inner));

export function saysMore(element) {
  const words = `${element.textContent.trim()} ${element.getAttribute("aria-label") ?? ""}`;
  return words.length <= MAX_LABEL && MORE_WORDS.test(words);
}

// Whether a "read more" or a carousel's arrow stands in or beside a box that cuts off its content.
export function hasOpener(clip) {
  const opens = (element) => {
    if (!element || element.textContent.trim().length > MAX_PANEL_HEAD) return false;
    return [element, ...element.querySelectorAll("*")].slice(0, MAX_TABS).some((inner) => {
      const isNamed =
        MORE_NAME.test(`${nameOf(inner)} ${inner.getAttribute("aria-label")}`) ||
        /^[\s<>‹›«»←→❮❯▼▾…]+$/.test(inner.textContent);
      if (saysMore(inner)) return (!inner.closest("a[href]") || inner.closest(OPENER)) && isInSight(inner);
      return (
        (isNamed || inner.matches("button, label[for], [role=button], [role=tab], [aria-expanded], [onclick]")) &&
        isControl(inner) &&
        !COPY_LABEL.test(inner.textContent.trim())
      );
    });
  };
  const head = clip.firstElementChild;
  if (
    clip.matches(OPENER) ||
    opens(head) ||
    opens(clip.lastElementChild) ||
    (head && PANEL.test(nameOf(clip)) && holdsControl(head))
  )
    return true;
  for (let at = clip, level = 0; at && level < NEAR_LEVELS; at = at.parentElement, level++) {
    const [before, after] = [at.previousElementSibling, at.nextElementSibling];
    if ([before, after, after?.nextElementSibling].some(opens)) return true;
    if (
      at.parentElement?.childElementCount > MAX_TABS ||
      at.parentElement?.textContent.length > clip.textContent.length + MAX_PANEL_HEAD
    )
      break;
  }
  return false;
}
