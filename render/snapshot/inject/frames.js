// Gives back their room to the frames that `render/visit/markup.py` took out of a saved page. A real frame costs a tenth of
// a whole page, even an empty one. An element of the same name in another namespace opens none, and still gets the
// page's rules for frames.

const MATHML = "http://www.w3.org/1998/Math/MathML"; // of the other namespaces, the one that allows a style attribute
const AS_A_FRAME = `:where([blocksift-frame]) {
  display: inline-block; contain: strict; contain-intrinsic-size: 300px 150px; border: 2px inset;
  width: var(--blocksift-width); height: var(--blocksift-height);
  &:where([frameborder="0"], [frameborder=no i]) { border-width: 0; }
  &:where([align=left i]) { float: left; }
  &:where([align=right i]) { float: right; }
  &:where([hidden]) { display: none; }
}`;

export function standInForFrames() {
  const places = document.querySelectorAll("noembed[blocksift-frame]");
  if (places.length && !document.adoptedStyleSheets.length) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(AS_A_FRAME);
    document.adoptedStyleSheets = [sheet];
  }
  for (const place of places) {
    const frame = document.createElementNS(MATHML, "iframe");
    for (const attribute of place.attributes) frame.setAttributeNode(/** @type {Attr} */ (attribute.cloneNode()));
    for (const side of ["width", "height"]) {
      const [, size, percent] = /^\s*(\d+(?:\.\d+)?)(%?)/.exec(place.getAttribute(side)) ?? [];
      if (size) frame.style.setProperty(`--blocksift-${side}`, size + (percent || "px"));
    }
    place.replaceWith(frame);
  }
}
