// One pass over the displayed tree. The result has the shape of `blocks.snapshot.Snapshot`.

const NOTHING = 0, SPACE = 1, BREAK = 2, CONTENT = 3;
const MAX_WALKS = 3;
const MAX_ATTRIBUTE = 200;
const MAX_LINK = 2000;
const MIN_FRAME_PX = 100;
const WORD_GAP_PX = 4;
const UNWANTED_ATTRIBUTE = /^(style|on.*|(data-)?(src|srcset|sizes)|target|tabindex|loading|decoding|data-v-.*|xmlns.*)$/;
const UNEVEN = /[\t\n\r\f]| {2}/;
const INKED = /[^ \t\n\r\f]/;
const MONOSPACE = /mono|courier|consolas|menlo|monaco/i;
const CODE_NAME = /code|highlight|hljs|syntax|cm-content|view-lines/i;
const NO_PROSE = new Set(["a", "h1", "nav", "footer", "button"]);
const CELLS = new Set(["td", "th", "tr"]);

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

// A source line break at either end stays one, since it vanishes between Chinese characters and a space does not.
const collapse = (text) =>
  (UNEVEN.test(text) ? text.replace(/[ \t\f]{2,}|[\t\f]/g, " ").replace(/ ?[\n\r][ \n\r]*/g, "\n") : text);

function boxOf(element, frame) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + frame.x, y: y + frame.y, width, height };
}

const cornerOf = ({ x, y }) => ({ x, y, width: 0, height: 0 });

function walkPage() {
  const elements = [], styles = [], styleIds = new Map(), hidden = [];
  const seen = { prose: 0, paragraphs: 0, headline: false, sentence: false, lazy: [] };

  function styleId(look) {
    const row = [look.display, look.position, look.visibility, look.fontSize, look.fontWeight, look.color, look.background,
      look.italic, look.monospace, look.whiteSpace, look.align, look.floated, look.bordered, look.struck];
    const key = row.join();
    let id = styleIds.get(key);
    if (id === undefined) styleIds.set(key, (id = styles.push(row) - 1));
    return id;
  }

  function add(tag, parent, look, box, nth, attrs, children) {
    const round = Math.round;
    return elements.push([tag, parent, styleId(look), round(box.x), round(box.y), round(box.width), round(box.height), nth, attrs, children]) - 1;
  }

  // Reading computed style is most of the cost, so fonts are read only where there is text to set in them.
  function readFont(css, look) {
    look.fontSize = Math.round(parseFloat(css.fontSize) * 10) / 10 || 0;
    look.fontWeight = parseInt(css.fontWeight) || 400;
    look.color = css.webkitTextFillColor;
    look.italic = css.fontStyle !== "normal";
    look.struck ||= css.textDecorationLine.includes("line-through");
    look.monospace = MONOSPACE.test(css.fontFamily);
    look.whiteSpace = css.whiteSpaceCollapse === "break-spaces" ? "preserve" : css.whiteSpaceCollapse;
    look.align = css.textAlign.replace("-webkit-", "");
  }

  function enterFrame(element, box) {
    const inner = element.contentDocument;
    if (!inner?.documentElement || !inner.defaultView) return null;
    openDetails(inner);
    const resolve = (link) => (inner.baseURI.startsWith("http") ? URL.parse(link, inner.baseURI)?.href : null) ?? link;
    return { root: inner.documentElement, view: inner.defaultView, width: inner.defaultView.innerWidth, x: box.x, y: box.y, resolve };
  }

  // A frame of another origin is walked from inside beforehand, by `render.visit.reading`.
  function graft(inner, host, at) {
    const first = elements.length, firstStyle = styles.length;
    const resolve = (attrs, name) => (attrs[name] ? { [name]: URL.parse(attrs[name], inner.base)?.href ?? attrs[name] } : {});
    for (const row of inner.styles) styles.push(row);
    elements[host][9].push(first);
    for (const [tag, parent, style, x, y, width, height, nth, attrs, children] of inner.elements) {
      elements.push([tag, parent < 0 ? host : first + parent, firstStyle + style, Math.round(x + at.x), Math.round(y + at.y), width, height, nth,
        { ...attrs, ...resolve(attrs, "href"), ...resolve(attrs, "src") }, children.map((child) => (typeof child === "number" ? first + child : child))]);
      for (const child of children) if (tag !== "a" && child.length > 20) seen.prose += child.length;
    }
    return CONTENT;
  }

  function hide(element) {
    if (element.firstChild) hidden.push(element);
    return NOTHING;
  }

  // Appends the element if it shows anything, and says what it amounts to. `outer` is the state of its parent.
  function visit(element, tag, nth, outer) {
    if ((SKIPPED.has(tag) && tag !== "script") || (tag === "noscript" && !scriptsAreOff())) return NOTHING;
    const frame = outer.frame;
    const formula = readFormula(element, tag, element.getAttribute("class"));
    if (tag === "script" && !formula) return NOTHING;
    const css = frame.view.getComputedStyle(element);
    const display = tag === "script" ? "inline" : css.display;
    if (display === "none" || display === "") return hide(element);
    if (tag === "br") return BREAK;
    const inline = display.startsWith("inline") || display === "contents" || display.startsWith("ruby") || display === "math";
    const isFrame = tag === "iframe" || tag === "frame";
    const keepsEmpty = CELLS.has(tag) || (outer.inCode && !inline) || tag === "hr";
    const children = formula || isFrame ? [] : displayedChildren(element, tag);
    const position = css.position;
    const inFlow = position !== "absolute" && position !== "fixed";
    if (!children.length && !formula && !isFrame && !keepsEmpty && tag !== "img") {
      return inline || !inFlow || css.float !== "none" ? NOTHING : BREAK;
    }

    const attrs = readAttributes(element, frame);
    if (isFurniture(element, tag, attrs, css, outer.inCode)) return NOTHING;
    const background = css.backgroundColor;
    // Measuring is the dearest question, and mere words in a line lie where their parent does.
    const mere = display === "inline" && position === "static" && !outer.hole && background === TRANSPARENT && tag !== "pre"
      && children.length === 1 && typeof children[0] === "string" && css.marginLeft[0] !== "-";
    const boxless = display === "contents" || tag === "script";
    const box = boxless ? outer.box : mere ? cornerOf(outer.box) : boxOf(element, frame);
    let hole = position === "fixed" ? null : position === "absolute" ? outer.positionedHole : outer.hole;
    if (!boxless) {
      if (tag !== "img" && parseFloat(css.opacity) < MIN_OPACITY && !awaitsFadeIn(element, css)) return hide(element);
      if (isMaskedOut(css)) return NOTHING;
      if (!mere && (isOffScreen(css, position, box, frame.width) || isClippedAway(css, position, box))) return NOTHING;
      if (display !== "inline" && tag !== "html" && tag !== "body" && tag !== "img") {
        const skipping = css.contentVisibility;
        if (skipping === "hidden") return hide(element);
        if (skipping === "auto") seen.lazy.push(element);
        else hole = peephole(css, box) ?? hole;
        if (hole === box && isOutside(box, hole)) hide(element);
      }
    }
    const visibility = css.visibility;
    if (visibility !== "visible" && outer.look.visibility === "visible") hide(element);
    const inSight = visibility === "visible" && !(hole && isOutside(box, hole));

    const look = { ...outer.look, display, position, visibility, floated: false, bordered: false };
    if (background !== TRANSPARENT) look.background = background;
    if (!inline) {
      look.floated = css.float !== "none";
      look.bordered = css.borderTopStyle !== "none" || css.borderLeftStyle !== "none";
    }
    const inCode = outer.inCode || tag === "pre" || (!inline && CODE_NAME.test(attrs.class || tag) && MONOSPACE.test(css.fontFamily));
    let legible = inSight;
    if (children.some((child) => typeof child === "string" && (inCode || children.length === 1 || /\S/.test(child)))) {
      readFont(css, look);
      legible &&= !isIllegible(element, css, look, frame.view);
    } else if (children.length > 1 && (inline || look.whiteSpace !== "collapse")) readFont(css, look);

    if (formula) {
      const tex = formula.tex.trim();
      if (!tex || !inSight) return NOTHING;
      add("math", outer.index, { ...look, display: formula.block ? "block" : "inline" }, box, nth, {}, [tex]);
      return CONTENT;
    }
    if (tag === "img") {
      const source = inSight && !(hole && hole !== outer.hole) ? imageSource(element) : null;
      if (!source || source.length > MAX_LINK) return NOTHING;
      attrs.src = frame.resolve(source);
    }
    if (revealed.has(element)) attrs["blocksift-revealed"] = "";

    const kept = [];
    const index = add(tag, outer.index, look, box, nth, attrs, kept);
    const state = {
      index, look, box, frame, hole, inCode, isProse: outer.isProse && !NO_PROSE.has(tag),
      positionedHole: position === "static" ? outer.positionedHole : hole,
    };
    const opens = isFrame && inSight && box.width >= MIN_FRAME_PX && box.height >= MIN_FRAME_PX / 2;
    if (opens) {
      state.frame = enterFrame(element, box);
      if (state.frame) children.push(state.frame.root);
      else if (element.foreignSnapshot?.elements.length) return graft(element.foreignSnapshot, index, box);
    }
    const found = tag === "img" ? CONTENT : visitChildren(children, state, legible, kept);
    if (found === CONTENT && tag === "h1") seen.headline = true;
    if (found === CONTENT || (inCode && found !== NOTHING)) return CONTENT;
    if (keepsEmpty && inSight) {
      // Counted as no content, so that a table of empty cells still vanishes.
      outer.keptEmpty = true;
      return outer.inCode ? CONTENT : NOTHING;
    }
    elements.length = index;
    return opens && inline ? BREAK : inline ? found : inFlow && inSight ? BREAK : NOTHING;
  }

  function visitChildren(children, state, legible, kept) {
    let counts;
    const preserved = state.look.whiteSpace !== "collapse";
    let found = NOTHING;
    let lastInline = null;
    const isBlock = (child) => typeof child === "number" && !styles[elements[child][2]][0].startsWith("inline");
    const pushText = (text) => {
      if (typeof kept[kept.length - 1] === "string") kept[kept.length - 1] += text;
      else kept.push(text);
      lastInline = null;
    };
    for (const child of children) {
      if (typeof child === "string") {
        const blank = !INKED.test(child);
        if (!legible && !blank) continue;
        if (blank && !preserved && kept.length && isBlock(kept[kept.length - 1]) && elements[kept[kept.length - 1]][0] !== "math") continue;
        if (child) pushText(preserved ? child : collapse(child));
        found = Math.max(found, blank ? SPACE : CONTENT);
        if (!blank && state.isProse) noteProse(seen, child);
        continue;
      }
      const tag = child.localName;
      const nth = ((counts ??= new Map()).get(tag) || 0) + 1;
      counts.set(tag, nth);
      const at = elements.length;
      state.keptEmpty = false;
      const result = visit(child, tag, nth, state);
      found = Math.max(found, result);
      if (result === CONTENT || state.keptEmpty) {
        const inline = !isBlock(at);
        if (inline && lastInline && !state.inCode && gapBetween(lastInline, child, state.frame.view) >= WORD_GAP_PX) kept.push(" ");
        kept.push(at);
        lastInline = inline ? child : null;
      } else if (result === SPACE) pushText(" ");
      else if (result === BREAK && (tag === "br" || !(kept.length && isBlock(kept[kept.length - 1])))) {
        kept.push(add("br", state.index, { ...state.look, display: "inline" }, cornerOf(state.box), nth, {}, []));
        lastInline = null;
      }
    }
    return found;
  }

  // Neighbours that only their margins keep apart, such as tags or buttons, are separate words.
  function gapBetween(first, second, view) {
    if (first.localName !== second.localName) return 0;
    const left = view.getComputedStyle(first), right = view.getComputedStyle(second);
    return parseFloat(left.marginRight) + parseFloat(left.paddingRight) + parseFloat(right.marginLeft) + parseFloat(right.paddingLeft);
  }

  const look = {
    visibility: "visible", fontSize: 16, fontWeight: 400, color: "rgb(0, 0, 0)", italic: false, monospace: false, struck: false,
    background: canvasColor(), whiteSpace: "collapse", align: "start",
  };
  const frame = { view: window, width: innerWidth, x: scrollX, y: scrollY, resolve: (link) => link };
  const box = { x: 0, y: 0, width: 0, height: 0 };
  visit(document.documentElement, document.documentElement.localName, 1, { index: -1, look, box, frame, hole: null, positionedHole: null, isProse: true });
  return { elements, styles, hidden, seen };
}

// JSON spells NULs and lone surrogates as escapes, which makes them easy to remove in one place.
const wellFormed = (json) => json.replace(/\\(?:\\|u0000|ud[89a-f]\w\w)/g, (escape) => (escape.length === 2 ? escape : escape === "\\u0000" ? "" : "\ufffd"));

function takeSnapshot(options) {
  const url = options.url ?? location.href;
  if (!document.documentElement) return JSON.stringify({ url, base: url, elements: [], styles: [] });
  if (document.getElementsByTagName("*").length > options.maxElements) return "too_large";
  const base = URL.parse(document.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
  const rules = options.hosts.filter((rule) => document.querySelector(rule.when));
  try {
    openDetails(document);
    for (const rule of rules) if (rule.reveal) document.querySelectorAll(rule.reveal).forEach(reveal);
    let page = walkPage();
    for (let walks = 1; walks < MAX_WALKS && revealHidden(page.hidden, page.seen); walks++) page = walkPage();
    if (page.elements.length > options.maxElements) return "too_large";
    const { scrollWidth: width, scrollHeight: height } = document.scrollingElement ?? document.documentElement;
    return wellFormed(JSON.stringify({ url, base, width, height, elements: page.elements, styles: page.styles, ...readDeclared(rules) }));
  } finally {
    while (undo.length && !options.leaveOpen) undo.pop()();
  }
}
