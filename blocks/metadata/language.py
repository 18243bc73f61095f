"""The page's language. Templates often declare the wrong one, so the text has the last word where it is clear."""

import re
from collections import Counter

from blocks.metadata.declared import Declared
from blocks.nodes.node import Node
from blocks.text import CJK_CHARACTER_LENGTH

_SAMPLE_CHARACTERS = 1200
_SAMPLE_NODES = 12
_PROSE_CHARACTERS = 60
_MIN_SCRIPT_SHARE = 0.3  # technical writing in any script is full of Latin names
_MIN_KANA_SHARE = 0.1
_MIN_LETTERS = 20
_MIN_COMMON_WORDS = 3
_OVERRULING_WORDS = 8
_CODE = re.compile(r"([a-z]{2,3})(?:[-_,; ]|$)")
_RENAMED = {"in": "id", "iw": "he", "cn": "zh", "jp": "ja", "eng": "en"}
_KANA = re.compile("[\u3040-\u30ff]")
_LATIN = re.compile("[a-zà-ɏ]+")
_BEYOND_LATIN = re.compile("[\u0370-\ud7af]+")
# Each script's letters, the language that is assumed for it, and all that are commonly written in it.
_SCRIPTS = [
    (re.compile(f"[{letters}]+"), weight, codes.split())
    for letters, weight, codes in (
        ("\u3040-\u30ff\u3400-\u9fff", CJK_CHARACTER_LENGTH, "zh ja yue"),
        ("\uac00-\ud7af", 2, "ko"),
        ("\u0400-\u04ff", 1, "ru uk bg sr mk be kk ky mn tg tt uz ba"),
        ("\u0370-\u03ff", 1, "el"),
        ("\u0600-\u06ff", 1, "ar fa ur ps ku ug sd ckb"),
        ("\u0590-\u05ff", 1, "he yi"),
        ("\u0900-\u097f", 1, "hi mr ne sa"),
        ("\u0980-\u09ff", 1, "bn as"),
        ("\u0b80-\u0bff", 1, "ta"),
        ("\u0e00-\u0e7f", 1, "th"),
    )
]
_OWN_LETTERS = {"ru": (("uk", "їє"), ("sr", "ђћ")), "ar": (("ur", "ےٹ"), ("fa", "پگژ"))}
_NEVER_LATIN = {code for _, _, codes in _SCRIPTS for code in codes} - {"sr", "uz", "ku", "kk"}
# Frequent words that are rare in the other languages of this table.
_COMMON_WORDS = {
    word: code
    for code, words in {
        "en": "the and that with this you are from have which",
        "de": "und die nicht mit ist ein eine auf für sich auch",
        "fr": "les et une est dans pour qui pas sur avec",
        "es": "el los las y pero más está también sus",
        "pt": "não uma com os em ao são também é",
        "it": "il di che della è gli sono anche non",
        "nl": "het een van niet voor zijn ook wordt",
        "pl": "się nie że jest w oraz przez dla",
        "tr": "bir ve bu için ile olarak daha",
        "id": "yang dan untuk dengan ini dari tidak",
        "sv": "och att är för inte till",
        "vi": "của và các là được những trong",
    }.items()
    for word in words.split()
}


def read_language(declared: Declared, nodes: list[Node]) -> str | None:
    """An ISO 639 code without a region."""
    tags = [declared.snapshot.language, *declared.meta("content-language", "og:locale", "dc.language", "language")]
    codes = (_RENAMED.get(match[1], match[1]) for tag in tags if (match := _CODE.match(tag.strip().lower())))
    stated = next((code for code in codes if code not in ("und", "zxx")), None)
    text = _sample(nodes).lower()
    words = _LATIN.findall(text)
    letters = sum(map(len, words))
    if not text.isascii() and (code := _by_script(text, letters, stated)):
        return code
    counts = Counter(filter(None, map(_COMMON_WORDS.get, words)))
    likeliest, count = counts.most_common(1)[0] if counts else (None, 0)
    if stated is None or stated in _NEVER_LATIN:
        return likeliest if count >= _MIN_COMMON_WORDS else stated
    # The table cannot judge a language that it lacks, but it can tell English from any other.
    judged = likeliest == "en" or stated in _COMMON_WORDS.values()
    return likeliest if judged and count >= _OVERRULING_WORDS + 3 * counts[stated] else stated


def _sample(nodes: list[Node]) -> str:
    """Prose from all through the page, so that neither its menus nor one quotation decide."""
    texts = [node.text for node in nodes if node.kind != "code"]
    prose = [text for text in texts if len(text) >= _PROSE_CHARACTERS]
    if len(prose) < 3:
        return " ".join(texts)[:_SAMPLE_CHARACTERS]
    chosen = prose[:: max(len(prose) // _SAMPLE_NODES, 1)]
    return " ".join(text[: _SAMPLE_CHARACTERS // len(chosen)] for text in chosen)


def _by_script(text: str, latin_letters: int, stated: str | None) -> str | None:
    text = "".join(_BEYOND_LATIN.findall(text))  # of most pages that leaves little for the ten searches below
    size, codes = max((weight * sum(map(len, script.findall(text))), codes) for script, weight, codes in _SCRIPTS)
    if size < _MIN_SCRIPT_SHARE * (size + latin_letters) or (size < _MIN_LETTERS and stated) or not size:
        return None
    if codes[0] == "zh":
        return "ja" if CJK_CHARACTER_LENGTH * len(_KANA.findall(text)) > _MIN_KANA_SHARE * size else "zh"
    if stated in codes:
        return stated
    return next((code for code, own in _OWN_LETTERS.get(codes[0], ()) if any(c in text for c in own)), codes[0])
