// Finds a formula's TeX, so that it stands once however many times it is drawn.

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

function mathmlToTex(element) {
  const parts = [...element.childNodes].filter((part) => part.nodeType === 1).map(mathmlToTex);
  const [a, b, c] = parts.map((part) => `{${part}}`);
  switch (element.localName) {
    case "mfrac":
      return `\\frac${a}${b}`;
    case "msqrt":
      return `\\sqrt{${parts.join("")}}`;
    case "mroot":
      return `\\sqrt[${parts[1]}]${a}`;
    case "msup":
    case "mover":
      return `${parts[0]}^${b}`;
    case "msub":
    case "munder":
      return `${parts[0]}_${b}`;
    case "msubsup":
    case "munderover":
      return `${parts[0]}_${b}^${c}`;
    case "mtable":
      return `\\begin{matrix}${parts.join(" \\\\ ")}\\end{matrix}`;
    case "mtr":
      return parts.join(" & ");
    case "mtext":
      return `\\text{${element.textContent}}`;
    case "annotation":
    case "annotation-xml":
      return "";
    default:
      return parts.length
        ? parts.join("")
        : element.textContent
            .trim()
            .replace(/[\u2061-\u2064]/g, "")
            .replace(/[{}%#&]/g, "\\$&");
  }
}

// Returns null for what is no formula, and empty TeX for a drawing whose source stands elsewhere.
export function readFormula(element, tag, name) {
  if (tag === "script") {
    const type = element.getAttribute("type") || "";
    return type.startsWith("math/tex") ? { tex: element.textContent, block: type.includes("display") } : null;
  }
  const carried = element.getAttribute("data-formula") ?? element.getAttribute("data-tex");
  if (carried) return { tex: carried, block: tag !== "span" && tag !== "img" };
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
