"""Measures of text that are fair to Chinese and Japanese, and the forms in which texts are compared."""

import re
from collections.abc import Iterable

import xxhash

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# A translation into Chinese takes about a third of the English text's characters.
CJK_CHARACTER_LENGTH = 3

_CJK_RUN = re.compile(f"[{CJK}]+")
_PUNCTUATION = re.compile("[,.;:!?，。；：！？、．､｡…،؛؟।]")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)


def length(text: str) -> int:
    """Length in Latin letters' worth."""
    if text.isascii():
        return len(text)
    return len(text) + (CJK_CHARACTER_LENGTH - 1) * len("".join(_CJK_RUN.findall(text)))


def is_longer(text: str, limit: int) -> bool:
    """The same as `length(text) > limit`, but most texts need not be searched."""
    return len(text) > limit or (len(text) * CJK_CHARACTER_LENGTH > limit and length(text) > limit)


def longer_ones(texts: Iterable[str], limit: int) -> list[int]:
    """The places of the texts that are longer than the limit."""
    return [at for at, text in enumerate(texts) if len(text) > limit or (not text.isascii() and is_longer(text, limit))]


def punctuation(text: str) -> int:
    """The number of marks that end a clause or a sentence."""
    return len(_PUNCTUATION.findall(text))


def printable(text: str) -> str:
    """Drops control and invisible characters, which no reader sees and XML refuses."""
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)


def tidy(text: str) -> str:
    """The printable text on one line, with single spaces."""
    return " ".join(printable(text).split())


def comparable(text: str) -> str:
    """What is left of a text when case, spacing and punctuation are set aside."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_NOT_LETTERS).decode().lower()
    return _NOT_LETTERS.sub("", text).casefold()


def identity(text: str) -> int:
    """A signed 64-bit hash that ignores white space and is the same in every release."""
    return int.from_bytes(xxhash.xxh3_64_digest("".join(text.split()).encode()), signed=True)
