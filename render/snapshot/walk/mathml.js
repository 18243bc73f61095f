// Writes presentation MathML as TeX, for formulas that carry no source of their own.

// The command for a sign above one letter, and above several.
const ACCENTS = [
  ["¯‾ˉ―_\u0304\u0305", "bar", "overline"],
  ["^ˆ\u0302", "hat", "widehat"],
  ["~˜∼\u0303", "tilde", "widetilde"],
  ["→⇀\u20d7", "vec", "overrightarrow"],
  ["←\u20d6", "overleftarrow"],
  ["↔\u20e1", "overleftrightarrow"],
  [".˙·\u0307", "dot"],
  ["¨\u0308", "ddot"],
  ["ˇ\u030c", "check"],
  ["˘\u0306", "breve"],
  ["´ˊ\u0301", "acute"],
  ["`ˋ\u0300", "grave"],
  ["˚\u030a", "mathring"],
  ["⏞︷", "overbrace"],
];
const UNDER_ACCENTS = [
  ["¯‾―_\u0332", "underline"],
  ["⏟︸", "underbrace"],
];
const FUNCTION =
  /^((arc)?(sin|cos|tan)|sinh|cosh|tanh|coth?|sec|csc|exp|log|ln|lg|lim(inf|sup)?|max|min|sup|inf|det|dim|gcd|arg|ker|deg|Pr)$/;
const TAKES_LIMITS = /^([∏-∑∫-∳⋀-⋃⨀-⨆]$|\\(lim|max|min|sup|inf|operatorname|overbrace|underbrace))/;
const SCRIPTED = /^m(su[bp]|subsup|under|over|underover|multiscripts)$/;
const FONTS = new Map([
  ["bold", "mathbf"],
  ["bold-italic", "boldsymbol"],
  ["double-struck", "mathbb"],
  ["script", "mathcal"],
  ["fraktur", "mathfrak"],
]);
const ENCLOSURES = Object.entries({
  sqrt: /radical/,
  cancel: /strike/,
  boxed: /box|circle/,
  underline: /bottom/,
  overline: /top|longdiv|actuarial/,
});

// TeX reads these as a space, an exponent and a command.
const IN_MATH = { "~": "\\sim ", "^": "\\wedge ", "\\": "\\backslash " };
const IN_TEXT = { "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "\\": "\\textbackslash{}" };

const escaped = (text, commands = IN_MATH) => text.replace(/[{}%#&$_~^\\]/g, (sign) => commands[sign] ?? `\\${sign}`);
const signOf = (element) => element?.textContent.trim();
const isStack = (element) =>
  element?.localName === "mfrac"
    ? parseFloat(element.getAttribute("linethickness")) === 0
    : /^m(row|style)$/.test(element?.localName) && element.childElementCount === 1 && isStack(element.children[0]);

function token(element) {
  const text = signOf(element).replace(/[\u2061-\u2064]/g, "");
  if (FUNCTION.test(text)) return `\\${text} `;
  const font = FONTS.get(element.getAttribute("mathvariant"));
  if (font) return `\\${font}{${escaped(text)}}`;
  return /^[a-z]{2,}$/i.test(text)
    ? `\\${element.localName === "mo" ? "operatorname" : "mathrm"}{${text}}`
    : escaped(text);
}

function binomial(stack) {
  if (stack.localName !== "mfrac") return binomial(stack.children[0]);
  return `\\binom${[...stack.children].map(group).join("")}`;
}

function row(elements) {
  let tex = "";
  for (let at = 0; at < elements.length; at++) {
    const isBinomial = isStack(elements[at + 1]) && signOf(elements[at]) === "(" && signOf(elements[at + 2]) === ")";
    tex += isBinomial ? binomial(elements[at + 1]) : write(elements[at]);
    if (isBinomial) at += 2;
  }
  return tex;
}

function fenced(element, children) {
  const [open, close] = [element.getAttribute("open") ?? "(", element.getAttribute("close") ?? ")"];
  if (open + close === "()" && children.length === 1 && isStack(children[0])) return binomial(children[0]);
  const separators = [...(element.getAttribute("separators") ?? ",").replace(/\s/g, "")];
  const parts = children.map((child, at) => (at ? (separators[at - 1] ?? separators.at(-1) ?? "") : "") + write(child));
  return escaped(open) + parts.join("") + escaped(close);
}

// What stands above or below a base is an accent, the limit of a sum or the like, or a remark.
function stacked(base, script, isAbove) {
  const sign = signOf(script);
  const accent = sign?.length === 1 && (isAbove ? ACCENTS : UNDER_ACCENTS).find(([signs]) => signs.includes(sign));
  if (accent) return `\\${[...base.replace(/\\[a-z]+|[{}]/g, "")].length > 1 ? accent.at(-1) : accent[1]}{${base}}`;
  return `\\${isAbove ? "overset" : "underset"}${group(script)}{${base}}`;
}

function multiscripts(base, scripts) {
  let [before, tex] = ["", write(base)];
  const split = scripts.findIndex((script) => script.localName === "mprescripts");
  for (const [at, script] of scripts.entries()) {
    const isBefore = split >= 0 && at > split;
    const isLow = (isBefore ? at - split - 1 : at) % 2 === 0;
    const part = write(script) && `${isLow ? "_" : "^"}${group(script)}`;
    if (isBefore) before += (isLow ? "{}" : "") + part;
    else tex += (isLow && at > 0 && at !== split ? "{}" : "") + part;
  }
  return before + tex;
}

const group = (element) => `{${write(element).trim()}}`;

function write(element) {
  if (!element) return "";
  const children = [...element.children];
  const [first, second, third] = children;
  const tag = element.localName;
  if (tag === "mmultiscripts") return multiscripts(first, children.slice(1));
  if (SCRIPTED.test(tag)) {
    const base = write(first).trim();
    const isStacked = !tag.startsWith("msu");
    const [low, high] = /^m(sup|over)$/.test(tag) ? [null, second] : [second, third];
    if (isStacked && !TAKES_LIMITS.test(base)) {
      const under = low ? stacked(base, low, false) : base;
      return high ? stacked(under, high, true) : under;
    }
    const needsBraces = !base || /[_^]\{[^{}]*\}$/.test(base) || /^msu/.test(first.localName);
    return (needsBraces ? `{${base}}` : base) + (low ? `_${group(low)}` : "") + (high ? `^${group(high)}` : "");
  }
  switch (tag) {
    case "mfrac":
      return `${isStack(element) ? "\\genfrac{}{}{0pt}{}" : "\\frac"}${group(first)}${group(second)}`;
    case "msqrt":
      return `\\sqrt{${row(children)}}`;
    case "mroot":
      return `\\sqrt[${write(second)}]${group(first)}`;
    case "mfenced":
      return fenced(element, children);
    case "menclose": {
      const notation = element.getAttribute("notation") ?? "longdiv";
      const command = ENCLOSURES.find(([, names]) => names.test(notation))?.[0];
      return command ? `\\${command}{${row(children)}}` : row(children);
    }
    case "mtable":
      return `\\begin{matrix}${children.map(write).join(" \\\\ ")}\\end{matrix}`;
    case "mtr":
      return children.map(write).join(" & ");
    case "mlabeledtr":
      return [...children.slice(1), first].map(write).join(" & ");
    case "mtext":
      return `\\text{${escaped(element.textContent, IN_TEXT)}}`;
    case "mspace":
      return parseFloat(element.getAttribute("width")) > 0 ? "\\;" : "";
    case "semantics":
    case "maction":
      return write(first);
    case "mphantom":
    case "annotation":
    case "annotation-xml":
      return "";
    default:
      return first ? row(children) : token(element);
  }
}

export const mathmlToTex = (math) => write(math).trim();
