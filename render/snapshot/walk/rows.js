// The snapshot's two tables. Their rows have the shapes of `blocks.snapshot.Element` and `Style`.

// Columns of an element's row.
export const TAG = 0;
export const STYLE = 2;
export const CHILDREN = 9;

export class Rows {
  elements = [];
  styles = [];
  #styleIds = new Map();

  styleId(look) {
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
    let id = this.#styleIds.get(key);
    if (id === undefined) {
      id = this.styles.push(row) - 1;
      this.#styleIds.set(key, id);
    }
    return id;
  }

  // Returns the new element's index.
  add(tag, parent, look, { x, y, width, height }, nth, attrs, children) {
    const { round } = Math;
    const row = [
      tag,
      parent,
      this.styleId(look),
      round(x),
      round(y),
      round(width),
      round(height),
      nth,
      attrs,
      children,
    ];
    return this.elements.push(row) - 1;
  }

  // Whether a child, which is a text or an element's index, is an element that takes lines of its own.
  isBlock(child) {
    return typeof child === "number" && !this.styles[this.elements[child][STYLE]][0].startsWith("inline");
  }

  // Appends the snapshot of a frame below its element, `host`, whose box is `at`.
  graft(inner, host, at) {
    const first = this.elements.length;
    const firstStyle = this.styles.length;
    const resolve = (attrs, name) =>
      attrs[name] ? { [name]: URL.parse(attrs[name], inner.base)?.href ?? attrs[name] } : {};
    for (const row of inner.styles) this.styles.push(row);
    this.elements[host][CHILDREN].push(first);
    for (const [tag, parent, style, x, y, width, height, nth, attrs, children] of inner.elements) {
      this.elements.push([
        tag,
        parent < 0 ? host : first + parent,
        firstStyle + style,
        Math.round(x + at.x),
        Math.round(y + at.y),
        width,
        height,
        nth,
        { ...attrs, ...resolve(attrs, "href"), ...resolve(attrs, "src"), ...resolve(attrs, "blocksift-picture") },
        children.map((child) => (typeof child === "number" ? first + child : child)),
      ]);
    }
  }
}
