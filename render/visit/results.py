"""What `reader.js` answers. Each is a JSON object whose `type` is the name of its class."""

from msgspec import Struct

from blocks.incomplete import Cause


class Gap(Struct, frozen=True):
    """A reason why text may be missing."""

    cause: Cause
    detail: str


class _Result(Struct, frozen=True, tag=True, rename="camel"):
    pass


class Taken(_Result, frozen=True):
    json: str  # the snapshot
    gaps: list[Gap]
    links: str  # as JSON
    added_texts: tuple[str, ...] | None


class Settled(_Result, frozen=True):
    """The page waits for nothing that it knows of. Its snapshot has yet to be asked for."""


class AboutToPress(_Result, frozen=True):
    """A page with a login has a button to press, and waits to be told that it can do no harm."""


class HasSealedParts(_Result, frozen=True):
    """Frames of other origins or closed shadow roots, which only the browser can get into, must be dealt with first."""

    closed_roots: bool
    gaps: list[Gap]


class Moving(_Result, frozen=True):
    """The page is leaving for another."""


class Stalled(_Result, frozen=True):
    """A script or stylesheet has held up the parser for too long."""

    url: str
    is_script: bool


class NotHtml(_Result, frozen=True):
    media_type: str


class TooManyElements(_Result, frozen=True):
    pass


class TooManyBytes(_Result, frozen=True):
    pass


Result = Taken | Settled | AboutToPress | HasSealedParts | Moving | Stalled | NotHtml | TooManyElements | TooManyBytes
