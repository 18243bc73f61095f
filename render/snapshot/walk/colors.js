// Colours as numbers. The browser's own canvas reads any syntax that is not plain rgb(), and applies filters and blending.

import { XHTML } from "../dom.js";
import { force, undo } from "./edits.js";
import { perSnapshot } from "./memory.js";

export const TRANSPARENT = "rgba(0, 0, 0, 0)";
// Text is illegible if it differs from its background by less than this in every channel, out of 255.
const MIN_CONTRAST = 18;
export const OPAQUE = 0.92;
const COLOR_FUNCTION = /\b(?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^()]*\)/g;

const parsedColors = perSnapshot(new Map());
let pixel;

// The [red, green, blue, alpha] of one pixel after `draw` has painted on it.
function painted(draw) {
  pixel ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  pixel.reset();
  draw((color, settings) => Object.assign(pixel, { fillStyle: color }, settings).fillRect(0, 0, 1, 1));
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

export function parseColor(color) {
  let parsed = parsedColors.get(color);
  if (!parsed) {
    parsed = color.startsWith("rgb")
      ? [...color.match(/[\d.]+/g).map(Number), 1].slice(0, 4)
      : painted((fill) => fill(color));
    parsedColors.set(color, parsed);
  }
  return parsed;
}

// The colours named in a computed value, such as a gradient or a shadow.
export const colorsIn = (value) => (value.match(COLOR_FUNCTION) ?? []).map(parseColor);

export const isOpaque = (color) => color[3] >= OPAQUE;

export function over(color, paper, opacity = 1) {
  const alpha = color[3] * opacity;
  return alpha === 1
    ? color
    : [...[0, 1, 2].map((channel) => color[channel] * alpha + paper[channel] * (1 - alpha)), 1];
}

export const differs = (a, b) =>
  Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2])) >= MIN_CONTRAST;

// `settings` are a canvas's: its filter or its way of blending.
export function paintedOver(color, paper, settings) {
  return painted((fill) => {
    fill(`rgb(${paper.slice(0, 3)})`);
    fill(`rgba(${color})`, settings);
  });
}

// What shows behind a page that paints no background of its own: it is dark under a dark colour scheme.
export function canvasColor() {
  const root = document.documentElement;
  if (root.namespaceURI !== XHTML) return "rgb(255, 255, 255)";
  force(root, { "outline-color": "Canvas", transition: "none" });
  const color = getComputedStyle(root).outlineColor;
  undo.pop()();
  return color;
}
