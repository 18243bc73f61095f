// Describes what scripts might do to a page, or have done, for `--scripts auto`. It has the shape of `results.Survey`.

const MAX_LOADING_LENGTH = 60;
const LOADING = /^\W*(loading|please wait|one moment|正在加载|加载中|載入中|载入中|请稍[候等后])/i;
const DRAWN = "img, svg, video, audio, canvas, iframe, hr, br, wbr, input, source, track, col, colgroup, area, base, meta, link, script, style";
const SCRIPT_ATTRIBUTE = /^(data-|on|hx-|x-|v-|ng-|[:@])/;
// Numbers and tokens differ from page to page in scripts that do the same. A single digit may be a switch.
const VARYING = /\b(?=[a-f]*\d)[\da-f]{8,}\b|\d{2,}/gi;

function digestOf(text) {
  let low = 0x811c9dc5, high = text.length;
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = (Math.imul(high, 31) + low) | 0;
  }
  return `${low} ${high}`;
}

// An element's tag and names, without the numbers that tell it from its like.
const kindOf = (element) => `${element.localName}.${element.getAttribute("class")}#${element.getAttribute("id")}`.replace(/\d+/g, "");

// An empty element that only marks the place of what follows.
const isAnchor = (element) => element.localName === "a" || (element.localName === "span" && element.attributes.length === 1
  && element.id && (!hasOwnText(element.parentNode) || /^h[1-6]$/.test(element.parentNode.localName)));

// Without scripts: the page's scripts, and each kind of element that one could fill, show or act on.
function surveyMarkup(url) {
  const traits = new Set(), path = URL.parse(url ?? location.href).pathname, waiting = [];
  for (const { src, type, text } of document.scripts) {
    if (/ld\+json/i.test(type)) continue;
    traits.add(`script ${src || digestOf((path.length > 1 ? text.replaceAll(path, "") : text).replace(VARYING, ""))}`);
  }
  let canRun = traits.size > 0 || document.querySelector("noscript, iframe, frame, object, embed") !== null;
  for (const element of document.getElementsByTagName("*")) {
    const tag = element.localName, names = element.getAttributeNames().filter((name) => SCRIPT_ATTRIBUTE.test(name));
    for (const name of names) traits.add(`attribute ${tag} ${name}`);
    canRun ||= names.some((name) => name.startsWith("on"));
    if (tag.includes("-") || tag === "template" || tag === "button") traits.add(`control ${kindOf(element)}`);
    if (element.firstElementChild) continue;
    const text = element.textContent, isEmpty = !/\S/.test(text);
    if (!isEmpty) {
      if (text.length < MAX_LOADING_LENGTH && LOADING.test(text) && /(…|\.\.\.|^\S+)\s*$/.test(text) && !element.closest("a, code, pre, h1, h2, h3, h4")) waiting.push(element);
    } else if (!element.matches(`${DRAWN}, svg *, math *`) && (names.length || !isAnchor(element))) {
      const data = names.map((name) => element.getAttribute(name));
      traits.add(`empty ${kindOf(element)} ${digestOf(data.join())}`);
      if ((data.length || element.id) && getComputedStyle(element).display !== "inline") waiting.push(element);
    }
  }
  if (!canRun) return {};
  for (const element of document.querySelectorAll("body [hidden], body [style*=none], body [class*=hid i], noscript")) traits.add(`hidden ${kindOf(element)}`);
  waiting.push(...moreButtons().filter(staysOnPage));
  const runs = waiting.length ? [...proseRuns()] : [];
  return { traits: [...traits].map((trait) => trait.toWellFormed()), isUnfilled: !isFull() || waiting.some((element) => isShown(element.parentElement) && isInContent(element, runs)) };
}

// With scripts: what they asked for.
function surveyRun() {
  const scripts = performance.getEntriesByType("resource").filter(({ initiatorType }) => initiatorType === "script").map(({ name }) => name);
  const frames = [...document.querySelectorAll("iframe[src]")].map(({ src }) => src);
  return { requests: [...Object.keys(ask().asked ?? {}), ...scripts, ...frames].map(digestOf) };
}
