// Boxes, in the page's coordinates, and the styles that decide where they lie.

export const SLIVER_PX = 4;
export const PUSH_PX = 100;

export const right = (box) => box.x + box.width;
export const bottom = (box) => box.y + box.height;
export const isSubstantial = (box) => box.width >= SLIVER_PX && box.height >= SLIVER_PX;

export const contains = (outer, box) =>
  box.x >= outer.x - 1 && box.y >= outer.y - 1 && right(box) <= right(outer) + 1 && bottom(box) <= bottom(outer) + 1;

export function intersect(a, b) {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  return { x, y, width: Math.min(right(a), right(b)) - x, height: Math.min(bottom(a), bottom(b)) - y };
}

export const cornerOf = ({ x, y }) => ({ x, y, width: 0, height: 0 });

export function boxOf(element, frame) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + frame.x, y: y + frame.y, width, height };
}

// The look of a row that stands for no box of the page, such as an icon's label.
export const inFlow = (look, display = "inline") => ({
  ...look,
  display,
  position: "static",
  floated: false,
  bordered: false,
});

export const isOutOfFlow = (position) => position === "absolute" || position === "fixed";

export const isTransformed = (css) =>
  (css.transform !== "none" && css.transform !== "matrix(1, 0, 0, 1, 0, 0)") ||
  css.translate !== "none" ||
  css.scale !== "none";

export const isInline = (display) =>
  display.startsWith("inline") || display === "contents" || display.startsWith("ruby") || display === "math";
