// Reads one element: its attributes, its children, its box and its font.

const MAX_ATTRIBUTE = 200;
const MAX_LINK = 2000;
const WORD_GAP_PX = 4;
const UNWANTED_ATTRIBUTE =
  /^(style|on.*|(data-)?(src|srcset|sizes)|target|tabindex|loading|decoding|data-v-.*|xmlns.*|blocksift-(?!frame).*)$/;
const UNEVEN = /[\t\n\r\f]| {2}/;
const MONOSPACE = /mono|courier|consolas|menlo|monaco/i;
// Their padding frames a part of a word, as in "<code>Future</code>s".
const WITHIN_WORDS = new Set(["code", "kbd", "tt", "samp", "mark", "sup", "sub"]);

function readAttributes(element, frame) {
  const attrs = {};
  if (!element.hasAttributes()) return attrs;
  for (const name of element.getAttributeNames()) {
    if (name !== "class" && UNWANTED_ATTRIBUTE.test(name)) continue;
    const value = element.getAttribute(name) ?? "";
    if (name === "href") {
      if (value.length <= MAX_LINK) attrs.href = frame.resolve(value);
    } else if (value.length <= MAX_ATTRIBUTE || name === "class" || name === "alt") attrs[name] = value;
  }
  return attrs;
}

// Elements, and text as strings. Each DOM node that a script touches costs a wrapper, so a leaf is read in one go.
function displayedChildren(element, tag) {
  const children = [];
  const take = (child) => {
    const type = child.nodeType;
    if (type === 1) children.push(child);
    else if (type === 3) children.push(child.data);
  };
  const shadow = element.shadowRoot;
  if (shadow) openDetails(shadow);
  if (tag === "slot" && element.assignedNodes?.().length) element.assignedNodes().forEach(take);
  else if (shadow || element.firstElementChild) {
    for (let child = (shadow ?? element).firstChild; child; child = child.nextSibling) take(child);
  } else {
    const text = element.textContent;
    if (text) children.push(text);
  }
  return tag === "details" && !element.open ? children.filter((child) => child.localName === "summary") : children;
}

// Not by `children`, which in a form may be a field of that name.
function firstChildren(element, most) {
  const children = [];
  for (let child = element.firstElementChild; child && children.length < most; child = child.nextElementSibling)
    children.push(child);
  return children;
}

// A source line break at either end stays one, since it vanishes between Chinese characters and a space does not.
const collapse = (text) =>
  UNEVEN.test(text) ? text.replace(/[ \t\f]{2,}|[\t\f]/g, " ").replace(/ ?[\n\r][ \n\r]*/g, "\n") : text;

function boxOf(element, frame) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + frame.x, y: y + frame.y, width, height };
}

const cornerOf = ({ x, y }) => ({ x, y, width: 0, height: 0 });

// Reading computed style is most of the cost, so fonts are read only where there is text to set in them.
function readFont(css, look) {
  look.fontSize = Math.round(parseFloat(css.fontSize) * 10) / 10 || 0;
  look.fontWeight = parseInt(css.fontWeight) || 400;
  look.color = css.webkitTextFillColor;
  look.italic = css.fontStyle !== "normal";
  look.struck ||= css.textDecorationLine.includes("line-through");
  look.family = css.fontFamily;
  look.monospace = MONOSPACE.test(look.family);
  const whiteSpace = css.whiteSpaceCollapse;
  look.whiteSpace = whiteSpace === "break-spaces" ? "preserve" : whiteSpace;
  look.align = css.textAlign.replace("-webkit-", "");
}

// "sup" or "sub" if style alone raises or lowers this inline element, or else null.
function shiftOf({ css, look, outer }) {
  const align = css.verticalAlign;
  if (align === "super" || align === "sub") return align.slice(0, 3);
  if (align === "baseline" && look.position !== "relative") return null;
  const size = parseFloat(css.fontSize);
  if (size > 0.9 * outer.look.fontSize) return null;
  const lift = /top$/.test(align)
    ? size
    : (parseFloat(align) || 0) - (look.position === "relative" ? parseFloat(css.top) || 0 : 0);
  return Math.abs(lift) < size / 4 ? null : lift > 0 ? "sup" : "sub";
}

// Whether margins and padding alone keep two words apart, as they do a badge and a name. `edges` are the sides of the
// inline elements that lie between the two characters.
function areApart(last, next, edges) {
  if (/[\s([{“‘（「《/]/.test(last) || /[\s.,;:!?)\]}”’，。；：！？、）」》/]/.test(next)) return false;
  const isBetweenElements = edges[0][1] !== edges.at(-1)[1];
  let gap = 0;
  for (const [{ css, tag }, side] of edges) {
    if (isBetweenElements || !WITHIN_WORDS.has(tag)) gap += parseFloat(css[`margin${side}`]) + parseFloat(css[`padding${side}`]);
  }
  // Chinese and Japanese have no spaces, and often give a link or a stressed word a little room.
  return gap >= (!isBetweenElements && cjk.test(last + next) ? 2 : 1) * WORD_GAP_PX;
}

function enterFrame(element, box) {
  const inner = element.contentDocument;
  if (!inner?.documentElement || !inner.defaultView) return null;
  openDetails(inner);
  const resolve = (link) => (inner.baseURI.startsWith("http") ? URL.parse(link, inner.baseURI)?.href : null) ?? link;
  return describeFrame(inner.defaultView, box.x, box.y, resolve);
}

// A window whose top left corner lies at (x, y) of the page. `page` is the area that scrolling down brings into view.
function describeFrame(view, x, y, resolve) {
  const left = x - view.scrollX,
    top = y - view.scrollY,
    width = view.innerWidth;
  return { view, x, y, left, top, width, resolve, page: { x: left, y: top, width, height: Infinity } };
}

// What has been read of an element, starting from what it inherits from `outer`, its parent's state. `line` is the state
// of the block whose lines it fills, `paper` the colour behind it, and `length` that of the text seen in it so far.
// `isFold` says that it is kept wherever it lies, and `drift` is its nearest ancestor that lies far below its parent.
function newState(element, tag, css, display, position, order, outer) {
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
  };
}
