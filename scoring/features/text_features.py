"""Features of what a node says, and of how that agrees with what the page declares."""

import re
from collections import Counter
from functools import lru_cache
from itertools import chain
from urllib.parse import urlsplit
from zlib import crc32

import numpy as np

from blocks.layout import LENGTH, LINK_COUNT, PUNCTUATION, Floats, Layout, densities
from blocks.nodes.node import BOLD, ITALIC
from blocks.text import CJK
from scoring.features.columns import Columns, one_hot
from scoring.features.structure import Bags, Structure

KINDS = {"heading": 1, "list_item": 2, "caption": 3, "image": 4, "table": 5, "code": 6, "formula": 7}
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
_WORD = re.compile(f"[^\\W\\d{CJK}]+|0|[©|»›→$€£¥@#%·：]")
_CJK_PAIR = re.compile(f"(?=([{CJK}]{{2}}))")
_DIGITS = re.compile(r"\d+")
_DATE = re.compile(r"\d{1,2}:\d\d|\d[-/.年]\d\d?[-/.月]\d|\d,? 20\d\d|20\d\d年")
_PRICE = re.compile(r"[$€£¥￥₹₩] ?\d|\d ?(?:[$€£元円₽]|USD|EUR|zł|kr\b)")
_DECLARED_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_DECLARED_TEXT = re.compile(r'"(description|articleBody|text|recipeIngredient)"\s*:\s*(\[[^]]*+|"(?:[^"\\]++|\\.)*+)')
_OPENING_CHARACTERS, _CJK_OPENING_CHARACTERS = 120, 40
_SHORT_LINE_CHARACTERS = 40
_ALT_CHARACTERS = 30


def words_of(text: str) -> tuple[int, ...]:
    """The hashes of its distinct words, signs, and pairs of Chinese or Japanese characters. Every number is "0"."""
    return _hashes(_DIGITS.sub("0", text.lower()))


def _hashes(text: str) -> tuple[int, ...]:
    words = _WORD.findall(text) if text.isascii() else _WORD.findall(text) + _CJK_PAIR.findall(text)
    return tuple(set(map(crc32, map(str.encode, words))))


def opening_words(text: str) -> tuple[int, ...]:
    """Its first words, and of a long text the last few too, where a caption has its credit and a teaser its link."""
    if len(text) < _SHORT_LINE_CHARACTERS:
        return _line_words(text)
    opening = text[:_OPENING_CHARACTERS]
    size = _CJK_OPENING_CHARACTERS if len(opening.encode()) > 2 * len(opening) else _OPENING_CHARACTERS
    opening = text if len(text) <= size else f"{text[: size * 3 // 4]} {text[-size // 4 :]}"
    return _hashes(_DIGITS.sub("0", opening.lower()))


@lru_cache(maxsize=1 << 14)
def _line_words(text: str) -> tuple[int, ...]:
    """A short line is known best as a whole. Most are entries of menus, which every page of a site repeats."""
    line = _DIGITS.sub("0", text.lower())
    return (*_hashes(line), crc32(f"={line}".encode())) if text else ()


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
    # Sorted, since the order of a set of strings differs from one process to the next.
    return tuple(sorted({crc32(source.encode(), word) for source, text in sources.items() for word in words_of(text)}))


def _link_kind(link: str | None, host: str) -> int:
    """None, to this page, to this host, or to another."""
    if link is None:
        return 0
    return 1 if link.startswith(("#", "javascript")) else 3 if "//" in link[:8] and host not in link else 2


_TEXT_COLUMNS = (
    "tags.kind", "tags.level", "tags.holder", "tags.nesting", "tags.folded", "text.ending", "text.wordy", "text.case",
    "wording.dated", "wording.priced", "text.breaks", "repeats.copies", "repeats.is_copy", "links.kind", "links.slug",
    "text.first_marks", "text.last_marks", "links.edges", "topic.in_title", "links.copies", "links.is_copy",
    "text.is_alt", "text.opening",
)  # fmt: skip
_CHOICES = {
    "tags.kind": (0, 1, 2, 3, 5, 6), "tags.level": (1, 2), "tags.holder": (1, 2, 4), "text.ending": (1, 2, 3, 4, 5),
    "text.case": (-1, 1), "links.kind": (1, 3), "links.edges": (1, 2), "text.opening": (1,),
}  # fmt: skip


def text_columns(layout: Layout) -> Columns:
    nodes, elements, snapshot = layout.nodes, layout.tree.elements, layout.tree.snapshot
    copies = Counter(node.hash for node in nodes)
    firsts = {node.hash: index for index, node in reversed(list(enumerate(nodes)))}
    topic, host = snapshot.title.lower(), urlsplit(snapshot.url).netloc.removeprefix("www.")
    links = [
        next((run.link for run in node.runs if run.link is not None), None) if measure.link_count else None
        for node, measure in zip(nodes, layout.measures, strict=True)
    ]
    targets, first_links = Counter(links), {link: index for index, link in reversed(list(enumerate(links)))}
    alts = {node.alt[:_ALT_CHARACTERS] for node in nodes if node.alt}
    rows = []
    for index, (node, measure, link) in enumerate(zip(nodes, layout.measures, links, strict=True)):
        text, head, runs = node.text, node.text[:80], node.runs
        wordy = len(_DIGITS.sub("", head)) / (len(head) or 1)
        rows.append((
            KINDS.get(node.kind, 0), node.level, _HOLDERS.get(elements[measure.holder].tag, 0), len(node.nesting),
            node.folded, 5 if text.endswith("...") else _ENDINGS.get(text[-1:], 0),
            wordy, head.isupper() + 2 * head.istitle() - head[:1].islower(),
            wordy < 1 and bool(_DATE.search(head)), wordy < 1 and bool(_PRICE.search(head)),
            text.count("\n"), copies[node.hash], firsts[node.hash] < index,
            _link_kind(link, host), len(link.rstrip("/").rpartition("/")[2]) if link else 0,
            runs[0].marks & (BOLD | ITALIC) if runs else 0, runs[-1].marks & (BOLD | ITALIC) if runs else 0,
            (runs[0].link is not None) + 2 * (runs[-1].link is not None) if runs else 0,
            len(text) > 3 and head.lower() in topic,
            targets[link] if link else 0, bool(link) and first_links[link] < index,
            text[:_ALT_CHARACTERS] in alts, 1 if head[:1].isnumeric() else 0 if head[:1].isalpha() else 2,
        ))  # fmt: skip
    sums = layout.sums
    text_density, _, link_density, com_density = densities(sums)
    values = np.fromiter(chain.from_iterable(rows), np.float32).reshape(len(rows), -1)
    columns: Columns = dict(zip(_TEXT_COLUMNS, values.T, strict=True))
    for name, choices in _CHOICES.items():
        columns |= one_hot(name, np.asarray(columns[name]), choices)
    return {
        **columns,
        "text.length": sums[:, LENGTH],
        "text.punctuation": sums[:, PUNCTUATION],
        "text.punctuation_rate": sums[:, PUNCTUATION] / (sums[:, LENGTH] + 1),
        "text.density": text_density,
        "text.com_density": com_density,
        "links.count": sums[:, LINK_COUNT],
        "links.density": link_density,
    }


def template_columns(structure: Structure, words: Bags) -> Columns:
    """How much of each node's wording recurs on its path, as in a button or a dateline, and elsewhere on the page."""
    count = len(words.sizes)
    owners = np.repeat(np.arange(count), words.sizes)
    _, tokens, on_page = np.unique(words.tokens, return_inverse=True, return_counts=True)
    _, pairs, on_path = np.unique(tokens * count + structure.paths[owners], return_inverse=True, return_counts=True)
    alike = np.bincount(structure.paths, words.sizes > 0)[structure.paths]
    sizes = np.maximum(words.sizes, 1)
    return {
        "repeats.template": np.bincount(owners, on_path[pairs] - 1, count) / sizes / (alike + 1),
        "repeats.own_words": np.bincount(owners, on_path[pairs] == 1, count) / sizes,
        "repeats.words_elsewhere": np.bincount(owners, on_page[tokens] > on_path[pairs], count) / sizes,
    }


def topic_columns(layout: Layout, structure: Structure, words: Bags) -> Columns:
    """How far each node agrees with what the page declares of its subject."""
    snapshot, count = layout.tree.snapshot, len(layout.nodes)
    fields = [match for script in snapshot.json_ld for match in _DECLARED_TEXT.findall(script)]
    summaries = [text for name, text in snapshot.meta if name.endswith("description")]
    summary = " ".join(summaries + [text for name, text in fields if name == "description"][:2])[:6000]
    body = " ".join(text for name, text in fields if name != "description")[:20000]
    probes = [node.text[2:22] if len(node.text) > 12 else "\0" for node in layout.nodes]
    described = np.array([probe in summary for probe in probes], dtype=np.float64)
    owners = np.repeat(np.arange(count), words.sizes)

    def shared_with(text: str) -> Floats:
        wanted = np.array([*sorted(words_of(text)), 2**32])
        return np.bincount(owners, wanted[np.searchsorted(wanted, words.tokens)] == words.tokens, count).astype(float)

    on_topic = shared_with(snapshot.title)
    quoted = np.flatnonzero(described * structure.lengths > 40)
    return {
        "topic.described": described,
        "topic.in_declared_body": np.array([probe in body for probe in probes]) if body else np.nan,
        "topic.title_words": on_topic,
        "topic.description_words": shared_with(summary[:400]) / (words.sizes + 1),
        "topic.from_described": np.arange(count) - quoted[0] if len(quoted) else np.nan,
        **{f"topic.up{level}_described": mean for level, mean in enumerate(structure.means(described)[:3])},
        **{f"topic.up{level}_title_words": mean for level, mean in enumerate(structure.means(on_topic)[:3])},
    }
