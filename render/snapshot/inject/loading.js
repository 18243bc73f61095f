// What the page's own markup is still waiting for: scripts, stylesheets, frames and images.

import { watched } from "./watched.js";

const CONTENT_FRAME_PX = [400, 120];
const PLAYER_FRAME = "[allowfullscreen], [allow*=fullscreen]";
const RUNNABLE = /^(|module|.*(java|ecma)script)$/i;

export const hasEnded = (thing) => watched.ended?.has(thing) ?? true;

export function pendingScripts() {
  if (document.readyState === "complete") return [];
  return [...document.scripts].filter(
    (script) => script.src && !hasEnded(script) && !script.noModule && RUNNABLE.test(script.type),
  );
}

export function pendingStyle() {
  if (document.readyState === "complete") return null;
  for (const link of document.querySelectorAll(
    "link[rel=stylesheet i][href]:not([disabled], [media=print], [href=''])",
  )) {
    if (!hasEnded(link)) return link.href;
  }
  for (const style of document.querySelectorAll("style")) {
    const rule = style.sheet?.cssRules[0];
    if (rule instanceof CSSImportRule && !rule.styleSheet && !hasEnded(style))
      return URL.parse(rule.href, document.baseURI)?.href;
  }
  return null;
}

// Frames large enough to hold content. Players ask for the full screen, and hold none.
export function contentFrames() {
  /** @type {NodeListOf<HTMLIFrameElement>} */
  const frames = document.querySelectorAll(`frame, iframe:not(${PLAYER_FRAME})`);
  return [...frames].filter(
    (frame) =>
      frame.localName === "frame" ||
      (frame.offsetWidth >= CONTENT_FRAME_PX[0] && frame.offsetHeight >= CONTENT_FRAME_PX[1]),
  );
}

export function isFrameLoading(frame) {
  const inner = frame.contentDocument;
  if (!inner) return !hasEnded(frame);
  return (
    inner.readyState !== "complete" || (inner.URL === "about:blank" && /^http/.test(frame.src) && !hasEnded(frame))
  );
}

export const isAwaitingImages = () =>
  document.fonts.status === "loading" || [...document.images].some((image) => !image.complete);

// The content frames that only a walk from inside can read.
export const foreignFrames = () => (window.length ? contentFrames().filter((frame) => !frame.contentDocument) : []);
