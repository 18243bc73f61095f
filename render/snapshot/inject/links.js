// Lists a page's links, hidden ones included. Each has the shape of `blocks.links.link.Link`.

import { baseOf } from "../dom.js";

const MAX_LINK_TEXT = 200;
const LINKS = "a[href], area[href], link[rel~=sitemap i][href]";
const ACTS =
  "[data-method]:not([data-method=get i]), [data-turbo-method]:not([data-turbo-method=get i]), [data-confirm], [data-turbo-confirm], [hx-delete], [hx-post], [onclick*='confirm(']";
const CONTROL =
  "[rel~=nofollow i], [role=button i], [onclick], [data-remote], [data-post], [data-ajax-method], [hx-put], [hx-patch], [class*=danger i], [class*=destructive i]";
const HEADING_ROUTE = /\?id=([^&]*[^&\d][^&]*)$/;

// With hash routes the fragment is taken, so some manuals link to a heading as `#/guide?id=heading`.
function namesHeading(href) {
  const id = href.includes("#/") && HEADING_ROUTE.exec(href)?.[1];
  return !!id && /^h[1-6]$/.test(document.getElementById(new URLSearchParams(`id=${id}`).get("id"))?.localName);
}

// `url` stands in for the location of a saved page.
export function readLinks(trees, url) {
  const savedBase = url && baseOf(url);
  const anchors = trees.flatMap((tree) => [...tree.querySelectorAll(LINKS)]);
  const hasHeadingRoutes = anchors.some((anchor) => namesHeading(anchor.getAttribute("href")));
  const links = new Map();
  for (const anchor of anchors) {
    const address = URL.parse(anchor.getAttribute("href"), savedBase ?? anchor.baseURI);
    if (!/^(https?|file):/.test(address?.protocol)) continue;
    address.username = address.password = "";
    if (!/^#[/!]/.test(address.hash)) address.hash = "";
    else if (hasHeadingRoutes) address.hash = address.hash.replace(/\?id=[^&]*$/, "");
    const label =
      anchor.textContent.trim() ||
      anchor.ariaLabel ||
      anchor.getAttribute("title") ||
      anchor.querySelector("img")?.alt ||
      "";
    const text = label
      .slice(0, 10 * MAX_LINK_TEXT)
      .replace(/[\s\0]+/g, " ")
      .slice(0, MAX_LINK_TEXT)
      .toWellFormed();
    const link = [address.href, text, anchor.matches(ACTS), anchor.hasAttribute("download"), anchor.matches(CONTROL)];
    if (anchor.localName === "link") link.push(true);
    links.set(link.join(" "), link);
  }
  return JSON.stringify([...links.values()]);
}
