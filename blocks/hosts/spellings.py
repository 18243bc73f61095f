"""The ways in which a URL's query is written: plain, escaped for HTML or JSON, or inside another URL."""

from typing import NamedTuple

_MAX_ENCODINGS = 3  # a link inside a redirect inside a redirect


class Spelling(NamedTuple):
    """Patterns for the pieces of a query that was percent-encoded a given number of times."""

    start: str  # of a query, or of a fragment that is written like one
    separator: str
    equals: str
    value: str  # one character of a value that is known to be in a URL
    character: str  # one character of a query that may be followed by prose


def _spelling(encodings: int) -> Spelling:
    if not encodings:
        escaped = r"\\+(?:/|(?:u00|x)3d)"
        return Spelling(
            start=r"[?#]",
            separator=r"(?:&|\\+(?:u00|x)26)(?:amp;|#0*38;|#x26;)*",
            equals=r"=|\\+(?:u00|x)3d",
            value=rf"[^&#\s\"<>\\]|{escaped}",
            character=rf"[\w.~+*=/%:@-]|[,;|](?=\w)|{escaped}",
        )
    percent = "%" + "25" * (encodings - 1)
    # The query ends at a delimiter of the link around it, or at its own fragment.
    outer = "|".join("25" * level + "(?:23|26|3F)" for level in range(encodings))
    character = rf"[\w.~+*=/-]|%(?!{outer})"
    return Spelling(f"{percent}3F", f"{percent}26(?:amp(?:;|{percent}3B))*", f"=|{percent}3D", character, character)


SPELLINGS = [_spelling(encodings) for encodings in range(_MAX_ENCODINGS)]
