// Reads the TeX of a formula that is shown as a picture, from the picture's address or its alternative text.

import { nameOf } from "../dom.js";
import { imageSource } from "./images.js";

const MATH_NAME = /(^|[^a-z])((la)?tex|math|formula(inl|dsp)?|equation)([^a-z]|$)/i;
const SOURCE_PARAMETERS = ["tex", "latex", "math", "formula"];
// These renderers take the whole query for the formula.
const WHOLE_QUERY = /\/((png|gif|svg)\.(latex|image)|(mime|math)tex(\.cgi)?)$/;
const RENDERING_OPTIONS = /^(\s*\\(dpi\{\d+\}|inline\b|(bg|fn|fg)(_[a-z]+|\{\w+\})))+/;
const DELIMITED = /^(?:\$\$([^$]+)\$\$|\\\[([^]+)\\\]|\$([^$]+)\$|\\\(([^]+)\\\))$/;
const TEX_SYNTAX = /\\[a-z]{2}|[_^]\{/i;
const COMMAND = /\\(text\w*|math\w+|mbox|operatorname|begin|end)\s*\{[^{}]*\}|\\[a-z]+/gi;
const WORDS = /\p{L}{4}|\p{Lo}|[а-я]{3}|\p{L}{3}\./iu;
const MAX_PLAIN_FORMULA_PX = 60; // without TeX's syntax there is no fraction or matrix, so it takes one line
const FILE_NAME = /\.(png|gif|svg|jpe?g|webp)$|^[a-z]:\\\w+\\/i;

function fromAddress(address) {
  const url = address?.includes("?") && URL.parse(address, "https://page.invalid");
  if (!url) return null;
  const query = url.searchParams;
  if (WHOLE_QUERY.test(url.pathname))
    return new URLSearchParams(`q=${url.search.slice(1).replace(/[+&]/g, encodeURIComponent)}`)
      .get("q")
      .replaceAll("&space;", " ")
      .replaceAll("&plus;", "+");
  if (query.get("cht") === "tx") return query.get("chl");
  return MATH_NAME.test(url.host + url.pathname)
    ? SOURCE_PARAMETERS.map((name) => query.get(name)).find(Boolean)
    : null;
}

// It takes two of three signs: TeX's syntax, a telling class, and no words, such as a description has.
function isTex(alt, image) {
  if (!alt || FILE_NAME.test(alt)) return false;
  if (!TEX_SYNTAX.test(alt) && image.height > MAX_PLAIN_FORMULA_PX) return false;
  const isNamed = MATH_NAME.test(`${nameOf(image)} ${nameOf(image.parentElement ?? image)}`);
  return [TEX_SYNTAX.test(alt), isNamed, !WORDS.test(alt.replace(COMMAND, " "))].filter(Boolean).length > 1;
}

export function readFormulaImage(image) {
  const alt = image.getAttribute("alt")?.trim() ?? "";
  const delimited = alt.match(DELIMITED);
  const tex =
    delimited?.slice(1).find(Boolean) ??
    fromAddress(imageSource(image))?.replace(RENDERING_OPTIONS, "") ??
    (isTex(alt, image) ? alt : null);
  if (!tex?.trim()) return null;
  const line = image.closest("p, div, center, figure, li, td, th, dd, h1, h2, h3, h4, h5, h6");
  const standsAlone =
    line?.matches("p, div, center, figure, dd") &&
    !line.textContent.trim() &&
    line.querySelectorAll("img").length === 1;
  return { tex, block: Boolean(standsAlone || delimited?.[1] || delimited?.[2]) };
}
