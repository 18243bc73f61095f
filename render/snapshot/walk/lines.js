// Adds text and line breaks to `kept`, the children of the element whose state is given.

import { cornerOf } from "./boxes.js";
import { mayHideLines, placeOfLine } from "./clipping.js";
import { areApart, collapse } from "./elements.js";
import { ICON_FONT, PRIVATE_USE } from "./icons.js";
import { CONTENT, NOTHING, SPACE } from "./pass.js";
import { STYLE, TAG } from "./rows.js";
import { FOLDED, UNSEEN } from "./state.js";
import { INKED, noteProse } from "./text.js";

// Whether a piece of text is where a reader can get at it. Only the first piece of a line is measured, and seldom that.
function isTextInSight(pass, state, text) {
  const { line } = state;
  if (line.isSeen || !line.css) return true;
  line.holdsText = true;
  line.mayHideLines ??= mayHideLines(line);
  if (line.mayHideLines && !(state.inCode && line.length)) {
    const { place, clip } = placeOfLine(state, text, line);
    if (clip && place === UNSEEN) pass.hide(clip.element);
    if (place === UNSEEN) return false;
    if (place === FOLDED && !state.length)
      pass.rows.elements[state.index][STYLE] = pass.rows.styleId(Object.assign(state.look, { folded: true }));
  }
  for (let at = state; at.css && !at.showsText; at = at.outer) at.showsText = true;
  line.isSeen = true;
  return true;
}

export function pushText(pass, state, kept, text) {
  let spaced = text;
  if (pass.edges.length) {
    if (!state.inCode && areApart(pass.lastCharacter, text[0], pass.edges)) spaced = ` ${text}`;
    pass.edges = [];
  }
  if (typeof kept.at(-1) === "string") kept[kept.length - 1] += spaced;
  else kept.push(spaced);
  pass.lastCharacter = text.at(-1);
}

export function pushBreak(pass, state, kept, nth) {
  kept.push(pass.rows.add("br", state.index, { ...state.look, display: "inline" }, cornerOf(state.box), nth, {}, []));
  pass.lastCharacter = " ";
  state.line.isSeen = false;
}

// Adds a text node's data if a reader can see it, and says what it amounts to.
export function addText(pass, state, kept, data) {
  const blank = !INKED.test(data);
  const preserved = state.look.whiteSpace !== "collapse";
  if (!blank && !(state.isLegible && isTextInSight(pass, state, data))) return NOTHING;
  if (blank && !preserved && pass.rows.isBlock(kept.at(-1)) && pass.rows.elements[kept.at(-1)][TAG] !== "math")
    return NOTHING;
  const text = !blank && ICON_FONT.test(state.look.family) ? data.replace(PRIVATE_USE, "") : data;
  if (text) pushText(pass, state, kept, preserved ? text : collapse(text));
  if (blank) return SPACE;
  state.length += text.length;
  if (state.isProse) noteProse(pass.seen, data);
  return text ? CONTENT : SPACE;
}

// Adds the words that a stylesheet draws before or after the element's own.
export function addDrawnWords(pass, state, kept, { words, isLine, isAfter }) {
  if (isLine && isAfter) pushBreak(pass, state, kept, 1);
  pushText(pass, state, kept, words);
  if (isLine && !isAfter) pushBreak(pass, state, kept, 1);
  return CONTENT;
}
