// Takes out a next article that loaded below the page's own, with the address and metadata that it brought.

import { words } from "../dom.js";
import { AROUND_CONTENT } from "../selectors.js";
import { isShown } from "./prose.js";

const METADATA = 'title, meta, link[rel=canonical], link[rel=next], script[type="application/ld+json"]';

const nameOfKind = (element) => `${element.localName} ${element.classList[0] ?? ""}`;

// The child of the two nodes' common ancestor that holds the first.
function branchOf(node, other) {
  while (!node.parentNode.contains(other)) node = node.parentNode;
  return node;
}

// The page's identity at the moment when it first showed real text.
export class Article {
  #url = location.href;
  #title = document.title;
  #metadata = new Map(
    [...document.querySelectorAll(METADATA)]
      .filter((element) => !element.closest("svg"))
      .map((element) => [element, element.cloneNode(true)]),
  );
  #headings = new Set(document.querySelectorAll("h1, h2"));
  #headline = [...this.#headings].filter(
    (heading) => heading.localName === "h1" && !heading.closest(AROUND_CONTENT) && isShown(heading),
  );

  // The nodes of any articles that have followed this one. A page with several headlines is a list, and has none.
  sequels(added) {
    const [headline, second] = this.#headline;
    if (!headline?.isConnected || second) return [];
    const moved = document.title !== this.#title || location.pathname !== new URL(this.#url).pathname;
    const found = [];
    for (const heading of document.querySelectorAll("h1, h2")) {
      if (this.#headings.has(heading) || words(heading) === words(headline) || heading.closest(AROUND_CONTENT))
        continue;
      if (!(headline.compareDocumentPosition(heading) & Node.DOCUMENT_POSITION_FOLLOWING) || headline.contains(heading))
        continue;
      const own = branchOf(headline, heading);
      const branch = branchOf(heading, headline);
      let root = null;
      for (let at = heading; at !== branch.parentElement; at = at.parentElement) if (added.has(at)) root = at;
      if (!root || (root !== heading && root.querySelector("h1, h2") !== heading)) continue;
      const isOwnArticle =
        Boolean(headline.closest("article") && heading.closest("article")) &&
        !headline.closest("article").contains(heading);
      const isTwin = own !== headline && own.localName !== "section" && nameOfKind(own) === nameOfKind(root);
      if (heading.localName === "h1" ? !(moved || isOwnArticle || isTwin) : !(moved && (isOwnArticle || isTwin)))
        continue;
      for (let node = root; node; node = node.nextSibling) if (added.has(node)) found.push(node);
    }
    return found;
  }

  removeSequels(added) {
    const sequels = this.sequels(added);
    for (const node of sequels) node.remove();
    if (!sequels.length) return;
    const original = this.#metadata;
    for (const element of document.querySelectorAll(METADATA)) {
      if (original.has(element)) element.replaceWith(original.get(element));
      else if (!element.closest("svg")) element.remove();
    }
    for (const copy of original.values()) if (!copy.isConnected) document.head?.append(copy);
    if (location.href !== this.#url) history.replaceState(history.state, "", this.#url);
  }
}
