"""Reads the page that `render.visit.plain_text` makes of a plain-text or Markdown file. All of it is content."""

from blocks.hosts.hosted import Hosted
from blocks.snapshot import Snapshot
from blocks.stages import Metadata

TEXT_BODY_ID = "blocksift-body"

_MAX_TITLE = 120
_TITLE_WITHIN = 6  # of the first blocks, as badges or front matter may come before the heading


def read_text_file(snapshot: Snapshot, site: str) -> Hosted | None:
    outermost = enumerate(snapshot.elements[:3])  # <html>, <body>, and the text's element
    body = next((at for at, element in outermost if element.attrs.get("id") == TEXT_BODY_ID), None)
    if body is None:
        return None
    media_type = snapshot.elements[body].attrs.get("class", "text/plain")
    return Hosted(snapshot, site, body, Metadata(title=_title(snapshot, body, media_type), media_type=media_type))


def _title(snapshot: Snapshot, body: int, media_type: str) -> str | None:
    """The heading that it opens with, or else its first line if that is short, and is prose and not data."""
    blocks = [child for child in snapshot.elements[body].children if isinstance(child, int)][:_TITLE_WITHIN]
    below = (item for block in blocks for item in snapshot.walk(block) if isinstance(item, int))
    if heading := next((snapshot.text(at) for at in below if snapshot.elements[at].tag == "h1"), None):
        return heading
    if media_type not in ("text/plain", "text/markdown"):
        return None
    text = "".join(item for block in blocks[:1] for item in snapshot.walk(block) if isinstance(item, str))
    line = " ".join(text.strip().partition("\n")[0].split())
    return line if 0 < len(line) <= _MAX_TITLE else None
