// What speaks against pressing a control.

import { ACTIONS_COMMANDS, AGREEMENT, CONSENT } from "blocksift:phrases";
import { nameOf } from "../dom.js";
import { CONTAINER_LENGTH } from "../inject/prose.js";
import { AROUND_CONTENT } from "../selectors.js";
import { ancestors, isHeadline, isRow, NEAR_LEVELS, QUESTION } from "./traits.js";

const CONSENT_WORDS = new RegExp(CONSENT, "iu");
const AGREEMENT_LABEL = new RegExp(`^[^\\p{L}]*${AGREEMENT}[^/]*$`, "iu");
const COMMAND_LABEL = new RegExp(`^${ACTIONS_COMMANDS}(?![a-z])`, "iu");
const ANSWER_FIELDS = "textarea, [required], input:is([type=radio], [type=email], [type=password], [type=tel])";

export function leavesPage(control) {
  const link = control.closest("a[href]")?.getAttribute("href").trim();
  return link !== undefined && !/^(#(?![/!])|javascript:)/i.test(link);
}

export const isDisabled = (element) =>
  ancestors(element, 2).some((at) => at.matches(":disabled, [aria-disabled=true], .disabled"));

// A banner is known by its name, or by lying over the page.
export const isInBanner = ({ element, kind }) =>
  ancestors(element, Infinity).some(
    (at) =>
      (CONSENT_WORDS.test(nameOf(at)) || (kind !== "next" && getComputedStyle(at).position === "fixed")) &&
      !at.querySelector("h1, main"),
  );

/** @param {import("./pressables.js").Control} control */
export function liesInContent({ element, kind, bar }, isInContent) {
  // The controls of a pager or a strip of tabs are navigation, but what counts is where that stands.
  const frame = kind === "next" || kind === "tab" ? (bar ?? element).closest("nav, aside, [role=navigation]") : null;
  const isOwnFrame =
    frame?.textContent.trim().length < CONTAINER_LENGTH &&
    !frame.querySelector('a[href]:not([href^="#"], [href^="javascript:" i])');
  const place = (isOwnFrame && frame.parentElement) || element;
  if (kind === "more") return isInContent(place);
  if (place.closest(AROUND_CONTENT)) return false;
  if (place.closest("main, [role=main], article")) return true;
  return !place.closest("header") && (isInContent(place) || isRow(place));
}

// Why pressing it might be an act of the user's, or null.
/** @param {import("./pressables.js").Control} control */
export function objectionTo({ element, kind, label, isDeclared, isGuess }) {
  const isSafeInForm = isDeclared || (kind === "tab" && !isGuess);
  if (element.form && element.type !== "button" && !isSafeInForm) return "it would submit a form";
  if (
    isGuess &&
    !QUESTION.test(label) &&
    (COMMAND_LABEL.test(label) || (kind !== "tab" && AGREEMENT_LABEL.test(label)))
  )
    return "it might be a command";
  if (kind === "tab" || (kind === "disclosure" && isHeadline(element))) return null;
  const beside = (kind === "next" && !isGuess ? [] : ancestors(element, Infinity))
    .flatMap((at) => [at, at.previousElementSibling, at.nextElementSibling])
    .filter((other) => other && other.textContent.length < CONTAINER_LENGTH);
  const mayConsent = AGREEMENT_LABEL.test(label) || beside.some((other) => CONSENT_WORDS.test(other.textContent));
  return mayConsent ? "it might give consent" : null;
}

// What a press may send besides GET and HEAD. Many pages read by POST, but none by PUT, PATCH or DELETE.
/** @param {import("./pressables.js").Control} control */
export function allowedWrites({ element, kind, bar, isDeclared, isGuess, isPromising }) {
  if (kind === "chosen") return "any";
  const mayOpenMenu = isDeclared && !isPromising && !element.hasAttribute("aria-controls");
  const maySendAnswers =
    kind === "next" && (element.closest("form") ?? ancestors(bar, NEAR_LEVELS).at(-1))?.querySelector(ANSWER_FIELDS);
  return isGuess || mayOpenMenu || maySendAnswers ? "none" : "POST";
}
