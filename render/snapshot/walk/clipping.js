// Whether a box lies where a reader can see it, or can bring it into view by scrolling or by a control.
//
// Each element of the walk has `bounds`, an area that is known to be in view. Nearly every box lies in its parent's, and
// costs no further reading of style.

import {
  bottom,
  boxOf,
  contains,
  intersect,
  isSubstantial,
  isTransformed,
  PUSH_PX,
  right,
  SLIVER_PX,
} from "./boxes.js";
import { hasOpener } from "./controls.js";
import { CELLS } from "./elements.js";
import { MAX_SEARCHED, MAX_TINY_FONT_PX, mayHaveScripts } from "./sight.js";
import { FOLDED, SHOWN, UNSEEN } from "./state.js";

const MIN_SCROLLER_PX = 12;
const FAR_PX = 2000;
const CAROUSEL = /carousel|slide|swiper|slick|splide|glide|flickity|owl-|embla|marquee|ticker|gallery|scroll/i;
export const CAROUSEL_COPY = /(^|[\s_-])(cloned?|duplicate)(\s|$)/;

// The overflow of the root is the window's.
const canClip = ({ tag, look }) =>
  tag !== "html" && tag !== "body" && look.display !== "inline" && look.display !== "contents";

// An element's overflow as [across, down], or null if it cuts nothing off.
function overflowOf(state) {
  if (state.overflow === undefined) {
    const overflow = canClip(state) ? state.css.overflow : "visible";
    const [across, down = across] = overflow.split(" ");
    state.overflow = overflow === "visible" ? null : [across, down];
  }
  return state.overflow;
}

function isInRowOfTwins({ element, box }) {
  const isTwin = (other) =>
    other &&
    other.localName === element.localName &&
    other.classList[0] === element.classList[0] &&
    Math.abs(other.offsetWidth - box.width) < SLIVER_PX;
  return (
    element.parentNode.childElementCount > 2 &&
    (isTwin(element.previousElementSibling) || isTwin(element.nextElementSibling))
  );
}

// What becomes of a box that `clip`, one of its ancestors, cuts off along an axis.
function placeBeyond(clip, state, box, down) {
  const { box: hole, element } = clip;
  const isPage = hole.height >= innerHeight / 2 && down;
  if (hole.width < MIN_SCROLLER_PX || hole.height < MIN_SCROLLER_PX || clip.place === UNSEEN) return UNSEEN;
  if (/auto|scroll/.test(clip.overflow[+down])) {
    const start = down ? hole.y - element.scrollTop : hole.x - element.scrollLeft;
    const reachable =
      (down ? bottom(box) : right(box)) > start ||
      clip.css.direction === "rtl" ||
      clip.css.flexDirection.endsWith("reverse");
    return !reachable ? UNSEEN : isPage ? SHOWN : FOLDED;
  }
  // A page that locks its scrolling behind a dialog, or scrolls by script, is cut off in the same way.
  if (
    isPage &&
    box.y > hole.y &&
    (clip.showsText || (hole.height >= 0.9 * innerHeight && hole.width >= 0.9 * innerWidth))
  )
    return FOLDED;
  if (!down && (CELLS.has(state.tag) || state.inCode)) return FOLDED;
  let slides = false;
  for (let at = state; at.css && at !== clip.outer.outer; at = at.outer) {
    const name = at.attrs.class ?? "";
    if (CAROUSEL_COPY.test(name)) return UNSEEN;
    const isNamed =
      at !== state &&
      CAROUSEL.test(name) &&
      (at.element.childElementCount > 1 || at.element.firstElementChild?.childElementCount > 1);
    slides ||= isNamed || (!down && at.order > clip.order && isInRowOfTwins(at));
  }
  if (slides && mayHaveScripts()) return FOLDED;
  clip.hasOpener ??= hasOpener(element);
  return clip.hasOpener ? FOLDED : UNSEEN;
}

function isPushed({ css, look }) {
  const lengths = [css.marginLeft, css.marginTop, css.paddingLeft, css.textIndent];
  return (
    look.position !== "static" || isTransformed(css) || lengths.some((length) => Math.abs(parseFloat(length)) > PUSH_PX)
  );
}

function isOffScreen(state, box, outer) {
  const { frame } = state;
  const x = box.x - frame.left;
  if (state.look.position === "fixed" && (x >= frame.width || box.y - frame.y >= frame.view.innerHeight)) return true;
  if (box.height > 0 && bottom(box) <= frame.top) return true;
  // The far columns of a wide table are beyond the window too, so there the box must have been moved on purpose.
  const isMoved = () => outer.place === UNSEEN || (isPushed(state) && (outer === state || !contains(outer.box, box)));
  if (box.width > 0 && x + box.width <= 0) return state.css.direction !== "rtl" || isMoved();
  return x >= frame.width && (isMoved() || (x >= frame.width + FAR_PX && isPushed(outer)));
}

// The place of a box in `state`, judged by the ancestors from `outer` up, and the part of the page that they leave in view.
function judgePlace(state, box, outer) {
  let view = state.frame.page;
  let position = outer === state ? "static" : state.look.position;
  for (let at = outer; at.css && at.frame === state.frame && position !== "fixed"; at = at.outer) {
    if (position === "absolute" && at.look.position === "static" && !isTransformed(at.css)) continue;
    position = at.look.position;
    at.confines ??= !overflowOf(at) && canClip(at) && /paint|strict|content/.test(at.css.contain);
    if (at.confines) at.overflow = ["clip", "clip"];
    const { overflow } = at;
    if (overflow) {
      const hole = at.box;
      const seen = intersect(box, hole);
      const cuts = (axis, side) =>
        overflow[axis] !== "visible" && (hole[side] < SLIVER_PX || seen[side] < Math.min(SLIVER_PX, box[side] - 1));
      const down = cuts(1, "height");
      if (down || cuts(0, "width")) return { place: placeBeyond(at, state, box, down), clip: at };
      view = intersect(view, hole);
    }
    // What a fold or a panel holds will be in view with it, wherever that lies now.
    if (at.isFold) return { place: SHOWN, view: box };
  }
  return { place: isOffScreen(state, box, outer) ? UNSEEN : SHOWN, view };
}

// Sets `place` and `bounds`. Returns the ancestor that cuts the element off, if one does.
export function locate(state) {
  const { box, outer } = state;
  state.bounds = state.isFold ? box : intersect(box, outer.bounds);
  if (state.isFold || (isSubstantial(state.bounds) && state.look.position !== "fixed")) {
    state.place = SHOWN;
    return null;
  }
  const { place, view, clip } = judgePlace(state, box, outer);
  state.place = place;
  state.isFold = Boolean(clip) && place !== UNSEEN;
  if (place !== UNSEEN) state.bounds = view ? intersect(box, view) : box;
  state.isAdrift = place === SHOWN && !clip && box.y > bottom(outer.box) + innerHeight && isPushed(state);
  return clip;
}

// Whether the lines of a block may lie elsewhere than its box, so that they must be measured themselves.
export function mayHideLines(state) {
  const { box, css, look } = state;
  return (
    box.height < look.fontSize / 2 ||
    box.width < look.fontSize / 2 ||
    !contains(state.bounds, box) ||
    overflowOf(state) !== null ||
    Math.abs(parseFloat(css.textIndent)) >= PUSH_PX
  );
}

export function textBox(element, text, frame) {
  const range = element.ownerDocument.createRange();
  let node = element.firstChild;
  for (let step = 0; node && node.data !== text && step < MAX_SEARCHED; step++) node = node.nextSibling;
  range.selectNodeContents(text && node?.data === text ? node : element);
  return boxOf(range, frame);
}

// The place of a line that starts with this text. A paragraph that starts in view is kept whole.
export function placeOfLine(state, text, line) {
  const box = textBox(state.element, text, state.frame);
  if (!box.width && !box.height && (state.tag === "slot" || state.element.shadowRoot)) return { place: line.place };
  if (box.height <= MAX_TINY_FONT_PX || box.width < 1) return { place: UNSEEN };
  if (parseFloat(line.css.textIndent) <= -5 * PUSH_PX) return { place: UNSEEN };
  return judgePlace(line, box, line);
}

// Those of the elements far below their parents that are also a whole window below all else on the page.
export function findOutliers(adrift, lowest) {
  const sorted = adrift.toSorted((a, b) => a.box.y - b.box.y);
  while (sorted.length && sorted[0].box.y <= lowest + innerHeight) lowest = Math.max(lowest, sorted.shift().lowest);
  return sorted.map((state) => state.element);
}
