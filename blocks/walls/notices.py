"""Patterns for what walls and notices say. A name that ends in HINT is weak evidence, and needs a second sign."""

import re

from blocks.phrases import any_of


def _clause(*alternatives: str) -> re.Pattern[str]:
    """A pattern for a whole clause. One that only mentions the words, as a headline about them does, is no match."""
    return re.compile(f"{any_of('walls.apology')}?(?:{'|'.join(alternatives)})", re.IGNORECASE)


GONE = _clause(any_of("walls.gone"))
GONE_HINT = _clause(any_of("walls.gone_hint"))
CHALLENGE = _clause(any_of("walls.challenge"))
CHALLENGE_HINT = _clause(any_of("walls.challenge_hint"))
LOGIN_DEMAND = _clause(any_of("walls.login"))
LOGIN_HINT = _clause(any_of("walls.login_hint"))
MAINTENANCE = _clause(any_of("walls.maintenance"))
MAINTENANCE_HINT = _clause(any_of("walls.maintenance_hint"))
PARKED = _clause(any_of("walls.parked"))
PARKED_HINT = _clause(any_of("walls.parked_hint"))

_REASON = any_of("walls.http_reason")
SERVER_ERROR = _clause(
    rf"(?:http )?(?:error |status )?[45]\d\d(?:\.\d+)?\W*(?:error\W*)?{_REASON}",
    rf"{_REASON}\W*(?:error )?(?:code )?[45]\d\d\)?",
    any_of("walls.server_error"),
)
SERVER_ERROR_HINT = _clause(_REASON, any_of("walls.server_error_hint"))

UPKEEP = re.compile(any_of("walls.upkeep"), re.IGNORECASE)
COME_BACK = re.compile(any_of("walls.come_back"), re.IGNORECASE)
