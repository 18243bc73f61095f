"""Digests of our own code, phrases and model, by which a stored result is known to be stale.

They cover whole folders, so a new file counts without being listed. Only comments, docstrings and blank lines do not.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import xxhash

ROOT = Path(__file__).parents[2]
# An import rule keeps these out of an analysis.
_SITE_PASS, _TRAINING = ("scoring/impurity", "scoring/skipping"), "scoring/training"

_LONG_STRING = r'"""(?:[^"\\]++|\\.|"(?!""))*+"""'
_DOUBLE_QUOTED = rf'{_LONG_STRING}|"(?:[^"\\]++|\\.)*+"'
_STRING = _DOUBLE_QUOTED + "|" + _DOUBLE_QUOTED.replace('"', "'")
_DOCSTRING = rf"(?:\A|(?<=:)\n +){_LONG_STRING}(?=\n)"
# Parsing would add a quarter of a second to each process's start. A test holds this to Python's own tokens.
_CODE = re.compile(rf"{_DOCSTRING}|#[^\n]*|(\n?(?:[^\"'#\n]++|{_STRING})++)", re.DOTALL)


@cache
def analyser_digest(root: Path = ROOT) -> str:
    """Of all that makes an analysis, and a page's verdicts and document from it."""
    return _digest(root, ("blocks", "scoring", "blocksift/pipeline"), without=(*_SITE_PASS, _TRAINING))


@cache
def learner_digest(root: Path = ROOT) -> str:
    """Of all that finds a site's impurities and skipped pages."""
    return analyser_digest(root) + _digest(root, _SITE_PASS)


def without_prose(source: str) -> str:
    """Python source without its comments, docstrings and blank lines."""
    return "".join(map(str.rstrip, _CODE.findall(source))).lstrip()


def _digest(root: Path, folders: Iterable[str], without: tuple[str, ...] = ()) -> str:
    digest = xxhash.xxh3_64()
    paths = {path.relative_to(root).as_posix(): path for folder in folders for path in (root / folder).rglob("*.*")}
    for name, path in sorted(paths.items()):
        if not name.startswith(tuple(f"{folder}/" for folder in without)) and (content := _content(path)) is not None:
            digest.update(b"%s %d %s" % (name.encode(), len(content), content))
    return digest.hexdigest()


def _content(path: Path) -> bytes | None:
    if path.name.startswith(".") or path.suffix == ".md" or path.parent.name == "__pycache__" or not path.is_file():
        return None
    if path.suffix == ".py":
        return without_prose(path.read_text(encoding="utf-8")).encode()
    if path.suffix == ".toml":
        return repr(tomllib.loads(path.read_text(encoding="utf-8"))).encode()
    return path.read_bytes()
