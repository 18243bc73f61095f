"""Patterns for the lists of `blocks/phrases/*/walls.toml`. Few pages need them, so each is compiled on first use."""

import re
from functools import cache

from blocks.phrases import any_of


@cache
def clause(name: str) -> re.Pattern[str]:
    """A pattern for a whole clause. One that only mentions the words, as a headline about them does, is no match."""
    reason = any_of("walls.http_reason")
    with_reason = {
        "server_error": rf"|(?:http )?(?:error |status )?[45]\d\d(?:\.\d+)?\W*(?:error\W*)?{reason}"
        rf"|{reason}\W*(?:error )?(?:code )?[45]\d\d\)?",
        "server_error_hint": f"|{reason}",
    }
    said = any_of(f"walls.{name}") + with_reason.get(name, "")
    return re.compile(f"{any_of('walls.apology')}?(?:{said})", re.IGNORECASE)


@cache
def mention(name: str) -> re.Pattern[str]:
    return re.compile(any_of(f"walls.{name}"), re.IGNORECASE)
