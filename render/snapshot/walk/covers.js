// Finds text that an opaque box is painted over. Boxes are compared first, and style is read only for those that overlap.

import { OPENER } from "../selectors.js";
import { bottom, contains, intersect, right, SLIVER_PX } from "./boxes.js";
import { textBox } from "./clipping.js";
import { colorsIn, isOpaque, parseColor } from "./colors.js";
import { mayHaveScripts } from "./sight.js";

const MAX_COVER_CHECKS = 2000;
const PLACEHOLDER_NAME = /lazy|load|skeleton|placeholder|reveal/i; // of a cover that a script will take away
const STATIC_BACKGROUND = -0.6;
const STATIC_TEXT = -0.3; // as z-indices: both lie above -1 and below 0

// An image's format is the only sign of whether it can be seen through.
export const isPhotograph = (source) => /\.jpe?g(\?|$)/i.test(source);

export function paintsOpaquely(css) {
  if (isOpaque(parseColor(css.backgroundColor))) return true;
  const image = css.backgroundImage;
  return (
    image.includes("gradient(") &&
    !image.includes("url(") &&
    css.backgroundSize === "auto" &&
    colorsIn(image).every(isOpaque)
  );
}

// The z-index of the layer that an element makes, "auto" for a layer that its descendants can leave, or null for none.
function layerOf({ css, look, outer }) {
  const index = css.zIndex;
  if (index !== "auto" && (look.position !== "static" || /flex|grid/.test(outer.look.display))) return Number(index);
  if (css.transform !== "none" || css.opacity !== "1" || css.isolation === "isolate" || css.filter !== "none") return 0;
  return look.position === "static" ? null : "auto";
}

// The z-index at which a box is painted among its cousins. `path` leads from it up to a child of their common ancestor.
function levelOf(path, staticLevel) {
  const layers = path.map(layerOf);
  return layers.findLast((layer) => typeof layer === "number") ?? (layers.includes("auto") ? 0 : staticLevel);
}

function ancestry(state) {
  const path = [];
  for (let at = state; at.css; at = at.outer) path.push(at);
  return path;
}

function isCovering(cover, text) {
  const [above, below] = [ancestry(cover), ancestry(text)];
  while (above.length && above.at(-1) === below.at(-1)) {
    above.pop();
    below.pop();
  }
  const level = levelOf(below, STATIC_TEXT);
  if (!above.length)
    return level <= -1 && cover.tag !== "html" && cover.tag !== "body" && typeof layerOf(cover) !== "number";
  const [own, other] = [above.at(-1), below.at(-1)];
  const isAtomic = above.some(
    ({ look, outer }) => look.display.startsWith("inline") || /flex|grid/.test(outer.look.display),
  );
  const coverLevel = levelOf(above, isAtomic ? STATIC_TEXT : STATIC_BACKGROUND);
  if (coverLevel < level || (coverLevel === level && own.order < (other ?? text).order)) return false;
  // A highlight lies under its own words, which are part of the text.
  if (!other && own.length) return false;
  if (PLACEHOLDER_NAME.test(cover.attrs.class) && mayHaveScripts()) return false;
  // Slides and cards lie on their like until a script turns or arranges them.
  if (other && own.attrs.class && own.element.classList[0] === other.element.classList[0]) return false;
  // A reader scrolls out from under a fixed bar, and closes a menu or a dialog.
  if (above.some(({ look }) => look.position === "fixed" || look.position === "sticky")) return false;
  if (own.element !== own.outer.element && own.element.querySelector(`a[href], ${OPENER}`)) return false;
  const isPlain = ({ css }) =>
    css.mixBlendMode === "normal" &&
    css.clipPath === "none" &&
    css.maskImage === "none" &&
    !/^matrix(3d|\([^,]+, (?!0,))/.test(css.transform);
  return above.every(isPlain) && contains(cover.bounds, intersect(textBox(text.element, null, text.frame), text.box));
}

// The elements among `texts` that lie wholly under one of `covers`. Both are states of the walk.
export function coveredText(texts, covers, prose) {
  const sorted = [...texts].sort((a, b) => a.box.y - b.box.y);
  const covered = [];
  let checks = 0;
  for (const cover of covers) {
    const area = cover.bounds;
    const isScreen = area.width >= 0.9 * innerWidth && area.height >= 0.9 * innerHeight;
    let low = 0;
    for (let high = sorted.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (sorted[middle].box.y < area.y - SLIVER_PX) low = middle + 1;
      else high = middle;
    }
    const under = [];
    for (let at = low; at < sorted.length && sorted[at].box.y < bottom(area); at++) {
      const text = sorted[at];
      const isInside = text.order >= cover.order && text.order <= cover.lastOrder;
      if (
        (isInside ? !text.isSunk : isScreen) ||
        text.box.x < area.x - SLIVER_PX ||
        text.box.x >= right(area) ||
        bottom(text.box) > bottom(area) + SLIVER_PX
      )
        continue;
      if (++checks <= MAX_COVER_CHECKS && isCovering(cover, text)) under.push(text);
    }
    // What covers most of a page is its loading screen.
    if (under.length < 3 || 2 * under.reduce((sum, text) => sum + text.length, 0) < prose)
      covered.push(...under.map((text) => text.element));
  }
  return covered;
}
