// Presses the "load more" buttons inside the content. It never presses one that consents, submits or leaves the page.

import { AFTER_MORE, BEFORE_MORE, CONSENT, MORE } from "blocksift:phrases";
import { textNodes, words } from "../dom.js";
import { ask } from "./ask.js";
import { CONTAINER_LENGTH, isShown } from "./prose.js";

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

// Returns whether it pressed anything.
export async function pressMore(page) {
  const spent = new Set();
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
  let presses = 0;
  for (; !page.hasSequel(); presses++) {
    const control = /** @type {HTMLElement} */ (moreButtons().find(isWanted));
    if (!control) break;
    if (presses === MAX_PRESSES || page.isOutOfTime()) {
      page.missed(
        "bound",
        `"${words(control) || control.getAttribute("value")}" was still there after ${presses} presses`,
      );
      break;
    }
    const extent = () => `${page.largest} ${control.parentElement?.scrollHeight}`;
    const before = extent();
    ask("press");
    await page.wait(page.act(() => control.click()));
    if (extent() === before) spent.add(control);
  }
  return presses > 0;
}
