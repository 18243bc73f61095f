// One pass over the displayed tree: which elements show anything, and what each adds to the snapshot.

import { scriptsAreOff } from "../dom.js";
import { cornerOf, isInline, isOutOfFlow, PUSH_PX } from "./boxes.js";
import { TRANSPARENT } from "./colors.js";
import { isInSight } from "./controls.js";
import { isPhotograph } from "./covers.js";
import { folded, openedDetails, revealed } from "./edits.js";
import {
  CELLS,
  displayedChildren,
  enterFrame,
  MAX_LINK,
  MONOSPACE,
  readAttributes,
  readFont,
  shiftOf,
  WITHIN_WORDS,
} from "./elements.js";
import { EMBED_TAGS, MIN_FRAME_PX, readEmbed } from "./embeds.js";
import { readFormula } from "./formulas.js";
import { anchorOf, HEADING, isFurniture, SKIPPED } from "./furniture.js";
import { addDrawn, isLigature, readIcon, readSpokenLabel } from "./icons.js";
import { backgroundPicture, imageSource } from "./images.js";
import { addDrawnWords, addText, pushBreak, pushText } from "./lines.js";
import { isCounted, readDiffSign, readNumbering } from "./markers.js";
import { addMark, addTabLabel, visitEmpty, visitInput } from "./marks.js";
import { movedLabels, tabLabels } from "./panels.js";
import { BREAK, CONTENT, NOTHING, Pass, SPACE } from "./pass.js";
import { addPopupNote } from "./popups.js";
import { CHILDREN, TAG } from "./rows.js";
import { isClippedAway, isIllegible, isMaskedOrBlended, readPaint } from "./sight.js";
import { newState, UNSEEN } from "./state.js";
import { INKED, SENTENCE_CHARACTERS } from "./text.js";

// Only a script nests deeper than this. What lies below is read as plain lines, since the stack would not hold it.
const MAX_DEPTH = 520;
const MIN_FRAMED_PROSE = 20;
const MAX_SHIFTED_CHARACTERS = 12;
const CODE_NAME = /code|highlight|hljs|syntax|cm-content|view-lines/i;
const CELL_ROLE = /^((grid)?cell|(column|row)header)$/;

export function walkPage(obscured = []) {
  const pass = new Pass(new Set(obscured));
  visit(pass, document.documentElement, document.documentElement.localName, 1, pass.root);
  return pass;
}

// Appends the element if it shows anything, and says what it amounts to.
function visit(pass, element, tag, nth, outer) {
  if ((SKIPPED.has(tag) && tag !== "script") || (tag === "noscript" && !scriptsAreOff()) || movedLabels.has(element))
    return NOTHING;
  if (pass.popups.has(element)) return NOTHING;
  if (tag === "input") return outer.isProse ? visitInput(pass, element, nth, outer) : NOTHING;
  const formula = readFormula(element, tag, element.getAttribute("class"));
  if (!formula && (tag === "script" || (tag === "svg" && !outer.isProse))) return NOTHING;
  const css = (outer.innerFrame ?? outer.frame).view.getComputedStyle(element);
  // A player's own controls may stand in for an <audio> that has none.
  const display = tag === "script" || (tag === "audio" && !element.autoplay) ? "inline" : css.display;
  if (display === "none" || display === "") return pass.hide(element);
  if (tag === "br") return BREAK;
  const inline = isInline(display);
  const position = css.position;
  const isWhole = Boolean(formula) || tag === "img" || tag === "frame" || EMBED_TAGS.has(tag);
  const keepsEmpty =
    CELLS.has(tag) ||
    (!inline && CELL_ROLE.test(element.getAttribute("role"))) ||
    (outer.inCode && !inline) ||
    tag === "hr" ||
    (tag === "li" && isCounted(css, outer));
  const isTooDeep = outer.depth >= MAX_DEPTH;
  const children =
    isWhole || tag === "svg" ? [] : isTooDeep ? [element.innerText ?? ""] : displayedChildren(element, tag);
  const state = newState(element, tag, css, display, position, ++pass.order, outer);
  const { look } = state;
  state.picture = backgroundPicture(state);
  if (!children.length && !isWhole && !keepsEmpty) {
    outer.picture ??= state.picture;
    return visitEmpty(pass, state, nth);
  }

  const attrs = readAttributes(element, state.frame);
  state.attrs = attrs;
  if (isFurniture(element, tag, attrs, css, outer.inCode)) return NOTHING;
  if (revealed.has(element)) [attrs["blocksift-revealed"], state.isFold] = ["", true];
  if (folded.has(element) || (outer.isOpened && tag !== "summary")) look.folded = true;
  const background = css.backgroundColor;
  if (!readPaint(state, background)) return pass.hide(element);
  const isLeaf = children.length === 1 && typeof children[0] === "string";
  // Measuring costs the most, and plain words in a line lie where their parent does.
  const isPlainWords =
    display === "inline" &&
    position === "static" &&
    background === TRANSPARENT &&
    tag !== "pre" &&
    isLeaf &&
    !(Math.abs(parseFloat(css.marginLeft)) > PUSH_PX);
  if (isPlainWords) state.box = cornerOf(outer.box);
  else if (display !== "contents" && tag !== "script") pass.measure(state);
  if (display !== "contents" && tag !== "script" && !state.isFold && isClippedAway(css, position, state.box)) {
    return isLeaf && state.isProse ? addMark(pass, tag, nth, outer, readSpokenLabel(element)) : NOTHING;
  }
  if (display !== "inline" && tag !== "html" && tag !== "body" && !isWhole) {
    const skipping = css.contentVisibility;
    if (skipping === "hidden") return pass.hide(element);
    if (skipping === "auto") {
      pass.seen.lazy.push(element);
      state.isFold = true;
    }
  }
  look.visibility = css.visibility;
  if (look.visibility !== "visible" && outer.look.visibility === "visible") pass.hide(element);
  if (state.isAdrift && pass.obscured.has(element)) return NOTHING;
  if (state.place === UNSEEN && position === "fixed") return NOTHING;
  const inSight = look.visibility === "visible" && state.place !== UNSEEN;

  if (!inline) {
    look.floated = css.float !== "none";
    look.bordered = css.borderTopStyle !== "none" || css.borderLeftStyle !== "none";
  }
  if (display !== "inline" && display !== "contents" && !display.startsWith("ruby")) state.line = state;
  state.inCode ||= tag === "pre" || (!inline && CODE_NAME.test(attrs.class || tag) && MONOSPACE.test(css.fontFamily));
  let length = 0;
  for (const child of children)
    if (typeof child === "string" && (state.inCode || isLeaf || INKED.test(child))) length += child.length;
  if (length || (children.length > 1 && (inline || look.whiteSpace !== "collapse"))) readFont(css, look);
  if (isTooDeep) look.whiteSpace = "preserve-breaks";
  if (isLeaf && !state.inCode && isLigature(children[0], attrs, look.family)) {
    return inSight && state.isProse ? addMark(pass, tag, nth, outer, readIcon(element, tag, children[0])) : NOTHING;
  }
  const holder = isPlainWords ? state.line : state;
  state.isLegible = inSight && !(length && (pass.obscured.has(holder.element) || isIllegible(state, length)));
  if (length && state.isLegible && !look.folded && holder.css) pass.texts.add(holder);
  if (state.isSolid && (display !== "inline" || position !== "static")) pass.noteCover(state);

  if (isWhole) return inSight ? addWhole(pass, state, nth, formula) : NOTHING;
  if (inSight && inline && outer.isProse && outer.line.holdsText && !state.inCode && addPopupNote(pass, state, nth))
    return CONTENT;
  if (tag === "li") attrs["blocksift-numbering"] = readNumbering(state);
  if (state.inCode && tag !== "pre") attrs["blocksift-diff"] = readDiffSign(state, attrs, pass.diffSigns);
  if (openedDetails.has(element)) {
    const summary = children.find((child) => child.localName === "summary");
    if (summary && !isInSight(summary)) return NOTHING;
    state.isOpened = true;
  }
  if (HEADING.test(tag) && !attrs.id) attrs["blocksift-anchor"] = anchorOf(element);
  const mayDraw =
    length ||
    CELLS.has(tag) ||
    position === "relative" ||
    (attrs.class && element.firstElementChild?.localName === "p");
  if (mayDraw && inSight && state.isProse && !state.inCode) {
    for (const layer of addDrawn(state, children, pass.plainNames)) pass.noteCover(layer);
  }
  return addContainer(pass, state, nth, children, keepsEmpty, inSight);
}

// A formula, an image, a player or a frame.
function addWhole(pass, state, nth, formula) {
  const { element, tag, look, box, attrs, outer } = state;
  if (formula) {
    const tex = formula.tex.trim();
    if (tex)
      pass.rows.add("math", outer.index, { ...look, display: formula.block ? "block" : "inline" }, box, nth, {}, [tex]);
    pass.lastCharacter = " ";
    return tex ? CONTENT : NOTHING;
  }
  const source = tag === "img" ? imageSource(element) : null;
  const shown =
    tag === "img"
      ? source?.length <= MAX_LINK && { src: state.frame.resolve(source) }
      : tag !== "frame" && readEmbed(state);
  if (shown) {
    if (source && isOutOfFlow(look.position) && isPhotograph(source) && state.css.opacity === "1")
      pass.noteCover(state);
    pass.rows.add(tag, outer.index, look, box, nth, Object.assign(attrs, shown), []);
    return CONTENT;
  }
  if (!tag.endsWith("frame") || box.width < MIN_FRAME_PX || box.height < MIN_FRAME_PX / 2) return NOTHING;
  return addFrame(pass, state, nth);
}

// A frame of another origin has been walked from inside beforehand, by `render.visit.page_reader`.
function addFrame(pass, state, nth) {
  const { element, tag, look, box, attrs, outer } = state;
  state.innerFrame = enterFrame(element, box);
  if (state.innerFrame) {
    const root = state.innerFrame.view.document.documentElement;
    return Math.max(BREAK, addContainer(pass, state, nth, [root], false, true));
  }
  const inner = element.foreignSnapshot;
  if (!inner?.elements.length) return BREAK;
  pass.rows.graft(inner, pass.rows.add(tag, outer.index, look, box, nth, attrs, []), box);
  for (const row of inner.elements) {
    for (const child of row[CHILDREN])
      if (row[TAG] !== "a" && child.length > MIN_FRAMED_PROSE) pass.seen.prose += child.length;
  }
  return CONTENT;
}

function addContainer(pass, state, nth, children, keepsEmpty, inSight) {
  const { tag, look, attrs, outer } = state;
  const inline = isInline(look.display);
  const kept = [];
  state.index = pass.rows.add(tag, outer.index, look, state.box, nth, attrs, kept);
  if (inline) pass.edges.push([state, "Left"]);
  else pass.lastCharacter = " ";
  let found = visitChildren(pass, children, state, kept);
  if (inline) pass.edges.push([state, "Right"]);
  else [pass.lastCharacter, outer.line.isSeen] = [" ", false];
  state.lastOrder = pass.order;
  if (state.length >= SENTENCE_CHARACTERS && !outer.inCode && isMaskedOrBlended(state))
    [found, state.length, kept.length] = [NOTHING, 0, 0];
  outer.length += state.length;
  if (found === CONTENT && tag === "h1") pass.seen.headline = true;
  if (
    found === CONTENT &&
    inline &&
    state.length <= MAX_SHIFTED_CHARACTERS &&
    !state.inCode &&
    outer.line.holdsText &&
    !WITHIN_WORDS.has(tag)
  ) {
    attrs["blocksift-shift"] = shiftOf(state) ?? undefined;
  }
  // An element that shows nothing else is left out, so its picture goes to the nearest one around it that is kept.
  if (found !== CONTENT) outer.picture ??= state.picture;
  else if (state.picture) attrs["blocksift-picture"] = state.picture;
  if (found === CONTENT || (state.inCode && found !== NOTHING)) return CONTENT;
  if (keepsEmpty && inSight) {
    // Counted as no content, so that a table of empty cells still vanishes.
    outer.keptEmpty = true;
    if (!kept.length) pass.rows.elements.length = state.index + 1;
    return outer.inCode ? CONTENT : NOTHING;
  }
  pass.rows.elements.length = state.index;
  return inline ? found : !isOutOfFlow(look.position) && inSight ? BREAK : NOTHING;
}

function visitChildren(pass, children, state, kept) {
  let counts;
  let found = NOTHING;
  for (const child of children) {
    if (typeof child === "string") found = Math.max(found, addText(pass, state, kept, child));
    else if (Object.hasOwn(child, "isLine")) {
      const followsNothing = child.isAfter && !state.length && children.length > 1;
      if (state.isLegible && !followsNothing) found = addDrawnWords(pass, state, kept, child);
    } else {
      const tag = child.localName;
      counts ??= new Map();
      const nth = (counts.get(tag) ?? 0) + 1;
      counts.set(tag, nth);
      if (tabLabels.has(child)) found = addTabLabel(pass, child, state, kept);
      const at = pass.rows.elements.length;
      state.keptEmpty = false;
      const result = visit(pass, child, tag, nth, state);
      found = Math.max(found, result);
      if (result === CONTENT || state.keptEmpty) kept.push(at);
      else if (result === SPACE) pushText(pass, state, kept, " ");
      else if (result === BREAK && (tag === "br" || !pass.rows.isBlock(kept.at(-1)))) pushBreak(pass, state, kept, nth);
    }
  }
  return found;
}
