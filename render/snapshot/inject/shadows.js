// Tells whether a page has a closed shadow root. The hooks open those that scripts make, but not those in its HTML.

const PLAIN_HOST = /^(div|span|p|section|article|main|blockquote)$/;
const MAX_PROBES = 50;

// A child that no slot takes has no style.
function isClosedHost(element) {
  const probe = Object.assign(document.createElement("template"), { slot: "blocksift" });
  const isLeftOut = getComputedStyle(element.appendChild(probe)).display === "";
  probe.remove();
  return isLeftOut;
}

// It tries one of each kind of custom element, and of the plain ones that take up room with nothing in them.
export function hasClosedRoots() {
  const suspects = new Map();
  for (const element of document.body?.querySelectorAll("*") ?? []) {
    const tag = element.localName;
    const isBlank = () =>
      !element.firstElementChild && !element.textContent.trim() && element.getClientRects()[0]?.height;
    if ((tag.includes("-") || (PLAIN_HOST.test(tag) && isBlank())) && !element.shadowRoot && element.checkVisibility())
      suspects.set(`${tag} ${tag.includes("-") ? "" : `${element.id} ${element.className}`}`, element);
  }
  return [...suspects.values()].slice(0, MAX_PROBES).some(isClosedHost);
}
