// Adds what stands for something other than an element's own text and box: an icon, a field's value, a tab's label.

import { nameOf, styleOf } from "../dom.js";
import { boxOf, cornerOf, inFlow, isInline, isOutOfFlow } from "./boxes.js";
import { TRANSPARENT } from "./colors.js";
import { isInSight } from "./controls.js";
import { paintsOpaquely } from "./covers.js";
import { MAX_LINK, readAttributes, readFont } from "./elements.js";
import { GUTTER } from "./furniture.js";
import { readCheckbox, readIcon, readPseudoElements } from "./icons.js";
import { readDiffSign } from "./markers.js";
import { tabLabels } from "./panels.js";
import { BREAK, CONTENT, NOTHING } from "./pass.js";
import { MIN_OPACITY, readPaint } from "./sight.js";
import { UNSEEN } from "./state.js";

export function addMark(pass, tag, nth, outer, attrs, children = []) {
  if (!attrs || outer.place === UNSEEN) return NOTHING;
  pass.rows.add(tag, outer.index, inFlow(outer.look), cornerOf(outer.box), nth, attrs, children);
  return CONTENT;
}

// A field that cannot be edited is text to copy, such as a command or an address. Embed code is not.
export function visitInput(pass, input, nth, outer) {
  const isText =
    input.readOnly && /^(text|url)$/.test(input.type) && /^\s*[^\s<]/.test(input.value) && isInSight(input);
  return isText
    ? addMark(pass, "code", nth, outer, {}, [` ${input.value.slice(0, MAX_LINK)} `])
    : addMark(pass, "input", nth, outer, readCheckbox(input));
}

// An element with no children shows at most an icon, words that a stylesheet draws, or a patch of colour.
export function visitEmpty(pass, state, nth) {
  const { element, tag, css, look, outer } = state;
  const inline = isInline(look.display);
  const isInFlow = !isOutOfFlow(look.position);
  if (
    !inline &&
    (!isInFlow || look.position === "relative" || outer.look.display === "grid") &&
    paintsOpaquely(css) &&
    readPaint(state, TRANSPARENT)
  ) {
    [look.visibility, state.attrs] = [css.visibility, { class: element.getAttribute("class") }];
    pass.measure(state);
    pass.noteCover(state);
  }
  const sign = state.inCode && readDiffSign(state, readAttributes(element, state.frame), pass.diffSigns);
  if (sign) return addMark(pass, tag, nth, outer, { "blocksift-diff": sign });
  if (state.isProse && !state.inCode && isInFlow && look.visibility === "visible") {
    const icon = readIcon(element, tag);
    if (icon && css.visibility === "visible") return addMark(pass, tag, nth, outer, icon);
    const drawn =
      !icon &&
      element.hasAttributes() &&
      tag !== "svg" &&
      readPseudoElements({ ...state, attrs: readAttributes(element, state.frame) }, pass.plainNames);
    const words = drawn ? `${drawn.before?.words ?? ""}${drawn.after?.words ?? ""}` : "";
    if (words && css.opacity >= MIN_OPACITY && !GUTTER.test(nameOf(element)))
      return addMark(pass, tag, nth, outer, {}, [` ${words} `]);
  }
  return inline || !isInFlow || tag === "svg" || css.float !== "none" ? NOTHING : BREAK;
}

export function addTabLabel(pass, panel, state, kept) {
  const { text, tab } = tabLabels.get(panel);
  const look = inFlow(state.look, "block");
  readFont(styleOf(tab), look);
  const box = { ...boxOf(panel, state.frame), height: tab.offsetHeight };
  Object.assign(look, { color: state.look.color, monospace: false });
  kept.push(pass.rows.add("label", state.index, look, box, 1, { "blocksift-label": "" }, [text]));
  return CONTENT;
}
