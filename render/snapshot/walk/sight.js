// Whether a reader can see an element or its text.

const TRANSPARENT = "rgba(0, 0, 0, 0)";
const MIN_OPACITY = 0.05;
const MIN_FONT_PX = 3;
const MIN_CONTRAST = 12;
const FAR_PX = 2000;
// A taller clipping box is a "read more" fold or a carousel: readers get at what it cuts off.
const PEEPHOLE_PX = 60;
const FILTERED_OUT = /opacity\(0(\.0[0-4]\d*)?\)/;
const FLATTENED = /^matrix\((0, 0,|[^,]+, [^,]+, 0, 0,)/;
const EMPTY_CLIP_PATH = /^(inset\((50|[5-9]\d|100)%|circle\(0|polygon\((0(px|%) 0(px|%),? ?)+\))/;

// Content that fades in as the reader scrolls to it is transparent only for now.
function awaitsFadeIn(element, css) {
  if (css.position === "absolute" || css.position === "fixed" || css.display === "inline") return false;
  return (
    css.transform !== "none" ||
    css.animationName !== "none" ||
    (/opacity|all/.test(css.transitionProperty) && parseFloat(css.transitionDuration) > 0) ||
    element.matches("[data-aos], [data-w-id], [data-sal], [data-animate]")
  );
}

function isOffScreen(css, position, box, viewWidth) {
  const before = (box.width > 0 && box.x + box.width <= 0) || (box.height > 0 && box.y + box.height <= 0);
  if (position === "fixed" && (before || box.x >= viewWidth)) return true;
  if (!before && box.x < viewWidth + FAR_PX && box.y < 4 * FAR_PX) return false;
  // The far columns of a wide table are out there too, so the element must have been moved on purpose.
  const shift = (value) => Math.abs(parseFloat(value) || 0);
  if (before) {
    const pulled = parseFloat(css.marginLeft) < -100 || parseFloat(css.marginTop) < -100;
    return pulled || css.transform !== "none" || (position !== "static" && shift(css.left) + shift(css.top) > 0);
  }
  return position !== "static" && box.x >= viewWidth + FAR_PX && shift(css.left) >= FAR_PX;
}

function isClippedAway(css, position, box) {
  if (position === "absolute" || position === "fixed") {
    const edges = css.clip.match(/-?[\d.]+/g);
    if (edges && edges.length === 4 && (edges[2] - edges[0] <= 1 || edges[1] - edges[3] <= 1)) return true;
  }
  if (box.width === 0 && box.height === 0 && css.transform !== "none") return true;
  return (box.width === 0 || box.height === 0) && FLATTENED.test(css.transform);
}

function isMaskedOut({ clipPath, filter }) {
  return (clipPath !== "none" && EMPTY_CLIP_PATH.test(clipPath)) || (filter !== "none" && FILTERED_OUT.test(filter));
}

// The box outside which this element shows nothing, if it is too small to be anything but a way of hiding.
function peephole(css, box) {
  if (box.height >= PEEPHOLE_PX && box.width > 1) return null;
  const hides = (overflow) => overflow === "hidden" || overflow === "clip";
  const shut = box.height <= 1 || box.width <= 1;
  return hides(css.overflowY) || (shut && css.overflowY !== "visible") ? box : null;
}

function isOutside(box, hole) {
  return hole.width <= 1 || hole.height <= 1 || box.y >= hole.y + hole.height || box.y + box.height < hole.y;
}

const channels = new Map();
function parseColor(color) {
  let parsed = channels.get(color);
  if (!parsed) {
    const numbers = (color.match(/[\d.]+/g) || []).map(Number);
    parsed = { rgb: color.startsWith("rgb") ? numbers.slice(0, 3) : null, alpha: numbers[3] ?? 1 };
    channels.set(color, parsed);
  }
  return parsed;
}

function blendsIn(color, background) {
  if (color === background) return true;
  const [ink, paper] = [parseColor(color), parseColor(background)];
  if (ink.alpha < MIN_OPACITY) return true;
  if (!ink.rgb || !paper.rgb || paper.alpha < 1) return false;
  return ink.rgb.every((value, channel) => Math.abs(value - paper.rgb[channel]) < MIN_CONTRAST);
}

// Text in its background's colour is still legible on a picture, a gradient or a layer that lies between the two.
function hasBackdrop(element, view) {
  const own = element.getBoundingClientRect();
  const covers = (other) => {
    const box = other.getBoundingClientRect();
    return box.left <= own.left && box.right > own.left && box.top <= own.top && box.bottom > own.top;
  };
  for (let at = element, from = null, level = 0; at; from = at, at = at.parentElement, level++) {
    const css = view.getComputedStyle(at);
    if (css.backgroundImage !== "none" || css.textShadow !== "none") return true;
    if (css.backgroundColor !== TRANSPARENT) return false;
    if (css.position === "absolute" || css.position === "fixed") return true;
    if (level > 8) continue;
    if (["::before", "::after"].some((part) => view.getComputedStyle(at, part).position === "absolute")) return true;
    if (from && [from.previousElementSibling, from.nextElementSibling, at.firstElementChild]
      .some((other) => other && other !== from && view.getComputedStyle(other).position === "absolute" && covers(other))) return true;
  }
  return false;
}

function isIllegible(element, css, look, view) {
  if (look.fontSize < MIN_FONT_PX) return true;
  if (parseFloat(css.textIndent) <= -500) return true;
  if (!blendsIn(look.color, look.background)) return false;
  if (parseColor(look.color).alpha >= MIN_OPACITY) return !hasBackdrop(element, view);
  for (let at = element; at; at = at.parentElement) {
    if (view.getComputedStyle(at).backgroundClip.includes("text")) return false;
  }
  return css.textShadow === "none" && !parseFloat(css.webkitTextStrokeWidth);
}

// What shows behind a page that paints no background of its own: it is dark under a dark colour scheme.
function canvasColor() {
  const root = document.documentElement;
  if (root.namespaceURI !== XHTML) return "rgb(255, 255, 255)";
  force(root, { "outline-color": "Canvas", transition: "none" });
  const color = getComputedStyle(root).outlineColor;
  undo.pop()();
  return color;
}
