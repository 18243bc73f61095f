// The panel that explains one spot: a block, or a node whose verdict is not its block's.

const EXCERPT_CHARACTERS = 140;
const MAX_LISTED_NODES = 30;
const HEADINGS = { kept: "Kept", dropped: "Dropped", impurity: "Impurity" };

const counted = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
const decimal = (number) => number.toLocaleString("en", { maximumFractionDigits: number < 100 ? 2 : 0 });
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replaceAll("`", "")}.`;

function excerpt(nodes) {
  const text = nodes.slice(0, EXCERPT_CHARACTERS).map(([, text]) => text).join(" · ");
  return text.length > EXCERPT_CHARACTERS ? `${text.slice(0, EXCERPT_CHARACTERS).toWellFormed()}…` : text;
}

function why({ state, reason, seenOn, score }) {
  if (state === "impurity") return `seen on ${counted(seenOn, "page")} of the site`;
  const scored = /method$|the body, /.test(reason);
  return scored ? `${reason}, with a score of ${score.toFixed(2)}; content is above 0.5` : reason;
}

function facts(rows) {
  return make("dl", "", ...rows.flatMap(([name, value, className]) => [make("dt", "", name), make("dd", className, value)]));
}

function copyable(flag, command) {
  const button = make("button", "", "Copy");
  const code = make("code", "flag", flag);
  button.title = `${command} ${flag}`;
  button.onclick = () => navigator.clipboard.writeText(button.title).then(
    () => (button.textContent = "Copied"),
    () => (code.textContent = button.title),
  );
  button.ariaLabel = "Copy the whole command";
  return [make("div", "remedy", code, button)];
}

function remedy(spot, data, command) {
  if (spot.state === "kept") return [];
  const heading = make("h3", "", "To get it back");
  if (spot.reason.endsWith("--drop")) return [heading, make("p", "", "Leave out the --drop that matches it, or narrow it.")];
  const own = data.remedies[`${spot.start}-${spot.stop}`];
  const { flag, others } = own ?? data.remedies[`${spot.block.start}-${spot.block.stop}`];
  const more = own ? others : others + spot.block.stop - spot.block.start - 1;
  const keep = copyable(flag, command);
  if (more) keep.push(make("p", "faint", `This also keeps ${counted(more, "other node")}.`));
  if (data.crawled) keep.push(make("p", "faint", "A selector applies to every page."));
  if (spot.state !== "impurity") return [heading, ...keep];
  return [heading, ...copyable("--impurity off", command), make("p", "faint", "That keeps every impurity. For this one:"), ...keep];
}

function differing(spot, data, pin) {
  if (!spot.odd.length) return [];
  const buttons = spot.odd.slice(0, MAX_LISTED_NODES).map((node) => {
    const said = node.state === "impurity" ? `Impurity, on ${counted(node.seenOn, "page")}` : `${HEADINGS[node.state]}: ${node.reason}`;
    const button = make("button", `node ${node.state}`, said, make("div", "clipped faint", excerpt([data.nodes[node.start]])));
    button.onclick = () => pin(node);
    return button;
  });
  const rest = spot.odd.length - buttons.length;
  return [make("h3", "", "Nodes that differ"), ...buttons, rest ? make("p", "faint", `And ${rest} more.`) : ""];
}

// The post or item that holds the spot's first node, or else its innermost record.
function recordFacts(spot, data) {
  const holding = data.records.filter(({ start, stop }) => start <= spot.start && spot.start < stop);
  const record = holding.findLast(({ kind }) => kind !== "record") ?? holding.at(-1);
  if (!record) return [];
  const name = `Record ${data.records.indexOf(record)}${{ post: ", a post", item: ", an item" }[record.kind] ?? ""}`;
  return [make("h3", "", name), facts([["Its run", counted(record.run_length, "record")], ...record.fields])];
}

function describe(spot, data, view, pin) {
  const { block } = spot;
  const byMethod = Object.entries(data.methods).map(([name, other]) => {
    const { state, score } = spot.parent ? nodeVerdict(other, spot.start) : blockVerdict(other, block, spot.blockId);
    return [`Score by ${name}`, `${state} · ${score.toFixed(2)}`, state];
  });
  const text = make("p", "excerpt", excerpt(data.nodes.slice(spot.start, spot.stop)));
  text.dir = "auto";
  return [
    make("h2", spot.state, HEADINGS[spot.state]),
    make("p", "reason", sentence(why(spot))),
    text,
    ...remedy(spot, data, view.command),
    ...differing(spot, data, pin),
    make("h3", "", spot.parent ? `Node ${spot.start}, ${data.nodes[spot.start][0].replace("_", " ")}` : "Verdict"),
    facts([["Role", spot.role], ...byMethod]),
    ...recordFacts(spot, data),
    make("h3", "", `Block ${spot.blockId}, ${counted(block.stop - block.start, "node")}`),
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
