// One pass over the displayed tree. Each element gets a state: see `newState`.

const NOTHING = 0,
  SPACE = 1,
  BREAK = 2,
  CONTENT = 3;
const MIN_FRAME_PX = 100;
// Only a script nests deeper than this. What lies below is read as plain lines, since the stack would not hold it.
const MAX_DEPTH = 520;
const SENTENCE_CHARACTERS = 40;
const MAX_SHIFTED_CHARACTERS = 12;
const INKED = /[^ \t\n\r\f]/;
const CODE_NAME = /code|highlight|hljs|syntax|cm-content|view-lines/i;
const NO_PROSE = new Set(["a", "h1", "nav", "footer", "button"]);
const CELL_ROLE = /^((grid)?cell|(column|row)header)$/;
const CELLS = new Set(["td", "th", "tr"]);

const isInline = (display) =>
  display.startsWith("inline") || display === "contents" || display.startsWith("ruby") || display === "math";

// `obscured` holds the elements whose text an earlier pass found to be covered or cast away.
function walkPage(obscured) {
  const elements = [],
    styles = [],
    styleIds = new Map(),
    hidden = new Set(),
    plainNames = new Map();
  const seen = { prose: 0, paragraphs: 0, headline: false, sentence: false, lazy: [] };
  const texts = new Set(),
    covers = [],
    adrift = [],
    page = { lowest: 0 };
  let order = 0;
  // The last character of the current line, and the sides of the inline elements that were crossed since.
  let lastCharacter = " ",
    edges = [];

  function styleId(look) {
    const row = [
      look.display,
      look.position,
      look.visibility,
      look.fontSize,
      look.fontWeight,
      look.color,
      look.background,
      look.italic,
      look.monospace,
      look.whiteSpace,
      look.align,
      look.floated,
      look.bordered,
      look.struck,
      look.folded,
    ];
    const key = row.join();
    let id = styleIds.get(key);
    if (id === undefined) styleIds.set(key, (id = styles.push(row) - 1));
    return id;
  }

  function add(tag, parent, look, box, nth, attrs, children) {
    const round = Math.round;
    return (
      elements.push([
        tag,
        parent,
        styleId(look),
        round(box.x),
        round(box.y),
        round(box.width),
        round(box.height),
        nth,
        attrs,
        children,
      ]) - 1
    );
  }

  // Adds an element that stands for something other than its own text and box.
  function addMark(tag, nth, outer, attrs, children = []) {
    if (!attrs || outer.place === UNSEEN) return NOTHING;
    add(
      tag,
      outer.index,
      { ...outer.look, display: "inline", position: "static", floated: false, bordered: false },
      cornerOf(outer.box),
      nth,
      attrs,
      children,
    );
    return CONTENT;
  }

  // A frame of another origin is walked from inside beforehand, by `render.visit.page_reader`.
  function graft(inner, host, at) {
    const first = elements.length,
      firstStyle = styles.length;
    const resolve = (attrs, name) => (attrs[name] ? { [name]: URL.parse(attrs[name], inner.base)?.href ?? attrs[name] } : {});
    for (const row of inner.styles) styles.push(row);
    elements[host][9].push(first);
    for (const [tag, parent, style, x, y, width, height, nth, attrs, children] of inner.elements) {
      elements.push([
        tag,
        parent < 0 ? host : first + parent,
        firstStyle + style,
        Math.round(x + at.x),
        Math.round(y + at.y),
        width,
        height,
        nth,
        { ...attrs, ...resolve(attrs, "href"), ...resolve(attrs, "src") },
        children.map((child) => (typeof child === "number" ? first + child : child)),
      ]);
      for (const child of children) if (tag !== "a" && child.length > 20) seen.prose += child.length;
    }
    return CONTENT;
  }

  function hide(element) {
    if (element.firstChild) hidden.add(element);
    return NOTHING;
  }

  function measure(state) {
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
      if (clip && state.place === UNSEEN) hide(clip.element);
      if (state.place === FOLDED) look.folded = true;
    }
    if (look.position !== "static" && css.zIndex < 0) state.isSunk = true;
    if (state.isAdrift) adrift.push((state.drift = Object.assign(state, { lowest: 0 })));
    if (state.place === SHOWN) state.drift.lowest = Math.max(state.drift.lowest, bottom(state.box));
  }

  function noteCover(state) {
    if (state.place === SHOWN && !state.look.folded && state.opacity >= OPAQUE && state.look.visibility === "visible")
      covers.push(state);
  }

  // A field that cannot be edited is text to copy, such as a command or an address. Embed code is not.
  function visitInput(input, nth, outer) {
    const isText = input.readOnly && /^(text|url)$/.test(input.type) && /^\s*[^\s<]/.test(input.value) && isInSight(input);
    return isText
      ? addMark("code", nth, outer, {}, [` ${input.value.slice(0, MAX_LINK)} `])
      : addMark("input", nth, outer, readCheckbox(input));
  }

  // An element with no children shows at most an icon, words that a stylesheet draws, or a patch of colour.
  function visitEmpty(state, nth) {
    const { element, tag, css, look, outer } = state;
    const inline = isInline(look.display),
      inFlow = !isOutOfFlow(look.position);
    if (
      !inline &&
      (!inFlow || look.position === "relative" || outer.look.display === "grid") &&
      paintsOpaquely(css) &&
      readPaint(state, TRANSPARENT)
    ) {
      [look.visibility, state.attrs] = [css.visibility, { class: element.getAttribute("class") }];
      measure(state);
      noteCover(state);
    }
    if (state.isProse && !state.inCode && inFlow && look.visibility === "visible") {
      const icon = readIcon(element, tag);
      if (icon && css.visibility === "visible") return addMark(tag, nth, outer, icon);
      const drawn =
        !icon &&
        element.hasAttributes() &&
        tag !== "svg" &&
        readPseudoElements({ ...state, attrs: readAttributes(element, state.frame) }, plainNames);
      const words = drawn ? `${drawn.before?.words ?? ""}${drawn.after?.words ?? ""}` : "";
      if (words && css.opacity >= MIN_OPACITY && !GUTTER.test(nameOf(element)))
        return addMark(tag, nth, outer, {}, [` ${words} `]);
    }
    return inline || !inFlow || tag === "svg" || css.float !== "none" ? NOTHING : BREAK;
  }

  // Appends the element if it shows anything, and says what it amounts to.
  function visit(element, tag, nth, outer) {
    if ((SKIPPED.has(tag) && tag !== "script") || (tag === "noscript" && !scriptsAreOff()) || movedLabels.has(element))
      return NOTHING;
    if (tag === "input") return outer.isProse ? visitInput(element, nth, outer) : NOTHING;
    const formula = readFormula(element, tag, element.getAttribute("class"));
    if (!formula && (tag === "script" || (tag === "svg" && !outer.isProse))) return NOTHING;
    const css = (outer.innerFrame ?? outer.frame).view.getComputedStyle(element);
    // A player's own controls may stand in for an <audio> that has none.
    const display = tag === "script" || (tag === "audio" && !element.autoplay) ? "inline" : css.display;
    if (display === "none" || display === "") return hide(element);
    if (tag === "br") return BREAK;
    const inline = isInline(display),
      position = css.position;
    const isWhole = Boolean(formula) || tag === "img" || tag === "frame" || EMBED_TAGS.has(tag);
    const keepsEmpty =
      CELLS.has(tag) || (!inline && CELL_ROLE.test(element.getAttribute("role"))) || (outer.inCode && !inline) || tag === "hr";
    const isTooDeep = outer.depth >= MAX_DEPTH;
    const children = isWhole || tag === "svg" ? [] : isTooDeep ? [element.innerText ?? ""] : displayedChildren(element, tag);
    const state = newState(element, tag, css, display, position, ++order, outer),
      { look } = state;
    if (!children.length && !isWhole && !keepsEmpty) return visitEmpty(state, nth);

    const attrs = (state.attrs = readAttributes(element, state.frame));
    if (isFurniture(element, tag, attrs, css, outer.inCode)) return NOTHING;
    if (revealed.has(element)) [attrs["blocksift-revealed"], state.isFold] = ["", true];
    if (folded.has(element) || (outer.isOpened && tag !== "summary")) look.folded = true;
    const background = css.backgroundColor;
    if (!readPaint(state, background)) return hide(element);
    const isLeaf = children.length === 1 && typeof children[0] === "string";
    // Measuring is the dearest question, and mere words in a line lie where their parent does.
    const mere =
      display === "inline" &&
      position === "static" &&
      background === TRANSPARENT &&
      tag !== "pre" &&
      isLeaf &&
      !(Math.abs(parseFloat(css.marginLeft)) > PUSH_PX);
    if (mere) state.box = cornerOf(outer.box);
    else if (display !== "contents" && tag !== "script") measure(state);
    if (display !== "contents" && tag !== "script" && !state.isFold && isClippedAway(css, position, state.box)) {
      return isLeaf && state.isProse ? addMark(tag, nth, outer, readSpokenLabel(element)) : NOTHING;
    }
    if (display !== "inline" && tag !== "html" && tag !== "body" && !isWhole) {
      const skipping = css.contentVisibility;
      if (skipping === "hidden") return hide(element);
      if (skipping === "auto") {
        seen.lazy.push(element);
        state.isFold = true;
      }
    }
    look.visibility = css.visibility;
    if (look.visibility !== "visible" && outer.look.visibility === "visible") hide(element);
    if (state.isAdrift && obscured.has(element)) return NOTHING;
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
    if (isLeaf && !state.inCode && isLigature(children[0], tag, attrs, look.family)) {
      return inSight && state.isProse ? addMark(tag, nth, outer, readIcon(element, tag, children[0])) : NOTHING;
    }
    const holder = mere ? state.line : state;
    state.isLegible = inSight && !(length && (obscured.has(holder.element) || isIllegible(state, length)));
    if (length && state.isLegible && !look.folded && holder.css) texts.add(holder);
    if (state.isSolid && (display !== "inline" || position !== "static")) noteCover(state);

    if (isWhole) return inSight ? addWhole(state, nth, formula) : NOTHING;
    if (openedDetails.has(element)) {
      const summary = children.find((child) => child.localName === "summary");
      if (summary && !isInSight(summary)) return NOTHING;
      state.isOpened = true;
    }
    if (HEADING.test(tag) && !attrs.id) attrs["blocksift-anchor"] = anchorOf(element);
    const mayDraw =
      length || CELLS.has(tag) || position === "relative" || (attrs.class && element.firstElementChild?.localName === "p");
    if (mayDraw && inSight && state.isProse && !state.inCode) addDrawn(state, children, plainNames).forEach(noteCover);
    return addContainer(state, nth, children, keepsEmpty, inSight);
  }

  // A formula, an image, a player or a frame.
  function addWhole(state, nth, formula) {
    const { element, tag, look, box, attrs, outer } = state;
    if (formula) {
      const tex = formula.tex.trim();
      if (tex) add("math", outer.index, { ...look, display: formula.block ? "block" : "inline" }, box, nth, {}, [tex]);
      lastCharacter = " ";
      return tex ? CONTENT : NOTHING;
    }
    const source = tag === "img" ? imageSource(element) : null;
    const shown =
      tag === "img" ? source?.length <= MAX_LINK && { src: state.frame.resolve(source) } : tag !== "frame" && readEmbed(state);
    if (shown) {
      if (source && isOutOfFlow(look.position) && isPhotograph(source) && state.css.opacity === "1") noteCover(state);
      add(tag, outer.index, look, box, nth, Object.assign(attrs, shown), []);
      return CONTENT;
    }
    if (!tag.endsWith("frame") || box.width < MIN_FRAME_PX || box.height < MIN_FRAME_PX / 2) return NOTHING;
    state.innerFrame = enterFrame(element, box);
    if (!state.innerFrame && element.foreignSnapshot?.elements.length)
      return graft(element.foreignSnapshot, add(tag, outer.index, look, box, nth, attrs, []), box);
    return Math.max(
      BREAK,
      state.innerFrame ? addContainer(state, nth, [state.innerFrame.view.document.documentElement], false, true) : NOTHING,
    );
  }

  function addContainer(state, nth, children, keepsEmpty, inSight) {
    const { tag, look, attrs, outer } = state,
      inline = isInline(look.display);
    const kept = [];
    state.index = add(tag, outer.index, look, state.box, nth, attrs, kept);
    if (inline) edges.push([state, "Left"]);
    else lastCharacter = " ";
    let found = visitChildren(children, state, kept);
    if (inline) edges.push([state, "Right"]);
    else [lastCharacter, outer.line.isSeen] = [" ", false];
    state.lastOrder = order;
    if (state.length >= SENTENCE_CHARACTERS && !outer.inCode && isEffaced(state))
      [found, state.length, kept.length] = [NOTHING, 0, 0];
    outer.length += state.length;
    if (found === CONTENT && tag === "h1") seen.headline = true;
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
    if (found === CONTENT || (state.inCode && found !== NOTHING)) return CONTENT;
    if (keepsEmpty && inSight) {
      // Counted as no content, so that a table of empty cells still vanishes.
      outer.keptEmpty = true;
      elements.length = kept.length ? elements.length : state.index + 1;
      return outer.inCode ? CONTENT : NOTHING;
    }
    elements.length = state.index;
    return inline ? found : !isOutOfFlow(look.position) && inSight ? BREAK : NOTHING;
  }

  // Whether a piece of text is where a reader can get at it. Only the first piece of a line is measured, and seldom that.
  function isTextInSight(state, text) {
    const { line } = state;
    if (line.isSeen || !line.css) return true;
    line.holdsText = true;
    if ((line.mayHideLines ??= mayHideLines(line)) && !(state.inCode && line.length)) {
      const { place, clip } = placeOfLine(state, text, line);
      if (clip && place === UNSEEN) hide(clip.element);
      if (place === UNSEEN) return false;
      if (place === FOLDED && !state.length) elements[state.index][2] = styleId(Object.assign(state.look, { folded: true }));
    }
    for (let at = state; at.css && !at.showsText; at = at.outer) at.showsText = true;
    return (line.isSeen = true);
  }

  function visitChildren(children, state, kept) {
    let counts;
    const preserved = state.look.whiteSpace !== "collapse";
    let found = NOTHING;
    const endsInBlock = () => typeof kept.at(-1) === "number" && !styles[elements[kept.at(-1)][2]][0].startsWith("inline");
    const pushText = (text) => {
      if (edges.length) {
        if (!state.inCode && areApart(lastCharacter, text[0], edges)) text = ` ${text}`;
        edges = [];
      }
      if (typeof kept.at(-1) === "string") kept[kept.length - 1] += text;
      else kept.push(text);
      lastCharacter = text.at(-1);
    };
    const pushBreak = (nth) => {
      kept.push(add("br", state.index, { ...state.look, display: "inline" }, cornerOf(state.box), nth, {}, []));
      [lastCharacter, state.line.isSeen] = [" ", false];
    };
    for (const child of children) {
      if (typeof child === "string") {
        const blank = !INKED.test(child);
        if (!blank && !(state.isLegible && isTextInSight(state, child))) continue;
        if (blank && !preserved && endsInBlock() && elements[kept.at(-1)][0] !== "math") continue;
        const text = !blank && ICON_FONT.test(state.look.family) ? child.replace(PRIVATE_USE, "") : child;
        if (text) pushText(preserved ? text : collapse(text));
        found = Math.max(found, blank || !text ? SPACE : CONTENT);
        if (!blank) state.length += text.length;
        if (!blank && state.isProse) noteProse(seen, child);
      } else if (Object.hasOwn(child, "isLine")) {
        if (!state.isLegible || (child.isAfter && !state.length && children.length > 1)) continue;
        if (child.isLine && child.isAfter) pushBreak(1);
        pushText(child.words);
        if (child.isLine && !child.isAfter) pushBreak(1);
        found = CONTENT;
      } else {
        const tag = child.localName;
        const nth = ((counts ??= new Map()).get(tag) || 0) + 1;
        counts.set(tag, nth);
        if (tabLabels.has(child)) found = addTabLabel(child, state, kept);
        const at = elements.length;
        state.keptEmpty = false;
        const result = visit(child, tag, nth, state);
        found = Math.max(found, result);
        if (result === CONTENT || state.keptEmpty) kept.push(at);
        else if (result === SPACE) pushText(" ");
        else if (result === BREAK && (tag === "br" || !endsInBlock())) pushBreak(nth);
      }
    }
    return found;
  }

  function addTabLabel(panel, state, kept) {
    const { text, tab } = tabLabels.get(panel),
      look = { ...state.look, display: "block", position: "static", floated: false, bordered: false };
    readFont(styleOf(tab), look);
    const box = { ...boxOf(panel, state.frame), height: tab.offsetHeight };
    kept.push(
      add("label", state.index, { ...look, color: state.look.color, monospace: false }, box, 1, { "blocksift-label": "" }, [
        text,
      ]),
    );
    return CONTENT;
  }

  const background = canvasColor(),
    frame = describeFrame(window, scrollX, scrollY, (link) => link);
  const look = {
    display: "block",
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
  const root = {
    index: -1,
    depth: 0,
    attrs: {},
    look,
    frame,
    box: cornerOf(frame.page),
    bounds: frame.page,
    place: SHOWN,
    line: {},
    drift: page,
    length: 0,
    paper: parseColor(background),
    opacity: 1,
    filter: "",
    isProse: true,
  };
  visit(document.documentElement, document.documentElement.localName, 1, root);
  const findObscured = () => [...coveredText(texts, covers, root.length), ...castAway(adrift, page.lowest)];
  return { elements, styles, hidden: [...hidden], seen, findObscured };
}
