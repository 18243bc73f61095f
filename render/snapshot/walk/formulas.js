// Finds a formula's TeX, so that it stands once however many times it is drawn.

import { readFormulaImage } from "./formula_images.js";
import { mathmlToTex } from "./mathml.js";

const TYPESET = /(^|\s)(katex(-display)?|mwe-math-element|MathJax(_\w+)?)(\s|$)/;
const STYLE_WRAPPER = /^\s*\{\\(?:display|text)style\b([^]*)\}\s*$/;

// Converters put a style around the author's TeX. Its braces must be a pair, unlike those of `{\textstyle a}+{b}`.
function unwrapped(tex) {
  const inner = tex.match(STYLE_WRAPPER)?.[1];
  let depth = 0;
  for (const token of inner?.match(/\\.|[{}]/g) ?? []) {
    if (token === "{") depth++;
    else if (token === "}" && --depth < 0) return tex;
  }
  return inner || tex;
}

// Returns null for what is no formula, and empty TeX for a drawing whose source stands elsewhere.
export function readFormula(element, tag, name) {
  if (tag === "script") {
    const type = element.getAttribute("type") || "";
    return type.startsWith("math/tex") ? { tex: element.textContent, block: type.includes("display") } : null;
  }
  const carried = element.getAttribute("data-formula") ?? element.getAttribute("data-tex");
  if (carried) return { tex: carried, block: tag !== "span" && tag !== "img" };
  if (tag === "img") {
    const shown = readFormulaImage(element);
    return shown && { ...shown, tex: unwrapped(shown.tex) };
  }
  if (tag !== "math" && tag !== "mjx-container" && !(name && TYPESET.test(name))) return null;
  // MathJax 2 keeps the source in a script after its preview and its drawing.
  for (
    let next = element.nextElementSibling, step = 0;
    next && step < 2 && tag !== "math";
    next = next.nextElementSibling, step++
  ) {
    if (/MathJax/.test(name) && next.matches('script[type^="math/tex"]')) return { tex: "" };
  }
  const math = tag === "math" ? element : element.querySelector("math");
  const tex =
    element.querySelector('annotation[encoding*="tex" i]')?.textContent ||
    element.querySelector("[data-latex]")?.getAttribute("data-latex") ||
    math?.getAttribute("alttext") ||
    (math && mathmlToTex(math));
  if (!tex) return null;
  const block =
    /display/i.test(name || "") ||
    element.getAttribute("display") === "true" ||
    math?.getAttribute("display") === "block";
  return { tex: unwrapped(tex), block };
}
