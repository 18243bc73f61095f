"""The words that rules look for, read from `<language>/<topic>.toml`. README.md in this folder has the format."""

import re
import tomllib
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
REFERENCE_LANGUAGE = "en"  # its files name and describe every list
_PART = re.compile(r"\{([a-z_]+)\}")


def entries(name: str) -> tuple[str, ...]:
    """The entries of a list such as "walls.gone", in every language."""
    topic, _, key = name.partition(".")
    return topic_lists(topic)[key]


def any_of(*names: str) -> str:
    """A regular expression that matches any entry of these lists. It is one group, and captures nothing."""
    return _group([entry for name in names for entry in entries(name)])


@cache
def topic_lists(topic: str, folder: Path = FOLDER) -> dict[str, tuple[str, ...]]:
    """The lists of one topic, with the entries of the reference language first."""
    reference = folder / REFERENCE_LANGUAGE / f"{topic}.toml"
    lists = _read(reference)
    for path in sorted(set(folder.glob(f"*/{topic}.toml")) - {reference}):
        for key, more in _read(path).items():
            if key not in lists:
                raise ValueError(f"{path} has the list {key!r}, which {reference} does not describe")
            lists[key] += more
    return lists


def _read(path: Path) -> dict[str, tuple[str, ...]]:
    lists = tomllib.loads(path.read_text(encoding="utf-8"))
    parts: dict[str, str] = {}

    def expanded(key: str, listed: object) -> list[str]:
        if not isinstance(listed, list) or not all(entry and isinstance(entry, str) for entry in listed):
            raise ValueError(f"{key!r} in {path} must be a list of strings, none of them empty")
        try:
            return [_PART.sub(lambda found: parts[found[1]], entry) for entry in listed]
        except KeyError as missing:
            raise ValueError(f"{key!r} in {path} uses the part {missing}, which is not defined before it") from None

    for key, listed in lists.pop("parts", {}).items():
        parts[key] = _group(expanded(key, listed))
    return {key: tuple(expanded(key, listed)) for key, listed in lists.items()}


def _group(alternatives: list[str]) -> str:
    return f"(?:{'|'.join(alternatives)})" if alternatives else "(?:(?!))"
