// An image's real address, which lazy loaders keep anywhere but in `src`, and that of a picture set as a background.

import { MAX_LINK } from "./elements.js";

const LAZY_SOURCES = [
  "data-src",
  "data-original",
  "data-lazy-src",
  "data-actualsrc",
  "data-original-src",
  "data-lazy",
  "data-echo",
  "zoomfile",
  "file",
];
const PLACEHOLDER =
  /^(data|blob|about|javascript):|(^|[/_.-])(spacer|blank|pixel|placeholder|loading|lazy(load)?|transparent|clear|1x1|grey|none)\.(gif|png|svg)(\?|$)/i;
const TRACKER_PX = 3;
const MIN_BACKGROUND_PX = 48; // a smaller one is an icon

function largestCandidate(srcset) {
  let [best, most] = [null, -1];
  for (const [, url, size] of (srcset || "").matchAll(/([^\s,]\S*[^\s,])(?:\s+([\d.]+)[wx]\s*(?:,|$)|\s*,\s|\s*$)/g)) {
    if (!PLACEHOLDER.test(url) && Number(size || 1) > most) [best, most] = [url, Number(size || 1)];
  }
  return best;
}

export function imageSource(image) {
  const real = (url) => (url?.trim() && !PLACEHOLDER.test(url.trim()) ? url.trim() : null);
  const fromSet = (element) =>
    element && largestCandidate(element.getAttribute("data-srcset") || element.getAttribute("srcset"));
  for (const name of LAZY_SOURCES) {
    const url = real(image.getAttribute(name));
    if (url && /[/.]/.test(url)) return url;
  }
  const declared = [image.getAttribute("width"), image.getAttribute("height"), image.style.width, image.style.height];
  if (declared.some((size) => /^[\d.]+(px)?$/.test(size) && parseFloat(size) > 0 && parseFloat(size) <= TRACKER_PX))
    return null;
  if (declared[0] === "0" && declared[1] === "0" && !image.hasAttribute("srcset")) return null;
  const source = image.parentElement?.localName === "picture" ? image.parentElement.querySelector("source") : null;
  return fromSet(image) || real(image.getAttribute("src")) || fromSet(source);
}

// Only an element's own style counts: what a stylesheet sets is the site's decoration.
export function backgroundPicture({ element, css, frame }) {
  if (!element.getAttribute("style")?.includes("url(") || css.visibility !== "visible") return undefined;
  const url = /url\("([^"]+)"\)/.exec(element.style?.backgroundImage)?.[1];
  if (!url || url.length > MAX_LINK || PLACEHOLDER.test(url)) return undefined;
  return Math.min(element.offsetWidth, element.offsetHeight) >= MIN_BACKGROUND_PX ? frame.resolve(url) : undefined;
}
