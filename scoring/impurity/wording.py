"""What a line's wording says of it. Wording never removes a line that does not repeat."""

import re
from enum import IntEnum
from functools import lru_cache

from blocks import text
from blocks.lessons import Item
from scoring.impurity import cues

MAX_LABEL_LENGTH = 40
MAX_ASIDE_LENGTH = 80  # of a sentence beside a plea, such as "That was issue 12"
MAX_FACT_SHARE = 0.4  # of a line with a plea in it
MIN_TITLE_TERMS = 2
MIN_TITLE_SHARE = 0.6
CACHED_TEXTS = 1 << 12  # headings and the sentences of a plea come back on page after page

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？；\n])")
_FIGURE = re.compile(r"\d\s*[%％元点]|[$€£¥]\s?\d|\d\.\d")
_NUMBER = re.compile(r"(?<![\da-z\[])(?<!step )\d")
_NOTICE_LABEL = re.compile(r"\W*(?:disclaimer|disclosure|(?:免[责責]|版[权權])[声聲]明)\s*[:：】\]]")
_TERM = re.compile(f"(?=([{text.CJK}]{{2}}))|([^\\W\\d_{text.CJK}]{{4,}})")
_WORDLESS_KINDS = ("image", "code", "formula")


class Wording(IntEnum):
    """Whom a line is about, from the page's subject to the publisher."""

    VITAL = 0  # a warning, a dose or another physical amount
    SUBJECT = 1  # an instruction, a requirement or a property
    NEUTRAL = 2
    VOICE = 3  # may be about the publisher: "we", "this article", "scan the code"
    MENTION = 4  # speaks of the publication, its readers or its channels
    PUBLISHER = 5  # plainly a plea, a legal notice, a credit or the heading of a reading list


def read_wording(item: Item) -> Wording:
    if item.kind == "image":
        return Wording.NEUTRAL
    if item.kind in ("code", "formula", "table"):
        return Wording.VITAL
    return _read_text(item.text.lower())


@lru_cache(maxsize=CACHED_TEXTS)
def _read_text(body: str) -> Wording:
    if cues.MEASURE.search(body):
        return Wording.VITAL
    if opens_reading_list(body):
        return Wording.PUBLISHER
    if _is_plea(body):
        return _beside_plea(body)
    if cues.CAUTION.search(body):
        return Wording.VITAL
    if (cues.MENTION.search(body) or cues.ADDRESS.search(body)) and not cues.DETAIL.search(body):
        return Wording.MENTION
    if states_fact(body):
        return Wording.SUBJECT
    return Wording.VOICE if cues.VOICE.search(body) or cues.AMBIGUOUS.search(body) else Wording.NEUTRAL


def _beside_plea(body: str) -> Wording:
    """A plea at the end of a warning, or of a paragraph of facts, does not take them with it."""
    if _NOTICE_LABEL.match(body):
        return Wording.PUBLISHER
    if not (_is_appeal(body) or "©" in body) and any(map(_gives_figure, _sentences(body))):
        return Wording.SUBJECT
    others = [sentence for sentence in _sentences(body) if not _is_plea(sentence)]
    if any(cues.CAUTION.search(sentence) and not _has_voice(sentence) for sentence in others):
        return Wording.VITAL
    facts = [sentence for sentence in others if cues.DETAIL.search(sentence) and not cues.MENTION.search(sentence)]
    return Wording.SUBJECT if sum(map(len, facts)) > MAX_FACT_SHARE * len(body) else Wording.PUBLISHER


def speaks_for_publisher(body: str) -> bool:
    """Whether a line has the publisher's voice in its words, not only in an address, and gives no figure."""
    lowered = body.lower()
    return _has_voice(lowered) and not _NUMBER.search(lowered)


@lru_cache(maxsize=CACHED_TEXTS)
def states_fact(body: str) -> bool:
    lowered = body.lower()
    return any(pattern.search(lowered) for pattern in (cues.MEASURE, cues.CAUTION, cues.DETAIL, cues.PROPERTY))


def are_editions(one: Item, other: Item) -> bool:
    """Whether two like lines are one plea or notice with other numbers or names, and not two facts."""
    if not read_wording(one) == read_wording(other) == Wording.PUBLISHER:
        return False
    ours, theirs = _sentences(one.text.lower()), _sentences(other.text.lower())
    return all(_may_vary(sentence) for sentence in ours if sentence not in theirs)


def _may_vary(sentence: str) -> bool:
    """Whether a sentence of a plea may differ between pages, as an issue's number may and a death toll may not."""
    if _is_appeal(sentence) or "©" in sentence:
        return True
    if cues.NOTICE.search(sentence):
        return _has_voice(sentence) or not _NUMBER.search(sentence)
    about_publication = cues.MENTION.search(sentence) or cues.EDITION.search(sentence)
    return bool(about_publication) and text.length(sentence) <= MAX_ASIDE_LENGTH


def opens_reading_list(body: str) -> bool:
    """Whether a line announces links to other articles."""
    return text.length(body) <= MAX_LABEL_LENGTH and cues.READING_LIST.search(body.lower()) is not None


def has_cue(item: Item) -> bool:
    """Whether a node has any phrase of a plea or a notice, whatever else it says."""
    if item.kind in _WORDLESS_KINDS:
        return False
    body = item.text.lower()
    return any(pattern.search(body) for pattern in (cues.PLEA, cues.AMBIGUOUS, cues.NOTICE)) or opens_reading_list(body)


def is_about(body: str, title: str | None) -> bool:
    """Whether a text uses most of a title's terms, as an article does and a site-wide notice does not."""
    terms = {pair or word for pair, word in _TERM.findall((title or "").lower())}
    lowered = body.lower()
    return len(terms) >= MIN_TITLE_TERMS and sum(term in lowered for term in terms) >= MIN_TITLE_SHARE * len(terms)


def _is_plea(body: str) -> bool:
    return _is_appeal(body) or cues.NOTICE.search(body) is not None


@lru_cache(maxsize=CACHED_TEXTS)
def _is_appeal(body: str) -> bool:
    return bool(cues.PLEA.search(body) or cues.PUBLISHER.search(body))


def _gives_figure(sentence: str) -> bool:
    """As "The fund closed at 1.23, for reference only" does, and "Support us from $3" does not."""
    return _FIGURE.search(sentence) is not None and not (_is_appeal(sentence) or _has_voice(sentence))


def _has_voice(body: str) -> bool:
    return bool(cues.VOICE.search(body) or cues.MENTION.search(body))


def _sentences(body: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_BREAK.split(body) if sentence]
