"""What an element's tag, class, id and ARIA role suggest about it."""

import re
from functools import lru_cache
from zlib import crc32

from blocks.snapshot import Element

_NAME_PATTERNS = {
    "content": r"content|^body$|^text$|prose|markdown|richtext|^rte$|wysiwyg|^txt$|zoom|^description$",
    "article": r"article|^story|^entry|^h?news|^blog$|^main",
    "post": r"^post|^message|^thread|^topic|^answer|^question|^forum|^msg$|^bbs",
    "comment": r"^comments?$|^comment(?!ar[yi])|^disqus|^repl(y|ies)|^respond|^kommentar|^cmt"
    r"|pinglun|^discussion|^[wv]aline",
    "navigation": r"nav$|^nav|menu|crumb|^pagina|^pager|^toc$|^tabs$|^skip|^toolbar|^prev|^next$",
    "related": r"related|recommend|^popular|^trending|^similar|^teaser|^recent|^latest|^more"
    r"|^also|^hot$|^outbrain|^taboola",
    "advert": r"^ads?$|^adv$|^advert|^sponsor|^adsby|^adslot|^dfp|^werbung|^anzeige",
    "footer": r"foot(?!note|ball)|^copyright|^contentinfo|^legal|^colophon|^disclaimer|^bottom$",
    "dialog": r"^modal|dialog|^popup|^cookie|^consent|^gdpr|^onetrust|^cmp|^overlay|^drawer|^lightbox",
    "byline": r"^byline|^author|^date|^time|^meta|^publish|^posted|^source$|^bio$|^info$",
    "share": r"^shar(e|ing)|^social|^follow|^like|^print$|^vote|^react(ion)?s$|^actions?$",
    "sidebar": r"^side|aside|^widget|^rail$|^complementary|^secondary",
    "header": r"^header|^masthead|^head$|^top(bar)?$|^hero",
    "caption": r"caption|^credit|^figure|^photo|^gallery|^image|^img$",
    "signup": r"newsletter|^subscri|^signup|^login|^cta$|^paywall|^promo|^banner$|^form$|^search",
    "title": r"title|^headline|^heading",
    "lead": r"^lead|^intro|^standfirst|^dek$|^subtitle|^summary|^excerpt|^abstract|^subhead|^chapo",
    "tags": r"^tags?$|^categor|^topics$|^keywords|^labels?$",
    "product": r"^product|^price|^sku|^cart",
    "review": r"^review|^rating|^testimonial",
    "card": r"^card|^item|^tile|^grid|^carousel|^swiper|^slide",
    "signature": r"^signature|^sig$|^sign$|^user|^profile|^avatar",
    "quote": r"quote|^tweet|^twitter|^embed|^instagram",
    "panel": r"^faq|^accordion|^collaps|^tabpanel",
    "unseen": r"^sr$|^hidden|^hide$|^screen$|^visually|^mobile|^tooltip|^dropdown",
    "notes": r"^footnote|^references?$|^bibliograph|^citation",
}
_TAG_GROUPS = (
    "nav", "header", "footer", "aside", "article", "main", "form", "li", "td", "blockquote", "figure",
    "button label", "a", "dialog", "noscript", "details", "dl", "time address cite small", "iframe",
)  # fmt: skip
_ATTRIBUTES = ("aria-hidden", "blocksift-revealed", "blocksift-label")

HINTS = (*_NAME_PATTERNS, *(f"<{group.split()[0]}>" for group in _TAG_GROUPS), *_ATTRIBUTES)
HINT_COLUMNS = tuple(f"names.{hint}" if hint in _NAME_PATTERNS else f"tags.{hint}" for hint in HINTS)
_NAMES = [re.compile(pattern) for pattern in _NAME_PATTERNS.values()]
_TAG_BITS = {tag: 1 << (len(_NAMES) + bit) for bit, group in enumerate(_TAG_GROUPS) for tag in group.split()}
_ARIA_HIDDEN, _REVEALED, _LABEL = (1 << HINTS.index(name) for name in _ATTRIBUTES)
_ROLE_TAGS = {
    "navigation": "nav", "banner": "header", "contentinfo": "footer", "complementary": "aside", "main": "main",
    "article": "article", "button": "button", "dialog": "dialog", "alertdialog": "dialog",
}  # fmt: skip
NAMING_ATTRIBUTES = ("class", "id", "role", "itemprop", "data-testid", "data-component")
_TELLING_ATTRIBUTES = frozenset((*NAMING_ATTRIBUTES, *_ATTRIBUTES, "aria-modal")) - {"class"}
_NO_DIGITS = str.maketrans("", "", "0123456789")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A post's own categories and a utility class's variants say nothing about the element.
_NOISE = re.compile(r"(?<!\S)(?:(?:tag|category|has|no|with)-\S+|\S*[:\[]\S*|text-\S+|(?:justify-|align-)\S+)")
# Letters between digits are part of a hash, as in `b842d9ad67f9`, and no word.
_HASH = re.compile(r"(?<![A-Za-z\d])[A-Za-z]*+\d++[A-Za-z][A-Za-z\d]*+")
_MAX_WORDS = 24

# An element's bits of `HINTS`, the hashes of the words in its names, and its tag and first class as a step of a path.
Hints = tuple[int, tuple[int, ...], bytes]


@lru_cache(maxsize=1 << 15)
def _read_word(word: str) -> tuple[int, int]:
    return sum(1 << bit for bit, name in enumerate(_NAMES) if name.search(word)), crc32(word.encode())


@lru_cache(maxsize=1 << 14)
def _read_names(tag: str, names: str) -> tuple[int, tuple[int, ...]]:
    spelt = _HASH.sub("", f"{tag if '-' in tag else ''} {_NOISE.sub('', names)}")
    words = dict.fromkeys(word.lower() for word in _WORD.findall(spelt))
    bits, tokens = _TAG_BITS.get(tag, 0), []
    for word in list(words)[:_MAX_WORDS]:
        word_bits, token = _read_word(word)
        bits |= word_bits
        tokens.append(token)
    return bits, tuple(tokens)


@lru_cache(maxsize=1 << 14)
def _read_classes(tag: str, classes: str) -> Hints:
    step = f"{tag}.{classes.partition(' ')[0].translate(_NO_DIGITS)}".encode()
    return *_read_names(tag, "" if tag in ("html", "body") else classes), step


def read_hints(element: Element) -> Hints:
    attrs = element.attrs
    by_class = _read_classes(element.tag, attrs.get("class", ""))
    if _TELLING_ATTRIBUTES.isdisjoint(attrs) or element.tag in ("html", "body"):
        return by_class
    bits, tokens = _read_names(element.tag, " ".join([attrs[name] for name in NAMING_ATTRIBUTES if name in attrs]))
    role = "dialog" if attrs.get("aria-modal") == "true" else attrs.get("role")
    if role in _ROLE_TAGS:
        bits |= _TAG_BITS[_ROLE_TAGS[role]]
    if attrs.get("aria-hidden") == "true":
        bits |= _ARIA_HIDDEN
    if "blocksift-revealed" in attrs:
        bits |= _REVEALED
    if "blocksift-label" in attrs:
        bits |= _LABEL
    return bits, tokens, by_class[2]
