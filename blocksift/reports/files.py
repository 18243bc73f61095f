"""Fills a template into one file that can load nothing and run only its own script, and saves it."""

import base64
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path

import jinja2

from blocks.errors import BlocksiftError
from blocksift import __version__
from blocksift.messages import counted
from render.snapshot.linker import link

TEMPLATES = Path(__file__).parent / "templates"
SIGNATURE = b'<meta name="generator" content="blocksift '
SIGNATURE_WITHIN_BYTES = 200
STANDARD_OUTPUT = Path("-")


def fill(name: str, entry: str, /, **values: object) -> str:
    """The template `name`.html, with `name`.css and the JavaScript module `entry` inside it."""
    style = "\n".join((TEMPLATES / sheet).read_text(encoding="utf-8") for sheet in ("base.css", f"{name}.css"))
    script = link(TEMPLATES / entry, {})
    policy = (
        f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"counted": counted, "number": "{:,.0f}".format}
    template = environment.get_template(f"{name}.html")
    return template.render(values, style=style, script=script, policy=policy, version=__version__)


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def check_replaceable(path: Path) -> None:
    """A saved page may well be called page.html, so only a file of our own making is replaced."""
    if path == STANDARD_OUTPUT:
        return
    if path.is_dir():
        raise BlocksiftError(f"{path} is a folder: name a file with -o")
    if not path.parent.is_dir():
        raise BlocksiftError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(SIGNATURE_WITHIN_BYTES)
        if head and SIGNATURE not in head:
            raise BlocksiftError(f"{path} is not a blocksift report, and was left untouched: name another with -o")


def save(html: str, path: Path, notify: Callable[[str], None], summary: str = "") -> None:
    data = html.encode(errors="replace")
    if path == STANDARD_OUTPUT:
        sys.stdout.buffer.write(data)
    else:
        path.write_bytes(data)
        notify(f"Wrote {path.absolute()}" + (summary and f": {summary}"))
