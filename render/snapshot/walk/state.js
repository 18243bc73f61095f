// What the walk knows of each element on its way down the tree.

import { cornerOf } from "./boxes.js";
import { canvasColor, parseColor } from "./colors.js";
import { describeFrame } from "./elements.js";

// Where an element lies: in view, behind a scroller or a control, or out of a reader's reach.
export const SHOWN = 0;
export const FOLDED = 1;
export const UNSEEN = 2;
const NO_PROSE = new Set(["a", "h1", "nav", "footer", "button"]);

// What has been read of an element, starting from what it inherits from `outer`, its parent's state. `line` is the state
// of the block whose lines it fills, `paper` the colour behind it, and `length` that of the text seen in it so far.
// `isFold` says that it is kept wherever it lies, and `drift` is its nearest ancestor that lies far below its parent.
export function newState(element, tag, css, display, position, order, outer) {
  return {
    element,
    tag,
    css,
    outer,
    attrs: {},
    index: -1,
    depth: outer.depth + 1,
    order,
    lastOrder: order,
    length: 0,
    frame: outer.innerFrame ?? outer.frame,
    look: { ...outer.look, display, position, floated: false, bordered: false },
    box: outer.box,
    bounds: outer.bounds,
    place: outer.place,
    line: outer.line,
    drift: outer.drift,
    paper: outer.paper,
    opacity: outer.opacity,
    filter: outer.filter,
    isSunk: outer.isSunk,
    inCode: outer.inCode,
    isProse: outer.isProse && !NO_PROSE.has(tag),
    isFold: false,
    // These are found later. With all named here, every state has one shape, which V8 reads faster.
    innerFrame: null,
    picture: undefined,
    overflow: undefined,
    confines: undefined,
    hasOpener: undefined,
    mayHideLines: undefined,
    lowest: 0,
    isAdrift: false,
    isSolid: false,
    isLegible: false,
    isOpened: false,
    isSeen: false,
    holdsText: false,
    showsText: false,
    keptEmpty: false,
  };
}

// What the document's element inherits.
export function rootState() {
  const background = canvasColor();
  const frame = describeFrame(window, scrollX, scrollY, (link) => link);
  const look = {
    display: "block",
    position: "static",
    floated: false,
    bordered: false,
    visibility: "visible",
    fontSize: 16,
    fontWeight: 400,
    color: "rgb(0, 0, 0)",
    family: "",
    italic: false,
    monospace: false,
    struck: false,
    folded: false,
    background,
    whiteSpace: "collapse",
    align: "start",
  };
  return {
    index: -1,
    depth: 0,
    attrs: {},
    look,
    frame,
    box: cornerOf(frame.page),
    bounds: frame.page,
    place: SHOWN,
    line: {},
    drift: { lowest: 0 },
    length: 0,
    paper: parseColor(background),
    opacity: 1,
    filter: "",
    isProse: true,
  };
}
