// Says where text lies behind a control that cannot be pressed: without scripts, or in a frame or a shadow tree.

import { hostOf } from "../dom.js";
import { foreignFrames } from "../inject/loading.js";
import { isInContent, proseRuns } from "../inject/prose.js";
import { AROUND_CONTENT } from "../selectors.js";
import { DECLARED, pressables, UNGUESSED } from "./pressables.js";
import { quoted } from "./traits.js";

const gap = (detail) => [{ cause: "unopened", detail }];

function contentTest() {
  let runs;
  return (element) => {
    runs ??= [...proseRuns()];
    return isInContent(element, runs);
  };
}

// The gap of a page whose scripts do not run, if it has controls whose text only they would bring.
export function unopenedWithoutScripts() {
  if (!document.querySelector("[aria-expanded=false], [role=tab]")) return [];
  const [first, ...others] = pressables(document.body, contentTest(), (each) => !each.isPromising, DECLARED).filter(
    (each) => each.isPromising,
  );
  const areSeveral = others.some(({ label }) => label !== first.label); // a menu's button comes in several sizes
  return areSeveral ? gap(`${quoted(first.label)} and others open only with scripts`) : [];
}

// The gaps of the frames and shadow trees among `trees`. No press goes there: the hooks that keep it from sending or
// leaving, and the record of what it changes, cover the page's own tree alone.
export function unopenedWithin(trees) {
  const inContent = contentTest();
  const standsInContent = (element) => {
    if (!element.checkVisibility() || element.closest(AROUND_CONTENT)) return false;
    const host = hostOf(element.getRootNode());
    return host ? standsInContent(host) : Boolean(element.closest("main, [role=main], article")) || inContent(element);
  };
  // A frame that is read from inside does not know where it stands, so `page_reader.py` leaves its gap on its element.
  const gaps = foreignFrames().flatMap((frame) => (frame.gap && standsInContent(frame) ? [frame.gap] : []));
  const isMissed = (control) => control.isPromising || (control.kind === "next" && !control.isGuess);
  for (const tree of trees) {
    const [host, root] = [hostOf(tree), tree.host ? tree : tree.body];
    if (!root?.firstElementChild || !(host ? standsInContent(host) : window !== top)) continue;
    const control = pressables(root, Boolean, (each) => !isMissed(each), UNGUESSED).find(isMissed);
    if (control)
      return [...gaps, ...gap(`${quoted(control.label)} was not pressed, since it is in a frame or a shadow tree`)];
  }
  return gaps;
}
