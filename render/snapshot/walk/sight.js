// Whether an element's paint lets a reader see it: opacity, masks, filters, and the colour and size of its text.

import { firstChildren, nameOf, scriptsAreOff, styleOf } from "../dom.js";
import { isOutOfFlow, isTransformed } from "./boxes.js";
import { colorsIn, differs, isOpaque, over, paintedOver, parseColor, TRANSPARENT } from "./colors.js";
import { SKIPPED } from "./furniture.js";
import { oncePerSnapshot } from "./memory.js";
import { SENTENCE_CHARACTERS } from "./text.js";

export const MIN_OPACITY = 0.05;
export const MAX_TINY_FONT_PX = 3;
const MIN_SCRIPTED_FONT_PX = 5;
const MAX_BLUR_PX = 3;
export const MAX_SEARCHED = 300;
const MAX_NEIGHBOURS = 30;
const MAX_BANNER_CHARACTERS = 300;
const PICTURES =
  "img, picture, video, canvas, svg, iframe, object, [data-bg], [data-background], [data-bg-image], [data-background-image], [data-src]";
const BACKDROP_NAME = /background|backdrop|bg|image|video|overlay|parallax/i;
// The marks that animation libraries put on what they will show.
export const ENTRANCE =
  "[data-aos], [data-w-id], [data-sal], [data-animate], [data-animation], [data-scroll], [data-framer-appear-id], .wow, .elementor-invisible";
const ENTRANCE_NAME = /fade|reveal|animat|appear|scroll|in-?view|slide-?(in|up)/i;

// A saved page may have lost its scripts. A page that runs, and has none, will never change.
export const mayHaveScripts = oncePerSnapshot(
  () => scriptsAreOff() || document.querySelector("script:not([type*=json])") !== null,
);

// The selectors of the rules that make something opaque, or animate it.
function showingSelectors(holder) {
  try {
    return [...holder.cssRules].flatMap((rule) => {
      if (!rule.selectorText) return rule.cssRules || rule.styleSheet ? showingSelectors(rule.styleSheet ?? rule) : [];
      const shows = rule.style.opacity > MIN_OPACITY || rule.style.animationName;
      return shows && !rule.selectorText.includes(":hover") ? [rule.selectorText] : [];
    });
  } catch {
    return []; // a sheet from another origin cannot be read
  }
}

const showingClasses = oncePerSnapshot(
  () =>
    new Set(
      [...document.styleSheets]
        .flatMap(showingSelectors)
        .join()
        .match(/(?<=\.)[\w-]+/g),
    ),
);
const hasShowingRule = (element) => [...element.classList].some((name) => showingClasses().has(name));

// Content that fades in as the reader scrolls is transparent only for now. Something must be there to show it, though.
function awaitsFadeIn(element, css) {
  if (isOutOfFlow(css.position) || css.display === "inline") return false;
  if (element.getAnimations().some(({ effect }) => effect.getKeyframes().some((frame) => frame.opacity > MIN_OPACITY)))
    return true;
  const byStylesheet = !element.style?.opacity;
  const displaced = isTransformed(css);
  const eases = /opacity|all/.test(css.transitionProperty) && parseFloat(css.transitionDuration) > 0;
  if (byStylesheet && displaced && eases) return true;
  if (!mayHaveScripts()) return false;
  if (displaced || element.matches(ENTRANCE)) return true;
  return (
    ENTRANCE_NAME.test(nameOf(element)) ||
    (byStylesheet && eases && (hasShowingRule(element) || element.matches(".opacity-0")))
  );
}

// Whether a clip-path leaves no area of the box.
function clipsAll(path, box) {
  const [, shape, values] = /^(\w+)\((.*)\)/.exec(path) ?? [];
  if (!shape || values.includes("(")) return false;
  const pixels = (value, side) => (value.endsWith("%") ? (parseFloat(value) * side) / 100 : parseFloat(value));
  const sizes = values.split(/ ?\b(?:round|at) /)[0].split(" ");
  if (shape === "circle" || shape === "ellipse") return sizes.some((radius) => pixels(radius, box.width) <= 1);
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = sizes;
    const shuts = (start, end, side) =>
      pixels(start, side) + pixels(end, side) >= Math.max(side - 1, 1) ||
      (start.endsWith("%") && end.endsWith("%") && pixels(start, 1) + pixels(end, 1) >= 1);
    return shuts(top, bottom, box.height) || shuts(left, right, box.width);
  }
  if (shape === "path") return !/[1-9]/.test(values);
  if (shape !== "polygon") return false;
  const points = values
    .split(", ")
    .map((point) => point.split(" "))
    .filter((point) => point.length === 2);
  return [box.width || 100, box.height || 100].some((side, axis) => {
    const places = points.map((point) => pixels(point[axis], side));
    return Math.max(...places) - Math.min(...places) <= 1;
  });
}

export function isClippedAway(css, position, box) {
  if (isOutOfFlow(position)) {
    const edges = css.clip.match(/-?[\d.]+/g);
    if (edges?.length === 4 && (edges[2] - edges[0] <= 1 || edges[1] - edges[3] <= 1)) return true;
  }
  const path = css.clipPath;
  return path !== "none" && clipsAll(path, box);
}

const blursAway = (filter) => parseFloat(/blur\(([\d.]+)/.exec(filter)?.[1]) > MAX_BLUR_PX;

// Rare ways to paint nothing. The walk asks only about elements that hold a sentence's worth of text.
export function isMaskedOrBlended(state) {
  const { css, outer, element } = state;
  const mask = css.maskImage;
  if (mask !== "none" && !mask.includes("url(") && colorsIn(mask).every((color) => color[3] < MIN_OPACITY)) return true;
  const blending = css.mixBlendMode;
  if (blending === "normal" || state.isSolid) return false;
  const blended = paintedOver(parseColor(css.color), outer.paper, { globalCompositeOperation: blending });
  return !differs(blended, outer.paper) && !hasBackdrop(element, blended);
}

// Whether text of this colour could be read on a background image. A picture's colours are unknown, so it counts.
const contrastsWith = (image, ink) =>
  image !== "none" && (image.includes("url(") || colorsIn(image).some((color) => differs(over(color, ink), ink)));

// Text in its background's colour is still legible on a picture, a gradient or a layer that lies between the two.
function hasBackdrop(element, ink) {
  const own = element.getBoundingClientRect();
  const meets = (box) => box.left < own.right && box.right > own.left && box.top < own.bottom && box.bottom > own.top;
  const paints = (css) =>
    contrastsWith(css.backgroundImage, ink) || differs(over(parseColor(css.backgroundColor), ink), ink);
  const hasLayer = (at) =>
    ["::before", "::after"].some((part) => {
      const css = styleOf(at, part);
      return (
        css.content !== "none" &&
        (css.position === "absolute" || parseFloat(css.height) >= own.height) &&
        (paints(css) || parseFloat(css.borderTopWidth) + parseFloat(css.borderBottomWidth) > MAX_TINY_FONT_PX)
      );
    });
  // `lifted`: the text was taken out of the flow. `near`: the search is still within the banner that it was placed in.
  let searched = 0;
  let lifted = false;
  const liesBehind = (other, near) => {
    if (++searched > MAX_SEARCHED || (SKIPPED.has(other.localName) && !other.matches(PICTURES))) return false;
    const box = other.getBoundingClientRect();
    // A picture that was not loaded takes up less room than it will, and the text is then placed beside it.
    if (other.matches(PICTURES) && (meets(box) || (near && other.localName === "img" && !other.naturalWidth)))
      return true;
    if (meets(box) && (paints(styleOf(other)) || hasLayer(other))) return true;
    // A script may give such a layer its picture.
    if (meets(box) && BACKDROP_NAME.test(nameOf(other)) && styleOf(other).position === "absolute" && mayHaveScripts())
      return true;
    return (
      (meets(box) || near || !box.height) && firstChildren(other, MAX_SEARCHED).some((child) => liesBehind(child, near))
    );
  };
  for (let at = element, from = null, near = false; at; from = at, at = at.parentElement ?? at.getRootNode().host) {
    const css = styleOf(at);
    if (contrastsWith(css.backgroundImage, ink) || hasLayer(at) || (from && at.matches(PICTURES))) return true;
    const siblings = new Set([
      from?.previousElementSibling,
      from?.nextElementSibling,
      ...firstChildren(at, MAX_NEIGHBOURS),
    ]);
    near &&=
      at.childElementCount < MAX_NEIGHBOURS &&
      at.textContent.length < 2 * element.textContent.length + MAX_BANNER_CHARACTERS;
    if ([...siblings].some((other) => other && other !== from && liesBehind(other, near))) return true;
    if (isOpaque(parseColor(css.backgroundColor)) && (!lifted || meets(at.getBoundingClientRect())))
      return lifted && paints(css);
    if (isOutOfFlow(css.position)) near = lifted = true;
  }
  // A search that was cut short proves nothing.
  return searched > MAX_SEARCHED && lifted;
}

// Whether the font or the colour of an element's own text hides it. `length` is that text's.
export function isIllegible(state, length) {
  const { element, css, look, paper } = state;
  // A page for phones may set every size in rem, and leave it to a script to make the rem large.
  if (look.fontSize <= MAX_TINY_FONT_PX || (look.fontSize < MIN_SCRIPTED_FONT_PX && !scriptsAreOff())) return true;
  if (
    length >= SENTENCE_CHARACTERS &&
    !state.inCode &&
    (parseFloat(css.letterSpacing) < -0.3 * look.fontSize || css.webkitTextSecurity !== "none")
  )
    return true;
  const color = parseColor(look.color);
  const ink = over(state.filter ? paintedOver(color, paper, { filter: state.filter }) : color, paper, state.opacity);
  if (differs(ink, paper)) return false;
  const outlines = colorsIn(
    `${css.textShadow} ${parseFloat(css.webkitTextStrokeWidth) ? css.webkitTextStrokeColor : ""}`,
  );
  if (outlines.some((outline) => differs(over(outline, paper, state.opacity), paper))) return false;
  if (color[3] * state.opacity >= MIN_OPACITY) return !hasBackdrop(element, ink);
  for (let at = state; at.css; at = at.outer) {
    if (at.css.backgroundClip.includes("text"))
      return !contrastsWith(at.css.backgroundImage, at.outer.paper) && !differs(at.paper, at.outer.paper);
  }
  return true;
}

// Reads how the element is painted. Returns false if that hides it with all that it holds.
export function readPaint(state, background) {
  const { element, css, look, tag } = state;
  if (background !== TRANSPARENT) {
    const color = parseColor(background);
    look.background = background;
    state.paper = over(color, state.paper);
    state.isSolid = isOpaque(color);
    if (state.isSolid) state.filter = "";
  }
  if (look.display === "contents" || tag === "script") return true;
  const opacity = tag === "img" ? 1 : parseFloat(css.opacity);
  if (opacity < 2 * MIN_OPACITY && awaitsFadeIn(element, css)) {
    state.isFold = look.folded = true;
    return true;
  }
  state.opacity *= opacity;
  if (state.opacity < MIN_OPACITY) return false;
  const filter = css.filter;
  if (filter === "none" || tag === "img" || filter.includes("url(")) return true;
  if (!state.isSolid && tag !== "html" && tag !== "body")
    state.filter = `${filter.replace(/blur\([^)]*\)/, "")} ${state.filter}`.trim();
  return (
    !/opacity\(0(\.0[0-4]\d*)?\)/.test(filter) &&
    (!blursAway(filter) || tag === "body" || element.contains(document.querySelector("h1")))
  );
}
