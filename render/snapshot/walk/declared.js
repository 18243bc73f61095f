// What the page says about itself, outside the text that it shows.

import { AROUND_CONTENT } from "../selectors.js";
import { CHILDREN } from "./rows.js";

const FILLING_SHARE = 0.7;
const MIN_POST_CHARACTERS = 200;
const MAX_DECLARED = 300;
const MAX_JSON_LD = 200000;
const FIELDS =
  "input:not([type=hidden i], [type=submit i], [type=button i], [type=checkbox i], [type=radio i]), select, textarea";
const AROUND_FORMS = `${AROUND_CONTENT}, header, [role=banner], [role=search]`;
const UNREADABLE_SHEET_RULES = 100;

function countRules(sheet) {
  try {
    const rules = sheet.cssRules;
    return rules.length + (rules[0]?.styleSheet ? countRules(rules[0].styleSheet) : 0);
  } catch {
    // A sheet from another origin applies, but cannot be read.
    return UNREADABLE_SHEET_RULES;
  }
}

function readVariables(rules) {
  const variables = {};
  if (!rules.length) return variables;
  const scripts = [...document.querySelectorAll("script:not([src])")].map((script) => script.textContent);
  for (const [name, pattern] of rules.flatMap((rule) => Object.entries(rule.variables))) {
    const expression = new RegExp(pattern, "g");
    variables[name] = scripts.flatMap((script) => [...script.matchAll(expression)].map((match) => match[1] ?? ""));
  }
  return variables;
}

const findAll = (root, selector) => [...root.querySelectorAll(selector)].slice(0, MAX_DECLARED);

function describeDocument(root) {
  const keyOf = (meta) =>
    ["property", "name", "itemprop", "http-equiv"].map((name) => meta.getAttribute(name)).filter(Boolean);
  const contentOf = (meta) => meta.getAttribute("content") ?? meta.getAttribute("href");
  return {
    title: root.title,
    language: root.documentElement.getAttribute("lang") || root.documentElement.getAttribute("xml:lang") || "",
    meta: findAll(root, "meta[content], link[itemprop=availability][href]").flatMap((meta) =>
      keyOf(meta).map((key) => [key.toLowerCase(), contentOf(meta).slice(0, 2000)]),
    ),
    json_ld: findAll(root, 'script[type^="application/ld+json"]')
      .map((script) => script.textContent)
      .filter((text) => text.length < MAX_JSON_LD),
  };
}

// Some blogs show each post in a frame that fills an otherwise empty page. The frame then says what the page is.
function describeFillingFrame() {
  const frame = findAll(document, "iframe, frame").find(
    (each) => each.offsetWidth * each.offsetHeight >= FILLING_SHARE * innerWidth * innerHeight,
  );
  if (!frame || document.body.innerText.length >= MIN_POST_CHARACTERS) return null;
  const { contentDocument: inner, foreignSnapshot: foreign } = frame;
  const text =
    inner?.body?.innerText ?? foreign?.elements.flatMap((row) => row[CHILDREN].filter((c) => c.length)).join("");
  return text?.length >= MIN_POST_CHARACTERS ? (foreign ?? describeDocument(inner)) : null;
}

export function readDeclared(rules) {
  const all = (selector) => findAll(document, selector);
  const own = describeDocument(document);
  const framed = describeFillingFrame();
  return {
    title: framed?.title || own.title,
    language: framed?.language || own.language,
    meta: framed?.title ? [...framed.meta, ...own.meta.filter(([name]) => !name.endsWith("title"))] : own.meta,
    json_ld: [...(framed?.json_ld ?? []), ...own.json_ld],
    css_rules: [...document.styleSheets].reduce((sum, sheet) => sum + countRules(sheet), 0),
    links: all("link[rel][href]:not([rel*=style], [rel*=icon], [rel*=pre][rel]:not([rel=prev]))").map((link) => [
      link.getAttribute("rel").toLowerCase(),
      link.getAttribute("href").slice(0, 2000),
    ]),
    widgets: [
      ...(document.querySelector("input[type=password]") ? ["password"] : []),
      ...all("iframe[src], script[src]").map((widget) => widget.getAttribute("src").split("?")[0].slice(0, 200)),
    ],
    form_fields: all(FIELDS)
      .filter((field) => !field.closest(AROUND_FORMS) && field.checkVisibility())
      .reduce((sum, field) => sum + (field.localName === "textarea" ? 2 : 1), 0),
    variables: readVariables(rules),
  };
}
