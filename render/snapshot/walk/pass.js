// What one pass over the tree gathers: the snapshot's rows, and what decides whether another pass is needed.

import { bottom, boxOf, PUSH_PX } from "./boxes.js";
import { findOutliers, locate } from "./clipping.js";
import { OPAQUE } from "./colors.js";
import { coveredText } from "./covers.js";
import { Rows } from "./rows.js";
import { FOLDED, rootState, SHOWN, UNSEEN } from "./state.js";

// What an element amounts to in its parent's text. Each outranks those before it.
export const NOTHING = 0;
export const SPACE = 1;
export const BREAK = 2;
export const CONTENT = 3;

export class Pass {
  rows = new Rows();
  hidden = new Set(); // the outermost elements that hide something
  seen = { prose: 0, paragraphs: 0, headline: false, sentence: false, lazy: [] };
  texts = new Set(); // the states of the elements that show text
  plainNames = new Map(); // see `readPseudoElements`
  diffSigns = new Map(); // see `readDiffSign`
  popups = new Set(); // the notes that were read with their marks
  order = 0; // of the latest element
  lastCharacter = " "; // of the current line
  edges = []; // the sides of the inline elements that were crossed since that character
  root = rootState();
  #covers = [];
  #adrift = [];

  // `obscured` holds the elements whose text an earlier pass found to be covered, or placed far below the page.
  constructor(obscured) {
    this.obscured = obscured;
  }

  hide(element) {
    if (element.firstChild) this.hidden.add(element);
    return NOTHING;
  }

  // Finds the element's box, and whether that is in view.
  measure(state) {
    const { element, css, look, tag } = state;
    state.box = boxOf(element, state.frame);
    if (tag === "html" || tag === "body") state.bounds = state.frame.page;
    else if (
      look.display !== "inline" ||
      look.position !== "static" ||
      !state.line.isSeen ||
      Math.abs(parseFloat(css.marginLeft)) > PUSH_PX
    ) {
      const clip = locate(state);
      if (clip && state.place === UNSEEN) this.hide(clip.element);
      if (state.place === FOLDED) look.folded = true;
    }
    if (look.position !== "static" && css.zIndex < 0) state.isSunk = true;
    if (state.isAdrift) {
      state.drift = state;
      this.#adrift.push(state);
    }
    if (state.place === SHOWN) state.drift.lowest = Math.max(state.drift.lowest, bottom(state.box));
  }

  noteCover(state) {
    const { place, look, opacity } = state;
    if (place === SHOWN && !look.folded && opacity >= OPAQUE && look.visibility === "visible") this.#covers.push(state);
  }

  // The elements whose text is covered or placed far below the page. That shows only once every box is known.
  findObscured() {
    return [
      ...coveredText(this.texts, this.#covers, this.root.length),
      ...findOutliers(this.#adrift, this.root.drift.lowest),
    ];
  }
}
