"""The page's language. Templates often declare the wrong one, so the text has the last word where it is clear."""

import re
from functools import cache
from typing import Any

from blocks.metadata.declared import Declared
from blocks.nodes.node import Node
from blocks.text import CJK, CJK_CHARACTER_LENGTH, length, longer_ones

_SAMPLE_CHARACTERS = 1200
_SAMPLE_NODES = 12
_PROSE_LENGTH = 60
_MIN_SCRIPT_SHARE = 0.3  # technical writing in any script is full of Latin names
_MIN_KANA_SHARE = 0.1
_MIN_LETTERS = 20
_MIN_ENGLISH_SHARE = 0.06
_MIN_PROBABILITY = 0.5
# A declared language yields only to one that is this many times as likely, so Bosnian is not renamed Croatian.
_OVERRULING_ODDS = 100
_CODE = re.compile(r"([a-z]{2,3})(?:[-_,; ]|$)")
_RENAMED = {"in": "id", "iw": "he", "cn": "zh", "jp": "ja", "eng": "en"}
_IDENTIFIER_CODES = {"nb": "no", "fil": "tl"}
_CJK = re.compile(f"[{CJK}]+")
_KANA = re.compile("[\u3040-\u30ff]")
_LATIN = re.compile("[a-zà-ɏ]+")
_OTHER_SCRIPTS = re.compile("[\u0370-\u1cff\uac00-\ud7af]+")
# Frequent in English, and rare in other languages.
_ENGLISH_WORDS = frozenset("the and that with this you your from which it their they be has".split())


def read_language(declared: Declared, nodes: list[Node]) -> str | None:
    """An ISO 639 code without a region."""
    tags = [declared.snapshot.language, *declared.meta("content-language", "og:locale", "dc.language", "language")]
    codes = (_RENAMED.get(match[1], match[1]) for tag in tags if (match := _CODE.match(tag.strip().lower())))
    return language_of(_sample(nodes), next((code for code in codes if code not in ("und", "zxx")), None))


def language_of(text: str, stated: str | None) -> str | None:
    """Chinese, Japanese and plain English are told without the identifier, which is slow to load."""
    text = text.lower()
    words, others = _LATIN.findall(text), _OTHER_SCRIPTS.findall(text)
    cjk_letters = CJK_CHARACTER_LENGTH * sum(map(len, _CJK.findall(text)))
    other_letters = sum(map(len, others))
    letters = sum(map(len, words)) + cjk_letters + other_letters
    if not letters or (stated and letters < _MIN_LETTERS):
        return stated
    if cjk_letters >= max(_MIN_SCRIPT_SHARE * letters, other_letters):
        return "ja" if CJK_CHARACTER_LENGTH * len(_KANA.findall(text)) > _MIN_KANA_SHARE * cjk_letters else "zh"
    if other_letters >= _MIN_SCRIPT_SHARE * letters:
        return _identify(" ".join(others), stated)
    english = [word for word in words if word in _ENGLISH_WORDS]
    if len(set(english)) >= 3 and len(english) >= _MIN_ENGLISH_SHARE * len(words) and stated in (None, "en"):
        return "en"
    return _identify(text, stated)


def _identify(text: str, stated: str | None) -> str | None:
    chances: dict[str, float] = dict(_identifier().rank(text))
    likeliest = max(chances, key=chances.__getitem__)
    if chances[likeliest] < _MIN_PROBABILITY:
        return stated
    if stated is None:
        return likeliest
    if (own := _IDENTIFIER_CODES.get(stated, stated)) not in chances:
        return "en" if likeliest == "en" else stated  # it cannot judge a language that it lacks
    return likeliest if chances[likeliest] > _OVERRULING_ODDS * chances[own] else stated


@cache
def _identifier() -> Any:
    """Without its three-letter codes: they are mostly regional varieties, which it confuses with the main language."""
    # Imported here because it brings numpy, which a process that only reads URLs does not need.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier


def _sample(nodes: list[Node]) -> str:
    """Prose from all through the page, so that neither its menus nor one quotation decide."""
    lines = [node for node in nodes if node.kind != "code"]
    prose = [lines[at].text for at in longer_ones([node.text for node in lines], _PROSE_LENGTH - 1)]
    if len(prose) < 3:
        unlinked = " ".join(node.text for node in lines if not node.linked)
        enough = length(unlinked) >= _PROSE_LENGTH
        return (unlinked if enough else " ".join(node.text for node in lines))[:_SAMPLE_CHARACTERS]
    chosen = prose[:: max(len(prose) // _SAMPLE_NODES, 1)]
    return " ".join(text[: _SAMPLE_CHARACTERS // len(chosen)] for text in chosen)
