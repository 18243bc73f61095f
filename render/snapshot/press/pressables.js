// Finds the controls in the content that would bring text: by their role and state, or failing that by their look.

import { XHTML } from "../dom.js";
import { isShown } from "../inject/prose.js";
import { arrowRows, bareHeadlines, disclosures, moreButtons } from "./disclosures.js";
import { isDisabled, isInBanner, leavesPage, liesInContent } from "./objections.js";
import { barOf, pagers } from "./pagers.js";
import { allTabs, declaredTabs, hasPanelsInPage } from "./strips.js";
import { hasPanelInPage, isHeading, isRow, labelOf, panelOf } from "./traits.js";

/**
 * @typedef {object} Control
 * @property {any} element
 * @property {string} kind "more" adds to the text, "disclosure" opens a panel, "tab" exchanges one, "next" turns a page
 *   or a slide, and "chosen" is the user's
 * @property {string} [label]
 * @property {Element} [bar] it and the controls that belong with it, whose changes are no content
 * @property {boolean} [isDeclared] its state says that it is closed
 * @property {boolean} [isGuess] only its look speaks for it
 * @property {boolean} [isPromising] a reader would miss what it holds
 * @property {boolean} [isLabel] it stands for a heading
 * @property {boolean} [isNumber] of a pager that has no arrow
 * @property {Element} [twin] a control like it, which stays for as long as the page does
 * @property {Element[]} [strip] a tab's fellows
 * @property {Element} [selected] the one of those that is open
 */

/** @typedef {((root: Element) => Iterable<Control>)[]} Finders */
/** @type {Finders} by role and state alone */
export const DECLARED = [disclosures, declaredTabs];
/** @type {Finders} by their labels too */
export const UNGUESSED = [...DECLARED, moreButtons, pagers];
/** @type {Finders} */
const ALL = [moreButtons, disclosures, bareHeadlines, arrowRows, turners];

// The controls within `root` in the order in which to press them, less those that `isSpent`.
export function* pressables(root, isInContent, isSpent, finders = ALL) {
  for (const find of finders) {
    for (const control of find(root)) {
      const { element, kind } = control;
      if (element.namespaceURI !== XHTML || leavesPage(element) || isDisabled(element) || !isShown(element)) continue;
      control.label = labelOf(element);
      if (isSpent(control) || !liesInContent(control, isInContent) || isInBanner(control)) continue;
      if (control.isDeclared && hasPanelInPage(element)) continue;
      if (kind === "tab" && !panelOf(element) && hasPanelsInPage(control.strip)) continue;
      if (kind === "tab") control.isPromising &&= isInContent(element); // and not in a feed that follows it
      control.isLabel =
        kind === "disclosure" && (control.isPromising || control.isGuess || isRow(element)) && !isHeading(element);
      yield { bar: kind === "tab" ? barOf(element) : element, ...control };
    }
  }
}

// Tabs and pagers. Whichever comes later may lie within what the other exchanges, and so goes first.
function* turners(root) {
  const [strips, arrows] = [[...allTabs(root)], [...pagers(root)]];
  const follows = (a, b) => a.element.compareDocumentPosition(b.element) & Node.DOCUMENT_POSITION_PRECEDING;
  while (strips.length || arrows.length)
    yield (arrows.length && (!strips.length || follows(arrows[0], strips[0])) ? arrows : strips).shift();
}
