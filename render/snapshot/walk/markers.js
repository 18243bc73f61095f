// Markers that a stylesheet draws and that carry meaning: how a list counts, and the signs of a diff.

const BULLET = /^(none|disc|circle|square|disclosure|")/;
const COUNTER_STYLE = /counter\([\w-]+,\s*([\w-]+)\)/;
const DIFF_SIGN = /^"\s*([-−+])\s*"/;

const drawnBefore = ({ element, frame }) => frame.view.getComputedStyle(element, "::before");

// Whether a list's item takes a number or a letter, as it does even if it is empty.
export const isCounted = (css, outer) => outer.tag === "ol" || !BULLET.test(css.listStyleType);

// The counter style of a list's item, such as "lower-alpha". Undefined for a bullet in an unordered list.
export function readNumbering(state) {
  const style = state.look.display === "list-item" ? state.css.listStyleType : "none";
  if (state.outer.tag !== "ol") return BULLET.test(style) ? undefined : style;
  return style === "none" ? (drawnBefore(state).content.match(COUNTER_STYLE)?.[1] ?? style) : style;
}

// The "+" or "-" that is drawn before a line of code. `known` holds the answer for elements that are named alike.
export function readDiffSign(state, attrs, known) {
  const values = Object.values(attrs);
  if (!values.length && !state.outer.attrs.class) return undefined;
  const name = `${state.tag} ${values} ${state.outer.attrs.class}`;
  if (!known.has(name)) {
    const css = drawnBefore(state);
    const sign = css.content.match(DIFF_SIGN)?.[1].replace("−", "-");
    known.set(name, sign && css.display !== "none" && css.visibility === "visible" ? sign : undefined);
  }
  return known.get(name);
}
