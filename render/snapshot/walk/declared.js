// What the page says about itself, outside the text that it shows.

const MAX_DECLARED = 300;
const MAX_JSON_LD = 200000;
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

export function readDeclared(rules) {
  const all = (selector) => [...document.querySelectorAll(selector)].slice(0, MAX_DECLARED);
  const keyOf = (meta) =>
    ["property", "name", "itemprop", "http-equiv"].map((name) => meta.getAttribute(name)).filter(Boolean);
  return {
    title: document.title,
    language: document.documentElement.getAttribute("lang") || document.documentElement.getAttribute("xml:lang") || "",
    css_rules: [...document.styleSheets].reduce((sum, sheet) => sum + countRules(sheet), 0),
    meta: all("meta[content]").flatMap((meta) =>
      keyOf(meta).map((key) => [key.toLowerCase(), meta.getAttribute("content").slice(0, 2000)]),
    ),
    links: all("link[rel][href]:not([rel*=style], [rel*=icon], [rel*=pre][rel]:not([rel=prev]))").map((link) => [
      link.getAttribute("rel").toLowerCase(),
      link.getAttribute("href").slice(0, 2000),
    ]),
    json_ld: all('script[type="application/ld+json"]')
      .map((script) => script.textContent)
      .filter((text) => text.length < MAX_JSON_LD),
    widgets: [
      ...(document.querySelector("input[type=password]") ? ["password"] : []),
      ...all("iframe[src], script[src]").map((widget) => widget.getAttribute("src").split("?")[0].slice(0, 200)),
    ],
    variables: readVariables(rules),
  };
}
