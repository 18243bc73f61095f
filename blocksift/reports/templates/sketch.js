// Draws the shapes of `blocksift.reports.sketch`. A page's colours go through typed style properties, which take nothing else.

import { make } from "./dom.js";

const LINE_EM = 1.2;
const MAX_LINE_EM = 2;
const MIN_SHRINK = 0.6;

function drawText(element, spans, styles, own) {
  element.dir = "auto";
  element.style.fontSize = `${own.font_size}px`;
  element.style.textAlign = own.align;
  for (const [text, index] of spans) {
    const look = styles[index];
    const span = element.appendChild(make("span", "", text));
    span.style.color = look.color;
    span.style.fontWeight = look.font_weight;
    span.style.fontSize = `${look.font_size / (own.font_size || 1)}em`;
    if (look.background !== own.background) span.style.backgroundColor = look.background;
    if (look.italic) span.style.fontStyle = "italic";
    if (look.monospace) span.style.fontFamily = "var(--mono)";
    if (look.white_space === "preserve") span.style.whiteSpace = "pre-wrap";
  }
}

// All are measured and then all are set, which costs one layout and not one for each.
function adjust(texts, set) {
  const measures = texts.map(({ element }) => [element.scrollWidth || 1, element.offsetHeight || 1]);
  for (const [at, text] of texts.entries()) set(text, ...measures[at]);
}

// The snapshot has neither typeface nor line height, so text is fitted to its box.
function fitTexts(texts) {
  adjust(texts, ({ element, width, height, size }, across, down) => {
    const wrapped = down >= MAX_LINE_EM * size;
    const shrink = Math.min(1, (width + 1) / across, wrapped ? Math.sqrt(height / down) : 1);
    element.style.fontSize = `${size * Math.max(shrink, MIN_SHRINK)}px`;
  });
  adjust(texts, ({ element, height, size }, _, down) => {
    element.style.lineHeight = Math.min(Math.max((LINE_EM * height) / down, 1), MAX_LINE_EM);
    element.style.height = `${Math.max(height, size)}px`;
    if (down < MAX_LINE_EM * size) element.style.alignContent = "center";
  });
}

export function drawSketches(holder, sketches, width) {
  const texts = [];
  for (const { top, height, styles: rows, shapes, canvas } of sketches) {
    const styles = rows.map(
      ([, , , font_size, font_weight, color, background, italic, monospace, white_space, align]) => ({
        font_size,
        font_weight,
        color,
        background,
        italic,
        monospace,
        white_space,
        align,
      }),
    );
    const part = make("div");
    Object.assign(part.style, { top: `${top}px`, width: `${width}px`, height: `${height}px`, backgroundColor: canvas });
    for (const [[x, y, width, height], index, kind, spans] of shapes) {
      const element = part.appendChild(make("div", kind));
      const look = styles[index];
      Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width + 1}px` });
      if (kind === "fill") element.style.backgroundColor = look.background;
      if (kind === "text") {
        drawText(element, spans, styles, look);
        if (height < MAX_LINE_EM * look.font_size) element.style.textWrapMode = "nowrap";
        texts.push({ element, width, height, size: look.font_size });
      } else element.style.height = `${height}px`;
    }
    holder.append(part);
  }
  fitTexts(texts);
}
