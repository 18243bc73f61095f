// The panel that explains one spot: a node, or a block of several.

import { copyCommand } from "./copy.js";
import { counted, make } from "./dom.js";

const EXCERPT_CHARACTERS = 140;
const MAX_LISTED_NODES = 30;
const THRESHOLD = 0.5;
export const HEADINGS = { kept: "Kept", dropped: "Dropped", impurity: "Impurity" };

const decimal = (number) => number.toLocaleString("en", { maximumFractionDigits: number < 100 ? 2 : 0 });
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replaceAll("`", "")}.`;

export function nodeVerdict(view, id) {
  const [score, role, kept, reason, seenOn, evidence] = view.nodes[id];
  const state = kept ? "kept" : seenOn === null ? "dropped" : "impurity";
  return { score, role, reason, seenOn, evidence, state };
}

export function excerpt(nodes) {
  const text = nodes
    .slice(0, EXCERPT_CHARACTERS)
    .map(([, text]) => text)
    .join(" · ");
  return text.length > EXCERPT_CHARACTERS ? `${text.slice(0, EXCERPT_CHARACTERS).toWellFormed()}…` : text;
}

// A score just above the threshold must not be rounded down to it.
const scored = (score) => score.toFixed(score > THRESHOLD && score < THRESHOLD + 0.005 ? 3 : 2);
// A selector or an impurity outranks a score, which then explains nothing.
const byScore = ({ state, score, reason }) =>
  !/--keep|--drop|impurit|^the page is/.test(reason) && (state === "kept") === score > THRESHOLD;

function why({ state, reason, seenOn, evidence, score }) {
  if (state === "impurity") {
    return `seen on ${counted(seenOn, "page")} of the site${evidence ? `. What counted: ${evidence}` : ""}`;
  }
  if (!byScore({ state, score, reason }) || /^the headline|^in a dialog/.test(reason)) return reason;
  return `${reason}. Its score is ${scored(score)}, and content is above ${THRESHOLD}`;
}

// Nodes are kept or dropped one by one, so a block has only their tally.
function tally(nodes) {
  const kept = nodes.filter(({ state }) => state === "kept").length;
  return `${kept.toLocaleString("en")} of ${counted(nodes.length, "node")} kept`;
}

function verdictOf(spot) {
  if (!spot.nodes) return [make("h2", spot.state, HEADINGS[spot.state]), make("p", "reason", sentence(why(spot)))];
  const reason = spot.state === "impurity" ? why(spot) : spot.reason;
  const most = spot.nodes.every((node) => node.reason === spot.reason)
    ? reason
    : `for the greater part of its text: ${reason}`;
  const heading = spot.odd.length ? `Mostly ${HEADINGS[spot.state].toLowerCase()}` : HEADINGS[spot.state];
  return [make("h2", spot.state, heading), make("p", "reason", `${tally(spot.nodes)}. ${sentence(most)}`)];
}

function byMethod(spot, data) {
  return Object.entries(data.methods).map(([name, view]) => {
    if (spot.nodes) return [`By ${name}`, tally(spot.nodes.map(({ start }) => nodeVerdict(view, start)))];
    const verdict = nodeVerdict(view, spot.start);
    return [
      `Score by ${name}`,
      byScore(verdict) ? `${verdict.state} · ${scored(verdict.score)}` : `${scored(verdict.score)}, overruled`,
      verdict.state,
    ];
  });
}

function facts(rows) {
  return make(
    "dl",
    "",
    ...rows.flatMap(([name, value, className]) => [make("dt", "", name), make("dd", className, value)]),
  );
}

function copyable(flag, command, label = flag) {
  const button = make("button", "", "Copy");
  const code = make("code", "flag", label);
  button.title = `${command} ${flag}`.trim();
  button.onclick = () => copyCommand(button, code, button.title);
  button.ariaLabel = "Copy the whole command";
  return make("div", "remedy", code, button);
}

const remark = (text) => make("p", "faint", text);

// The flag for the spot: as a rule of its site, if the page is from a crawl, and as a choice for every page.
function selectorCommands(flag, spot, data, command) {
  const { selector, others } = data.selectors[`${spot.start}-${spot.stop}`];
  const whole = `${flag} ${selector}`;
  const commands = data.rule_command
    ? [
        copyable(whole, data.rule_command, `rules add … ${whole}`),
        remark("That is for this site. For every site:"),
        copyable(whole, command),
      ]
    : [copyable(whole, command)];
  return others ? [...commands, remark(`This also ${flag.slice(2)}s ${counted(others, "other node")}.`)] : commands;
}

// Takes back the user's own selectors that match the node. Whatever else they drop is then judged like the rest.
function undoingCommands({ start }, view) {
  return view.undoings
    .filter(({ nodes }) => nodes.includes(start))
    .flatMap(({ selectors, for_site, command, nodes }) => {
      const flags = selectors.map((selector) => `--drop ${selector}`).join(" ");
      const others = nodes.length > 1 ? `, and matches ${counted(nodes.length - 1, "other node")} here` : "";
      return [
        copyable("", command, for_site ? `rules remove … ${flags}` : `without ${flags}`),
        remark(`That is ${for_site ? "in this site’s rule" : "a choice for every page"}${others}.`),
      ];
    });
}

function remedy(spot, data, view) {
  if (data.rejected) return [];
  const { command } = view;
  const kept = spot.state === "kept";
  if (!kept && !spot.nodes && spot.start in view.html)
    return [make("p", "", "It is in the document all the same, as a part of a post, an item or a figure.")];
  const flag = kept ? "--drop" : "--keep";
  const heading = make("h3", "", kept ? "To leave it out" : "To get it back");
  if (!kept && spot.reason.includes("--drop")) {
    const node = spot.nodes?.find(({ reason }) => reason === spot.reason) ?? spot;
    const undoing = [heading, ...undoingCommands(node, view)];
    if (node.score > THRESHOLD) return undoing;
    return [
      ...undoing,
      remark("Its score is too low as well, so then:"),
      ...selectorCommands(flag, spot, data, command),
    ];
  }
  const commands = selectorCommands(flag, spot, data, command);
  if (spot.state !== "impurity") return [heading, ...commands];
  return [heading, ...commands, remark("To keep every impurity:"), copyable("--impurity off", command)];
}

function differing(spot, data, pin) {
  if (!spot.odd?.length) return [];
  const buttons = spot.odd.slice(0, MAX_LISTED_NODES).map((node) => {
    const said =
      node.state === "impurity"
        ? `Impurity, on ${counted(node.seenOn, "page")}`
        : `${HEADINGS[node.state]}: ${node.reason}`;
    const button = make(
      "button",
      `node ${node.state}`,
      said,
      make("div", "clipped faint", excerpt([data.nodes[node.start]])),
    );
    button.onclick = () => pin(node);
    return button;
  });
  const rest = spot.odd.length - buttons.length;
  return [make("h3", "", "Nodes that differ"), ...buttons, rest ? make("p", "faint", `And ${rest} more.`) : ""];
}

function wholeBlock({ parent }, pin) {
  if (!parent) return [];
  const button = make("button", `node ${parent.state}`, `Show the whole block: ${tally(parent.nodes)}`);
  button.onclick = () => pin(parent);
  return [button];
}

// The post or item that holds the spot's first node, or else its innermost record. A whole table is no one post.
function recordFacts(spot, data) {
  const holds = ({ start, stop }) => start <= spot.start && spot.start < stop;
  const entries = data.entries.filter(holds);
  const entry = spot.entry ?? entries.at(-1);
  if (!entry) {
    const id = data.records.findLastIndex(holds);
    if (id < 0) return [];
    return [make("h3", "", `Record ${id}`), facts([["Its run", counted(data.records[id].run_length, "record")]])];
  }
  const inRows = entries.filter(({ first }) => first === entry.first);
  if (!spot.entry && inRows.length > 1) return [make("h3", "", `A table of ${counted(inRows.length, entry.kind)}`)];
  const alike = data.entries.filter(({ kind }) => kind === entry.kind);
  return [make("h3", "", `${entry.kind} ${alike.indexOf(entry) + 1} of ${alike.length}`), facts(entry.fields)];
}

export function describe(spot, data, view, pin) {
  const { block } = spot;
  const text = make(
    "p",
    "excerpt",
    excerpt(spot.entry?.text ? [[spot.entry.kind, spot.entry.text]] : data.nodes.slice(spot.start, spot.stop)),
  );
  text.dir = "auto";
  return [
    ...verdictOf(spot),
    text,
    ...remedy(spot, data, view),
    ...differing(spot, data, pin),
    make("h3", "", spot.nodes ? "Verdict" : `Node ${spot.start}, ${data.nodes[spot.start][0].replace("_", " ")}`),
    facts([["Role", spot.role], ...byMethod(spot, data)]),
    ...recordFacts(spot, data),
    make("h3", "", `Block ${spot.blockId}, ${counted(block.stop - block.start, "node")}`),
    ...wholeBlock(spot, pin),
    facts([
      ["Text density", decimal(block.text_density)],
      ["Punctuation density", decimal(block.punct_density)],
      ["Link density", decimal(block.link_density)],
      ["Combined density", decimal(block.com_density)],
      ["Path importance", decimal(block.path_importance)],
      ["Text length", decimal(block.text_length)],
      ["Links, images", `${block.link_count}, ${block.image_count}`],
      ["Size", `${block.box[2]} × ${block.box[3]} px`],
      ["Font", `${block.font_size} px, weight ${block.font_weight}`],
    ]),
    make("p", "faint", block.xpath),
  ];
}
