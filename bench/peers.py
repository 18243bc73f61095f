"""The texts that other extractors find in an archive's pages. They are slow, so their results are kept."""

import gzip
import json
import logging
import re
from importlib.metadata import version
from pathlib import Path

import trafilatura
from chromerag import ChromeRAG
from markdown_it import MarkdownIt
from readability import Document
from readability.readability import Unparseable
from resiliparse.extract.html2text import extract_plain_text

from render.sources.targets import read_sources

CACHE = Path(".cache/peers")
PEERS = ("trafilatura", "readability-lxml", "resiliparse", "chromerag")
CHROMERAG_TRAINING_SET = "wcxb.warc.gz"  # so it is not measured there
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def _readability(html: str) -> str:
    try:
        return extract_plain_text(Document(html).summary(), alt_texts=False)
    except Unparseable:
        return ""


def _chromerag(html: str, url: str) -> str:
    """It writes Markdown under front matter; the addresses of its links must not count against it."""
    markdown = _FRONT_MATTER.sub("", ChromeRAG().extract(html, url).markdown)
    return extract_plain_text(MarkdownIt().enable("table").render(markdown), alt_texts=False, list_bullets=False)


def _extract(html: str, url: str, archive: str) -> dict[str, str]:
    found = trafilatura.bare_extraction(html, include_comments=True)
    texts = {
        "trafilatura": trafilatura.extract(html, include_comments=False) or "",
        "trafilatura with comments": f"{found.text or ''}\n{found.comments or ''}" if found else "",
        "readability-lxml": _readability(html),
        "resiliparse": extract_plain_text(html, main_content=True, alt_texts=False),
    }
    return texts if archive == CHROMERAG_TRAINING_SET else texts | {"chromerag": _chromerag(html, url)}


def peer_texts(archive: Path) -> dict[str, dict[str, str]]:
    """By URL, then by peer."""
    kept = CACHE / f"{archive.name}-{archive.stat().st_size}-{'-'.join(map(version, PEERS))}.json.gz"
    if not kept.exists():
        logging.disable()
        pages = ((target.url, target.open().page.body) for target in read_sources([archive], print) if target.open)
        texts = {url: _extract(body.decode(errors="replace"), url, archive.name) for url, body in pages}
        CACHE.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(gzip.compress(json.dumps(texts).encode()))
    return json.loads(gzip.decompress(kept.read_bytes()))
