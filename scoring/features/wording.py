"""Features of what a node says, and of how that agrees with what the page declares."""

import re
from collections import Counter
from typing import get_args
from urllib.parse import urlsplit
from zlib import crc32

import numpy as np

from blocks.layout import LENGTH, LINK_COUNT, PUNCTUATION, Floats, Layout, densities
from blocks.nodes.node import BOLD, ITALIC, Kind, Node
from blocks.text import CJK
from scoring.features.columns import Columns
from scoring.features.structure import Bags, Structure

_KINDS = {kind: number for number, kind in enumerate(get_args(Kind))}
_HOLDERS = {
    tag: number for number, tag in enumerate(["p", "div", "li", "td", "span", "a", "section", "dd", "dt", "summary"], 1)
}
_ENDINGS = {
    **dict.fromkeys(".。", 1),
    **dict.fromkeys('"”’»」)）', 2),
    **dict.fromkeys("!?！？", 3),
    ":": 4,
    "：": 4,
    "…": 5,
}
_TOKEN = re.compile(f"(?=([{CJK}]{{2}}))|([^\\W\\d{CJK}]+|0|[©|»›→$€£¥@#%·：])")
_DIGITS = re.compile(r"\d+")
_DATE = re.compile(r"\d{1,2}:\d\d|\d[-/.年]\d\d?[-/.月]\d|\d,? 20\d\d|20\d\d年")
_DECLARED_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_DECLARED_TEXT = re.compile(r'"(description|articleBody|text)"\s*:\s*"((?:[^"\\]++|\\.)*+)')
_OPENING_CHARACTERS, _CJK_OPENING_CHARACTERS = 90, 30


def _words(text: str) -> tuple[int, ...]:
    return tuple({crc32((pair or word).encode()) for pair, word in _TOKEN.findall(_DIGITS.sub("0", text.lower()))})


def opening_words(text: str) -> tuple[int, ...]:
    opening = text[:_OPENING_CHARACTERS]
    if len(opening.encode()) > 2 * len(opening):
        opening = opening[:_CJK_OPENING_CHARACTERS]
    # A short line is known best as a whole.
    whole = (crc32(b"=" + _DIGITS.sub("0", text.lower()).encode()),) if 0 < len(text) < 40 else ()
    return _words(opening) + whole


def declared_words(layout: Layout) -> tuple[int, ...]:
    snapshot = layout.tree.snapshot
    meta = dict(snapshot.meta)
    body = next((element for element in snapshot.elements[:3] if element.tag == "body"), snapshot.elements[0])
    path = urlsplit(snapshot.url).path.strip("/")
    sources = {
        "path": f"{path[:60]} {'x' * min(path.count('/') + bool(path), 4)}",
        "title": snapshot.title[:100],
        "type": " ".join({name for script in snapshot.json_ld for name in _DECLARED_TYPE.findall(script)}),
        "og": f"{meta.get('og:type', '')} {meta.get('generator', '')[:20]}",
        "meta": " ".join({name.partition(":")[0] for name in meta}),
        "body": body.attrs.get("class", "")[:300],
    }
    return tuple({crc32(source.encode(), word) for source, text in sources.items() for word in _words(text)})


def find_title(layout: Layout, structure: Structure, title: str | None) -> int:
    """The most prominent node that says what the title says; failing that, the page's only h1."""
    wanted = "".join((title or "").lower().split())
    best, best_rank = -1, (False, False, False, 0.0)
    for index, node in enumerate(layout.nodes):
        if not wanted or node.kind == "code" or not 0.6 * len(wanted) <= len(node.text) <= 1.7 * len(wanted) + 8:
            continue
        said = "".join(node.text.lower().split())
        if (said in wanted and len(said) > 0.6 * len(wanted)) or (wanted in said and len(wanted) > 0.8 * len(said)):
            size = layout.tree.style(layout.measures[index].lead).font_size
            rank = (True, node.level == 1, node.kind == "heading", size)
            if rank > best_rank:
                best, best_rank = index, rank
    if best >= 0:
        return best
    headlines = [index for index, node in enumerate(layout.nodes) if node.level == 1 and structure.unlinked[index]]
    return headlines[0] if len(headlines) == 1 else -1


def _link_kind(node: Node) -> int:
    link = next((run.link for run in node.runs if run.link is not None), None)
    if link is None:
        return 0
    return 1 if link.startswith(("#", "javascript")) else 2 if not link.startswith("http") else 3


def text_columns(layout: Layout) -> Columns:
    nodes, elements, snapshot = layout.nodes, layout.tree.elements, layout.tree.snapshot
    copies = Counter(node.hash for node in nodes)
    firsts = {node.hash: index for index, node in reversed(list(enumerate(nodes)))}
    topic = snapshot.title.lower()
    rows = []
    for index, (node, measure) in enumerate(zip(nodes, layout.measures, strict=True)):
        text, head, runs = node.text, node.text[:80], node.runs
        rows.append((
            _KINDS[node.kind], node.level, _HOLDERS.get(elements[measure.holder].tag, 0), len(node.nesting),
            5 if text.endswith("...") else _ENDINGS.get(text[-1:], 0),
            len(_DIGITS.sub("", head)) / (len(head) or 1), head.isupper() + 2 * head.istitle() - head[:1].islower(),
            bool(_DATE.search(head)), text.count("\n"), copies[node.hash], firsts[node.hash] < index, _link_kind(node),
            runs[0].marks & (BOLD | ITALIC) if runs else 0, runs[-1].marks & (BOLD | ITALIC) if runs else 0,
            (runs[0].link is not None) + 2 * (runs[-1].link is not None) if runs else 0,
            len(text) > 3 and head.lower() in topic,
        ))  # fmt: skip
    names = [
        "kind",
        "level",
        "holder",
        "nesting",
        "ending",
        "wordy",
        "case",
        "dated",
        "breaks",
        "copies",
        "is_copy",
        "link_kind",
        "first_look",
        "last_look",
        "link_edges",
        "in_title",
    ]
    sums = layout.sums
    text_density, _, link_density, com_density = densities(sums)
    return {
        **dict(zip(names, np.array(rows, dtype=np.float32).T, strict=True)),
        "length": sums[:, LENGTH],
        "punctuation": sums[:, PUNCTUATION],
        "punctuation_rate": sums[:, PUNCTUATION] / (sums[:, LENGTH] + 1),
        "links": sums[:, LINK_COUNT],
        "text_density": text_density,
        "link_density": link_density,
        "com_density": com_density,
    }


def topic_columns(layout: Layout, structure: Structure, words: Bags) -> Columns:
    """How far each node agrees with what the page declares of its subject."""
    snapshot, count = layout.tree.snapshot, len(layout.nodes)
    fields = [match for script in snapshot.json_ld for match in _DECLARED_TEXT.findall(script)]
    summaries = [text for name, text in snapshot.meta if name.endswith("description")]
    summary = " ".join(summaries + [text for name, text in fields if name == "description"][:2])[:6000]
    body = " ".join(text for name, text in fields if name != "description")[:20000]
    probes = [node.text[2:22] if len(node.text) > 20 else "\0" for node in layout.nodes]
    described = np.array([probe in summary for probe in probes], dtype=np.float64)
    owners = np.repeat(np.arange(count), words.sizes)

    def shared_with(text: str) -> Floats:
        wanted = set(_words(text))
        return np.bincount(owners, [token in wanted for token in tokens], count).astype(np.float64)

    tokens = words.tokens.tolist()
    on_topic = shared_with(snapshot.title)
    quoted = np.flatnonzero(described * structure.lengths > 40)
    return {
        "described": described,
        "in_declared_body": np.array([probe in body for probe in probes]) if body else np.nan,
        "title_words": on_topic,
        "description_words": shared_with(summary[:400]) / (words.sizes + 1),
        "from_described": np.arange(count) - quoted[0] if len(quoted) else np.nan,
        **{f"up{level}_described": mean for level, mean in enumerate(structure.means(described)[:3])},
        **{f"up{level}_title_words": mean for level, mean in enumerate(structure.means(on_topic)[:3])},
    }
