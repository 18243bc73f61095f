// Presses the "load more" buttons inside the content. It never presses one that consents, submits or leaves the page.

import { AFTER_MORE, BEFORE_MORE, CONSENT, MORE } from "blocksift:phrases";
import { textNodes, words } from "../dom.js";
import { weigh } from "../length.js";
import { ask } from "./ask.js";
import { MIN_ADDED_LENGTH } from "./changes.js";
import { CONTAINER_LENGTH, isShown, proseRuns } from "./prose.js";

const MAX_PRESSES = 20;
const MAX_LABEL_LENGTH = 50;
const MORE_WORDS = new RegExp(MORE, "iu");
const MORE_LABEL = new RegExp(`^[^\\p{L}]*${BEFORE_MORE}?${MORE}${AFTER_MORE}?[^\\p{L}]*$`, "iu");
const CONSENT_WORDS = new RegExp(CONSENT, "iu");
const CONTROLS = "button, a, [role=button], [onclick], input[type=button]";

function staysOnPage(control) {
  const link = control.closest("a[href]")?.getAttribute("href").trim();
  if (link !== undefined && !/^(#(?![/!])|javascript:)/i.test(link)) return false;
  return !(control.form && control.type !== "button");
}

// The words beside a button, or the name of a box around it, may make pressing it an agreement.
function mayConsent(control) {
  for (let at = control; at && at !== document.body; at = at.parentElement) {
    if (CONSENT_WORDS.test(`${at.getAttribute("class")} ${at.id}`) || getComputedStyle(at).position === "fixed")
      return true;
    const beside = [at, at.previousElementSibling, at.nextElementSibling].filter(
      (other) => other && other.textContent.length < CONTAINER_LENGTH,
    );
    if (beside.some((other) => CONSENT_WORDS.test(other.textContent))) return true;
  }
  return false;
}

function* moreButtons() {
  yield* [...document.querySelectorAll("input[type=button]")].filter((input) => MORE_LABEL.test(input.value));
  if (!MORE_WORDS.test(document.body?.textContent ?? "")) return;
  for (const node of textNodes(document.body)) {
    if (node.data.trim().length > MAX_LABEL_LENGTH || !MORE_WORDS.test(node.data)) continue;
    const control = node.parentElement.closest(CONTROLS) ?? node.parentElement;
    if (MORE_LABEL.test(words(control))) yield control;
  }
}

export function nextButton(page, spent = new Set()) {
  if (page.hasSequel()) return null;
  const isWanted = (control) =>
    !spent.has(control) &&
    control instanceof HTMLElement &&
    !control.matches(":disabled") &&
    control.ariaExpanded !== "true" &&
    !control.closest("summary, label") &&
    staysOnPage(control) &&
    isShown(control) &&
    page.isInContent(control) &&
    !mayConsent(control);
  return /** @type {HTMLElement} */ (moreButtons().find(isWanted));
}

const proseShown = () => proseRuns().reduce((sum, run) => sum + weigh(run.data), 0);

// Returns whether the press changed the page, so that another may bring more.
async function pressOnce(page, control, label) {
  const extent = () => `${page.largest} ${control.parentElement?.scrollHeight}`;
  const before = extent();
  const prose = page.isLoggedIn ? proseShown() : 0;
  const { refusals } = ask("press", page.isLoggedIn);
  await page.wait(page.act(() => control.click()));
  const state = ask();
  // A press that brought text, and whose refused requests had no reader, has lost nothing. The hooks cannot say that
  // of sockets and workers. `render.visit.page_reader` drops this gap if nothing was refused at all.
  if (page.isLoggedIn && (state.refusals || state.restless || proseShown() < prose + MIN_ADDED_LENGTH)) {
    page.missed("login", `"${label}" tried to send more than a GET, which is not allowed with a login`);
  }
  return extent() !== before && state.refusals === refusals;
}

// Returns whether it pressed anything.
export async function pressMore(page) {
  const spent = new Set();
  let presses = 0;
  for (let control = nextButton(page); control; control = nextButton(page, spent)) {
    const label = words(control) || control.getAttribute("value");
    if (presses === MAX_PRESSES || page.isOutOfTime()) {
      page.missed("bound", `"${label}" was still there after ${presses} presses`);
      break;
    }
    presses++;
    if (!(await pressOnce(page, control, label))) spent.add(control);
  }
  return presses > 0;
}
